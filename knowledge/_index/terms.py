"""Prepares text for the full-text table, whose tokenizer then folds case and stems."""

from functools import lru_cache

from ...analysis._terms.words import spaced, words_of
from .rows import Details

COLUMNS = ("name", "owner", "path", "summary", "doc")
TOKENIZER = "porter unicode61 remove_diacritics 2"

STOP_WORDS = frozenset(
    words_of(
        "a about an and any are as at be been by can code could did do does done for from "
        "function gets happen happens has have how i if in into is it its me method my of on or "
        "should so that the their them then there these this to was we what when where which "
        "who why will with would you"
    )
)


def searchable(
    name: str, qualified: str, path: str, summary: str, details: Details
) -> tuple[str, ...]:
    """A node's text for each of the `COLUMNS`."""
    # Derived tags only repeat the path, but a model's or another tool's say something new.
    is_ours = details.fields.get("summarySource") in ("doc", "derived")
    doc = f"{details.doc} {'' if is_ours else ' '.join(details.fields.get('tags', ()))}"
    owner = "" if qualified == path else qualified.removesuffix(name)
    return _both_ways(name), _both_ways(owner), _both_ways(path), spaced(summary), spaced(doc)


@lru_cache(maxsize=4096)
def _both_ways(name: str) -> str:
    """Give a name both split and whole, as someone may type `queryset` for `QuerySet`."""
    split = spaced(name)
    return f"{split} {name}" if split != name and name.isascii() else split
