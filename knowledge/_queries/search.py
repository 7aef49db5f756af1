"""Ranks nodes for a name or a plain question."""

import heapq
import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ...schemas._errors import InsightError
from .._answers.answers import Search
from .._index.reader import Reader
from .._index.rows import Node
from .._index.terms import COLUMNS, is_unspaced, words_of
from .context import DEFAULT_LIMIT, Context, symbol, writable

MAX_QUERY_CHARACTERS = 1000
MAX_TERMS = 24
# This many of the best by their words alone are looked at closely.
_SHORTLIST = 200
_COLUMN_WEIGHTS = {"name": 1.0, "owner": 0.5, "path": 0.3, "summary": 0.6, "doc": 0.35}
# A word in several columns counts fully for the best, and this much for the others.
_REPEAT_WEIGHT = 0.25
_PURPOSE_WEIGHTS = {"source": 1.0, "test": 0.45, "translation": 0.3, "vendored": 0.5}
_OTHER_PURPOSE = 0.6
_CENTRALITY_WEIGHT = 0.06
_EXACT_NAME_BOOST = 4.0
_DECLARED_FIRST = 3
_MIN_TYPO_LENGTH = 4
_NEAR_ENOUGH = 0.75
_STOP_WORDS = set(
    words_of(
        "a about an and any are as at be been by can code could did do does done for from "
        "function gets happen happens has have how i if in into is it its me method my of on or "
        "should so that the their them then there these this to was we what when where which "
        "who why will with would you "
    )
)


@dataclass
class _Term:
    scores: dict[int, float]
    """What it is worth to each node that has it."""
    in_name: set[int]
    rarity: float


# Words that many nodes have cost the most, and are the ones that come again.
_COMMON = 500
_COMMON_TERMS: WeakKeyDictionary[Reader, dict[str, _Term]] = WeakKeyDictionary()


def search(context: Context, text: str, limit: int | None) -> Search:
    found, total = ranked(context, text, limit or DEFAULT_LIMIT)
    declared = _declared(context, writable(text).strip())
    nodes = _merged([node for node, _ in found], declared, text.strip())
    return context.bounded(
        lambda most: Search(
            query=writable(text),
            total=total + len(declared),
            results=[symbol(n) for n in nodes[:most]],
        ),
        limit,
        usual=15,
    )


def ranked(context: Context, text: str, wanted: int) -> tuple[list[tuple[Node, float]], int]:
    """The best nodes with their scores, and how many match at all."""
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InsightError(f"A search is at most {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    index, text = context.index, writable(text).strip()
    words = list(dict.fromkeys(words_of(text)))
    if " " in text:
        words = [word for word in words if word not in _STOP_WORDS] or words
    if len(words) > MAX_TERMS:
        context.notices.append(f"Only the first {MAX_TERMS} words were searched for.")
    terms = [term for word in words[:MAX_TERMS] if (term := _term(context, word))]
    exact = {n.key: n for name in {text, text.rpartition(".")[2]} for n in index.named(name)}
    named = {key: _worth(node.purpose) for key, node in exact.items()}
    scores = _summed([*(term.scores for term in terms), named])
    # Ties are all kept, since the order of keys means nothing.
    least = min(heapq.nlargest(max(_SHORTLIST, wanted), scores.values()), default=0)
    best = [key for key, score in scores.items() if score >= least and key not in exact]
    shortlist = exact | index.nodes(best)
    uses = index.use_counts(shortlist)
    found = [
        (node, scores[key] * _closeness(node, terms, text) * _centrality(uses.get(key, 0)))
        for key, node in shortlist.items()
    ]
    found.sort(key=lambda each: (-each[1], each[0].place))
    return found[:wanted], len(scores)


def _declared(context: Context, text: str) -> list[Node]:
    """The fields, constants and the like whose qualified names have every word, best first."""
    words = words_of(text)
    if not words or len(words) > MAX_TERMS:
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
            -_worth(n.purpose),
            len(words_of(n.name)),
            n.place,
        ),
    )


