"""The include folders that CMake files, Makefiles and compile_commands.json name."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, cast

from ....storage._graph_file import decode_json
from ..._paths import folders_above, join
from ..language import ProjectView

_CMAKE_COMMAND = re.compile(
    r"\b(set|project|include_directories|target_include_directories)\s*+\(([^()]*+)\)",
    re.IGNORECASE,
)
_CMAKE_WORD = re.compile(r'"([^"]*+)"|([^\s"]++)')
_MAKE_VARIABLE = re.compile(r"^[ \t]*+(\w++)[ \t]*+[:?]*+=[ \t]*+(\S++)[ \t\r]*+$", re.MULTILINE)
_FLAG = re.compile(
    r"""(?<![^\s"'=])(?:-I|-iquote|-isystem|/I)[ \t]*+(?:"([^"\n]++)"|([^\s"']++))"""
)
_REFERENCE = re.compile(r"\$[({](\w++)[)}]")
_COMMENT = re.compile(r"#.*")
_MAKEFILES = ("makefile", "gnumakefile", "makefile.am", "makefile.in")
# Variables that repeat each other would otherwise double at every line.
_MAX_VALUE_LENGTH = 4000
# Stands for the project's root in a variable's value. No path holds it.
_ROOT = "\0"


def named_folders(project: ProjectView) -> dict[str, dict[str, int]]:
    """For each include folder, the folders whose builds name it, and how early they do."""
    found: dict[str, dict[str, int]] = {}
    order = 0
    for path in project.paths:
        home, name = posixpath.split(path)
        if name.lower() == "cmakelists.txt":
            named = ((home, each) for each in _from_cmake(project, path))
        elif name.lower() in _MAKEFILES or name.endswith(".mk"):
            named = ((home, each) for each in _from_makefile(project, path))
        elif name == "compile_commands.json":
            named = _from_database(project, path)
        else:
            continue
        for user, folder in named:
            if folder in project.folders:
                found.setdefault(folder, {}).setdefault(user, order := order + 1)
    return found


def _expand(text: str, variables: dict[str, str]) -> str:
    return _REFERENCE.sub(lambda m: variables.get(m[1], m[0]), text)[:_MAX_VALUE_LENGTH]


def _placed(home: str, folder: str) -> str:
    if folder.startswith(_ROOT):
        return join("", folder.lstrip(_ROOT + "/"))
    return join(home, folder.replace("\\", "/"))


def _top(project: ProjectView, manifest: str) -> str:
    """The outermost folder above a manifest that has one of the same name."""
    name = posixpath.basename(manifest)
    return [each for each in folders_above(manifest) if join(each, name) in project.paths][-1]


def _from_cmake(project: ProjectView, path: str) -> Iterator[str]:
    home = posixpath.dirname(path)
    here, top = f"{_ROOT}/{home}", f"{_ROOT}/{_top(project, path)}"
    variables = {"CMAKE_CURRENT_SOURCE_DIR": here, "CMAKE_CURRENT_LIST_DIR": here}
    variables |= {"CMAKE_SOURCE_DIR": top, "PROJECT_SOURCE_DIR": top}
    for command, arguments in _CMAKE_COMMAND.findall(_COMMENT.sub("", project.read(path) or "")):
        words = [
            _expand(quoted or bare, variables) for quoted, bare in _CMAKE_WORD.findall(arguments)
        ]
        if command.lower() == "set" and words:
            variables[words[0]] = ";".join(words[1:])[:_MAX_VALUE_LENGTH]
        elif command.lower() == "project" and words:
            variables["PROJECT_SOURCE_DIR"] = variables[f"{words[0]}_SOURCE_DIR"] = here
        else:
            for word in ";".join(words[command.lower().startswith("target") :]).split(";"):
                if folder := word.removeprefix("$<BUILD_INTERFACE:").removesuffix(">"):
                    yield _placed(home, folder)


def _from_makefile(project: ProjectView, path: str) -> Iterator[str]:
    home, text = posixpath.dirname(path), _COMMENT.sub("", project.read(path) or "")
    variables = {"srcdir": ".", "CURDIR": ".", "PWD": "."}
    variables["top_srcdir"] = f"{_ROOT}/{_top(project, path)}"
    for name, value in _MAKE_VARIABLE.findall(text):
        variables.setdefault(name, _expand(value, variables))
    for quoted, bare in _FLAG.findall(text):
        yield _placed(home, _expand(quoted or bare, variables))


def _from_database(project: ProjectView, path: str) -> Iterator[tuple[str, str]]:
    try:
        commands = [
            (
                entry["directory"].replace("\\", "/"),
                entry["file"].replace("\\", "/"),
                entry.get("command", "") + " ".join(entry.get("arguments", ())),
            )
            for entry in cast(Any, decode_json((project.read(path) or "").encode()))
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        project.report(path, "is not a list of compile commands; its include folders are not used")
        return
    for directory, file, command in commands:
        # The paths are those of whichever machine made the file, so the source shows the root.
        steps = _absolute(directory, file).split("/")
        depth = next((n for n in range(len(steps)) if "/".join(steps[n:]) in project.paths), None)
        for quoted, bare in _FLAG.findall(command) if depth is not None else ():
            folder = _absolute(directory, (quoted or bare).replace("\\", "/")).split("/")
            if folder[:depth] == steps[:depth]:
                yield "/".join(steps[depth:-1]), "/".join(folder[depth:])


def _absolute(directory: str, path: str) -> str:
    return join(path) if path[1:3] == ":/" else join(directory, path)
