"""Diagrams of the layers, one layer or a neighbourhood, and GraphML of everything."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...schemas._errors import InsightError
from ...schemas._vocabulary import EDGE_WEIGHTS
from .._answers.answers import Document
from .._index.rows import Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, require_positive
from .uses import parent_of

Format = Literal["mermaid", "dot", "graphml"]

_BOXES_SHOWN = 40
_ARROWS_PER_BOX = 4
_DRAWN = [kind for kind in EDGE_WEIGHTS if kind not in ("contains", "exports", "tested_by")]
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class _Box(NamedTuple):
    id: str
    label: str
    node: Node | None = None


class _Drawing(NamedTuple):
    """Boxes and arrows, each with the most important first. An arrow is two ids and a label."""

    boxes: list[_Box]
    arrows: list[tuple[str, str, str]]


def export(
    context: Context,
    format: Format,
    layer: str | None,
    node: Node | None,
    depth: int,
    limit: int | None,
) -> Document:
    if format not in _WRITERS:
        raise InsightError(f'"{format}" is not a format. Give one of {", ".join(_WRITERS)}.')
    if layer is not None and node:
        raise InsightError("Give a layer or a node to export, not both.")
    if node and not node.is_in_graph:
        context.notices.append(f"{node.qualified} is not in the graph, so what holds it is drawn.")
        node = parent_of(context, node)
    if node:
        drawing = _neighbourhood(context, node, require_positive("depth", depth))
    elif layer is not None:
        drawing = _one_layer(context, layer)
    else:
        drawing = _everything(context) if format == "graphml" else _layers(context)

    def make(most: int) -> Document:
        boxes = drawing.boxes[:most]
        ids = {box.id for box in boxes}
        arrows = [each for each in drawing.arrows if each[0] in ids and each[1] in ids]
        kept = arrows if limit or format == "graphml" else arrows[: most * _ARROWS_PER_BOX]
        cuts = [("nodes", len(boxes), len(drawing.boxes)), ("edges", len(kept), len(arrows))]
        return Document(
            format=format,
            content="\n".join(_WRITERS[format](_Drawing(boxes, kept))),
            shown=len(boxes),
            total=len(drawing.boxes),
            notices=[
                f"{n:,} of {total:,} {what} are shown." for what, n, total in cuts if n < total
            ],
        )

    everything = max(1, len(drawing.boxes)) if format == "graphml" else None
    return context.bounded(make, everything if limit is None else limit, usual=_BOXES_SHOWN)


def mermaid_of(context: Context, nodes: list[Node]) -> str:
    """The edges among some nodes, and the nodes that have any. Empty if there is none."""
    boxes, arrows = _among(context, nodes)
    joined = {id for arrow in arrows for id in arrow[:2]}
    drawing = _Drawing([box for box in boxes if box.id in joined], arrows)
    return "\n".join(_mermaid(drawing)) if arrows else ""


def _everything(context: Context) -> _Drawing:
    """The graph's edges, with those by which a file contains its definitions."""
    index = context.index
    nodes = {node.key: node for node in index.all_nodes()}
    links = index.links_of_kind(*EDGE_WEIGHTS)
    arrows = {(nodes[each.source].id, nodes[each.target].id, each.kind) for each in links}
    for node in nodes.values():
        if not node.is_file and (file := index.file_nodes.get(node.path)):
            arrows.add((file.id, node.id, "contains"))
            if index.details(node).is_exported:
                arrows.add((file.id, node.id, "exports"))
    return _Drawing(
        [_box(n) for n in sorted(nodes.values(), key=lambda n: n.place)], sorted(arrows)
    )


def _layers(context: Context) -> _Drawing:
    index, layers = context.index, context.index.layers
    if not layers:
        raise InsightError("This graph has no layers. Give a node to export instead.")
    layer_of = {id: each["id"] for each in layers for id in each["nodeIds"]}
    files = {node.key: layer_of.get(node.id) for node in index.file_nodes.values()}
    pairs = ((files.get(e.source), files.get(e.target)) for e in index.links_of_kind("imports"))
    counts = Counter((a, b) for a, b in pairs if a and b and a != b)
    arrows = [(*pair, str(counts[pair])) for pair in sorted(counts, key=lambda p: (-counts[p], p))]
    return _Drawing([_Box(each["id"], each["name"]) for each in layers], arrows)


