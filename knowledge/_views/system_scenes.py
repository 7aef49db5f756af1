"""One screenful of the system: what starts something, that thing, and what it may reach."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from .._index.rows import Link
from .scenes import Scene
from .system import JOB, ROUTE, SERVICE, TABLE, System
from .tree import MAX_BOXES, TreeItem

_CLIENTS, _GUARDS, _ENTRIES, _TARGETS = 3, 2, 7, 6

Ends = dict[TreeItem, list[Link]]


def system_scene(system: System, id: str) -> Scene:
    item, scene = system.item(id), Scene(system.graph, frozenset())
    if item is system.root and system.services:
        _draw_services(system, scene)
    elif item.kind == TABLE:
        scene.roles[item] = "focus"
        _draw_ends(scene, {item: users_of(system, item)}, _ENTRIES + 1, inward=True)
    elif item.kind in (ROUTE, JOB):
        _draw_entry(system, scene, item)
    else:
        _draw_contents(system, scene, item)
    return scene


def users_of(system: System, table: TreeItem) -> Ends:
    """The routes and jobs that may reach a table."""
    found = {
        entry: [e for e in system.effects_of(entry) if system.parts.get(e.target) is table]
        for entry in system.owners
    }
    return {entry: links for entry, links in found.items() if links}


def targets_of(system: System, links: Iterable[Link]) -> Ends:
    """The tables, jobs and routes at the ends of some effects."""
    graph = system.graph
    return _grouped(links, lambda e: [system.parts.get(e.target) or graph.item_of[e.target]])


def _draw_services(system: System, scene: Scene) -> None:
    scene.roles |= dict.fromkeys(system.services.values(), "inside")
    for key, user in system.services.items():
        for link in system.links_from(key, "depends_on"):
            if (used := system.services.get(link.target)) and used is not user:
                # An address in a manifest joins two services with no request to show for it.
                scene.arrows[user, used] = system.links_between(user, used) or [link]


def _draw_entry(system: System, scene: Scene, entry: TreeItem) -> None:
    """A route between its clients and its guards and handler, or a job, and what they reach."""
    assert entry.node
    graph, key = system.graph, entry.node.key
    scene.roles[entry] = "focus"
    clients = _grouped(system.triggers_of(entry), lambda link: [graph.item_of[link.source]])
    _draw_ends(scene, {entry: clients}, _CLIENTS, inward=True)
    guards, handlers = system.links_from(key, "middleware"), system.links_from(key, "routes")
    names = ", ".join(graph.index.details(entry.node).guards)
    together = TreeItem(f"guards:{entry.id}", "guards", names) if len(guards) > _GUARDS else None
    run = _grouped(handlers, lambda link: [graph.item_of[link.target]])
    run |= _grouped(guards, lambda link: [together or graph.item_of[link.target]])
    for code, links in run.items():
        scene.roles[code] = "focus" if links[0].kind == "routes" else "outside"
        scene.arrows[entry, code] = links
    starts = {code: [each.target for each in links] for code, links in run.items()}
    if not handlers:
        starts[entry] = [key]
    reached = {code: targets_of(system, system.effects.of(*keys)) for code, keys in starts.items()}
    _draw_ends(scene, reached, _TARGETS, inward=False)


def _draw_contents(system: System, scene: Scene, place: TreeItem) -> None:
    """The largest groups of a service, or the busiest members of a group, with both their ends."""
    graph, inside = system.graph, set(place.walk())
    held = [each for each in place.children if each.kind != TABLE]
    held = [each.children[0] if len(each.children) == 1 else each for each in held]
    effects = {each: system.effects_of(each) for each in held}
    held.sort(key=lambda each: (-len(each.children), -len(effects[each])))
    shown = held[:_ENTRIES] or place.children[:MAX_BOXES]
    scene.roles |= dict.fromkeys(shown, "inside")
    scene.omitted += len(held or place.children) - len(shown)
    box_of = {each: box for box in held for each in box.walk()}

    def clients(link: Link) -> list[TreeItem]:
        """Another service, or else the layer that the client is in."""
        services = system.running(graph.nodes[link.source].path)
        if services and set(services).isdisjoint(system.ancestry(place)):
            return services
        if link.kind == "publishes":
            return []
        trail = graph.ancestry(graph.item_of[link.source])
        return [next((e for e in trail if e.kind == "layer"), graph.file_of(link.source))]

    def targets(link: Link) -> list[TreeItem]:
        part = system.parts.get(link.target) or graph.item_of[link.target]
        if part in inside or place.kind != SERVICE:
            return [box_of.get(part, part)]
        return system.owners.get(part) or [part]

    triggers = {each: _grouped(system.triggers_of(each), clients) for each in shown}
    _draw_ends(scene, triggers, _CLIENTS, inward=True)
    reached = {each: _grouped(effects.get(each, ()), targets) for each in shown}
    _draw_ends(scene, reached, _TARGETS, inward=False)
    if place.kind == SERVICE and not scene.roles:
        _draw_neighbours(system, scene, place)


def _draw_neighbours(system: System, scene: Scene, service: TreeItem) -> None:
    """For a service that serves nothing that is known, such as a front end or a database."""
    whole = Scene(system.graph, frozenset())
    _draw_services(system, whole)
    scene.roles[service] = "focus"
    for pair, links in whole.arrows.items():
        if service in pair:
            scene.arrows[pair] = links
            scene.roles |= {each: "outside" for each in pair if each is not service}


def _draw_ends(scene: Scene, ends: dict[TreeItem, Ends], most: int, *, inward: bool) -> None:
    """Add the far ends that most boxes share, with their arrows, and count the others."""
    sharers: dict[TreeItem, list[int]] = defaultdict(list)
    for of_box in ends.values():
        for far, links in of_box.items():
            sharers[far].append(len(links))
    fresh = sorted(
        sharers.keys() - scene.roles.keys(),
        key=lambda each: (-len(sharers[each]), -sum(sharers[each]), each.name, each.id),
    )
    scene.roles |= dict.fromkeys(fresh[:most], "outside")
    scene.omitted += len(fresh[most:])
    for box, of_box in ends.items():
        for far, links in of_box.items():
            if far in scene.roles and far is not box:
                scene.arrows[(far, box) if inward else (box, far)] += links


def _grouped(links: Iterable[Link], ends_of: Callable[[Link], list[TreeItem]]) -> Ends:
    found: Ends = defaultdict(list)
    for link in links:
        for end in ends_of(link):
            found[end].append(link)
    return found
