"""The state of the walk over a TypeScript or JavaScript file."""

import re

from msgspec import Struct
from tree_sitter import Node

from ..._facts.expressions import ANY, AS_ASKED, METHOD, UNKNOWN, VALUE, Builtin, Record, Ref
from ..._facts.model import END, NONE, Extension
from ..._facts.uses import Role
from ..._lowering.frames import Frame, Nested
from ..._lowering.syntax import child_of, first_line, first_operand
from ..._lowering.walker import Named, Walker
from .hoisting import Hoisting
from .syntax import FUNCTIONS, is_path

NAMESPACE = METHOD
"""The third meaning of a name, beside value and type: the left side of the type `a.B`.

Classes and interfaces have it too, which tells them from aliases.
"""

# Members that the extractor and the prelude agree on. None can be written after a dot.
CALL = "()"
INDEX = "[]"
ELEMENT = "@element"
AWAITED = "@awaited"
KEYED = "@keyed"
WHOLE_MODULE = "export="

# No dotted name that is looked for is longer, so the text of a long chain need not be copied.
_MAX_PATH_LENGTH = 100
_PROTOTYPED = re.compile(
    r"(?<![\w$.])([\w$]+)\.prototype(?:(?:\.[\w$]+)?\s*=[^=]|,)|inherits\(([\w$]+),", re.ASCII
)


class This(Struct, frozen=True):
    """What `this` and `super` mean, and the scope to which `this.x = …` adds."""

    value: Ref = UNKNOWN
    members: int = NONE
    parent: Ref = UNKNOWN
    base_class: Ref = UNKNOWN


class Hint(Struct, frozen=True):
    """What an expression's surroundings say about it.

    A function or class with a `name` becomes a definition that spans `whole`. `expected` is the
    contextual type, and `this` the receiver of a function that is a method.
    """

    expected: Ref = UNKNOWN
    name: Named = ""
    whole: Node | None = None
    qualifier: str = ""
    role: str = "function"
    this: This | None = None
    owner: Ref = UNKNOWN
    scope: int = NONE


class ScriptFrame(Frame):
    """Here `this` is the type of that name, and `receiver` the expression."""

    receiver: This = This()
    block: int = 0
    """The scope that takes declarations. The walker's may lie inside it, to narrow a type."""
    function_scope: int = 0
    """The scope that takes each `var`."""
    top_level: int = 0
    """The scope of the file, or of the namespace being read."""
    qualifier: str = ""
    """The namespaces around the definitions that are made here."""
    exports: int = NONE
    """The scope of what the file, or the namespace being read, exports."""
    is_ambient: bool = False


class ModuleState(Struct):
    """What has been learnt of the file as a module."""

    exports: int
    value: Ref
    is_module: bool
    """A file with no import or export is a script, whose declarations are global."""
    is_commonjs: bool = False
    exported: list[tuple[str, Ref, int]] = []
    """The name, the value and the line of each export."""
    global_scopes: list[int] = []


class Markup(Struct, frozen=True):
    """A component's whole text, and the grammar of the code in it."""

    source: bytes
    grammar: str
    is_vue: bool


InScope = tuple[int, str]
"""A scope, and a name that it declares."""


