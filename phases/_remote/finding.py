"""Finds the project in the remote store that a pull is meant for."""

from ...analysis._inventory import Checkout
from ...schemas._errors import InsightError
from .address import shown
from .files import RemoteFolder
from .identity import LOCAL, identify

_LISTED = 10


def find_stored(url: str, checkout: Checkout, chosen: str | None) -> tuple[str, list[str]]:
    """The project's place in the store, and the kinds of graph that it has there.

    A folder with no remote cannot say whose it is, so it meets the only project of its name.
    """
    own = identify(checkout)
    name, _, origin = (chosen or own.project).strip("/").partition("/")
    names = RemoteFolder(url, "").folders()
    origins = RemoteFolder(url, name).folders() if name in names else []
    is_open = not origin or (not chosen and LOCAL in (origin, *origins))
    if is_open and len(origins) == 1:
        origin = origins[0]
    if origin not in origins:
        others = [f"{name}/{each}" for each in origins] or names
        more = f" and {len(others) - _LISTED:,} more" if len(others) > _LISTED else ""
        choice = f", or choose with --project among {', '.join(others[:_LISTED])}{more}"
        raise InsightError(
            f"The store {shown(url)} has nothing for {chosen or own.project}. "
            f"Check the URL, or build the project with --store first{choice if others else ''}."
        )
    return f"{name}/{origin}", RemoteFolder(url, f"{name}/{origin}").folders()
