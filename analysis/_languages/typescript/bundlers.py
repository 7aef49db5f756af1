"""The aliases that a bundler's or a framework's configuration sets. It is read, and never run."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from ..._lowering.syntax import field, first_operand, left_chain, operands, parse
from ..._paths import folders_above, join
from ..language import ProjectView
from .syntax import arguments_of, unwrapped

_CONFIGURATION = re.compile(
    r"(?:(?:astro|craco|electron\.vite|next|nuxt|quasar|rollup|rsbuild|rspack|svelte|vite|vitest"
    r"|vue)\.config|webpack(?:\.[\w-]+)*)\.[cm]?[jt]s"
)
# Webpack's settings are often kept a level below the package that they build.
_TOOL_FOLDERS = frozenset({"build", "config", "configs", "webpack"})
_HERE = frozenset({"__dirname", "import.meta.dirname", "import.meta.url", "__filename"})
_LITERAL_PREFIX = re.compile(r"/\^?((?:[\w@~#-]|\\[/$.])+)(\$?)/")
_GENERATED_BY_NUXT = ("app", "build", "components", "head", "imports", "vue-router")
_MAX_DEPTH = 12


class Alias(NamedTuple):
    """`target` is a path of the project, or None if it is computed in a way that is not read."""

    name: str
    target: str | None
    is_exact: bool = False
    is_package: bool = False
    """Whether the target is another specifier, as when one library stands in for another."""

    def rest_of(self, specifier: str) -> str | None:
        """What follows the alias in a specifier that starts with it."""
        if specifier == self.name:
            return ""
        prefix = self.name.removesuffix("/") + "/"
        fits = not self.is_exact and specifier.startswith(prefix)
        return specifier.removeprefix(prefix) if fits else None


class _Place(NamedTuple):
    """A path, and whether it starts at the project's root rather than standing as written."""

    text: str
    is_rooted: bool = False


class Configuration:
    """One file of settings, as far as its literals and its calls of path functions tell."""

    def __init__(self, path: str, text: str) -> None:
        self.text = text
        self._folder, _, self.name = path.rpartition("/")
        self.home = _home_of(path)
        self._nodes = list(_descendants(parse("typescript", text.encode())))
        self._places: dict[int, _Place | None] = {}
        self._variables = {
            _text(field(each, "name")): field(each, "value")
            for each in self._nodes
            if each.type == "variable_declarator"
        }

    def settings(self, key: str) -> Iterator[Node]:
        """Each value that is given for a key, at any depth."""
        for node in self._nodes:
            if node.type == "pair" and _word(field(node, "key")) == key:
                value = field(node, "value")
            elif node.type == "assignment_expression" and _ends_in(field(node, "left"), key):
                value = field(node, "right")
            else:
                is_short = node.type == "shorthand_property_identifier" and _text(node) == key
                value = node if is_short else None
            if value := self._followed(value):
                yield value

    def _followed(self, node: Node | None) -> Node | None:
        """An expression, or for a variable its initial value."""
        return node and unwrapped(self._variables.get(_text(unwrapped(node))) or node)

    def setting_in(self, node: Node, key: str) -> Node | None:
        pairs = (each for each in operands(node) if each.type == "pair")
        return next((field(p, "value") for p in pairs if _word(field(p, "key")) == key), None)

    def literal(self, node: Node | None) -> str:
        """A string without its quotes, or any other value as it is written."""
        return _word(self._followed(node))

    def folder_named(self, node: Node | None) -> str | None:
        place = self._place(node, 0)
        return place and join("" if place.is_rooted else self.home, place.text.lstrip("/"))

    @cached_property
    def aliases(self) -> list[Alias]:
        entries = [entry for each in self.settings("alias") for entry in self._entries(each)]
        for node in self._nodes:
            left = field(node, "left") if node.type == "assignment_expression" else None
            if left and _ends_in(field(left, "object"), "alias"):
                entries.append(
                    (field(left, "index") or field(left, "property"), field(node, "right"))
                )
            elif node.type == "call_expression" and _is_alias_setter(field(node, "function")):
                entries += list(pairwise(arguments_of(node)))[:1]
        return [alias for key, value in entries if (alias := self._alias(key, value))]

    def _entries(self, listed: Node) -> Iterator[tuple[Node | None, Node | None]]:
        for each in operands(listed):
            if each.type == "pair":
                yield field(each, "key"), field(each, "value")
            elif each.type == "object":
                yield self.setting_in(each, "find"), self.setting_in(each, "replacement")
            elif each.type == "shorthand_property_identifier":
                yield each, each

    def _alias(self, key: Node | None, value: Node | None) -> Alias | None:
        name = _word(key)
        if key is not None and key.type == "regex":
            literal = _LITERAL_PREFIX.fullmatch(name)
            name = literal[1].replace("\\", "") + literal[2] if literal else ""
        if not name or value is None:
            return None
        name, is_exact = name.removesuffix("$").removesuffix("/*"), name.endswith("$")
        written = _text(self._followed(value))
        if written == "false" or "node_modules" in written or "require.resolve(" in written:
            return Alias(name, None, is_exact, is_package=True)
        place = self._place(value, 0)
        # SvelteKit takes a bare word for a folder.
        is_path = not place or place.is_rooted or self.name.startswith("svelte.")
        if place and not is_path and not place.text.startswith((".", "/")):
            return Alias(name, place.text, is_exact, is_package=True)
        target = self.folder_named(value)
        return Alias(name, target and target.removesuffix("/*"), is_exact)

    def _place(self, node: Node | None, depth: int) -> _Place | None:
        if node is None or depth > _MAX_DEPTH:
            return None
        if node.id not in self._places:
            self._places[node.id] = None  # A variable may be defined by itself.
            self._places[node.id] = self._work_out(unwrapped(node), depth)
        return self._places[node.id]

    def _work_out(self, node: Node, depth: int) -> _Place | None:
        text = _text(node)
        if text in _HERE:
            return _Place(self._folder, is_rooted=True)
        if text == "process.cwd()":
            return _Place(self.home, is_rooted=True)
        if node.type == "string":
            return _Place(text[1:-1])
        if node.type == "string_fragment":
            return _Place(text)
        if text in self._variables:
            return self._place(self._variables[text], depth + 1)
        if node.type == "template_substitution" or text.endswith(").pathname"):
            return self._place(first_operand(node), depth + 1)
        if node.type == "binary_expression":
            first, chain = left_chain(node)
            written = [first, *(field(each, "right") for each in chain)]
        elif node.type in ("call_expression", "new_expression"):
            written = arguments_of(node)[:: -1 if node.type == "new_expression" else 1]
        else:
            written = operands(node) if node.type == "template_string" else []
        parts = [part for each in written if (part := self._place(each, depth + 1))]
        if not parts or len(parts) < len(written):
            return None
        if node.type in ("binary_expression", "template_string"):
            return _Place("".join(each.text for each in parts), parts[0].is_rooted)
        # Any call is taken to join its arguments, as `resolve`, `new URL` and their wrappers do.
        start = () if parts[0].is_rooted else (self.home,)
        return _Place(join(*start, *(each.text.lstrip("/") for each in parts)), is_rooted=True)


