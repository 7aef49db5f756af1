"""Walks back from some nodes to all that can lead to them.

Resolved links come first. Inference then goes on from where they end, by the ways in which code
is run without being named: by the language, a framework or a table of functions.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._answers.parts import Affected, Symbol, TrailEnd
from .._answers.text import LINK_VERBS
from .._index.reader import Site
from .._index.rows import Link, Node
from .application import (
    HTTP,
    REMOTE,
    by_declarations,
    declared_within,
    invoking_whole,
    only_names,
    set_or_served_by,
    unsure_links,
)
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol
from .dispatch import lineage, overridden_by
from .fixtures import Fixtures, is_runnable
from .namesakes import Namesakes
from .neighbours import CALLING, could_name
from .uses import (
    USE_KINDS,
    as_links,
    from_declarations,
    is_data,
    parent_of,
    possible_uses,
    same_family,
)

CHAIN_STEPS_SHOWN = 8

_NOT_USES = frozenset(
    {"contains", "exports", "imports", "overrides", "tested_by", "related", "similar_to"}
)
_RUNNING = CALLING | {"mentions"}
_CONSTRUCTORS = ("__init__", "constructor")
_MEMBERS = ("field", "enum_member")
_USES_THE_TYPE = USE_KINDS["type"]
_IMPLICIT = re.compile("property|setter|deleter|validator|serializer")


class Hop(NamedTuple):
    """`source` leads to `target`, which is one step nearer to the start."""

    source: int
    target: int
    relation: str
    path: str = ""
    line: int = 0
    is_last: bool = False
    """Whether `source` only names `target`, so that what depends on `source` is not affected."""
    is_remote: bool = False
    """Whether `source` reaches `target` over a network."""


class Reach:
    def __init__(self, context: Context, starts: Iterable[int]) -> None:
        self._context, self._index = context, context.index
        self._fixtures, self._namesakes = Fixtures(context), Namesakes(context)
        self.nodes = self._index.nodes(starts)
        self.starts = frozenset(self.nodes)
        self.depths = dict.fromkeys(self.nodes, 0)
        self.inferred: set[int] = set()
        self._hops: dict[int, Hop] = {}
        self._used: set[int] = set()
        """Reached nodes that something outside the tests is known to run."""
        self._named: set[int] = set()
        """Those that something outside the tests reads, writes or names as a type."""
        self._dead_ends: set[int] = set()
        self._clients: set[int] = set()
        """Those outside the tests that lead to the start only over a network, and their users."""
        self._parents: dict[str, dict[int, int]] = {}
        self._removed: dict[str, int] = {}
        self._owners: dict[int, Node] = {}

    def follow(self, lost: Iterable[tuple[Site, Symbol]] = ()) -> None:
        """Walk back along resolved links, and from uses with the name of a removed symbol."""
        hops = [*self._resolved(dict(self.nodes)), *self._from_starts()]
        lost = list(lost)
        callers = self._index.nodes(source for (_, source, _), _ in lost)
        for (name, source, line), gone in lost:
            # A removed symbol has no row, so it takes a key that no row can have.
            key = self._removed.setdefault(gone.id, -1 - len(self._removed))
            node = Node(
                key, gone.id, gone.type, name, gone.name, 0, 0, "", 0, gone.file_path or "", ""
            )
            if node.type != "file" and same_family(callers[source].path, node.path):
                self.nodes[key], self.depths[key] = node, 0
                relation = (
                    f"may {'call' if could_name(callers[source], node) else 'use'} the removed"
                )
                hops.append(Hop(source, key, relation, callers[source].path, line))
        while level := self._advance(hops):
            hops = list(self._resolved(level))

    def infer(self) -> None:
        """Go on from everything that `follow` reached."""
        hops = list(
            self._guessed({k: n for k, n in self.nodes.items() if k not in self._dead_ends})
        )
        while level := self._advance(hops):
            self.inferred.update(level)
            hops = [*self._resolved(level), *self._guessed(level)]

    def reached(self) -> list[Node]:
        """The nodes reached, nearest first, without the starts."""
        found = [self.nodes[key] for key in self._hops]
        return sorted(
            found,
            key=lambda n: (
                n.key in self.inferred,
                n.key in self._dead_ends,
                self.depths[n.key],
                n.place,
            ),
        )

    def shown(self, node: Node) -> Affected:
        steps, key = [], node.key
        while hop := self._hops.get(key):
            key = hop.target
            steps.append(
                f"{hop.relation} {clipped(self.nodes[key].qualified, MAX_NAME_CHARACTERS)}"
            )
        if len(steps) > CHAIN_STEPS_SHOWN + 1:
            half = CHAIN_STEPS_SHOWN // 2
            steps[half:-half] = [f"… {len(steps) - 2 * half} more"]
        first = self._hops.get(node.key)
        return symbol(
            node,
            Affected,
            brief=True,
            depth=self.depths[node.key],
            basis="inferred" if node.key in self.inferred else "resolved",
            at=f"{first.path}:{first.line}" if first and first.line else None,
            chain=steps,
        )

    def trail_ends(self) -> list[TrailEnd]:
        """The nodes that may have callers which no resolved link shows, nearest first."""
        found = [n for n in self.nodes.values() if n.key > 0 and n.key not in self.inferred]
        found = [n for n in found if n.key not in self._dead_ends]
        found = [
            n for n in found if n.purpose != "test" or (n.key in self.starts and not n.is_test)
        ]
        sites = self._index.site_counts({node.name for node in found})
        found.sort(key=lambda node: (self.depths[node.key], node.place))
        reasons = {node.key: self._why_it_ends(node, sites.get(node.name, 0)) for node in found}
        reasons |= self._why_unused([node for node in found if reasons[node.key] is None])
        return [
            symbol(node, TrailEnd, brief=True, reason=reason)
            for node in found
            if (reason := reasons[node.key])
        ]

    def _why_it_ends(self, node: Node, sites: int) -> str | None:
        """The reason, or empty if the trail does not end, or None if its uses must decide."""
        if not node.is_in_graph:
            return None if self._stands_alone(node) else ""
        if unsure := len(self._index.unmatched_by_candidate.get(node.id, ())):
            return f"{unsure:,} unmatched {'use' if unsure == 1 else 'uses'} may mean it"
        if node.type == "endpoint":
            return "a route, which is reached by its URL"
        if node.is_file:
            return "top-level code, which runs on import" if node.type == "file" else ""
        if node.type not in ("function", "class") or node.name in _CONSTRUCTORS:
            return ""
        if _is_special(node):
            return "the language or a framework calls it"
        if sites:
            return f"{sites:,} unresolved {'call has' if sites == 1 else 'calls have'} its name"
        return "" if node.key in self._used else None

    def _why_unused(self, nodes: list[Node]) -> Iterator[tuple[int, str]]:
        """The reasons for nodes that no call outside tests is known to reach."""
        index, roles, unresolved = self._index, defaultdict(set), defaultdict(list)
        for use in index.uses_of(node.id for node in nodes):
            if index.purposes[use.path] != "test" and use.source != use.target:
                roles[use.target].add(use.role)
        for use in index.unresolved_uses(node.name for node in nodes):
            unresolved[use.name].append(use.path)
        for node in nodes:
            if count := sum(same_family(path, node.path) for path in unresolved[node.name]):
                reason = f"{count:,} unresolved {'use has' if count == 1 else 'uses have'} its name"
            elif node.key in self._named or roles[node.id] - {"import"}:
                reason = ""
            elif roles[node.id]:
                reason = (
                    "outside tests it is only imported; a framework or other projects may use it"
                )
            else:
                reason = (
                    "nothing outside tests is known to use it; a framework or other projects may"
                )
            yield node.key, reason

    def _stands_alone(self, declared: Node) -> bool:
        """Whether a field or the like was reached for itself, and not with all of its holder."""
        if declared.path not in self._parents:
            self._parents[declared.path] = self._index.parents_of_declared([declared.path])
        return self._parents[declared.path][declared.key] not in self.starts

    def _advance(self, hops: list[Hop]) -> dict[int, Node]:
        """Keep the best hop of each node that is new, and give the nodes to go on from."""
        best: dict[int, tuple[object, Hop]] = {}
        for hop in hops:
            if hop.source not in self.nodes or (hop.source in self._dead_ends and not hop.is_last):
                rank = (
                    hop.is_last,
                    self._is_from_client(hop),
                    self.depths[hop.target],
                    self.nodes[hop.target].place,
                    hop[2:],
                )
                if hop.source not in best or rank < best[hop.source][0]:  # pyright: ignore
                    best[hop.source] = rank, hop
        for key, (_, hop) in best.items():
            self._hops[key], self.depths[key] = hop, self.depths[hop.target] + 1
            if self._is_from_client(hop):
                self._clients.add(key)
        self._dead_ends -= best.keys()
        self._dead_ends |= {key for key, (_, hop) in best.items() if hop.is_last}
        level = self._index.nodes(best)
        self.nodes |= level
        return {key: node for key, node in level.items() if key not in self._dead_ends}

    def _is_from_client(self, hop: Hop) -> bool:
        is_new = hop.is_remote and self._index.purposes.get(hop.path) != "test"
        return is_new or hop.target in self._clients

    def _from_starts(self) -> Iterator[Hop]:
        """What only a change of the thing itself reaches, and not one of what it uses."""
        starts = list(self.nodes.values())
        for link, relation in set_or_served_by(self._context, starts):
            yield Hop(link.target, link.source, relation)
        for endpoint, holder in declared_within(self._context, starts):
            if all(
                e.target != holder.key for e in self._index.links_from([endpoint.key], "routes")
            ):
                yield Hop(endpoint.key, holder.key, "is declared in")

    def _resolved(self, level: dict[int, Node]) -> Iterator[Hop]:
        index = self._index
        incoming = index.links_to(level)
        owners = index.nodes(each.source for each in incoming if each.kind == "contains")
        for link in incoming:
            if link.kind == "contains":
                owner = self._owners[link.target] = owners[link.source]
                if owner.type == "function":
                    self._used.add(link.target)
                    yield _hop(link, "defines")
            elif link.kind not in _NOT_USES or self._is_changed_under(link):
                for each in by_declarations(self._context, link, level[link.target]):
                    yield self._use(each, link.target, _verb(link))
        functions = [node for node in level.values() if node.type == "function"]
        yield from self._with_their_classes(functions)
        overriders: dict[int, list[int]] = defaultdict(list)
        for link in overridden_by(self._context, functions):
            overriders[link.target].append(link.source)
        siblings = {(e.source, e.target) for e in index.links_to(overriders, "overrides")}
        for link in index.links_to(overriders, *_RUNNING):
            # One override's call to `super` does not land on another.
            if (link.source, link.target) not in siblings:
                for override in overriders[link.target]:
                    # A test's stand-in runs only in the tests that make one.
                    if level[override].purpose != "test" or index.purposes.get(link.path) == "test":
                        yield self._use(link, override, "may dispatch to")
        for node in level.values():
            if node.purpose == "test" and not node.is_test:
                yield from self._in_tests(node)
        yield from self._by_uses(level, overriders)

    def _with_their_classes(self, methods: list[Node]) -> Iterator[Hop]:
        """A framework that is given a class, as a guard or a job, may run any of its methods."""
        by_class: dict[int, list[int]] = defaultdict(list)
        for method in methods:
            if (owner := self._owners.get(method.key)) and owner.type == "class":
                by_class[owner.key].append(method.key)
        for link in invoking_whole(self._context, by_class):
            yield from (self._use(link, each, _verb(link)) for each in by_class[link.target])

    def _by_uses(self, level: dict[int, Node], overriders: dict[int, list[int]]) -> Iterator[Hop]:
        """Follow reads and writes, and every use of a start or of a type that is made of one.

        A class that is reached for what it runs has the same shape, so its other uses are safe.
        """
        index = self._index
        bases = index.nodes(overriders.keys() - level.keys())
        reshaped = [node.id for node in level.values() if self._is_reshaped(node)]
        uses = index.uses_of(reshaped, (node.id for node in (level | bases).values()))
        # An import counts only where it is all that a file does with a type or a value.
        busy = {(each.path, each.target) for each in uses if each.role != "import"}
        uses = [
            each
            for each in uses
            if each.role != "import"
            or not ((each.path, each.target) in busy or each.target.startswith("function:"))
        ]
        for link in as_links(self._context, from_declarations(self._context, uses)):
            overrides = overriders.get(link.target, ()) if link.kind in ("reads", "writes") else ()
            landings = dict.fromkeys(overrides, "may dispatch to")
            if link.target in level:
                landings[link.target] = LINK_VERBS.get(link.kind, link.kind)
            for target, relation in landings.items():
                if link.kind != "imports" and index.purposes[link.path] != "test":
                    self._named.add(target)
                is_last = only_names(self._context, link)
                yield Hop(link.source, target, relation, link.path, min(link.lines), is_last)

    def _is_reshaped(self, node: Node) -> bool:
        if node.key in self.starts:
            return node.is_in_graph and not node.is_file
        return node.type == "class" and self._hops[node.key].relation == _USES_THE_TYPE

    def _is_changed_under(self, link: Link) -> bool:
        return link.kind in ("overrides", "imports") and link.target in self.starts

    def _use(self, link: Link, target: int, relation: str) -> Hop:
        if self._index.purposes.get(link.path) != "test" and link.kind != "overrides":
            self._used.add(target)
        hop = _hop(link, relation)._replace(target=target, is_remote=link.how in REMOTE)
        if not only_names(self._context, link):
            return hop
        return hop._replace(relation="links to" if link.kind == "calls" else relation, is_last=True)

    def _in_tests(self, node: Node) -> Iterator[Hop]:
        if node.type == "function":
            for user, relation in self._fixtures.served_by(node):
                yield Hop(user.key, node.key, relation, user.path, user.first)
        elif node.type == "class":
            for link in self._index.links_from([node.key], "contains"):
                if link.target in self._index.test_keys:
                    yield Hop(link.target, node.key, "is a test of")

    def _guessed(self, level: dict[int, Node]) -> Iterator[Hop]:
        for link in unsure_links(self._context, level.values()):
            yield self._use(link, link.target, link.kind)
        # A client's own tests seldom reach the real server, so they are not worth guessing at.
        level = {key: node for key, node in level.items() if key not in self._clients}
        yield from self._by_name(level)
        yield from self._by_value(level)
        for node in level.values():
            owner = self._owners.get(node.key)
            if owner and owner.type == "class" and self._may_be_called_for_it(node, owner):
                yield Hop(owner.key, node.key, "may run")
            elif node.is_file and self._holds_a_value(node):
                others = (
                    e for e in self._index.in_files([node.path]) if e.type in ("function", "class")
                )
                yield from (Hop(each.key, node.key, "may use a value of") for each in others)

    def _by_value(self, level: dict[int, Node]) -> Iterator[Hop]:
        """What may read a field, a constant or a property that was changed, without a link."""
        context, index = self._context, self._index
        for node in level.values():
            is_declared = not node.is_in_graph and self._stands_alone(node)
            if node.key in self.starts and (
                is_declared or (node.is_in_graph and is_data(context, node))
            ):
                uses = possible_uses(context, node)
                users = index.find({each.source for each in uses})
                yield from (
                    Hop(users[e.source].key, node.key, "may use", e.path, e.line) for e in uses
                )
            # A class reads its fields to make, compare or store an instance.
            if is_declared and (node.type in _MEMBERS or node.key not in self._named):
                yield Hop(parent_of(context, node).key, node.key, "may use")

    def _may_be_called_for_it(self, method: Node, owner: Node) -> bool:
        """Whether having an instance may be enough to run a method."""
        if method.is_test or method.name in _CONSTRUCTORS:
            return False
        # An unresolved call of its own name is to `super`, so an outside class knows of it.
        if _is_special(method) or method.key in self._index.self_namers:
            return True
        return method.key not in self._used and not self._is_plain_api(method, owner)

    def _is_plain_api(self, method: Node, owner: Node) -> bool:
        """A Python method that is called by its name, and that no outside class can know of."""
        index = self._index
        if not method.path.endswith(".py") or _IMPLICIT.search(
            str(index.details(method).decorators)
        ):
            return False
        is_called = index.links_to([method.key], "calls") or index.site_counts([method.name])
        if not is_called or index.links_from([method.key], "overrides"):
            return False
        classes = index.nodes(lineage(self._context, owner.key))
        named = sum(index.details(each).base_count for each in classes.values())
        return len(index.links_from(classes, "inherits", "implements")) >= named

    def _holds_a_value(self, file: Node) -> bool:
        hop = self._hops.get(file.key)
        return (
            not is_runnable(file)
            and file.path not in self._index.test_files
            and (not hop or hop.relation != "imports")
        )

    def _by_name(self, level: dict[int, Node]) -> Iterator[Hop]:
        named: dict[str, list[Node]] = defaultdict(list)
        in_graph = (node for node in level.values() if node.is_in_graph)
        for node in sorted(in_graph, key=lambda each: (self.depths[each.key], each.place)):
            owner = self._owners.get(node.key)
            is_local = owner is not None and owner.type == "function"
            is_named = not (node.is_test or is_local or node.name in _CONSTRUCTORS)
            if is_named and not self._fixtures.is_one(node):
                named[node.name].append(node)
        sites = [e for e in self._index.sites_with_receivers(named) if e[0][1] not in self.nodes]
        callers = self._index.nodes({source for (_, source, _), _ in sites})
        for (name, source, line), receiver in sites:
            caller = callers[source]
            for node in named[name]:
                if self._namesakes.may_call(caller, receiver, node, self._owners.get(node.key)):
                    yield Hop(source, node.key, "may call", caller.path, line)
                    break


def _verb(link: Link) -> str:
    return "requests" if link.how == HTTP else LINK_VERBS.get(link.kind, link.kind)


def _hop(link: Link, relation: str) -> Hop:
    return Hop(link.source, link.target, relation, link.path, min(link.lines, default=0))


def _is_special(node: Node) -> bool:
    return node.name.startswith("__") and node.name.endswith("__")
