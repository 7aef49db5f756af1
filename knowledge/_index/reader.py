"""Reads the index. Lists come in no particular order unless they say so."""

import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from ...analysis._terms.texts import FileText
from ...schemas._graph_types import LayerDict, ProjectDict, TourStepDict
from ...schemas._json import Json
from ...schemas._vocabulary import TESTED_TAG
from ...storage._store import read_about, unsealed
from .origin import read_origin
from .rows import FIRST_DECLARED, SLOT_BITS, Details, Link, Node
from .uses import CODE, DATA, UNRESOLVED, FileUses, Occurrence, marks_of, read_marks

_NODES = (
    "SELECT n.key, id, type, name, qualified, first, last, summary, is_test, path, purpose, "
    "provenance FROM nodes n JOIN files f ON f.key = n.file"
)
_DECLARED = (
    f"SELECT slot + {FIRST_DECLARED}, type || ':' || path || ':' || qualified, type, name, "
    "qualified, first, last, doc, 0, path, purpose, provenance FROM declared JOIN files f"
)
_OF_ITS_FILE = f"f.key = slot >> {SLOT_BITS}"
_IN_THE_FILE = f"slot >= f.key << {SLOT_BITS} AND slot < (f.key + 1) << {SLOT_BITS}"
# An edge that no line of a file accounts for has no `how`, and no place.
_LINKS = (
    "SELECT kind, source, target, how, iif(how = '', '', path) AS place, lines "
    f"FROM links JOIN files f ON f.key = slot >> {SLOT_BITS}"
)
_LISTED = "(SELECT value FROM json_each(?))"
_decode_lines = msgspec.msgpack.Decoder(list[int]).decode

Site = tuple[str, int, int]
"""An unresolved call: the name called, the caller's key, and the line."""


class Unmatched(NamedTuple):
    """A request, or a use of a key such as a template's name, that is no edge."""

    kind: str
    name: str
    source: int
    path: str
    line: int
    candidates: list[str]
    """The ids of what it may reach."""


