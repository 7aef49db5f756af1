"""The one way that extractors write facts, so that ids, limits and redaction are alike for all."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import attrgetter

from .._secrets import redact, redact_file
from .expressions import (
    ANY,
    UNKNOWN,
    Alias,
    Builtin,
    Call,
    Collection,
    Detailed,
    Either,
    Expression,
    FirstOf,
    Function,
    Holding,
    Instance,
    Item,
    Member,
    ModuleNamed,
    Name,
    ParameterOf,
    Ref,
    Sum,
    Text,
    Unknown,
)
from .model import (
    CALLS,
    END,
    MENTIONS,
    NONE,
    Annotation,
    Binding,
    Declaration,
    DeclarationKind,
    Definition,
    FileFacts,
    Parameter,
    Scope,
    Signature,
    Site,
    Store,
)

# Enough for a summary and for search; the rest stays in the source.
MAX_DOC_LENGTH = 1000
MAX_HEADER_LENGTH = 240
# A longer string or list is data, and not a path, a query or a table of routes.
MAX_TEXT_LENGTH = 20_000
MAX_ITEMS = 2_000
# In `RESET_PASSWORD = "/reset"`, the literal names something and is no secret.
_NAME = re.compile(r"^/|passw|secret|token", re.IGNORECASE)


class FactsBuilder:
    """Collects one file's facts. Scope 0 is the file's own."""

    def __init__(self, text: str, facts: FileFacts | None = None) -> None:
        """Given finished `facts`, it adds to those."""
        self.facts = facts or FileFacts(expressions=[Unknown()], scopes=[Scope()])
        self._text = text
        self._members: dict[tuple[Ref, str, int], Ref] = {}
        self._builtins: dict[str, Ref] = {}
        self._modules: dict[str, Ref] = {}
        self._functions: dict[tuple[int, int, str], int] = {}
        self._keys: dict[tuple[str, str], int] = {}
        self._last_child: dict[int, int] = {}

    def add(self, expression: Expression) -> Ref:
        expressions = self.facts.expressions
        expressions.append(expression)
        return len(expressions) - 1

    def reserve(self) -> Ref:
        """A place for a call whose arguments must refer to it; pass it to `call` as `ref`."""
        return self.add(self.facts.expressions[UNKNOWN])

    def member(self, of: Ref, name: str, space: int = ANY) -> Ref:
        if not of:
            return UNKNOWN
        # Sharing one expression lets the linker work out `self.x` once for a whole class.
        ref = self._members.get((of, name, space))
        if ref is None:
            ref = self._members[of, name, space] = self.add(Member(of, name, space))
        return ref

    def result_of(self, of: Ref, method: str) -> Ref:
        """What a method returns, for a call that the syntax only implies. It makes no site."""
        return self.add(Call(self.member(of, method))) if of else UNKNOWN

    def instance(self, type_: Ref, arguments: Sequence[Ref] = ()) -> Ref:
        return self.add(Instance(type_, tuple(arguments))) if type_ else UNKNOWN

    def builtin(self, name: str, *arguments: Ref) -> Ref:
        """An instance of one of the prelude's classes."""
        if any(arguments):
            return self.instance(self.add(Builtin(name)), arguments)
        if name not in self._builtins:
            self._builtins[name] = self.instance(self.add(Builtin(name)))
        return self._builtins[name]

    def text(self, type_: Ref, pieces: Sequence[str], parts: Sequence[Ref] = ()) -> Ref:
        """A literal of some type, with the value of each of `parts` between two `pieces`."""
        if sum(map(len, pieces)) > MAX_TEXT_LENGTH:
            return type_
        return self.add(Text(type_, tuple(pieces), tuple(parts)))

    def collection(self, type_: Ref, items: Sequence[Ref], keys: Sequence[Ref] = ()) -> Ref:
        """A list or a map of some type, with what is written in it."""
        if len(items) > MAX_ITEMS or (items and not any(items) and not any(keys)):
            return type_
        return self.add(Collection(type_, tuple(items), tuple(keys)))

    def sum(self, type_: Ref, terms: Sequence[Ref]) -> Ref:
        return self.add(Sum(type_, tuple(terms))) if any(terms) else type_

    def holding(self, type_: Ref, value: Ref) -> Ref:
        """What has a declared type for the linker, and its first value for the tracer."""
        return self.add(Holding(type_, value)) if value and value != type_ else type_

    def type_of(self, value: Ref) -> Ref:
        """All that the linker sees of a value."""
        expression = self.facts.expressions[value]
        return expression.type if isinstance(expression, Detailed) else value

    def module(self, specifier: str) -> Ref:
        if specifier not in self._modules:
            self._modules[specifier] = self.add(ModuleNamed(specifier))
        return self._modules[specifier]

    def function(self, parameters: list[Parameter], returns: Ref, scope: int = NONE) -> Ref:
        """A function with no definition: a lambda, a function type, or a member that is implied."""
        return self.add(Function(self.signature(Signature(parameters, returns, scope=scope))))

    def parameter_of(self, function: Ref, position: int) -> Ref:
        return function and self.add(ParameterOf(function, position))

    def item(self, of: Ref, position: int) -> Ref:
        return of and self.add(Item(of, position))

    def alias(self, parameters: Sequence[Ref], type_: Ref) -> Ref:
        """A type alias, which without parameters is just the type."""
        return self.add(Alias(tuple(parameters), type_)) if parameters else type_

    def either(self, options: Iterable[Ref]) -> Ref:
        return self._choice(Either, options)

    def first_of(self, *options: Ref) -> Ref:
        return options[0] if len(options) == 1 else self._choice(FirstOf, options)

    def _choice(self, kind: type[Either | FirstOf], options: Iterable[Ref]) -> Ref:
        known = tuple(dict.fromkeys(filter(None, options)))
        if len(known) > 1:
            return self.add(kind(known))
        return known[0] if known else UNKNOWN

    def scope(self, parent: int = NONE, *, deferred: bool = False, hoists: bool = False) -> int:
        self.facts.scopes.append(Scope(parent, deferred=deferred, hoists=hoists))
        return len(self.facts.scopes) - 1

    def namespace(self, name: str) -> int:
        """The scope of what this file adds to a namespace."""
        if name not in self.facts.namespaces:
            self.facts.namespaces[name] = self.scope()
        return self.facts.namespaces[name]

    def bind(
        self,
        scope: int,
        name: str,
        value: Ref,
        at: int = 0,
        until: int = END,
        *,
        spaces: int = ANY,
        declared: bool = False,
        narrows: bool = False,
    ) -> None:
        """Bind a name. Bind it even if its value is unknown, or an outer namesake shows through."""
        binding = Binding(value, at, until, spaces, declared, narrows)
        self.facts.scopes[scope].names.setdefault(name, []).append(binding)

    def open(self, scope: int, value: Ref) -> None:
        if value:
            self.facts.scopes[scope].opens.append(value)

    def signature(self, signature: Signature) -> int:
        self.facts.signatures.append(signature)
        return len(self.facts.signatures) - 1

    def define(
        self,
        name: str,
        kind: str,
        role: str,
        *,
        parent: int,
        scope: int,
        lines: tuple[int, int],
        header: str = "",
        doc: str = "",
        qualifier: str = "",
    ) -> int:
        """Add a definition, without binding its name. The caller fills in the other fields.

        Functions of one name in one scope are overloads, and give the same definition. Other
        clashes get `~2`, `~3` and so on. `qualifier` names the class of a method outside it.
        """
        definitions = self.facts.definitions
        key, index = self._key(parent, qualifier, name), len(definitions)
        if kind == "function":
            index = self._functions.setdefault((parent, scope, key), index)
        if index == len(definitions):
            definitions.append(
                Definition(name, self._unique(kind, key), kind, role, parent, [lines])
            )
        elif self._last_child.get(parent) == index:
            spans = definitions[index].spans
            spans[-1] = (min(spans[-1][0], lines[0]), max(spans[-1][1], lines[1]))
        else:
            definitions[index].spans.append(lines)
        self._last_child[parent] = index
        definition = definitions[index]
        definition.header = definition.header or header
        definition.doc = definition.doc or doc
        return index

    def declare(
        self,
        name: str,
        kind: DeclarationKind,
        *,
        parent: int,
        at: tuple[int, int],
        lines: tuple[int, int],
        doc: str = "",
        qualifier: str = "",
    ) -> int:
        """Add a declaration, without binding its name. Clashes get `~2`, `~3` and so on."""
        key = self._unique(kind, self._key(parent, qualifier, name))
        doc = doc and _excerpt(doc, MAX_DOC_LENGTH)
        self.facts.declarations.append(Declaration(name, key, kind, parent, at, lines, doc))
        return len(self.facts.declarations) - 1

    def _key(self, parent: int, qualifier: str, name: str) -> str:
        key = f"{qualifier}.{name}" if qualifier else name
        return key if parent == NONE else f"{self.facts.definitions[parent].key}.{key}"

    def _unique(self, kind: str, key: str) -> str:
        count = self._keys[kind, key] = self._keys.get((kind, key), 0) + 1
        return key if count == 1 else f"{key}~{count}"

    def call(
        self, call: Call, name: str, source: int, line: int, ref: Ref = UNKNOWN, inner: int = 0
    ) -> Ref:
        """Record a call that is written in the source, and any named thing passed to it."""
        if ref:
            self.facts.expressions[ref] = call
        elif call.callee:
            ref = self.add(call)
        if name or ref:
            self.facts.sites.append(Site(CALLS, ref, source, line, name, inner))
        for argument in call.arguments:
            if argument:
                self.mention(argument, source, line)
        return ref

    def mention(self, value: Ref, source: int, line: int) -> None:
        """Record a value that is passed or stored, in case it turns out to be a function."""
        expression = self.facts.expressions[value]
        if type(expression) is Name or type(expression) is Member:
            self.facts.sites.append(Site(MENTIONS, value, source, line, ""))

    def relate(self, edge_type: str, source: int, target: Ref, line: int, name: str = "") -> None:
        """Ask for an edge of any type from a definition, or the file, to a definition or file."""
        self.facts.sites.append(Site(edge_type, target, source, line, name))

    def annotate(
        self,
        expression: Ref,
        lines: tuple[int, int],
        definition: int,
        declaration: int = NONE,
        parameter: str = "",
    ) -> None:
        """Record an annotation with its arguments. `Annotation` says what it is on."""
        if expression:
            found = Annotation(expression, lines, definition, declaration, parameter)
            self.facts.annotations.append(found)

    def store(self, target: Ref, value: Ref, line: int) -> None:
        """Record an assignment that no binding shows, unless what it assigns is plain text."""
        if target and value and type(self.facts.expressions[value]) not in (Text, Sum):
            self.facts.stores.append(Store(target, value, line))

    def problem(self, message: str) -> None:
        if message not in self.facts.problems:
            self.facts.problems.append(message)

    def finish(self) -> FileFacts:
        facts = self.facts
        for scope in facts.scopes:
            for bindings in scope.names.values():
                if len(bindings) > 1:
                    bindings.sort(key=attrgetter("at"))
        filled = list(accumulate(map(bool, map(str.strip, self._text.split("\n"))), initial=0))
        facts.code_lines = filled[-1]
        facts.doc = _excerpt(facts.doc, MAX_DOC_LENGTH)
        self._drop_secret_literals()
        for signature in facts.signatures:
            signature.return_text = redact(signature.return_text)[0]
        for statement in facts.imports:
            statement.source = redact(statement.source)[0]
        for definition in facts.definitions:
            definition.code_lines = sum(
                filled[min(last, len(filled) - 1)] - filled[first - 1]
                for first, last in definition.spans
            )
            definition.doc = _excerpt(definition.doc, MAX_DOC_LENGTH)
            definition.header = _excerpt(" ".join(definition.header.split()), MAX_HEADER_LENGTH)
        return facts

    def _drop_secret_literals(self) -> None:
        """Make a literal unknown if it is a secret, by its shape or by what it is assigned to."""
        expressions = self.facts.expressions
        texts = [(ref, each) for ref, each in enumerate(expressions) if type(each) is Text]
        shown, secrets = redact_file(self._text) if texts else ("", 0)
        if not secrets:
            return
        pairs = zip(self._text.split("\n"), shown.split("\n"), strict=False)
        changed = [pair for pair in pairs if pair[0] != pair[1]]
        before, after = ("\n".join(pair[side] for pair in changed) for side in (0, 1))
        for ref, text in texts:
            if any(
                redact(each)[1] or (each in before and each not in after and not _NAME.search(each))
                for each in text.pieces
            ):
                expressions[ref] = Holding(text.type, UNKNOWN)


def _excerpt(text: str, limit: int) -> str:
    # Redact before cutting, since half a key no longer looks like one.
    text = redact(text)[0] if text else text
    return text if len(text) <= limit else text[: limit - 1] + "…"
