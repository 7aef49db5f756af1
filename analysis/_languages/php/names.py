"""PHP's names, which a file resolves by itself, and its types as declared or as documented."""

import re
from collections import deque
from dataclasses import dataclass, field

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    Function,
    ModuleNamed,
    Name,
    Receiver,
    Record,
    Ref,
    TypeOf,
    TypeVariable,
    Wildcard,
)
from ..._facts.model import END, Parameter, Signature
from ..walker import Walker
from .imports import SYMBOLS

ARRAY = "arrayobject"
"""The prelude's class that stands for arrays too."""
NAMES = ("name", "qualified_name", "relative_name")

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


@dataclass
class OwnClass:
    """The class that the walk is in."""

    value: Ref
    members: int
    is_trait: bool
    parent: Ref = UNKNOWN
    assigned: dict[str, list[Ref]] = field(default_factory=dict)
    """What its methods store in each property."""


class NameWalker(Walker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        out = self.out
        self.facts.namespaces[SYMBOLS] = self.facts.namespaces[""] = 0
        self._everywhere = out.scope()
        out.open(self._everywhere, out.add(Wildcard(out.add(ModuleNamed(SYMBOLS)))))
        self._own = out.add(Record(0))
        self._symbols: dict[tuple[str, int], Ref] = {}
        self.scope = out.scope()
        self.namespace = ""
        self.aliases: dict[tuple[int, str], str] = {}
        """What `use` brings in, by space and lower-case name."""
        self.templates: dict[str, Ref] = {}
        self.own_class: OwnClass | None = None

    def in_namespace(self, name: str) -> str:
        return f"{self.namespace}\\{name}" if self.namespace else name

    def symbol(self, full_name: str, space: int) -> Ref:
        """This file's, or the one that Composer would load, or else the nearest of that name."""
        out, key = self.out, (full_name.lower(), space)
        if key not in self._symbols:
            file = out.add(ModuleNamed(f"\\{full_name}")) if space == TYPE else UNKNOWN
            anywhere = out.add(Name(key[0], self._everywhere, END, space))
            own, loaded = out.member(self._own, *key), out.member(file, *key)
            self._symbols[key] = out.first_of(own, loaded, anywhere)
        return self._symbols[key]

    def full_name(self, written: str) -> str:
        head, separator, rest = written.partition("\\")
        if separator and head.lower() in ("", "namespace"):
            return self.in_namespace(rest) if head else rest
        alias = self.aliases.get((TYPE, head.lower()))
        return alias + separator + rest if alias else self.in_namespace(written)

    def class_named(self, written: str) -> Ref:
        own, word = self.own_class, written.lower()
        if word not in ("parent", "self", "static", "$this"):
            return self.symbol(self.full_name(written), TYPE)
        if own is None:
            return UNKNOWN
        if word == "parent":
            return own.parent
        if word == "self" and not own.is_trait:
            return own.value
        return self.out.add(TypeOf(self.out.add(Receiver(own.value))))

    def function_named(self, written: str) -> Ref:
        """Unlike a class, a function that its namespace lacks is looked for at the top."""
        if "\\" in written:
            return self.symbol(self.full_name(written), METHOD)
        if alias := self.aliases.get((METHOD, written.lower())):
            return self.symbol(alias, METHOD)
        names = (self.in_namespace(written), written)
        return self.out.first_of(*(self.symbol(name, METHOD) for name in names))

    def declared_type(self, node: Node | None) -> Ref:
        return UNKNOWN if node is None else self.documented_type(self.text(node))

    def documented_type(self, text: str) -> Ref:
        """The type that a tag's text starts with. Declared types are a subset of these."""
        return self._union(deque(_TYPE_TOKEN.findall(text)), 0)

    def _union(self, tokens: deque[str], depth: int) -> Ref:
        options = [self._single(tokens, depth)]
        while _take(tokens, "|") or _take(tokens, "&"):
            options.append(self._single(tokens, depth))
        return self.out.either(options)

    def _single(self, tokens: deque[str], depth: int) -> Ref:
        out = self.out
        _take(tokens, "?")
        if not tokens or depth > _MAX_TYPE_DEPTH:
            return UNKNOWN
        if tokens[0] == "(":
            value = out.either(self._arguments(tokens, depth))
        else:
            name = tokens.popleft()
            is_callable = name.lstrip("\\").lower() in ("callable", "closure")
            opener = tokens[0] if tokens else ""
            has_arguments = opener in ("<", "{") or (opener == "(" and is_callable)
            arguments = self._arguments(tokens, depth) if has_arguments else []
            if opener == "(" and is_callable:
                returns = self._single(tokens, depth + 1) if _take(tokens, ":") else UNKNOWN
                signature = Signature([Parameter("", each) for each in arguments], returns)
                return out.add(Function(out.signature(signature)))
            value = self._named(name, arguments if opener == "<" else [])
        while _take(tokens, "[]"):
            value = value and out.builtin(ARRAY, value)
        return value

    def _arguments(self, tokens: deque[str], depth: int) -> list[Ref]:
        closer, arguments = _CLOSERS[tokens.popleft()], []
        while tokens and not _take(tokens, closer):
            arguments.append(self._union(tokens, depth + 1))
            while tokens and tokens[0] != closer and tokens.popleft() != ",":
                if tokens and tokens[0] in _CLOSERS and depth < _MAX_TYPE_DEPTH:
                    self._arguments(tokens, depth + 1)
        return arguments

    def _named(self, name: str, arguments: list[Ref]) -> Ref:
        out, word = self.out, name.lower()
        if name in self.templates:
            return self.templates[name]
        if word in _ARRAYS:
            return out.builtin(ARRAY, arguments[-1]) if arguments and arguments[-1] else UNKNOWN
        if word == "class-string":
            return out.add(TypeOf(arguments[0])) if arguments else UNKNOWN
        is_name = name == "$this" or name.replace("\\", "_").isidentifier()
        if word in _SCALARS or not is_name:
            return UNKNOWN
        if self.full_name(name).lower() in _ITERABLES:
            arguments = arguments[1:2] or arguments
        return out.instance(self.class_named(name), arguments)

    def declare_templates(self, tags: dict[str, list[str]]) -> list[Ref]:
        """Add a comment's type parameters to those in force. The caller restores `templates`."""
        variables: list[Ref] = []
        written = tags.get("template", [])
        self.templates = dict(self.templates) if written else self.templates
        for name, *rest in filter(None, (text.split(None, 2) for text in written)):
            has_bound = len(rest) == 2 and rest[0] in ("of", "as")
            bound = self.documented_type(rest[1]) if has_bound else UNKNOWN
            self.templates[name] = self.out.add(TypeVariable(bound))
            variables.append(self.templates[name])
        return variables

    def doc_comment(self, node: Node) -> str:
        """The `/** */` comment just before a node."""
        previous = node.prev_named_sibling
        is_doc = previous is not None and self.source.startswith(b"/**", previous.start_byte)
        return self.text(previous).removesuffix("*/") if is_doc else ""


def tags_of(comment: str) -> dict[str, list[str]]:
    """The text after each tag of a PHPDoc comment. Those for static analysers are more exact."""
    plain: dict[str, list[str]] = {}
    exact: dict[str, list[str]] = {}
    for tool, tag, text in _TAG.findall(comment):
        (exact if tool else plain).setdefault(_SYNONYMS.get(tag) or tag, []).append(text)
    return {tag: exact.get(tag, []) + plain.get(tag, []) for tag in (*plain, *exact)}


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens) and tokens[0] == token and bool(tokens.popleft())


def operands(node: Node | None) -> list[Node]:
    """A node's named children, without the comments among them."""
    children = node.named_children if node else ()
    return [child for child in children if not child.is_extra or child.is_error]
