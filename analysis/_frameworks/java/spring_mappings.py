"""Reads Spring's `@RequestMapping` and its kin, which describe both controllers and clients."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..._application.code import Annotation, Definition
from ..._application.findings import ANY_METHOD
from ..._application.routes import joined
from ..spring import with_defaults
from .classes import carried, constant_names, overridings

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
    """One verb and one path of a method, with its annotations and the one that maps it."""

    method: Definition
    annotations: list[Annotation]
    mapping: Annotation
    verb: str
    path: str


def mappings_of(annotations: list[Annotation]) -> Iterator[Mapping]:
    for written in annotations:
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
    outer = next((each for c in cls.lineage for each in mappings_of(c.annotations)), None)
    prefixes, shared = (outer.paths, outer.verbs) if outer else ([""], [])
    for chain in overridings(cls):
        annotations = [each for overload in chain for each in overload.annotations]
        if (inner := next(mappings_of(annotations), None)) is None:
            continue
        verbs = dict.fromkeys(inner.verbs + shared) or [ANY_METHOD]
        for verb, prefix, path in product(verbs, prefixes, inner.paths):
            # A method's path takes the place of a wildcard that ends its class's.
            whole = joined(prefix.removesuffix("/*") if path else prefix, path)
            yield Operation(chain[0].method, annotations, inner.annotation, verb, whole)
