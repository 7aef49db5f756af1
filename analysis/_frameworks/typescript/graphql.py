"""GraphQL resolvers, in a map or as decorated methods."""

from ..._application.code import Annotation, File
from ..._application.rules import Findings, Framework, OnAnnotation, OnFile
from ..._facts.model import NONE
from ..keys import resolves_field
from .values import SCRIPTS, first_entry

_ROOTS = ("Query", "Mutation", "Subscription")


def _maps(file: File) -> Findings:
    records = (each.names for each in file.facts.scopes[1:] if each.parent == NONE)
    roots = [(root, names[root][0]) for names in records for root in _ROOTS if root in names]
    words = (file.path, *file.words, *file.facts.scopes[0].names) if roots else ()
    if not any("resolver" in each.lower() for each in words):
        return
    for root, binding in roots:
        for name, value in file.value(binding.value).entries.items():
            resolver = first_entry(value, "subscribe", "resolve") or value
            at = next((d.at for d in resolver.definitions if d.end.path == file.path), file.at)
            for handler in resolver.ends:
                yield from resolves_field(root, name, handler, at)


def _method(annotation: Annotation) -> Findings:
    if method := annotation.definition:
        name = annotation[0].literal or annotation[-1]["name"].literal or method.name
        yield from resolves_field(annotation.name, name, method.end, method.at)


FRAMEWORKS = (
    Framework(
        "GraphQL resolver maps, NestJS GraphQL, TypeGraphQL",
        "resolvers",
        (
            OnFile(SCRIPTS, _maps),
            OnAnnotation(("@nestjs/graphql", "type-graphql"), _ROOTS, _method),
        ),
    ),
)
