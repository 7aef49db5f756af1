"""Links one file: its imports, calls, supertypes, overrides and uses of names."""

from msgspec import Struct

from .._facts.expressions import Call, Defined, Member, Ref
from .._facts.model import CALLS, MENTIONS, NONE, Base, Import, Site
from .ends import End, enclosing_ends
from .evaluator import Evaluator
from .method_sets import MethodSets
from .questions import FILES, IS_LOCAL
from .receivers import receiver_name
from .uses import Referent, link_uses
from .values import PRELUDE, Callee, Class, Namespace, Object, Self, Symbol, Unit, Value

OVERRIDES = "overrides"
CONSTRUCTS = "constructs"
"""From a call of a class to the constructor that runs, which may be an inherited one."""

NOT_EDGES = frozenset({MENTIONS, OVERRIDES, CONSTRUCTS})
"""Kinds of link that are kept for queries but are not edges of the graph."""


class Link(Struct, array_like=True, gc=False):
    """A resolved reference, with the lines that make it and `how` its target was found."""

    kind: str
    source: End
    target: End
    how: str
    lines: list[int]


class UnresolvedCall(Struct, array_like=True, gc=False):
    """A call whose target is unknown. `source` is a position among the file's definitions."""

    name: str
    source: int
    line: int
    receiver: str = ""
    """The name of its receiver's type, if that is known."""


class FileLinks(Struct, array_like=True, gc=False):
    """`uses` has an entry for each use in the file's facts. Read them with `occurrences_in`."""

    links: list[Link] = []
    unresolved: list[UnresolvedCall] = []
    resolved_imports: int = 0
    broken_imports: list[tuple[str, int]] = []
    referents: list[Referent] = []
    uses: list[int] = []


def link_file(evaluator: Evaluator, unit: Unit) -> tuple[FileLinks, dict[Ref, list[Symbol]]]:
    """A file's links, and what each of its resolved calls reaches."""
    linker = _FileLinker(evaluator, unit)
    return linker.run(), linker.called


