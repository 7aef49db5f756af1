"""What a project's text names or loads in ways that the linker has not resolved.

That covers unresolved uses, strings, templates and settings, in any language or none. It is a
search of the text, so it finds too much, which is the safe side for a question about dead code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from .._index.rows import Node
from .._index.uses import Occurrence
from .context import Context
from .source_text import is_code, without_comments
from .uses import family_of

_WORD, _KEBAB = re.compile(r"\w+"), re.compile(r"\b\w++(?:-\w++)++")
_PROSE = (".md", ".markdown", ".rst", ".adoc", ".po", ".pot")
_PATH = re.compile(r"(?<![\w@~$./-])[\w@~$-]*+(?:[./][\w@~$-]*+)++")
_QUOTED = re.compile(r"""["'`]([^"'`\s]+)["'`]""")
_SCRIPT_ENDING = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|py)$")
# The fixed start and end of a name that is put together, as in "visit_" + kind or f"{kind}_url".
_PREFIX = re.compile(r"""["'`:]([A-Za-z_]\w{2,}+)(?:["']\s*(?:\+|\.\s*\$|\. )|[#$]?\{|%s|\$)""")
_SUFFIX = re.compile(r"""(?:\}|%s|[+.]\s*["'])([A-Z_]\w{2,}+)[?!=]?["'`]""")
_REFLECTS = re.compile(
    r"getattr\(\s*(?:self|cls|sys\.modules\S+),\s*\w+\s*[,)]|\b(?:globals|locals)\(\)|\bthis\[\w"
    r"|(?:->|::)\{?\$\w+\}?\(|\b(?:public_)?send\(?\s*[a-z@]\w*\s*[,)]|\b[gG]et(?:Declared)?Methods?\("
)
_LISTS_FILES = re.compile(
    r"(?m)^.*(?:\bglob\w*[(<]|require\.context|readdir|listdir|scandir|iterdir|iter_modules"
    r"|walk_packages|import_module\(|__import__\("
    r"|\b(?:import|require)\((?![\"'][^\"']*[\"']\s*\))).*"
)
_OWN_FOLDER = re.compile(r"""__(?:dirname|file|path|name|package)\b|["'`]\./?[*${"'`]""")
# After a class or a module, these pick one thing from it. Anything else hands all of it over.
_PICKS = re.compile(r"\s*(?:\.|\(|::(?!class\b))")
_JS_NAMESPACE = re.compile(r"import\b.*\*\s*as\s+(\w+)|\b(?:const|let|var)\s+(\w+)\s*=.*\(")
_JS_WHOLE_MODULE = re.compile(r"export\s*\*\s*as\b|^(?!.*\}\s*=).*\b(?:import|require)\(")


class Mentions:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._words: dict[str, set[str]] = defaultdict(set)
        self._folded: dict[str, set[str]] = defaultdict(set)
        self._remarks: dict[str, set[str]] = defaultdict(set)
        self._prefixes: dict[str, set[str]] = defaultdict(set)
        self._suffixes: dict[str, set[str]] = defaultdict(set)
        self._paths: set[tuple[str, str]] = set()
        """The last folder and the stem of each path or dotted name. An unknown folder is empty."""
        self._quoted: set[str] = set()
        self._folders: set[str] = set()
        self.reflecting: set[str] = set()
        """The files that look up their own members by a computed name."""
        self.handed_over: set[str] = set()
        """The ids of the classes and modules that are passed or stored whole."""

    def read(
        self, path: str, uses: list[Occurrence], nodes: list[Node], imports: list[tuple[int, Node]]
    ) -> None:
        """Take in a file, given its resolved uses, what it declares and what each line imports."""
        text = self._context.text(path)
        if path.lower().endswith(_PROSE):
            self._note(self._remarks, _WORD.findall(text), path)
            return
        code, lines = without_comments(path, text, keep_strings=True), text.split("\n")
        places = {(each.line, each.column): each.name for each in uses}
        for node in nodes:
            places |= dict.fromkeys(self._context.index.details(node).names_at, node.name)
        known = Counter(
            word[0]
            for (line, column), name in places.items()
            if line <= len(lines)
            and (word := _WORD.match(lines[line - 1], column - 1))
            and name.startswith(word[0])
        )
        words = Counter(_WORD.findall(code))
        unknown = words - known
        self._note(self._words, unknown, path)
        self._note(self._folded, map(_fold, [*unknown, *_KEBAB.findall(code)]), path)
        self._note(self._remarks, Counter(_WORD.findall(text)) - words, path)
        self.handed_over.update(
            each.target
            for each in uses
            if each.role in ("value", "read")
            and each.line <= len(lines)
            and not _PICKS.match(lines[each.line - 1], each.column - 1 + len(each.name))
        )
        importing = {at for at, _ in imports}
        rest = "\n".join(e for at, e in enumerate(code.split("\n"), 1) if at not in importing)
        for at, module in imports:
            if module.is_file and _hands_over(path, module.path, "".join(lines[at - 1 : at]), rest):
                self.handed_over.add(module.id)
        strings = " ".join(_QUOTED.findall(rest)) if is_code(path) else rest
        self._quoted.update(_WORD.findall(strings))
        self._read_paths(strings)
        if is_code(path):
            self._read_computed(path, code)

    def files_naming(self, node: Node) -> set[str]:
        """The files that may use a node by its name, or by another spelling such as `my-name`."""
        if node.is_file:
            folder, stem = _folder_and_stem(node.path)
            # A component that is imported automatically may be named after its folder too.
            names = (stem, folder + stem, f"lazy{stem}", f"lazy{folder}{stem}")
            return {path for e in names for path in self._folded.get(_fold(e), ())} - {node.path}
        if node.type == "constant":
            return self._words.get(node.name, set())
        return self._folded.get(_fold(node.name), set())

    def files_remarking(self, node: Node) -> set[str]:
        """The other files whose comments or prose have a node's name."""
        name = _folder_and_stem(node.path)[1] if node.is_file else node.name.rstrip("?!=")
        return self._remarks.get(name, set()) - {node.path}

    def is_quoted(self, name: str) -> bool:
        """Whether a name is in a template, a setting or a string that has no spaces."""
        return name in self._quoted

    def may_be_computed(self, node: Node) -> bool:
        """Whether some code puts together a name that starts or ends as this one does."""
        name, family = node.name.rstrip("?!="), family_of(node.path)
        prefixes, suffixes = self._prefixes[family], self._suffixes[family]
        return any(
            name[:at] in prefixes or name[at:] in suffixes
            for at in range(1, len(name))
            if "_" in name[at - 1 : at + 1] or name[at].isupper()
        )

    def may_load(self, path: str) -> bool:
        """Whether a string or a setting gives a file's path, or code lists a folder around it."""
        folder, stem = _folder_and_stem(path)
        is_named = not self._paths.isdisjoint([(folder, stem), ("", stem)])
        return is_named or not self._folders.isdisjoint(path.split("/")[:-1])

    def _read_paths(self, text: str) -> None:
        for written in set(_PATH.findall(text)):
            if "/" in written or _SCRIPT_ENDING.search(written):
                folder, stem = _folder_and_stem(written)
                self._paths.add((folder if folder[:1].isalnum() else "", stem))
            else:
                self._paths.add(_folder_and_stem(written.replace(".", "/")))

    def _read_computed(self, path: str, code: str) -> None:
        family = family_of(path)
        self._prefixes[family].update(_PREFIX.findall(code))
        self._suffixes[family].update(_SUFFIX.findall(code))
        if _REFLECTS.search(code):
            self.reflecting.add(path)
        if family in ("js", "py") and self._context.index.purposes[path] != "test":
            for line in _LISTS_FILES.findall(code):
                self._folders.update(re.findall(r"[\w-]+", line))
                if _OWN_FOLDER.search(line):
                    self._folders.add(_folder_and_stem(path)[0])

    @staticmethod
    def _note(table: dict[str, set[str]], words: Iterable[str], path: str) -> None:
        for word in words:
            # Two files are enough to tell that one of them is not a node's own.
            if len(table[word]) < 2:
                table[word].add(path)


def _hands_over(path: str, module: str, line: str, rest: str) -> bool:
    """Whether a file uses a module as a value, given the line that imports it and the others."""
    if family_of(path) == "py":
        folder, stem = _folder_and_stem(module)
        own = re.escape(folder if stem == "__init__" else stem)
        # The names of an import in brackets are on the lines after its first.
        if re.search(rf"\b{own}\s+import\b", line):
            return False
        bound = re.search(rf"\b{own}\s+as\s+(\w+)", line + rest if "(" in line else line)
        if not (bound or re.search(rf"\bimport\b.*(?:\b{own}\b|\()", line)):
            return False
        name = bound[1] if bound else own
    elif family_of(path) != "js":
        return False
    elif bound := _JS_NAMESPACE.search(line):
        name = bound[1] or bound[2]
    else:
        return bool(_JS_WHOLE_MODULE.search(line))
    return bool(re.search(rf"\b{name}\b(?!\s*\.\s*(?!__)\w)", rest))


def _fold(name: str) -> str:
    return name.strip("#$?!=").replace("_", "").replace("-", "").lower()


def _folder_and_stem(path: str) -> tuple[str, str]:
    *_, folder, name = f"/{path}".split("/")
    return folder, _SCRIPT_ENDING.sub("", name)
