"""The code as a framework rule sees it: values, calls, annotations, definitions and files.

Nothing here raises or gives None for what is missing, where an empty value will do. So a rule can
write `call[1]["prefix"].text`, and get the empty string if there is no such argument.
"""

from collections.abc import Iterator
from itertools import islice, zip_longest

from .._facts import expressions as ex
from .._facts import model
from .._facts.builder import MAX_ITEMS
from .._facts.expressions import ANY, TRAILING, written_callee
from .._facts.model import END, NONE
from .._linker.ends import End
from .._linker.questions import MODULE
from .._linker.values import (
    PRELUDE,
    Callee,
    Class,
    Fields,
    Namespace,
    Object,
    Parent,
    Self,
    Symbol,
    Unit,
)
from .findings import HOLE, At, Guard, Handler
from .names import Patterns, fits, fits_member, spellings
from .origins import Origin, Origins, Passed, Spot, symbol_of
from .sites import Sites
from .texts import Texts
from .tracer import Tracer, implementation
from .writings import unpacked_from, writings

MAX_WRAPPINGS = 5
MAX_CHAIN = 500


class View:
    """What the objects for one linked file share."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.routers: dict[str, Passed] = {}
        """The parameters whose `identity` has been asked for."""
        self._sites: dict[Unit, Sites] = {}

    def sites(self, unit: Unit) -> Sites:
        if unit not in self._sites:
            self._sites[unit] = Sites(unit.path, self.tracer.details(unit))
        return self._sites[unit]


class Value:
    """All that an expression may be. It is false if nothing is written there."""

    # Most values are read once, and `cached_property` costs more than the reading.
    _origins: Origins | None = None
    _names: list[str] | None = None

    def __init__(
        self, view: View, origins: Origins | None = None, spot: Spot | None = None
    ) -> None:
        self._view, self._given, self._spot = view, origins, spot

    @property
    def origins(self) -> Origins:
        if self._origins is None:
            self._origins = self._view.tracer.trace(self._spot) if self._spot else self._given or ()
        return self._origins

    def __bool__(self) -> bool:
        return self._spot is not None or bool(self._given)

    # Literals

    @property
    def texts(self) -> list[str]:
        """Each text that it may be, with a `HOLE` for every unknown part."""
        return Texts(self._view.tracer).of(self.origins) if self else []

    @property
    def text(self) -> str:
        """Its one text, a `HOLE` if it has several, or empty if nothing is written."""
        texts = self.texts
        return HOLE if len(texts) > 1 else "".join(texts)

    @property
    def literal(self) -> str:
        """Its text if all of that is known, or else empty."""
        return "" if HOLE in (text := self.text) else text

    @property
    def items(self) -> list["Value"]:
        """The items of a list. Anything else is its own only item."""
        return list(islice(self._items(0), MAX_ITEMS)) if self else []

    def _items(self, depth: int) -> Iterator["Value"]:
        if not any(isinstance(e, ex.Collection | ex.Tuple | ex.Sum) for _, e in self._literals()):
            yield self
        for spot, literal in self._literals() if depth < MAX_WRAPPINGS * 4 else ():
            if isinstance(literal, ex.Collection | ex.Tuple):
                yield from (Value(self._view, spot=spot.at(each)) for each in literal.items)
            elif isinstance(literal, ex.Sum):
                terms = [Value(self._view, spot=spot.at(each)) for each in literal.terms]
                if any(isinstance(e, ex.Text) for term in terms for _, e in term._literals()):
                    yield self
                    return
                yield from (item for term in terms for item in term._items(depth + 1))

    @property
    def pairs(self) -> list[tuple["Value", "Value"]]:
        """The keys and the items of a list or a map, whatever they are. A missing key is false."""
        view = self._view
        return [
            (Value(view, spot=spot.at(key) if key else None), Value(view, spot=spot.at(item)))
            for spot, literal in self._literals()
            if isinstance(literal, ex.Collection)
            for key, item in zip_longest(literal.keys, literal.items, fillvalue=ex.UNKNOWN)
        ]

    @property
    def parts(self) -> list["Value"]:
        """What is put into its text: the values that are interpolated, or the terms of a sum."""
        for spot, literal in self._literals():
            if isinstance(literal, ex.Text | ex.Sum):
                refs = literal.parts if isinstance(literal, ex.Text) else literal.terms
                return [Value(self._view, spot=spot.at(each)) for each in refs]
        return []

    @property
    def options(self) -> list["Value"]:
        """Each thing that it may be, by itself."""
        return [Value(self._view, (each,)) for each in self.origins] if self.origins[1:] else [self]

    @property
    def entries(self) -> dict[str, "Value"]:
        """The entries of a map or a record that have known keys."""
        return dict(self._entries(0))

    def _entries(self, depth: int) -> Iterator[tuple[str, "Value"]]:
        view = self._view
        for spot, literal in self._literals() if depth < MAX_WRAPPINGS else ():
            if isinstance(literal, ex.Collection):
                for key, item in zip(literal.keys, literal.items, strict=False):
                    if name := Value(view, spot=spot.at(key)).literal:
                        yield name, Value(view, spot=spot.at(item))
            elif isinstance(literal, ex.Sum):
                for term in literal.terms:
                    yield from Value(view, spot=spot.at(term))._entries(depth + 1)
        for each in self.origins:
            is_listed = each.spot and isinstance(each.spot.expression, ex.Collection)
            if isinstance(own := each.own, Fields) and not is_listed:
                names = own.unit.facts.scopes[own.scope].names
                yield from (
                    (name, Value(view, view.tracer.member(each, name) or (Origin(),)))
                    for name in names
                )

    def __getitem__(self, name: str) -> "Value":
        """An entry of a map or a record, also one that is spread into it."""
        tracer = self._view.tracer
        tracer.parameters_read.update(each.passed for each in self.origins if each.passed)
        if entry := self.entries.get(name):
            return entry
        records = tuple(each for each in self.origins if isinstance(each.own, Fields))
        found = tracer.members(records, name)
        tracer.parameters_read.update(each.passed for each in found if each.passed)
        return Value(self._view, tuple(each for each in found if each.of not in records))

    @property
    def field_names(self) -> list[str]:
        """The own fields of its class or record, in the order that they are declared."""
        for each in self.origins:
            if isinstance(own := each.own, Fields):
                return list(self._view.tracer.details(own.unit).scopes[own.scope].names)
        return self.definition.member_names if self.definition else []

    def _literals(self) -> Iterator[tuple[Spot, ex.Expression]]:
        return ((each.spot, each.spot.expression) for each in self.origins if each.spot)

    # What it is

    @property
    def names(self) -> list[str]:
        """The dotted names that it goes by. See `Origin`."""
        if self._names is None:
            names = self._view.tracer.names
            self._names = [s for each in self.origins for n in names(each) for s in spellings(*n)]
        return self._names

    def is_a(self, *patterns: str) -> bool:
        return any(fits(patterns, name) for name in self.names)

    @property
    def written(self) -> str:
        """The last name in its source: `b` for `a.b` and for `a.b(c)`."""
        if (spot := self._spot) is None:
            return ""
        expressions, expression = spot.unit.facts.expressions, spot.expression
        call = expression if isinstance(expression, ex.Call) else ex.Call(spot.ref)
        return getattr(written_callee(expressions, call), "name", "")

    @property
    def identity(self) -> str:
        """A text that is the same wherever this one object is met, or empty if it is unknown."""
        for each in self.origins:
            if each.passed and not each.of:
                identity = parameter_identity(self._view, each.passed)
                self._view.routers[identity] = each.passed
                return identity
            if (spot := each.spot) and not isinstance(each.own, Namespace):
                self._view.tracer.details(spot.unit)
                return f"{spot.unit.path}#{spot.ref}"
        return ""

    @property
    def fresh_identity(self) -> str:
        """Its `identity`, except that a function which only returns it makes one for each call."""
        spot = next((each.spot for each in self.origins[:1] if not each.passed), None)
        if spot is None or spot.frame is None:
            return self.identity
        while (frame := spot.frame) and spot.ref == spot.unit.facts.signatures[
            frame.signature
        ].result:
            spot = frame.call
        return Value(self._view, (Origin(spot=spot),)).identity

    @property
    def type_arguments(self) -> list["Value"]:
        """Those written with its type, or in the call that made it."""
        for spot, written in self._literals():
            if isinstance(written, ex.Instance | ex.Call):
                refs = written.type_arguments if isinstance(written, ex.Call) else written.arguments
                if refs:
                    return [Value(self._view, spot=spot.at(each)) for each in refs]
        objects = (each.own for each in self.origins if isinstance(each.own, Object))
        given = next((each.arguments for each in objects), ())
        return [Value(self._view, tuple(Origin(own=each) for each in group)) for group in given]

    @property
    def definition(self) -> "Definition | None":
        """The project's function or class that it is, or is an instance of."""
        return next(iter(self.definitions), None)

    @property
    def definitions(self) -> list["Definition"]:
        symbols = dict.fromkeys(symbol_of(each.own) for each in self.origins)
        return [Definition(self._view, s) for s in symbols if s and s.unit.path != PRELUDE]

    @property
    def types(self) -> list["Value"]:
        """Its classes and their supertypes, as the linker infers them, with type arguments."""
        if (spot := self._spot) is None:
            return []
        evaluator, found = self._view.tracer.evaluator, list[Object]()
        for each in evaluator.evaluate(spot.unit, spot.ref):
            while isinstance(each, Class | Self | Parent):
                each = each.receiver if isinstance(each, Parent) else each.instance
            found += evaluator.hierarchy.lineage(each) if isinstance(each, Object) else ()
        return [Value(self._view, (Origin(own=each),)) for each in found]

    @property
    def is_function(self) -> bool:
        return any(isinstance(each.own, Callee) for each in self.origins)

    @property
    def file(self) -> "File | None":
        """The project's file that it is the module of."""
        for each in self.origins:
            if isinstance(each.own, Namespace) and each.own.module.files:
                unit = self._view.tracer.evaluator.unit(each.own.module.files[0])
                return unit and File(self._view, unit)
        return None

    # Where it comes from

    def member(self, name: str) -> "Value":
        return Value(self._view, self._view.tracer.members(self.origins, name))

    @property
    def owner(self) -> "Value":
        """What it is a member of."""
        return Value(self._view, tuple(each.of for each in self.origins if each.of))

    @property
    def call(self) -> "Call | None":
        """The call that made it. A call of one of the project's functions is looked through."""
        made = (spot for spot, written in self._literals() if isinstance(written, ex.Call))
        return next((Call(self._view, spot) for spot in made), None)

    @property
    def written_call(self) -> "Call | None":
        """The call that is written here, if that is what it is."""
        is_call = self._spot and isinstance(self._spot.expression, ex.Call)
        return Call(self._view, self._spot) if self._spot and is_call else None

    @property
    def writings(self) -> list["Value"]:
        """The expressions that give it, through variables and arguments but not through calls."""
        spots = writings(self._view.tracer, self._spot) if self._spot else ()
        return [Value(self._view, spot=each) for each in spots]

    def unpacked_from(self, position: int) -> "Value":
        """The tuple whose item at a position it names, as in `for key, item in …`."""
        spot = self._spot and unpacked_from(self._view.tracer, self._spot, position)
        return Value(self._view, spot=spot)

    @property
    def written_owner(self) -> "Value":
        """What is written before its dot."""
        if self._spot and isinstance(member := self._spot.expression, ex.Member):
            return Value(self._view, spot=self._spot.at(member.of))
        return Value(self._view)

    @property
    def depends_on_caller(self) -> bool:
        """Whether its text is made from a parameter whose argument is not known."""
        tracer = self._view.tracer
        earlier = set(tracer.parameters_read)
        tracer.parameters_read.clear()
        Texts(tracer).of(self.origins)
        depends = bool(tracer.parameters_read)
        tracer.parameters_read.update(earlier)
        return depends

    @property
    def chain(self) -> list["Value"]:
        """Itself, then each receiver and owner back to the start of `a.b().c`, through names."""
        chain: list[Value] = [self]
        while len(chain) < MAX_CHAIN:
            latest = chain[-1]
            if not (earlier := latest.call.receiver if latest.call else latest.owner):
                break
            chain.append(earlier)
        return chain

    def parameter(self, position: int) -> "Value":
        """A function's parameter, as its body sees it. It serves for its `identity`."""
        callees = (each.own for each in self.origins if isinstance(each.own, Callee))
        passed = (Passed(c.unit, implementation(c), position) for c in callees if c.signatures)
        return Value(self._view, tuple(Origin(passed=each) for each in passed))

    @property
    def result(self) -> "Value":
        """What a function returns."""
        spots: list[Spot] = []
        for each in self.origins:
            if isinstance(callee := each.own, Callee) and callee.signatures:
                signature = self._view.tracer.details(callee.unit).signatures[
                    implementation(callee)
                ]
                spots.append(Spot(callee.unit, signature.result or signature.returns))
        found = tuple(each for spot in spots for each in self._view.tracer.trace(spot))
        return Value(self._view, found, spots[0] if len(spots) == 1 and found else None)

    # For findings

    @property
    def ends(self) -> tuple[End, ...]:
        """The project's functions and classes that it is, or that calls wrap, as `cached(view)`."""
        return self._ends(MAX_WRAPPINGS)

    def _ends(self, wrappings: int) -> tuple[End, ...]:
        call = self.written_call or self.call
        for argument in reversed(call.arguments) if call and wrappings else ():
            is_code = any(isinstance(each.own, Callee | Class) for each in argument.origins)
            if (is_code or argument.written_call) and (ends := argument._ends(wrappings - 1)):
                return ends
        return tuple(each.end for each in self.definitions)

    @property
    def guard(self) -> Guard:
        """Itself as a guard. One that a call of the project's makes is named after that call."""
        call = self.written_call
        found = (call.callee.definition if call else None) or self.definition
        name = found.name if found else self.literal or self.written or "anonymous"
        return Guard(name, found.end if found else None)


