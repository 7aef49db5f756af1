"""Zig."""

import posixpath
import re
from collections.abc import Iterable

from ..._paths import join
from .dialect import Dialect, Sharing
from .extractor import outline_language
from .imports import PathImports


def _container(role: str) -> str:
    return f"""((VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr .
      (ContainerDecl (ContainerDeclType) @_t) @body))) @definition.{role}
      (#match? @_t "^{role}"))"""


_QUERY = f"""
[(line_comment) (doc_comment) (container_doc_comment)] @comment
((SuffixExpr . (BUILTINIDENTIFIER) @_f) @import (#eq? @_f "@import"))

{"".join(map(_container, ("struct", "enum", "union", "opaque")))}
(Decl (FnProto function: (_) @name) (Block)? @body) @definition.function
(TestDecl (STRINGLITERALSINGLE) @name.unbound (Block) @body) @definition.test

(Block) @scope
(ContainerDecl) @scope
(VarDecl "const" variable_type_function: (_) @alias "=" (_) @value)
(VarDecl variable_type_function: (_) @local)
(ParamDecl parameter: (_) @local)

(SuffixExpr variable_type_function: (IDENTIFIER) @call . (FnCallArguments))
(SuffixExpr (FieldOrFnCall function_call: (IDENTIFIER) @call)) @receiver
(IDENTIFIER) @use
"""

_IMPORT = re.compile(r'@import\("([^"]+)"\)')


class _Imports(PathImports):
    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        return [join(posixpath.dirname(importer), specifier)]

    def is_local(self, importer: str, source: str) -> bool:
        return source.endswith(".zig")


_DIALECT = Dialect("zig", _QUERY, Sharing.TRANSITIVE, loader=_IMPORT, this=("@This()",))
LANGUAGE = outline_language("zig", _DIALECT, _Imports)
