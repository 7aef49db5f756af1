"""What a project is called in the remote store, whichever way it was cloned."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from ..._system.files import read_source
from ..._system.git import run_git
from ...analysis._inventory import Checkout
from ...analysis._inventory.checkout import printable
from ...storage._digests import digest_of

LOCAL = "local"
"""The origin of a plain folder, and of a repository with no remote on another machine."""

_HOSTED = re.compile(
    r"(?:(?!file:)[a-z][a-z+]*://(?:.*@)?(\[.*\]|[^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]+):(?!//))(.+)"
)
_FETCHED = re.compile(r"[0-9a-f]+\t\t(?:(?:branch |tag )?'(.+?)' of )?(.+)")
_MAX_NAME = 60


@dataclass(frozen=True)
class Identity:
    name: str
    origin: str
    ref: str

    @property
    def project(self) -> str:
        return f"{self.name}/{self.origin}"


def identify(checkout: Checkout) -> Identity:
    """The repository's name and the folder within it, its host and owner, and the branch."""
    url = ref = prefix = ""
    if checkout.in_git:
        prefix = _git(checkout, "rev-parse", "--show-prefix").strip("/")
        url, ref = _remote(checkout)
    # In a worktree, the output is in the main checkout, whose name is the project's.
    top = checkout.output.parents[len(prefix.split("/")) if prefix else 0]
    url = url.lower().partition("?")[0]
    hosted = _HOSTED.fullmatch(url)
    path = unquote(hosted[3] if hosted else url) or printable(top).lower()
    owner, _, name = re.sub(r"/*(\.git)?/*\Z", "", path).rpartition("/")
    origin = _safe(f"{hosted[1] or hosted[2]}/{owner.strip('/')}") if hosted else LOCAL
    return Identity(_safe(f"{name}/{prefix}"), origin, _safe(checkout.branch or ref or "HEAD"))


def _remote(checkout: Checkout) -> tuple[str, str]:
    """The URL that it was cloned from, and the ref if only the last fetch can say."""
    if remotes := _git(checkout, "remote").split():
        chosen = "origin" if "origin" in remotes else remotes[0]
        return _git(checkout, "remote", "get-url", "--", chosen), ""
    # A worker's clone has no remote: it fetches a URL, and checks out what came.
    with suppress(OSError):
        record = read_source(checkout.root, ".git/FETCH_HEAD").decode(errors="replace")
        if checkout.branch is None and (fetched := _FETCHED.match(record)):
            return fetched[2], fetched[1] or ""
    return "", ""


def _git(checkout: Checkout, *arguments: str) -> str:
    return os.fsdecode(run_git(checkout.root, *arguments).stdout).strip()


def _safe(text: str) -> str:
    """One folder's name that every kind of store accepts. Different texts get different names."""
    text = text.strip("/")
    name = re.sub(r"[^A-Za-z0-9._/-]+", "-", text).replace("/", "+").lstrip(".")[:_MAX_NAME]
    is_whole = name and name == text.replace("/", "+")
    return name if is_whole else f"{name}-{digest_of(os.fsencode(text))[:8]}"
