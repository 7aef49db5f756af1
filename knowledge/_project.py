"""Finds the project that a command is about, and the folder that holds its graph."""

import os
from dataclasses import dataclass
from pathlib import Path

from .._system.files import path_text
from .._system.git import run_git
from ..analysis._inventory import Checkout, locate
from ..schemas._errors import InsightError
from ..storage._output import OUTPUT_NAME, OutputFolder


@dataclass(frozen=True)
class Project:
    checkout: Checkout

    @property
    def root(self) -> Path:
        return self.checkout.root

    @property
    def output(self) -> OutputFolder:
        """Where to read. A worktree reads the main graph until it has one of its own."""
        own = OutputFolder(self.checkout.own_output)
        return own if os.path.isfile(own.graph) else OutputFolder(self.checkout.output)  # noqa: PTH113

    @property
    def has_graph(self) -> bool:
        return os.path.isfile(self.output.graph)  # noqa: PTH113 - never raises

    def require_graph(self) -> None:
        if not self.has_graph:
            raise InsightError(f"{self.root} has no graph yet. Run `insight build` there first.")


def find_project(root: Path | None = None) -> Project:
    """The project at `root`, or the nearest with a graph from the working directory upward.

    If none has a graph, it is the repository that holds the working directory, or else that.
    """
    if root is not None:
        return _project_at(root)
    here = Path.cwd()
    folders = [here, *here.parents]
    top = next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
    in_worktree = top is not None and (top / ".git").is_file()
    for folder in folders:
        # A worktree's graph lies elsewhere, so only git can say whether it has one.
        may_have_graph = os.path.lexists(folder / OUTPUT_NAME) or (
            in_worktree and top is not None and folder.is_relative_to(top)
        )
        if may_have_graph and (project := _project_at(folder)).has_graph:
            return project
    return _project_at(top or here)


def path_in_repository(checkout: Checkout) -> str:
    """The project's folder from the top of its repository, with a last slash, or else empty."""
    shown = run_git(checkout.root, "rev-parse", "--show-prefix").stdout if checkout.in_git else b""
    return path_text(shown.removesuffix(b"\n"))


def _project_at(root: Path) -> Project:
    # Only a build with --no-redirect leaves local state in a worktree; a commit brings none.
    return Project(
        locate(root, redirect=not os.path.lexists(OutputFolder(root / OUTPUT_NAME).cache))
    )
