"""What JavaScript declares by assigning and calling: CommonJS modules, prototypes, properties."""

from tree_sitter import Node

from ..._facts.expressions import (
    UNKNOWN,
    VALUE,
    Call,
    Receiver,
    Record,
    Ref,
    Super,
)
from ..._facts.model import NONE, Base, Extension
from ..walker import first_line
from .modules import ModuleWalker
from .scopes import (
    FUNCTIONS,
    WHOLE_MODULE,
    Hint,
    Receiving,
    first_operand,
    keywords,
    operands,
    unwrapped,
)

_EXPORTS = frozenset({"exports", "module.exports"})
_PROTOTYPE = ".prototype"
_SETS_PROTOTYPE = frozenset({"Object.setPrototypeOf", "util.inherits", "inherits"})
_REQUIRES = frozenset({"require", "require.resolve", "import"})
# No name that is looked for here is longer, so the text of a long chain need not be copied.
_MAX_PATH_LENGTH = 100


class CommonJsWalker(ModuleWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self._is_commonjs = False
        self._extensions: dict[tuple[int, str], tuple[Extension, Receiving]] = {}
        self._prototypes: dict[tuple[int, str], Node] = {}
        self._own_module = self.out.add(Record(self.file_exports))

    def finish_file(self) -> None:
        out, exported = self.out, self.facts.scopes[self.file_exports].names
        whole = out.either((out.member(self._own_module, WHOLE_MODULE), self._own_module))
        if self._is_commonjs:
            self.is_module = True
            if "exports" not in self.facts.scopes[0].names:
                self.declare("exports", whole, VALUE, 0)
        if (self._is_commonjs or WHOLE_MODULE in exported) and "default" not in exported:
            out.bind(self.file_exports, "default", whole)
        super().finish_file()

    def path(self, node: Node | None) -> str:
        """The text of `a.b.c`, and nothing for any other expression."""
        short = node is not None and node.end_byte - node.start_byte <= _MAX_PATH_LENGTH
        return self.text(node) if short and self.is_path(node) else ""

    def variable(self, node: Node, whole: Node, keyword: str) -> None:
        super().variable(node, whole, keyword)
        value = node.child_by_field_name("value")
        if value is not None and value.type == "assignment_expression":
            value = value.child_by_field_name("left")
        if value is not None and (cls := self._class_of_prototype(value)):
            name = self.field_text(node, "name")
            self._prototypes[self.declaring_scope(self.scope, name), name] = cls

    def _class_of_prototype(self, node: Node) -> Node | None:
        """The `A` of `A.prototype`, or of a variable that holds it."""
        path = self.path(node)
        if path.endswith(_PROTOTYPE):
            return node.child_by_field_name("object")
        if not (path and self._prototypes):
            return None
        return self._prototypes.get((self.declaring_scope(self.scope, path), path))

    def on_member_expression(self, node: Node) -> Ref:
        if self.source.startswith(b"module.exports", node.start_byte, node.end_byte) and (
            self.path(node) in _EXPORTS
        ):
            return self.required(self._own_module)
        return super().on_member_expression(node)

    def call(self, node: Node, function: Node) -> Ref:
        name = "import" if function.type == "import" else self.path(function)
        if name in _REQUIRES:
            argument = first_operand(node.child_by_field_name("arguments"))
            if specifier := self.string_value(argument):
                self.is_module |= name != "import"
                module = self.import_module(specifier, node, [])
                if name == "import":
                    return self.out.builtin("Promise", module)
                return self.required(module) if name == "require" else UNKNOWN
            self.facts.has_computed_import = True
        elif name in _SETS_PROTOTYPE or name == "Object.assign":
            arguments = operands(node.child_by_field_name("arguments"))
            if len(arguments) > 1 and self._declares_by_call(name, arguments[0], arguments[1:]):
                self.out.call(
                    Call(self.visit(function)),
                    name.rpartition(".")[2],
                    self.definition,
                    first_line(node),
                )
                return UNKNOWN
        return super().call(node, function)

    def _declares_by_call(self, name: str, target: Node, sources: list[Node]) -> bool:
        """Read a call that sets a prototype, or copies members to one or to the exports."""
        path = self.path(target)
        if name == "Object.assign" and path in _EXPORTS:
            self._is_commonjs = True
            for source in sources:
                self.out.open(self.file_exports, self.visit(source))
        elif name.endswith("inherits") and path:
            self._inherit(target, self.out.instance(self.visit(sources[0])))
        elif not (cls := self._class_of_prototype(target)):
            return False
        elif name == "Object.assign":
            for source in sources:
                self._add_members(cls, source)
        else:
            self._inherit(cls, self.visit(sources[0]))
        return True

    def on_assignment_expression(self, node: Node) -> Ref:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            self.visit_children(node)
            return UNKNOWN
        hint, path = self.hint(node), self.path(left)
        whole = hint.whole or node
        if path in _EXPORTS:
            return self._assign_exports(path, right, whole, hint.qualifier or "default")
        if left.type == "member_expression" and (owner := left.child_by_field_name("object")):
            return self._assign_member(left, owner, right, whole)
        if left.type == "identifier" and "using" in keywords(node):
            self.declare(path, value := self.visit(right), VALUE)
            return value
        takes_type = self.typed and not left.type.endswith("pattern") and self.is_path(left)
        value = self.expecting(right, self.visit(left) if takes_type else UNKNOWN)
        self.bind_pattern(left, value, lambda each, given: self.assign(each, given, node.end_byte))
        if left.type != "identifier":
            self.out.mention(value, self.definition, first_line(node))
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Ref:
        if self.field_text(node, "operator") not in ("??=", "||="):
            self.visit_children(node)
            return UNKNOWN
        left = node.child_by_field_name("left")
        before = self.visit(left) if self.is_path(left) else UNKNOWN
        return self.out.either((before, self.on_assignment_expression(node)))

    def _assign_exports(self, path: str, right: Node, whole: Node, name: str) -> Ref:
        self._is_commonjs = True
        if right.type == "assignment_expression":
            value = self.visit_as(right, Hint(whole=whole, qualifier=name))
        else:
            value = self.exported_value(right, name, whole)
            if unwrapped(right).type in FUNCTIONS:
                value = self.with_properties(value)
        if path == "module.exports":
            self.export_whole(value, first_line(whole))
        return value

    def _assign_member(self, left: Node, owner: Node, right: Node, whole: Node) -> Ref:
        out, name, path = self.out, self.field_text(left, "property"), self.path(owner)
        if path in _EXPORTS:
            self._is_commonjs = True
            value = self._exported_member(name, right, whole)
            if value or name not in self.facts.scopes[self.exports].names:
                self.export(name, value, first_line(left))
        elif name == "prototype" and path:
            self._add_members(owner, right)
            value = out.instance(self.visit(owner))
        elif cls := self._class_of_prototype(owner):
            extension, receiving = self._extension(cls)
            hint = Hint(UNKNOWN, name, whole, extension.name, "method", receiving, extension.target)
            value = self._member_value(right, hint)
            if name != "constructor":
                out.bind(extension.members, name, value, 0, 0)
        else:
            value = self._assign_property(owner, name, right, whole)
        out.mention(value, self.definition, first_line(left))
        return value

    def _exported_member(self, name: str, right: Node, whole: Node) -> Ref:
        if unwrapped(right).type not in FUNCTIONS or unwrapped(right).type == "arrow_function":
            return self.exported_value(right, name, whole)
        return self.visit_as(right, Hint(name=name, whole=whole, this=Receiving(self._own_module)))

    def _assign_property(self, owner: Node, name: str, right: Node, whole: Node) -> Ref:
        target, on_this = self.visit(owner), owner.type == "this"
        documented = self.documented_type(self.documented(whole).get("@type", ""))
        expected = self.out.member(target, name, VALUE) if self.typed else documented
        hint = Hint(expected, this=self.receiving if on_this else Receiving(target))
        # Only a constructor and the top level define methods this way. Elsewhere, as in
        # `request.onload = …` within a function, it is a callback.
        at_top = self.definition == NONE
        if at_top and not on_this and (path := self.path(owner)):
            hint = hint._replace(name=name, whole=whole, qualifier=path, role="method")
        elif on_this and not at_top and self.facts.definitions[self.definition].kind == "class":
            hint = hint._replace(name=name, whole=whole, role="method")
        value, is_function = self._member_value(right, hint), unwrapped(right).type in FUNCTIONS
        if not is_function:
            value = self.out.first_of(documented, value)
        if on_this and self.receiving.members != NONE:
            self.assign_field(self.receiving.members, name, value)
        elif value and (on_this or (owner.type == "identifier" and (at_top or is_function))):
            self.assign_property(target, name, value)
        return value

    def _member_value(self, node: Node, hint: Hint) -> Ref:
        """A value assigned to a member. In JavaScript, a function there is a definition."""
        inner = unwrapped(node)
        if inner.type == "assignment_expression":
            return self.visit_as(node, Hint(whole=hint.whole))
        if inner.type not in FUNCTIONS:
            return self.expecting(node, hint.expected)
        if inner.type == "arrow_function":
            hint = hint._replace(this=None)
        if self.typed:
            hint = Hint(hint.expected, this=hint.this)
        return self.visit_as(node, hint)

    def _extension(self, cls: Node) -> tuple[Extension, Receiving]:
        key = (self.block, self.text(cls))
        if key not in self._extensions:
            out, value = self.out, self.visit(cls)
            extension = Extension(key[1].rpartition(".")[2], out.instance(value), out.scope())
            this = out.add(Receiver(value))
            self.facts.extensions.append(extension)
            self._extensions[key] = (
                extension,
                Receiving(this, extension.members, out.add(Super(this))),
            )
        return self._extensions[key]

    def _inherit(self, cls: Node, prototype: Ref) -> None:
        self._extension(cls)[0].bases.append(Base(prototype, first_line(cls)))

    def _add_members(self, cls: Node, source: Node) -> None:
        """`A.prototype = source`, where it is a literal of methods or an instance of a base."""
        extension, receiving = self._extension(cls)
        if source.type == "object":
            self.visit_as(
                source, Hint(qualifier=extension.name, this=receiving, owner=extension.target)
            )
        elif source.type in ("new_expression", "call_expression"):
            self._inherit(cls, self.visit(source))
        else:
            self.out.open(extension.members, self.visit(source))
