"""The latest commits of a project, with each file under the name that it has today."""

from collections.abc import Iterable
from typing import NamedTuple

from ..._system.files import path_text
from ..._system.git import complaint, run_git
from ...analysis._inventory import Checkout
from ...analysis._inventory.clones import Clones
from ...schemas._errors import InsightError
from ...schemas._vocabulary import NO_COMMIT

# The repository's own settings could otherwise name programs to run, or change the output.
_LOG = (
    "log", "--no-merges", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-follow",
    "--no-color", "--root", "--topo-order", "--relative", "--name-status", "-z", "--format=>%aE",
)  # fmt: skip


class Commit(NamedTuple):
    author: str
    paths: set[str]


def read_history(checkout: Checkout, paths: Iterable[str], most: int) -> tuple[list[Commit], bool]:
    """The latest commits of each repository that holds some paths, and whether any is shallow."""
    found = Clones(checkout, paths).by_prefix
    clones = {prefix: each for prefix, each in found.items() if each.commit != NO_COMMIT}
    if not clones:
        why = checkout.git_problem or f"{checkout.printable_root} has no git history."
        raise InsightError(f"{why} Use `insight overview` for the most used code instead.")
    commits = [
        Commit(commit.author, {prefix + path for path in commit.paths})
        for prefix, clone in clones.items()
        for commit in _latest_commits(clone, most)
    ]
    return commits, any(map(_is_shallow, clones.values()))


def _latest_commits(checkout: Checkout, most: int) -> list[Commit]:
    """Newest first, without merges."""
    arguments = (f"--max-count={min(most, 2**31 - 1)}", "HEAD", "--", ".")
    done = run_git(checkout.root, *_LOG, "--find-renames", *arguments)
    if done.returncode:
        # A partial clone lacks the old contents, and only exact renames can be found without them.
        done = run_git(checkout.root, *_LOG, "--find-renames=100%", *arguments)
    if done.returncode:
        raise InsightError(f"Git cannot read the history ({complaint(done)}). Fetch it first.")
    commits: list[Commit] = []
    today: dict[str, str] = {}
    fields = iter(path_text(done.stdout).split("\0")[:-1])
    for field in fields:
        if (status := field.strip()).startswith(">"):
            commits.append(Commit(status[1:].lower(), set()))
        elif status:
            old = next(fields)
            new = next(fields) if status.startswith(("R", "C")) else old
            commits[-1].paths.add(name := today.get(new, new))
            if status.startswith("R"):
                today[old] = name
    return commits


def _is_shallow(checkout: Checkout) -> bool:
    return run_git(checkout.root, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
