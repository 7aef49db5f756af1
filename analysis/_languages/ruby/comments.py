"""The comments above a definition, and the types that YARD's tags state in them."""

import re

from tree_sitter import Node

from ..._facts.expressions import Ref
from .walker import RubyWalker, is_constant_path

_DIRECTIVE = re.compile(
    r"^(?:!.*|-\*-.*|(?:frozen_string_literal|encoding|coding|typed|rubocop): ?\S.*|:nodoc:.*"
    r"|=begin.*|=end|--|\+\+)$\n?",
    re.MULTILINE,
)
_PARAMETER = re.compile(r"@param +(?:(\w+):? +\[([^\[\]\n]*)\]|\[([^\[\]\n]*)\] +(\w+))")
_RETURN = re.compile(r"@return +\[([^\[\]\n]*)\]")
_TYPES = re.compile(r"(?:[^,<]|<[^<>]*>)+")
_COLLECTION = re.compile(r"(?:Array|Set|Enumerable)<([\w:]+)>")


def doc_of(walk: RubyWalker, node: Node) -> str:
    parent = node.parent
    if parent and parent.type == "argument_list" and parent.parent:  # `private def name`
        node, parent = parent.parent, parent.parent.parent
    # The comments above a body's first statement stand outside the body.
    if parent and parent.type == "body_statement" and node.prev_named_sibling is None:
        node = parent
    return without_directives(walk.comment_above(node))


def without_directives(comment: str) -> str:
    return _DIRECTIVE.sub("", comment).strip()


def stated_parameters(doc: str) -> dict[str, str]:
    return {a or d: b or c for a, b, c, d in _PARAMETER.findall(doc)}


def stated_result(doc: str) -> str:
    return found[1] if (found := _RETURN.search(doc)) else ""


def documented_type(walk: RubyWalker, listed: str) -> Ref:
    """The types between a tag's brackets."""
    options: list[Ref] = []
    for each in map(str.strip, _TYPES.findall(listed)):
        collection = _COLLECTION.fullmatch(each)
        if each == "self":
            options.append(walk.frame.this)
        elif is_constant_path(name := collection[1] if collection else each):
            instance = walk.out.instance(walk.constant(name))
            options.append(walk.out.builtin("Array", instance) if collection else instance)
    return walk.out.either(options)
