"""Shell scripts, as Bash reads them."""

from .dialect import Dialect, Sharing
from .extractor import outline_language
from .imports import PathImports, script_named

_QUERY = """
(comment) @comment
((command name: (command_name) @_c . argument: (_) @import) (#any-of? @_c "source" "."))
(function_definition name: (word) @name.assigned body: (_) @body) @definition.function
((command_name (word) @call) (#match? @call "^[A-Za-z_][^/]*$")
  (#not-any-of? @call "source" "return" "break" "continue" "shift"))
((command argument: (word) @use) (#match? @use "^[A-Za-z_][A-Za-z0-9_]*$"))
"""

_DIALECT = Dialect("bash", _QUERY, Sharing.TRANSITIVE, lambda text: [script_named(text)])
LANGUAGE = outline_language("shell", _DIALECT, PathImports)
