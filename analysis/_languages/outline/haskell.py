"""Haskell."""

import re
from collections.abc import Iterator

from .dialect import Dialect, Imported, Sharing
from .extractor import outline_language
from .imports import DottedPathImports

_CALLEE = "[(variable) @call (qualified module: (_) @receiver id: (variable) @call)]"
_QUERY = f"""
[(comment) (haddock)] @comment
(import) @import
(export variable: (variable) @export)
(export type: (name) @export)
(module_export module: (_) @export.members)

(instance_declarations [(function name: (_) @name.unbound) (bind name: (_) @name.unbound)]
  @definition.function)
(declarations [(signature name: (_) @name) (bind name: (_) @name)] @definition.function)
(class_declarations (signature name: (_) @name) @definition.function)
(function name: (variable) @name match: (_) @body) @definition.function
(data_type name: (_) @name) @definition.type
(newtype name: (_) @name) @definition.type
(type_synomym name: (_) @name) @definition.type
(class name: (_) @name) @definition.class
(instance name: (_) @name.unbound patterns: (_) @owner) @definition.instance

[(lambda) (alternative) (do) (let_in) (list_comprehension)] @scope
(patterns) @local
(bind . (_) @local)
(function (infix) @local)
(alternative pattern: (_) @local)
(generator pattern: (_) @local)
(pattern_guard pattern: (_) @local)
(signature type: (_) @ignore)
(local_binds (signature) @ignore)
[(field_name) (data_constructors)] @ignore

(apply function: {_CALLEE})
(infix left_operand: {_CALLEE} operator: (operator) @_o (#any-of? @_o "$" "$!"))
(infix_id {_CALLEE})
(exp {_CALLEE})
(qualified module: (_) @receiver id: (variable) @mention)
(variable) @mention
"""

_IMPORT = re.compile(
    r'import\s+(?:\{-.*?-\}\s*|safe\s+|"[^"]*"\s*|(qualified)\s+)*([\w.]+)(\s+qualified)?'
    r"(?:\s+as\s+([\w.]+))?\s*(hiding)?\s*(\(.*)?",
    re.DOTALL,
)


def _imports(text: str) -> Iterator[Imported]:
    if not (found := _IMPORT.match(text)):
        return
    before, source, after, alias, hiding, listed = found.groups()
    names = re.findall(r"[\w']+", listed or "")
    if before or after:
        yield Imported(source, alias or source)
    elif listed and not hiding:
        yield Imported(source, alias or source, [(each, each) for each in names])
    else:
        yield Imported(source, alias or source, opens=True, hidden=names)


class _Imports(DottedPathImports):
    endings = (".hs",)
    source_folders = ("src", "lib", "library", "source")


LANGUAGE = outline_language("haskell", Dialect("haskell", _QUERY, Sharing.FILE, _imports), _Imports)
