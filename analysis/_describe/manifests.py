"""Read what each kind of manifest says about a project. Nothing in one is ever run."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from ...storage._graph_file import decode_json
from .wording import stem_of

MANIFEST_ERRORS = (ValueError, SyntaxError, configparser.Error, RecursionError, MemoryError)
"""What a reader raises for a broken manifest. Python's parser reports deep nesting as the last."""

_NPM_ENTRY_KEYS = ("source", "main", "module", "bin", "exports")
_REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z][\w.-]*)", re.MULTILINE)


@dataclass
class Manifest:
    """`files` are entry points as paths from the manifest's folder, `modules` as Python modules."""

    name: str = ""
    description: str = ""
    dependencies: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)


Reader = Callable[[str, str], Manifest]


@lru_cache(maxsize=1 << 16)
def reader_for(file_name: str) -> Reader | None:
    """The function that reads such a manifest from its text and name, if the file is one."""
    name = file_name.lower()
    if name.startswith("requirements") and name.endswith((".txt", ".in")):
        return _requirements
    return READERS.get(name) or READERS.get(name[name.rfind(".") :])


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any, *keys: str) -> str:
    found = _at(value, *keys)
    return found.strip() if isinstance(found, str) else ""


def _strings(value: Any) -> Iterator[str]:
    """Every string among the values, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _keys(*tables: Any) -> list[str]:
    return [key for table in tables if isinstance(table, dict) for key in table]


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else ""


def _required(value: Any) -> list[str]:
    return _REQUIREMENT.findall("\n".join(_strings(value)))


def _script_modules(value: Any) -> list[str]:
    """The modules in `name = module:function` lines, or in `module:function` values."""
    lines = "\n".join(_strings(value)).splitlines()
    return [line.rpartition("=")[2].partition(":")[0].strip() for line in lines if ":" in line]


def _requirements(text: str, _: str) -> Manifest:
    return Manifest(dependencies=_required(text))


def _pyproject(text: str, _: str) -> Manifest:
    data = tomllib.loads(text)
    project, poetry = data.get("project"), _at(data, "tool", "poetry")
    lists = [_at(project, "dependencies"), data.get("dependency-groups")]
    return Manifest(
        _text(project, "name") or _text(poetry, "name"),
        _text(project, "description") or _text(poetry, "description"),
        _required(lists) + _keys(_at(poetry, "dependencies"), _at(poetry, "dev-dependencies")),
        modules=_script_modules(
            [_at(project, "scripts"), _at(project, "gui-scripts"), _at(poetry, "scripts")]
        ),
    )


def _setup_cfg(text: str, name: str) -> Manifest:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text, name)
    data = {section: dict(parser[section]) for section in parser.sections()}
    description = _text(data, "metadata", "description")
    return Manifest(
        _text(data, "metadata", "name"),
        "" if description.startswith(("file:", "attr:")) else description,
        _required(_at(data, "options", "install_requires")),
        modules=_script_modules(_at(data, "options.entry_points", "console_scripts")),
    )


def _setup_py(text: str, _: str) -> Manifest:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    constants = {
        target.id: statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    given: dict[str | None, Any] = {}
    for call in ast.walk(tree):
        match call:
            case ast.Call(func=ast.Name(id="setup") | ast.Attribute(attr="setup")):
                given |= {each.arg: _literal(each.value, constants) for each in call.keywords}
    return Manifest(
        _text(given, "name"),
        _text(given, "description"),
        _required(given.get("install_requires")),
        list(_strings(given.get("scripts"))),
        _script_modules(_at(given, "entry_points", "console_scripts")),
    )


def _literal(node: ast.expr, constants: dict[str, ast.expr]) -> Any:
    try:
        return ast.literal_eval(
            constants.get(node.id, node) if isinstance(node, ast.Name) else node
        )
    except (ValueError, TypeError):
        return None  # Only running the file would give this value.


def _package_json(text: str, _: str) -> Manifest:
    data = decode_json(text.encode())
    tables = ("dependencies", "peerDependencies", "devDependencies")
    return Manifest(
        _text(data, "name"),
        _text(data, "description"),
        _keys(*(_at(data, table) for table in tables)),
        list(_strings([_at(data, key) for key in _NPM_ENTRY_KEYS])) or ["index.js"],
    )


def _composer(text: str, _: str) -> Manifest:
    data = decode_json(text.encode())
    return Manifest(
        _text(data, "name"),
        _text(data, "description"),
        _keys(_at(data, "require"), _at(data, "require-dev")),
        [*_strings(_at(data, "bin")), "public/index.php"],
    )


def _cargo(text: str, _: str) -> Manifest:
    data = tomllib.loads(text)
    binaries = data["bin"] if isinstance(data.get("bin"), list) else []
    paths = [_text(target, "path") for target in (data.get("lib"), *binaries)]
    return Manifest(
        _text(data, "package", "name"),
        _text(data, "package", "description"),
        _keys(data.get("dependencies"), _at(data, "workspace", "dependencies")),
        [*filter(None, paths), "src/main.rs", "src/lib.rs"],
    )


def _go_mod(text: str, _: str) -> Manifest:
    module = _first(r'^module[ \t]+"?([^\s"]+)', text)
    if not module:
        raise ValueError("it has no module line")
    name = re.sub(r"/v\d+$", "", module).rpartition("/")[2]
    direct = re.findall(r"^(?:require)?[ \t]+([\w./~-]+) v\S+[ \t]*$", text, re.MULTILINE)
    dependencies = [re.sub(r"/v\d+$", "", each) for each in direct]
    return Manifest(name, "", dependencies, ["main.go", f"cmd/{name}/main.go", f"{name}.go"])


def _pom(text: str, _: str) -> Manifest:
    root = ElementTree.fromstring(text)
    name = root.findtext("{*}name", "").strip()
    return Manifest(
        name if name and "${" not in name else root.findtext("{*}artifactId", "").strip(),
        root.findtext("{*}description", ""),
        [(each.text or "").strip() for each in root.iterfind(".//{*}groupId")],
    )


def _gradle(text: str, _: str) -> Manifest:
    return Manifest(
        _first(r"""rootProject\.name ?= ?["']([^"'\n]+)""", text),
        _first(r"""^description ?= ?["']([^"'\n]+)""", text),
        re.findall(r"""["']([a-z]\w*+(?:\.[\w-]++)+)[:"']""", text),
    )


