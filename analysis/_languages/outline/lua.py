"""Lua."""

import re
from collections.abc import Iterable

from .dialect import Dialect, Sharing
from .extractor import outline_language
from .imports import DottedPathImports

_ASSIGNED = """[
  (identifier) @name.assigned
  (dot_index_expression table: (_) @owner field: (_) @name.assigned)]
"""
_QUERY = f"""
(comment) @comment
((function_call name: (identifier) @_f) @import (#eq? @_f "require"))
(chunk (return_statement (expression_list . (identifier) @export.members)))
(chunk (return_statement (expression_list . (table_constructor) @export.table)))
(chunk (return_statement (expression_list .
  (function_call name: (identifier) @_f arguments: (arguments . (identifier) @export.members))))
  (#eq? @_f "setmetatable"))

(function_declaration "local" name: (identifier) @name) @definition.function
(function_declaration name: {_ASSIGNED}) @definition.function
(function_declaration name:
  (method_index_expression table: (_) @owner method: (_) @name.assigned)) @definition.method
(variable_declaration (assignment_statement
  (variable_list . (identifier) @name .)
  (expression_list . (function_definition)))) @definition.function
(assignment_statement
  (variable_list . {_ASSIGNED} .) (expression_list . (function_definition))) @definition.function
(field . name: (identifier) @name value: (function_definition)) @definition.function

[(block) (function_definition) (for_statement)] @scope
(table_constructor) @table
(variable_declaration (assignment_statement
  (variable_list . (identifier) @alias.table) (expression_list . (table_constructor) @value)))
(variable_declaration (assignment_statement
  (variable_list . (identifier) @alias) (expression_list . (_) @value)))
(field name: (identifier) @alias value: [(identifier) (dot_index_expression)] @value)
(variable_declaration [(variable_list) @local (assignment_statement (variable_list) @local)])
(parameters) @local
(for_generic_clause (variable_list) @local)
(for_numeric_clause name: (_) @local)

((function_call name: (identifier) @call) (#not-eq? @call "require"))
(function_call name: (dot_index_expression table: (_) @receiver field: (_) @call))
(function_call name: (method_index_expression table: (_) @receiver method: (_) @call))
"""

_REQUIRE = re.compile(r"""require(?=\(["'][^"']*["']\)|["'])\(?["']([\w./-]+)["']\)?""")
_STANDARD = frozenset({"coroutine", "debug", "io", "math", "os", "package", "string", "table"})


class _Imports(DottedPathImports):
    endings = (".lua", "/init.lua")
    source_folders = ("lua", "src", "lib")

    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        return () if specifier in _STANDARD else super().candidates(importer, specifier)


_DIALECT = Dialect("lua", _QUERY, Sharing.FILE, loader=_REQUIRE, is_ordered=True)
LANGUAGE = outline_language("lua", _DIALECT, _Imports)
