"""Python's statements: assignments, control flow and imports, and the module as a whole."""

from tree_sitter import Node

from ..._facts.expressions import (
    AS_ASKED,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Builtin,
    Defined,
    ModuleNamed,
    Name,
    Ref,
    Wildcard,
)
from ..._facts.model import END, NONE, FileFacts, Import
from ..walker import comment_text, first_line, parse
from .annotations import operands
from .definitions import DefinitionWalker

# The standard library modules of which the prelude knows something.
_IN_PRELUDE = frozenset(
    {"asyncio", "collections", "collections.abc", "concurrent.futures", "contextlib", "contextvars"}
    | {"copy", "dataclasses", "queue", "typing", "typing_extensions", "weakref"}
)
_JUMPS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_DIRECTIVES = (
    "#!",
    "# -*-",
    "# coding",
    "# type:",
    "# noqa",
    "# flake8",
    "# pylint",
    "# ruff",
    "# mypy",
)


def extract(text: str, path: str) -> FileFacts:
    walker = PythonWalker(text)
    walker.facts.is_script = path.rpartition("/")[2] == "__main__.py"
    return walker.extract(parse("python", walker.source))


class PythonWalker(DefinitionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._all: list[str] | None = None
        self._all_is_complete = True
        self._all_line = 1

    def on_module(self, node: Node) -> None:
        facts = self.facts
        facts.namespaces[""] = 0
        facts.doc = self.docstring(node) or self._opening_comment(node)
        self.visit_children(node)
        facts.scopes[0].opens.reverse()  # A later wildcard import hides an earlier one.
        top_level = [each for each in facts.definitions if each.parent == NONE]
        top_level = [each for each in top_level if each.kind != "endpoint"]
        if self._all is not None and self._all_is_complete:
            exports = facts.wildcard_names = list(dict.fromkeys(self._all))
        else:
            public = [each.name for each in top_level if not each.name.startswith("_")]
            exports = list(dict.fromkeys([*(self._all or ()), *public]))
        facts.exports = exports
        exported, defined = set(exports), {each.name for each in top_level}
        for definition in top_level:
            definition.exported = definition.name in exported
        for name in exports:
            if name not in defined:
                self.out.relate("exports", NONE, self.out.add(Name(name, 0, END)), self._all_line)

    def _opening_comment(self, module: Node) -> str:
        lines: list[str] = []
        previous = None
        for child in module.named_children:
            if child.type != "comment":
                attached = previous and first_line(child) == first_line(previous) + 1
                return "" if attached else "\n".join(lines)
            if lines and previous and first_line(child) > first_line(previous) + 1:
                break
            if not self.text(child).startswith(_DIRECTIVES):
                lines.append(comment_text(self.text(child)))
            previous = child
        return "\n".join(lines)

    def on_assignment(self, node: Node) -> Ref:
        target, at = node.named_children[0], node.end_byte
        type_, right = node.child_by_field_name("type"), node.child_by_field_name("right")
        value = self.visit(right)
        name = self.text(target) if target.type == "identifier" else ""
        if name and right:
            self.note_router(name, right)
        if name == "__all__" and right:
            self._note_exports(right)
        if name and right and self._is_alias(name, type_, right):
            self.bind(name, self.annotation(right), at, TYPE)
            self.bind(name, value, at, VALUE)
        elif type_ and name:
            self.bind(name, self.out.first_of(self.annotation(type_), value), at, VALUE, True)
            if value:
                self.bind(name, value, at + 1, VALUE)
        elif type_:
            self.assign(target, self.out.first_of(self.annotation(type_), value), at, declared=True)
        elif name and self.enum_member and self.class_members != NONE and name[0] != "_":
            self.bind(name, self.enum_member, at)
        elif not (self.scope == 0 and right and self._wraps(name, right)):
            self.assign(target, value, at)
        if not name or self.class_members != NONE:
            self.out.mention(value, self.definition, first_line(node))
        return value

    def _wraps(self, name: str, right: Node) -> bool:
        """`f = wrapper(f)` after `def f` is a decorator written out, and leaves `f` what it was."""
        bindings = self.facts.scopes[0].names.get(name)
        defined = bindings and isinstance(self.facts.expressions[bindings[-1].value], Defined)
        return bool(defined) and right.type == "call" and self.text(right).endswith(f"({name})")

    def _is_alias(self, name: str, type_: Node | None, right: Node) -> bool:
        if type_:
            return self.text(type_).endswith("TypeAlias")
        looks_like_type = right.type == "subscript" or (
            right.type == "binary_operator"
            and self.text(right.child_by_field_name("operator")) == "|"
        )
        return (
            looks_like_type and name.lstrip("_")[:1].isupper() and b"(" not in (right.text or b"")
        )

    def on_type_alias_statement(self, node: Node) -> None:
        left, right = operands(node)[0].named_children[0], operands(node)[-1]
        generic = left.type == "generic_type"
        outside = self.enter(self.out.scope(self.scope))
        parameters = self.declare_type_parameters(left.named_children[-1] if generic else None)
        alias = self.out.add(Alias(tuple(parameters), self.annotation(right)))
        self.leave(outside)
        self.bind(self.text(left.named_children[0] if generic else left), alias, node.end_byte)

    def on_augmented_assignment(self, node: Node) -> None:
        if self.text(node.child(0)) == "__all__":
            self._note_exports(node.named_children[-1])
        self.visit_children(node)

    def on_expression_statement(self, node: Node) -> None:
        if self.scope == 0 and self.source.startswith(b"__all__.", node.start_byte):
            self._all_is_complete = False
        self.visit_children(node)

    def _note_exports(self, listed: Node) -> None:
        if self.scope != 0:
            return
        literal = listed.type in ("list", "tuple", "expression_list")
        names = [self.string_value(each) for each in operands(listed)] if literal else [""]
        self._all_is_complete &= all(names)
        self._all = self._all or []
        self._all += filter(None, names)
        self._all_line = first_line(listed)

    def on_global_statement(self, node: Node) -> None:
        outer = 0 if node.type == "global_statement" else self.facts.scopes[self.scope].parent
        if self.scope != 0:
            self.rebound |= {self.text(name): outer for name in operands(node)}

    on_nonlocal_statement = on_global_statement

    def on_return_statement(self, node: Node) -> None:
        self.results.append(value := self.on_parenthesized_expression(node))
        self.out.mention(value, self.definition, first_line(node))

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.narrow(node.named_children[0], True, node.end_byte, self.branch_end)

    def on_block(self, node: Node) -> None:
        outer, self.branch_end = self.branch_end, node.end_byte
        self.visit_children(node)
        self.branch_end = outer

    def on_if_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if self.scope == 0 and self.text(condition).replace("'", '"') == '__name__ == "__main__"':
            self.facts.is_script = True
        self.visit_children(node)
        if body is None:
            return
        self.narrow(condition, True, body.start_byte, body.end_byte)
        statements = operands(body)
        leaves = node.type == "if_statement" and statements and statements[-1].type in _JUMPS
        self.narrow(condition, False, body.end_byte, self.branch_end if leaves else node.end_byte)

    on_elif_clause = on_while_statement = on_if_statement

    def on_for_statement(self, node: Node) -> None:
        target, iterable, *blocks = operands(node)
        element = self.element(self.visit(iterable), node.children[0].type == "async")
        self.assign(target, element, iterable.end_byte)
        for block in blocks:
            self.visit(block)

    def on_with_statement(self, node: Node) -> None:
        enter = "__aenter__" if node.children[0].type == "async" else "__enter__"
        for part in operands(node):
            if part.type != "with_clause":
                self.visit_children(part)  # The body always runs, so it is no branch.
                continue
            for item in operands(part):
                while item.type in ("with_item", "parenthesized_expression") and operands(item):
                    item = operands(item)[0]
                if item.type == "as_pattern":
                    entered = self.out.result_of(self.visit(item.named_children[0]), enter)
                    self.assign(item.named_children[-1], entered, item.end_byte)
                else:
                    self.visit(item)

    def on_except_clause(self, node: Node) -> None:
        outer, self.branch_end = self.branch_end, node.end_byte
        for part in operands(node):
            if part.type == "as_pattern":
                caught = self.annotation(part.named_children[0])
                self.assign(part.named_children[-1], caught, part.end_byte)
            else:
                self.visit(part)
        self.branch_end = outer

    def on_match_statement(self, node: Node) -> None:
        *subjects, body = operands(node)
        for subject in subjects:
            self.visit(subject)
        outer = self.branch_end
        for case in operands(body):
            self.branch_end = case.end_byte
            for part in operands(case):
                if (matched := self.visit(part)) and len(subjects) == 1:
                    self.narrow_to(subjects[0], matched, part.end_byte, case.end_byte)
        self.branch_end = outer

    def on_case_pattern(self, node: Node) -> Ref:
        """Bind what a pattern captures, and give the type that it matches."""
        parts, matched = operands(node), UNKNOWN
        if node.type == "class_pattern":
            first, *rest = self.text(parts.pop(0)).split(".")
            matched = self.out.add(Name(first, self.scope, END, TYPE))
            for name in rest:
                matched = self.out.member(matched, name)
        elif node.type == "keyword_pattern":
            parts = parts[1:]
        options: list[Ref] = []
        for part in parts:
            if part.type in ("dotted_name", "identifier"):
                if "." not in self.text(part):
                    self.bind(self.text(part), self.out.either(options), part.end_byte)
            else:
                options.append(self.descend(PythonWalker.on_case_pattern, part))
        if node.type in ("case_pattern", "union_pattern", "as_pattern"):
            return self.out.either(options)
        return self.out.instance(matched)

    def _module(self, specifier: str) -> Ref:
        module = self.out.add(ModuleNamed(specifier))
        if specifier in _IN_PRELUDE:
            return self.out.first_of(module, self.out.add(Builtin("_library")))
        return module

    def _imported_names(self, node: Node) -> list[tuple[str, str]]:
        """Each name in an import statement, with its alias if it has one."""
        return [
            (
                "".join(self.text(each.child_by_field_name("name") or each).split()),
                self.text(each.child_by_field_name("alias")),
            )
            for each in node.children_by_field_name("name")
        ]

    def on_import_statement(self, node: Node) -> None:
        for dotted, alias in self._imported_names(node):
            module, top = self._module(dotted), dotted.partition(".")[0]
            self.facts.imports.append(Import(dotted, [], first_line(node), [module]))
            self.bind(alias or top, module if alias else self._module(top), node.end_byte)

    def on_import_from_statement(self, node: Node) -> None:
        out = self.out
        source = "".join(self.text(node.child_by_field_name("module_name")).split())
        module = self._module(source)
        statement = Import(source, [], first_line(node), [])
        self.facts.imports.append(statement)
        for name, alias in self._imported_names(node):
            submodule = out.add(
                ModuleNamed(source + name if source.endswith(".") else f"{source}.{name}")
            )
            statement.names.append(name)
            statement.targets.append(out.first_of(submodule, module))
            value = out.first_of(out.member(module, name, AS_ASKED), submodule)
            self.bind(alias or name, value, node.end_byte)
        if not statement.names:
            statement.names.append("*")
            statement.targets.append(module)
            out.open(self.scope, out.add(Wildcard(module)))
