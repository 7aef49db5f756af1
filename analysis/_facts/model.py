"""A file's definitions, scopes, imports and sites."""

import re
from typing import Literal

from msgspec import Struct, msgpack

from .expressions import ANY, UNKNOWN, Expression, Ref

_NAMESAKE_NUMBER = re.compile(r"~\d+")

NONE = -1
"""No scope or no definition. As a site's source it means the file itself."""

LOCAL, IMPORTED, ASSIGNED = -2, -3, -4
"""What a binding may be, other than a declaration: see `Binding`."""
ACCESSORS = -5
"""Less a definition's position, this is the `declaration` of a property that has code."""

END = 2**31
"""A byte position past the end of any file."""

IMPLICIT_INTERFACES = "<interfaces>"
"""The shared namespace of the interfaces that a type implements just by having their methods."""

CALLS = "calls"
MENTIONS = "mentions"
"""The site of a function that is passed or stored as a value rather than called."""


class _Fact(Struct, array_like=True, gc=False):
    pass


class Binding(_Fact):
    """One meaning of a name.

    It holds from byte `at` (0 if hoisted). Up to `until`, the end of its branch, it hides earlier
    bindings; after that it is one possibility among them, unless it only `narrows` the type within
    that branch. A `declared` type stands in wherever the assigned value is unknown, and is all that
    other functions and files see.

    `declaration` says what a use of the name refers to. It is a position in the file's
    `declarations`; `LOCAL` for a local variable or a parameter; `IMPORTED` for whatever the value
    names; or `ASSIGNED` if the binding only gives a value or a type to a name that is declared
    elsewhere. With `NONE`, it is the definition that the value is, and otherwise unknown.
    """

    value: Ref
    at: int = 0
    until: int = END
    spaces: int = ANY
    declared: bool = False
    narrows: bool = False
    declaration: int = NONE


class Scope(_Fact):
    """Names, then the members of everything the scope `opens`, then the parent's names.

    Wildcard imports, a file's own package and an implicit `this` are all opened. The first of them
    that has the name wins. A `deferred` scope runs later, so it sees outer names as they finally
    are. A scope that `hoists` owns each of its names even before it is assigned.
    """

    parent: int = NONE
    names: dict[str, list[Binding]] = {}
    opens: list[Ref] = []
    deferred: bool = False
    hoists: bool = False


class Parameter(_Fact):
    name: str
    type: Ref = UNKNOWN
    optional: bool = False
    variadic: bool = False
    declaration: int = LOCAL
    """The field that the parameter also declares, if any. `NONE` if it may stand for one."""


class Signature(_Fact):
    """Parameters as a caller sees them, so without `self`, and the declared or evident result.

    `spelling` is a method's name and type as a `Spelling`, where interfaces are met implicitly.
    One that is `brought_by` a name is an extension of the type `extends`. A call reaches it only
    where that name is in scope, or where the import rules resolve it.

    The rest lets the tracer follow arguments in and results out. `scope` is where the parameters
    are bound, `receiver` names one that stands before the dot in a call, and `result` is what the
    body gives where `returns` is a declared type.
    """

    parameters: list[Parameter] = []
    returns: Ref = UNKNOWN
    type_parameters: list[Ref] = []
    return_text: str = ""
    spelling: Ref = UNKNOWN
    scope: int = NONE
    receiver: str = ""
    result: Ref = UNKNOWN
    brought_by: str = ""
    extends: Ref = UNKNOWN


class Base(_Fact):
    """A supertype, as an `Instance`. `relation` is its edge type, or empty for no edge.

    Where interfaces are met implicitly, `stand_in` serves for a type from outside the project: it
    is the prelude's account of that type, or else its `Spelling`.
    """

    type: Ref
    line: int
    relation: str = "inherits"
    stand_in: Ref = UNKNOWN


