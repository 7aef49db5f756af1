"""Arranges an application in a tree to drill down: services, groups of routes, jobs and tables."""

from collections import defaultdict
from collections.abc import Iterator

from ...analysis._application.homes import Homes
from ...analysis._application.services import SERVICE
from .._index.rows import Link, Node
from .._queries import inventory
from .._queries.application import REMOTE
from .._queries.context import Context
from .._queries.effects import Effects
from .graph import LoadedGraph, NotInGraphError
from .tree import ROOT, TreeItem

ROUTE, JOB, TABLE = "route", "job", "table"


class System:
    """Its items are its own, not the map's. With fewer than two services, the root is the one."""

    def __init__(self, context: Context, graph: LoadedGraph) -> None:
        self.graph = graph
        self.root = TreeItem(ROOT, "project", graph.root.name, graph.root.summary)
        self.services: dict[int, TreeItem] = {}
        """By the key of each node that stands for it: its own, and its containers'."""
        self.parts: dict[int, TreeItem] = {}
        """Each route, job and table, by its node's key."""
        self.owners: dict[TreeItem, list[TreeItem]] = {}
        """The services that run each route and job."""
        self._items, self._parents = {ROOT: self.root}, dict[TreeItem, TreeItem]()
        self._homes = Homes(context.index.purposes)
        self._at_home: dict[str, TreeItem] = {}
        self._deployers: dict[str, list[TreeItem]] = defaultdict(list)
        self._add_services(context)
        for prefix, routes in inventory.routes_by_prefix(context).items():
            for node in sorted(routes, key=lambda each: each.name.partition(" ")[::-1]):
                self._add_entry(node, ROUTE, prefix or "/", self._servers_of(node))
        for job in inventory.jobs(context):
            node = graph.node(job.id)
            self._add_entry(node, JOB, "", self.running(node.path))
        guards = (e.target for key in self.parts for e in self.links_from(key, "middleware"))
        self.effects = Effects(context, [*self.parts, *guards])
        self._add_tables(context)

    def item(self, id: str) -> TreeItem:
        if item := self._items.get(id):
            return item
        raise NotInGraphError(f"The system has no {id}. It may have been moved or renamed.")

    def ancestry(self, item: TreeItem | None) -> Iterator[TreeItem]:
        while item:
            yield item
            item = self._parents.get(item)

    def running(self, path: str) -> list[TreeItem]:
        """The services that run a file."""
        at_home = self._at_home.get(self._homes.of(path))
        return self._deployers.get(path) or ([at_home] if at_home else [])

    def links_from(self, key: int, kind: str) -> list[Link]:
        return [each for each in self.graph.outgoing.get(key, ()) if each.kind == kind]

    def effects_of(self, item: TreeItem) -> list[Link]:
        """Those of all the routes and jobs in it, each once."""
        entries = (each.node for each in item.walk() if each.node and each.kind != TABLE)
        return self.effects.of(*(each.key for each in entries))

    def triggers_of(self, item: TreeItem) -> list[Link]:
        """The requests and events that start the routes and jobs in it, except those of tests."""
        return [
            link
            for each in item.walk()
            if each.node and each.kind != TABLE
            for link in self.graph.incoming.get(each.node.key, ())
            if link.kind == "publishes" or (each.kind == ROUTE and link.kind == "calls")
            if self.graph.nodes[link.source].purpose != "test"
        ]

    def links_between(self, user: TreeItem, used: TreeItem) -> list[Link]:
        """The requests and events that one service sends to another."""
        return [
            link
            for link in self.triggers_of(used)
            if link.kind == "publishes" or link.how in REMOTE
            if self.owners[self.parts[link.target]] == [used] or link.kind == "publishes"
            if user in self.running(self.graph.nodes[link.source].path)
        ]

    def _add(self, parent: TreeItem, item: TreeItem) -> TreeItem:
        """Put an item under a parent. If several share it, the first is in its trail."""
        item = self._items.setdefault(item.id, item)
        self._parents.setdefault(item, parent)
        parent.children.append(item)
        return item

    def _add_services(self, context: Context) -> None:
        graph, listed = self.graph, inventory.services(context)
        nodes = [graph.node(each.id) for each in listed]
        if sum(not inventory.is_container(each) for each in nodes) < 2:
            return
        for service, node in zip(listed, nodes, strict=True):
            item = self._add(self.root, TreeItem(node.id, SERVICE, service.name, path=node.path))
            self.services[node.key] = item
            if not inventory.is_container(node):
                self._at_home[self._homes.of(node.path)] = item
            for link in self.links_from(node.key, "deploys"):
                self._deployers[graph.nodes[link.target].path].append(item)
        named = {each.name: each for each in self.root.children}
        for node in filter(inventory.is_container, context.index.of_type(SERVICE)):
            if node.name in named:
                self.services.setdefault(node.key, named[node.name])

    def _servers_of(self, route: Node) -> list[TreeItem]:
        links = self.graph.incoming.get(route.key, ())
        servers = (self.services.get(each.source) for each in links if each.kind == "serves")
        return sorted(filter(None, servers), key=lambda each: each.id) or self.running(route.path)

    def _add_entry(self, node: Node, kind: str, group_name: str, services: list[TreeItem]) -> None:
        item = self.parts[node.key] = _item_for(node, kind)
        self.owners[item] = services
        for owner in services or [self.root]:
            id = f"{kind}s:{owner.id}|{group_name}"
            group = self._items.get(id) or self._add(owner, TreeItem(id, "group", group_name))
            self._add(group, item)

    def _add_tables(self, context: Context) -> None:
        """Tables of one name, as in the schemas for several databases, are one item."""
        graph = self.graph
        nodes = [graph.node(each.id) for each in inventory.tables(context)]
        named = {node.name.lower(): self._add(self.root, _item_for(node, TABLE)) for node in nodes}
        for node in context.index.of_type(TABLE):
            if item := named.get(node.name.lower()):
                self.parts[node.key] = item
        for service in dict.fromkeys(self.services.values()):
            used = {self.parts.get(link.target) for link in self.effects_of(service)}
            for item in named.values():
                if item in used or service in self.running(item.path):
                    self._add(service, item)


def _item_for(node: Node, kind: str) -> TreeItem:
    name = node.name if kind == TABLE else node.qualified
    return TreeItem(node.id, kind, name, node.summary, node.path, node)
