"""One screenful of the graph: a few boxes, and counted arrows between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...schemas._json import Json
from .._index.rows import Link, Node
from .changes import Overlay
from .graph import MINOR_WEIGHT, LoadedGraph
from .labels import label_of, note_of, reference_to, site_of
from .marks import Marks, marked_in
from .responses import Arrow, Box, SceneJson
from .tree import MAX_BOXES, TreeItem

OUTSIDE_BOXES = 4
NEIGHBOURS_EACH_WAY = 5
# What says most about a table or a service comes before its other links, however many they are.
_DEFINING_EDGES = frozenset({"defines_schema", "routes", "serves"})
_DEFINING_WEIGHT = 10
TESTS = "tests"
"""Among hidden types, it stands for every node in a test file."""

LinksByNode = dict[int, list[Link]]


def is_shown(node: Node, hidden: frozenset[str]) -> bool:
    return node.type not in hidden and not (node.purpose == "test" and TESTS in hidden)


@dataclass
class Scene:
    graph: LoadedGraph
    hidden: frozenset[str]
    """Node types and edge types."""
    roles: dict[TreeItem, str] = field(default_factory=dict)
    """Each box is `inside` the item that is open, its `focus`, or a neighbour `outside` it."""
    omitted: int = 0
    """How many neighbours there was no room for."""
    arrows: dict[tuple[TreeItem, TreeItem], list[Link]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _box_of: dict[int, TreeItem] = field(default_factory=dict)

    def shows(self, node: Node) -> bool:
        return is_shown(node, self.hidden)

    def add(self, boxes: Iterable[TreeItem], role: str) -> None:
        """Add boxes in a role. A node that lies in two of them counts for the inner one."""
        boxes = list(boxes)
        self.roles |= dict.fromkeys(boxes, role)
        for box in sorted(boxes, key=lambda box: len(list(self.graph.ancestry(box)))):
            self._box_of |= {node.key: box for node in box.nodes() if self.shows(node)}

    def connect(self) -> tuple[LinksByNode, LinksByNode]:
        """Draw the arrows between boxes. Gives the other links, in and out, by their far end."""
        graph, box_of, hidden = self.graph, self._box_of, self.hidden
        inward, outward = defaultdict(list), defaultdict(list)
        for key, box in box_of.items():
            for link in graph.outgoing.get(key, ()):
                if link.kind in hidden or (other := box_of.get(link.target)) is box:
                    continue
                (self.arrows[box, other] if other else outward[link.target]).append(link)
            for link in graph.incoming.get(key, ()):
                if link.source not in box_of and link.kind not in hidden:
                    inward[link.source].append(link)
        return inward, outward

    def add_neighbours(
        self, inward: LinksByNode, outward: LinksByNode, box_of: dict[int, TreeItem], each_way: int
    ) -> None:
        """Add the most strongly linked neighbours and their arrows, and count the others."""
        users, used = self._strongest(inward, box_of), self._strongest(outward, box_of)
        chosen = users[:each_way] + used[:each_way]
        self.omitted += len({*users, *used}.difference(chosen))
        for item in chosen:
            self.roles.setdefault(item, "outside")
        for key, links in (*inward.items(), *outward.items()):
            if (far := box_of.get(key)) and far in self.roles:
                for link in links:
                    pair = self._box_of.get(link.source, far), self._box_of.get(link.target, far)
                    self.arrows[pair].append(link)

    def _strongest(self, ends: LinksByNode, box_of: dict[int, TreeItem]) -> list[TreeItem]:
        strengths: dict[TreeItem, float] = defaultdict(float)
        for key, links in ends.items():
            if key in box_of:
                strengths[box_of[key]] += self.graph.strength(links) * self._interest(links)
        return sorted(strengths, key=lambda p: (-round(strengths[p], 3), -p.weight, p.id))

    def _interest(self, links: list[Link]) -> float:
        """How much a neighbour with these links says about a box in focus."""
        if "focus" not in self.roles.values():
            return 1
        kinds = {link.kind for link in links}
        if "migrates" in kinds:
            return MINOR_WEIGHT
        return _DEFINING_WEIGHT if kinds & _DEFINING_EDGES else 1


def scene_at(graph: LoadedGraph, id: str, hidden: frozenset[str]) -> Scene:
    """Show the children of an item, or the neighbours of a function or of a childless item."""
    item = graph.item(id)
    if not item.children or item.kind == "function":
        return scene_around(graph, [id], hidden)
    scene = Scene(graph, hidden)
    scene.add((each for each in item.children if _has_content(scene, each)), "inside")
    inward, outward = scene.connect()
    trail = set(graph.ancestry(item))
    # A neighbour is shown as the largest item that holds it and not this one.
    box_of = {
        key: beyond[-1]
        for key in inward.keys() | outward.keys()
        if scene.shows(graph.nodes[key])
        and (beyond := [p for p in graph.ancestry(graph.item_of[key]) if p not in trail])
    }
    each_way = OUTSIDE_BOXES // 2 if len(scene.roles) <= MAX_BOXES * 2 // 3 else 1
    scene.add_neighbours(inward, outward, box_of, each_way)
    return scene


def scene_around(graph: LoadedGraph, ids: Sequence[str], hidden: frozenset[str]) -> Scene:
    """Show some nodes with their neighbours each way. The neighbours of files are files."""
    scene = Scene(graph, hidden)
    focus = list(dict.fromkeys(map(graph.item, ids)))
    scene.add(focus[:MAX_BOXES], "focus")
    inward, outward = scene.connect()
    by_file = any(each.node and each.node.is_file for each in focus)
    box_of = {
        key: graph.file_of(key) if by_file else graph.item_of[key]
        for key in inward.keys() | outward.keys()
        if scene.shows(graph.nodes[key])
    }
    each_way = min(NEIGHBOURS_EACH_WAY - (len(focus) > 1) * 2, (MAX_BOXES - len(scene.roles)) // 2)
    scene.add_neighbours(inward, outward, box_of, each_way)
    scene.omitted += len(focus[MAX_BOXES:])
    return scene


def scene_json(scene: Scene, overlay: Overlay, flagged: Marks) -> SceneJson:
    arrows: list[Arrow] = [
        {
            "source": source.id,
            "target": target.id,
            "count": len(links),
            "types": dict(sorted(Counter(link.kind for link in links).items())),
            "strength": round(scene.graph.strength(links), 3),
        }
        for (source, target), links in scene.arrows.items()
    ]
    return {
        "boxes": [_box(scene, item, overlay, flagged) for item in scene.roles],
        "arrows": sorted(arrows, key=lambda a: (-a["strength"], a["source"], a["target"])),
        "omitted": scene.omitted,
    }


def arrow_links(scene: Scene, source: str, target: str, limit: int) -> Json:
    """List the links that one arrow stands for."""
    graph, boxes = scene.graph, {each.id: each for each in scene.roles}
    ends = boxes.get(source) or graph.item(source), boxes.get(target) or graph.item(target)
    links = sorted(
        scene.arrows.get(ends, ()),
        key=lambda e: (graph.nodes[e.source].place, graph.nodes[e.target].id, e.kind),
    )
    return {
        "source": label_of(ends[0]),
        "target": label_of(ends[1]),
        "total": len(links),
        "links": [
            {
                "source": reference_to(graph.nodes[link.source]),
                "target": reference_to(graph.nodes[link.target]),
                "type": link.kind,
                "at": site_of(link),
            }
            for link in links[:limit]
        ],
    }


def _has_content(scene: Scene, item: TreeItem) -> bool:
    """Layers, folders and files stay for as long as anything in them does."""
    if item.node and item.kind != "layer" and not item.node.is_file:
        return scene.shows(item.node)
    return not scene.hidden or any(map(scene.shows, item.nodes()))


def _box(scene: Scene, item: TreeItem, overlay: Overlay, flagged: Marks) -> Box:
    role = scene.roles[item]
    units = item.units()
    return {
        **label_of(item, in_full=role != "inside"),
        "role": role,
        "tint": scene.graph.tint_of(item),
        "note": note_of(item),
        "holds": dict(Counter(unit.kind for unit in units)),
        "isSource": any(each.node and each.node.purpose == "source" for each in [item, *units]),
        "changed": len(marked_in(item, overlay.changed) + marked_in(item, overlay.removed)),
        "affected": len(marked_in(item, overlay.affected)),
        "flagged": len(marked_in(item, flagged)),
    }
