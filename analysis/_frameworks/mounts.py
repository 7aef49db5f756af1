"""Routers that are mounted in a loop, or by code that cannot be followed."""

from .._application.code import Value
from .._application.findings import HOLE, At, Mount, Prefix, Unread
from .._application.rules import Findings
from .._application.services import is_deployed


def path_in_row(path: Value, key: str) -> str:
    """A path in one round of a loop over a table, whose keys it is made from."""
    if path.unpacked_from(0):
        return key
    text = path.text
    has_key = any(each.unpacked_from(0) for each in path.parts)
    return text.replace(HOLE, key) if has_key and text != HOLE and text.count(HOLE) == 1 else text


def needs_mount(router: str, framework: str, at: At) -> Mount:
    """If no mount of a router is found, it may be what an `unfollowed_mount` is given."""
    return Mount(router, _unfollowed(framework), "", at, is_fallback=True, is_tentative=True)


def unfollowed_mount(framework: str, at: At, *, has_prefix: bool) -> Findings:
    """Some router is mounted here. So that no path is false, those with no mount start `{…}`."""
    yield Unread("a router that is chosen at run time", at)
    if has_prefix and is_deployed(at.path):
        yield Prefix(_unfollowed(framework), HOLE)


def _unfollowed(framework: str) -> str:
    return f"{framework}:unfollowed"
