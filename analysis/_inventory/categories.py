"""A file's language, category and node type, from its path alone and in any letter case."""

from typing import NamedTuple


class FileKind(NamedTuple):
    language: str
    category: str
    node_type: str


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: key for key, words in table.items() for word in words.split()}


_PROGRAMMING_LANGUAGES = _by_word({
    "c": "c h", "clojure": "clj cljc cljs", "cpp": "cc cpp cxx c++ hh hpp hxx h++ ipp tpp",
    "razor": "cshtml razor",
    "csharp": "cs csx", "cython": "pxd pyx", "dart": "dart", "elixir": "ex exs",
    "erlang": "erl hrl", "fsharp": "fs fsi fsx", "go": "go", "groovy": "groovy",
    "haskell": "hs", "java": "java", "javascript": "cjs js jsx mjs", "julia": "jl",
    "kotlin": "kt kts", "lua": "lua", "objective-c": "m mm", "ocaml": "ml mli", "perl": "pl pm",
    "php": "php", "python": "py pyi pyw", "r": "r", "ruby": "builder gemspec jbuilder rake rb ru",
    "rust": "rs", "scala": "sc scala", "solidity": "sol", "svelte": "svelte",
    "swift": "swift", "typescript": "cts mts ts tsx", "vue": "vue", "zig": "zig",
})  # fmt: skip
_SCRIPT_LANGUAGES = _by_word(
    {"shell": "bash sh zsh", "powershell": "ps1 psd1 psm1", "batch": "bat cmd"}
)
_LANGUAGES = _PROGRAMMING_LANGUAGES | _SCRIPT_LANGUAGES | _by_word({
    "css": "less sass scss", "graphql": "gql", "html": "htm", "markdown": "markdown md mdx rst",
    "protobuf": "proto", "terraform": "tf tfvars", "yaml": "yml",
})  # fmt: skip
_LANGUAGES_BY_NAME = _by_word({
    "dockerfile": "containerfile dockerfile", "groovy": "jenkinsfile",
    "makefile": "gnumakefile makefile", "ruby": "gemfile rakefile vagrantfile",
})  # fmt: skip

_INFRA_BY_NAME = _by_word({
    "service": ".dockerignore compose.yaml compose.yml containerfile dockerfile procfile",
    "pipeline": ".gitlab-ci.yml gnumakefile jenkinsfile makefile",
    "resource": "vagrantfile",
})  # fmt: skip
_CATEGORIES = _by_word({
    "docs": "markdown md mdx rst text txt",
    "config": "cfg csproj env gradle ini json jsonc mod plist properties sln sum toml xml xsd xsl "
    "yaml yml",
    "data": "csv gql graphql prisma proto sql tsv",
    "script": " ".join(_SCRIPT_LANGUAGES),
    "markup": "css htm html less sass scss",
})  # fmt: skip
_DOCUMENT_NAMES = frozenset({
    "authors", "changelog", "changes", "contributing", "contributors", "copying", "history",
    "licence", "license", "news", "notice", "readme", "todo",
})  # fmt: skip
_NODE_TYPES = {"docs": "document", "config": "config", "data": "schema"}
_TABLES = ("csv", "sql", "tsv")


def classify(path: str) -> FileKind:
    path = path.lower()
    name = path.rpartition("/")[2]
    extension = _extension(name)
    language = _LANGUAGES_BY_NAME.get(name) or _LANGUAGES.get(extension, extension or "unknown")
    if name.startswith("dockerfile.") and extension not in _PROGRAMMING_LANGUAGES:
        return FileKind("dockerfile", "infra", "service")
    if node_type := _infra_type(path, name, extension):
        return FileKind(language, "infra", node_type)
    category = "docs" if name in _DOCUMENT_NAMES else _CATEGORIES.get(extension, "code")
    if category != "docs" and (name == ".env" or name.startswith(".env.")):
        category = "config"
    node_type = "table" if extension in _TABLES else _NODE_TYPES.get(category, "file")
    return FileKind(language, category, node_type)


def is_source(path: str) -> bool:
    """Whether the file is written in a programming language."""
    extension = _extension(path.rpartition("/")[2].lower())
    return extension in _PROGRAMMING_LANGUAGES or extension in _SCRIPT_LANGUAGES


def _extension(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return extension if stem else ""


def _infra_type(path: str, name: str, extension: str) -> str | None:
    if name in _INFRA_BY_NAME:
        return _INFRA_BY_NAME[name]
    if extension in ("tf", "tfvars"):
        return "resource"
    if path.startswith((".github/workflows/", ".circleci/")):
        return "pipeline"
    if (
        (name.startswith("docker-compose.") and extension not in _PROGRAMMING_LANGUAGES)
        or name.endswith((".k8s.yaml", ".k8s.yml"))
        or "/k8s/" in f"/{path}"
        or "/kubernetes/" in f"/{path}"
    ):
        return "service"
    return None
