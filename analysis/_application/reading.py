"""Applies a language's framework rules to one linked file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .._facts import expressions as ex
from .._facts.builder import FactsBuilder
from .._facts.expressions import written_callee
from .._facts.model import CALLS, NONE, FileFacts, Site
from .._linker.evaluator import Evaluator
from .._linker.questions import WRAPPER
from .._linker.values import PRELUDE, Callee, Symbol, Unit
from .code import Annotation, Call, Definition, File, Value, View, parameter_identity
from .findings import FAILED, At, Finding, Guarding, Mount, Route, Unread, Wrapper, Wrappers
from .names import as_tuple
from .origins import Frame, Passed, Spot
from .rules import EVERY_NAME, Framework, OnAnnotation, OnCall, OnFile, OnSubclass, Supplies
from .tracer import MAX_FRAMES, Tracer, implementation


class RuleBook:
    """One language's rules, arranged for finding those that may apply."""

    def __init__(self, frameworks: Sequence[Framework]) -> None:
        rules = [rule for each in frameworks for rule in each.rules]
        self.claimed = tuple(f"{package}." for each in frameworks for package in each.packages)
        self.prelude = "".join(each.prelude for each in frameworks)
        self.on_call: dict[str, list[OnCall]] = defaultdict(list)
        for rule in (each for each in rules if isinstance(each, OnCall)):
            for name in as_tuple(rule.named):
                self.on_call[name].append(rule)
        self.on_annotation = [each for each in rules if isinstance(each, OnAnnotation)]
        self.on_subclass = [each for each in rules if isinstance(each, OnSubclass)]
        self.on_file = [(re.compile(each.path), each) for each in rules if isinstance(each, OnFile)]
        self._supplies = [each for each in rules if isinstance(each, Supplies)]

    def supply(self, facts: FileFacts, text: str, path: str) -> None:
        for rule in self._supplies:
            if any(mark in text for mark in rule.marks):
                rule.add(FactsBuilder(text, facts), text, path)


def read_file(
    book: RuleBook, evaluator: Evaluator, unit: Unit, called: dict[ex.Ref, list[Symbol]]
) -> tuple[list[Finding], Wrappers]:
    """What the rules find in a file, and its wrappers. `called` is from `link_file`.

    This never raises: a fault in a rule costs this file's findings, and says so.
    """
    reader = _Reader(book, evaluator, unit, called)
    try:
        return reader.run(), dict(sorted(reader.wrappers.items()))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        return [Unread(f"{FAILED} ({cause})", At(unit.path, 1, 1))], {}