class Call:
    """A call. `call[0]` is a positional argument, and `call["name"]` a keyword's."""

    def __init__(self, view: View, spot: Spot) -> None:
        written = spot.expression
        self._view, self._spot = view, spot
        self._call = written if isinstance(written, ex.Call) else ex.Call(spot.ref)
        self.callee = Value(view, spot=spot.at(self._call.callee))

    def _value(self, ref: ex.Ref) -> Value:
        return Value(self._view, spot=self._spot.at(ref))

    @property
    def name(self) -> str:
        """The callee's own name, whatever it was imported as."""
        names = self.callee.names
        return names[0].rpartition(".")[2] if names else self.callee.written

    def is_to(self, of: Patterns, named: Patterns) -> bool:
        """Whether the callee is a member of one of some things, by one of some names."""
        return any(fits_member(of, named, name) for name in self.callee.names)

    @property
    def receiver(self) -> Value:
        """What stands before the dot, or is implied there."""
        callee = written_callee(self._spot.unit.facts.expressions, self._call)
        return self._value(callee.of) if isinstance(callee, ex.Member) else self.callee.owner

    @property
    def result(self) -> Value:
        return Value(self._view, spot=self._spot)

    @property
    def arguments(self) -> list[Value]:
        """The positional ones, with any lambda or block that trails them."""
        refs, keywords = self._call.arguments, self._call.keywords
        names = ("",) * (len(refs) - len(keywords)) + keywords
        return [
            self._value(r) for name, r in zip(names, refs, strict=True) if name in ("", TRAILING)
        ]

    @property
    def keywords(self) -> dict[str, Value]:
        refs, keywords = self._call.arguments, self._call.keywords
        named = zip(keywords, refs[len(refs) - len(keywords) :], strict=True)
        return {name: self._value(ref) for name, ref in named if name != TRAILING}

    def __getitem__(self, which: int | str) -> Value:
        if isinstance(which, str):
            return self.keywords.get(which) or Value(self._view)
        arguments = self.arguments
        return arguments[which] if -len(arguments) <= which < len(arguments) else Value(self._view)

    def argument(self, *ways: int | str) -> Value:
        """The first that is given of some positions and keywords."""
        return next(filter(None, map(self.__getitem__, ways)), Value(self._view))

    @property
    def type_arguments(self) -> list[Value]:
        return [self._value(each) for each in self._call.type_arguments]

    # Its place

    @property
    def _sites(self) -> Sites:
        return self._view.sites(self._spot.unit)

    @property
    def _index(self) -> int:
        return self._sites.of_call.get(self._spot.ref, NONE)

    @property
    def _outermost(self) -> "Call":
        """Itself or, if it is being read for a call of the wrapper around it, that call."""
        frame = self._spot.frame
        return Call(self._view, frame.call)._outermost if frame else self

    @property
    def at(self) -> At:
        """Where it is, with the lines of its arguments. In a wrapper, where that is called."""
        call = self._outermost
        sites, index = call._sites.all, call._index
        lines = (
            [s.line for s in sites[index - sites[index].inner : index + 1]] if index >= 0 else [1]
        )
        return At(call._spot.unit.path, min(lines), max(lines))

    @property
    def source(self) -> End:
        """The node that makes the call. In a wrapper, the one that calls that."""
        call = self._outermost
        return call._sites.ends[call._sites.all[call._index].source if call._index >= 0 else NONE]

    @property
    def definition(self) -> "Definition | None":
        """The function or the class that it is written in."""
        index = self._sites.all[self._index].source if self._index >= 0 else NONE
        return None if index == NONE else Definition(self._view, self._spot.unit.symbol(index))

    @property
    def file(self) -> "File":
        return File(self._view, self._spot.unit)

    def _at_site(self, index: int) -> "Call":
        return Call(self._view, self._spot.at(self._sites.all[index].expression))

    @property
    def around(self) -> list["Call"]:
        """The calls in whose arguments, lambdas or blocks it lies, from the innermost."""
        found, index = [], self._index
        while index != NONE and (index := self._sites.around[index]) != NONE:
            found.append(self._at_site(index))
        return found

    @property
    def inside(self) -> list["Call"]:
        """The calls in its arguments, lambdas and blocks, at any depth."""
        sites, index = self._sites, self._index
        inner = range(index - sites.all[index].inner, index) if index >= 0 else ()
        return [self._at_site(n) for n in inner if sites.of_call.get(sites.all[n].expression) == n]

    @property
    def before(self) -> list["Call"]:
        """The earlier calls of its chain, from the nearest."""
        return [call for each in self.receiver.chain if (call := each.call)]

    @property
    def after(self) -> list["Call"]:
        """The later calls of its chain, in order."""
        found, ref = [], self._spot.ref
        while (ref := self._sites.following.get(ref)) and len(found) < MAX_CHAIN:
            found.append(Call(self._view, self._spot.at(ref)))
        return found

    @property
    def targets(self) -> list["Definition"]:
        """The project's functions and classes that the linker finds it to call."""
        symbols = self._view.tracer.evaluator.calls.targets(self._spot.unit, self._call)
        return [Definition(self._view, each) for each in symbols if each.unit.path != PRELUDE]

    def handler(self, argument: Value) -> Handler:
        """One of its arguments as a route's handler: what that names, or a lambda's calls."""
        if ends := argument.ends:
            return Handler(ends)
        outer = self._outermost  # A wrapper is given the lambda by its caller.
        guards = {each.written_call._spot for each in outer.arguments if each.written_call}
        calls = [each for each in outer.inside if each._spot not in guards]
        callees = ((target.end, call.at.line) for call in calls for target in call.targets)
        return Handler((), self.at, tuple(callees))


