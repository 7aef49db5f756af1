"""Which files depend on which, in any language, each with the first place that shows it."""

from typing import NamedTuple

from .._answers.parts import Step
from .._answers.text import LINK_VERBS
from .application import REMOTE, only_names
from .context import Context
from .uses import USE_KINDS

# An event's publisher does not know its handlers, and a table's or a variable's node is in no
# file that means anything to its users. So those links are no dependencies.
_WRITTEN = ("imports", "exports", "inherits", "implements", "calls", "mentions", "routes")
_INFERRED = ("methods", "provider")
"""The `how` of links that the source does not name: a Go interface, or an injected provider."""


class Dependency(NamedTuple):
    source: str
    target: str
    line: int
    relation: str
    is_remote: bool = False
    """Whether it is a request, so that the source does not load what the target depends on."""

    @property
    def step(self) -> Step:
        return Step(
            source=self.source,
            relation=self.relation,
            target=self.target,
            file_path=self.source,
            line=self.line,
        )


def file_dependencies(context: Context) -> list[Dependency]:
    """One for each pair of files, in order. An import stands for the pair if there is one."""
    index = context.index
    nodes = {each.key: each for each in index.all_nodes()}
    paths = {each.id: each.path for each in (*nodes.values(), *index.declared_in(index.purposes))}
    found: list[Dependency] = []
    for link in index.links_of_kind(*_WRITTEN, "depends_on"):
        source, target = nodes[link.source], nodes[link.target]
        is_code = target.type in ("file", "class", "function")
        if link.kind == "depends_on" and not (link.how and is_code):
            continue
        if link.how in _INFERRED or (link.kind == "calls" and only_names(context, link)):
            continue
        is_remote = link.how in REMOTE
        verb = "renders" if link.how == "template" else LINK_VERBS.get(link.kind, link.kind)
        path, line = link.path or source.path, min(link.lines, default=source.first or 1)
        found.append(
            Dependency(path, target.path, line, "requests" if is_remote else verb, is_remote)
        )
    # Within one package, a type or a constant is used with no import and no edge.
    for path in index.purposes:
        found += (
            Dependency(path, paths[use.target], use.line, LINK_VERBS.get(kind, kind))
            for use in index.uses_in(path)
            if paths.get(use.target, path) != path and (kind := USE_KINDS[use.role])
        )
    best: dict[tuple[str, str], Dependency] = {}
    for each in sorted(found, key=lambda e: (e[:2], e.is_remote, e.relation != "imports", e)):
        if each.source and each.target and each.source != each.target:
            best.setdefault((each.source, each.target), each)
    return list(best.values())