class _Reader:
    def __init__(
        self, book: RuleBook, evaluator: Evaluator, unit: Unit, called: dict[ex.Ref, list[Symbol]]
    ) -> None:
        self.wrappers: Wrappers = defaultdict(Wrapper)
        self._book, self._unit, self._called = book, unit, called
        self._tracer = Tracer(evaluator, unit, book.claimed)
        self._view = View(self._tracer)
        self._file = File(self._view, unit)
        self._applies: dict[tuple[int, Unit], bool] = {}
        self._true_names: dict[tuple[Unit, str, int], tuple[str, ...]] = {}
        self._candidates: dict[tuple[Unit, str, tuple[str, ...], bool], list[OnCall]] = {}
        self._subclass_rules: dict[Definition, set[int]] = {}
        self._known_wrappers: dict[Symbol, Wrapper | None] = {}
        self._unwrapped: dict[tuple[Unit, int], set[tuple[object, ...]]] = {}
        self._unwrapping = 0

    def run(self) -> list[Finding]:
        found = dict.fromkeys([*self._in_definitions(), *self._in_calls()])
        for pattern, rule in self._book.on_file:
            if pattern.search(self._unit.path):
                found |= dict.fromkeys(rule.read(self._file))
        self._note_routers(found)
        return list(found)

    def _in_definitions(self) -> Iterator[Finding]:
        book, unit = self._book, self._unit
        fitting: dict[tuple[str, ...], list[OnAnnotation]] = {}
        for fact in unit.facts.annotations if book.on_annotation else ():
            annotation = Annotation(self._view, unit, fact)
            if (names := tuple(annotation.callee.names)) not in fitting:
                fitting[names] = [r for r in book.on_annotation if annotation.is_to(r.of, r.named)]
            for rule in fitting[names]:
                yield from rule.read(annotation)
        for index, each in enumerate(unit.facts.definitions if book.on_subclass else ()):
            if each.bases:
                cls = Definition(self._view, unit.symbol(index))
                for position in sorted(set().union(*map(self._rules_about, cls.lineage))):
                    yield from book.on_subclass[position].read(cls)

    def _rules_about(self, cls: Definition) -> set[int]:
        """The positions of the rules for subclasses that go by one of a class's names."""
        if cls not in self._subclass_rules:
            value, rules = cls.value, enumerate(self._book.on_subclass)
            self._subclass_rules[cls] = {n for n, r in rules if value.is_a(*as_tuple(r.bases))}
        return self._subclass_rules[cls]

    def _in_calls(self) -> Iterator[Finding]:
        unit, parameters_read = self._unit, self._tracer.parameters_read
        for site in unit.facts.sites:
            if site.kind != CALLS or not site.expression:
                continue
            spot, targets = Spot(unit, site.expression), self._called.get(site.expression, ())
            for rule in self._rules_for(site, spot, bool(targets)):
                parameters_read.clear()
                yield from rule.read(Call(self._view, spot))
                if rule.through_wrappers:
                    self._note_forwarding(site)
            for target in targets:
                if wrapper := self._wrapper(target):
                    yield from self._mounts(spot, target, wrapper.routers)
                    parameters_read.clear()
                    yield from self._through(spot, target) if wrapper.forwards else ()
                    self._note_forwarding(site)

    def _rules_for(self, site: Site, spot: Spot, is_resolved: bool) -> list[OnCall]:
        expressions = spot.unit.facts.expressions
        if type(written := expressions[spot.ref]) is not ex.Call:
            return []
        # A call that the syntax only implies, such as a setter's, has no name at its site.
        implied = None if site.name else written_callee(expressions, written)
        name = implied.name if type(implied) is ex.Member else site.name
        callee = expressions[written.callee]
        is_named = type(callee) is ex.Name
        others = self._other_names(site, spot, callee) if is_named and not is_resolved else ()
        key = (spot.unit, name, others, spot.frame is not None)
        if (rules := self._candidates.get(key)) is None:
            rules = self._candidates[key] = self._rules_named(*key)
        if not rules:
            return rules
        call = Call(self._view, spot)
        return [each for each in rules if call.is_to(each.of, each.named)]

    def _other_names(self, site: Site, spot: Spot, callee: ex.Name) -> tuple[str, ...]:
        """What a function is named where it comes from, if it was imported under another name."""
        if (key := (spot.unit, callee.name, callee.scope)) not in self._true_names:
            names = {name.rpartition(".")[2] for name in Call(self._view, spot).callee.names}
            self._true_names[key] = tuple(sorted(names - {site.name}))
        return self._true_names[key]

    def _rules_named(
        self, unit: Unit, name: str, others: tuple[str, ...], is_in_wrapper: bool
    ) -> list[OnCall]:
        """The rules that may be about a call, going by its name and its file alone."""
        on_call = self._book.on_call
        # A language that ignores case has its members, and so its rules, in lower case.
        rules = [*(on_call.get(name) or on_call.get(name.lower(), ()))]
        rules += [rule for each in (EVERY_NAME, *others) for rule in on_call.get(each, ())]
        return [
            each
            for each in rules
            if (each.through_wrappers or not is_in_wrapper) and self._applies_in(each, unit)
        ]

    def _applies_in(self, rule: OnCall, unit: Unit) -> bool:
        if rule.only_in is None:
            return True
        if (key := (id(rule.only_in), unit)) not in self._applies:
            file = self._file if unit is self._unit else File(self._view, unit)
            self._applies[key] = rule.only_in(file)
        return self._applies[key]

    def _wrapper(self, function: Symbol) -> Wrapper | None:
        if function not in self._known_wrappers:
            path, definition = function.unit.path, function.definition
            can_be = path != PRELUDE and definition.kind == "function"
            ask = self._tracer.evaluator.ask
            self._known_wrappers[function] = ask(WRAPPER, path, definition.key) if can_be else None
        return self._known_wrappers[function]

    def _mounts(self, call: Spot, function: Symbol, positions: list[int]) -> Iterator[Mount]:
        """What a function adds to a router that it is passed, it adds to the argument."""
        unit, index = function.unit, implementation(_callee(function))
        for position in positions:
            signature = unit.facts.signatures[index]
            if position >= len(signature.parameters):
                continue  # In an update, the wrappers may be those from before the edit.
            given = Value(self._view, self._tracer.argument(call, signature, position))
            router = parameter_identity(self._view, Passed(unit, index, position))
            yield Mount(router, given.identity, "", Call(self._view, call).at)

    def _through(self, call: Spot, wrapper: Symbol) -> Iterator[Finding]:
        """What rules find in a wrapper for one call of it, and would not find without that."""
        if (frame := self._tracer.enter(_callee(wrapper), call)) is None:
            return
        index = self._view.sites(wrapper.unit).positions[id(wrapper.definition)]
        found = list(self._in_wrapper(wrapper.unit, index, frame))
        if found:
            plain = self._plain_findings(wrapper.unit, index)
            yield from (each for each in found if _without_place(each) not in plain)

    def _plain_findings(self, unit: Unit, index: int) -> set[tuple[object, ...]]:
        """What rules find in a wrapper whoever calls it."""
        if (unit, index) not in self._unwrapped and self._unwrapping < MAX_FRAMES:
            read = set(self._tracer.parameters_read)
            self._unwrapped[unit, index] = set()  # Wrappers may call each other in a circle.
            self._unwrapping += 1
            plain = set(map(_without_place, self._in_wrapper(unit, index, None)))
            self._unwrapping -= 1
            self._unwrapped[unit, index] = plain
            self._tracer.parameters_read.intersection_update(read)
        return self._unwrapped.get((unit, index), set())

    def _in_wrapper(self, unit: Unit, index: int, frame: Frame | None) -> Iterator[Finding]:
        sites, calls = self._view.sites(unit), self._tracer.evaluator.calls
        for site in map(sites.all.__getitem__, sites.by_source.get(index, ())):
            spot = Spot(unit, site.expression, frame)
            written = spot.expression
            targets = calls.targets(unit, written) if isinstance(written, ex.Call) else []
            for rule in self._rules_for(site, spot, bool(targets)):
                yield from rule.read(Call(self._view, spot)) if rule.through_wrappers else ()
            for target in targets:
                wrapper = self._wrapper(target)
                if (
                    wrapper
                    and wrapper.forwards
                    and not _is_running(target, frame, unit.symbol(index))
                ):
                    yield from self._through(spot, target)

    def _note_forwarding(self, site: Site) -> None:
        if site.source != NONE and self._tracer.parameters_read:
            function = self._unit.facts.definitions[site.source]
            if any(
                each.unit is self._unit and each.signature in function.signatures
                for each in self._tracer.parameters_read
            ):
                self.wrappers[function.key].forwards = True

    def _note_routers(self, found: Iterable[Finding]) -> None:
        routers = {each.router for each in found if isinstance(each, Route | Guarding)}
        routers |= {each.parent for each in found if isinstance(each, Mount)}
        passed = [each for name, each in self._view.routers.items() if name in routers]
        definitions = self._unit.facts.definitions if passed else ()
        functions = {index: each for each in definitions for index in each.signatures}
        for each in sorted(passed, key=lambda each: each.position):
            if each.unit is self._unit and each.signature in functions:
                self.wrappers[functions[each.signature].key].routers.append(each.position)


def _callee(function: Symbol) -> Callee:
    return Callee(function.unit, tuple(function.definition.signatures), function)


def _is_running(function: Symbol, frame: Frame | None, current: Symbol) -> bool:
    """Whether entering a function would be recursion."""
    while frame and not (
        frame.unit is function.unit and frame.signature in function.definition.signatures
    ):
        frame = frame.call.frame
    return frame is not None or function is current


def _without_place(finding: Finding) -> tuple[object, ...]:
    # A router that is a parameter is mounted for each call, so its routes are not new in one.
    if isinstance(finding, Route):
        return finding.method, finding.path
    if isinstance(finding, Mount):
        return finding.router, finding.prefix
    fields = (name for name in finding.__struct_fields__ if name not in ("source", "at"))
    return tuple(getattr(finding, name) for name in fields)
