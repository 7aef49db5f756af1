"""Ruby's classes, modules and methods, and the calls in a class body that define more."""

import re
from dataclasses import replace
from itertools import zip_longest

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    Builtin,
    Call,
    Defined,
    Function,
    Ref,
    TypeVariable,
)
from ..._facts.model import END, MENTIONS, Base, Extension, Parameter, Signature
from ..walker import first_line, last_line
from .constants import Opening, Place, operands
from .expressions import BLOCK, ExpressionWalker

_CLASS_MAKERS = {
    "Class.new": "class",
    "Data.define": "struct",
    "Module.new": "module",
    "Struct.new": "struct",
}
_NOT_CONTENT = ("class", "module", "comment")
_YARD_PARAMETER = re.compile(r"@param +(?:(\w+):? +\[([^\[\]\n]*)\]|\[([^\[\]\n]*)\] +(\w+))")
_YARD_RETURN = re.compile(r"@return +\[([^\[\]\n]*)\]")
_DIRECTIVE = re.compile(
    r"^(?:!.*|-\*-.*|(?:frozen_string_literal|encoding|coding|typed|rubocop): ?\S.*|:nodoc:.*"
    r"|=begin.*|=end|--|\+\+)$\n?",
    re.MULTILINE,
)
_CALLBACKS = ("after_", "around_", "before_", "helper_method", "validate")