class Annotation(Call):
    """A decorator, an annotation or an attribute. One with no parentheses has no arguments."""

    def __init__(self, view: View, unit: Unit, fact: model.Annotation) -> None:
        super().__init__(view, Spot(unit, fact.expression))
        self._fact = fact
        self.parameter = fact.parameter
        """The name of the parameter that it is on, if any."""
        self.field = unit.facts.declarations[fact.declaration].name if fact.declaration >= 0 else ""
        """The name of the field or the property that it is on, if any."""

    @property
    def definition(self) -> "Definition | None":
        """What it is on, or what holds the parameter or the field that it is on."""
        index = self._fact.definition
        return None if index == NONE else Definition(self._view, self._spot.unit.symbol(index))

    @property
    def at(self) -> At:
        return At(self._spot.unit.path, *self._fact.lines)

    @property
    def source(self) -> End:
        return self._sites.ends[self._fact.definition]


class Definition:
    """One of the project's functions, classes or other parts of a file."""

    def __init__(self, view: View, symbol: Symbol) -> None:
        self._view, self._symbol, self._unit = view, symbol, symbol.unit
        fact = symbol.definition
        self.name, self.key, self.kind, self.role = fact.name, fact.key, fact.kind, fact.role

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and other._symbol is self._symbol

    def __hash__(self) -> int:
        return hash(self._symbol)

    @property
    def _index(self) -> int:
        return self._view.sites(self._unit).positions[id(self._symbol.definition)]

    def _beside(self, index: int) -> "Definition":
        return Definition(self._view, self._unit.symbol(index))

    @property
    def fact(self) -> model.Definition:
        """All that its file says of it, such as its header."""
        self._view.tracer.details(self._unit)
        return self._symbol.definition

    @property
    def end(self) -> End:
        if self._symbol.definition.hidden:
            return self._view.sites(self._unit).ends[self._index]
        return End(self._unit.path, self.kind, self.key)

    @property
    def at(self) -> At:
        return At(self._unit.path, *self.fact.spans[0])

    @property
    def file(self) -> "File":
        return File(self._view, self._unit)

    @property
    def value(self) -> Value:
        """The function or the class itself."""
        symbol, fact = self._symbol, self._symbol.definition
        is_class = fact.members != NONE
        own = (
            Class(Object(symbol))
            if is_class
            else Callee(self._unit, tuple(fact.signatures), symbol)
        )
        return Value(self._view, (Origin(own=own),))

    @property
    def instance(self) -> Value:
        return Value(self._view, (Origin(own=Object(self._symbol)),))

    @property
    def parent(self) -> "Definition | None":
        """The definition around it, or the class of a method that is written outside it."""
        if (fact := self.fact).owner:
            return Value(self._view, spot=Spot(self._unit, fact.owner)).definition
        return None if fact.parent == NONE else self._beside(fact.parent)

    @property
    def children(self) -> list["Definition"]:
        return [self._beside(n) for n in self._view.sites(self._unit).children.get(self._index, ())]

    @property
    def lineage(self) -> list["Definition"]:
        """A class, then its supertypes in the project, in the order that members are sought."""
        ancestors = self._view.tracer.evaluator.hierarchy.ancestors(self._symbol)
        ours = (each.cls for each in ancestors if each.cls.unit.path != PRELUDE)
        return [self, *(Definition(self._view, each) for each in ours)]

    @property
    def bases(self) -> list[Value]:
        """Instances of the supertypes that it names, with their type arguments."""
        return [Value(self._view, spot=Spot(self._unit, each.type)) for each in self.fact.bases]

    def extends(self, *patterns: str) -> bool:
        """Whether it, or a supertype however far up, has one of some names."""
        return self.value.is_a(*patterns) or any(c.value.is_a(*patterns) for c in self.lineage[1:])

    def member(self, name: str) -> Value:
        """A class's own or inherited member. It is false unless the project defines it."""
        for holder in (self.value, self.instance):
            found = holder.member(name).origins
            if found := tuple(each for each in found if not each.name.endswith(f".{name}")):
                return Value(self._view, found)
        return Value(self._view)

    def method(self, name: str) -> "Definition | None":
        """A class's own or inherited method in the project."""
        return next(
            (each for each in self.member(name).definitions if each.kind == "function"), None
        )

    @property
    def member_names(self) -> list[str]:
        """The names of a class's own members."""
        fact, scopes = self.fact, self._unit.facts.scopes
        return [name for n in (fact.members, fact.statics) if n != NONE for name in scopes[n].names]

    @property
    def parameters(self) -> dict[str, Value]:
        """A function's parameters, with their types."""
        signatures = [self._unit.facts.signatures[each] for each in self.fact.signatures[-1:]]
        listed = (each for signature in signatures for each in signature.parameters)
        return {each.name: Value(self._view, spot=Spot(self._unit, each.type)) for each in listed}

    @property
    def annotations(self) -> list[Annotation]:
        return [each for each in self.all_annotations if not (each.parameter or each.field)]

    @property
    def all_annotations(self) -> list[Annotation]:
        """Its own, and those of its parameters and its fields."""
        facts = self._view.sites(self._unit).annotations.get(self._index, ())
        return [Annotation(self._view, self._unit, each) for each in facts]

    def annotated(self, of: Patterns, named: Patterns) -> list[Annotation]:
        return [each for each in self.annotations if each.is_to(of, named)]

    @property
    def calls(self) -> list[Call]:
        """The calls in its body, and not in the definitions inside it."""
        return self.file.calls_in(self._index)


