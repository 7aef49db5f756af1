"""Elixir. Variables and functions never share a name, so no variable is read."""

import re
from collections.abc import Iterator

from .dialect import Dialect, Imported, Sharing
from .extractor import outline_language
from .imports import DeclaredImports

_HEAD = """(arguments . [
  (identifier) @name
  (call target: (identifier) @name)
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
"""
_QUERY = f"""
(comment) @comment
(unary_operator operator: "@" operand:
  (call target: (identifier) @_a (arguments [(string) (sigil)] @doc))
  (#eq? @_a "doc"))
(unary_operator operator: "@" operand:
  (call target: (identifier) @_a (arguments [(string) (sigil)] @doc.inner))
  (#eq? @_a "moduledoc"))
((unary_operator operator: "@" operand: (call target: (identifier) @_a)) @ignore
  (#any-of? @_a "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(unary_operator operator: "@" operand: (call target: (identifier) @ignore))
((call target: (identifier) @_f (arguments)) @import
  (#any-of? @_f "alias" "import" "require" "use"))

((call target: (identifier) @_f (arguments . (alias) @name)) @definition.module
  (#any-of? @_f "defmodule" "defprotocol"))
((call target: (identifier) @_f (arguments . (alias) @name.unbound)) @definition.implementation
  (#eq? @_f "defimpl"))
((call target: (identifier) @_f {_HEAD}) @definition.function
  (#any-of? @_f "def" "defp" "defdelegate" "defguard" "defguardp"))
((call target: (identifier) @_f {_HEAD}) @definition.macro
  (#any-of? @_f "defmacro" "defmacrop"))
((call target: (identifier) @ignore (arguments . (string) @name.unbound) (do_block))
  @definition.test (#eq? @ignore "test"))

((call target: (identifier) @call)
  (#not-match? @call "^def(p|module|protocol|impl|delegate|guardp?|macrop?|struct)?$")
  (#not-match? @call "^(alias|import|require|use|if|unless|case|cond|with|for|try|(un)?quote)$"))
(call target: (dot left: (_) @receiver right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @mention operator: "/"))
(alias) @use
"""

_STATEMENT = re.compile(r"(\w+)[\s(]+([A-Z_][\w.]*?)(?:\.\{([^}]*)\}|(?![\w.]))(.*)", re.DOTALL)


def _imports(text: str) -> Iterator[Imported]:
    if not (statement := _STATEMENT.match(text)):
        return
    verb, module, listed, options = statement.groups()
    alias = re.search(r"\bas:\s*(\w+)", options)
    only, but = (re.search(rf"\b{each}:\s*\[([^]]*)", options) for each in ("only", "except"))
    names = re.findall(r"([\w?!]+):", (only or but or ["", ""])[1])
    for source in [f"{module}.{n}" for n in re.findall(r"[\w.]+", listed or "")] or [module]:
        if verb == "import" and only:
            yield Imported(source, names=[(each, each) for each in dict.fromkeys(names)])
        elif verb == "import":
            yield Imported(source, opens=True, hidden=names)
        elif verb == "alias":
            yield Imported(source, alias[1] if alias else source.rpartition(".")[2])
        else:
            yield Imported(source, alias[1] if alias and verb == "require" else "")


class _Imports(DeclaredImports):
    language = "outline.elixir"


_DIALECT = Dialect("elixir", _QUERY, Sharing.NAMESPACE, _imports, this=("__MODULE__",))
LANGUAGE = outline_language("elixir", _DIALECT, _Imports)