class DefinitionWalker(ExpressionWalker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text, is_prelude)
        self.openings: dict[str, Opening] = {}

    def doc_of(self, node: Node) -> str:
        parent = node.parent
        if parent and parent.type == "argument_list" and parent.parent:  # `private def name`
            node, parent = parent.parent, parent.parent.parent
        # The comments above a body's first statement stand outside the body.
        if parent and parent.type == "body_statement" and node.prev_named_sibling is None:
            node = parent
        return without_directives(self.comment_above(node))

    def on_class(self, node: Node) -> None:
        path = self.constant_path(node.child_by_field_name("name"))
        parent = next(iter(operands(node.child_by_field_name("superclass"))), None)
        self._open(node, path, node.type, parent, node.child_by_field_name("body"))

    on_module = on_class

    def on_assignment(self, node: Node) -> Ref:
        path = self.constant_path(node.child_by_field_name("left"))
        right = node.child_by_field_name("right")
        if path and right and self._class_role(right):
            return self._make_class(node, right, path)
        if self.is_prelude and self.place.opening and self.text(right) == "type_parameter":
            variable = self.out.add(TypeVariable())
            self.facts.definitions[self.definition].type_parameters.append(variable)
            self.declare_constant(self.full_names(path), variable)
            return UNKNOWN
        return super().on_assignment(node)

    def _class_role(self, node: Node) -> str:
        receiver = node.child_by_field_name("receiver") if node.type == "call" else None
        path = self.constant_path(receiver).removeprefix("::")
        return path and _CLASS_MAKERS.get(
            f"{path}.{self.text(node.child_by_field_name('method'))}", ""
        )

    def _make_class(self, whole: Node, call: Node, path: str) -> Ref:
        role, block = self._class_role(call), call.child_by_field_name("block")
        arguments = operands(call.child_by_field_name("arguments"))
        parent = arguments[0] if arguments and role == "class" else None
        opening = self._open(whole, path, role, parent, block and block.child_by_field_name("body"))
        for name in filter(None, map(self.literal, arguments if role == "struct" else ())):
            self.out.bind(opening.members, name, UNKNOWN, spaces=METHOD)
        return opening.value

    def _open(
        self, node: Node, path: str, role: str, parent: Node | None, body: Node | None
    ) -> Opening:
        out, around = self.out, self.place
        names = self.full_names(path) if path else [f"#{node.start_byte}"]
        superclass = self._supertype(parent)
        opening = self.openings.get(names[0])
        if opening is None:
            opening = self.openings[names[0]] = self._define_class(node, path, names[0], role, body)
        else:
            self.facts.definitions[opening.definition].spans.append(_lines(node))
        if superclass and parent:
            opening.mixins.insert(0, Base(superclass, first_line(parent)))
        # A module that only encloses others is opened by many files, and says nothing of itself.
        content = [each.type for each in operands(body)]
        is_wrapper = content and not parent and all(each in _NOT_CONTENT for each in content)
        if path and not is_wrapper and names[0] not in self.facts.scopes[0].names:
            self.declare_constant(names, opening.value)
        saved = (self.scope, self.definition, self.branch_end)
        is_keyword = node.type in ("class", "module")
        self.place = Place(
            (*around.nesting, names[0]) if is_keyword else around.nesting,
            opening,
            *self.receiver(opening, on_class=True),
        )
        if not is_keyword:
            self.place.variables = around.variables.new_child()
        self.scope, self.definition, self.branch_end = (
            out.scope(self.scope),
            opening.definition,
            END,
        )
        self.visit(body)
        self.place, (self.scope, self.definition, self.branch_end) = around, saved
        return opening

    def _supertype(self, node: Node | None) -> Ref:
        if path := self.constant_path(node):
            return self.out.instance(self.constant(path, inherited=False))
        if self.is_prelude and node is not None:  # `Enumerable[T]`
            base, argument = (self.constant(self.text(p), inherited=False) for p in operands(node))
            return self.out.instance(base, [argument])
        self.visit(node)
        return UNKNOWN

    def _define_class(
        self, node: Node, path: str, full_name: str, role: str, body: Node | None
    ) -> Opening:
        out = self.out
        qualifier, _, name = path.removeprefix("::").rpartition("::")
        index = out.define(
            name or "class",
            "class",
            role,
            parent=self.definition,
            scope=self.scope,
            lines=_lines(node),
            header=self.header(node, body).partition("\n")[0].partition(";")[0],
            doc=self.doc_of(node),
            qualifier=qualifier.replace("::", "."),
        )
        definition = self.facts.definitions[index]
        definition.members, definition.statics = out.scope(), out.scope()
        definition.hidden, definition.exported = not path, bool(path)
        value = out.add(Defined(index))
        whole = out.first_of(out.member(self.project_constants, full_name, TYPE), value)
        return Opening(
            full_name, index, value, whole, definition.members, definition.statics, role == "module"
        )

    def close_classes(self) -> None:
        """Join each opening to the others of its class, now that all it holds is known."""
        out, scopes = self.out, self.facts.scopes
        for opening in self.openings.values():
            definition = self.facts.definitions[opening.definition]
            bases = opening.mixins[::-1]  # The latest mixin is searched first, the superclass last.
            definition.bases = bases
            for name, bindings in scopes[opening.members].names.items():
                if opening.prepended and bindings[-1].spaces & METHOD:
                    before = [out.member(each, name, METHOD) for each in opening.prepended[::-1]]
                    bindings[-1].value = out.first_of(*before, bindings[-1].value)
            if self.is_prelude or opening.name not in scopes[0].names:
                continue
            whole = out.instance(opening.whole)
            definition.bases = [Base(whole, definition.spans[0][0], ""), *bases]
            core = out.instance(out.add(Builtin(opening.name)))
            unlinked = [Base(each.type, each.line, "") for each in bases]
            extension = Extension(
                definition.name,
                out.either((whole, core)),
                opening.members,
                opening.statics,
                unlinked,
            )
            self.facts.extensions.append(extension)

    def on_singleton_class(self, node: Node) -> None:
        around, opening = self.place, self._opening_of(node.child_by_field_name("value"))
        self.place = Place(around.nesting, opening, defines_singletons=True)
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.visit(node.child_by_field_name("body"))
        self.place, self.scope = around, outer

    def _opening_of(self, node: Node | None) -> Opening | None:
        """The class that `def X.name` or `class << X` adds to, if this file opens it."""
        opening, path = self.place.opening, self.constant_path(node)
        if node is not None and node.type == "self":
            return opening
        if opening and path and f"::{opening.name}".endswith(f"::{path}"):
            return opening
        return self.openings.get(self.full_names(path)[0]) if path else None

    def on_method(self, node: Node) -> Ref:
        self._method(node, self.text(node.child_by_field_name("name")), node)
        return UNKNOWN

    def on_singleton_method(self, node: Node) -> None:
        around, opening = self.place, self._opening_of(node.child_by_field_name("object"))
        self.place = Place(around.nesting, opening, defines_singletons=True)
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.on_method(node)
        self.place, self.scope = around, outer

    def _method(self, node: Node, name: str, code: Node) -> None:
        """`code` holds the parameters and the body: the `def` itself or a block."""
        out, around, field = self.out, self.place, code.child_by_field_name
        opening, on_class = around.opening, around.defines_singletons
        if not name:
            return
        holder, spaces = self.holder(on_class)
        role = "class method" if on_class else "constructor" if name == "initialize" else "method"
        doc, last = self.doc_of(node), field("parameters") or field("name")
        index = out.define(
            name,
            "function",
            role if opening else "function",
            parent=opening.definition if opening else self.definition,
            scope=holder if opening else self.scope,
            lines=_lines(node),
            header=self.source[node.start_byte : last.end_byte].decode() if last else "",
            doc=doc,
        )
        definition, value = self.facts.definitions[index], out.add(Defined(index))
        definition.exported = self.scope == self.facts.namespaces[""]
        out.bind(holder if opening else self.scope, name, value, node.start_byte, spaces=spaces)
        if opening and opening.exposes_functions:
            out.bind(opening.statics, name, value, spaces=spaces)
        saved = (self.scope, self.definition, self.branch_end)
        self.scope, self.definition, self.branch_end = out.scope(self.scope), index, END
        self.place = Place(around.nesting, opening, method=name)
        self.place.block_result = out.add(TypeVariable())
        if opening:
            self.place.self_value, self.place.self_space = self.receiver(opening, on_class)
        if code is not node:
            self.place.variables = around.variables.new_child()
        definition.signatures.append(out.signature(self._signature(code, doc)))
        self.place, (self.scope, self.definition, self.branch_end) = around, saved

    def _signature(self, code: Node, doc: str) -> Signature:
        out, place = self.out, self.place
        types = {a or d: b or c for a, b, c, d in _YARD_PARAMETER.findall(doc)}
        parameters: list[Parameter] = []
        for each in operands(code.child_by_field_name("parameters")):
            name = self.text(each.child_by_field_name("name") or each)
            parameter = self.parameter(each, self.documented_type(types.get(name, "")))
            if each.type != "block_parameter":
                parameters.append(parameter)
        place.results.append(self.visit(code.child_by_field_name("body")))
        if place.yields:
            yielded = [
                Parameter("", out.either(each))
                for each in zip_longest(*place.yields, fillvalue=UNKNOWN)
            ]
            block = out.add(Function(out.signature(Signature(yielded, place.block_result))))
            parameters.append(Parameter(BLOCK, block, optional=True))
        stated = "".join(_YARD_RETURN.findall(doc)[:1])
        returns = out.first_of(self.documented_type(stated), out.either(place.results))
        return Signature(parameters, returns, return_text=stated)

    def on_alias(self, node: Node) -> None:
        names = [self.literal(each) or self.text(each) for each in operands(node)]
        if len(names) == 2:
            self._alias(*names)

    def _alias(self, name: str, old: str) -> None:
        opening, on_class = self.place.opening, self.place.defines_singletons
        scope, spaces = self.holder(on_class)
        if opening is not None:
            known = self.facts.scopes[scope].names.get(old)
            receiver, space = self.receiver(opening, on_class)
            value = known[-1].value if known else self.out.member(receiver, old, space)
            self.out.bind(scope, name, value, spaces=spaces)

    def on_call(self, node: Node) -> Ref:
        if self._class_role(node) and node.child_by_field_name("block"):
            return self._make_class(node, node, "")
        field, place = node.child_by_field_name, self.place
        if field("receiver") is not None or place.method or place.opening is None:
            return super().on_call(node)
        name, nodes, block = (
            self.text(field("method")),
            operands(field("arguments")),
            field("block"),
        )
        if self._define_by_call(node, place.opening, name, nodes):
            return UNKNOWN
        if block is None:
            return super().on_call(node)
        if name == "define_method" and nodes and self.literal(nodes[0]):
            self._method(node, self.literal(nodes[0]), block)
        elif name == "class_methods":
            self.place = replace(place, defines_singletons=True)
            self.visit(block.child_by_field_name("body"))
        else:
            super().on_call(node)
        self.place = place
        return UNKNOWN

    def _define_by_call(self, node: Node, opening: Opening, name: str, nodes: list[Node]) -> bool:
        """Follow a call in a class body that adds to the class. True if it does nothing else."""
        symbols = [each for each in map(self.literal, nodes) if each]
        if name in ("include", "prepend", "extend"):
            for each in reversed(nodes):
                self._mix_in(opening, name, each)
        elif name in ("attr", "attr_accessor", "attr_reader"):
            for symbol in symbols:
                self._reader(node, opening, symbol)
        elif name == "alias_method" and len(symbols) == 2:
            self._alias(*symbols)
        elif name == "module_function" and not nodes:
            opening.exposes_functions = True
        elif name in ("delegate", "def_delegators", "def_delegator"):
            self._delegate(opening, name, nodes, symbols)
        else:
            if name.startswith(_CALLBACKS) and not name.startswith("validates"):
                for symbol in symbols:
                    method = self.out.member(self.out.instance(opening.value), symbol, METHOD)
                    self.out.relate(MENTIONS, self.definition, method, first_line(node))
            return name == "attr_writer"
        return True

    def _mix_in(self, opening: Opening, how: str, node: Node) -> None:
        out, module = self.out, self._supertype(node)
        if not module:
            return  # `extend self` needs nothing: a module's methods are found through it anyway.
        on_class = how == "extend" or self.place.defines_singletons
        if how == "include" and not on_class:
            opening.mixins.append(Base(module, first_line(node)))
            return
        # These come before every ancestor, so the class's own `super` does not reach them.
        self.facts.scopes[opening.statics if on_class else opening.members].opens.insert(0, module)
        opening.prepended += [] if on_class else [module]
        out.relate("inherits", opening.definition, self.visit(node), first_line(node))

    def _reader(self, node: Node, opening: Opening, name: str) -> None:
        """An attribute's reader is a method with no node, like a field in other languages."""
        out, on_class = self.out, self.place.defines_singletons
        scope, spaces = self.holder(on_class)
        index = out.define(
            name,
            "attribute",
            "attribute",
            parent=opening.definition,
            scope=scope,
            lines=_lines(node),
        )
        definition = self.facts.definitions[index]
        definition.hidden = True
        receiver, space = self.receiver(opening, on_class)
        stated = self.documented_type("".join(_YARD_RETURN.findall(self.doc_of(node))[:1]))
        returns = out.first_of(stated, out.member(receiver, f"@{name}", space))
        definition.signatures.append(out.signature(Signature([], returns)))
        out.bind(scope, name, out.add(Defined(index)), node.start_byte, spaces=spaces)

    def _delegate(self, opening: Opening, how: str, nodes: list[Node], names: list[str]) -> None:
        out, on_class = self.out, self.place.defines_singletons
        options = {
            self.text(each.child_by_field_name("key")).strip(":"): each.child_by_field_name("value")
            for each in nodes
            if each.type == "pair"
        }
        if "prefix" in options:
            return
        target = self.literal(options.get("to")) if how == "delegate" else "".join(names[:1])
        names = names if how == "delegate" else names[1:]
        receiver, space = self.receiver(opening, on_class)
        value = out.member(receiver, target, space)
        value = value if target.startswith("@") else out.add(Call(value))
        scope, spaces = self.holder(on_class)
        is_renamed = how == "def_delegator" and len(names) == 2
        for name, old in [names[::-1]] if is_renamed else zip(names, names, strict=True):
            out.bind(scope, name, out.member(value, old, METHOD), spaces=spaces)


def without_directives(comment: str) -> str:
    return _DIRECTIVE.sub("", comment).strip()


def _lines(node: Node) -> tuple[int, int]:
    return first_line(node), last_line(node)
