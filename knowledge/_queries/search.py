"""`search` and `locate`: the ranking as a list."""

from ...analysis._terms.words import words_of
from ...schemas._errors import InsightError
from .._answers.answers import Location, Search
from .._answers.parts import Match
from .._index.rows import Node
from .context import DEFAULT_LIMIT, Context, clipped, symbol, writable
from .evidence import Signal
from .excerpts import MAX_LINE_CHARACTERS
from .filters import Filter
from .names import MAX_WORDS, worth_of
from .ranking import Ranked, Ranking, merged

_MAX_ECHOED_CHARACTERS = 1000
_DECLARED_FIRST = 3
_COPIES_SHOWN = 5


def search(context: Context, text: str, only: Filter, limit: int | None) -> Search:
    ranking = Ranking(context, text, limit or DEFAULT_LIMIT, only)
    name, known = writable(text).strip(), ranking.evidence.nodes
    declared = [] if ranking.evidence.is_report else _declared(context, name)
    declared = [node for node in declared if only.admits(node) and node.key not in known]
    matches = _with_declared(ranking, declared, name)
    return context.bounded(
        lambda most: Search(
            query=echoed(text),
            total=ranking.total + len(matches) - len(ranking.matches),
            results=[_shown(context, ranking, each) for each in matches[:most]],
            weak=ranking.is_weak and not declared,
        ),
        limit,
        usual=15,
    )


def locate(context: Context, text: str, only: Filter, limit: int | None) -> Location:
    if not text.strip():
        raise InsightError("The text is empty. Give a bug report, a stack trace or a log.")
    ranking = Ranking(context, text, limit or DEFAULT_LIMIT, only)
    return context.bounded(
        lambda most: Location(
            total=ranking.total,
            results=[_shown(context, ranking, each) for each in ranking.matches[:most]],
            weak=ranking.is_weak,
        ),
        limit,
        usual=12,
    )


def echoed(text: str) -> str:
    """A query as its answer repeats it."""
    return clipped(writable(text), _MAX_ECHOED_CHARACTERS)


def _shown(context: Context, ranking: Ranking, each: Ranked) -> Match:
    node = each.node
    line = ranking.evidence.line_in(node)
    text = context.lines(node.path)[line - 1].strip() if line else ""
    return symbol(
        node,
        Match,
        why=ranking.why(node) if node.key in ranking.evidence.nodes else "its name fits",
        line=line,
        text=clipped(text, MAX_LINE_CHARACTERS),
        provenance="" if node.is_own else node.provenance,
        copies=each.copies[:_COPIES_SHOWN],
        copy_total=len(each.copies),
    )


def _declared(context: Context, text: str) -> list[Node]:
    """The fields, constants and the like whose qualified names have every word, best first."""
    words = words_of(text)
    if not words or len(words) > MAX_WORDS:
        return []
    index = context.index
    found = {node.key: node for node in index.declared_named(text)}
    for node in index.declared_with(words):
        if _has_words(node, words) and not set(words).isdisjoint(words_of(node.name)):
            found[node.key] = node
    return sorted(
        found.values(),
        key=lambda n: (
            text not in (n.name, n.qualified),
            not n.is_own,
            -worth_of(n.purpose),
            len(words_of(n.name)),
            n.place,
        ),
    )


def _with_declared(ranking: Ranking, declared: list[Node], text: str) -> list[Ranked]:
    """Put the best few declarations after the nodes whose names fit as well, and the rest last."""
    matches = ranking.matches
    if not declared:
        return matches
    words, best = words_of(text), declared[0]
    if text.lower() in (best.name.lower(), best.qualified.lower()):
        fitting = [text.lower() in (e.node.name.lower(), e.node.qualified.lower()) for e in matches]
    else:
        exact = ranking.evidence.of_nodes[Signal.EXACT]
        fitting = [
            e.node.key in exact or (e.node.is_own and _has_words(e.node, words)) for e in matches
        ]
    at = max((place for place, fits in enumerate(fitting, 1) if fits), default=0)
    extra = [Ranked(node, 0) for node in declared]
    early = min(_DECLARED_FIRST, sum(node.is_own for node in declared) or (text == best.name))
    return merged(matches[:at] + extra[:early] + matches[at:] + extra[early:])


def _has_words(node: Node, words: list[str]) -> bool:
    return set(words) <= set(words_of(node.qualified))
