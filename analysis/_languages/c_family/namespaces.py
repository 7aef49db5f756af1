"""Where a declared name is seen: in its own file, by files that include it, and by the linker.

A prototype has no node. It stands for the definition that would be linked to it, so a call reaches
another file's function only where the project itself declares that function to the caller.
"""

from dataclasses import dataclass, field

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    ModuleNamed,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import IMPORTED, LOCAL, NONE
from ..._lowering.walker import Named, Walker
from .frame import CFrame
from .includes import BESIDE, GLOBAL, LINKED, MACROS, PROGRAMS, is_source

CONSTRUCTOR = "<constructor>"
CONSTRUCTED = "<constructed>"
"""The class itself, as a member of one that declares a constructor."""
REFERENCE = "<reference>"
"""With a field's name after it: a member of the class if that field is a reference."""

OWN_NAMESPACE = "<namespace>"
"""The namespace around a class, as a member of it."""

OBJECTS = VALUE | METHOD
"""The spaces of variables and functions. In the second, a prototype lets its caller choose."""

VARIABLES = METHOD
"""The space in which variables are linked, apart from functions."""

_USED_NAMESPACES = "<using>"


@dataclass
class Namespace:
    """One file's part of a namespace. `scope` is what the file sees, `shared` what others do."""

    path: str
    scope: int
    shared: int
    module: Ref
    functions: dict[str, None] = field(default_factory=dict)
    defined: set[tuple[str, int]] = field(default_factory=set)
    promised: set[tuple[str, int]] = field(default_factory=set)


