"""Spring's request mappings, for Java and Kotlin."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..._facts.builder import FactsBuilder
from ..._facts.expressions import Defined
from ..._facts.model import NONE
from ..._lowering.syntax import lines_of
from ..._lowering.walker import Argument

SPRING_WEB = "org.springframework.web.bind.annotation"
_VERBS = {f"{verb}Mapping": verb.upper() for verb in ("Get", "Post", "Put", "Delete", "Patch")}
_MAPPINGS = frozenset({*_VERBS, "RequestMapping"})
# Such an interface describes requests that the program sends.
_CLIENT = "FeignClient"
# A path is given up on past these, which also ends constants that refer to themselves.
_MAX_PATH_PARTS = 100

Constant = Callable[[Node], str | list[Node] | None]
"""A string expression's text, or the parts to join, or None for any other expression."""


class _Mapping(NamedTuple):
    annotation: str
    arguments: dict[str, list[Node]]
    lines: tuple[int, int]


class SpringRoutes:
    """Collects a file's mappings, which become endpoints once its constants are all known."""

    def __init__(self, out: FactsBuilder, constant: Constant) -> None:
        self._out = out
        self._constant = constant
        self._mappings: list[tuple[int, _Mapping]] = []
        self._named: dict[str, Node | None] = {}

    def define_constant(self, owner: int, name: str, value: Node) -> None:
        """Note a field of the class `owner`. A name that two classes use stands for neither."""
        self._named[name] = None if name in self._named else value
        if owner != NONE:
            cls = self._out.facts.definitions[owner].key.removesuffix(".Companion")
            self._named[f"{cls}.{name}"] = value

    def note(self, index: int, name: str, annotation: Node, arguments: Iterable[Argument]) -> None:
        """Note an annotation on a class or a method, if it is a mapping."""
        if name in _MAPPINGS:
            mapping = _Mapping(name, {}, lines_of(annotation))
            for keyword, value in arguments:
                mapping.arguments.setdefault(keyword or "value", []).append(value)
            self._mappings.append((index, mapping))

    def finish(self) -> None:
        out, definitions = self._out, self._out.facts.definitions
        of_class = dict(self._mappings)
        endpoints: dict[str, int] = {}
        for index, mapping in self._mappings:
            handler = definitions[index]
            if handler.kind != "function" or handler.parent == NONE:
                continue
            if any(mark.endswith(_CLIENT) for mark in definitions[handler.parent].decorators):
                continue
            for name in self._routes(mapping, of_class.get(handler.parent)):
                if name not in endpoints:
                    endpoints[name] = out.define(
                        name, "endpoint", "route", parent=NONE, scope=0, lines=mapping.lines
                    )
                out.relate("routes", endpoints[name], out.add(Defined(index)), mapping.lines[0])

    def _routes(self, mapping: _Mapping, of_class: _Mapping | None) -> Iterator[str]:
        for verb in _verbs(mapping) or (of_class and _verbs(of_class)) or ["ANY"]:
            for prefix in self._paths(of_class) if of_class else [""]:
                for path in self._paths(mapping):
                    joined = "/".join(filter(None, (prefix.strip("/"), path.lstrip("/"))))
                    yield f"{verb} /{joined}"

    def _paths(self, mapping: _Mapping) -> list[str]:
        written = mapping.arguments.get("value") or mapping.arguments.get("path")
        return [self._text(each) for each in written] if written else [""]

    def _text(self, node: Node) -> str:
        """A path, with any part that the file does not show left as its name in angle brackets."""
        parts: list[str] = []
        pending = [node]
        for _ in range(_MAX_PATH_PARTS):
            found = self._constant(part := pending.pop())
            if found is None and (named := self._named.get(_source(part))):
                pending.append(named)
            elif isinstance(found, list):
                pending += reversed(found)
            else:
                parts.append(f"<{_source(part)}>" if found is None else found)
            if not pending:
                return "".join(parts)
        return f"<{_source(node)}>"


def _verbs(mapping: _Mapping) -> list[str]:
    if mapping.annotation in _VERBS:
        return [_VERBS[mapping.annotation]]
    return [_source(each).rpartition(".")[2] for each in mapping.arguments.get("method", ())]


def _source(node: Node) -> str:
    return " ".join((node.text or b"").decode().split())
