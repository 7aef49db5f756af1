"""Solidity."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from ..._paths import folders_above, join
from .dialect import Dialect, Imported, Sharing, renamed
from .extractor import outline_language
from .imports import PathImports

_QUERY = """
(comment) @comment
(import_directive) @import

(contract_declaration name: (_) @name body: (_) @body) @definition.contract
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(library_declaration name: (_) @name body: (_) @body) @definition.library
(struct_declaration name: (_) @name) @definition.struct
(enum_declaration name: (_) @name) @definition.enum
(event_definition name: (_) @name) @definition.event
(error_declaration name: (_) @name) @definition.error
(function_definition name: (_) @name body: (_)? @body) @definition.function
(modifier_definition name: (_) @name body: (_)? @body) @definition.modifier
(constructor_definition "constructor" @name.unbound body: (_) @body) @definition.constructor
(fallback_receive_definition ["fallback" "receive"] @name.unbound) @definition.function
(inheritance_specifier ancestor: (user_defined_type . (identifier) @base .))

(parameter name: (_) @local)
(variable_declaration name: (_) @local)
(state_variable_declaration name: (_) @local)

(call_expression function: (expression (identifier) @call))
(call_expression function:
  (expression (member_expression object: (_) @receiver property: (_) @call)))
; The grammar reads `a + f(x)` as a call of `a + f`.
(call_expression function: (expression [
  (binary_expression right: (expression (identifier) @call))
  (unary_expression argument: (expression (identifier) @call))]))
(new_expression name: (type_name (user_defined_type . (identifier) @call.new .)))
(modifier_invocation . (identifier) @call)
(emit_statement name: (expression (identifier) @call))
(revert_statement error: (expression (identifier) @call))
"""


def _imports(text: str) -> Iterator[Imported]:
    if not (path := re.search(r"""["']([^"']+)["']""", text)):
        return
    if listed := re.search(r"\{([^}]*)\}", text):
        yield Imported(path[1], names=renamed(listed[1]))
    else:
        alias = re.search(r"\sas\s+(\w+)", text)
        yield Imported(path[1], alias[1] if alias else "", opens=not alias)


class _Imports(PathImports):
    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        if specifier.startswith("."):
            yield join(posixpath.dirname(importer), specifier)
            return
        for folder in folders_above(importer):
            text = self.project.read(join(folder, "remappings.txt")) or ""
            remappings = re.findall(r"(?m)^\s*([^=\s]+)=(\S+)", text)
            for prefix, target in sorted(remappings, key=lambda each: -len(each[0])):
                if specifier.startswith(prefix):
                    yield join(folder, target + specifier.removeprefix(prefix))
            yield join(folder, specifier)

    def is_local(self, importer: str, source: str) -> bool:
        return source.startswith(".")


_DIALECT = Dialect(
    "solidity", _QUERY, Sharing.TRANSITIVE, _imports, this=("this",), last_base_first=True
)
LANGUAGE = outline_language("solidity", _DIALECT, _Imports)
