"""Run the linker alone, in this process, to measure its work apart from the rest of a build."""

from insight._system.interpreter import allow_deep_recursion
from insight.analysis._extraction import extract_file
from insight.analysis._inventory import locate
from insight.analysis._inventory.scan import take_inventory
from insight.analysis._linker.chunks import ChunkLinker, LinkInputs
from support.repos import write

CHUNK = 200


def prepare(root, files):
    """Write some files and extract their facts."""
    allow_deep_recursion()
    write(root, files)
    extracts = {file.path: extract_file(root, file) for file in take_inventory(locate(root)).files}
    linked = {path: each for path, each in extracts.items() if each.surface}
    return LinkInputs(
        {path: each.digest for path, each in extracts.items()},
        {path: each.surface for path, each in linked.items()},
        {path: each.facts for path, each in linked.items()},
    )


def link(root, inputs):
    """Link every file, in chunks as a build does."""
    linker, paths = ChunkLinker(root, inputs), list(inputs.surfaces)
    return [linker.link(paths[start : start + CHUNK]) for start in range(0, len(paths), CHUNK)]
