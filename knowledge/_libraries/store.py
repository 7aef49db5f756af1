"""Library files: listing, loading and saving `<folder>/<name>/graph.json`, the only state."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..._system.files import LOCK_FOLDER, MAX_FILE_BYTES, is_allowed, is_link, read_source
from ...schemas._errors import InsightError
from ...schemas._json import Json
from ...storage._atomic import write_atomic, write_failure
from ...storage._graph_file import decode_json
from ...storage._locks import holding
from .graph import Edge, MemoryGraph, Node

FILE_NAME = "graph.json"
TEMP_NAME = ".graph.tmp.json"
UNKNOWN_TYPE = "unknown"


class _Entry(msgspec.Struct, kw_only=True):
    type: str | None = None
    props: Json | None = None


class _StoredNode(_Entry):
    id: str


class _StoredEdge(_Entry, rename={"source": "from", "target": "to"}):
    source: str
    target: str


class _Stored(msgspec.Struct):
    nodes: list[_StoredNode]
    edges: list[_StoredEdge]


@dataclass
class EditedLibrary:
    """A library being changed. Edits go to the file's own JSON, so keys added by hand survive."""

    document: Json
    graph: MemoryGraph
    """As it was loaded."""
    changed: bool = False

    def put_node(self, node: Node) -> None:
        stored = msgspec.to_builtins(node)
        if self.graph.node(node.id) is None:
            self.document["nodes"].append(stored)
        for entry in self.document["nodes"]:
            if entry["id"] == node.id:
                entry.update(stored)
        self.changed = True

    def put_edge(self, edge: Edge) -> None:
        known = self.graph.out_edges(edge.source)
        if not any((each.target, each.type) == (edge.target, edge.type) for each in known):
            self.document["edges"].append(msgspec.to_builtins(edge))
            self.changed = True


@dataclass(frozen=True)
class Store:
    """The libraries in `trusted / inner`. Below `trusted`, no link is followed."""

    trusted: Path
    inner: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.trusted.joinpath(*self.inner)

    def names(self) -> list[str]:
        self._refuse_links()
        try:
            entries = [entry for entry in self.folder.iterdir() if not entry.name.startswith(".")]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InsightError(
                f"Cannot list {self.folder}: {error.strerror}. Make it a folder that you can read."
            ) from error
        return sorted(entry.name for entry in entries if os.path.lexists(entry / FILE_NAME))

    def load(self, name: str) -> MemoryGraph:
        return self._read(name, self._path(name)).graph

    @contextmanager
    def editing(self, name: str, *, create: bool = False) -> Iterator[EditedLibrary]:
        """Read, change and write a library as its only writer."""
        path = self._path(name)
        with _locked(name, path, create=create):
            if create and not os.path.lexists(path):
                library = EditedLibrary({"nodes": [], "edges": []}, MemoryGraph([], []))
            else:
                library = self._read(name, path)
            yield library
            if library.changed:
                write_atomic(path, _encode(name, library.document), temp_name=TEMP_NAME)

    def _path(self, name: str) -> Path:
        if not name or name.startswith(".") or any(each in name for each in "/\\\0"):
            raise InsightError(
                f"lib cannot be {name!r}. It must be one folder name: "
                "not empty, with no / or \\, and no leading dot."
            )
        if not is_allowed(name):
            raise InsightError(f"lib cannot be {name!r}. This system allows no such folder name.")
        self._refuse_links(name, FILE_NAME)
        return self.folder / name / FILE_NAME

    def _refuse_links(self, *names: str) -> None:
        path = self.trusted
        for name in (*self.inner, *names):
            if is_link(path := path / name):
                raise InsightError(
                    f"{path} is a symbolic link, which Insight does not follow. "
                    "Replace it with a copy, or give the real folder as --kbs-dir."
                )

    def _read(self, name: str, path: Path) -> EditedLibrary:
        try:
            document = decode_json(
                read_source(self.trusted, path.relative_to(self.trusted).as_posix())
            )
            stored = msgspec.convert(document, _Stored)
        except FileNotFoundError:
            raise _no_library(name, path) from None
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except msgspec.ValidationError as error:
            problem = f"must hold a list of nodes and a list of edges: {error}"
        except (ValueError, RecursionError) as error:
            problem = f"is not valid JSON: {error}"
        else:
            assert isinstance(document, dict)
            return EditedLibrary(document, _graph_of(stored))
        raise InsightError(f"The library {name!r} {problem}. Correct {path}.")


def _graph_of(stored: _Stored) -> MemoryGraph:
    return MemoryGraph(
        [Node(n.id, n.type or UNKNOWN_TYPE, n.props or {}) for n in stored.nodes],
        [Edge(e.source, e.target, e.type or UNKNOWN_TYPE, e.props or {}) for e in stored.edges],
    )


def _encode(name: str, document: Json) -> bytes:
    data = msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
    if len(data) > MAX_FILE_BYTES:
        raise InsightError(
            f"The library {name!r} would pass {MAX_FILE_BYTES >> 20} MiB. Start another library."
        )
    return data


@contextmanager
def _locked(name: str, path: Path, *, create: bool) -> Iterator[None]:
    """Lock the library's folder itself, which leaves no lock file behind."""
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with holding(path.parent, LOCK_FOLDER):
            yield
    except FileNotFoundError:
        raise _no_library(name, path) from None
    except OSError as error:
        raise write_failure(path, error) from error


def _no_library(name: str, path: Path) -> InsightError:
    return InsightError(
        f"The library {name!r} does not exist: there is no {path}. Adding a node creates it."
    )
