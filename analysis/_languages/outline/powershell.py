"""PowerShell."""

import re
from collections.abc import Iterable, Iterator

from .dialect import Dialect, Imported, Sharing
from .extractor import outline_language
from .imports import PathImports, script_named

_QUERY = """
(comment) @comment
((function_statement (comment) @doc.inner) (#match? @doc.inner "^<#"))
((command (command_invokation_operator) @_o) @import (#eq? @_o "."))
((command command_name: (command_name) @_c) @import (#match? @_c "^(?i:import-module|using)$"))

(function_statement (function_name) @name) @definition.function
(class_statement . (simple_name) @name) @definition.class
(class_statement (simple_name) (simple_name) @base)
(enum_statement . (simple_name) @name) @definition.enum
(class_method_definition (simple_name) @name) @definition.method

(command command_name: (command_name) @call)
(invokation_expression . (_) @receiver (member_name (simple_name) @call))
(member_name (simple_name) @use)
"""

_LOADED = re.compile(
    r"""(?:\.|import-module(?:\s+-(?:name|force))*|using\s+module)\s+("[^"]*"|'[^']*'|\(.*\)|\S+)""",
    re.IGNORECASE,
)
_JOINED = re.compile(r"\(join-path\s+(?:-path\s+)?(\S+)\s+(?:-childpath\s+)?(\S+)\)", re.IGNORECASE)


def _imports(text: str) -> Iterator[Imported]:
    if loaded := _LOADED.match(text):
        yield script_named(_JOINED.sub(r"\1/\2", loaded[1]))


class _Imports(PathImports):
    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        # A module's code is taken to be in the file of its manifest's name.
        stem = specifier.removesuffix(".psd1")
        for path in super().candidates(importer, stem):
            yield from (path, f"{path}.psm1", f"{path}/{stem.rpartition('/')[2]}.psm1")


_DIALECT = Dialect(
    "powershell",
    _QUERY,
    Sharing.TRANSITIVE,
    _imports,
    this=("$this",),
    ignores_case=True,
    sees_members=False,
)
LANGUAGE = outline_language("powershell", _DIALECT, _Imports)
