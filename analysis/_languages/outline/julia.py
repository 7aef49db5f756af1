"""Julia."""

import re
from collections.abc import Iterator

from .dialect import Dialect, Imported, Sharing, renamed
from .extractor import outline_language
from .imports import PackageImports

_CALL = """(call_expression . [
  (identifier) @name
  (parametrized_type_expression . (identifier) @name.unbound)
  (field_expression value: (_) @owner (identifier) @name.unbound .)] (argument_list) @local)
"""
_HEAD = f"""[{_CALL} (typed_expression . {_CALL})
  (where_expression . [{_CALL} (typed_expression . {_CALL})])]
"""
_NAME = "[(identifier) @name (parametrized_type_expression . (identifier) @name)]"
_TYPE = f"(type_head [{_NAME} (binary_expression . {_NAME})])"
_QUERY = f"""
[(line_comment) (block_comment)] @comment
(source_file (string_literal) @comment)
(module_definition (block (string_literal) @comment))
[(using_statement) (import_statement)] @import
((call_expression . (identifier) @_f) @import (#eq? @_f "include"))

(module_definition name: (_) @name) @definition.module
(struct_definition {_TYPE}) @definition.struct
(abstract_definition {_TYPE}) @definition.type
(type_head (binary_expression (operator) .
  [(identifier) @base (parametrized_type_expression . (identifier) @base)]))
(function_definition (signature [(identifier) @name {_HEAD}])) @definition.function
(assignment . {_HEAD}) @definition.function
(macro_definition (signature (call_expression . (identifier) @name.unbound))) @definition.macro

[(function_definition) (arrow_function_expression) (do_clause) (let_statement) (for_statement)
 (comprehension_expression)] @scope
(assignment . [(identifier) (open_tuple) (tuple_expression)] @local)
(for_binding . (_) @local)
(arrow_function_expression . (_) @local)
(do_clause . (_) @local (block))

(call_expression . (identifier) @call)
(call_expression . (parametrized_type_expression . (identifier) @call))
(call_expression . (field_expression value: (_) @receiver (identifier) @call .))
(broadcast_call_expression . (identifier) @call)
"""


def _imports(text: str) -> Iterator[Imported]:
    if text.startswith("include"):
        path = re.fullmatch(r'include\(\s*"([^"$]+)"\s*\)', text)
        yield Imported(path[1] if path else "", opens=True)
        return
    is_using = text.startswith("using")
    modules, _, listed = text.removeprefix("using" if is_using else "import").partition(":")
    for source, alias in renamed(modules):
        package, _, last = source.rpartition(".")
        if source.startswith("."):
            continue  # A module of the same package, whose names the file has already.
        if listed:
            yield Imported(source, names=renamed(listed))
        elif package and not is_using:
            yield Imported(package, names=[(last, alias.rpartition(".")[2])])
        else:
            yield Imported(source, alias.rpartition(".")[2], opens=is_using)


class _Imports(PackageImports):
    manifest, source_folder = "Project.toml", "src"
    name_in_manifest = re.compile(r'^name\s*=\s*"([^"]+)"', re.MULTILINE)


_DIALECT = Dialect("julia", _QUERY, Sharing.PACKAGE, _imports, sees_members=False)
LANGUAGE = outline_language("julia", _DIALECT, _Imports)