class Bundlers:
    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._loaded: dict[str, list[Configuration]] = {}
        self._aliases: dict[str, list[Alias]] = {}

    def configurations(self, importer: str) -> list[Configuration]:
        """The files of settings in the nearest folder above a file that has any."""
        home = next((each for each in folders_above(importer) if each in self._by_home), None)
        if home is None:
            return []
        if home not in self._loaded:
            read = self._project.read
            self._loaded[home] = [Configuration(p, read(p) or "") for p in self._by_home[home]]
        return self._loaded[home]

    def matching(self, importer: str, specifier: str) -> list[tuple[Alias, str]]:
        """The aliases that a specifier starts with, longest first, each with what follows it."""
        if not (configurations := self.configurations(importer)):
            return []
        if (home := configurations[0].home) not in self._aliases:
            every = [a for each in configurations for a in (*each.aliases, *self._built_in(each))]
            self._aliases[home] = sorted(every, key=lambda each: -len(each.name))
        rests = ((each, each.rest_of(specifier)) for each in self._aliases[home])
        return [(alias, rest) for alias, rest in rests if rest is not None]

    def nuxt_sources(self, nuxt: Configuration) -> str:
        """Nuxt's `srcDir`, which since version 4 is `app/` if that holds the application."""
        if (given := nuxt.folder_named(next(nuxt.settings("srcDir"), None))) is not None:
            return given
        app, project = join(nuxt.home, "app"), self._project
        marks = (join(app, each) for each in ("app.vue", "components", "layouts", "pages"))
        return app if any(m in project.paths or m in project.folders for m in marks) else nuxt.home

    def _built_in(self, configuration: Configuration) -> list[Alias]:
        home = configuration.home
        if not configuration.name.startswith("nuxt."):
            return []
        sources = self.nuxt_sources(configuration)
        return [
            *(Alias(name, sources) for name in ("~", "@")),
            *(Alias(name, home) for name in ("~~", "@@")),
            *(Alias(f"#{name}", join(home, name)) for name in ("server", "shared")),
            *(Alias(f"#{name}", None, is_package=True) for name in _GENERATED_BY_NUXT),
        ]

    @cached_property
    def _by_home(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self._project.paths:
            if _CONFIGURATION.fullmatch(path.rpartition("/")[2]):
                found[_home_of(path)].append(path)
        return dict(found)


def _home_of(path: str) -> str:
    """The folder that a file of settings is for."""
    folder, _, name = path.rpartition("/")
    is_below = name.startswith("webpack.") and posixpath.basename(folder) in _TOOL_FOLDERS
    return posixpath.dirname(folder) if is_below else folder


def _descendants(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _word(key: Node | None) -> str:
    return _text(key).strip("'\"`")


def _ends_in(member: Node | None, name: str) -> bool:
    return member is not None and _text(field(member, "property")) == name


def _is_alias_setter(function: Node | None) -> bool:
    """Whether a function is `alias.set`, or a further `set` in a chain of them."""
    while function is not None and _ends_in(function, "set"):
        if _ends_in(owner := field(function, "object"), "alias"):
            return True
        function = owner and field(owner, "function")
    return False
