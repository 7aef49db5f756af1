"""Ruby's variables, calls and blocks."""

from dataclasses import replace

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Function,
    Item,
    ParameterOf,
    Receiver,
    Ref,
    Super,
    Tuple,
    TypeOf,
)
from ..._facts.model import MENTIONS, NONE, Parameter, Signature
from ..walker import first_line
from .constants import ON_CLASS, ConstantWalker, operands

BLOCK = "&block"
"""A block is passed as a keyword argument of this name."""

# A literal collection is typed by its first few items; the rest are only searched for calls.
_ITEMS_TYPED = 8
_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_GIVE_RECEIVER = frozenset({"clone", "dup", "freeze", "itself", "presence", "tap"})
_YIELD_RECEIVER = frozenset({"tap", "then", "yield_self"})
_SENDERS = frozenset({"__send__", "public_send", "send", "try"})
_CHANGE_SELF = frozenset({"class_eval", "class_exec", "instance_eval", "instance_exec"})
_PSEUDO_VARIABLES = frozenset({"__dir__", "__FILE__", "__LINE__", "__method__", "block_given?"})


class ExpressionWalker(ConstantWalker):
    def bind_variable(self, name: str, value: Ref, at: int) -> None:
        scope = self.place.variables.get(name, self.scope)
        self.place.variables[name] = scope
        self.out.bind(scope, name, value, at, self.branch_end, spaces=VALUE)

    def literal(self, node: Node | None) -> str:
        """The text of a symbol, or of a string with nothing interpolated."""
        if node is not None and node.type == "simple_symbol":
            return self.text(node)[1:]
        parts = operands(node) if node and node.type in ("string", "delimited_symbol") else []
        return self.text(parts[0]) if [p.type for p in parts] == ["string_content"] else ""

    def on_identifier(self, node: Node) -> Ref:
        name = self.text(node)
        if name in self.place.variables:
            return self.name(node, VALUE)
        return UNKNOWN if name in _PSEUDO_VARIABLES else self.call(node, None, name, None, None)

    def on_self(self, node: Node) -> Ref:
        return self.place.self_value

    def on_instance_variable(self, node: Node) -> Ref:
        place, name = self.place, self.text(node)
        if place.opening is None:
            return self.name(node, VALUE)
        if node.type == "class_variable":
            return self.out.member(place.opening.value, name, ON_CLASS)
        return self.out.member(place.self_value, name, place.self_space)

    on_class_variable = on_instance_variable

    def assign(self, target: Node | None, value: Ref, at: int) -> None:
        if target is not None:
            self.descend(lambda _, node: self._assign(node, value, at), target)

    def _assign(self, target: Node, value: Ref, at: int) -> None:
        kind = target.type
        if kind == "identifier":
            self.bind_variable(self.text(target), value, at)
        elif kind in ("instance_variable", "class_variable"):
            self._set_field(self.text(target), value, at)
        elif path := self.constant_path(target):
            self.declare_constant(self.full_names(path), value)
        elif kind in _LISTS:
            for position, part in enumerate(operands(target)):
                value = UNKNOWN if part.type in ("rest_assignment", "splat_parameter") else value
                self.assign(part, value and self.out.add(Item(value, position)), at)
        elif kind in ("rest_assignment", "splat_parameter"):
            self.assign(next(iter(operands(target)), None), UNKNOWN, at)
        elif kind in ("call", "element_reference") and (parts := operands(target)):
            name = self.text(parts[-1]) if kind == "call" else "[]"
            for part in parts[1:] if kind != "call" else ():
                self.visit(part)
            setter = self.method_of(parts[0], self.visit(parts[0]), f"{name}=")
            self.out.call(Call(setter), "", self.definition, first_line(target))
            if parts[0].type == "self" and kind == "call":
                self._set_field(f"@{name}", value, at)

    def _set_field(self, name: str, value: Ref, at: int) -> None:
        on_class = name.startswith("@@") or self.place.self_space == ON_CLASS
        scope, spaces = self.holder(on_class)
        # Any method may run last, so no assignment hides another.
        if value and scope != NONE:
            self.out.bind(scope, name, value, at, at, spaces=spaces)
        elif scope == NONE:
            self.out.bind(self.scope, name, value, at, self.branch_end, spaces=VALUE)

    def on_assignment(self, node: Node) -> Ref:
        target = node.child_by_field_name("left")
        if target is not None and target.type == "identifier":
            self.place.variables.setdefault(self.text(target), self.scope)
        value = self.visit(node.child_by_field_name("right"))
        self.assign(target, value, node.end_byte)
        return value

    def on_operator_assignment(self, node: Node) -> Ref:
        target = node.child_by_field_name("left")
        if target is None:
            return UNKNOWN
        if target.type == "identifier" and self.text(target) not in self.place.variables:
            self.bind_variable(self.text(target), UNKNOWN, node.start_byte)
        is_call = target.type in ("call", "element_reference")
        before, value = self.visit(target), self.visit(node.child_by_field_name("right"))
        if self.text(node.child_by_field_name("operator")) != "||=":
            return before
        if not is_call:
            is_local = target.type == "identifier"
            self.assign(target, self.out.either((value, is_local and before)), node.end_byte)
        return self.out.first_of(value, before)

    def on_call(self, node: Node) -> Ref:
        field = node.child_by_field_name
        method = field("method")
        name = self.text(method) or "call"
        return self.call(
            method or node, field("receiver"), name, field("arguments"), field("block")
        )

    def on_super(self, node: Node) -> Ref:
        return self.call(node, None, "super", None, None)

    def call(
        self, at: Node, receiver: Node | None, name: str, listed: Node | None, block: Node | None
    ) -> Ref:
        out, line, nodes = self.out, first_line(at), operands(listed)
        value = self.visit(receiver) if receiver else self.place.self_value
        if name == "class" and receiver:
            return value and out.add(TypeOf(value))
        if name in _SENDERS and nodes and self.literal(nodes[0]):
            name = self.literal(nodes.pop(0))
        callee, written = self._callee(at, receiver, value, name, nodes)
        if nodes and nodes[-1].type == "block_argument":
            block = nodes.pop()
        arguments = [self.visit(each) for each in nodes]
        ref, keywords = UNKNOWN, ()
        if block is not None:
            ref = callee and out.reserve()
            expected = ref and out.add(Expected(ref, len(arguments)))
            if name in _YIELD_RECEIVER:
                expected = self._function([Parameter("", value)], UNKNOWN)
            outer = self.place
            if name in _CHANGE_SELF:
                space = ON_CLASS if name.startswith("class") else METHOD
                self.place = replace(outer, self_value=value, self_space=space)
            arguments.append(self.descend(lambda _, each: self.block(each, expected), block))
            self.place, keywords = outer, (BLOCK,)
        result = out.call(
            Call(callee, tuple(arguments), keywords), written, self.definition, line, ref
        )
        return out.first_of(result, value) if name in _GIVE_RECEIVER else result

    def _callee(
        self, at: Node, receiver: Node | None, value: Ref, name: str, nodes: list[Node]
    ) -> tuple[Ref, str]:
        """What is called, and the name to list it under if that cannot be found."""
        out, place = self.out, self.place
        if at.type == "super":
            opening = place.opening
            if opening is None or not place.method:
                return UNKNOWN, name
            above = out.add(Super(out.add(Receiver(opening.whole))))
            return out.member(above, place.method, place.self_space), place.method
        if name == "new" and (receiver or place.self_space == ON_CLASS):
            return value, self.constant_path(receiver).rpartition("::")[2] or name
        if name == "method" and nodes and (named := self.literal(nodes[0])):
            found = self.method_of(receiver, value, named) if receiver else self.own_method(named)
            out.relate(MENTIONS, self.definition, found, first_line(at))
        if receiver is not None:
            return self.method_of(receiver, value, name), name
        if name in ("raise", "fail") and nodes and (path := self.constant_path(nodes[0])):
            return self.constant(path), path.rpartition("::")[2]
        return self.own_method(name), name

    def block(self, node: Node, expected: Ref) -> Ref:
        """A block or a lambda. `expected` is the function type that the callee yields to."""
        out = self.out
        if node.type == "block_argument":
            passed = next(iter(operands(node)), None)
            if not (name := self.literal(passed)):
                return self.visit(passed)
            method = out.member(expected and out.add(ParameterOf(expected, 0)), name, METHOD)
            result = out.call(Call(method), name, self.definition, first_line(node))
            return self._function([], result)
        outer = (self.scope, self.place, self.branch_end)
        self.scope, self.branch_end = out.scope(self.scope), node.end_byte
        self.place = replace(self.place, variables=self.place.variables.new_child())
        listed = node.child_by_field_name("parameters")
        if listed is None and expected:
            self._bind_implicit(node, expected)
        for position, each in enumerate(operands(listed)):
            self.parameter(each, expected and out.add(ParameterOf(expected, position)))
        body = node.child_by_field_name("body")
        if body is not None and node.type == "lambda":
            body = body.child_by_field_name("body")
        result = self.visit(body)
        self.scope, self.place, self.branch_end = outer
        return self._function([], result)

    def _bind_implicit(self, block: Node, expected: Ref) -> None:
        if block.type == "block":
            for name in ("_1", "it"):
                if name not in self.place.variables:
                    self.bind_variable(name, self.out.add(ParameterOf(expected, 0)), 0)

    def on_lambda(self, node: Node) -> Ref:
        return self.block(node, UNKNOWN)

    def _function(self, parameters: list[Parameter], result: Ref) -> Ref:
        return self.out.add(Function(self.out.signature(Signature(parameters, result))))

    def parameter(self, node: Node, value: Ref) -> Parameter:
        """Bind a parameter, which shadows any variable outside. Its default may give its type."""
        if node.type == "destructured_parameter":
            for each in operands(node):
                self.descend(lambda _, part: self.parameter(part, UNKNOWN).type, each)
            return Parameter(self.text(node))
        name = self.text(node if node.type == "identifier" else node.child_by_field_name("name"))
        default = node.child_by_field_name("value")
        variadic = node.type in ("splat_parameter", "hash_splat_parameter", "forward_parameter")
        value = self.out.first_of(UNKNOWN if variadic else value, self.visit(default))
        self.place.variables[name] = self.scope
        self.out.bind(self.scope, name, value, spaces=VALUE)
        return Parameter(name or self.text(node), value, default is not None, variadic)

    def on_yield(self, node: Node) -> Ref:
        nodes = [each for listed in operands(node) for each in operands(listed)]
        self.place.yields.append([self.visit(each) for each in nodes][:_ITEMS_TYPED])
        return self.place.block_result

    def on_element_reference(self, node: Node) -> Ref:
        parts = operands(node)
        values = [self.visit(each) for each in parts]
        self.visit(node.child_by_field_name("block"))
        if not parts or parts[-1].type == "range":
            return values[0] if values else UNKNOWN
        return self._operator(parts[0], values[0], "[]")

    def on_binary(self, node: Node) -> Ref:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        first, second = self.visit(left), self.visit(node.child_by_field_name("right"))
        symbol = self.text(operator)
        if symbol in ("&&", "and") or left is None:
            return second
        if symbol in ("||", "or"):
            return self.out.either((first, second))
        if symbol == "<<" and second and left.type in ("identifier", "instance_variable"):
            self._note_item(left, second)
        return self._operator(left, first, symbol)

    def _note_item(self, target: Node, item: Ref) -> None:
        """`items << x` says what an array holds, where it was last assigned a literal one."""
        name = self.text(target)
        if target.type == "identifier":
            scope = self.place.variables.get(name, NONE)
        else:
            scope = self.holder(self.place.self_space == ON_CLASS)[0]
        bindings = self.facts.scopes[scope].names.get(name) if scope != NONE else None
        if bindings and bindings[-1].value == self.out.builtin("Array"):
            bindings[-1].value = self.out.builtin("Array", item)

    def _operator(self, receiver: Node, value: Ref, symbol: str) -> Ref:
        method = self.method_of(receiver, value, symbol)
        return self.out.call(Call(method), "", self.definition, first_line(receiver))

    def _items(self, node: Node) -> list[Ref]:
        return [self.visit(each) for each in operands(node)][:_ITEMS_TYPED]

    def on_array(self, node: Node) -> Ref:
        items = self._items(node)
        array = self.out.builtin("Array", self.out.either(items))
        is_short = any(items) and len(items) < _ITEMS_TYPED
        if is_short and not any(each.type == "splat_argument" for each in node.named_children):
            return self.out.add(Tuple(tuple(items), array))
        return array

    on_right_assignment_list = on_array

    def on_hash(self, node: Node) -> Ref:
        return self.out.builtin("Hash", self.out.either(self._items(node)))

    def on_pair(self, node: Node) -> Ref:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if value is None and key is not None and key.type == "hash_key_symbol":
            return self.on_identifier(key)  # `{name:}` is short for `{name: name}`.
        self.visit(key)
        return self.visit(value)

    def on_string(self, node: Node) -> Ref:
        self.visit_children(node)
        return self.out.builtin("String")

    def on_comment(self, node: Node) -> None:
        """Nothing to read, and no children to look for."""

    on_string_content = on_simple_symbol = on_integer = on_undef = on_comment
