"""The rest of a system: documents, containers, infrastructure, pipelines and schemas.

They are one language because they refer to each other. Each format has a module of its own, which
is imported only when a file is seen to be in that format. Names and descriptions reach the graph;
the values of settings never do, since they may be secrets.
"""

import re
from importlib import import_module

from ..._facts.model import FileFacts
from ..language import Language
from .imports import FormatImports
from .outline import Outline

_BY_EXTENSION = {
    "gql": "graphql",
    "graphql": "graphql",
    "graphqls": "graphql",
    "markdown": "markdown",
    "md": "markdown",
    "mdx": "markdown",
    "prisma": "prisma",
    "proto": "protobuf",
    "sql": "sql",
    "tf": "terraform",
}
_SPRING_SETTINGS = r"(?:^|/)resources/(?:config/)?(?:application|bootstrap)(?:-[^/]*)?"
_BY_PATH = (
    (re.compile(r"(?:^|/)(?:\.github/workflows/[^/]+|action\.ya?ml)$"), "github"),
    (re.compile(r"gitlab-ci\.ya?ml$|(?:^|/)\.gitlab[/-]ci/"), "gitlab"),
    (re.compile(r"(?:^|/)\.circleci/[^/]+$"), "circleci"),
    (re.compile(r"(?:^|/)(?:docker-compose[^/]*|compose(?:[.-][^/]*)?\.ya?ml)$"), "compose"),
    (re.compile(r"(?:^|/)kustomization\.ya?ml$"), "kubernetes"),
    (re.compile(rf"{_SPRING_SETTINGS}\.ya?ml$"), "spring_settings"),
    (re.compile(r"(?:^|/)config/rout(?:es|ing)(?:[/_].*)?\.ya?ml$"), "symfony"),
)
# Most YAML and JSON is none of these, and a look for its top-level keys spares parsing it.
_BY_MARKS = (
    (("\nopenapi:",), "openapi"),
    (("\nswagger:",), "openapi"),
    (("\napiVersion:", "\nkind:"), "kubernetes"),
    (("\nservices:", " image:"), "compose"),
    (("\nservices:", " build:"), "compose"),
)
_THYMELEAF = re.compile(r"\s(?:xmlns:th|(?:th:|data-th-|layout:)[a-z-]+)\s*=")
_JSON_API = re.compile(r'"(?:openapi"\s*:\s*"3|swagger"\s*:\s*"2)\.')
_GO_ACTION = re.compile(r'\{\{-?\s*+(?:\.\w|\$\.|end\s*-?\}\}|(?:define|template|block) ")')


def _format_of(text: str, path: str) -> str | None:
    name = path.rpartition("/")[2]
    extension = name.rpartition(".")[2]
    if extension == "json":
        return "openapi" if _JSON_API.search(text) else None
    if extension == "properties":
        return "spring_properties" if re.search(rf"{_SPRING_SETTINGS}\.\w+$", path) else None
    if extension == "xml":
        return "mybatis" if "<mapper" in text and "namespace" in text else None
    if extension in ("yaml", "yml"):
        lines = f"\n{text}"
        named = (module for pattern, module in _BY_PATH if pattern.search(path))
        marked = (module for marks, module in _BY_MARKS if all(m in lines for m in marks))
        return next(named, None) or next(marked, None)
    if extension in ("j2", "jinja", "jinja2"):
        return "jinja"
    if extension in ("gohtml", "gotmpl"):
        return "go_template"
    if extension in ("htm", "html", "tmpl", "txt"):
        return _template_format(text, path)
    if extension in ("dockerignore", "rst", "tfvars"):
        return None
    is_recipe = "dockerfile" in name or name == "containerfile"
    return _BY_EXTENSION.get(extension, "dockerfile" if is_recipe else None)


def _template_format(text: str, path: str) -> str | None:
    """Several template languages share an extension, and are told apart by their marks."""
    is_in_folder = "/templates/" in f"/{path}"
    if path.endswith(".txt") and not is_in_folder:
        return None
    if not path.endswith(".txt") and _THYMELEAF.search(text):
        return "thymeleaf"
    if "{%" not in text and _GO_ACTION.search(text):
        return "go_template"
    return "jinja" if "{%" in text or (is_in_folder and "{{" in text) else None


def extract(text: str, path: str) -> FileFacts:
    outline = Outline(text)
    if module := _format_of(text, path.lower()):
        import_module(f".{module}", __name__).read(outline, text)
    return outline.finish()


LANGUAGE = Language(name="formats", extract=extract, import_rules=FormatImports)