class Namespaces:
    """The namespaces that one file adds to, and what it offers to the linker."""

    def __init__(self, walk: Walker[CFrame], path: str, is_cpp: bool) -> None:
        self._walk = walk
        self.out, self.facts = walk.out, walk.facts
        self.is_cpp = is_cpp
        self.is_source = is_source(path)
        self._namespaces: dict[str, Namespace] = {}
        self._unlisted = self.out.scope()
        self.out.open(0, self.out.add(Record(self._unlisted)))
        self.root = self._open_namespace("", 0)
        self._linked = self.out.scope()
        self.macros = self.facts.namespaces[MACROS] = self.out.scope()
        visible = self.out.scope()
        self.out.open(visible, self.out.add(Record(self.macros)))
        self.out.open(visible, self.out.module(MACROS))
        self.visible_macros = self.out.add(Record(visible))
        self._forward: list[tuple[Namespace, str, int, Ref]] = []
        self._choices: dict[str, Ref] = {}
        self._other_programs = self.out.reserve()
        self._nothing = self.out.function([], UNKNOWN)

    @property
    def current(self) -> Namespace:
        return self._namespaces[self._walk.frame.namespace]

    def _open_namespace(self, path: str, scope: int) -> Namespace:
        out = self.out
        module = out.module(path or GLOBAL)
        namespace = self._namespaces[path] = Namespace(path, scope, out.scope(), module)
        # A named namespace is seen whole, so what a source file puts in one stays in that file.
        if not (path and self.is_source):
            self.facts.namespaces[path or GLOBAL] = namespace.shared
        out.open(scope, module)
        if self.is_cpp:
            out.open(scope, out.member(module, _USED_NAMESPACES))
        return namespace

    def enter(self, name: str) -> None:
        outer = self.current
        if (path := f"{outer.path}::{name}") not in self._namespaces:
            inner = self._open_namespace(path, self.out.scope(outer.scope))
            value = self.out.add(Record(inner.scope))
            self._walk.bind_in(outer.scope, name, value, spaces=TYPE, declaration=LOCAL)
        self._walk.frame.namespace = path
        self._walk.scope = self.current.scope

    def use(self, value: Ref, at_top: bool) -> None:
        self.out.open(self._walk.scope, value)
        if at_top and value and not self.is_source:
            self.out.bind(self.current.shared, _USED_NAMESPACES, value)

    def publish(
        self,
        name: Named,
        value: Ref,
        spaces: int,
        into: Namespace | None = None,
        declaration: int = NONE,
    ) -> None:
        """Bind a name in a namespace, for this file and those that include it."""
        into = into or self.current
        for scope in (into.scope, into.shared):
            self._walk.bind_in(scope, name, value, spaces=spaces, declaration=declaration)

    def publish_unlisted(self, name: Named, value: Ref, spaces: int, declaration: int) -> None:
        """`publish` a name that is no part of the file's outline."""
        into = self.current
        for scope in (self._unlisted if into is self.root else into.scope, into.shared):
            self._walk.bind_in(scope, name, value, spaces=spaces, declaration=declaration)

    def provide(self, name: str, value: Ref, space: int, external: bool) -> None:
        """Publish the definition of a function or a class, which declarations then stand for."""
        self.publish(name, value, OBJECTS if space == VALUE else TYPE)
        self.current.defined.add((name, space))
        if space == VALUE:
            self.current.functions[name] = None
        if external:
            self.link(name, value, space)

    def link(self, name: str, value: Ref, space: int, declaration: int = NONE) -> None:
        """Give a definition external linkage. `name` may be qualified."""
        if not self._walk.frame.internal:
            name = f"{self.current.path}::{name}"
            self._walk.bind_in(self._linked, name, value, spaces=space, declaration=declaration)

    def promise(self, name: str, space: int, otherwise: Ref = UNKNOWN) -> None:
        """Record a prototype or a forward declaration."""
        if self._walk.frame.internal:
            return
        self._forward.append((self.current, name, space, otherwise))
        self.current.promised.add((name, space))
        if space == VALUE:
            self.current.functions[name] = None

    def linked(self, name: str, space: int, path: str = "") -> Ref:
        """The definition with external linkage that is nearest to this file."""
        modules = (self.out.module(LINKED), self._other_programs)
        return self.out.first_of(*(self.out.member(m, f"{path}::{name}", space) for m in modules))

    def variable_elsewhere(self, name: str) -> Ref:
        """What an `extern` variable's name refers to. It has no value."""
        path = self.current.path
        beside = self.out.member(self.out.module(BESIDE), f"{path}::{name}", VARIABLES)
        return self.out.first_of(beside, self.linked(name, VARIABLES, path))

    def callee(self, name: str, at: int) -> Ref:
        """What a plain name calls."""
        out, look_up = self.out, self._walk.look_up
        if self.is_cpp:
            return look_up(name, VALUE | TYPE, at)
        if name not in self._choices:
            self._choices[name] = out.first_of(self.linked(name, VALUE), self._nothing)
        chosen = out.instance(look_up(name, METHOD, at), (self._choices[name],))
        return out.first_of(chosen, look_up(name, VALUE, at))

    def close(self) -> None:
        """Bind what had to wait until all of the file's definitions were known."""
        out = self.out
        self.facts.namespaces[PROGRAMS if self.facts.is_script else LINKED] = self._linked
        if not self.facts.is_script:
            self.facts.expressions[self._other_programs] = ModuleNamed(PROGRAMS)
        # Last, so that a macro which stands in for a function in some builds does not hide it.
        out.open(self.root.scope, self.visible_macros)
        choice = out.add(TypeVariable())
        for namespace, name, space, otherwise in self._forward:
            # In C++ the declaration may be of an overload that is defined elsewhere.
            overloads = self.is_cpp and space == VALUE
            if (name, space) in namespace.defined and not overloads:
                continue
            beside = out.member(out.module(BESIDE), f"{namespace.path}::{name}", space)
            value = out.first_of(beside, self.linked(name, space, namespace.path), otherwise)
            if space == TYPE and not self.is_cpp:
                self.publish_unlisted(name, value, space, IMPORTED)
            else:
                self.publish(name, value, space, namespace, IMPORTED if space == TYPE else NONE)
            if space == VALUE and not namespace.path:
                # Where several programs define the name, the caller's is nearer than the header's.
                chooser = out.alias([choice], out.first_of(beside, choice))
                self.publish(name, chooser, METHOD, namespace)
        for namespace in self._namespaces.values() if self.is_cpp else ():
            for name in namespace.functions:
                overloads = out.member(namespace.module, name, VALUE)
                out.bind(namespace.scope, name, overloads, spaces=VALUE)
