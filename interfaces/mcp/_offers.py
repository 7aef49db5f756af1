"""What a set of tools is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ...knowledge._tools import Tool
from ...schemas._json import Json
from ._live import LiveCodebase


@dataclass(frozen=True)
class Setup:
    live: LiveCodebase
    kbs_dir: Path | None


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Offer:
    tool: Tool[Any, Any]
    call: Callable[[Json], Reply]
    """Runs in a thread of its own. It may raise InsightError, which becomes a tool error."""


def offers_of(names: Iterable[str], setup: Setup) -> dict[str, Offer]:
    modules = [import_module(f"._sets.{name}", __package__) for name in names]
    return {offer.tool.name: offer for module in modules for offer in module.offer(setup)}
