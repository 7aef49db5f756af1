"""What a file with no parsed definitions is: a document, manifest, template, data and so on.

Only a document's own words are quoted. A setting's value never is, since it may be a secret.
"""

import re
from typing import NamedTuple

from .._inventory.categories import is_source
from .._inventory.records import InventoryFile
from .._secrets import redact
from .documents import read_opening
from .purpose import Purpose, locale_of, purpose_of
from .wording import counted, language_name, listing, stem_of, words

_HEAD_LENGTH = 4000

# The first pattern to match the lower-case path gives a tag and a summary.
_KNOWN = [
    (r"(?:licen[sc]e|copying|notice)(?:[.-][\w.-]*)?", "licence", "Licence terms and notices"),
    (r"(?:authors|contributors)(?:\.\w+)?", "credits", "List of the project's contributors"),
    (r"(?:changelog|changes|history|news)(?:\.(?:md|rst|txt))?", "changelog", "Changes by release"),
    (r"pyproject\.toml|setup\.cfg|pipfile", "manifest", "Python manifest and tool settings"),
    (r"(?:requirements|constraints)[\w./-]*\.(?:txt|in)", "dependencies", "Python packages needed"),
    (r"manifest\.in", "packaging", "Rules for which files go into the source distribution"),
    (r"pkg-info|[\w.-]+\.egg-info/[\w.-]+", "packaging", "Generated Python package metadata"),
    (r"py\.typed", "typing", "Marker telling type checkers that the package has type hints"),
    (r"tox\.ini|pytest\.ini|\.coveragerc|phpunit\.xml[\w.]*", "testing", "Test runner settings"),
    (r"package\.json", "manifest", "npm package manifest: dependencies, scripts and entry points"),
    (r"[jt]sconfig[\w.-]*\.json", "compiler", "TypeScript compiler options"),
    (r"go\.(?:mod|work)", "manifest", "Go module definition and its requirements"),
    (r"go\.sum", "dependencies", "Checksums of the Go module's dependencies"),
    (r"cargo\.toml", "manifest", "Cargo manifest: the crate's targets, features and dependencies"),
    (r"pom\.xml", "manifest", "Maven project definition: modules, dependencies and plugins"),
    (r"[\w.-]+\.gradle(?:\.kts)?", "build", "Gradle build script"),
    (r"composer\.json", "manifest", "Composer manifest: PHP dependencies and autoloading"),
    (r"gemfile|[\w.-]+\.gemspec", "manifest", "Ruby manifest: the gems that the project needs"),
    (r"[\w.-]+\.(?:csproj|sln)", "manifest", ".NET build definition: projects and references"),
    (r"cmakelists\.txt|[\w.-]+\.cmake|meson\.build", "build", "Build definition for native code"),
    (r"(?:gnu)?makefile|[\w.-]+\.mk", "build", "Build and maintenance tasks for make"),
    (r"(?:docker|container)file(?:\.\w+)?", "container", "Recipe for a container image"),
    (r"(?:docker-)?compose[\w.-]*\.ya?ml", "container", "Containers that Compose runs together"),
    (r"\.\w+ignore", "ignore-rules", "Patterns of files for a tool to leave out"),
    (r"\.gitattributes|\.gitmodules|\.mailmap", "git", "Repository settings for git"),
    (r"\.pre-commit-config\.yaml", "linting", "Checks that run before each commit"),
    (r"dependabot\.ya?ml|renovate\.json5?", "dependencies", "Settings for dependency updates"),
    (r"codeowners", "ownership", "Who reviews changes to each part of the project"),
    (r"mkdocs\.ya?ml|\.readthedocs\.ya?ml", "docs-site", "Settings for building the documentation"),
    (r"\.env[\w.-]*", "environment", "Template of the environment variables to set"),
]  # fmt: skip
_KNOWN_NAME = re.compile("|".join(f"({pattern})" for pattern, _, _ in _KNOWN))
_TEMPLATE_SYNTAX = re.compile(r"\{%|\{\{|<%")
_TEMPLATE_PARENT = re.compile(r"\{%-? ?extends [\"']([\w./-]{1,100})[\"']")
_TEMPLATE_BLOCK = re.compile(r"\{%-? ?block (\w{1,60})")
_CATALOGUE_ENTRY = re.compile(r"\nmsgid ")


