"""PHP's namespaces, imports and control flow, and the file as a whole."""

import posixpath

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, ModuleNamed
from ..._facts.model import NONE, FileFacts, Import
from ..walker import comment_text, first_line, parse
from .definitions import VARIABLE, DefinitionWalker
from .names import operands, tags_of

_JUMPS = ("break_statement", "continue_statement", "return_statement", "exit_statement")
_PREAMBLE = ("php_tag", "declare_statement", "text")
# While a path is worked out, this stands for the file's own folder.
_HERE = "\0"
_MAX_PATH_DEPTH = 16


def extract(text: str, path: str) -> FileFacts:
    walker = PhpWalker(text)
    walker.facts.is_script = text.startswith("#!")
    return walker.extract(parse("php", walker.source))


class PhpWalker(DefinitionWalker):
    def on_program(self, node: Node) -> None:
        first = next((each for each in node.named_children if each.type not in _PREAMBLE), None)
        following = first.next_named_sibling if first and first.type == "comment" else None
        # A comment right before a class or a function is about that, and not about the file.
        if following and following.child_by_field_name("body") is None:
            self.facts.doc = comment_text(self.text(first))
        self.visit_children(node)
        self.facts.exports = list(dict.fromkeys(self.facts.exports))

    def on_namespace_definition(self, node: Node) -> None:
        self.namespace, self.aliases = self.text(node.child_by_field_name("name")), {}
        self.visit(node.child_by_field_name("body"))

    def on_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = "".join(f"{self.text(p)}\\" for p in operands(node) if p.type == "namespace_name")
        shared = self.text(node.child_by_field_name("type"))
        for clause in operands(group or node):
            if clause.type != "namespace_use_clause" or not operands(clause):
                continue
            kind = self.text(clause.child_by_field_name("type")) or shared
            shared = shared if group else kind  # In `use function a, b`, both are functions.
            full_name = (prefix + self.text(operands(clause)[0])).lstrip("\\")
            name = full_name.rpartition("\\")[2]
            space = {"function": METHOD, "const": VALUE}.get(kind.lower(), TYPE)
            alias = self.text(clause.child_by_field_name("alias")) or name
            self.aliases[space, alias.lower()] = full_name
            source = full_name if space == TYPE else f"{kind.lower()} {full_name}"
            target = self.symbol(full_name, space)
            self.facts.imports.append(Import(source, [name], first_line(clause), [target]))

    def on_require_expression(self, node: Node) -> None:
        self.visit_children(node)
        path = "".join(self._path(each, 0) for each in operands(node))
        if path.startswith(_HERE):
            relative = posixpath.normpath(path.replace(_HERE, "."))
            source = relative if relative.startswith("../") else f"./{relative}"
            specifier = f"./{relative}"
        elif path and not path.startswith("/"):
            source, specifier = path, f"/{path}"
        else:
            self.facts.has_computed_import = True
            return
        module = self.out.add(ModuleNamed(specifier))
        self.facts.imports.append(Import(source, [], first_line(node), [module]))

    on_require_once_expression = on_require_expression
    on_include_expression = on_include_once_expression = on_require_expression

    def _path(self, node: Node, depth: int) -> str:
        """A path made of literals, `__DIR__`, `__FILE__` and `dirname`. Otherwise empty."""
        if node.type == "name":
            known = {"__DIR__": _HERE, "__FILE__": f"{_HERE}/file", "DIRECTORY_SEPARATOR": "/"}
            return known.get(self.text(node).upper(), "")
        if depth > _MAX_PATH_DEPTH:
            return ""
        if node.type in ("argument", "binary_expression", "parenthesized_expression"):
            parts = [self._path(each, depth + 1) for each in operands(node)]
            return "".join(parts) if all(parts) else ""
        function = self.text(node.child_by_field_name("function")).lstrip("\\").lower()
        arguments = operands(node.child_by_field_name("arguments"))
        if function in ("dirname", "realpath") and arguments:
            levels = self.text(arguments[1]) if arguments[1:] else "1"
            path = self._path(arguments[0], depth + 1)
            if path and len(levels) == 1 and levels.isdecimal():
                return path + "/.." * int(levels) * (function == "dirname")
        return self.literal(node)

    def on_compound_statement(self, node: Node) -> None:
        outer, self.branch_end = self.branch_end, node.end_byte
        self.visit_children(node)
        self.branch_end = outer

    on_colon_block = on_case_statement = on_default_statement = on_compound_statement
    on_else_clause = on_compound_statement

    def on_if_statement(self, node: Node) -> None:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        self.visit(condition)
        if body is None:
            return
        self.narrow(condition, True, body.start_byte, body.end_byte)
        outer, self.branch_end = self.branch_end, body.end_byte
        self.visit(body)
        self.branch_end = outer
        for alternative in node.children_by_field_name("alternative"):
            self.visit(alternative)
        leaves = node.type == "if_statement" and _leaves(body)
        self.narrow(condition, False, body.end_byte, outer if leaves else node.end_byte)

    on_else_if_clause = on_while_statement = on_if_statement

    def on_foreach_statement(self, node: Node) -> None:
        parts = operands(node)
        if len(parts) < 2:
            return
        iterable, target, *body = parts
        *keys, item = (operands(target) or [target]) if target.type == "pair" else [target]
        for key in keys:
            self.assign(key, UNKNOWN, target.end_byte)
        self.assign(item, self.element(self.visit(iterable)), target.end_byte)
        self._apply_comment(node, None, target.end_byte + 1)
        for each in body:
            self.visit(each)

    def on_catch_clause(self, node: Node) -> None:
        field = node.child_by_field_name
        outer, self.branch_end = self.branch_end, node.end_byte
        self.assign(field("name"), self.declared_type(field("type")), node.start_byte)
        self.visit(field("body"))
        self.branch_end = outer

    def on_expression_statement(self, node: Node) -> None:
        self.visit_children(node)
        first = next(iter(operands(node)), None)
        if first is not None and first.type == "assignment_expression":
            self._apply_comment(node, first.child_by_field_name("left"), node.end_byte)
        elif first and self.text(first.child_by_field_name("function")).lstrip("\\") == "assert":
            for argument in operands(first.child_by_field_name("arguments"))[:1]:
                self.narrow(
                    next(iter(operands(argument)), None), True, node.end_byte, self.branch_end
                )

    def on_comment(self, node: Node) -> None:
        """`/** @var Type $name */` types a variable from here on."""
        self._type_variables(self.text(node), "", node.end_byte)

    def _apply_comment(self, statement: Node, target: Node | None, at: int) -> None:
        """The same comment above an assignment or a loop is about the value that it gives."""
        name = self.text(target) if target and target.type == "variable_name" else ""
        self._type_variables(self.doc_comment(statement), name, at)

    def _type_variables(self, comment: str, unnamed: str, at: int) -> None:
        if self.definition != NONE and self.facts.definitions[self.definition].kind == "class":
            return  # There, it is about a property.
        for text in tags_of(comment).get("var", []):
            name = next(iter(VARIABLE.findall(text)), unnamed)
            type_ = self.documented_type(text.removeprefix(name))
            if name and type_:
                self.out.bind(self.scope, name, type_, at, self.branch_end, spaces=VALUE)

    def on_return_statement(self, node: Node) -> None:
        self.results.append(self.on_array_element_initializer(node))

    def on_static_variable_declaration(self, node: Node) -> None:
        field = node.child_by_field_name
        self.assign(field("name"), self.visit(field("value")), node.end_byte)


def _leaves(body: Node) -> bool:
    """Whether a branch ends by jumping away, so that what follows runs only if it did not."""
    last = (operands(body) or [body])[-1] if body.type == "compound_statement" else body
    return last.type in _JUMPS or any(each.type == "throw_expression" for each in operands(last))
