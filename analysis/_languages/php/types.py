"""PHP's types, as they are declared or as PHPDoc's tags state them."""

import re
from collections import deque
from collections.abc import Sequence

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Ref, TypeOf, TypeVariable
from ..._facts.model import Parameter
from .walker import ARRAY, PhpWalker

Tags = dict[str, list[str]]
"""The text after each tag of a comment."""

VARIABLE = re.compile(r"\$(?!this\b)\w+")

_ARRAYS = frozenset({"array", "iterable", "list", "non-empty-array", "non-empty-list"})
_ITERABLES = frozenset(
    {"arrayaccess", "arrayiterator", "arrayobject", "generator", "iterator", "iteratoraggregate"}
    | {"traversable"}
)
_SCALARS = frozenset(
    {"bool", "boolean", "callable", "false", "float", "int", "integer", "mixed", "never", "null"}
    | {"object", "resource", "string", "true", "void"}
)
_TAG = re.compile(r"@(?:(phpstan|psalm)-)?([a-z-]+)[ \t]+([^\n]{1,500})")
_SYNONYMS = {
    "implements": "extends",
    "property-read": "property",
    "template-covariant": "template",
    "template-extends": "extends",
    "template-implements": "extends",
}
_TYPE_TOKEN = re.compile(r"\$?[\w\\-]+|\[\]|\S")
_CLOSERS = {"<": ">", "(": ")", "{": "}"}
_MAX_TYPE_DEPTH = 8


def tags_in(comment: str) -> Tags:
    """A comment's tags. Those for static analysers are more exact, and come first."""
    plain: Tags = {}
    exact: Tags = {}
    for tool, tag, text in _TAG.findall(comment):
        (exact if tool else plain).setdefault(_SYNONYMS.get(tag) or tag, []).append(text)
    return {tag: exact.get(tag, []) + plain.get(tag, []) for tag in (*plain, *exact)}


def tags_above(walk: PhpWalker, node: Node) -> Tags:
    """The tags of the `/** */` comment just before a node."""
    previous = node.prev_named_sibling
    is_doc = previous is not None and walk.starts_with(previous, b"/**")
    return tags_in(walk.text(previous).removesuffix("*/")) if is_doc else {}


def declare_templates(walk: PhpWalker, tags: Tags) -> list[Ref]:
    """Add a comment's type parameters to those of the frame."""
    variables: list[Ref] = []
    for name, *rest in filter(None, (text.split(None, 2) for text in tags.get("template", ()))):
        has_bound = len(rest) == 2 and rest[0] in ("of", "as")
        variables.append(walk.out.add(TypeVariable(type_in(walk, rest[1] if has_bound else ""))))
        walk.frame.templates = walk.frame.templates | {name: variables[-1]}
    return variables


def stated_type(walk: PhpWalker, declared: Node | None, documented: Sequence[str] = ()) -> Ref:
    """A type by its first tag, which may say more than PHP can, or else as it is declared."""
    texts = (*documented[:1], walk.text(declared))
    return walk.out.first_of(*[type_in(walk, each) for each in texts])


def type_in(walk: PhpWalker, text: str) -> Ref:
    """The type that a tag's text starts with. Declared types are a subset of these."""
    return _union(walk, deque(_TYPE_TOKEN.findall(text)), 0) if text else UNKNOWN


def _union(walk: PhpWalker, tokens: deque[str], depth: int) -> Ref:
    options = [_single(walk, tokens, depth)]
    while _take(tokens, "|") or _take(tokens, "&"):
        options.append(_single(walk, tokens, depth))
    return walk.out.either(options)


def _single(walk: PhpWalker, tokens: deque[str], depth: int) -> Ref:
    _take(tokens, "?")
    if not tokens or depth > _MAX_TYPE_DEPTH:
        return UNKNOWN
    if tokens[0] == "(":
        value = walk.out.either(_arguments(walk, tokens, depth))
    else:
        name, opener = tokens.popleft(), tokens[0] if tokens else ""
        if opener == "(" and name.lstrip("\\").lower() in ("callable", "closure"):
            parameters = [Parameter("", each) for each in _arguments(walk, tokens, depth)]
            returns = _single(walk, tokens, depth + 1) if _take(tokens, ":") else UNKNOWN
            return walk.out.function(parameters, returns)
        arguments = _arguments(walk, tokens, depth) if opener in ("<", "{") else []
        value = _named(walk, name, arguments if opener == "<" else [])
    while _take(tokens, "[]"):
        value = value and walk.out.builtin(ARRAY, value)
    return value


def _arguments(walk: PhpWalker, tokens: deque[str], depth: int) -> list[Ref]:
    closer, arguments = _CLOSERS[tokens.popleft()], []
    while tokens and not _take(tokens, closer):
        arguments.append(_union(walk, tokens, depth + 1))
        while tokens and tokens[0] != closer and tokens.popleft() != ",":
            if tokens and tokens[0] in _CLOSERS and depth < _MAX_TYPE_DEPTH:
                _arguments(walk, tokens, depth + 1)
    return arguments


def _named(walk: PhpWalker, name: str, arguments: list[Ref]) -> Ref:
    out, word = walk.out, name.lower()
    if name in walk.frame.templates:
        return walk.frame.templates[name]
    if word in _ARRAYS:
        return out.builtin(ARRAY, arguments[-1]) if arguments and arguments[-1] else UNKNOWN
    if word == "class-string":
        return out.add(TypeOf(arguments[0])) if arguments else UNKNOWN
    is_name = name == "$this" or name.replace("\\", "_").isidentifier()
    if word in _SCALARS or not is_name:
        return UNKNOWN
    if walk.full_name(name).lower() in _ITERABLES:
        arguments = arguments[1:2] or arguments
    return out.instance(walk.class_named(name), arguments)


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens) and tokens[0] == token and bool(tokens.popleft())
