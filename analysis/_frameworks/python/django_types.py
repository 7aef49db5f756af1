"""The types that Django supplies: managers, querysets and the far ends of relations."""

from collections.abc import Iterator

from ..._application.rules import Framework, Supplies
from ..._describe.wording import word_set
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import END, NONE, Binding, Definition, Extension, Parameter, Signature

GIVING_ROWS = word_set(
    "all alias annotate defer difference distinct exclude filter intersection iterator only "
    "order_by prefetch_related reverse select_for_update select_related union using"
)
GIVING_ROW = word_set("create earliest first get last latest")
GIVING_PAIR = word_set("get_or_create update_or_create")
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")


def _queryset(out: FactsBuilder, model: ex.Ref) -> ex.Ref:
    """A manager or a queryset. Rules know it by Django's name, and the linker by its members."""
    scope, row = out.scope(), out.instance(model)
    rows = out.add(ex.Record(scope))
    results = (
        (GIVING_ROWS, rows),
        ({*GIVING_ROW, *(f"a{name}" for name in GIVING_ROW), "__getitem__", "__next__"}, row),
        (GIVING_PAIR, out.add(ex.Tuple((row, ex.UNKNOWN)))),
        ({"__iter__"}, rows),
    )
    for names, result in results:
        function = out.function([Parameter("arguments", variadic=True)], result)
        for name in sorted(names):
            out.bind(scope, name, function)
    out.bind(scope, "model", model)
    return out.holding(rows, out.instance(out.member(out.module("django.db.models"), "QuerySet")))


class _Models:
    """Adds to the models of one file. Before linking, they are known only by how they look."""

    def __init__(self, out: FactsBuilder) -> None:
        self._out, self._facts = out, out.facts

    def supply(self) -> None:
        known: set[str] = set()
        for index, cls in enumerate(self._facts.definitions):
            bases = [self._name(getattr(self._at(each.type), "type", 0)) for each in cls.bases]
            has_field = any(name in _RELATIONS for _, name, _ in self._fields(cls))
            if cls.members != NONE and (has_field or {"Model", "AbstractUser", *known} & {*bases}):
                known.add(cls.name)
                self._supply(cls, self._out.add(ex.Defined(index)), self._is_abstract(index))

    def _at(self, ref: ex.Ref) -> ex.Expression:
        return self._facts.expressions[ref]

    def _name(self, ref: ex.Ref) -> str:
        return getattr(self._at(ref), "name", "")

    def _text(self, ref: ex.Ref) -> str:
        return "".join(getattr(self._at(ref), "pieces", ()))

    def _fields(self, cls: Definition) -> Iterator[tuple[Binding, str, ex.Call]]:
        """What a class's body assigns from a call, with the name of what is called."""
        for bindings in self._facts.scopes[cls.members].names.values() if cls.bases else ():
            if isinstance(call := self._at(bindings[0].value), ex.Call):
                yield bindings[0], self._name(call.callee), call

    def _is_abstract(self, index: int) -> bool:
        facts = self._facts
        for binding in facts.scopes[facts.definitions[index].members].names.get("Meta", ()):
            if isinstance(meta := self._at(binding.value), ex.Defined):
                options = facts.scopes[facts.definitions[meta.definition].members].names
                return any(self._text(e.value) == "true" for e in options.get("abstract", ()))
        return False

    def _supply(self, cls: Definition, model: ex.Ref, is_abstract: bool) -> None:
        out, rows = self._out, ex.UNKNOWN if is_abstract else _queryset(self._out, model)
        for binding, name, call in list(self._fields(cls)):
            if name.endswith(("Manager", "as_manager")):
                binding.value = out.either((binding.value, rows))
            elif name in _RELATIONS and call.arguments and (far := self._far_end(call, model)):
                is_many = name == "ManyToManyField"
                binding.value = _queryset(out, far) if is_many else out.instance(far)
                if rows:
                    self._supply_way_back(cls, call, far, out.instance(model), rows)
        if rows and "objects" not in self._facts.scopes[cls.members].names:
            out.bind(cls.members, "objects", rows)

    def _keyword(self, call: ex.Call, name: str) -> ex.Ref:
        named = dict(zip(reversed(call.keywords), reversed(call.arguments), strict=False))
        return named.get(name, ex.UNKNOWN)

    def _far_end(self, relation: ex.Call, model: ex.Ref) -> ex.Ref:
        given = self._keyword(relation, "to") or relation.arguments[0]
        if not (label := self._text(given)):
            return given
        name = label.rpartition(".")[2]
        if name in self._facts.scopes[0].names:
            return self._out.add(ex.Name(name, 0, END))
        return model if label == "self" else ex.UNKNOWN

    def _supply_way_back(
        self, cls: Definition, relation: ex.Call, far: ex.Ref, row: ex.Ref, rows: ex.Ref
    ) -> None:
        out, is_one = self._out, self._name(relation.callee) == "OneToOneField"
        name = self._text(self._keyword(relation, "related_name"))
        scope = out.scope()
        out.bind(scope, name or cls.name.lower() + "_set" * (not is_one), row if is_one else rows)
        self._facts.extensions.append(
            Extension(self._name(far) or cls.name, out.instance(far), scope)
        )


def _supply_models(out: FactsBuilder, text: str, path: str) -> None:
    _Models(out).supply()


def _supply_shortcut(out: FactsBuilder, text: str, path: str) -> None:
    """`get_object_or_404(Model)` gives an instance of the model."""
    for binding in out.facts.scopes[0].names.get("get_object_or_404", ()):
        if not isinstance(out.facts.expressions[binding.value], ex.Defined):
            row = out.add(ex.TypeVariable())
            parameters = [Parameter("model", out.add(ex.TypeOf(row))), Parameter("", variadic=True)]
            function = out.add(ex.Function(out.signature(Signature(parameters, row, [row]))))
            binding.value = out.first_of(binding.value, out.holding(function, binding.value))


FRAMEWORKS = (
    Framework(
        "Django",
        "types of managers and relations",
        (
            Supplies(("django.db", "django.contrib.gis.db"), _supply_models),
            Supplies(("get_object_or_404",), _supply_shortcut),
        ),
    ),
)
