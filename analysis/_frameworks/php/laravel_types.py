"""The members and types that Laravel supplies: those of models, the container and facades."""

import re
from collections.abc import Iterator

from ..._application.rules import Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Ref
from ..._facts.model import ACCESSORS, ASSIGNED, NONE, Base, Binding, Definition
from ..._languages.php.imports import SYMBOLS
from ..inflection import snake_case
from .laravel_prelude import TO_MANY, TO_ONE
from .names import lower

MODELS = (
    "Illuminate.Database.Eloquent.Model",
    "Illuminate.Database.Eloquent.Relations.MorphPivot",
    "Illuminate.Database.Eloquent.Relations.Pivot",
    "Illuminate.Foundation.Auth.User",
    "Eloquent",
)
_STAND_INS = {
    **dict.fromkeys((each.lower() for each in MODELS), "eloquentmodel"),
    "illuminate.database.eloquent.builder": "eloquentquery",
    "illuminate.database.eloquent.factories.factory": "eloquentfactory",
}
_FACADES = ("illuminate.support.facades.facade", "facade")
_CONTAINERS = ("$app", "$container", "$laravel", "app", "getinstance")
_BINDERS = lower("bind bindIf instance scoped scopedIf singleton singletonIf")
_SEE = re.compile(r"@(?:see|mixin) \\([\w\\]+)")
_SCOPE = re.compile(r"scope([A-Z]\w*)")
_ACCESSOR = re.compile(r"get(\w+)Attribute")


def _spelt(out: FactsBuilder, ref: Ref) -> str:
    """The member or the variable that is written, or the dotted name of a class or a function."""
    expression = out.facts.expressions[ref]
    while isinstance(expression, ex.FirstOf | ex.Instance | ex.Call):
        match expression:
            case ex.FirstOf([ref, *_]) | ex.Instance(ref) | ex.Call(ref):
                expression = out.facts.expressions[ref]
    return getattr(expression, "name", "").replace("\\", ".")


def _literal(out: FactsBuilder, ref: Ref) -> str:
    expression = out.facts.expressions[ref]
    return expression.pieces[0] if isinstance(expression, ex.Text) and not expression.parts else ""


def _classes(out: FactsBuilder) -> Iterator[tuple[Definition, list[tuple[int, Definition]]]]:
    """Each class, with its methods and their positions."""
    methods: dict[int, list[tuple[int, Definition]]] = {}
    for index, each in enumerate(out.facts.definitions):
        if each.members != NONE:
            methods[index] = []
        elif each.parent in methods and each.signatures:
            methods[each.parent].append((index, each))
    return ((out.facts.definitions[index], found) for index, found in methods.items())


def _result(out: FactsBuilder, method: Definition) -> Ref:
    return out.facts.signatures[method.signatures[-1]].result


def _add_member(out: FactsBuilder, cls: Definition, name: str, new: Binding) -> None:
    """Give a class a member. If it has one of that name, this only types what has no type."""
    (first, *_) = out.facts.scopes[cls.members].names.setdefault(name, [new])
    first.value = out.first_of(first.value, new.value)


# Models


def _models(out: FactsBuilder, text: str, path: str) -> None:
    for cls, methods in _classes(out):
        if not (cls.bases or cls.role == "trait"):
            continue
        for base in list(cls.bases):
            written = out.facts.expressions[base.type]
            if stand_in := _STAND_INS.get(_spelt(out, base.type)):
                cls.bases.append(_supertype(out, stand_in, getattr(written, "arguments", ())))
        relations = [(n, each, kind) for n, each in methods if (kind := _relation(out, each))]
        if relations and cls.role == "trait":
            cls.bases.append(_supertype(out, "eloquentmodel", ()))
        for index, method, kind in relations:
            loaded = out.result_of(_result(out, method), "first" if kind in TO_ONE else "get")
            _add_property(out, cls, method.name, loaded, index)
        for index, method in methods:
            _add_scope_or_accessor(out, cls, method, index)


def _supertype(out: FactsBuilder, name: str, arguments: tuple[Ref, ...]) -> Base:
    return Base(out.builtin(name, *arguments), 0, "")


