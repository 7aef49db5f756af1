"""Scala."""

import re
from collections.abc import Iterator

from .dialect import Dialect, Imported, Sharing, renamed
from .extractor import outline_language
from .imports import DeclaredImports

_QUERY = """
[(comment) (block_comment)] @comment
(package_clause name: (_) @name !body) @package
(package_clause name: (_) @name body: (_) @body) @package
(package_object name: (_) @name body: (_) @body) @package
(import_declaration) @import

(class_definition name: (_) @name body: (_)? @body) @definition.class
(object_definition name: (_) @name body: (_)? @body) @definition.object
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(enum_definition name: (_) @name body: (_)? @body) @definition.enum
(function_definition name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name) @definition.function
(extends_clause [(type_identifier) (stable_type_identifier)] @base)
(extends_clause (generic_type type: (_) @base))

[(block) (indented_block) (lambda_expression) (case_clause) (for_expression)] @scope
(instance_expression (template_body) @scope)
(parameter name: (_) @local)
(class_parameter name: (_) @local)
(binding name: (_) @local)
(lambda_expression parameters: (identifier) @local)
(val_definition pattern: (_) @local)
(var_definition pattern: (_) @local)
(val_declaration name: (_) @local)
(case_clause pattern: (_) @local)
(enumerator . (_) @local)

(call_expression function: (identifier) @call)
(call_expression function: (field_expression value: (_) @receiver field: (_) @call))
(generic_function function: (identifier) @call)
(generic_function function: (field_expression value: (_) @receiver field: (_) @call))
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression . (type_identifier) @call.new)
(instance_expression . (generic_type type: (type_identifier) @call.new))
"""

_CLAUSE = re.compile(r"([\w.]+)\.(?:\{([^}]*)\}|(\*|\w+(?:\s+as\s+\w+)?))")


def _imports(text: str) -> Iterator[Imported]:
    for source, listed, single in _CLAUSE.findall(text):
        names = renamed(listed or single)
        taken = [each for each in names if each[1] not in ("_", "*", "given")]
        hidden = [name for name, alias in names if alias != name]
        opens = any(name in ("_", "*") for name, _ in names)
        yield Imported(source, names=taken, opens=opens, hidden=hidden)


class _Imports(DeclaredImports):
    language = "outline.scala"


_DIALECT = Dialect(
    "scala", _QUERY, Sharing.NAMESPACE, _imports, this=("this",), last_base_first=True
)
LANGUAGE = outline_language("scala", _DIALECT, _Imports)
