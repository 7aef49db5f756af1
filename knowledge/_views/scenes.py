"""One screenful of the graph: a few boxes, and counted arrows between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...schemas._json import Json
from .._index.rows import Link, Node
from .atlas import Atlas
from .changes import Overlay
from .labels import label_of, note_of, reference_to
from .places import MAX_BOXES, Place

OUTSIDE_BOXES = 4
NEIGHBOURS_EACH_WAY = 5
_FEW_HELPERS = 3
TESTS = "tests"
"""Among hidden types, it stands for every node in a test file."""


@dataclass
class Scene:
    atlas: Atlas
    hidden: frozenset[str]
    """Node types and edge types."""
    roles: dict[Place, str] = field(default_factory=dict)
    """Each box is `inside` the place that is open, its `focus`, or a neighbour `outside` it."""
    omitted: int = 0
    """How many neighbours there was no room for."""
    arrows: dict[tuple[Place, Place], list[Link]] = field(default_factory=lambda: defaultdict(list))
    _box_of: dict[int, Place] = field(default_factory=dict)

    def shows(self, node: Node) -> bool:
        return node.type not in self.hidden and not (
            node.purpose == "test" and TESTS in self.hidden
        )

    def add(self, boxes: Iterable[Place], role: str) -> None:
        """A node in two boxes counts for the inner one."""
        boxes = list(boxes)
        self.roles |= dict.fromkeys(boxes, role)
        for box in sorted(boxes, key=lambda box: len(list(self.atlas.upward(box)))):
            self._box_of |= {node.key: box for node in box.nodes() if self.shows(node)}

    def connect(self) -> tuple[dict[int, list[Link]], dict[int, list[Link]]]:
        """Draw the arrows between boxes. Gives the other links, in and out, by their far end."""
        atlas, box_of, hidden = self.atlas, self._box_of, self.hidden
        inward, outward = defaultdict(list), defaultdict(list)
        for key, box in box_of.items():
            for link in atlas.outgoing.get(key, ()):
                if link.kind in hidden or (other := box_of.get(link.target)) is box:
                    continue
                (self.arrows[box, other] if other else outward[link.target]).append(link)
            for link in atlas.incoming.get(key, ()):
                if link.source not in box_of and link.kind not in hidden:
                    inward[link.source].append(link)
        return inward, outward

    def add_neighbours(
        self, ends: dict[int, list[Link]], box_of: dict[int, Place], chosen: Sequence[Place]
    ) -> None:
        for place in chosen:
            self.roles.setdefault(place, "outside")
        for key, links in ends.items():
            if (far := box_of.get(key)) and far in self.roles:
                for link in links:
                    pair = self._box_of.get(link.source, far), self._box_of.get(link.target, far)
                    self.arrows[pair].append(link)

    def strongest(self, ends: dict[int, list[Link]], box_of: dict[int, Place]) -> list[Place]:
        strengths: dict[Place, float] = defaultdict(float)
        for key, links in ends.items():
            if key in box_of:
                strengths[box_of[key]] += self.atlas.strength(links)
        return sorted(strengths, key=lambda p: (-round(strengths[p], 3), -p.weight, p.id))


def scene_at(atlas: Atlas, id: str, hidden: frozenset[str]) -> Scene:
    """What a place holds, or if it holds next to nothing, what it is linked with."""
    place = atlas.place(id)
    if not place.children or (place.kind == "function" and len(place.children) <= _FEW_HELPERS):
        return scene_around(atlas, [id], hidden)
    scene = Scene(atlas, hidden)
    scene.add((each for each in place.children if _has_content(scene, each)), "inside")
    inward, outward = scene.connect()
    trail = set(atlas.upward(place))
    # A neighbour is shown as the largest place that holds it and not this one.
    box_of = {
        key: beyond[-1]
        for key in inward.keys() | outward.keys()
        if scene.shows(atlas.nodes[key])
        and (beyond := [p for p in atlas.upward(atlas.place_of[key]) if p not in trail])
    }
    users, used = scene.strongest(inward, box_of), scene.strongest(outward, box_of)
    each_way = OUTSIDE_BOXES // 2 if len(scene.roles) <= MAX_BOXES * 2 // 3 else 1
    scene.add_neighbours(inward, box_of, chosen := users[:each_way] + used[:each_way])
    scene.add_neighbours(outward, box_of, chosen)
    scene.omitted = len({*users, *used}.difference(chosen))
    return scene


def scene_around(atlas: Atlas, ids: Sequence[str], hidden: frozenset[str]) -> Scene:
    """Some nodes, with what leads to them and what they lead to. Files have files beside them."""
    scene = Scene(atlas, hidden)
    focus = list(dict.fromkeys(map(atlas.place, ids)))
    scene.add(focus[:MAX_BOXES], "focus")
    inward, outward = scene.connect()
    by_file = any(each.node and each.node.is_file for each in focus)
    box_of = {
        key: atlas.unit_of(key) if by_file else atlas.place_of[key]
        for key in inward.keys() | outward.keys()
        if scene.shows(atlas.nodes[key])
    }
    users, used = scene.strongest(inward, box_of), scene.strongest(outward, box_of)
    each_way = min(NEIGHBOURS_EACH_WAY - (len(focus) > 1) * 2, (MAX_BOXES - len(scene.roles)) // 2)
    scene.add_neighbours(inward, box_of, chosen := users[:each_way] + used[:each_way])
    scene.add_neighbours(outward, box_of, chosen)
    scene.omitted = len({*users, *used}.difference(chosen)) + len(focus[MAX_BOXES:])
    return scene


def drawn(scene: Scene, overlay: Overlay) -> Json:
    arrows = [
        {
            "source": source.id,
            "target": target.id,
            "count": len(links),
            "types": dict(sorted(Counter(link.kind for link in links).items())),
            "strength": round(scene.atlas.strength(links), 3),
        }
        for (source, target), links in scene.arrows.items()
    ]
    return {
        "boxes": [_box(scene, place, overlay) for place in scene.roles],
        "arrows": sorted(arrows, key=lambda a: (-a["strength"], a["source"], a["target"])),
        "omitted": scene.omitted,
    }


def arrow_links(scene: Scene, source: str, target: str, limit: int) -> Json:
    """What one arrow stands for."""
    atlas = scene.atlas
    ends = atlas.place(source), atlas.place(target)
    links = sorted(
        scene.arrows.get(ends, ()),
        key=lambda e: (atlas.nodes[e.source].place, atlas.nodes[e.target].id, e.kind),
    )
    return {
        "source": label_of(ends[0]),
        "target": label_of(ends[1]),
        "total": len(links),
        "links": [
            {
                "source": reference_to(atlas.nodes[link.source]),
                "target": reference_to(atlas.nodes[link.target]),
                "type": link.kind,
                "at": f"{link.path}:{min(link.lines)}" if link.lines else "",
            }
            for link in links[:limit]
        ],
    }


def _has_content(scene: Scene, place: Place) -> bool:
    if place.node and place.kind != "layer":
        return scene.shows(place.node)
    return not scene.hidden or any(unit.node and scene.shows(unit.node) for unit in place.units())


def _box(scene: Scene, place: Place, overlay: Overlay) -> Json:
    role = scene.roles[place]
    changed, affected = overlay.within(place)
    box, units = label_of(place, in_full=role != "inside"), place.units()
    return box | {
        "role": role,
        "tint": scene.atlas.tint_of(place),
        "note": note_of(place),
        "holds": dict(Counter(unit.kind for unit in units)),
        "isSource": any(each.node and each.node.purpose == "source" for each in [place, *units]),
        "changed": len(changed),
        "affected": len(affected),
    }
