"""What the index should hold, from a graph and the analysis behind it, or from a graph alone."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import cast

import msgspec

from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._facts.model import NONE, Definition, FileFacts, Signature
from ...analysis._incremental import Analysis
from ...analysis._linker.links import End
from ...analysis._secrets import redact
from ...analysis._test_files import is_test_name
from ...schemas._graph_types import EdgeDict, GraphDict, NodeDict
from ...schemas._json import Json
from ...schemas._vocabulary import STRUCTURAL_EDGE_TYPES
from ...storage._digests import digest_of
from .rows import Details, Edge, NewFile, NewNode

MAX_DOC_CHARACTERS = 2000

_OUR_SUMMARIES = ("doc", "derived")
_MAX_LINE = 2**31

# Most of a file's facts are expressions and scopes, which need not be decoded here.
_WANTED = {"definitions": list[Definition], "signatures": list[Signature], "doc": str}
_OUTLINE = msgspec.msgpack.Decoder(
    msgspec.defstruct(
        "Outline",
        [(name, _WANTED.get(name, msgspec.Raw)) for name in FileFacts.__struct_fields__],
        array_like=True,
    )
)


@dataclass(frozen=True)
class Contents:
    stamps: dict[str, str]
    """For each path, a text that changes whenever its rows do."""
    rows_of: Callable[[str], NewFile]
    edges: list[Edge] = field(default_factory=list)


def from_analysis(analysis: Analysis, graph: GraphDict | None = None) -> Contents:
    """The contents for an analysis.

    The graph adds what no file's text gives: a model's prose and concepts, and some edges.
    """
    prose: dict[str, dict[str, NodeDict]] = defaultdict(dict)
    for node in graph["nodes"] if graph else ():
        if node.get("summarySource") not in _OUR_SUMMARIES:
            prose[node.get("filePath") or ""][node["id"]] = node
    stamps = {path: each.digest for path, each in analysis.extracts.items()}
    for path, linked in analysis.linked.items():
        stamps[path] += f" {linked.checksum}"
    for path, nodes in prose.items():
        stamps[path] = f"{stamps.get(path)} {digest_of(nodes)}"
    written = graph["edges"] if graph else ()
    edges = [_edge(edge) for edge in written if edge["type"] not in STRUCTURAL_EDGE_TYPES]
    return Contents(stamps, _Analysed(analysis, prose).rows_of, edges)


def from_graph(graph: GraphDict, digests: dict[str, str], words: dict[str, str]) -> Contents:
    """The contents for a validated graph that has no analysis behind it.

    `digests` are those of the files it was made from, if known. `words` are those of a wiki's
    pages by digest, since its graph has only the start of each.
    """
    by_path: dict[str, dict[str, NodeDict]] = defaultdict(dict)
    paths: dict[str, str] = {}
    for node in graph["nodes"]:
        if node["id"] not in paths:
            path = paths[node["id"]] = node.get("filePath") or ""
            by_path[path][node["id"]] = node

    def rows_of(path: str) -> NewFile:
        nodes = [_plain_node(node, path, _content(node)) for node in by_path[path].values()]
        for node in nodes:
            if node.type == "article":
                node.details.doc = words.get(digests.get(path, ""), node.details.doc)
        # A wiki's pages are what it is about, and not its documentation.
        purpose = _purpose("" if graph.get("kind") == "knowledge" else path)
        return NewFile(digests.get(path, ""), purpose, nodes)

    edges = [
        _edge(edge)
        for edge in graph["edges"]
        if edge["type"] != "contains" or edge["source"].partition(":")[2] != paths[edge["target"]]
    ]
    return Contents(dict.fromkeys(by_path, "graph"), rows_of, edges)


class _Analysed:
    def __init__(self, analysis: Analysis, prose: dict[str, dict[str, NodeDict]]) -> None:
        self._analysis = analysis
        self._prose = prose
        self._file_id = cache(lambda path: _first_id(analysis.extracts[path].nodes))

    def rows_of(self, path: str) -> NewFile:
        prose = dict(self._prose.get(path, ()))
        rows = self._structure(path, prose) if path in self._analysis.extracts else None
        rows = rows or NewFile("", _purpose(path), [])
        rows.nodes += [_plain_node(node, path) for node in prose.values()]
        return rows

    def _structure(self, path: str, prose: dict[str, NodeDict]) -> NewFile:
        """The rows of an analysed file. Its own nodes are taken out of `prose`."""
        extract, purpose = self._analysis.extracts[path], _purpose(path)
        facts = cast(FileFacts, _OUTLINE.decode(extract.facts)) if extract.facts else FileFacts()
        file, *members = self._analysis.nodes(path)
        nodes = [_plain_node(prose.pop(file["id"], file), path, facts.doc)]
        has_fixtures = purpose == Purpose.TEST and path.endswith(".py")
        visible = iter(members)
        callers: list[str] = []
        for each in facts.definitions:
            if each.hidden:
                callers.append(file["id"] if each.parent == NONE else callers[each.parent])
                continue
            node = next(visible)
            is_test = node["tags"][0] == "test-case"
            node = prose.pop(node["id"], node)
            callers.append(node["id"])
            takes = facts.signatures[each.signatures[0]] if each.signatures else None
            parameters = [p.name for p in takes.parameters] if takes and has_fixtures else ()
            is_local = each.parent != NONE and facts.definitions[each.parent].kind == "function"
            doc, (first, last) = each.doc[:MAX_DOC_CHARACTERS], each.spans[0]
            nodes.append(
                NewNode(
                    node["id"], each.kind, each.name, each.key, first, last, node["summary"],
                    is_test and not is_local, " ".join(parameters),
                    Details(_rest(node), each.role, each.header, doc and redact(doc)[0],
                            each.decorators, each.spans, each.exported and each.parent == NONE,
                            len(each.bases)),
                )
            )  # fmt: skip
        found, id_of = self._analysis.links(path), self._id_of
        links = [
            (link.kind, id_of(link.source), id_of(link.target), link.how, link.lines)
            for link in found.links
            # That a file contains and exports its own definitions goes without saying.
            if link.source.kind or link.how != "declared"
        ]
        callers.append(file["id"])  # Where NONE, being -1, finds it.
        sites = dict.fromkeys((s.name, callers[s.source], s.line) for s in found.unresolved)
        return NewFile(extract.digest, purpose, nodes, links, list(sites))

    def _id_of(self, end: End) -> str:
        return f"{end.kind}:{end.path}:{end.key}" if end.kind else self._file_id(end.path)


def _first_id(nodes: memoryview) -> str:
    return msgspec.msgpack.decode(msgspec.msgpack.decode(nodes, type=list[msgspec.Raw])[0])["id"]


def _plain_node(node: NodeDict, path: str, doc: str = "") -> NewNode:
    """A node of which only the graph's entry is known."""
    name, rest = node["name"], node["id"].partition(":")[2]
    qualified = rest.removeprefix(f"{path}:") if path and rest.startswith(path) else name
    if node["type"] == "function" and name == qualified:
        name = name.rpartition(".")[2]
    first, last = (min(max(int(n), 0), _MAX_LINE) for n in node.get("lineRange") or (0, 0))
    is_test = node["type"] == "function" and name.lower().startswith("test") and is_test_name(path)
    details = Details(_rest(node), doc=doc and redact(doc[:MAX_DOC_CHARACTERS])[0])
    return NewNode(
        node["id"],
        node["type"],
        name,
        qualified,
        first,
        last,
        node["summary"],
        is_test,
        "",
        details,
    )


def _content(node: NodeDict) -> str:
    return node.get("knowledgeMeta", {}).get("content", "")


def _rest(node: NodeDict) -> Json:
    rest = dict(node)
    for column in ("id", "type", "name", "filePath", "lineRange", "summary"):
        rest.pop(column, None)
    return rest


def _purpose(path: str) -> str:
    purpose = purpose_of(path) if path else Purpose.SOURCE
    # An example's own tests have fixtures and are run like any others.
    return (Purpose.TEST if purpose == Purpose.EXAMPLE and is_test_name(path) else purpose).value


def _edge(edge: EdgeDict) -> Edge:
    return edge["type"], edge["source"], edge["target"]