class Definition(_Fact):
    """Something that becomes a node, unless it is `hidden`.

    `kind` is the node type and `role` the language's own word, such as method or interface. `key`
    is the dotted name that is unique in the file. Overloads share one definition, with a signature
    each and a span for each run of them. `statics` holds the members that only the class itself
    has. `owner` is the class of a method that is written outside it. `names_at` has the line and
    the column of the name in each overload or repeat.
    """

    name: str
    key: str
    kind: str
    role: str
    parent: int
    spans: list[tuple[int, int]]
    header: str = ""
    doc: str = ""
    exported: bool = False
    code_lines: int = 0
    signatures: list[int] = []
    decorators: list[str] = []
    members: int = NONE
    statics: int = NONE
    bases: list[Base] = []
    type_parameters: list[Ref] = []
    owner: Ref = UNKNOWN
    hidden: bool = False
    names_at: list[tuple[int, int]] = []

    def node_id(self, path: str) -> str:
        return f"{self.kind}:{path}:{self.key}"

    @property
    def dotted_name(self) -> str:
        """The key without the numbers that tell namesakes apart: `A.b` for `A~2.b`."""
        return _NAMESAKE_NUMBER.sub("", self.key) if "~" in self.key else self.key


class Part(_Fact):
    """A node that the join makes, such as an endpoint, with its handlers' and guards' names."""

    definition: Definition
    handlers: list[str] = []
    guards: list[str] = []


DeclarationKind = Literal["field", "constant", "variable", "enum_member", "type_alias"]


class Declaration(_Fact):
    """Something that a name can refer to, but that has no node.

    `key` is the dotted name that is unique for its kind in the file, and `parent` the definition
    around it. `at` is the line and the column of its name, and `span` its first and last lines.
    """

    name: str
    key: str
    kind: DeclarationKind
    parent: int
    at: tuple[int, int]
    span: tuple[int, int]
    doc: str = ""


class Extension(_Fact):
    """Members and supertypes given to the class `name` from outside its definition.

    `target` is an `Instance` of it, whose arguments may be the extension's own type variables.
    """

    name: str
    target: Ref
    members: int
    statics: int = NONE
    bases: list[Base] = []


class Site(_Fact):
    """A place where the definition `source` refers to something.

    `kind` is `MENTIONS` or an edge type. For `CALLS` the expression is the `Call`, and `inner`
    counts the sites just before this one that lie in its arguments.
    """

    kind: str
    expression: Ref
    source: int
    line: int
    name: str
    inner: int = 0


class Annotation(_Fact):
    """A decorator, an annotation or an attribute: a `Call` with its arguments, or just a name.

    It is on `definition`, unless it is on that one's `parameter` or on a `declaration`.
    """

    expression: Ref
    lines: tuple[int, int]
    definition: int
    declaration: int = NONE
    parameter: str = ""


class Store(_Fact):
    """An assignment to a field or a variable whose declaration may be in another file."""

    target: Ref
    value: Ref
    line: int


class Import(_Fact):
    """An import as written. It gives an edge to the file of whatever each target evaluates to."""

    source: str
    names: list[str]
    line: int
    targets: list[Ref]


class FileFacts(_Fact):
    """Everything the linker and the graph need to know about one file.

    `namespaces` maps a name to the scope of what the file declares there. The empty name is what
    an import of this one file sees; any other is shared with every file that uses the same name.
    `wildcard_names` limits a wildcard import of the file. `is_script` marks a program's entry.
    `has_computed_import` marks a file that loads code by a name which no import rule can follow.
    `uses` is for `unpack_uses`.
    """

    expressions: list[Expression] = []
    scopes: list[Scope] = []
    signatures: list[Signature] = []
    definitions: list[Definition] = []
    extensions: list[Extension] = []
    sites: list[Site] = []
    imports: list[Import] = []
    namespaces: dict[str, int] = {}
    exports: list[str] = []
    wildcard_names: list[str] | None = None
    doc: str = ""
    code_lines: int = 0
    is_script: bool = False
    has_computed_import: bool = False
    problems: list[str] = []
    declarations: list[Declaration] = []
    uses: bytes = b""
    annotations: list[Annotation] = []
    stores: list[Store] = []


_DECODER = msgpack.Decoder(FileFacts)


def decode_facts(encoded: bytes | memoryview) -> FileFacts:
    """Decode facts from the cache. A file that no language reads has empty ones."""
    return _DECODER.decode(encoded) if encoded else FileFacts()
