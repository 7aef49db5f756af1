"""Reads Spring's `@RequestMapping` and its kin, which describe both controllers and clients."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._application.code import Annotation, Definition
from ..._application.findings import ANY_METHOD
from ..._application.routes import joined
from ..spring import with_defaults
from .classes import carried, constant_names, methods_of

WEB = "org.springframework.web.bind.annotation"
_PACKAGES = (WEB, "org.springframework.web.service.annotation")
_VERBS = {
    f"{verb}{suffix}": verb.upper()
    for verb in ("Get", "Post", "Put", "Delete", "Patch")
    for suffix in ("Mapping", "Exchange")
}
_NAMES = (*_VERBS, "RequestMapping", "HttpExchange")


class Mapping(NamedTuple):
    annotation: Annotation
    verbs: list[str]
    paths: list[str]


class Operation(NamedTuple):
    """One verb and one path of a method, with the annotation that declares them."""

    method: Definition
    annotation: Annotation
    verb: str
    path: str


def mappings_of(definition: Definition) -> Iterator[Mapping]:
    for written in definition.annotations:
        for mapping in carried(written):
            if mapping.is_to(_PACKAGES, _NAMES):
                verbs = [_VERBS[mapping.name]] if mapping.name in _VERBS else []
                verbs = verbs or _verbs(written) or _verbs(mapping)
                yield Mapping(written, verbs, _paths(written) or _paths(mapping) or [""])


def _verbs(annotation: Annotation) -> list[str]:
    listed = annotation["method"]
    return [listed.literal] if listed.literal else constant_names(listed)


def _paths(annotation: Annotation) -> list[str]:
    given = annotation.arguments or [annotation.argument("value", "path", "url")]
    return [with_defaults(item.text) for g in given for item in g.items]


def operations_of(cls: Definition) -> Iterator[Operation]:
    """A class's own and inherited operations. The nearest class to map a method decides."""
    lineage = cls.lineage
    outer = next((each for ancestor in lineage for each in mappings_of(ancestor)), None)
    nearest: dict[str, Definition] = {}
    mapped: set[tuple[str, int]] = set()
    for method in (each for ancestor in lineage for each in methods_of(ancestor)):
        running = nearest.setdefault(method.name, method)
        shape = (method.name, len(method.parameters))
        for inner in mappings_of(method) if shape not in mapped else ():
            mapped.add(shape)
            for verb in dict.fromkeys(inner.verbs + (outer.verbs if outer else [])) or [ANY_METHOD]:
                for prefix in outer.paths if outer else [""]:
                    for path in inner.paths:
                        yield Operation(running, inner.annotation, verb, joined(prefix, path))
