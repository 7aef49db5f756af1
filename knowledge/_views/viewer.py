"""One project as the dashboard sees it. It is shared by threads, and sees each new build."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ...schemas._errors import InsightError
from ...schemas._json import Json
from ...storage._config import ProjectConfig, read_config
from ...storage._digests import digest_of
from ...storage._output import OutputFolder
from ...storage._store import StoreFile
from .._project import Project
from .._queries.baseline import BASELINE_NAME
from .._queries.context import Context
from .._queries.session import Session
from .._queries.settings import SETTINGS_NAME
from .._snapshots.location import snapshot_path
from .changes import Comparison, SavedOverlay, compare_with, overlay_from
from .domains import Domains
from .findings import Findings, find
from .graph import LoadedGraph, NotInGraphError
from .responses import Listed
from .sources import source_of
from .system import System

T = TypeVar("T")

GRAPH, DOMAIN_GRAPH = "knowledge-graph.json", "domain-graph.json"
OVERLAY, META, CONFIG = "diff-overlay.json", "meta.json", "config.json"
_REPAIRS_SHOWN = 20
_CHANGED_FILES_WATCHED = 500


class Viewer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._session, self._slow_session = Session(project), Session(project)
        self._graph: LoadedGraph | None = None
        self._made: dict[str, tuple[object, Any]] = {}

    def close(self) -> None:
        self._session.close()
        self._slow_session.close()

    def ask(self, question: Callable[[Context, LoadedGraph], T]) -> T:
        """Run a function on one unchanging state of the graph."""

        def with_graph(context: Context) -> T:
            if self._graph is None or self._graph.index is not context.index:
                self._graph = LoadedGraph(context.index, is_wiki=context.index.is_wiki)
            return question(context, self._graph)

        return self._session.ask(with_graph)

    def ask_slow(self, question: Callable[[Context], T]) -> T:
        """Run a slow query in a second session, so that drawing does not wait for it."""
        return self._slow_session.ask(question)

    def version(self) -> str:
        """Return a digest that changes whenever a file that the dashboard shows is written."""
        names = GRAPH, DOMAIN_GRAPH, OVERLAY, META, CONFIG
        others = [StoreFile(self.project.output).path, snapshot_path(self.project.checkout)]
        others += sorted(self._chat.glob("conversations/*/*"))
        others.append(self._chat / "state.json")
        others += [self.project.root / name for name in (SETTINGS_NAME, BASELINE_NAME)]
        # So that the marks of a change go when it is undone.
        others += [self.project.root / p for p in self._overlay().files[:_CHANGED_FILES_WATCHED]]
        return digest_of([*map(self._stamp, names), *map(_stamp_of, others)])

    @property
    def _chat(self) -> Path:
        return OutputFolder(self.project.checkout.output).chat

    def saved(self, name: str) -> bytes | None:
        output = self.project.output
        return output.read(output.path / name)

    def config(self) -> ProjectConfig:
        return read_config(OutputFolder(self.project.checkout.output))

    def comparison(self) -> Comparison:
        """The changes since the revision of the last `insight diff`, or else those in its file."""
        saved = self._overlay()

        def compare(context: Context) -> Comparison:
            if saved.files and context.index.origin.analysis:
                with suppress(InsightError):
                    return compare_with(context, saved.comparison.base)
            return saved.comparison

        return self.ask_slow(lambda c: self._kept("comparison", self.version(), lambda: compare(c)))

    def findings(self, overlay: str) -> Findings:
        def kept(context: Context) -> Findings:
            return self._kept(f"overlay {overlay}", self.version(), lambda: find(context, overlay))

        return self.ask_slow(kept) if overlay else Findings()

    def system(self, context: Context, graph: LoadedGraph) -> System:
        """For use inside `ask`."""
        return self._kept("system", graph, lambda: System(context, graph))

    def page(self, id: str) -> Json:
        from .pages import linker_of, page_of

        def read(context: Context, graph: LoadedGraph) -> Json:
            linker = self._kept("linker", graph, lambda: linker_of(self.project, graph))
            return page_of(context, graph, linker, id)

        return self.ask(read)

    def domains(self) -> Domains:
        if not self._stamp(DOMAIN_GRAPH):
            raise NotInGraphError("There is no domain graph. Run `insight domain` to make one.")
        return self._read(DOMAIN_GRAPH, _domains_from)

    def source(self, path: str) -> Json:
        return source_of(self.project.root, path, self._names_file)

    def status(self) -> Json:
        """What a page needs before it draws anything. It has a `graph` or a `problem`."""
        theme = self._read(META, lambda meta: meta.get("theme"))
        status: Json = {
            "version": self.version(),
            "root": self.project.checkout.printable_root,
            "language": self.config().output_language,
            "theme": theme if isinstance(theme, dict) else {},
            "hasDomains": bool(self._stamp(DOMAIN_GRAPH)),
            "hasRules": bool(_stamp_of(self.project.root / SETTINGS_NAME)),
            "hasConversations": any(self._chat.glob("conversations/*")),
            "hasChanges": bool(self._overlay().comparison.changed or self._overlay().files),
        }
        try:
            return status | {"graph": self.ask(_graph_summary)}
        except InsightError as error:
            kind = "invalid" if self.project.has_graph else "missing"
            return status | {"problem": {"kind": kind, "message": str(error)}}

    def repairs(self) -> Listed[str]:
        """What validation corrected or dropped on the way in."""
        from ...schemas.validation import validate_graph

        issues = self._read(GRAPH, lambda graph: validate_graph(graph).issues)
        return {"total": len(issues), "items": [each.message for each in issues[:_REPAIRS_SHOWN]]}

    def _overlay(self) -> SavedOverlay:
        return self._read(OVERLAY, overlay_from)

    def _names_file(self, path: str) -> bool:
        with suppress(InsightError):
            if self._session.ask(lambda context: path in context.index.purposes):
                return True
        with suppress(InsightError):
            return path in self.domains().paths
        return False

    def _stamp(self, name: str) -> list[int]:
        return _stamp_of(self.project.output.path / name)

    def _read(self, name: str, interpret: Callable[[Json], T]) -> T:
        """Parse a file, once for each version of it. Anything but a JSON object counts as `{}`."""

        def parse() -> T:
            value = None
            with suppress(ValueError, RecursionError):
                value = json.loads(self.saved(name) or b"")
            return interpret(value if isinstance(value, dict) else {})

        return self._kept(name, self._stamp(name), parse)

    def _kept(self, name: str, stamp: object, make: Callable[[], T]) -> T:
        """Make a value once for each stamp."""
        if name not in self._made or self._made[name][0] != stamp:
            self._made[name] = stamp, make()
        return self._made[name][1]


def _stamp_of(path: Path) -> list[int]:
    with suppress(OSError, ValueError):
        status = path.lstat()
        return [status.st_size, status.st_mtime_ns, status.st_ino]
    return []


def _domains_from(saved: Json) -> Domains:
    from ...schemas.validation import validate_graph

    result = validate_graph(saved)
    if result.data is None:
        raise InsightError(
            f"{DOMAIN_GRAPH} cannot be used. {result.fatal_message}. "
            "Run `insight domain` to make it again."
        )
    return Domains(result.data)


def _graph_summary(context: Context, graph: LoadedGraph) -> Json:
    index = context.index
    return {
        "project": index.project,
        "isWiki": graph.is_wiki,
        "isAnalysedHere": bool(index.origin.analysis),
        "hasLayers": any(each.kind == "layer" for each in graph.root.children),
        "hasSystem": any(
            node.type in ("endpoint", "table") and node.purpose != "test"
            for node in graph.nodes.values()
        ),
        "hasTests": "test" in index.purposes.values(),
        "nodeTypes": dict(sorted(Counter(node.type for node in graph.nodes.values()).items())),
        "edgeTypes": dict(sorted(graph.edge_counts.items())),
        "tour": sorted(index.tour, key=lambda step: step["order"]),
    }
