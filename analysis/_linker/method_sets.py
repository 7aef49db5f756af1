"""The methods of a type, for a language in which having them is enough to implement an interface.

A method is a digest of its name and its type, so that two are the same if their digests are. An
embedded type from outside the project whose methods are unknown counts as one method, which only
embedding the same type supplies.
"""

from collections.abc import Iterator
from hashlib import blake2b

from .._facts.expressions import Defined
from .._facts.model import Base
from .evaluator import Evaluator
from .hierarchy import MAX_ANCESTORS
from .offers import MET_BY, Interface
from .questions import OFFERING
from .values import Object, Spelt, Symbol, Unit

_Members = dict[str, tuple[int, str]]
"""By name, how deeply a member is embedded and its digest, which is `_NO_METHOD` for a field."""

_NO_METHOD = ""
"""Also stands for a method that is ambiguous, or whose type cannot be spelt."""
_UNKNOWN: _Members = {"": (0, _NO_METHOD)}


class MethodSets:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._found: dict[Symbol, _Members] = {}
        self._depth = 0

    def interfaces_met_by(self, cls: Symbol) -> Iterator[Interface]:
        if methods := sorted({digest for _, digest in self._members(cls).values() if digest}):
            return self._evaluator.ask_by_page(OFFERING, (MET_BY, cls.unit.path), " ".join(methods))
        return iter(())

    def required_by(self, interface: Symbol) -> list[str]:
        """An interface's methods in sorted order, or none unless all of them are known."""
        methods = sorted({digest for _, digest in self._members(interface).values()})
        return [] if _NO_METHOD in methods else methods

    def _members(self, cls: Symbol) -> _Members:
        if cls not in self._found:
            if self._depth >= MAX_ANCESTORS:
                return _UNKNOWN
            self._found[cls] = {}  # A struct may embed a pointer to itself.
            self._depth += 1
            members = self._from_shape(cls)
            for unit, extension, _ in self._evaluator.hierarchy.extensions(cls, ""):
                members |= self._in_scope(unit, extension.members)
            self._depth -= 1
            self._found[cls] = members
        return self._found[cls]

    def _from_shape(self, cls: Symbol) -> _Members:
        """What a type has before any method is declared for it. The shallowest namesake wins."""
        is_interface, members = cls.definition.role == "interface", {}
        if cls.definition.role == "type":
            return self._from_underlying(cls)
        for base in cls.definition.bases:
            for name, (depth, digest) in self._embedded(cls.unit, base).items():
                if is_interface:  # These may repeat a method, and are not nested.
                    members[name] = (0, digest)
                elif name not in members or depth + 1 < members[name][0]:
                    members[name] = (depth + 1, digest)
                elif depth + 1 == members[name][0]:
                    members[name] = (depth + 1, _NO_METHOD)
        return members | self._in_scope(cls.unit, cls.definition.members)

    def _from_underlying(self, cls: Symbol) -> _Members:
        """`type B A` has what the struct `A` embeds, but none of the methods declared for `A`."""
        evaluator = self._evaluator
        match evaluator.members.of(Object(cls), evaluator.language.delegate_member):
            case (Object(underlying),) if underlying.definition.role == "struct":
                return self._from_shape(underlying)
        return {}

    def _embedded(self, unit: Unit, base: Base) -> _Members:
        evaluate = self._evaluator.evaluate
        match evaluate(unit, base.type) or evaluate(unit, base.stand_in):
            case (Object(cls), *_):
                return self._members(cls)
            case (Spelt(text),):
                return {text: (0, _digest(text))}
        return _UNKNOWN

    def _in_scope(self, unit: Unit, scope: int) -> _Members:
        facts, members = unit.facts, {}
        for name, (binding, *_) in facts.scopes[scope].names.items():
            members[name] = (0, _NO_METHOD)
            if isinstance(defined := facts.expressions[binding.value], Defined):
                for signature in facts.definitions[defined.definition].signatures:
                    match self._evaluator.evaluate(unit, facts.signatures[signature].spelling):
                        case (Spelt(text),):
                            members[name] = (0, _digest(text))
        return members


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
