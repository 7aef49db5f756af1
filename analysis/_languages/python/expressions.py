"""Python's expressions, and the names that patterns and conditions bind."""

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    UNKNOWN,
    Call,
    Expected,
    Function,
    Item,
    Name,
    ParameterOf,
    Receiver,
    Ref,
    Super,
    Tuple,
    TypeOf,
    TypeVariable,
    Without,
)
from ..._facts.model import NONE, Parameter, Signature
from ..walker import last_line
from .annotations import AnnotationWalker, operands

# A literal collection is typed by its first few items; the rest are only searched for calls.
_ITEMS_TYPED = 8
_UNPACKING = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_STARRED = frozenset({"list_splat", "dictionary_splat", "list_splat_pattern"})


class ExpressionWalker(AnnotationWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.class_members = NONE
        """While directly in a class body: the scope of its members."""
        self.outer_scope = 0
        """The scope that nested functions see, which is never a class body."""
        self.receiver: tuple[str, int] | None = None
        """Inside a method: the name of `self` and the scope of its members."""
        self.rebound: dict[str, int] = {}
        """Names declared `global` or `nonlocal`, and the scopes they belong to."""
        self.constants: dict[str, Ref] = {}
        """`self`, for as long as nothing rebinds it. It then needs no look-up."""
        self.results: list[Ref] = []
        self.yields: list[Ref] = []
        self.sent: Ref = UNKNOWN
        """What a `yield` evaluates to, by the generator's annotation."""
        self._narrowed_attributes: set[str] = set()

    def bind(
        self, name: str, value: Ref, at: int, spaces: int = ANY, declared: bool = False
    ) -> None:
        bind = self.out.bind
        self.constants.pop(name, None)
        if name in self.rebound:
            bind(self.rebound[name], name, value, at, at)
            return
        for scope in (self.scope, self.class_members):
            if scope != NONE:
                bind(scope, name, value, at, self.branch_end, spaces=spaces, declared=declared)

    def assign(self, target: Node, value: Ref, at: int, declared: bool = False) -> None:
        self.descend(lambda _, node: self._assign(node, value, at, declared), target)

    def _assign(self, target: Node, value: Ref, at: int, declared: bool) -> None:
        kind = target.type
        if kind == "identifier":
            self.bind(self.text(target), value, at, declared=declared)
        elif kind in _UNPACKING:
            element = self.element(value)
            parts = operands(target)
            behind_star = 0
            for position, part in enumerate(parts):
                behind_star = len(parts) if part.type in _STARRED else behind_star
                item = value and self.out.add(Item(value, position - behind_star))
                self.assign(part, self.out.first_of(item, element), at)
        elif kind in _STARRED or kind in ("parenthesized_expression", "as_pattern_target"):
            for part in operands(target):
                self.assign(part, UNKNOWN if kind in _STARRED else value, at)
        elif kind == "attribute":
            owner, name = target.named_children[0], self.text(target.named_children[-1])
            if self.receiver and self.text(owner) == self.receiver[0]:
                # Any method may run last, so no assignment to an attribute hides another.
                self.out.bind(self.receiver[1], name, value, at, at, declared=declared)
            else:
                self.visit(owner)
        else:
            self.visit_children(target)

    def element(self, iterable: Ref, asynchronous: bool = False) -> Ref:
        start, step = ("__aiter__", "__anext__") if asynchronous else ("__iter__", "__next__")
        return self.out.result_of(self.out.result_of(iterable, start), step)

    def narrow(self, condition: Node | None, holds: bool, at: int, until: int) -> None:
        """Record what `isinstance` says between two positions, if a condition holds or fails."""
        pending = [(condition, holds)] if condition else []
        while pending:
            node, holds = pending.pop()
            if node.type in ("parenthesized_expression", "not_operator"):
                pending += [
                    (part, holds != (node.type == "not_operator")) for part in operands(node)
                ]
            elif node.type == "boolean_operator":
                if self.text(node.child_by_field_name("operator")) == ("and" if holds else "or"):
                    pending += [(part, holds) for part in operands(node)]
            elif node.type == "call" and self.text(node.child(0)) == "isinstance":
                arguments = operands(node.named_children[-1])
                if len(arguments) == 2 and arguments[1].type != "call":
                    subject, type_ = arguments[0], self.annotation(arguments[1])
                    if not holds and subject.type == "identifier":
                        type_ = self.out.add(Without(self.name(subject), type_))
                    if holds or subject.type == "identifier":
                        self.narrow_to(subject, type_, at, until)

    def narrow_to(self, subject: Node, type_: Ref, at: int, until: int) -> None:
        if subject.type == "attribute":
            self._narrowed_attributes.add(self.text(subject))
        elif subject.type != "identifier":
            return
        self.constants.pop(self.text(subject), None)
        self.out.bind(self.scope, self.text(subject), type_, at, until, narrows=True)

    def on_identifier(self, node: Node) -> Ref:
        start = node.start_byte
        name = self.source[start : node.end_byte].decode()
        return self.constants.get(name) or self.out.add(Name(name, self.scope, start))

    def on_attribute(self, node: Node) -> Ref:
        parts = node.named_children
        owner, name = self.visit(parts[0]), self.text(parts[-1])
        if name == "__class__":
            return owner and self.out.add(TypeOf(owner))
        member = self.out.member(owner, name)
        if self._narrowed_attributes and self.text(node) in self._narrowed_attributes:
            return self.out.first_of(self.name(node), member)
        return member

    def on_call(self, node: Node) -> Ref:
        parts = node.named_children
        function, listed = parts[0], parts[-1]
        if function.type == "list_splat":  # The grammar reads `*f()` as a call of `*f`.
            function = function.named_children[-1]
        callee = self._callee(function)
        named = function.named_children[0] if function.type == "subscript" else function
        name = self.last_name(named)
        nodes = operands(listed) if listed.type == "argument_list" else [listed]
        ref = UNKNOWN
        arguments: list[Ref] = []
        named_arguments: dict[str, Ref] = {}
        spread = False
        for argument in nodes:
            keyword, kind = "", argument.type
            if kind == "keyword_argument":
                keyword, argument = self.text(argument.child(0)), argument.named_children[-1]
                kind = argument.type
            if kind == "lambda" and callee:
                ref = ref or self.out.reserve()
                expected = self.out.add(Expected(ref, len(arguments) + len(named_arguments)))
                value = self.descend(lambda _, n, e=expected: self._lambda(n, e), argument)
            else:
                value = self.visit(argument)
            if kind in _STARRED:
                spread = True
            elif keyword:
                named_arguments[keyword] = value
            else:
                arguments.append(value)
        values = (*arguments, *named_arguments.values())
        call = Call(callee, values, tuple(named_arguments), (), spread)
        self.facts.has_computed_import |= name in ("import_module", "__import__")
        if name == "super" and function.type == "identifier":
            own = arguments[0] if arguments else self.own_class
            return own and self.out.add(Super(self.out.add(Receiver(own))))
        if self.receiver and name == self.receiver[0] == "cls":
            # `cls()` makes whichever subclass the method was called on, so it is no sure call.
            for possible in (callee, self.out.member(callee, "__init__")):
                self.out.mention(possible, self.definition, last_line(function))
            return self.out.instance(callee)
        ref = self.out.call(call, name, self.definition, last_line(function), ref)
        if name in ("type", "cast", "TypeVar"):
            return self._special_form(name, function, nodes, arguments) or ref
        return ref

    def _callee(self, function: Node) -> Ref:
        if function.type == "subscript":
            name = self.last_name(function.named_children[0])
            if name[:1].isupper() and not name.isupper():  # `Box[int]()`, not `HANDLERS[key]()`
                return self.out.add(TypeOf(self.annotation(function)))
        return self.visit(function)

    def _special_form(self, name: str, function: Node, nodes: list[Node], values: list[Ref]) -> Ref:
        if name == "type" and function.type == "identifier" and len(nodes) == len(values) == 1:
            return self.out.add(TypeOf(values[0]))
        if name == "cast" and len(nodes) == 2 and nodes[0].type != "call":
            return self.annotation(nodes[0])
        if name == "TypeVar":
            bounds = [n.named_children[-1] for n in nodes if self.text(n).startswith("bound")]
            return self.out.add(TypeVariable(self.annotation(bounds[0]) if bounds else UNKNOWN))
        return UNKNOWN

    def on_lambda(self, node: Node) -> Ref:
        return self._lambda(node, UNKNOWN)

    def _lambda(self, node: Node, expected: Ref) -> Ref:
        listed = node.child_by_field_name("parameters")
        parameters = self.parameters(listed)
        outside = self.enter(self.out.scope(self.outer_scope, deferred=True, hoists=True))
        for position, parameter in enumerate(parameters):
            value = expected and self.out.add(ParameterOf(expected, position))
            self.out.bind(self.scope, parameter.name, value)
        result = self.visit(node.child_by_field_name("body"))
        self.leave(outside)
        return self.out.add(Function(self.out.signature(Signature(parameters, result))))

    def enter(self, scope: int) -> tuple[int, int, int, dict[str, int]]:
        outside = (self.scope, self.outer_scope, self.class_members, self.rebound)
        self.scope, self.outer_scope, self.class_members, self.rebound = scope, scope, NONE, {}
        return outside

    def leave(self, outside: tuple[int, int, int, dict[str, int]]) -> None:
        self.scope, self.outer_scope, self.class_members, self.rebound = outside

    def parameters(self, listed: Node | None) -> list[Parameter]:
        parameters: list[Parameter] = []
        for node in operands(listed) if listed else ():
            if node.type.endswith("_separator"):
                continue
            plain = node.type in ("identifier", "list_splat_pattern", "dictionary_splat_pattern")
            written = self.text(node if plain or not node.child_count else node.child(0))
            default = None if plain else node.child_by_field_name("value")
            self.out.mention(self.visit(default), self.definition, last_line(node))
            type_ = UNKNOWN if plain else self.annotation(node.child_by_field_name("type"))
            name = written.lstrip("* ")
            self.constants.pop(name, None)
            parameters.append(Parameter(name, type_, default is not None, name != written))
        return parameters

    def on_subscript(self, node: Node) -> Ref:
        parts = operands(node)
        value, index = self.visit(parts[0]), parts[-1]
        for part in parts[1:]:
            self.visit(part)
        if not value or index.type == "slice":
            return value
        item = self.out.result_of(value, "__getitem__")
        if index.type == "integer" and (digit := self.text(index)).isdecimal() and len(digit) == 1:
            return self.out.first_of(self.out.add(Item(value, int(digit))), item)
        return item

    def _items(self, node: Node) -> list[Ref]:
        items = [self.visit(child) for child in operands(node)]
        for item in items:
            self.out.mention(item, self.definition, last_line(node))
        return items

    def on_list(self, node: Node) -> Ref:
        return self.out.builtin(node.type, self.out.either(self._items(node)[:_ITEMS_TYPED]))

    on_set = on_list

    def on_tuple(self, node: Node) -> Ref:
        items = self._items(node)
        if not any(items):
            return UNKNOWN
        any_item = self.out.builtin("tuple", self.out.either(items[:_ITEMS_TYPED]))
        if len(items) > _ITEMS_TYPED or any(each.type in _STARRED for each in node.named_children):
            return any_item
        return self.out.add(Tuple(tuple(items), any_item))

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> Ref:
        values = [self.visit(child) for child in node.named_children]
        return self.out.builtin("dict", UNKNOWN, self.out.either(values[:_ITEMS_TYPED]))

    def on_pair(self, node: Node) -> Ref:
        value = self._items(node)[-1]
        # A table of named functions or classes says which may be called, but never which is.
        return value if node.named_children[-1].type in ("call", "list", "dictionary") else UNKNOWN

    def on_list_comprehension(self, node: Node) -> Ref:
        body, *clauses = operands(node)
        outside = self.enter(self.scope)
        for clause in clauses:
            parts = operands(clause)
            if clause.type == "for_in_clause" and len(parts) > 1:
                element = self.element(self.visit(parts[-1]), clause.children[0].type == "async")
                # A scope for each clause lets the body, which stands first, see all their names.
                self.enter(self.out.scope(self.scope))
                self.assign(parts[0], element, 0)
            else:
                self.visit(clause)
                self.narrow(parts[0] if parts else None, True, body.start_byte, body.end_byte)
        value = self.visit(body)
        self.leave(outside)
        if node.type == "dictionary_comprehension":
            return self.out.builtin("dict", UNKNOWN, value)
        return self.out.builtin(
            "_Iterator" if node.type == "generator_expression" else "list", value
        )

    on_set_comprehension = on_dictionary_comprehension = on_list_comprehension
    on_generator_expression = on_list_comprehension

    def on_parenthesized_expression(self, node: Node) -> Ref:
        return self.out.either([self.visit(child) for child in node.named_children])

    on_await = on_parenthesized_expression

    def on_boolean_operator(self, node: Node) -> Ref:
        parts = operands(node)
        both = self.text(node.child_by_field_name("operator")) == "and"
        left = self.visit(parts[0])
        self.narrow(parts[0], both, parts[-1].start_byte, parts[-1].end_byte)
        right = self.visit(parts[-1])
        return right if both else self.out.either((left, right))

    def on_conditional_expression(self, node: Node) -> Ref:
        parts = operands(node)
        values = [self.visit(part) for part in parts]
        self.narrow(parts[1], True, parts[0].start_byte, parts[0].end_byte)
        return self.out.either(values[::2])

    def on_named_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("value"))
        self.assign(node.named_children[0], value, node.end_byte)
        return value

    def on_yield(self, node: Node) -> Ref:
        value = self.on_parenthesized_expression(node)
        delegates = node.child_count > 1 and node.children[1].type == "from"
        self.yields.append(self.element(value) if delegates else value)
        return UNKNOWN if delegates else self.sent

    def on_string(self, node: Node) -> Ref:
        if self.source[node.start_byte] not in b"\"'":  # Only a prefix allows interpolations.
            self.visit_children(node)
        return UNKNOWN
