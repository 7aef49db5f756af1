"""The three final files: the graph, the fingerprints and meta.

Meta is written last and holds digests of the other two, so it is the receipt for a finished save.
The digests leave out times and the commit, which change when nothing that was analysed has.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import msgspec

from .._system.files import inode
from ..schemas._json import Json
from ..schemas._vocabulary import GRAPH_VERSION
from ._atomic import write_atomic
from ._graph_file import Piece, decode_json
from ._output import OutputFolder

_STAMPS = re.compile(rb'"(?:analyzedAt|generatedAt|gitCommitHash)": "[^"\n]*"')
_STAMPS_WITHIN = 16 * 1024
# In JSON no line can begin with a conflict marker. This matches all but our side of a conflict.
_CONFLICT = re.compile(
    rb"^<{7} [^\n]*\n|^[=|]{7}.*?(?:^>{7} [^\n]*\n|\Z)", re.MULTILINE | re.DOTALL
)
_MODEL_SUMMARY = re.compile(rb'"summarySource": ?"(?!doc"|derived")')
_OUR_OPENING = re.compile(rb'\{\s*"version": "[^"]*",\s*"kind": "(codebase|knowledge)"')


class Mark(msgspec.Struct, omit_defaults=True):
    """A part of the graph is a model's: `by` which recipe, `of` which files, and whether `due`."""

    by: str = ""
    of: str = ""
    due: bool = False


class ProseRecord(msgspec.Struct, omit_defaults=True):
    """What a model has written in a graph. Its nodes say the rest themselves."""

    summaries: int = 0
    stale: int = 0
    finished: str = ""
    """The model, depth and language for which nothing is left to ask, as a digest."""
    parts: dict[str, Mark] = {}


class Receipt(msgspec.Struct, rename="camel"):
    """What meta says of a save, under the key `insight`."""

    inputs: str
    graph: str
    fingerprints: str
    nodes: int
    edges: int
    prose: ProseRecord = msgspec.field(default_factory=ProseRecord)

    @property
    def has_prose(self) -> bool:
        return bool(self.prose.summaries or self.prose.parts)


class _Fingerprints(msgspec.Struct):
    files: dict[str, msgspec.Raw]


@dataclass(frozen=True)
class Stamp:
    """When a save was made, and from which commit."""

    time: str
    commit: str
    branch: str | None


def _as_saved(data: bytes) -> bytes:
    """Git may check a committed file out with CRLF line ends."""
    return data.replace(b"\r\n", b"\n") if data.startswith(b"{\r\n") else data


def content_digest(data: bytes) -> str:
    return digest_of_pieces([_as_saved(data)])


def digest_of_pieces(pieces: Iterable[Piece], write: Callable[[Piece], object] = len) -> str:
    """The digest of a saved file's content, which is handed to `write` on the way."""
    digest, rest, opening = hashlib.sha256(), iter(pieces), b""
    for piece in rest:
        opening += piece
        if len(opening) >= _STAMPS_WITHIN:
            break
    view, position = memoryview(opening), 0
    for stamp in list(_STAMPS.finditer(opening, 0, _STAMPS_WITHIN))[:2]:
        digest.update(view[position : stamp.start()])
        position = stamp.end()
    digest.update(view[position:])
    write(opening)
    for piece in rest:
        digest.update(piece)
        write(piece)
    return digest.hexdigest()


def fingerprint_pieces(files: Iterable[tuple[str, Piece]], stamp: Stamp) -> Iterator[Piece]:
    """One file to a line, from fingerprints that are already JSON."""
    head = {"version": GRAPH_VERSION, "gitCommitHash": stamp.commit, "generatedAt": stamp.time}
    yield json.dumps(head, indent=2).removesuffix("\n}").encode() + b',\n  "files": {'
    for position, (path, each) in enumerate(files):
        yield b"%b\n    %b: %b" % (b"," if position else b"", msgspec.json.encode(path), each)
    yield b"\n  }\n}\n"


