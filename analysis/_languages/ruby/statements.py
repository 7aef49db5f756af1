"""Ruby's control flow and `require`, and the file as a whole."""

import posixpath
import re

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, ModuleNamed, Ref, Wildcard
from ..._facts.model import NONE, FileFacts, Import
from ..walker import comment_text, first_line, last_line, parse
from .constants import PRELUDE_NAME, operands
from .definitions import DefinitionWalker, without_directives

_LOADERS = frozenset({"autoload", "load", "require", "require_dependency", "require_relative"})
_TYPE_TESTS = frozenset({"instance_of?", "is_a?", "kind_of?"})
# While a path is worked out, this stands for the file's own folder.
_HERE = "\0"
_MAX_PATH_DEPTH = 8
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_IS_MAIN = re.compile(rb"__FILE__ == \$|\$(?:0|PROGRAM_NAME) == __FILE__")


def extract(text: str, path: str) -> FileFacts:
    walker = RubyWalker(text, path == PRELUDE_NAME)
    return walker.extract(parse("ruby", walker.source))


class RubyWalker(DefinitionWalker):
    def extract(self, root: Node) -> FileFacts:
        self.facts.doc = self._opening_comment(root)
        self.facts.is_script = self.source.startswith(b"#!") or bool(_IS_MAIN.search(self.source))
        return super().extract(root)

    def on_program(self, node: Node) -> None:
        self.visit_children(node)
        self.close_classes()
        out, definitions = self.out, self.facts.definitions
        self.facts.exports = [d.name for d in definitions if d.exported and d.parent == NONE]
        for opening in self.openings.values():
            # By custom, including a module extends the class with the module's `ClassMethods`.
            if methods := self.openings.get(f"{opening.name}::ClassMethods"):
                out.open(opening.statics, out.instance(methods.value))

    def _opening_comment(self, program: Node) -> str:
        """The first comment that says something, unless it belongs to the code just below it."""
        lines: list[str] = []
        end = 0
        for child in program.named_children:
            is_adjacent = first_line(child) == end + 1
            if child.type != "comment" and is_adjacent:
                return ""
            if child.type != "comment" or (lines and not is_adjacent):
                break
            if line := without_directives(comment_text(self.text(child))):
                lines.append(line)
            end = last_line(child)
        return "\n".join(lines)

    def on_call(self, node: Node) -> Ref:
        field = node.child_by_field_name
        name, nodes = self.text(field("method")), operands(field("arguments"))
        if name in _LOADERS and nodes and (field("receiver") is None or name == "autoload"):
            if self._require(node, name, nodes):
                return UNKNOWN
        elif name == "include" and self.place.opening is None and field("receiver") is None:
            for each in filter(None, map(self.constant_path, nodes)):
                self.out.open(self.scope, self.out.instance(self.constant(each)))
        return super().on_call(node)

    def _require(self, node: Node, how: str, nodes: list[Node]) -> bool:
        out, path = self.out, self._path(nodes[-1])
        if how == "autoload" and len(nodes) == 1 and path and self.place.nesting:
            path = _underscored(f"{self.place.nesting[-1]}::{path}")  # As Active Support has it.
        if not path:
            self.facts.has_computed_import |= how != "load"  # Many a method has that name.
            return False
        if how == "require_relative" or path.startswith(_HERE):
            relative = posixpath.normpath(path.replace(_HERE, "."))
            source = relative if relative.startswith("../") else f"./{relative}"
            module = out.add(ModuleNamed(f"./{relative}"))
        else:
            source, module = path, out.add(ModuleNamed(f"/{path}"))
        names = [self.literal(nodes[0])] if how == "autoload" else []
        self.facts.imports.append(Import(source, names, first_line(node), [module]))
        if how != "autoload":
            out.open(self.outside, out.add(Wildcard(module)))
        return True

    def _path(self, node: Node, depth: int = 0) -> str:
        """A path made of literals, `__dir__`, `__FILE__` and File's methods. Otherwise empty."""
        if depth > _MAX_PATH_DEPTH:
            return ""
        if node.type in ("string_content", "simple_symbol", "identifier"):
            own = {"__dir__": _HERE, "__FILE__": f"{_HERE}/file"}
            text = self.text(node)
            return own.get(text, "") if node.type == "identifier" else text.removeprefix(":")
        field = node.child_by_field_name
        is_call = node.type == "call" and self.constant_path(field("receiver")).endswith("File")
        parts = [
            self._path(p, depth + 1) for p in operands(field("arguments") if is_call else node)
        ]
        if not (parts and all(parts)):
            return ""
        if not is_call:
            return "".join(parts) if node.type in ("string", "interpolation", "binary") else ""
        method = self.text(field("method"))
        if method == "dirname":
            return f"{parts[0]}/.."
        return "/".join({"join": parts, "expand_path": parts[::-1]}.get(method, ()))

    def on_body_statement(self, node: Node) -> Ref:
        """Statements give the value of the last, or of a `rescue` or `else` clause."""
        last, alternatives = UNKNOWN, []
        for child in node.named_children:
            value = self.visit(child)
            if child.type in ("rescue", "else"):
                alternatives.append(value)
            elif child.type != "ensure" and not child.is_extra:
                last = value
        return self.out.either([last, *alternatives])

    on_block_body = on_begin = on_parenthesized_statements = on_body_statement

    def on_then(self, node: Node) -> Ref:
        outer, self.branch_end = self.branch_end, node.end_byte
        value = self.on_body_statement(node)
        self.branch_end = outer
        return value

    on_else = on_do = on_then

    def on_if(self, node: Node) -> Ref:
        field = node.child_by_field_name
        condition, body = field("condition"), field("consequence")
        self.visit(condition)
        if node.type != "unless":
            self._narrow(condition, body)
        return self.out.either([self.visit(body), self.visit(field("alternative"))])

    on_elsif = on_unless = on_conditional = on_if

    def on_if_modifier(self, node: Node) -> Ref:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        outer, self.branch_end = self.branch_end, node.end_byte
        value = self.visit(body)
        self.branch_end = outer
        self.visit(condition)
        if node.type == "if_modifier":
            self._narrow(condition, body)
        return value

    on_unless_modifier = on_while_modifier = on_until_modifier = on_if_modifier

    def _narrow(self, condition: Node | None, body: Node | None) -> None:
        if condition is not None and condition.type == "call":
            field = condition.child_by_field_name
            if self.text(field("method")) in _TYPE_TESTS:
                self._narrow_to(field("receiver"), operands(field("arguments")), body)

    def _narrow_to(self, subject: Node | None, classes: list[Node], body: Node | None) -> None:
        name = self.text(subject) if subject and subject.type == "identifier" else ""
        paths = [self.constant_path(each) for each in classes]
        if body is not None and name in self.place.variables and paths and all(paths):
            # `when LIMIT` compares with a value, which says nothing of the subject's class.
            named = [each for each in paths if not each.rpartition("::")[2].isupper()]
            value = self.out.either([self.out.instance(self.constant(each)) for each in named])
            scope, span = self.place.variables[name], (body.start_byte, body.end_byte)
            if named:
                self.out.bind(scope, name, value, *span, spaces=VALUE, narrows=True)

    def on_case(self, node: Node) -> Ref:
        subject, values = node.child_by_field_name("value"), []
        self.visit(subject)
        for clause in operands(node):
            if clause.type in ("when", "in_clause"):
                patterns = clause.children_by_field_name("pattern")
                body = clause.child_by_field_name("body")
                for pattern in patterns:
                    handler = (
                        RubyWalker._pattern if clause.type == "in_clause" else RubyWalker.visit
                    )
                    self.descend(handler, pattern)
                self.visit(clause.child_by_field_name("guard"))
                classes = [p for each in patterns if each.type == "pattern" for p in operands(each)]
                self._narrow_to(subject, classes, body)
                values.append(self.visit(body))
            elif clause.type == "else":
                values.append(self.visit(clause))
        return self.out.either(values)

    on_case_match = on_case

    def on_match_pattern(self, node: Node) -> None:
        self.visit(node.child_by_field_name("value"))
        if pattern := node.child_by_field_name("pattern"):
            self.descend(RubyWalker._pattern, pattern)

    on_test_pattern = on_match_pattern

    def _pattern(self, node: Node) -> Ref:
        """Bind what a pattern captures, and give the type that it matches."""
        parts = operands(node)
        if path := self.constant_path(node):
            return self.out.instance(self.constant(path))
        if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
            self.bind_variable(self.text(node).rstrip(": "), UNKNOWN, node.end_byte)
        elif node.type == "as_pattern" and len(parts) == 2:
            self.assign(parts[1], self.descend(RubyWalker._pattern, parts[0]), node.end_byte)
        elif node.type.endswith("_reference_pattern"):
            self.visit_children(node)
        else:
            for part in parts:
                self.descend(RubyWalker._pattern, part)
        return UNKNOWN

    def on_rescue(self, node: Node) -> Ref:
        field = node.child_by_field_name
        caught = [self.out.instance(self.visit(each)) for each in operands(field("exceptions"))]
        outer, self.branch_end = self.branch_end, node.end_byte
        for variable in operands(field("variable")):
            self.assign(variable, self.out.either(caught), variable.end_byte)
        value = self.visit(field("body"))
        self.branch_end = outer
        return value

    def on_for(self, node: Node) -> None:
        field = node.child_by_field_name
        items = [self.visit(each) for each in operands(field("value"))]
        item = self.out.result_of(self.out.either(items), "first")
        self.assign(field("pattern"), item, (field("value") or node).end_byte)
        self.visit(field("body"))

    def on_return(self, node: Node) -> None:
        for listed in operands(node):
            values = operands(listed)
            value = self.visit(values[0]) if len(values) == 1 else self.on_array(listed)
            self.place.results.append(value)


def _underscored(constant: str) -> str:
    return _WORD_START.sub("_", constant.replace("::", "/")).lower()
