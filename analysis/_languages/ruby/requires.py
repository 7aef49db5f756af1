"""`require` and its kin, and the paths that they are given."""

import posixpath
import re

from tree_sitter import Node

from ..._facts.expressions import Wildcard
from ..._lowering.syntax import field
from ..._lowering.syntax import operands_and_errors as operands
from .walker import RubyWalker

LOADERS = frozenset({"autoload", "load", "require", "require_dependency", "require_relative"})
# While a path is worked out, this stands for the file's own folder.
_HERE = "\0"
_MAX_PATH_DEPTH = 8
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def require(walk: RubyWalker, node: Node, how: str, nodes: list[Node]) -> bool:
    """Record the import that a call of one of `LOADERS` makes. False if its path is not known."""
    out, path, nesting = walk.out, _path(walk, nodes[-1]), walk.frame.nesting
    if how == "autoload" and len(nodes) == 1 and path and nesting:  # As Active Support has it.
        path = _WORD_START.sub("_", f"{nesting[-1]}::{path}".replace("::", "/")).lower()
    if not path:
        walk.facts.has_computed_import |= how != "load"  # Many a method has that name.
        return False
    if how == "require_relative" or path.startswith(_HERE):
        relative = posixpath.normpath(path.replace(_HERE, "."))
        source = relative if relative.startswith("../") else f"./{relative}"
        module = out.module(f"./{relative}")
    else:
        source, module = path, out.module(f"/{path}")
    walk.add_import(node, source, [walk.literal(nodes[0])] if how == "autoload" else [], module)
    if how != "autoload":
        out.open(walk.outside, out.add(Wildcard(module)))
    return True


def _path(walk: RubyWalker, node: Node, depth: int = 0) -> str:
    """A path made of literals, `__dir__`, `__FILE__` and File's methods. Otherwise empty."""
    if depth > _MAX_PATH_DEPTH:
        return ""
    if node.type == "identifier":
        return {"__dir__": _HERE, "__FILE__": f"{_HERE}/file"}.get(walk.text(node), "")
    if node.type in ("string_content", "simple_symbol"):
        return walk.text(node).removeprefix(":")
    is_call = walk.constant_path(field(node, "receiver")).endswith("File")
    listed = field(node, "arguments") if is_call else node
    parts = [_path(walk, each, depth + 1) for each in operands(listed)]
    if not (parts and all(parts)):
        return ""
    if not is_call:
        return "".join(parts) if node.type in ("string", "interpolation", "binary") else ""
    joined = {"join": parts, "expand_path": parts[::-1], "dirname": [parts[0], ".."]}
    return "/".join(joined.get(walk.field_text(node, "method"), ()))