class Described(NamedTuple):
    summary: str
    tag: str
    is_quoted: bool = False


def describe_other(file: InventoryFile, text: str) -> Described:
    path, purpose = file.path, purpose_of(file.path)
    *folders, name = path.lower().split("/")
    where = f" in {path.rpartition('/')[0]}" if folders else ""
    topic = " ".join(words(stem_of(path))) or name
    if not text.strip() and name != "py.typed":
        return Described(f"Empty file{where}.", "empty")
    if known := _KNOWN_NAME.fullmatch(name) or _KNOWN_NAME.fullmatch(
        "/".join([*folders[-1:], name])
    ):
        _, tag, summary = _KNOWN[(known.lastindex or 1) - 1]
        return Described(f"{summary}{',' if where else ''}{where}.", tag)
    if purpose is Purpose.TRANSLATION or name.endswith((".po", ".pot")):
        return _translation(path, text)
    is_template = "templates" in folders or "jinja2" in folders
    if file.category == "docs" and not is_template and (described := _document(path, text)):
        return described
    if is_template or (
        file.category == "markup" and _TEMPLATE_SYNTAX.search(text, 0, _HEAD_LENGTH)
    ):
        return _template(topic, text)
    noun, tag = _kind(file, purpose)
    return Described(f"{noun} for {topic}{',' if where else ''}{where}.", tag)


def _kind(file: InventoryFile, purpose: Purpose) -> tuple[str, str]:
    language, written = file.language, language_name(file.language)
    if file.category == "infra":
        return {
            "pipeline": ("Continuous integration workflow", "ci"),
            "resource": ("Infrastructure definition", "infrastructure"),
        }.get(file.node_type, ("Deployment definition", "deployment"))
    if file.category == "markup":
        return ("Style sheet", "styles") if language == "css" else ("HTML page", "page")
    if file.category == "script":
        return f"{written} script", "script"
    if file.category == "docs":
        return "Text document", "text"
    if language == "sql":
        is_migration = "migrat" in file.path.lower()
        return ("SQL migration", "migration") if is_migration else ("SQL statements", "database")
    if file.node_type == "schema":
        return f"{written} schema", "schema"
    if file.category == "code" and is_source(file.path):
        return f"{written} source", "source"
    if purpose is Purpose.TEST:
        return f"{written} test data", "fixture"
    if file.category == "config":
        return f"{written} settings{'' if purpose is Purpose.TOOLING else ' or data'}", "settings"
    return f"{written} {'data' if file.category == 'data' else 'file'}", "data"


def _document(path: str, text: str) -> Described | None:
    is_readme = "/" not in path and stem_of(path).lower() == "readme"
    title, sentences = read_opening(text, _HEAD_LENGTH, is_readme=is_readme)
    if not sentences:
        return Described(f"Document titled “{title}”.", "guide", True) if title else None
    if title and not sentences.casefold().startswith(title.casefold()):
        sentences = f"{title}{'' if title.endswith(('?', '!', ':', '.')) else ':'} {sentences}"
    return Described(sentences, "guide", True)


def _translation(path: str, text: str) -> Described:
    locale = locale_of(path)
    # A gettext catalogue's first entry is its header.
    count = len(_CATALOGUE_ENTRY.findall(f"\n{text}")) - 1
    said = f"Translations of {counted(count, 'message')}" if count > 0 else "Translated messages"
    return Described(f"{said} for the {locale} locale." if locale else f"{said}.", "translation")


def _template(topic: str, text: str) -> Described:
    head = text[:_HEAD_LENGTH]
    clauses = []
    if parent := _TEMPLATE_PARENT.search(head):
        clauses.append(f"extends {parent[1]}")
    if blocks := list(dict.fromkeys(_TEMPLATE_BLOCK.findall(head))):
        clauses.append(f"has the block{'s' * (len(blocks) > 1)} {listing(blocks, 3)}")
    detail = f" It {' and '.join(clauses)}." if clauses else ""
    return Described(redact(f"Template for {topic}.{detail}")[0], "template")
