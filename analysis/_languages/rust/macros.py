"""Macro invocations. The grammar leaves their arguments as tokens, so they are parsed again."""

from collections.abc import Iterator
from itertools import groupby

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from ..._facts.expressions import UNKNOWN, Call, Ref
from ..walker import first_line
from .expressions import ExpressionWalker
from .imports import MACROS
from .paths import parts

MAX_MACRO_NESTING = 32
"""Each level parses all that is inside it again, so deeper ones are reported and not read."""

# Their arguments are text to be printed or compiled elsewhere, not code that runs here.
_QUOTING = frozenset(
    {"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"}
)
_MATCHING = frozenset({"matches", "assert_matches", "debug_assert_matches"})
# A file that redefines one of these nearly always does so only for itself.
_STANDARD = _MATCHING.union(
    ("assert", "assert_eq", "assert_ne", "debug_assert", "panic", "unreachable", "try", "vec"),
    ("format", "print", "println", "eprint", "eprintln", "write", "writeln", "dbg", "todo"),
)
_SEPARATORS = frozenset({",", ";", "=>", ":", "="})
_PARSER = get_parser("rust")


class MacroWalker(ExpressionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.macros: dict[str, list[tuple[Ref, int]]] = {}
        """The `macro_rules!` met so far, each with the byte at which it stops being visible."""
        self.imported_from: dict[str, str] = {}
        """For each name that a `use` brings in, the start of its path."""
        self._macro_depth = 0

    def reparsed(self, tokens: list[Node], before: bytes, after: bytes) -> Node | None:
        """The tokens' tree between two texts, at their own positions, if that is valid Rust."""
        if not tokens or tokens[0].start_byte < len(before):
            return None
        start = tokens[0].start_byte
        tree = _PARSER.parse(before + self.source[start : tokens[-1].end_byte] + b"\n" + after)
        root = tree.root_node_with_offset(start - len(before), (tokens[0].start_point[0], 0))
        return None if root is None or root.has_error else root

    def enter_macro(self) -> bool:
        if self._macro_depth >= MAX_MACRO_NESTING:
            self.out.problem(f"macros nested over {MAX_MACRO_NESTING} levels deep were not read")
            return False
        self._macro_depth += 1
        return True

    def leave_macro(self) -> None:
        self._macro_depth -= 1

    def invoke(self, node: Node) -> tuple[str, list[Node]]:
        """Record the use of a macro, and give its name and the tokens that hold code."""
        *path, name = self.segments(node.child_by_field_name("macro"))
        local = [] if path else self.macros.get(name, [])
        while local and local[-1][1] < node.start_byte:
            local.pop()
        crate = path[0] if path else self.imported_from.get(name, "")
        if local:
            callee = local[-1][0]
        elif crate or name not in _STANDARD:
            callee = self.out.member(self.module_named(MACROS, crate), name)
        else:
            callee = UNKNOWN
        self.out.call(Call(callee), f"{name}!", self.definition, first_line(node))
        tree = node.children[-1]
        return name, [] if name in _QUOTING else tree.children[1:-1]

    def on_macro_invocation(self, node: Node) -> Ref:
        name, tokens = self.invoke(node)
        values: list[Ref] = []
        if tokens and self.enter_macro():
            values = self._matching(tokens) if name in _MATCHING else self.read_arguments(tokens)
            self.leave_macro()
        first = values[0] if values else UNKNOWN
        match name:
            case "vec":
                return self.out.builtin("Vec", first)
            case "format":
                return self.out.builtin("String")
            case "try":
                return self.out.member(first, "_ok")
            case "ready" | "dbg" | "pin":
                return first
        return UNKNOWN

    def _expressions(self, tokens: list[Node]) -> list[Ref] | None:
        root = self.reparsed(tokens, b"[", b"];")
        return root and self.stored(parts(root.children[0].child(0)))

    def read_arguments(self, tokens: list[Node]) -> list[Ref]:
        """Read tokens as expressions, or as statements, or else in pieces that are expressions."""
        if (values := self._expressions(tokens)) is not None:
            return values
        root = self.reparsed(tokens, b"{", b"}")
        if root is not None and not any(each.type == "fn" for each in tokens):
            return [self.visit(root.children[0])]
        for piece in _pieces(tokens):
            groups = [each for each in piece if each.type == "token_tree"]
            if groups and self._expressions(piece) is None and self.enter_macro():
                for group in groups:
                    self.read_arguments(group.children[1:-1])
                self.leave_macro()
        return []

    def _matching(self, tokens: list[Node]) -> list[Ref]:
        """`matches!(value, pattern if guard)`."""
        commas = [n for n, each in enumerate(tokens) if each.type == ","] + [len(tokens)] * 2
        root = self.reparsed(tokens[commas[0] + 1 : commas[1]], b"match x{", b"=>0}")
        arms = root and root.children[0].child(0)
        subject = arms and self._expressions(tokens[: commas[0]])
        if not (arms and subject):
            return self.read_arguments(tokens)
        self.match_arms(arms, subject[0])
        return self.read_arguments(tokens[commas[1] + 1 :])


def _pieces(tokens: list[Node]) -> Iterator[list[Node]]:
    runs = groupby(tokens, key=lambda each: each.type in _SEPARATORS)
    return (list(run) for is_separator, run in runs if not is_separator)