def _one_layer(context: Context, name: str) -> _Drawing:
    index, layers = context.index, context.index.layers
    wanted = name.casefold()
    found = [
        e for e in layers if wanted in (e["name"].casefold(), e["id"], e["id"].partition(":")[2])
    ]
    found = found or [each for each in layers if wanted in each["name"].casefold()]
    if len(found) != 1:
        names = ", ".join(f'"{each["name"]}"' for each in (found or layers)[:_BOXES_SHOWN])
        raise InsightError(f'No one layer is called "{name}". Give one of: {names or "none"}.')
    nodes = {node.key: node for node in index.with_ids(found[0]["nodeIds"])}
    links = [each for each in index.links_from(nodes, *_DRAWN) if each.target in nodes]
    degrees = Counter(key for each in links for key in (each.source, each.target))
    return _among(context, sorted(nodes.values(), key=lambda n: (-degrees[n.key], n.place)))


def _neighbourhood(context: Context, centre: Node, depth: int) -> _Drawing:
    index, found, level = context.index, {centre.key: centre}, [centre.key]
    kinds = [*_DRAWN, "contains"] if centre.type == "class" else _DRAWN
    while level and depth:
        links = index.links_from(level, *kinds) + index.links_to(level, *kinds)
        fresh = index.nodes({key for e in links for key in (e.source, e.target)} - found.keys())
        found |= {node.key: node for node in sorted(fresh.values(), key=lambda n: n.place)}
        level, depth = list(fresh), depth - 1
    return _among(context, list(found.values()), kinds)


def _among(context: Context, nodes: list[Node], kinds: list[str] = _DRAWN) -> _Drawing:
    ranks = {node.key: rank for rank, node in enumerate(nodes)}
    links = [
        (ranks[each.source], ranks[each.target], each.kind)
        for each in context.index.links_from(ranks, *kinds)
        if each.target in ranks
    ]
    links.sort(key=lambda each: (min(each[:2]), each))
    return _Drawing(list(map(_box, nodes)), [(nodes[a].id, nodes[b].id, k) for a, b, k in links])


def _box(node: Node) -> _Box:
    return _Box(node.id, node.qualified, node)


def _label(text: str) -> str:
    return _UNWRITABLE.sub(" ", clipped(text, MAX_NAME_CHARACTERS))


def _mermaid(drawing: _Drawing) -> Iterator[str]:
    def quoted(text: str) -> str:
        # Entity codes are the only escape that Mermaid has.
        safe = re.sub(r"[^\w ./,()-]|(?<![^\W_])_", lambda m: f"#{ord(m[0])};", _label(text))
        return f'"{safe or " "}"'

    names = {box.id: f"n{at}" for at, box in enumerate(drawing.boxes)}
    yield "flowchart LR"
    yield from (f"  {names[box.id]}[{quoted(box.label)}]" for box in drawing.boxes)
    for source, target, label in drawing.arrows:
        yield f"  {names[source]} -->|{label}| {names[target]}"


def _dot(drawing: _Drawing) -> Iterator[str]:
    def quoted(text: str) -> str:
        safe = _label(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        return f'"{safe}"'

    names = {box.id: f"n{at}" for at, box in enumerate(drawing.boxes)}
    yield from ("digraph insight {", "  rankdir=LR;", "  node [shape=box];")
    yield from (f"  {names[box.id]} [label={quoted(box.label)}];" for box in drawing.boxes)
    for source, target, label in drawing.arrows:
        yield f"  {names[source]} -> {names[target]} [label={quoted(label)}];"
    yield "}"


def _graphml(drawing: _Drawing) -> Iterator[str]:
    from html import escape

    def safe(text: str) -> str:
        return escape(_UNWRITABLE.sub(lambda match: ascii(match[0])[1:-1], text))

    keys = ("name", "type", "filePath", "summary")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key in keys:
        yield f'<key id="{key}" for="node" attr.name="{key}" attr.type="string"/>'
    yield '<key id="relation" for="edge" attr.name="type" attr.type="string"/>'
    yield '<graph edgedefault="directed">'
    for id, label, node in drawing.boxes:
        values = (label, node.type, node.path, node.summary) if node else (label,)
        data = (f'<data key="{k}">{safe(v)}</data>' for k, v in zip(keys, values, strict=False))
        yield f'<node id="{safe(id)}">{"".join(data)}</node>'
    for source, target, label in drawing.arrows:
        ends = f'source="{safe(source)}" target="{safe(target)}"'
        yield f'<edge {ends}><data key="relation">{label}</data></edge>'
    yield "</graph>\n</graphml>"


_WRITERS = {"mermaid": _mermaid, "dot": _dot, "graphml": _graphml}
