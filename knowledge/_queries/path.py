"""The shortest chain of links between two nodes."""

from .._answers.answers import Connection
from .._answers.parts import Step
from .._index.rows import Link, Node
from .._shortest_paths import ShortestPaths
from .application import ACCESSING, DECLARING, invoking_whole
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol
from .neighbours import CALLING, with_members
from .uses import USE_KINDS, is_data, uses_from, uses_to

_RUNNING = CALLING | ACCESSING
_DEPENDING = _RUNNING | DECLARING | {"implements", *USE_KINDS.values()}
_STEPS_SHOWN = 30


def connect(context: Context, source: Node, target: Node, limit: int | None) -> Connection:
    """Find a shortest chain. Calls come before other uses, and those before any link at all."""
    starts, goals = with_members(context, source), with_members(context, target)
    if source.key in goals or target.key in starts:
        starts, goals = {source.key}, {target.key}
    uses = [
        link
        for end in (source, target)
        if is_data(context, end)
        for link in uses_to(context, end) + uses_from(context, end)
    ]
    attempts = [
        (direction, kinds, ends)
        for kinds in (_RUNNING, _DEPENDING)
        for direction, ends in (("forward", (starts, goals)), ("backward", (goals, starts)))
    ]
    direction, (keys, chain) = next(
        (
            (direction, found)
            for direction, kinds, (here, there) in [*attempts, ("mixed", None, (starts, goals))]
            if (found := _shortest(context, here, there, kinds, uses)) is not None
        ),
        ("none", ([], [])),
    )
    order = keys if chain else []
    nodes = context.index.nodes(order)

    def make(most: int) -> Connection:
        return Connection(
            source=symbol(source),
            target=symbol(target),
            direction=direction,  # pyright: ignore[reportArgumentType]
            total=len(chain),
            nodes=[symbol(nodes[key], brief=True) for key in order[: most + 1]],
            steps=[step(each, nodes[each.source], nodes[each.target]) for each in chain[:most]],
        )

    return context.bounded(make, limit, usual=_STEPS_SHOWN)


def step(link: Link, source: Node, target: Node) -> Step:
    return Step(
        source=clipped(source.qualified, MAX_NAME_CHARACTERS),
        relation=link.kind,
        target=clipped(target.qualified, MAX_NAME_CHARACTERS),
        file_path=link.path or source.path or None,
        line=min(link.lines, default=None),
    )


def running_moves(context: Context, level: dict[int, Node]) -> list[tuple[int, int, Link]]:
    """Each step that running code can take from these nodes: from where, to where, and how."""
    return _moves(context, level, _RUNNING, [])


def _shortest(
    context: Context,
    starts: set[int],
    goals: set[int],
    kinds: frozenset[str] | None,
    uses: list[Link],
) -> tuple[list[int], list[Link]] | None:
    """A shortest path by links of these kinds, or with None by any link in either direction."""
    index = context.index
    paths, level = ShortestPaths[int, Link](starts), index.nodes(starts)
    while level:
        if arrived := [node for key, node in level.items() if key in goals]:
            return paths.to(min(arrived, key=lambda node: node.place).key)
        moves = [move for move in _moves(context, level, kinds, uses) if move[1] not in paths]
        moves.sort(key=lambda move: (level[move[0]].place, *_preference(move[2], move[0])))
        level = index.nodes(set(paths.advance(moves)))
    return None


def _preference(link: Link, start: int) -> tuple[bool, str, bool]:
    """Of code that both reads and writes a table, the write says more."""
    return link.kind != "writes_to", link.kind, link.source == start


def _moves(
    context: Context, level: dict[int, Node], kinds: frozenset[str] | None, uses: list[Link]
) -> list[tuple[int, int, Link]]:
    index = context.index
    outgoing, incoming = index.links_from(level), index.links_to(level)
    outgoing += [each for each in uses if each.source in level]
    incoming += [each for each in uses if each.target in level]
    if kinds is not None:
        # A call to a method may land on any override, but those in tests are beside the point.
        overrides = [each for each in incoming if each.kind == "overrides"]
        purposes = index.node_purposes if overrides else {}
        # What a framework runs of a class is its methods, and a component's are inner functions.
        classes = [key for key, node in level.items() if node.type == "class"]
        holders = {each.target for each in invoking_whole(context, classes)}
        holders |= {key for key, n in level.items() if n.type == "function" and kinds is _DEPENDING}
        onward = (
            e for e in outgoing if e.kind in kinds or (e.kind == "contains" and e.source in holders)
        )
        return [(e.source, e.target, e) for e in onward] + [
            (
                e.target,
                e.source,
                Link("is overridden by", e.target, e.source, e.how, e.path, e.lines),
            )
            for e in overrides
            if purposes[e.source] != "test" or level[e.target].purpose == "test"
        ]
    moves = [(e.source, e.target, e) for e in outgoing] + [
        (e.target, e.source, e) for e in incoming
    ]
    files = index.file_nodes
    for node in index.in_files(node.path for node in level.values() if node.is_file):
        if not node.is_file:
            moves.append((files[node.path].key, node.key, _holding(files[node.path], node)))
    for node in level.values():
        if not node.is_file and node.path in files:
            moves.append((node.key, files[node.path].key, _holding(files[node.path], node)))
    return moves


def _holding(file: Node, node: Node) -> Link:
    return Link(
        "contains", file.key, node.key, "declared", file.path, [node.first] * bool(node.first)
    )
