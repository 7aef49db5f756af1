"""Run the linker alone, in this process, to measure its work apart from the rest of a build."""

from msgspec import msgpack

from insight._system.interpreter import allow_deep_recursion
from insight.analysis._chunk_linker import ChunkLinker, Layout
from insight.analysis._extraction import extract_file
from insight.analysis._inventory import locate
from insight.analysis._inventory.scan import take_inventory
from insight.analysis._linker.project import Surface
from insight.storage._store import unsealed
from support.repos import write

CHUNK = 200


def prepare(root, files):
    """Write some files and extract their facts."""
    allow_deep_recursion()
    write(root, files)
    extracts = {file.path: extract_file(root, file) for file in take_inventory(locate(root)).files}
    linked = {path: each for path, each in extracts.items() if each.surface}
    surfaces = {p: msgpack.decode(unsealed(e.surface), type=Surface) for p, e in linked.items()}
    facts = {path: bytes(unsealed(bytes(each.facts))) for path, each in linked.items()}
    return Layout({path: each.digest for path, each in extracts.items()}, surfaces), facts


def link(root, inputs):
    """Link every file, in chunks as a build does."""
    linker, paths = ChunkLinker(root, inputs[0], inputs[1].__getitem__), list(inputs[1])
    return [linker.link(paths[start : start + CHUNK]) for start in range(0, len(paths), CHUNK)]