class ScriptWalker(Walker[ScriptFrame]):
    records_every_use = True
    target_typed = FUNCTIONS | {"object", "array", "parenthesized_expression", "ternary_expression"}

    def __init__(self, text: str, typed: bool, markup: Markup | None) -> None:
        super().__init__(text, ScriptFrame())
        self.markup = markup
        self.typed = typed
        """TypeScript, where a variable keeps the type it starts with, rather than JavaScript."""
        self.facts.scopes[0].hoists = True
        exports = self.frame.exports = self.out.namespace("")
        self.module = ModuleState(exports, self.out.add(Record(exports)), markup is not None)
        self.hoisting = Hoisting(self.out, typed)
        self.results_of_calls: dict[int, Ref] = {}
        """By node, for when a call turns out to be a condition."""
        self.wrapped: dict[int, Hint] = {}
        """By node, the name that a function takes from the variable that holds its wrapper."""
        self.overloaded: set[int] = set()
        """The functions that have a signature with no body."""
        self.types: dict[InScope, int] = {}
        self.namespaces: dict[InScope, int] = {}
        self.extensions: dict[InScope, tuple[Extension, This]] = {}
        """What is added to each constructor's prototype."""
        self.prototypes: dict[InScope, Node] = {}
        """The variables that hold `A.prototype`, each with its `A`."""
        found = _PROTOTYPED.findall(text) if not typed and "prototype" in text else ()
        self.constructors = {name for names in found for name in names}
        """The functions whose prototype the file sets or adds to."""
        self.assigned_fields: dict[InScope, tuple[Node, Node]] = {}
        """The statement and the name of the first `this.x = …`, by the scope of the members."""
        self.documented_at = 0
        """The first byte of the declaration whose JSDoc was last read."""
        self._hinted: tuple[Node | None, Hint] = (None, Hint())

    def visit_with(self, node: Node | None, hint: Hint) -> Ref:
        outer, self._hinted = self._hinted, (node, hint)
        value = self.visit_as(node, hint.expected)
        self._hinted = outer
        return value

    def hint(self, node: Node) -> Hint:
        """What `visit_with` or `visit_as` said of the node that is being handled."""
        return self._hinted[1] if self._hinted[0] is node else Hint(self.expected_of(node))

    def block(self, deferred: bool = False) -> Nested[ScriptFrame]:
        nested = self.nested()
        self.scope = self.frame.block = self.out.scope(self.scope, deferred=deferred, hoists=True)
        return nested

    def hoist(
        self, name: Named, value: Ref, spaces: int = ANY, scope: int = NONE, declaration: int = NONE
    ) -> None:
        """Bind a name for its whole block. Later assignments do not change what it means."""
        scope = self.frame.block if scope == NONE else scope
        self.bind_in(scope, name, value, 0, END, spaces, True, declaration)

    def variable_named(self, name: str) -> InScope:
        return self.hoisting.declaring_scope(self.scope, name), name

    def stored(self, value: Ref, at: Node) -> Ref:
        """`mention` a value on the line where the syntax that stores it begins."""
        return value and self.mention(value, at, first_line(at))

    def string_value(self, node: Node | None) -> str:
        """The text of a string literal that has no substitutions."""
        if node is None or node.type not in ("string", "template_string"):
            return ""
        return "" if child_of(node, "template_substitution") else self.text(node)[1:-1]

    def key(self, node: Node | None) -> Named:
        """A property's name. A computed one, such as a symbol, is known by how it is spelt."""
        if node is None or node.type != "computed_property_name":
            return self.string_value(node) or node
        self.visit(inner := first_operand(node))
        simple = inner is not None and inner.type in ("identifier", "member_expression")
        return self.string_value(inner) or ("".join(self.text(node).split()) if simple else "")

    def use_property(self, key: Node | None, of: Ref, name: Named, role: Role) -> Ref:
        """The member that a key names in an object literal or a pattern, recorded as a use."""
        member = self.out.member(of, self.word(name), VALUE)
        is_written = key is not None and key.type != "computed_property_name"
        return self.also_use(key, member, role) if is_written else member

    def path(self, node: Node | None) -> str:
        """The text of `a.b.c`, and nothing for any other expression."""
        short = node is not None and node.end_byte - node.start_byte <= _MAX_PATH_LENGTH
        return self.text(node) if short and is_path(node) else ""

    def import_module(self, specifier: str, node: Node, names: list[str]) -> Ref:
        if not specifier:
            return UNKNOWN
        module = self.out.module(specifier)
        self.add_import(node, specifier, names, module)
        if specifier == "react":
            return self.out.first_of(module, self.out.add(Builtin("_react")))
        return module

    def required(self, module: Ref) -> Ref:
        """What `require` gives: the value of `module.exports`, and whatever was added to it."""
        return self.out.either((self.out.member(module, WHOLE_MODULE, AS_ASKED), module))

    def awaited(self, value: Ref) -> Ref:
        return self.out.first_of(self.out.member(value, AWAITED), value)

    def with_declared(self, declared: Ref, initial: Ref) -> Ref:
        """The value of a variable or a field, given its declared type, if any."""
        return self.out.holding(self.out.first_of(declared, initial), initial)
