"""Turns one file into its rows: from its facts and links, or from a graph's entries alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import cast

import msgspec

from ...analysis._analysis import decode_joined, decode_links
from ...analysis._describe.nodes import describe_parts
from ...analysis._describe.provenance import provenance_of, tagged_provenance
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._facts.model import NONE, Declaration, Definition, FileFacts, Part, Signature
from ...analysis._secrets import redact
from ...analysis._structure import Edge, Structure
from ...analysis._test_files import is_test_name
from ...analysis._workers import Host
from ...schemas._graph_types import EdgeDict, GraphDict, NodeDict
from ...schemas._json import Json
from ...schemas._vocabulary import STRUCTURAL_EDGE_TYPES, make_edge
from ...storage._graph_file import SEPARATOR
from ...storage._store import sealed
from .rows import CONCEPTS, EDGES, NODES, Details, FileRows, NewNode, Overlay
from .tally import tally_of
from .terms import searchable
from .uses import pack

MAX_DOC_CHARACTERS = 2000

_MAX_LINE = 2**31
_pack, _to_json = msgspec.msgpack.Encoder().encode, msgspec.json.Encoder().encode
_NO_LINES = _pack([])

# Most of a file's facts are expressions and scopes, which need not be decoded here.
_WANTED = {
    "definitions": list[Definition],
    "signatures": list[Signature],
    "doc": str,
    "declarations": list[Declaration],
    "uses": bytes,
}
_OUTLINE = msgspec.msgpack.Decoder(
    msgspec.defstruct(
        "Outline",
        [(name, _WANTED.get(name, msgspec.Raw)) for name in FileFacts.__struct_fields__],
        array_like=True,
    )
)


class FileInput(msgspec.Struct, array_like=True):
    """A file as the analysis has it, still encoded."""

    path: str
    digest: str
    facts: memoryview
    nodes: memoryview
    links: memoryview
    joined: memoryview
    overlay: Overlay | None


def encode_files(host: Host, files: list[FileInput]) -> list[FileRows]:
    """A worker's job."""
    return [_encode_file(file, host.once(_structure)) for file in files]


def concept_rows(concepts: list[NodeDict]) -> FileRows:
    rows = FileRows(CONCEPTS, "", _purpose(CONCEPTS))
    _add_nodes(rows, [_plain_node(node, CONCEPTS) for node in concepts])
    rows.blocks += _blocks(NODES, [("concept:", node) for node in concepts])
    return rows


def rows_from_graph(
    graph: GraphDict, digests: dict[str, str], words: dict[str, str]
) -> list[FileRows]:
    """The index's rows for a validated graph that has no analysis behind it.

    `digests` are those of the files it was made from, if known. `words` are those of a wiki's
    pages by digest, since its graph has only the start of each.
    """
    by_path: dict[str, dict[str, NodeDict]] = defaultdict(dict)
    paths: dict[str, str] = {}
    for node in graph["nodes"]:
        if node["id"] not in paths:
            path = paths[node["id"]] = node.get("filePath") or ""
            by_path[path][node["id"]] = node

    files: dict[str, FileRows] = {}
    for path, entries in sorted(by_path.items()):
        nodes = [_plain_node(node, path, _content(node)) for node in entries.values()]
        for node in nodes:
            if node.type == "article":
                node.details.doc = words.get(digests.get(path, ""), node.details.doc)
        # A wiki's pages are what it is about, and not its documentation.
        purpose = _purpose("" if graph.get("kind") == "knowledge" else path)
        files[path] = FileRows(path, digests.get(path, ""), purpose, provenance_of(path))
        _add_nodes(files[path], nodes)
    for source, target, type in sorted({_key(edge) for edge in graph["edges"]}):
        if type != "contains" or source.partition(":")[2] != paths[target]:
            files[paths[source]].links += (0, type, source, target, "", _NO_LINES)
    return list(files.values())


def _structure(host: Host) -> Structure:
    return Structure(msgspec.msgpack.decode(host.fetch("")))


