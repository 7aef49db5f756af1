"""Scores nodes by their names, paths, summaries and doc comments."""

import heapq
import math
from collections.abc import Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ...analysis._terms.words import is_unspaced, words_of
from .._index.reader import Reader
from .._index.rows import Node
from .._index.terms import COLUMNS, STOP_WORDS
from .context import Context, writable

MAX_WORDS = 24
# This many of the best by their words alone are looked at closely.
_SHORTLIST = 200
_COLUMN_WEIGHTS = {"name": 1.0, "owner": 0.5, "path": 0.3, "summary": 0.6, "doc": 0.35}
# A word in several columns counts fully for the best, and this much for the others.
_REPEAT_WEIGHT = 0.25
_PURPOSE_WEIGHTS = {"source": 1.0, "test": 0.45, "translation": 0.3, "vendored": 0.5}
_OTHER_PURPOSE = 0.6
_CENTRALITY_WEIGHT = 0.06
_EXACT_NAME_BOOST = 4.0
_MIN_TYPO_LENGTH = 4
_NEAR_ENOUGH = 0.75


@dataclass
class _Term:
    scores: dict[int, float]
    """What it is worth to each node that has it."""
    in_name: set[int]
    rarity: float


# Words that many nodes have cost the most, and are the ones that come again.
_COMMON = 500
_COMMON_TERMS: WeakKeyDictionary[Reader, dict[str, _Term]] = WeakKeyDictionary()


def by_names(
    context: Context, text: str, wanted: int, among: Collection[int] | None = None
) -> tuple[list[tuple[Node, float]], Collection[int]]:
    """The best nodes with their scores, and the keys of all that match, `among` some if given."""
    index, text = context.index, writable(text).strip()
    words = list(dict.fromkeys(words_of(text)))
    if " " in text:
        words = [word for word in words if word not in STOP_WORDS] or words
    terms = [term for word in words[:MAX_WORDS] if (term := _term(context, word))]
    exact = {n.key: n for name in {text, text.rpartition(".")[2]} for n in index.named(name)}
    named = {key: worth_of(node.purpose) for key, node in exact.items()}
    scores = _summed([*(term.scores for term in terms), named])
    if among is not None:
        scores = {key: score for key, score in scores.items() if key in among}
        exact = {key: node for key, node in exact.items() if key in among}
    # Ties are all kept, since the order of keys means nothing.
    foreign = {key: scores[key] for key in index.foreign_keys & scores.keys()}
    own = (score for key, score in scores.items() if key not in foreign)
    most = max(_SHORTLIST, wanted)
    largest = heapq.nlargest(most, own if foreign else scores.values())
    least = largest[-1] if len(largest) == most else 0
    best = [key for key, score in scores.items() if score >= least and key not in exact]
    shortlist = exact | index.nodes(best)
    uses = index.use_counts(shortlist)
    found = [
        (node, scores[key] * _closeness(node, terms, text) * _centrality(uses.get(key, 0)))
        for key, node in shortlist.items()
    ]
    found.sort(key=lambda e: (not (e[0].is_own or e[0].key in exact), -e[1], e[0].place))
    return found[:wanted], scores.keys()


def _summed(parts: list[dict[int, float]]) -> dict[int, float]:
    """Python runs only for the keys that parts share, since a common word has thousands."""
    total: dict[int, float] = {}
    for part in parts:
        total |= part | {key: total[key] + part[key] for key in total.keys() & part.keys()}
    return total


def worth_of(purpose: str) -> float:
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
    worth = _PURPOSE_WEIGHTS.get  # As `worth_of`, without a call in Python for each of thousands.
    scores = {k: w * rarity * worth(purposes[k], _OTHER_PURPOSE) for k, w in weights.items()}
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
    whole = covered = in_name = 0.0
    for term in terms:
        whole += term.rarity
        if node.key in term.scores:
            covered += term.rarity
            in_name += node.key in term.in_name
    named = in_name and in_name / max(1, len(words_of(node.name)))
    return (0.5 + covered / (whole or 1)) * (1 + 0.3 * min(1, named))


def _centrality(uses: int) -> float:
    return 1 + _CENTRALITY_WEIGHT * math.log1p(uses)