def _csproj(text: str, name: str) -> Manifest:
    root = ElementTree.fromstring(text)
    packages = [each.get("Include", "") for each in root.iterfind(".//{*}PackageReference")]
    return Manifest(
        name.rpartition(".")[0],
        root.findtext(".//{*}Description", ""),
        [root.get("Sdk", ""), *packages],
        ["Program.cs"],
    )


def _solution(_: str, name: str) -> Manifest:
    return Manifest(name.rpartition(".")[0])


def _gemfile(text: str, _: str) -> Manifest:
    gems = re.findall(r"""^[ \t]*gem[ (]["']([\w-]+)""", text, re.MULTILINE)
    return Manifest(dependencies=gems, files=["config/routes.rb"])


def _gemspec(text: str, name: str) -> Manifest:
    gem = _first(r"""\.name *= *["']([^"'\n]+)""", text) or stem_of(name)
    return Manifest(
        gem,
        _first(r"""\.summary *= *["']([^"\n]+)["']""", text),
        re.findall(r"""_dependency[ (]+["']([\w-]+)""", text),
        [f"lib/{gem}.rb", f"exe/{gem}"],
    )


def _swift_package(text: str, _: str) -> Manifest:
    name = _first(r'Package\(\s*name: ?"([^"\n]+)', text)
    urls = re.findall(r'url: ?"([^"\n]+)', text)
    return Manifest(name, "", [stem_of(url) for url in urls], [f"Sources/{name}/main.swift"])


def _cmake(text: str, _: str) -> Manifest:
    return Manifest(_first(r'(?i)^project ?\(\s*"?([\w.+-]+)', text))


# By file name or extension, in the order in which they are trusted to name the project.
READERS: dict[str, Reader] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "settings.gradle": _gradle,
    "settings.gradle.kts": _gradle,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "composer.json": _composer,
    ".gemspec": _gemspec,
    "gemfile": _gemfile,
    ".sln": _solution,
    ".csproj": _csproj,
    "package.json": _package_json,
    "package.swift": _swift_package,
    "cmakelists.txt": _cmake,
}