class _FileLinker:
    def __init__(self, evaluator: Evaluator, unit: Unit) -> None:
        self._evaluator = evaluator
        self._unit = unit
        self._result = FileLinks()
        self._links: dict[tuple[str, End, End], Link] = {}
        self.called: dict[Ref, list[Symbol]] = {}
        self._unresolved: list[Site] = []
        self._file = End(unit.path)
        self._ends = enclosing_ends(unit.path, unit.facts)

    def run(self) -> FileLinks:
        facts = self._unit.facts
        for statement in facts.imports:
            self._link_import(statement)
        for index, definition in enumerate(facts.definitions):
            symbol = self._unit.symbol(index)
            self._link_container(symbol)
            if definition.members != NONE:
                self._link_class(symbol, definition.bases, definition.members)
        for extension in facts.extensions:
            for cls in self._symbols(extension.target):
                self._link_class(cls, extension.bases, extension.members)
        for site in facts.sites:
            if site.kind == CALLS:
                self._link_call(site)
            else:
                self._link_reference(site)
        if self._evaluator.language.implicit_interfaces:
            self._link_implicit_interfaces()
        self._result.links = list(self._links.values())
        # Last, since what an evaluator remembers can depend on what it was asked first.
        self._result.referents, self._result.uses = link_uses(
            self._evaluator, self._unit, self.called
        )
        self._result.unresolved = [
            UnresolvedCall(
                each.name,
                each.source,
                each.line,
                receiver_name(self._evaluator, self._unit, each.expression),
            )
            for each in self._unresolved
        ]
        return self._result

    def _add(self, kind: str, source: End | None, target: End | None, how: str, line: int) -> None:
        if source is None or target is None or (source == target and kind != CALLS):
            return
        link = self._links.get((kind, source, target))
        if link is None:
            self._links[kind, source, target] = Link(kind, source, target, how, [line])
        elif link.lines[-1] != line:
            link.lines.append(line)

    def _symbols(self, ref: int) -> list[Symbol]:
        values = self._evaluator.evaluate(self._unit, ref)
        return [symbol for value in values if (symbol := _symbol(value))]

    def _link_container(self, symbol: Symbol) -> None:
        definition, file, end = symbol.definition, self._file, _end(symbol)
        line = definition.spans[0][0]
        owners = map(_end, self._symbols(definition.owner)) if definition.owner else ()
        for container in dict.fromkeys((file, self._enclosing(definition.parent), *owners)):
            self._add("contains", container, end, "declared", line)
        if definition.exported and definition.parent == NONE:
            self._add("exports", file, end, "declared", line)

    def _link_import(self, statement: Import) -> None:
        path = self._unit.path
        values = [v for ref in statement.targets for v in self._evaluator.evaluate(self._unit, ref)]
        for value in values:
            for target in self._files(value):
                self._add("imports", End(path), End(target), "import", statement.line)
        if any(isinstance(value, Namespace) or self._files(value) for value in values):
            self._result.resolved_imports += 1
        elif self._evaluator.ask(IS_LOCAL, path, statement.source):
            self._result.broken_imports.append((statement.source, statement.line))

    def _link_class(self, cls: Symbol, bases: list[Base], members: int) -> None:
        evaluator = self._evaluator
        # First, since a base may name a member of the class, as in `A extends B<A.Part>`.
        ancestors = evaluator.hierarchy.ancestors(cls)
        for base in bases:
            for supertype in evaluator.hierarchy.supertypes(self._unit, base):
                if base.relation:
                    relation = _relation(base, cls, supertype.cls)
                    self._add(relation, _end(cls), _end(supertype.cls), "declared", base.line)
        if not ancestors:
            return
        for name, bindings in self._unit.facts.scopes[members].names.items():
            if name in evaluator.language.constructors:
                continue
            for method in self._methods(self._unit, [each.value for each in bindings]):
                line = method.definition.spans[0][0]
                for ancestor in ancestors:
                    for overridden in self._own_methods(ancestor.cls, name):
                        self._add(OVERRIDES, _end(method), _end(overridden), "inheritance", line)

    def _link_implicit_interfaces(self) -> None:
        method_sets = MethodSets(self._evaluator)
        for index, definition in enumerate(self._unit.facts.definitions):
            if definition.members != NONE and definition.role != "interface":
                cls, line = self._unit.symbol(index), definition.spans[0][0]
                for path, key in method_sets.interfaces_met_by(cls):
                    self._add("implements", _end(cls), End(path, "class", key), "methods", line)

    def _own_methods(self, cls: Symbol, name: str) -> list[Symbol]:
        holders = [(cls.unit, cls.definition.members)]
        extensions = self._evaluator.hierarchy.extensions(cls, name)
        holders += [(unit, each.members) for unit, each, _ in extensions]
        return [
            method
            for unit, scope in holders
            if (bindings := unit.facts.scopes[scope].names.get(name))
            for method in self._methods(unit, [each.value for each in bindings])
        ]

    def _methods(self, unit: Unit, refs: list[int]) -> list[Symbol]:
        """The functions that are defined by these expressions, rather than assigned from them."""
        expressions = unit.facts.expressions
        return [
            unit.symbol(defined.definition)
            for ref in refs
            if isinstance(defined := expressions[ref], Defined)
            and unit.facts.definitions[defined.definition].kind == "function"
        ]

    def _link_reference(self, site: Site) -> None:
        for value in self._evaluator.evaluate(self._unit, site.expression):
            is_module = type(value) is Namespace and site.kind not in (MENTIONS, "exports")
            if not (is_module or type(value) is Callee or type(value) is Class):
                continue
            symbol = _symbol(value)
            if site.kind == MENTIONS and not symbol:
                continue  # A lambda or a function type is no use of the whole file that has it.
            for target in [_end(symbol)] if symbol else map(End, self._files(value)):
                self._add(site.kind, self._enclosing(site.source), target, "reference", site.line)

    def _link_call(self, site: Site) -> None:
        calls, expressions = self._evaluator.calls, self._unit.facts.expressions
        call = expressions[site.expression]
        if type(call) is not Call or not (targets := calls.targets(self._unit, call)):
            if site.name:
                self._unresolved.append(site)
            return
        self.called[site.expression] = targets
        # A variable that may hold any of several functions is not known to call each of them.
        uncertain = len(targets) > 1 and all(t.definition.name != site.name for t in targets)
        for target in targets:
            if target.unit.path == PRELUDE:
                continue
            how = "member" if type(expressions[call.callee]) is Member else "scope"
            source = self._enclosing(site.source)
            self._add(MENTIONS if uncertain else CALLS, source, _end(target), how, site.line)
            if target.definition.members != NONE:
                for constructor in calls.constructors(Class(Object(target)))[:1]:
                    end = constructor.symbol and _end(constructor.symbol)
                    self._add(CONSTRUCTS, source, end, how, site.line)

    def _files(self, value: Value) -> tuple[str, ...]:
        """The files that hold a value."""
        if isinstance(value, Namespace):
            module = value.module
            return self._evaluator.ask(FILES, module.part) if module.part else module.files or ()
        symbol = _symbol(value)
        unit = symbol.unit if symbol else getattr(value, "unit", None)
        return (unit.path,) if unit is not None and unit.path != PRELUDE else ()

    def _enclosing(self, index: int) -> End:
        return self._ends[index]


def _relation(base: Base, cls: Symbol, supertype: Symbol) -> str:
    """Syntax often cannot tell: a class that derives from an interface implements it."""
    abstract = ("interface", "protocol", "trait")
    implements = supertype.definition.role in abstract and cls.definition.role not in abstract
    return "implements" if implements and base.relation == "inherits" else base.relation


def _end(symbol: Symbol) -> End | None:
    definition = symbol.definition
    if symbol.unit.path == PRELUDE or definition.hidden:
        return None
    return End(symbol.unit.path, definition.kind, definition.key)


def _symbol(value: Value) -> Symbol | None:
    match value:
        case Callee(symbol=symbol):
            return symbol
        case Class(instance) | Self(instance):
            return _symbol(instance)
        case Object(cls):
            return cls
        case _:
            return None
