"""How a set of tools plugs into the server: what it is given, and the tools that it returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ...knowledge._tools import Tool
from ...schemas._json import Json
from ._live import LiveCodebase


@dataclass(frozen=True)
class ServerContext:
    live: LiveCodebase
    kbs_dir: Path | None


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False


@dataclass(frozen=True)
class ServedTool:
    tool: Tool[Any, Any]
    call: Callable[[Json], Reply]
    """Runs in a thread of its own. It may raise InsightError, which becomes a tool error."""


def load_tools(names: Iterable[str], context: ServerContext) -> dict[str, ServedTool]:
    modules = [import_module(f"._sets.{name}", __package__) for name in names]
    return {served.tool.name: served for module in modules for served in module.tools(context)}