def _relation(out: FactsBuilder, method: Definition) -> str:
    """The kind of relation that a method returns, such as `hasmany`, if any."""
    expressions, ref = out.facts.expressions, _result(out, method)
    while isinstance(call := expressions[ref], ex.Call):
        if not isinstance(callee := expressions[call.callee], ex.Member):
            break
        if isinstance(expressions[ref := callee.of], ex.Receiver):
            return callee.name if callee.name in (*TO_ONE, *TO_MANY, "morphto") else ""
    return ""


def _add_property(out: FactsBuilder, cls: Definition, name: str, type_: Ref, method: int) -> None:
    _add_member(out, cls, f"${name}", Binding(type_, spaces=VALUE, declaration=ACCESSORS - method))


def _add_scope_or_accessor(out: FactsBuilder, cls: Definition, method: Definition, n: int) -> None:
    signature = out.facts.signatures[method.signatures[-1]]
    if scope := _SCOPE.fullmatch(method.name):
        # The second option is for its result, which is a query whatever it declares.
        this = out.add(ex.Receiver(out.add(ex.Defined(method.parent))))
        query = out.function([], out.builtin("eloquentquery", this))
        value = out.either((out.add(ex.Defined(n)), query))
        _add_member(out, cls, scope[1].lower(), Binding(value, spaces=METHOD))
    elif accessor := _ACCESSOR.fullmatch(method.name):
        _add_property(out, cls, snake_case(accessor[1]), signature.returns, n)
    elif signature.return_text.rpartition("\\")[2] == "Attribute":
        _add_property(out, cls, snake_case(method.name), UNKNOWN, n)


# The container


def _service(out: FactsBuilder, named: Ref) -> Ref:
    """What the container makes of a class, or of a name that any file has bound."""
    if name := _literal(out, named):
        return out.member(out.module(SYMBOLS), f"<service>{name}", TYPE)
    return out.instance(named)


def _container(out: FactsBuilder, text: str, path: str) -> None:
    expressions = out.facts.expressions
    for call in [each for each in expressions if isinstance(each, ex.Call) and each.arguments]:
        callee, name = expressions[call.callee], _spelt(out, call.callee).rpartition(".")[2]
        if isinstance(callee, ex.Member):
            if _spelt(out, callee.of).rpartition(".")[2] not in _CONTAINERS:
                continue
            if name in _BINDERS and len(call.arguments) > 1:
                _bind(out, *call.arguments[:2])
            elif name in ("get", "make", "makewith"):
                call.callee = out.first_of(call.callee, _maker(out, call))
        elif name in ("app", "resolve") and _literal(out, call.arguments[0]):
            call.callee = out.either((call.callee, _maker(out, call)))


def _bind(out: FactsBuilder, named: Ref, given: Ref) -> None:
    if name := _literal(out, named):
        is_closure = isinstance(out.facts.expressions[given], ex.Function)
        made = out.add(ex.Call(given)) if is_closure else out.instance(given)
        out.facts.scopes[0].names[f"<service>{name}"] = [
            Binding(made, spaces=TYPE, declaration=ASSIGNED)
        ]


def _maker(out: FactsBuilder, call: ex.Call) -> Ref:
    """A function that gives the service which a call names."""
    return out.function([], _service(out, call.arguments[0]))


def _facades(out: FactsBuilder, text: str, path: str) -> None:
    for cls, methods in _classes(out):
        accessors = [each for _, each in methods if each.name == "getFacadeAccessor"]
        if not (accessors and any(_spelt(out, each.type) in _FACADES for each in cls.bases)):
            continue
        # Where no binding is seen, the class that its comment points to is what it stands for.
        seen = [out.member(out.module(SYMBOLS), n.lower(), TYPE) for n in _SEE.findall(cls.doc)[:1]]
        service = out.first_of(_service(out, _result(out, accessors[0])), *map(out.instance, seen))
        out.open(cls.members, service)
        for name, (first, *_) in out.facts.scopes[cls.members].names.items():
            if not isinstance(out.facts.expressions[first.value], ex.Defined):  # An `@method` tag.
                first.value = out.first_of(out.member(service, name, METHOD), first.value)


MODEL_MEMBERS = Supplies(
    ("Eloquent", "Foundation\\Auth\\User", "function scope", "Attribute(", "->belongsTo", "->has"),
    _models,
)
SERVICES = (
    Supplies(("app->", "app(", "App::", "container->", "Container::", "resolve("), _container),
    Supplies(("getFacadeAccessor",), _facades),
)
