"""Go's expressions and statements: values, calls, local variables and their blocks."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Call, Function, Item, ParameterOf, Ref
from ..walker import first_line
from .routes import GinRoutes
from .types import TypeWalker, parts

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
_PREDECLARED = frozenset({
    "any", "append", "bool", "byte", "cap", "clear", "close", "complex", "complex64", "complex128",
    "copy", "delete", "error", "float32", "float64", "imag", "int", "int8", "int16", "int32",
    "int64", "len", "make", "max", "min", "new", "panic", "print", "println", "real", "recover",
    "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
})  # fmt: skip


class ExpressionWalker(TypeWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.routes = GinRoutes(self)

    def on_parenthesized_expression(self, node: Node) -> Ref:
        return self.out.first_of(*[self.visit(each) for each in parts(node)])

    on_literal_element = on_variadic_argument = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("operand"))
        receives = self.text(node.child_by_field_name("operator")) == "<-"
        return self.out.member(value, "_item") if receives else value

    def on_binary_expression(self, node: Node) -> Ref:
        # Long sums lean left, and are followed in a loop so that they do not count as nesting.
        steps: list[Node] = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            steps.append(left)
            left = left.child_by_field_name("left")
        values = [self.visit(left)]
        for step in reversed(steps):
            right = self.visit(step.child_by_field_name("right"))
            operator = self.text(step.child_by_field_name("operator"))
            if operator in _COMPARISONS:
                values = []
            elif operator not in ("<<", ">>"):
                values.append(right)
        return self.out.first_of(*values)

    def on_index_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("operand"))
        self.visit(node.child_by_field_name("index"))
        return self.out.member(value, "_item")

    def on_slice_expression(self, node: Node) -> Ref:
        values = [self.visit(each) for each in parts(node)]
        return values[0]

    def on_type_assertion_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("operand"))
        return self.type_of(node.child_by_field_name("type"))

    def on_composite_literal(self, node: Node) -> Ref:
        written = node.child_by_field_name("type")
        value = self.type_of(written)
        if written is not None and written.type in _NAMED_TYPES:
            named = written.child_by_field_name("type") or written
            self.out.call(Call(self.visit(named)), "", self.definition, first_line(node))
        self.visit(node.child_by_field_name("body"))
        return value

    def on_literal_value(self, node: Node) -> None:
        for element in parts(node):
            *keys, last = parts(element) if element.type == "keyed_element" else [element]
            for key in keys:
                self.visit(key)
            self.out.mention(self.visit(last), self.definition, first_line(last))

    def on_func_literal(self, node: Node) -> Ref:
        return self.out.add(Function(self.function(node, self.out.scope(self.scope))))

    def function(self, node: Node, scope: int) -> int:
        """Read a function whose body has the given scope, and give back its signature."""
        outer, self.scope = self.scope, scope
        type_parameters = self.declare_type_parameters(node.child_by_field_name("type_parameters"))
        # In `func(url url.URL)`, the type is not hidden by the parameter.
        body_scope = self.out.scope(scope)
        signature = self.signature(node, body_scope)
        signature.type_parameters = type_parameters
        self.scope = body_scope
        if body := node.child_by_field_name("body"):
            self.visit_children(body)
        self.scope = outer
        return self.out.signature(signature)

    def on_call_expression(self, node: Node) -> Ref:
        function, written = (
            node.child_by_field_name("function"),
            node.child_by_field_name("arguments"),
        )
        arguments, name = parts(written), self.last_name(function)
        if function is None or written is None:
            self.visit_children(node)
            return UNKNOWN
        built_in = function.type == "identifier" and name in _PREDECLARED
        if built_in and name in ("make", "new") and arguments and self.local(name) is None:
            for size in arguments[1:]:
                self.visit(size)
            return self.type_of(arguments[0])
        types = self.type_arguments(node.child_by_field_name("type_arguments"))
        if function.type == "index_expression":
            callee = self._instantiated(function.child_by_field_name("operand"))
            types = (self.type_of(function.child_by_field_name("index")),)
        else:
            callee = self.visit(function)
        if built_in:
            name = ""  # A call of a built-in is not worth listing as unresolved.
        call = Call(callee, tuple(map(self.visit, arguments)), type_arguments=types)
        value = self.out.call(call, name, self.definition, first_line(written))
        self.routes.read_call(value, call, arguments)
        return value

    def _instantiated(self, node: Node | None) -> Ref:
        """What `f[x]` calls: an item of the collection `f`, or else the generic function."""
        value = self.visit(node)
        return self.out.first_of(self.out.member(value, "_item"), value)

    def on_type_conversion_expression(self, node: Node) -> Ref:
        written, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        argument = self.visit(operand)
        if written is None or written.type != "generic_type":
            return self.type_of(written)
        # The grammar reads the call `f[T](x)` as a conversion.
        callee = self._instantiated(written.child_by_field_name("type"))
        types = self.type_arguments(written.child_by_field_name("type_arguments"))
        call = Call(callee, (argument,), type_arguments=types)
        return self.out.call(call, self.last_name(written), self.definition, first_line(node))

    def on_block(self, node: Node) -> None:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.visit_children(node)
        self.scope = outer

    on_if_statement = on_for_statement = on_expression_switch_statement = on_block
    on_expression_case = on_default_case = on_communication_case = on_block

    def on_type_switch_statement(self, node: Node) -> None:
        outer = self.scope
        around = self.scope = self.out.scope(outer)
        self.visit(node.child_by_field_name("initializer"))
        subject = self.visit(node.child_by_field_name("value"))
        alias = self.text(node.child_by_field_name("alias"))
        for case in parts(node):
            if case.type not in ("type_case", "default_case"):
                continue
            listed = [each for each in case.children_by_field_name("type") if each.is_named]
            types = [self.type_of(each) for each in listed]
            self.scope = self.out.scope(around)
            if alias:
                self.out.bind(self.scope, alias, types[0] if len(types) == 1 else subject)
            for each in parts(case)[len(listed) :]:
                self.visit(each)
            self.scope = around
        self.scope = outer

    def on_short_var_declaration(self, node: Node) -> None:
        names, right = parts(node.child_by_field_name("left")), node.child_by_field_name("right")
        written = parts(right) if right and right.type == "expression_list" else [right]
        self._declare_all(node, names, self.values([w for w in written if w], len(names)))

    on_receive_statement = on_short_var_declaration

    def on_assignment_statement(self, node: Node) -> None:
        self.visit(node.child_by_field_name("left"))
        self.values(parts(node.child_by_field_name("right")), 0)

    def on_return_statement(self, node: Node) -> None:
        for listed in parts(node):
            self.values(parts(listed), 0)

    def on_range_clause(self, node: Node) -> None:
        out, subject = self.out, self.visit(node.child_by_field_name("right"))
        yields = out.add(ParameterOf(subject, 0))
        values = [
            out.first_of(out.member(subject, member), out.add(ParameterOf(yields, position)))
            for position, member in enumerate(("_first", "_second"))
        ]
        self._declare_all(node, parts(node.child_by_field_name("left")), values)

    def _declare_all(self, node: Node, names: list[Node], values: list[Ref]) -> None:
        if not any(each.type == ":=" for each in node.children):
            for each in names:
                self.visit(each)
            return
        declared = self.facts.scopes[self.scope].names
        for name, value in zip(map(self.text, names), values, strict=False):
            if name not in declared:  # Otherwise `:=` only assigns, and the type stays.
                self.out.bind(self.scope, name, value, node.end_byte)

    def values(self, nodes: list[Node], count: int) -> list[Ref]:
        """What `count` variables get from some expressions, or from one with several results."""
        values = [self.visit(each) for each in nodes]
        for node, value in zip(nodes, values, strict=True):
            self.out.mention(value, self.definition, first_line(node))
        if not count:
            return []
        is_call = len(nodes) == 1 and nodes[0].type.startswith(("call", "type_conversion"))
        if is_call and count > 1:
            return [self.out.add(Item(values[0], position)) for position in range(count)]
        # A variable can be given another function later, so it stands for no particular one.
        return [self.out.instance(each) for each in values] + [UNKNOWN] * (count - len(values))
