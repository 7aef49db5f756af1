"""Functions of every form, and the patterns that bind their parameters and other variables."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Function,
    Item,
    ParameterOf,
    Receiver,
    Ref,
    Super,
)
from ..._facts.model import NONE, Parameter, Signature
from ..walker import first_line, last_line
from . import jsdoc
from .annotations import AnnotationWalker
from .scopes import (
    ELEMENT,
    Frame,
    Hint,
    Receiving,
    first_operand,
    keywords,
    operands,
)

Binder = Callable[[Node, Ref], None]
"""Takes a name in a pattern, or another target of an assignment, and its value."""

_PROTOTYPED = re.compile(
    r"(?<![\w$.])([\w$]+)\.prototype(?:(?:\.[\w$]+)?\s*=[^=]|,)|inherits\(([\w$]+),", re.ASCII
)
_WORD = re.compile(r"[\w$]")
_ASSIGNS_TO_THIS = re.compile(rb"\bthis\.[\w$]+ ?=[^=]")
_PROPERTY_MARKS = frozenset({"accessibility_modifier", "override_modifier", "readonly"})


class FunctionWalker(AnnotationWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        found = _PROTOTYPED.findall(text) if not typed and "prototype" in text else ()
        self._prototyped = {name for names in found for name in names}
        self._overloaded: set[int] = set()

    def define(self, node: Node, kind: str, hint: Hint, decorators: Sequence[Node] = ()) -> int:
        whole = hint.whole or node
        body = node.child_by_field_name("body") or node.child_by_field_name("value")
        top = min([whole, *decorators], key=lambda each: each.start_byte)
        start = max([whole.start_byte, *(each.end_byte for each in decorators)])
        header = self.source[start : body.start_byte if body else node.end_byte].decode()
        index = self.out.define(
            hint.name,
            kind,
            hint.role,
            parent=self.definition,
            scope=self.block if hint.scope == NONE else hint.scope,
            lines=(first_line(top), last_line(node)),
            header=header.rstrip("; \t\r\n"),
            doc=jsdoc.prose(self.comment_above(top)),
            qualifier=".".join(filter(None, (self.qualifier, hint.qualifier))),
        )
        self.facts.definitions[index].owner = hint.owner
        return index

    def decorate(self, decorators: Sequence[Node]) -> list[str]:
        """Record the calls that decorators make, and give their names."""
        names: list[str] = []
        for node in filter(None, map(first_operand, decorators)):
            value, named = self.visit(node), node.child_by_field_name("function") or node
            name = self.text(named) if named.type in ("identifier", "member_expression") else ""
            if node.type != "call_expression":
                self.out.call(
                    Call(value), name.rpartition(".")[2], self.definition, last_line(node)
                )
            if name and "(" not in name:
                names.append(name)
        return names

    def documented(self, whole: Node | None) -> dict[str, str]:
        """The types that JSDoc gives to a JavaScript declaration."""
        if self.typed or whole is None or not self._follows_block_comment(whole):
            return {}
        return jsdoc.types_in(self.comment_above(whole))

    def _follows_block_comment(self, node: Node) -> bool:
        # Asking the tree for a sibling is slow, and most declarations have no comment.
        return self.source[max(0, node.start_byte - 80) : node.start_byte].rstrip().endswith(b"*/")

    def on_function_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        value = self.function(node, self.hint(node)._replace(name=name))
        bindings = self.facts.scopes[self.block].names.get(name)
        expressions = self.facts.expressions
        if not (bindings and expressions[bindings[-1].value] == expressions[value]):
            self.declare(name, value, VALUE if self.typed else ANY)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_function_expression(self, node: Node) -> Ref:
        hint, own_name = self.hint(node), self.field_text(node, "name")
        if not own_name:
            return self.function(node, hint)
        outside = self.enter()
        value = self.function(node, hint if hint.name else hint._replace(name=own_name))
        self.declare(own_name, value)
        self.leave(outside)
        return value

    on_generator_function = on_function_expression

    def on_arrow_function(self, node: Node) -> Ref:
        return self.function(node, self.hint(node))

    def function(self, node: Node, hint: Hint, decorators: Sequence[Node] = ()) -> Ref:
        """Read a function. With a name it is a definition, and otherwise a lambda."""
        around = (self.definition, self.receiving, self.qualifier)
        if hint.this or node.type != "arrow_function":
            self.receiving = hint.this or Receiving()
        if not _WORD.search(hint.name):
            value = self.out.add(Function(self._signature(node, hint)))
        elif self._is_constructor(node, hint):
            value = self._constructor_function(node, hint)
        else:
            index = self.definition = self.define(node, "function", hint, decorators)
            self.qualifier = ""
            definition = self.facts.definitions[index]
            definition.decorators += self.decorate(decorators)
            signature = self._signature(node, hint)
            if node.child_by_field_name("body") is None:
                self._overloaded.add(index)
                definition.signatures.append(signature)
            elif index not in self._overloaded:  # Callers see the overloads alone.
                definition.signatures.append(signature)
            value = self.out.add(Defined(index))
        self.definition, self.receiving, self.qualifier = around
        return value

    def _is_constructor(self, node: Node, hint: Hint) -> bool:
        if self.typed or hint.role != "function" or node.type == "arrow_function":
            return False
        return hint.name in self._prototyped or bool(
            hint.name[0].isupper()
            and _ASSIGNS_TO_THIS.search(self.source, node.start_byte, node.end_byte)
        )

    def _constructor_function(self, node: Node, hint: Hint) -> Ref:
        out = self.out
        self.definition = self.define(node, "class", hint._replace(role="class"))
        self.qualifier = ""
        definition, cls = self.facts.definitions[self.definition], out.add(Defined(self.definition))
        definition.members, definition.statics = out.scope(), out.scope()
        this = out.add(Receiver(cls))
        self.receiving = Receiving(this, definition.members, out.add(Super(this)))
        constructor = out.add(Function(self._signature(node, hint)))
        self.declare("constructor", constructor, VALUE, definition.members)
        return cls

    def _signature(self, node: Node, hint: Hint) -> int:
        """Read the parameters and the body."""
        out, body = self.out, node.child_by_field_name("body")
        if body is None:
            return self.bodiless_signature(node)
        outside, around = self.enter(deferred=True), (self.frame, self.branch_end)
        frame = self.frame = Frame(self.block)
        self.branch_end = node.end_byte
        tags = self.documented(hint.whole or (node if hint.name else None))
        expected = hint.expected or self.documented_type(tags.get("@type", ""))
        if "@this" in tags:
            self.receiving = Receiving(self.documented_type(tags["@this"]))
        variables = self.type_parameters(node)
        parameters = self._parameters(node, expected, tags)
        declared, text = self.return_type(node, parameters)
        declared = declared or self.documented_type(tags.get("@return", ""))
        marks = keywords(node)
        frame.expected = declared or (expected and out.add(Call(expected, spread=True)))
        if "async" in marks:
            frame.expected = self.awaited(frame.expected)
        if body.type == "statement_block":
            self.visit_children(body)
        else:
            frame.results.append(self.expecting(body, frame.expected))
        returns = declared if text or declared else self._evident_result(marks)
        self.frame, self.branch_end = around
        self.leave(outside)
        return out.signature(Signature(parameters, returns, variables, text))

    def _evident_result(self, marks: set[str]) -> Ref:
        out = self.out
        if "*" in marks:
            return out.builtin("Iterator", out.either(self.frame.yields))
        result = out.either(self.frame.results)
        return out.builtin("Promise", self.awaited(result)) if "async" in marks else result

    def _parameters(self, function: Node, expected: Ref, tags: dict[str, str]) -> list[Parameter]:
        out, only = self.out, function.child_by_field_name("parameter")
        parameters: list[Parameter] = []
        for node in [only] if only else operands(function.child_by_field_name("parameters")):
            parameter, value = self.parameter(node)
            if parameter.name == "this":
                self.receiving = self.receiving._replace(this=value)
                continue
            pattern = (
                node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
            )
            default = node.child_by_field_name("value") or node.child_by_field_name("right")
            if parameter.name in tags:
                value = parameter.type = self.documented_type(tags[parameter.name])
            given = self.expecting(default, value)
            out.mention(given, self.definition, first_line(node))
            if not value and node.child_by_field_name("type") is None:
                passed = expected and out.add(ParameterOf(expected, len(parameters)))
                value = out.first_of(passed, given)
            if parameter.variadic and not self.typed:
                value = out.builtin("Array", value)
            self.bind_pattern(pattern, value, self._bind_parameter)
            if node.child_count > 1 and self.typed:
                self._parameter_property(node, parameter.name, value)
            parameters.append(parameter)
        return parameters

    def _bind_parameter(self, name: Node, value: Ref) -> None:
        self.out.bind(self.block, self.text(name), value, spaces=VALUE, declared=self.typed)

    def _parameter_property(self, node: Node, name: str, value: Ref) -> None:
        parts = node.children
        self.decorate([each for each in parts if each.type == "decorator"])
        if self.receiving.members != NONE and any(each.type in _PROPERTY_MARKS for each in parts):
            self.declare(name, value, VALUE, self.receiving.members)

    def bind_pattern(self, pattern: Node | None, value: Ref, bind: Binder) -> None:
        if pattern is None:
            return
        if pattern.type == "identifier":
            bind(pattern, value)
        else:
            self.descend(lambda _, node: self._destructure(node, value, bind), pattern)

    def _destructure(self, pattern: Node, value: Ref, bind: Binder) -> None:
        out, kind = self.out, pattern.type
        if kind == "object_pattern":
            for part in operands(pattern):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                rest = part.type == "rest_pattern"
                member = value if rest else out.member(value, self.property_name(key), VALUE)
                self.bind_pattern(part.child_by_field_name("value") or part, member, bind)
        elif kind == "array_pattern":
            position, element = 0, out.member(value, ELEMENT)
            for part in pattern.children:
                position += part.type == ","
                if part.is_named and not part.is_extra:
                    item = value and out.first_of(out.add(Item(value, position)), element)
                    self.bind_pattern(part, value if part.type == "rest_pattern" else item, bind)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.expecting(pattern.child_by_field_name("right"), value)
            out.mention(default, self.definition, first_line(pattern))
            self.bind_pattern(pattern.child_by_field_name("left"), value, bind)
        elif kind == "rest_pattern":
            self.bind_pattern(first_operand(pattern), value, bind)
        else:
            bind(pattern, value)

    def on_return_statement(self, node: Node) -> None:
        value = self.expecting(first_operand(node), self.frame.expected)
        self.frame.results.append(value)
        self.out.mention(value, self.definition, first_line(node))

    def on_yield_expression(self, node: Node) -> Ref:
        value = self.visit(first_operand(node))
        self.frame.yields.append(
            self.out.member(value, ELEMENT) if "*" in keywords(node) else value
        )
        return UNKNOWN
