"""Functions and methods: definitions, prototypes, and methods defined outside their class."""

import re
from bisect import bisect_left

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Function,
    Name,
    Receiver,
    Record,
    Ref,
)
from ..._facts.model import END, NONE, Extension, Signature
from ..walker import first_line, last_line
from .expressions import ExpressionWalker, is_deduced
from .masking import Masker
from .namespaces import CONSTRUCTED, CONSTRUCTOR
from .preprocessor import Preprocessed
from .types import Declarator, Path

_NOT_CALLED = frozenset({
    "_Alignof", "_Generic", "__attribute__", "__declspec", "__typeof__", "alignof", "asm", "case",
    "catch", "char", "decltype", "defined", "do", "else", "for", "if", "int", "noexcept", "return",
    "sizeof", "switch", "typeof", "void", "while",
})  # fmt: skip
_PURE = re.compile(r"=\s*0\s*;$")
# Of the classes that qualify a method's name, the innermost this many have their members in scope.
_MAX_OWNERS = 8
_MAX_SPECIFIERS = 12


class FunctionWalker(ExpressionWalker):
    def __init__(self, text: str, path: str, is_cpp: bool, file: Preprocessed) -> None:
        super().__init__(text, path, is_cpp)
        self.file = file
        self.masker = Masker(file)
        self.cls = NONE
        """The class whose body the walk is directly in."""
        self.template: tuple[list[Ref], Node] | None = None
        """The parameters and the start of the template that the next declaration belongs to."""
        self._static: set[str] = set()
        self._headers: set[tuple[int, int, bytes]] = set()
        self._implied: dict[int, int] = {}
        self._docs: dict[str, str] = {}
        self._extensions: dict[tuple[str, str], Extension] = {}

    def take_template(self, node: Node) -> tuple[list[Ref], Node]:
        template, self.template = self.template, None
        return template or ([], node)

    def has_specifier(self, node: Node, word: str) -> bool:
        return any(
            c.type.endswith("class_specifier") and self.text(c) == word
            for c in node.children[:_MAX_SPECIFIERS]
        )

    def read_unparsed_calls(self, start: int, end: int, but: set[str]) -> None:
        """Record the calls of names in text that the grammar has not read as code."""
        out = self.out
        for names, at in self.file.calls_in(start, end):
            *owners, name = names
            if names[0] in but or name in _NOT_CALLED:
                continue
            if owners:
                callee = out.add(Name(owners[0], self.scope, at, TYPE) if owners[0] else Record(0))
                for each in names[1:]:
                    callee = out.member(callee, each, VALUE | TYPE)
            else:
                callee = self.callee(name, at)
            out.call(Call(callee, spread=True), name, self.definition, self.file.line(at))

    def on_function_definition(self, node: Node) -> None:
        type_parameters, whole = self.take_template(node)
        written, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
        body = body or next((c for c in node.named_children if c.type == "try_statement"), None)
        found = self.declarator(written, UNKNOWN)
        if (
            self.in_body
            or found.function is None
            or not (found.name and self.last_name(found.name))
        ):
            # A macro that opens a block, such as a loop's, can look like a definition.
            self.read_unparsed_calls(node.start_byte, (body or node).start_byte, set())
            self.visit(body)
        elif node.start_byte in self.masker.macro_functions:
            self._define_from_macro(node, body)
        elif body is None:
            self.template = (type_parameters, whole)
            base = self.type_of(node.child_by_field_name("type"))
            self.declare_function(node, self.declarator(written, base))
        else:
            self._define_function(node, whole, self.path(found.name), body, type_parameters)

    def _define_from_macro(self, node: Node, body: Node | None) -> None:
        """`TEST(Suite, Name) {` is the function `Suite.Name`."""
        macro, arguments = self.masker.macro_functions[node.start_byte]
        macro_name, listed = (self.source[a:b].decode() for a, b in (macro, arguments))
        words = re.findall(r"\w+", self.file.words[slice(*arguments)].decode())[:2]
        if title := re.match(r'\s*"\s*([^"\s][^"]*)"', listed):
            words = [" ".join(title[1].split())]
        *suite, name = words or [macro_name]
        index = self._define(node, node, name, "function", body, "".join(suite), self.out.scope())
        self.facts.definitions[index].decorators.append(macro_name)
        saved = (self.scope, self.receiver)
        self.scope = self.out.scope(self.scope)
        if suite and self.is_cpp:
            # The body of a test with a fixture is a method of a class derived from it.
            self.receiver = self.out.instance(self.out.add(Name(suite[0], saved[0], END, TYPE)))
            self.out.open(self.scope, self.receiver)
        self._read_body(index, node, body)
        self.scope, self.receiver = saved

    def _define(
        self, node: Node, whole: Node, name: str, role: str, body: Node | None, owner: str, at: int
    ) -> int:
        definitions = self.facts.definitions
        key = f"{definitions[self.cls].name if self.cls != NONE else owner}.{name}"
        return self.out.define(
            name,
            "function",
            role,
            parent=self.definition if self.cls != NONE or self.in_body else NONE,
            scope=at,
            lines=(first_line(whole), last_line(node)),
            header=self.header(whole, body),
            doc=self.file.comment_above(first_line(whole)) or self._docs.get(key, ""),
            qualifier=owner,
        )

    def _define_function(
        self, node: Node, whole: Node, path: Path, body: Node, type_parameters: list[Ref]
    ) -> None:
        out = self.out
        *owners, name = [self.word(each) for each in path.steps]
        cls = self.facts.definitions[self.cls] if self.cls != NONE else None
        class_name = owners[-1] if owners else cls.name if cls else ""
        role = "constructor" if name == class_name else "method" if class_name else "function"
        group = self._overload_group(whole, body)
        index = self._define(node, whole, name, role, body, ".".join(owners), group)
        definition, value = self.facts.definitions[index], out.add(Defined(index))
        is_declared_before = bool(owners) or (
            cls is None and (f".{name}" in self._docs or (self.is_source and not self.internal))
        )
        is_new, saved = not definition.signatures, (self.scope, self.receiver)
        if owners:
            definition.owner = self.enter_owners(path)
            definition.exported = not self.internal
            self.extend(
                path, definition.owner, CONSTRUCTOR if role == "constructor" else name, value
            )
            self.link("::".join((*owners, name)), value, VALUE)
        elif cls is None:
            external = not self.has_specifier(node, "static") and name not in self._static
            definition.exported |= external and not self.internal
            self.facts.is_script |= name == "main" and not self.namespace.path
            if is_new and path.steps[0].start_byte not in self.masker.pasted:
                self.provide(name, value, VALUE, external)
        elif is_new:
            self._bind_method(name, value)
        base = self.type_of(node.child_by_field_name("type"))
        found = self.declarator(node.child_by_field_name("declarator"), base)
        self.scope = out.scope(self.scope)
        signature = self._signature(node, found, type_parameters)
        definition.signatures.append(out.signature(signature))
        for each in signature.parameters:
            self.bind_variable(each.name, each.type)
            # Default arguments are written only where the function is first declared.
            each.optional |= is_declared_before
        returned = self._read_body(index, node, body)
        if is_deduced(node) and not (found.function and self.trailing_type(found.function)):
            signature.returns = returned
        self.scope, self.receiver = saved

    def _overload_group(self, whole: Node, body: Node) -> int:
        """Overloads share a node. A function repeated in another `#if` branch gets its own."""
        header = b"".join(self.file.bare[whole.start_byte : body.start_byte].split())
        key = (self.namespace.scope, self.cls, header)
        if not self.is_cpp or key in self._headers:
            return self.out.scope()
        self._headers.add(key)
        return self.namespace.scope

    def enter_owners(self, path: Path) -> Ref:
        """Open the scopes of `A::B` for the body of `A::B::f`, and give back the type `A::B`."""
        out, steps = self.out, path.steps[:-1][-_MAX_OWNERS:]
        first = len(path.steps) - len(steps)
        owners = [
            self.look_up(Path(path.steps[: first + n], path.is_absolute), TYPE)
            for n in range(len(steps))
        ]
        instances = [self.applied(*pair) for pair in zip(owners, steps, strict=True)]
        for owner, instance in zip(owners, instances, strict=True):
            self.receiver = out.add(Receiver(instance))
            self.scope = out.scope(self.scope)
            out.open(self.scope, out.first_of(self.receiver, owner))
        return instances[-1]

    def extend(self, path: Path, owner: Ref, name: str, value: Ref, spaces: int = VALUE) -> None:
        """Give a member to the class that qualifies its name."""
        class_name = self.word(path.steps[-2])
        key = (self.namespace.path, "::".join(map(self.text, path.steps[:-1])))
        if key not in self._extensions or "<" in key[1]:
            self._extensions[key] = Extension(class_name, owner, self.out.scope())
            self.facts.extensions.append(self._extensions[key])
        for each in (name, f"{class_name}::{name}"):
            self.out.bind(self._extensions[key].members, each, value, spaces=spaces)

    def _bind_method(self, name: str, value: Ref) -> None:
        cls = self.facts.definitions[self.cls]
        if name == cls.name:
            self.bind_implied(CONSTRUCTOR, value)
            self.bind_implied(CONSTRUCTED, self.out.add(Defined(self.cls)))
        else:
            self.out.bind(cls.members, name, value, spaces=VALUE)

    def bind_implied(self, name: str, value: Ref) -> None:
        """Give the class a member that is not written in it, and so is no part of its outline."""
        out = self.out
        if self.cls not in self._implied:
            self._implied[self.cls] = out.scope()
            out.open(
                self.facts.definitions[self.cls].members, out.add(Record(self._implied[self.cls]))
            )
        out.bind(self._implied[self.cls], name, value)

    def _signature(self, node: Node, found: Declarator, type_parameters: list[Ref]) -> Signature:
        returns = (found.function and self.trailing_type(found.function)) or found.type
        written = node.child_by_field_name("type")
        end = found.name.start_byte if found.name else node.start_byte
        text = self.file.code[written.start_byte : end].decode(errors="replace") if written else ""
        parameters = self.parameters(found.function)
        return Signature(parameters, returns, type_parameters, " ".join(text.split()))

    def _read_body(self, index: int, node: Node, body: Node | None) -> Ref:
        saved = (self.definition, self.cls, self.results, self.in_body)
        self.definition, self.cls, self.results, self.in_body = index, NONE, [], True
        for each in node.named_children:
            if each.type == "field_initializer_list":
                self.visit(each)
        self.visit(body)
        unparsed, own = self.file.unparsed, {self.facts.definitions[index].name}
        first, last = (bisect_left(unparsed, (at, 0)) for at in (node.start_byte, node.end_byte))
        for start, end in unparsed[first:last]:
            self.read_unparsed_calls(start, end, own)
        returned = self.out.first_of(*self.results)
        self.definition, self.cls, self.results, self.in_body = saved
        return returned

    def on_field_initializer(self, node: Node) -> None:
        """`Base(x)` calls the base class, and `member(x)` the member's, if it has a constructor."""
        if node.named_child_count < 2:
            return
        out, path = self.out, self.path(node.named_children[0])
        member = out.member(self.receiver, self.word(path.steps[-1]), VALUE)
        callee = out.first_of(out.member(member, CONSTRUCTED), self.look_up(path, TYPE))
        arguments = tuple(map(self.visit, node.named_children[-1].named_children))
        out.call(Call(callee, arguments), "", self.definition, first_line(node))

    def declare_function(self, node: Node, found: Declarator) -> None:
        """Bind a function that is declared without a body to its definition, wherever that is."""
        out, (type_parameters, whole) = self.out, self.take_template(node)
        if found.name is None or len((path := self.path(found.name)).steps) > 1:
            return
        if not (name := self.word(path.steps[0])):
            return
        signature = out.signature(self._signature(node, found, type_parameters))
        unknown = out.add(Function(signature))
        cls = self.facts.definitions[self.cls] if self.cls != NONE else None
        doc = self.file.comment_above(first_line(whole))
        self._docs.setdefault(f"{cls.name if cls else ''}.{name}", doc)
        if self.in_body:
            out.bind(self.scope, name, self.linked(name, VALUE), node.start_byte, spaces=VALUE)
            out.bind(self.scope, name, UNKNOWN, node.start_byte, spaces=METHOD)
        elif cls is None:
            if self.has_specifier(node, "static"):
                self._static.add(name)
            elif found.name.start_byte not in self.masker.pasted:
                self.promise(name, VALUE, unknown)
        elif _PURE.search(self.text(node)):
            index = self._define(node, whole, name, "method", None, "", self.namespace.scope)
            self.facts.definitions[index].signatures.append(signature)
            self._bind_method(name, out.add(Defined(index)))
        else:
            member = f"{cls.name}::{CONSTRUCTOR if name == cls.name else name}"
            self._bind_method(name, out.first_of(out.member(self.receiver, member), unknown))
