"""Swift's statements, conditions and patterns."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Item, Ref
from .expressions import ExpressionWalker
from .types import child_of_type, parts


def payload_name(case: str, position: int) -> str:
    """The member of an enum that holds one associated value of one of its cases."""
    return f"{case}.{position}"


class StatementWalker(ExpressionWalker):
    def on_statements(self, node: Node) -> Ref:
        """A block has the value of its last statement, which may be a `return`."""
        expected, contents = self.expected_of(node), parts(node)
        outer, value = self.enter_block(), UNKNOWN
        for each in contents:
            value = self.visit_expecting(each, expected if len(contents) == 1 else UNKNOWN)
        self.scope = outer
        return value

    def on_control_transfer_statement(self, node: Node) -> Ref:
        values = [self.visit_expecting(each, self.returns) for each in parts(node)]
        return values[-1] if values else UNKNOWN

    def on_guard_statement(self, node: Node) -> None:
        self.visit(child_of_type(node, "statements"))
        self._conditions(node)

    def on_if_statement(self, node: Node) -> None:
        outer = self.enter_block()
        self._conditions(node)
        for each in parts(node):
            if each.type == "else":
                self.scope = outer
            elif each.type in ("statements", "if_statement"):
                self.visit(each)
        self.scope = outer

    on_while_statement = on_if_statement

    def _conditions(self, node: Node) -> None:
        """The grammar lays all the clauses out flat, as the statement's own children."""
        clause: list[Node] = []
        depth = 0
        for each in node.children[1:]:
            if each.type in ("{", "else"):
                break
            depth += (each.type == "(") - (each.type == ")")
            if each.type == "," and not depth:
                self._condition(clause)
                clause = []
            elif not each.is_extra:
                clause.append(each)
        self._condition(clause)

    def _condition(self, clause: list[Node]) -> None:
        if not clause or clause[0].type not in ("case", "value_binding_pattern"):
            for each in clause:
                self.visit(each)
            return
        split = next((n for n, each in enumerate(clause) if each.type == "="), len(clause))
        pattern, given = clause[:split], [each for each in clause[split:] if each.is_named]
        if split == len(clause):  # `if let x` unwraps the `x` that is already there.
            given = [each for each in pattern if each.type == "simple_identifier"]
        value = self.out.first_of(*[self.visit(each) for each in given])
        if pattern[-1].type == "type_annotation":
            value = self.type_in(pattern.pop())
        self.bind_pattern(pattern, value, clause[-1].end_byte)

    def bind_pattern(self, nodes: list[Node], value: Ref, at: int = 0, binds: bool = False) -> None:
        """Bind the names in a pattern, given as its tokens. `binds` is set under `let` or `var`."""
        binds = binds or any(each.type == "value_binding_pattern" for each in nodes)
        kinds = [each.type for each in nodes]
        inner = [each for each in nodes if each.type == "pattern"]
        names = [
            self.word(each)
            for each in nodes[: _index(kinds, "(")]
            if each.type == "simple_identifier"
        ]
        if "as" in kinds:
            value = self.type(nodes[-1])
        for position, each in enumerate(inner):
            item = value
            if names and names[-1] != "some":
                item = self.out.member(value, payload_name(names[-1], position), VALUE)
            elif "(" in kinds and len(inner) > 1:
                item = value and self.out.add(Item(value, position))
            self.descend(lambda _, n, v=item: self.bind_pattern(n.children, v, at, binds), each)
        if binds and len(names) == 1 and not inner and "." not in kinds:
            self.bind_variable(names[0], value, at)
        for each in nodes:
            if each.type.endswith("_expression"):
                self.visit(each)

    def bind_variable(self, name: str, value: Ref, at: int) -> None:
        self.out.bind(self.scope, name, value, at, spaces=VALUE)

    def on_for_statement(self, node: Node) -> None:
        collection, item = node.child_by_field_name("collection"), node.child_by_field_name("item")
        element = self.out.member(self.visit(collection), "_element")
        outer = self.enter_block()
        if item is not None:
            self.bind_pattern(item.children, element, binds=True)
        self.visit(child_of_type(node, "where_clause"))
        self.visit(child_of_type(node, "statements"))
        self.scope = outer

    def on_switch_statement(self, node: Node) -> None:
        subject = self.visit(node.child_by_field_name("expr"))
        for entry in parts(node):
            if entry.type == "switch_entry":
                self._matched_block(entry, subject)

    def on_catch_block(self, node: Node) -> None:
        outer = self.enter_block()
        self.bind_variable("error", self.out.builtin("Error"), 0)
        self._matched_block(node, self.out.builtin("Error"))
        self.scope = outer

    def _matched_block(self, node: Node, subject: Ref) -> None:
        outer = self.enter_block()
        for each in parts(node):
            if each.type in ("switch_pattern", "pattern"):
                self.bind_pattern(each.children, subject)
            else:
                self.visit(each)
        self.scope = outer


def _index(items: list[str], wanted: str) -> int:
    return items.index(wanted) if wanted in items else len(items)
