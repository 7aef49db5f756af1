"""One answer to a plain question: the best symbols, their source, links and users."""

from collections import defaultdict

from ...schemas._errors import InsightError
from .._answers.answers import Exploration
from .._answers.parts import Finding
from .._index.rows import Link, Node
from .context import Context, symbol, tokens_in
from .excerpts import excerpt
from .neighbours import CALLING, sources_of
from .path import step
from .ranking import Ranking
from .search import echoed

MIN_TOKENS, MAX_TOKENS = 500, 50_000
_TOKENS_PER_SYMBOL = 650
_CANDIDATES = 30
# A match that scores under this share of the best is not worth its source.
_WEAKEST = 0.4
# A match gains this share of the score of the best match that it is linked with.
_LINKED_BONUS = 0.2
_USERS_SHOWN = 3
_CLASS_LINES = 25
_FEWEST_LINES = 6
_JOINING = (*CALLING, "mentions", "inherits", "implements", "overrides")
_USING = (*CALLING, "mentions", "inherits", "implements", "imports")


def explore(context: Context, text: str, tokens: int) -> Exploration:
    if not MIN_TOKENS <= tokens <= MAX_TOKENS:
        raise InsightError(f"Give a budget of {MIN_TOKENS:,} to {MAX_TOKENS:,} tokens.")
    count = max(1, tokens // _TOKENS_PER_SYMBOL)
    ranking = Ranking(context, text, _CANDIDATES + count)
    matches = [(each.node, each.score) for each in ranking.matches[: _CANDIDATES + count]]
    ordered = matches if ranking.evidence.is_report else _by_relevance(context, matches)
    chosen = [
        node
        for node, score in ordered[:count]
        if score >= _WEAKEST * ordered[0][1] and node.is_own == ordered[0][0].is_own
    ]
    users = {
        node.key: sources_of(context, context.index.links_to([node.key], *_USING))
        for node in chosen
    }

    def make(nodes: list[Node], lines: int, extras: int) -> Exploration:
        links, ends = _connections(context, nodes)
        findings = [
            symbol(
                node,
                Finding,
                source=excerpt(context, node, _share(node, rank, lines)),
                user_total=len(users[node.key]),
                users=[each.shown() for each in users[node.key][: min(extras, _USERS_SHOWN)]],
            )
            for rank, node in enumerate(nodes)
        ]
        answer = Exploration(
            query=echoed(text),
            total=ranking.total,
            weak=ranking.is_weak,
            results=findings,
            connections=[step(e, ends[e.source], ends[e.target]) for e in links[: 2 * extras]],
            related=[symbol(node, brief=True) for node, _ in ordered[len(nodes) :][:extras]],
        )
        return context.finished(answer)

    lines, extras = tokens // 20, min(count, 5)
    while tokens_in(answer := make(chosen, lines, extras)) > tokens:
        if lines > _FEWEST_LINES * (3 if len(chosen) > 1 else 1):
            lines = lines * 9 // 10
        elif len(chosen) > 1:
            chosen.pop()
        elif extras:
            extras -= 1
        elif lines > 1:
            lines -= 1
        else:
            break
    return answer


def _share(node: Node, rank: int, lines: int) -> int:
    """A match's share of lines: more for a better one, and few for a class or a file."""
    share = max(min(lines, _FEWEST_LINES), lines * 3 // (3 + rank))
    return share if node.type == "function" else min(share, _CLASS_LINES)


def _by_relevance(context: Context, matches: list[tuple[Node, float]]) -> list[tuple[Node, float]]:
    """Sort matches so that linked ones come first, and drop a lesser file whose symbols match."""
    with_symbols = {node.path for node, _ in matches if not node.is_file}
    matches = matches[:1] + [
        e for e in matches[1:] if not (e[0].is_file and e[0].path in with_symbols)
    ]
    scores = {node.key: score for node, score in matches}
    best: dict[int, float] = defaultdict(float)
    for link in context.index.links_from(scores, *CALLING):
        if link.target in scores and link.target != link.source:
            best[link.source] = max(best[link.source], scores[link.target])
            best[link.target] = max(best[link.target], scores[link.source])
    found = [
        (node, score + _LINKED_BONUS * min(best[node.key], 2 * score)) for node, score in matches
    ]
    leads_own = bool(matches) and matches[0][0].is_own
    return sorted(found, key=lambda e: (leads_own and not e[0].is_own, -e[1], e[0].place))


def _connections(context: Context, nodes: list[Node]) -> tuple[list[Link], dict[int, Node]]:
    """The links among some nodes, then those that join two of them through one other."""
    index, keys = context.index, {node.key for node in nodes}
    outgoing, incoming = index.links_from(keys, *_JOINING), index.links_to(keys, *CALLING)
    direct = [each for each in outgoing if each.target in keys and each.source != each.target]
    onward: dict[int, list[Link]] = defaultdict(list)
    for link in incoming:
        if link.source not in keys:
            onward[link.source].append(link)
    bridges = {
        (each.kind, each.source, each.target): each
        for first in outgoing
        for second in onward.get(first.target, ())
        if second.target != first.source and first.kind in CALLING
        for each in (first, second)
    }
    ends = index.nodes(keys | {source for _, source, _ in bridges})

    def order(link: Link) -> tuple[object, ...]:
        return ends[link.source].place, link.lines, ends[link.target].id, link.kind

    return sorted(direct, key=order) + sorted(bridges.values(), key=order), ends
