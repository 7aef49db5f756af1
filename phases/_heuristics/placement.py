"""Keep earlier layers, such as a model's, in step with files that came and went."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._paths import folders_above
from ...schemas._graph_types import LayerDict, NodeDict
from ...schemas._vocabulary import FILE_LEVEL_TYPES


def place_files(layers: Sequence[LayerDict], nodes: Sequence[NodeDict]) -> list[LayerDict]:
    """The layers without ids that are gone, with each new file beside its like, and none empty.

    If no earlier id is left there is nothing to go by, and the result is empty.
    """
    unplaced = {node["id"]: node for node in nodes}
    members: list[list[str]] = []
    votes: dict[tuple[str, Purpose | None], Counter[int]] = defaultdict(Counter)
    for position, layer in enumerate(layers):
        kept = [unplaced.pop(id) for id in layer["nodeIds"] if id in unplaced]
        members.append([node["id"] for node in kept])
        for node in kept:
            for neighbourhood in _neighbourhoods(node):
                votes[neighbourhood][position] += 1
    for id, node in unplaced.items():
        if node["type"] in FILE_LEVEL_TYPES and votes:
            nearest = next(each for each in _neighbourhoods(node) if each in votes)
            members[votes[nearest].most_common(1)[0][0]].append(id)
    return [{**layer, "nodeIds": ids} for layer, ids in zip(layers, members, strict=True) if ids]


def _neighbourhoods(node: NodeDict) -> Iterator[tuple[str, Purpose | None]]:
    """Where to look for a node's like, nearest first. A test beside its source joins the tests."""
    path = node.get("filePath") or ""
    places = [path, *folders_above(path)]
    purpose = purpose_of(path)
    if purpose is not Purpose.ASSET:
        yield from ((place, purpose) for place in places)
    yield from ((place, None) for place in places)