class File:
    def __init__(self, view: View, unit: Unit) -> None:
        self._view, self._unit = view, unit
        self.path, self.end, self.at = unit.path, End(unit.path), At(unit.path, 1, 1)

    @property
    def facts(self) -> model.FileFacts:
        return self._view.tracer.details(self._unit)

    @property
    def definitions(self) -> list[Definition]:
        count = len(self.facts.definitions)
        return [Definition(self._view, self._unit.symbol(index)) for index in range(count)]

    @property
    def calls(self) -> list[Call]:
        """All its calls. One comes after those in its arguments."""
        return [Call(self._view, Spot(self._unit, r)) for r in self._view.sites(self._unit).of_call]

    def calls_in(self, definition: int) -> list[Call]:
        sites = self._view.sites(self._unit)
        refs = (sites.all[each].expression for each in sites.by_source.get(definition, ()))
        return [Call(self._view, Spot(self._unit, ref)) for ref in refs]

    @property
    def stores(self) -> list[tuple[Value, Value, At]]:
        """The target, the value and the place of each assignment that no binding shows."""
        return [
            (self.value(each.target), self.value(each.value), At(self.path, each.line, each.line))
            for each in self.facts.stores
        ]

    @property
    def words(self) -> frozenset[str]:
        """The names that it uses."""
        return self._view.sites(self._unit).words

    def imports(self, *patterns: str) -> bool:
        return any(fits(patterns, each.source) for each in self.facts.imports)

    def value(self, ref: ex.Ref) -> Value:
        """The value of an expression of its `facts`."""
        return Value(self._view, spot=Spot(self._unit, ref))

    def variable(self, name: str) -> Value:
        """What it exports under a name, or binds to it at its top level."""
        for scope in (self.facts.namespaces.get("", 0), 0):
            if bindings := self.facts.scopes[scope].names.get(name):
                return self.value(bindings[-1].value)
        return Value(self._view)

    def module(self, specifier: str) -> Value:
        """What an import in this file would find."""
        module = self._view.tracer.evaluator.ask(MODULE, self.path, specifier)
        return Value(self._view, (Origin(own=Namespace(module, self.path)),) if module else ())

    def look_up(self, name: str, scope: int = 0) -> Value:
        """What a name would mean at its top level, or in another scope."""
        return Value(
            self._view, self._view.tracer.look_up(self._unit, ex.Name(name, scope, END, ANY))
        )


def parameter_identity(view: View, passed: Passed) -> str:
    view.tracer.details(passed.unit)
    return f"{passed.unit.path}#{passed.signature}.{passed.position}"