def _merged(nodes: list[Node], declared: list[Node], text: str) -> list[Node]:
    """Put the best few declarations after the nodes whose names fit as well, and the rest last."""
    if not declared:
        return nodes
    words, best = words_of(text), declared[0]
    if text.lower() in (best.name.lower(), best.qualified.lower()):
        fitting = [text.lower() in (n.name.lower(), n.qualified.lower()) for n in nodes]
    else:
        fitting = [_has_words(node, words) for node in nodes]
    at = max((place for place, fits in enumerate(fitting, 1) if fits), default=0)
    return nodes[:at] + declared[:_DECLARED_FIRST] + nodes[at:] + declared[_DECLARED_FIRST:]


def _has_words(node: Node, words: list[str]) -> bool:
    return set(words) <= set(words_of(node.qualified))


def _summed(parts: list[dict[int, float]]) -> dict[int, float]:
    """Python runs only for the keys that parts share, since a common word has thousands."""
    total: dict[int, float] = {}
    for part in parts:
        total |= part | {key: total[key] + part[key] for key in total.keys() & part.keys()}
    return total


def _worth(purpose: str) -> float:
    return _PURPOSE_WEIGHTS.get(purpose, _OTHER_PURPOSE)


def _term(context: Context, word: str) -> _Term | None:
    index = context.index
    common = _COMMON_TERMS.setdefault(index, {})
    if word in common:
        return common[word]
    found = _lookup(index, word, as_prefix=is_unspaced(word) and len(word) == 1)
    found = found or _lookup(index, word, as_prefix=True)
    if not found and (meant := _respelled(index, word)):
        return _lookup(index, meant, as_prefix=True)
    if found and len(found.scores) >= _COMMON:
        common[word] = found
    return found


def _lookup(index: Reader, word: str, as_prefix: bool) -> _Term | None:
    weights: dict[int, float] = {}
    in_name: set[int] = set()
    for column in sorted(COLUMNS, key=lambda name: -_COLUMN_WEIGHTS[name]):
        keys, weight = index.matching(column, word, as_prefix=as_prefix), _COLUMN_WEIGHTS[column]
        if column == "name":
            in_name = set(keys)
        for key in keys:
            weights[key] = weights[key] + weight * _REPEAT_WEIGHT if key in weights else weight
    if not weights:
        return None
    rarity, purposes = math.log(1 + index.node_count / len(weights)), index.node_purposes
    scores = {key: weight * rarity * _worth(purposes[key]) for key, weight in weights.items()}
    return _Term(scores, in_name, rarity)


def _respelled(index: Reader, word: str) -> str | None:
    """The known stem that a mistyped word is nearest to."""
    from difflib import SequenceMatcher

    if len(word) < _MIN_TYPO_LENGTH:
        return None
    matcher = SequenceMatcher(b=word)
    best: tuple[float, int, str] | None = None
    for stem, count in index.stems(word[0]):
        matcher.set_seq1(stem)
        if matcher.quick_ratio() >= _NEAR_ENOUGH and (ratio := matcher.ratio()) >= _NEAR_ENOUGH:
            best = max(best or (0, 0, ""), (ratio, count, stem))
    return best and best[2]


def _closeness(node: Node, terms: list[_Term], text: str) -> float:
    """Favours a node that has every word, and whose name says little else."""
    if text.lower() in (node.name.lower(), node.qualified.lower()):
        return _EXACT_NAME_BOOST * (1.25 if text in (node.name, node.qualified) else 1) * 2
    covered = sum(t.rarity for t in terms if node.key in t.scores)
    coverage = covered / (sum(t.rarity for t in terms) or 1)
    named = sum(node.key in term.in_name for term in terms) / max(1, len(words_of(node.name)))
    return (0.5 + coverage) * (1 + 0.3 * min(1, named))


def _centrality(uses: int) -> float:
    return 1 + _CENTRALITY_WEIGHT * math.log1p(uses)