class Reader:
    """One state of the index. What it remembers is wrong once the index has been written to.

    Fields, constants and the like are `Node`s too, but only the methods that say so give them.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._uses: dict[int, int] = {}
        self.origin = read_origin(connection)

    @property
    def project(self) -> ProjectDict:
        return self._about("project")

    @property
    def layers(self) -> list[LayerDict]:
        return self._about("layers")

    @property
    def tour(self) -> list[TourStepDict]:
        return self._about("tour")

    @property
    def entry_points(self) -> list[str]:
        """The files that manifests name as programs. A graph file cannot say."""
        return self._about("entry_points") if self.origin.analysis else []

    @property
    def is_wiki(self) -> bool:
        return self._about("kind") == "knowledge"

    def digest(self, path: str) -> str:
        """The digest of the bytes that were analysed, or empty if that is not known."""
        row = self._db.execute("SELECT digest FROM files WHERE path = ?", (path,)).fetchone()
        return row[0] if row else ""

    @cached_property
    def purposes(self) -> dict[str, str]:
        """What each file is for, in path order."""
        return dict(self._db.execute("SELECT path, purpose FROM files WHERE path > '' ORDER BY 1"))

    @cached_property
    def partly_read(self) -> list[str]:
        """The files that the analysis had a problem with, in order. A graph file cannot say."""
        query = "SELECT path FROM sources WHERE problems NOT NULL ORDER BY 1"
        return [path for (path,) in self._db.execute(query)] if self.origin.analysis else []

    @cached_property
    def foreign_files(self) -> set[str]:
        """The paths of generated, vendored and copied UI-kit code."""
        query = "SELECT path FROM files WHERE provenance != 'own'"
        return {path for (path,) in self._db.execute(query)}

    @cached_property
    def foreign_keys(self) -> set[int]:
        query = "SELECT n.key FROM files f JOIN nodes n ON n.file = f.key WHERE provenance != 'own'"
        return {key for (key,) in self._db.execute(query)}

    @cached_property
    def texts(self) -> dict[str, FileText]:
        """The terms of each file whose text is indexed. A graph file has none."""
        query = "SELECT path, length, terms FROM texts"
        rows = self._db.execute(query) if self.origin.analysis else ()
        return {path: FileText(*row) for path, *row in rows}

    @cached_property
    def node_paths(self) -> dict[int, str]:
        query = "SELECT n.key, path FROM files f JOIN nodes n ON n.file = f.key"
        return dict(self._db.execute(query))

    @cached_property
    def types(self) -> set[str]:
        """Those of the nodes, and of the fields, constants and the like."""
        query = "SELECT type FROM nodes UNION SELECT type FROM declared"
        return {type for (type,) in self._db.execute(query)}

    def nodes(self, keys: Iterable[int]) -> dict[int, Node]:
        """Whether or not they are in the graph."""
        keys = list(keys)
        found = self._nodes(f"n.key IN {_LISTED}", _listed(keys))
        if slots := [key - FIRST_DECLARED for key in keys if key >= FIRST_DECLARED]:
            found += self._declared(f"{_OF_ITS_FILE} AND slot IN {_LISTED}", _listed(slots))
        return {node.key: node for node in found}

    def find(self, ids: Collection[str]) -> dict[str, Node]:
        """What has each of these ids, whether or not it is in the graph."""
        found = {node.id: node for node in self.with_ids(ids)}
        # Both a path and a key may hold colons.
        split = [id.split(":") for id in ids if id not in found]
        paths = {":".join(parts[1:end]) for parts in split for end in range(2, len(parts))}
        return found | {node.id: node for node in self.declared_in(paths) if node.id in ids}

    def declared_named(self, name: str) -> list[Node]:
        """Fields, constants and the like, whatever the case of their ASCII letters."""
        return self._declared(f"{_OF_ITS_FILE} AND name = ?", name)

    def declared_in(self, paths: Iterable[str]) -> list[Node]:
        return self._declared(f"{_IN_THE_FILE} AND path IN {_LISTED}", _listed(paths))

    def declared_with(self, words: list[str]) -> list[Node]:
        """Those whose qualified names hold all of these words, which are letters and digits."""
        condition = " AND ".join([_OF_ITS_FILE, *["qualified LIKE ?"] * len(words)])
        return self._declared(condition, *(f"%{word}%" for word in words))

    def parents_of_declared(self, paths: Iterable[str]) -> dict[int, int]:
        """For each field, constant or the like in these files, the key of the node around it."""
        query = f"SELECT slot + {FIRST_DECLARED}, parent FROM declared JOIN files f"
        chosen = f"{_IN_THE_FILE} AND path IN {_LISTED}"
        return dict(self._db.execute(f"{query} ON {chosen}", (_listed(paths),)))

    def uses_of(self, ids: Iterable[str], data_ids: Iterable[str] = ()) -> list[Occurrence]:
        """The uses of `ids`, and of those `data_ids` that are not called to be used.

        Those are fields, properties and the like. Leaving out the rest saves decoding most files.
        """
        ids, data_ids = set(ids), set(data_ids)
        found = [use for file in self._marked(marks_of(ids, CODE)) for use in file.of(ids)]
        wanted = ids | data_ids
        marked = self._marked(marks_of(wanted, DATA))
        found += [use for file in marked for use in file.of(wanted, only_data=True)]
        return list(dict.fromkeys(found))

    def unresolved_uses(self, names: Iterable[str]) -> list[Occurrence]:
        names = set(names)
        marked = self._marked(marks_of(names, UNRESOLVED))
        return [use for file in marked for use in file.unresolved(names)]

    def uses_in(self, path: str) -> list[Occurrence]:
        """In the order of the source, both resolved and not."""
        return [use for file in self._uses_in("path = ?", path) for use in file.all()]

    def with_ids(self, ids: Iterable[str]) -> list[Node]:
        return self._nodes(f"id IN {_LISTED}", _listed(ids))

    def named(self, name: str) -> list[Node]:
        """Whatever the case of its ASCII letters."""
        return self._nodes("name = ?", name)

    def in_files(self, paths: Iterable[str]) -> list[Node]:
        return self._nodes(f"path IN {_LISTED}", _listed(paths))

    def of_type(self, type: str) -> list[Node]:
        return self._nodes("type = ?", type)

    def all_nodes(self) -> list[Node]:
        return self._nodes("1")

    @cached_property
    def file_nodes(self) -> dict[str, Node]:
        return {node.path: node for node in self._nodes("qualified = path")}

    @cached_property
    def names(self) -> list[str]:
        query = "SELECT DISTINCT name COLLATE BINARY FROM nodes ORDER BY 1"
        return [name for (name,) in self._db.execute(query)]

    @cached_property
    def node_count(self) -> int:
        return self._db.execute("SELECT count(*) FROM nodes").fetchone()[0]

    @cached_property
    def test_keys(self) -> set[int]:
        return {key for (key,) in self._db.execute("SELECT key FROM nodes WHERE is_test")}

    @cached_property
    def test_files(self) -> set[str]:
        """The paths that hold named test cases."""
        query = "SELECT path FROM files WHERE key IN (SELECT file FROM nodes WHERE is_test)"
        return {path for (path,) in self._db.execute(query)}

    @cached_property
    def node_purposes(self) -> dict[int, str]:
        query = "SELECT n.key, purpose FROM files f JOIN nodes n ON n.file = f.key"
        return dict(self._db.execute(query))

    def details(self, node: Node) -> Details:
        if not node.is_in_graph:
            query = "SELECT line, name_column, doc FROM declared WHERE slot = ?"
            line, column, doc = self._db.execute(query, (node.key - FIRST_DECLARED,)).fetchone()
            fields = {"summarySource": "doc" if doc else "derived"}
            return Details(fields, node.type, doc=doc, names_at=[(line, column)])
        row = self._db.execute("SELECT details FROM nodes WHERE key = ?", (node.key,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Details)

    def fields(self, node: Node) -> Json:
        """The rest of a node's entry in the graph, with the tag that follows from its edges."""
        fields = self.details(node).fields
        tags = fields.get("tags", [])
        if node.is_file and TESTED_TAG not in tags and self.links_from([node.key], "tested_by"):
            fields["tags"] = [*tags, TESTED_TAG]
        return fields

    @cached_property
    def functions_by_parameter(self) -> dict[str, list[int]]:
        """For each parameter name in test code, the functions that have it."""
        found: dict[str, list[int]] = {}
        for key, names in self._db.execute("SELECT key, parameters FROM nodes WHERE parameters>''"):
            for name in names.split():
                found.setdefault(name, []).append(key)
        return found

    def links_to(self, keys: Iterable[int], *kinds: str) -> list[Link]:
        """The links to these nodes, of these kinds, or of any if none is given."""
        return self._links_at("target", keys, kinds)

    def links_from(self, keys: Iterable[int], *kinds: str) -> list[Link]:
        return self._links_at("source", keys, kinds)

    def links_of_kind(self, *kinds: str) -> list[Link]:
        return self._links(f"kind IN {_LISTED}", _listed(kinds))

    def containments(self) -> list[tuple[int, int]]:
        """The keys of each holder and what it holds."""
        query = "SELECT source, target FROM links WHERE kind = 'contains'"
        return self._db.execute(query).fetchall()

    def use_counts(self, keys: Iterable[int] | None = None) -> dict[int, int]:
        """How many places outside tests call, import, extend or mention each node."""
        if keys is None:
            return self._count_uses("")
        wanted, known = list(keys), self._uses
        if new := [key for key in wanted if key not in known]:
            known |= dict.fromkeys(new, 0) | self._count_uses(
                f"AND target IN {_LISTED}", _listed(new)
            )
        return {key: known[key] for key in wanted if known[key]}

    def _count_uses(self, chosen: str, *values: str) -> dict[int, int]:
        query = (
            "SELECT target, count(DISTINCT source) FROM links JOIN nodes n ON n.key = source "
            "JOIN files f ON f.key = n.file WHERE purpose != 'test' AND kind IN "
            f"('calls', 'imports', 'inherits', 'implements', 'mentions') {chosen} GROUP BY target"
        )
        return dict(self._db.execute(query, values))

    def sites_named(self, names: Iterable[str]) -> list[Site]:
        return list(dict.fromkeys(site for site, _ in self.sites_with_receivers(names)))

    def sites_with_receivers(self, names: Iterable[str]) -> list[tuple[Site, str]]:
        """Each with the name of its receiver's type in lower case, or empty if that is unknown."""
        query = f"SELECT name, source, line, receiver FROM unresolved WHERE name IN {_LISTED}"
        return [(row[:3], row[3]) for row in self._db.execute(query, (_listed(names),))]

    def site_counts(self, names: Iterable[str]) -> dict[str, int]:
        query = f"SELECT name, count(*) FROM unresolved WHERE name IN {_LISTED} GROUP BY name"
        return dict(self._db.execute(query, (_listed(names),)))

    @cached_property
    def self_namers(self) -> set[int]:
        """The nodes that have an unresolved call of their own name."""
        query = "SELECT source FROM unresolved u JOIN nodes n ON n.key = source AND u.name = n.name"
        return {key for (key,) in self._db.execute(query)}

    def sites_in(self, path: str) -> list[Site]:
        query = (
            "SELECT DISTINCT name, source, line FROM files JOIN unresolved "
            f"ON slot >= key << {SLOT_BITS} AND slot < (key + 1) << {SLOT_BITS} WHERE path = ?"
        )
        return self._db.execute(query, (path,)).fetchall()

    @cached_property
    def unmatched(self) -> list[Unmatched]:
        """In the order of their files and lines."""
        query = (
            "SELECT DISTINCT kind, name, source, path, line, candidates FROM unmatched "
            f"JOIN files f ON {_OF_ITS_FILE} ORDER BY path, line, name, slot"
        )
        rows = self._db.execute(query)
        return [Unmatched._make((*row, msgspec.msgpack.decode(ids))) for *row, ids in rows]

    @cached_property
    def unmatched_by_candidate(self) -> dict[str, list[Unmatched]]:
        found: dict[str, list[Unmatched]] = {}
        for each in self.unmatched:
            for id in each.candidates:
                found.setdefault(id, []).append(each)
        return found

    @cached_property
    def entries(self) -> list[tuple[str, str, str]]:
        """Each command, schedule and event handler: its kind, any name, and its node's id."""
        from ...analysis._application.joined import Joined

        rows = self._db.execute("SELECT joined FROM joined") if self.origin.analysis else ()
        return [
            (
                each.kind,
                each.name,
                f"{end.kind}:{end.path}:{end.key}" if end.kind else f"file:{end.path}",
            )
            for (row,) in rows
            for each in msgspec.msgpack.decode(unsealed(row), type=Joined).entries
            for end in [each.handler]
        ]

    def matching(self, column: str, word: str, *, as_prefix: bool = False) -> list[int]:
        """The nodes that have a form of this word, which is letters and digits, in a column."""
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        wanted = f'{column} : "{word}"{"*" if as_prefix else ""}'
        return msgspec.json.decode(self._db.execute(query, (wanted,)).fetchone()[0])

    def stems(self, initial: str) -> Iterator[tuple[str, int]]:
        """The stems that start with a letter, in order, and how many nodes have each."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return self._db.execute(query, (initial, chr(ord(initial) + 1)))

    def _about(self, name: str) -> Any:
        return read_about(self._db, name, object, None)

    def _nodes(self, condition: str, *values: str) -> list[Node]:
        return [Node(*row) for row in self._db.execute(f"{_NODES} WHERE {condition}", values)]

    def _declared(self, condition: str, *values: str) -> list[Node]:
        found = [Node(*row) for row in self._db.execute(f"{_DECLARED} ON {condition}", values)]
        for node in found:
            first_paragraph = " ".join(node.summary.partition("\n\n")[0].split())
            node.summary = first_paragraph or f"{node.type.replace('_', ' ').capitalize()}."
        return found

    @cached_property
    def _marks(self) -> list[tuple[int, array]]:
        return [(file, read_marks(each)) for file, each in self._db.execute("SELECT * FROM marks")]

    @cached_property
    def _all_marks(self) -> set[int]:
        return set().union(*(marks for _, marks in self._marks))

    def _marked(self, marks: set[int]) -> Iterator[FileUses]:
        marks = marks and marks & self._all_marks
        files = [file for file, its in self._marks if not marks.isdisjoint(its)] if marks else []
        return self._uses_in(f"file IN {_LISTED}", _listed(files))

    def _uses_in(self, condition: str, value: str) -> Iterator[FileUses]:
        query = f"SELECT path, uses, referents FROM uses JOIN files ON key = file WHERE {condition}"
        return (FileUses(*row) for row in self._db.execute(f"{query} ORDER BY path", (value,)))

    def _links_at(self, end: str, keys: Iterable[int], kinds: tuple[str, ...]) -> list[Link]:
        if not kinds:
            return self._links(f"{end} IN {_LISTED}", _listed(keys))
        return self._links(
            f"{end} IN {_LISTED} AND kind IN {_LISTED}", *map(_listed, (keys, kinds))
        )

    def _links(self, condition: str, *values: str) -> list[Link]:
        """One link for each kind and pair, though several files and the graph may give it."""
        rows = self._db.execute(f"{_LINKS} WHERE {condition} ORDER BY place DESC", values)
        links: dict[tuple[str, int, int], Link] = {}
        for kind, source, target, how, path, lines in rows:
            if (kind, source, target) not in links:
                links[kind, source, target] = Link(
                    kind, source, target, how, path, _decode_lines(lines)
                )
        return list(links.values())


def _listed(values: Iterable[int] | Iterable[str]) -> str:
    return msgspec.json.encode(list(values)).decode()
