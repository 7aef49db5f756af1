"""Keeps a clone of a git URL at a ref, so that any machine can build it.

The URL, the ref and the repository are all untrusted: none of them can make git run a program.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from .._system.git import NO_HOOKS, complaint, git_environment
from ..schemas._errors import InsightError, TemporaryError
from ..storage._atomic import write_atomic, write_failure
from ..storage._digests import digest_of
from ..storage._home import insight_home

GIT_TIMEOUT_SECONDS = 1800
PROTOCOLS = ("https", "http", "ssh", "git", "file")

_HOST = r"(?:\w[\w.-]*|\[[0-9a-f:]+\])"
_USER = r"(?:\w[\w.-]*@)"
_URL = re.compile(
    rf"(?:https?|git)://{_HOST}(?::\d+)?/.+"
    rf"|ssh://{_USER}?{_HOST}(?::\d+)?/.+"
    rf"|{_USER}{_HOST}:[^-:].*"
    r"|file:///.+",
    re.IGNORECASE,
)
_REF = re.compile(r"(?!.*(?:\.\.|@\{))\w[^\s~^:?*\[\\]*")
_SECRET_PARTS = re.compile(
    r"""
    (?<=://) [^\s:/@\[]*:(?!\d+/)\S*(?=@)  # A password may hold anything.
    | (?<=://)(?<!ssh://) [^\s/]+(?=@)  # A web address may hold a token as its user name.
    | ^[^\s:/@]*:(?!//)\S*(?=@)
    | (?<=\?) \S+
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PASSING_FAULTS = re.compile(
    rb"could not resolve host|(?:failed to|unable to|couldn't) connect|connection (?:re|closed)"
    rb"|timed out|unreachable|hung up|early eof|empty reply|error: (?:5\d\d|429)|no space left",
    re.IGNORECASE,
)
_USER_SETTINGS = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_EXEC_PATH")


def is_remote(source: str) -> bool:
    """Whether this is meant as a URL, valid or not, rather than as a folder."""
    return bool(re.match(r"[^/]*:", source)) and not os.path.lexists(source)


def without_credentials(text: str) -> str:
    return _SECRET_PARTS.sub("***", text)


def repository_name(url: str) -> str:
    last = re.split(r"[/:@]", without_credentials(url).partition("?")[0].rstrip("/"))[-1]
    return re.sub(r"[^\w.-]+", "-", last.removesuffix(".git")).strip(".-")[:100] or "repository"


def check_remote(url: str, ref: str) -> None:
    """Refuse what git could take for an option or a command, and what Prefect should not store."""
    shown = without_credentials(url)
    if shown != url:
        raise InsightError(
            f"The git URL {shown} holds credentials, which Prefect would store and show. "
            "Take them out, and give git a credential helper or an SSH key."
        )
    if not (url.isprintable() and _URL.fullmatch(url)):
        raise InsightError(
            f"{url!r} is not a git URL that Insight can fetch. Give one that starts with "
            f"{', '.join(f'{each}://' for each in PROTOCOLS)} or user@host:."
        )
    if ref and not (ref.isprintable() and _REF.fullmatch(ref)):
        raise InsightError(f"{ref!r} is not a git ref. Give a branch, a tag or a full commit id.")


def clone_folder(url: str, ref: str) -> Path:
    return insight_home() / "clones" / digest_of(url, ref)[:16] / repository_name(url)


@contextmanager
def reserved_clone(url: str, ref: str) -> Iterator[Path]:
    """The folder for this URL and ref, which no other run may move while it is being built."""
    check_remote(url, ref)
    folder = clone_folder(url, ref)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_failure(folder, error) from error
    with FileLock(folder.parent / ".lock"):
        yield folder


def update_clone(folder: Path, url: str, ref: str) -> None:
    """Check out the ref's newest commit, or the default branch's. The output folder stays."""
    for left_by_a_kill in (folder / ".git").glob("*.lock"):
        left_by_a_kill.unlink()
    failure = f"Cannot fetch {ref or 'the default branch'} of {url}"
    _git(folder, failure, "init", "--quiet", "--template=")
    # The repository's own attributes could otherwise call any filter that the user has set up.
    write_atomic(folder / ".git/info/attributes", b"* -filter\n", durable=False)
    fetch = ("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
    _git(folder, failure, *fetch, "--", url, ref or "HEAD")
    checkout = ("checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules")
    _git(folder, failure, *checkout, "FETCH_HEAD", "--")


def _git(folder: Path, failure: str, *arguments: str) -> None:
    remote = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS)}
    no_daemons = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")
    try:
        done = subprocess.run(
            ["git", *NO_HOOKS, *no_daemons, *arguments],
            cwd=folder,
            env=git_environment(_USER_SETTINGS) | remote,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise InsightError(f"{failure}: git is not installed. Install it.") from None
    except subprocess.TimeoutExpired:
        raise TemporaryError(
            f"{failure}: git took more than {GIT_TIMEOUT_SECONDS} s. Check the connection."
        ) from None
    if done.returncode:
        # The user's own git settings may have put a token into the URL that git names.
        cause = f"{failure}: {without_credentials(complaint(done)).rstrip('.')}."
        if _PASSING_FAULTS.search(done.stderr):
            raise TemporaryError(f"{cause} Check the connection, and run again.")
        raise InsightError(
            f"{cause} Check the URL and the ref, and that git on this machine has access."
        )
