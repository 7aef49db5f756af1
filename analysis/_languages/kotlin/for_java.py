"""The names that Kotlin's compiler makes up, by which Java reaches Kotlin's declarations.

Members are bound among Java's private ones, where Java looks after a dot and Kotlin never does.
"""

import re

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Record, Ref
from ..._facts.model import NONE, Parameter
from ..._lowering.syntax import child_of, children_of
from ..java.expressions import PRIVATE
from .walker import KotlinWalker

_JVM_NAME = re.compile(r'JvmName\(\s*"(\w+)"')


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def accessor_names(name: str) -> tuple[str, str]:
    """The getter and the setter of a property."""
    if name.startswith("is") and name[2:3].isupper():
        return name, f"set{name[2:]}"
    return f"get{_capitalised(name)}", f"set{_capitalised(name)}"


def declare_file_class(walk: KotlinWalker, root: Node) -> None:
    """`TextKt`, which holds the functions and properties at the top of `text.kt`."""
    stem, _, extension = walk.file_name.rpartition(".")
    if extension == "kt" and child_of(root, "function_declaration", "property_declaration"):
        given = _JVM_NAME.search(" ".join(map(walk.text, children_of(root, "file_annotation"))))
        name = given[1] if given else _capitalised(re.sub(r"\W", "_", stem)) + "Kt"
        walk.declare(name, walk.out.add(Record(walk.frame.members)), TYPE)


def declare_instance(walk: KotlinWalker) -> None:
    """`INSTANCE`, in an object."""
    walk.declare("INSTANCE", walk.frame.this, PRIVATE[VALUE])


def declare_accessors(walk: KotlinWalker, node: Node, name: str, type_: Ref, field: int) -> None:
    """`getA` for the property `a`, and `setA` if it is a `var`."""
    if walk.frame.members == NONE or walk.is_prelude:
        return
    getter, setter = accessor_names(name)
    walk.declare(getter, walk.out.function([], type_), PRIVATE[METHOD], declaration=field)
    if walk.text(child_of(node, "binding_pattern_kind")) == "var":
        function = walk.out.function([Parameter(name, type_)], UNKNOWN)
        walk.declare(setter, function, PRIVATE[METHOD], declaration=field)