def _encode_file(file: FileInput, structure: Structure) -> FileRows:
    path, overlay = file.path, file.overlay or Overlay()
    rows, found = FileRows(path, file.digest, _purpose(path)), decode_links(file.links)
    joined = decode_joined(file.joined)
    found.links += joined.links
    derived: list[NodeDict] = msgspec.msgpack.decode(file.nodes)
    nodes = [overlay.nodes.get(node["id"], node) for node in derived]
    rows.provenance = provenance = tagged_provenance(derived)
    facts = cast(FileFacts, _OUTLINE.decode(file.facts)) if file.facts else FileFacts()
    callers = _add_definitions(rows, facts, derived, nodes)
    parts = [overlay.nodes.get(node["id"], node) for node in describe_parts(path, joined.parts)]
    _add_nodes(rows, map(_part_node, joined.parts, parts))
    nodes += parts
    for site in dict.fromkeys(
        (s.name, callers[s.source], s.line, s.receiver) for s in found.unresolved
    ):
        rows.sites += (0, *site)
    id_of = structure.node_id
    for each in facts.declarations:
        doc = each.doc and redact(each.doc[:MAX_DOC_CHARACTERS])[0]
        rows.declared += (
            0, each.kind, each.name, each.key, *each.span, *each.at, callers[each.parent], doc,
        )  # fmt: skip
    for each in joined.unmatched:
        candidates = _pack([id_of(end) for end in each.candidates])
        rows.unmatched += (0, each.kind, each.name, id_of(each.source), each.line, candidates)
    if found.uses:
        referents = [([id_of(end) for end in e.targets], e.is_code) for e in found.referents]
        rows.uses = pack(facts.uses, referents, found.uses, callers)
    for link in found.links:
        # That a file contains and exports its own definitions goes without saying.
        if link.source.kind or link.how != "declared":
            ends = id_of(link.source), id_of(link.target)
            rows.links += (0, link.kind, *ends, link.how, _pack(link.lines))

    written = {_key(edge): edge for edge in overlay.edges}
    edges = sorted({*structure.edges(path, found.links), *written})
    linked = {(id_of(each.source), id_of(each.target), each.kind) for each in joined.links}
    for source, target, type in edges:
        if type not in STRUCTURAL_EDGE_TYPES and (source, target, type) not in linked:
            rows.links += (0, type, source, target, "", _NO_LINES)
    nodes.sort(key=itemgetter("id"))
    places = {id: structure.place_of(id) for id in {end for edge in edges for end in edge[:2]}}
    block_of = {id: _block(id, place) for id, place in places.items()}
    rows.blocks += _blocks(
        NODES, [(_block(n["id"], structure.place_of(n["id"])), n) for n in nodes]
    )
    rows.blocks += _blocks(
        EDGES, [(block_of[e[0]], written.get(e) or make_edge(*e)) for e in edges]
    )
    tally = tally_of(path, provenance, nodes, edges, places.get)
    rows.tally = nodes[0]["id"], sealed(_pack(tally))
    return rows


def _add_definitions(
    rows: FileRows, facts: FileFacts, derived: list[NodeDict], nodes: list[NodeDict]
) -> list[str]:
    """Add the file's nodes, and give for each definition the id of itself or what is around it."""
    own_id, visible = nodes[0]["id"], zip(derived[1:], nodes[1:], strict=True)
    has_fixtures = rows.purpose == Purpose.TEST and rows.path.endswith(".py")
    added, callers = [_plain_node(nodes[0], rows.path, facts.doc)], []
    for each in facts.definitions:
        if each.hidden:
            callers.append(own_id if each.parent == NONE else callers[each.parent])
            continue
        unwritten, node = next(visible)
        callers.append(node["id"])
        takes = facts.signatures[each.signatures[0]] if each.signatures else None
        parameters = [p.name for p in takes.parameters] if takes and has_fixtures else ()
        is_local = each.parent != NONE and facts.definitions[each.parent].kind == "function"
        doc, (first, last) = each.doc[:MAX_DOC_CHARACTERS], each.spans[0]
        added.append(
            NewNode(
                node["id"], each.kind, each.name, each.key, first, last, node["summary"],
                unwritten["tags"][0] == "test-case" and not is_local, " ".join(parameters),
                Details(_rest(node), each.role, each.header, doc and redact(doc)[0],
                        each.decorators, each.spans, each.exported and each.parent == NONE,
                        sum(base.line > 0 for base in each.bases), each.names_at),
            )
        )  # fmt: skip
    _add_nodes(rows, added)
    return [*callers, own_id]  # Where NONE, being -1, finds it.


def _part_node(part: Part, node: NodeDict) -> NewNode:
    each = part.definition
    details = Details(_rest(node), each.role, spans=each.spans, guards=part.guards)
    return NewNode(
        node["id"],
        each.kind,
        each.name,
        each.key,
        *each.spans[0],
        node["summary"],
        False,
        "",
        details,
    )


def _add_nodes(rows: FileRows, nodes: Iterable[NewNode]) -> None:
    for n in nodes:
        rows.nodes += (
            0, n.id, n.type, n.name, n.qualified, n.first, n.last, n.summary, int(n.is_test), 0,
            n.parameters, _pack(n.details),
        )  # fmt: skip
        rows.words += (0, *searchable(n.name, n.qualified, rows.path, n.summary, n.details))


def _block(id: str, place: tuple[str, str] | None) -> str:
    """What the ids of a block have in common: all of a file's own id, or all before the key."""
    return id.removesuffix(place[1]) if place else id


def _blocks(
    section: int, entries: Iterable[tuple[str, object]]
) -> Iterator[tuple[int, str, int, memoryview]]:
    for block, same in groupby(entries, itemgetter(0)):
        lines = [_to_json(entry) for _, entry in same]
        yield section, block, len(lines), memoryview(sealed(SEPARATOR.join(lines)))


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


def _key(edge: EdgeDict) -> Edge:
    return edge["source"], edge["target"], edge["type"]
