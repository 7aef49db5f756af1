"""Finds the code that nothing reaches: it marks all that may be used, and lists the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .._answers.team import Unused, UnusedSymbol
from .._index.rows import Node
from .._index.uses import Occurrence
from .completeness import note_gaps, require_analysis
from .context import Context, symbol
from .exemptions import Exemption, Exemptions
from .mentions import Mentions
from .settings import SETTINGS_NAME, kept_patterns, select_files
from .source_text import is_code
from .uses import family_of, from_declarations

_USUAL_LIMIT = 50
_NO_USE = frozenset({"contains", "tested_by", "documents", "related", "similar_to", "serves"})


def unused(context: Context, patterns: Sequence[str], public: bool, limit: int | None) -> Unused:
    require_analysis(context)
    paths = context.index.purposes
    chosen = select_files(list(patterns), paths, "The filter") if patterns else paths
    keep = kept_patterns(context.project.root)
    kept = select_files(keep, paths, f"`keep` in {SETTINGS_NAME}") if keep else set[str]()
    usage = _Usage(context, kept)
    unreached = usage.unreached(with_api=not public)
    if not public and (spared := len(set(usage.unreached(with_api=False)) - set(unreached))):
        context.notices.append(
            f"Taken as a library's public API, and not listed: {spared:,}. `--public` lists them."
        )
    found = [usage.shown(id) for id in unreached if usage.nodes[id].path in chosen]
    found.sort(key=lambda each: each.confidence != "sure")
    sure_total = sum(each.confidence == "sure" for each in found)
    if others := [p for p, why in paths.items() if why == "source" and not is_code(p)]:
        kinds = ", ".join(sorted({family_of(path.rpartition("/")[2]) for path in others})[:10])
        context.notices.append(f"Source files that are not judged: {len(others):,} ({kinds}).")
    note_gaps(context)
    return context.bounded(
        lambda most: Unused(total=len(found), sure_total=sure_total, results=found[:most]),
        limit,
        usual=_USUAL_LIMIT,
    )


class _Usage:
    """What uses what, by id, for every node and declaration of the project."""

    def __init__(self, context: Context, kept: set[str]) -> None:
        self._context, index = context, context.index
        everything = [*index.all_nodes(), *index.declared_in(index.purposes)]
        self.nodes = {n.id: n for n in sorted(everything, key=lambda n: n.place) if n.path}
        ids = {each.key: each.id for each in self.nodes.values()}
        held = {member: holder for holder, member in index.containments()}
        held |= index.parents_of_declared(index.purposes)
        self._holders = {
            each.id: ids.get(held.get(each.key, -1)) or index.file_nodes[each.path].id
            for each in self.nodes.values()
            if not each.is_file
        }
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._users: dict[str, set[str]] = defaultdict(set)
        """For each node, what uses it or anything inside it from outside."""
        self._used_names: dict[str, set[str]] = defaultdict(set)
        """The ids that each name has been resolved to."""
        self._running: set[str] = set()
        """The files whose top level calls something."""
        self._export_lists: list[Occurrence] = []
        """Each name in an `export { … }`, which is no use unless the file's exports are."""
        self._mentions = Mentions(context)
        self._read(ids)
        self._roots: set[str] = set()
        self._api: dict[str, set[str]] = defaultdict(set)
        """The public API inside each class. That of the top level is under the empty id."""
        self._exempt(Exemptions(context, self._mentions, kept))

    def unreached(self, *, with_api: bool) -> list[str]:
        """In the usual order, without what lies inside another of them."""
        api = self._api if with_api else {}
        reached = self._roots | api.get("", set())
        waiting = list(reached)
        while waiting:
            id = waiting.pop()
            fresh = {*self._uses.get(id, ()), *api.get(id, ()), self._holders.get(id, id)} - reached
            reached |= fresh
            waiting += fresh
        return [
            id
            for id in self.nodes
            if id not in reached and (id not in self._holders or self._holders[id] in reached)
        ]

    def shown(self, id: str) -> UnusedSymbol:
        node = self.nodes[id]
        doubt = self._doubt(node)
        return symbol(
            node,
            UnusedSymbol,
            brief=True,
            confidence="likely" if doubt else "sure",
            reason=doubt or f"nothing {'imports' if node.is_file else 'uses'} or names it",
        )

    def _doubt(self, node: Node) -> str:
        if users := self._users.get(node.id):
            return f"only unused code uses it, such as {self.nodes[min(users)].qualified}"
        if node.id in self._running:
            return "nothing imports it, but it may be a script"
        is_method = node.type == "function" and node.name != node.qualified
        if is_method and self._used_names.get(node.name, set()) - {node.id}:
            return "only its namesakes are called, and it may stand in for one"
        if files := self._mentions.files_remarking(node):
            return f"only comments or documents name it, such as {min(files)}"
        return ""

    def _read(self, ids: dict[int, str]) -> None:
        index = self._context.index
        imports: dict[str, list[tuple[int, Node]]] = defaultdict(list)
        for link in index.links_from(ids):
            if link.kind not in _NO_USE and link.how != "service" and link.target in ids:
                self._add(ids[link.source], ids[link.target])
            if link.kind in ("imports", "exports") and link.target in ids:
                imports[link.path] += ((line, self.nodes[ids[link.target]]) for line in link.lines)
        by_file: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes.values():
            by_file[node.path].append(node)
        for path, nodes in by_file.items():
            uses = index.uses_in(path)
            resolved = [each for each in uses if each.target in self.nodes]
            self._mentions.read(path, resolved, nodes, imports[path])
            for use in from_declarations(self._context, uses):
                self._take(use)

    def _take(self, use: Occurrence) -> None:
        if use.role == "call" and use.source.startswith("file:"):
            self._running.add(use.source)
        if not (target := self.nodes.get(use.target)):
            return
        if use.role == "import" and target.path == use.path and family_of(use.path) == "js":
            self._export_lists.append(use)
        else:
            self._used_names[use.name].add(use.target)
            self._add(use.source, use.target)

    def _add(self, user: str, used: str) -> None:
        self._uses[user].add(used)
        around_user = set(self._outward(user))
        for id in self._outward(used):
            if id not in around_user:
                self._users[id].add(user)

    def _outward(self, id: str) -> Iterator[str]:
        """A node, then each that is around it."""
        seen = set[str]()
        while id not in seen:
            yield id
            seen.add(id)
            id = self._holders.get(id, id)

    def _exempt(self, exemptions: Exemptions) -> None:
        for use in self._export_lists:
            if exemptions.offers_exports(self._context.index.file_nodes[use.path]):
                self._add(use.source, use.target)
        for id, node in self.nodes.items():
            holder = self.nodes[self._holders.get(id, id)]
            exemption = exemptions.of(node, holder)
            if exemption is Exemption.ALWAYS:
                self._roots.add(id)
            elif exemption is Exemption.WITH_HOLDER:
                self._uses[holder.id].add(id)
            elif not node.is_file and self._mentions.files_naming(node) - {node.path}:
                # An extension method is called with no mention of its class.
                is_free = holder.is_file or family_of(node.path) == "cs"
                (self._roots if is_free else self._uses[holder.id]).add(id)
            elif not node.is_file and (
                self._mentions.files_naming(node) or self._has_used_twin(node)
            ):
                self._uses[holder.id].add(id)
            elif exemption is Exemption.AS_PUBLIC_API:
                self._api["" if holder.is_file else holder.id].add(id)

    def _is_structural(self, holder: Node) -> bool:
        details = self._context.index.details(holder)
        if family_of(holder.path) == "js":
            return details.role in ("interface", "type")
        return family_of(holder.path) == "py" and "Protocol" in details.header

    def _has_used_twin(self, node: Node) -> bool:
        """Whether a use was resolved to another declaration of what is really the same thing.

        That is one for another platform, a type beside its value, a header's in C, or a
        member of a protocol that a class can meet without naming it.
        """
        family, folder = family_of(node.path), node.path.rpartition("/")[0]
        others = [self.nodes[id] for id in self._used_names.get(node.name, set()) - {node.id}]
        if family == "c":
            return bool(others)
        holders = [self.nodes[self._holders.get(each.id, each.id)] for each in others]
        if node.name != node.qualified and any(map(self._is_structural, holders)):
            return True
        if family == "go":  # An unexported method may also meet an interface of its package.
            return any(each.path.rpartition("/")[0] == folder for each in others)
        return any((each.path, each.qualified) == (node.path, node.qualified) for each in others)
