"""R."""

import re
from collections.abc import Iterator

from .dialect import Dialect, Imported, Sharing
from .extractor import outline_language
from .imports import PackageImports

_QUERY = """
(comment) @comment
((call function: (identifier) @_f) @import (#any-of? @_f "source" "library" "require"))

(binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "=" "<<-"]
  rhs: (function_definition body: (_) @body)) @definition.function
(argument name: (identifier) @name.unbound
  value: (function_definition body: (braced_expression) @body)
  (#not-match? @name.unbound "^(error|warning|message|finally|FUN|[.]?f|fn)$")) @definition.method
((binary_operator lhs: (identifier) @name operator: ["<-" "="]
  rhs: (call function: [(identifier) @_f (namespace_operator rhs: (_) @_f)])) @definition.class
  (#any-of? @_f "R6Class" "setRefClass" "setClass" "ggproto"))

(function_definition) @scope
(parameter name: (identifier) @local)
(binary_operator lhs: (identifier) @local operator: ["<-" "="])
(for_statement variable: (_) @local)

(call function: (identifier) @call)
(call function: (namespace_operator lhs: (_) @receiver rhs: (identifier) @call))
(call function: (extract_operator lhs: (_) @receiver rhs: (identifier) @call))
"""

_LOADED = re.compile(
    r"""source\(\s*(?:file\s*=\s*)?["']([^"']+)["']|(?:library|require)\(\s*["']?([\w.]+)"""
)


def _imports(text: str) -> Iterator[Imported]:
    loaded = _LOADED.match(text)
    yield Imported(loaded[1] or loaded[2], opens=True) if loaded else Imported("")


class _Imports(PackageImports):
    manifest, source_folder = "DESCRIPTION", "R"
    name_in_manifest = re.compile(r"^Package:\s*(\S+)", re.MULTILINE)

    def tested_by(self, path: str) -> str | None:
        home, found, _ = f"/{path}".rpartition("/tests/testthat/")
        folder = f"{home}/R"[1:]
        return folder if found and folder in self.packages else None


_DIALECT = Dialect("r", _QUERY, Sharing.PACKAGE, _imports, sees_members=False)
LANGUAGE = outline_language("r", _DIALECT, _Imports)