def signature_of(output: OutputFolder) -> list[int]:
    """The sizes, times and inodes of the three files, which change with every write."""
    signature: list[int] = []
    for path in (output.graph, output.fingerprints, output.meta):
        with suppress(OSError):
            status = path.lstat()
            signature += [status.st_size, status.st_mtime_ns, status.st_ctime_ns, inode(status)]
    return signature


class Saved:
    """What the output folder held when first asked. Whatever is unreadable counts as absent."""

    def __init__(self, output: OutputFolder) -> None:
        self._output = output

    @cached_property
    def meta(self) -> Json | None:
        return _object(self._output.read(self._output.meta))

    @cached_property
    def receipt(self) -> Receipt | None:
        with suppress(msgspec.ValidationError):
            return msgspec.convert((self.meta or {}).get("insight"), Receipt)
        return None

    @cached_property
    def graph(self) -> Json | None:
        """A graph that git could not merge is read as our side of it, so its prose lives on."""
        return _object(self.graph_bytes) or _object(_CONFLICT.sub(b"", self.graph_bytes or b""))

    @cached_property
    def graph_bytes(self) -> bytes | None:
        data = self._output.read(self._output.graph)
        return data and _as_saved(data)

    @cached_property
    def domain_graph(self) -> Json | None:
        return _object(self._output.read(self._output.domain_graph))

    @cached_property
    def is_wiki(self) -> bool:
        # Our own graphs state their kind at once; only another tool's has to be read whole.
        if ours := _OUR_OPENING.match(self._output.read(self._output.graph, 4096) or b""):
            return ours[1] == b"knowledge"
        return (self.graph or {}).get("kind") == "knowledge"

    @cached_property
    def fingerprints(self) -> dict[str, msgspec.Raw] | None:
        """Each file's fingerprint, still encoded, since few of them are ever looked into."""
        with suppress(msgspec.DecodeError, RecursionError):
            data = self._output.read(self._output.fingerprints) or b""
            return msgspec.json.decode(data, type=_Fingerprints).files
        return None

    @cached_property
    def fault(self) -> str | None:
        """Why the three files are not one finished save of ours, or None if they are."""
        output = self._output
        if (graph := self.graph_bytes) is None:
            return "there is no saved graph"
        if self.meta is None:
            return "meta.json is missing or damaged"
        if self.receipt is None:
            return "the saved graph was made by another tool"
        if content_digest(graph) != self.receipt.graph:
            return "the saved graph is not the one that meta.json describes"
        if content_digest(output.read(output.fingerprints) or b"") != self.receipt.fingerprints:
            return "fingerprints.json is missing or does not belong to the saved graph"
        return None

    @property
    def may_have_prose(self) -> bool:
        """The graph itself is read only if meta cannot vouch for it."""
        if self.receipt is not None and self.receipt.has_prose:
            return True
        if not self.fault:
            return False
        if self.graph is None:
            return _MODEL_SUMMARY.search(self.graph_bytes or b"") is not None
        nodes = self.graph.get("nodes")
        return isinstance(nodes, list) and any(
            isinstance(node, dict) and node.get("summarySource") not in ("doc", "derived")
            for node in nodes
        )

    def vouch(self) -> None:
        """Take the files to be one finished save, since they are untouched since it was made."""
        self.__dict__["fault"] = None

    def write_meta(self, receipt: Receipt, stamp: Stamp, files: int) -> None:
        meta = (self.meta or {}) | {
            "lastAnalyzedAt": stamp.time,
            "gitCommitHash": stamp.commit,
            "version": GRAPH_VERSION,
            "analyzedFiles": files,
            "branch": stamp.branch,
            "insight": receipt,
        }
        if stamp.branch is None:
            del meta["branch"]
        encoded = msgspec.json.format(msgspec.json.encode(meta), indent=2) + b"\n"
        write_atomic(self._output.meta, encoded)


def _object(data: bytes | None) -> Json | None:
    with suppress(ValueError, RecursionError):
        if data and isinstance(value := decode_json(data), dict):
            return value
    return None
