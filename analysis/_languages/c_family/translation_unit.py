"""One file: its code, and then its includes and macros."""

import re

from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, VALUE, Defined
from ..._facts.model import NONE, Import, Parameter, Signature
from .functions import read_unparsed_calls
from .namespaces import OBJECTS
from .preprocessor import Directive
from .unparsed_names import WORD, note_unparsed_names
from .walker import CWalker

_INCLUDED = re.compile(r'\s*("[^"\n]+"|<[^>\n]+>)')
_GUARD = re.compile(rb"\s*+#\s*+ifndef\s++(\w++)")
_FUNCTION_MACRO = re.compile(rb"\s*+([A-Za-z_]\w*+)\(([^()]*+)\)")
# In `EXPORT(int, name, (int a))`, the name before a list of parameters.
_DECLARED_BY_MACRO = re.compile(rb"\b([A-Za-z_]\w*+)\s*+,\s*+\(")


def on_root(walk: CWalker, node: Node) -> None:
    walk.visit_children(node)
    for directive in walk.file.directives:
        if directive.keyword in ("include", "include_next", "import"):
            _include(walk, directive)
        elif directive.keyword == "define":
            _macro(walk, directive)
    for start, end in walk.masker.invocations:
        for match in _DECLARED_BY_MACRO.finditer(walk.file.words, start, end):
            walk.names.promise(match[1].decode(), VALUE)
    note_unparsed_names(walk)
    walk.names.close()
    walk.facts.doc = walk.file.opening_comment()
    exported = (each.key for each in walk.definitions if each.exported and not each.hidden)
    walk.facts.exports = sorted(set(exported))


def _include(walk: CWalker, directive: Directive) -> None:
    if match := _INCLUDED.match(walk.source[slice(*directive.argument)].decode()):
        target = walk.out.module(match[1])
        line = walk.file.line(directive.start)
        walk.facts.imports.append(Import(match[1][1:-1], [], line, [target]))


def _macro(walk: CWalker, directive: Directive) -> None:
    """A macro with parameters is a function, which calls the plain names in its text."""
    out, file, (start, end) = walk.out, walk.file, directive.argument
    if not (match := _FUNCTION_MACRO.match(file.words, start, end)):
        _constant(walk, directive)
        return
    name, line = match[1].decode(), file.line(directive.start)
    names = [each.decode() for each in re.findall(rb"\w+|\.\.\.", match[2])]
    walk.definition = index = out.define(
        name,
        "function",
        "macro",
        parent=NONE,
        scope=NONE,
        lines=(line, file.line(end - 1)),
        header=f"#define {name}({', '.join(names)})",
        doc=file.comment_above(line),
    )
    definition = walk.definitions[index]
    definition.names_at.append(walk.positions.of(match.start(1)))
    walk.log.declared.add(match.start(1))
    own = {each.encode() for each in names}
    for word in WORD.finditer(file.words, match.end(1), end):
        if word[0] in own:
            walk.log.noted[word.end()] = None
    if not definition.signatures:
        parameters = [Parameter(each, optional=True, variadic=each == "...") for each in names]
        walk.add_signature(index, Signature(parameters))
        walk.names.publish(name, value := out.add(Defined(index)), OBJECTS)
        walk.bind_in(walk.names.macros, name, value, spaces=METHOD)
    read_unparsed_calls(walk, match.end(), end, {name, *names})


def _constant(walk: CWalker, directive: Directive) -> None:
    """A macro with no parameters is a constant, unless it only guards its header."""
    file, (start, end) = walk.file, directive.argument
    if not (match := WORD.search(file.words, start, end)):
        return
    name, guard = match[0].decode(), _GUARD.match(file.words)
    is_guard = guard and guard[1] == match[0] and not file.words[match.end() : end].strip()
    if is_guard or name in walk.scopes[walk.names.macros].names:
        return
    walk.log.declared.add(match.start())
    line = file.line(directive.start)
    index = walk.out.declare(
        name,
        "constant",
        parent=NONE,
        at=walk.positions.of(match.start()),
        lines=(line, file.line(end - 1)),
        doc=file.comment_above(line),
    )
    walk.bind_in(walk.names.macros, name, UNKNOWN, declaration=index)
