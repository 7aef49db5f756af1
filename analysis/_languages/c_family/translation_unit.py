"""One file: its dialect, its includes and macros, and then its code."""

import re

from tree_sitter import Node

from ..._facts.expressions import VALUE, Defined, ModuleNamed
from ..._facts.model import NONE, FileFacts, Import, Parameter, Signature
from ..walker import first_line, parse
from .declarations import DeclarationWalker
from .namespaces import OBJECTS
from .preprocessor import Directive, Preprocessed

_ONLY_IN_CPP = re.compile(
    rb"\w::~?[A-Za-z_]|\b(?:(?:class|namespace)\s+\w|template\s*<|using\s+\w+\s*="
    rb"|virtual\s+[\w~]|(?:public|private|protected)\s*:)"
    rb"|\bstruct\s+\w+\s*:|\w\s*&\s*\w+\s*\)\s*(?:const\b|;\s*\})|\)\s*const\s*[{;]"
)
_INCLUDED = re.compile(r'\s*("[^"\n]+"|<[^>\n]+>)')
_FUNCTION_MACRO = re.compile(rb"\s*+([A-Za-z_]\w*+)\(([^()]*+)\)")
# In `EXPORT(int, name, (int a))`, the name before a list of parameters.
_DECLARED_BY_MACRO = re.compile(rb"\b([A-Za-z_]\w*+)\s*+,\s*+\(")
# Macros take types and statements as arguments, so errors in these lists are not worth a report.
_TOLERANT = ("argument_list", "parameter_list")


def extract(text: str, path: str) -> FileFacts:
    file = Preprocessed(text.encode())
    if path.lower().endswith(".h"):
        is_cpp = _ONLY_IN_CPP.search(file.bare) is not None
    else:
        is_cpp = not path.endswith(".c")
    return _FileWalker(text, path, is_cpp, file).read()


class _FileWalker(DeclarationWalker):
    def read(self) -> FileFacts:
        self.masker.run()
        root = parse("cpp" if self.is_cpp else "c", bytes(self.file.code))
        if error := _first_error(root):
            self.out.problem(f"syntax error at line {first_line(error)}; read around it")
        self.visit(root)
        for directive in self.file.directives:
            if directive.keyword in ("include", "include_next", "import"):
                self._include(directive)
            elif directive.keyword == "define":
                self._macro(directive)
        for start, end in self.masker.invocations:
            for match in _DECLARED_BY_MACRO.finditer(self.file.words, start, end):
                self.promise(match[1].decode(), VALUE)
        self.close_namespaces()
        self.facts.doc = self.file.opening_comment()
        exported = (
            each.key for each in self.facts.definitions if each.exported and not each.hidden
        )
        self.facts.exports = sorted(set(exported))
        return self.out.finish()

    def _include(self, directive: Directive) -> None:
        if match := _INCLUDED.match(self.source[slice(*directive.argument)].decode()):
            target = self.out.add(ModuleNamed(match[1]))
            line = self.file.line(directive.start)
            self.facts.imports.append(Import(match[1][1:-1], [], line, [target]))

    def _macro(self, directive: Directive) -> None:
        """A macro with parameters is a function, which calls the plain names in its text."""
        out, file, (start, end) = self.out, self.file, directive.argument
        if not (match := _FUNCTION_MACRO.match(file.words, start, end)):
            return
        name, line = match[1].decode(), file.line(directive.start)
        names = [each.decode() for each in re.findall(rb"\w+|\.\.\.", match[2])]
        self.definition = index = out.define(
            name,
            "function",
            "macro",
            parent=NONE,
            scope=NONE,
            lines=(line, file.line(end - 1)),
            header=f"#define {name}({', '.join(names)})",
            doc=file.comment_above(line),
        )
        definition = self.facts.definitions[index]
        if not definition.signatures:
            parameters = [Parameter(each, optional=True, variadic=each == "...") for each in names]
            definition.signatures.append(out.signature(Signature(parameters)))
            self.publish(name, out.add(Defined(index)), OBJECTS)
        self.read_unparsed_calls(match.end(), end, {name, *names})


def _first_error(root: Node) -> Node | None:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or (node.is_missing and node.type != ";"):
            return node
        if node.type not in _TOLERANT:
            waiting += [each for each in reversed(node.children) if each.has_error]
    return None
