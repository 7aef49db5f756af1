"""Tell a test file by its name, and say where the file that it tests would be."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

_SCRIPT_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".vue")
_SOURCE_ROOTS = (["src"], ["app"], ["lib"], [])

# A directory is the list of its segments, and the root is the empty list.
_Directories = Iterator[list[str]]


def is_test_file(path: str) -> bool:
    """Whether the name follows its language's convention for tests. Folders do not count."""
    return _subject(*posixpath.splitext(path.rpartition("/")[2])) is not None


def production_candidates(test_path: str) -> Iterator[str]:
    """The paths that the tested file may have, likeliest first. None, for any other file."""
    *directory, name = test_path.split("/")
    stem, extension = posixpath.splitext(name)
    subject = _subject(stem, extension)
    if not subject:
        return
    extensions = (
        (extension, *_SCRIPT_EXTENSIONS) if extension in _SCRIPT_EXTENSIONS else [extension]
    )
    yield from dict.fromkeys(
        "/".join([*place, subject + ending])
        for place in _CONVENTIONS[extension].directories(directory)
        for ending in extensions
    )


def _subject(stem: str, extension: str) -> str | None:
    """The stem without its test marker, or None if it has none."""
    if convention := _CONVENTIONS.get(extension):
        if convention.prefix and stem.startswith(convention.prefix):
            return stem.removeprefix(convention.prefix)
        for suffix in convention.suffixes:
            if stem.endswith(suffix):
                return stem.removesuffix(suffix)
    return None


def _beside(directory: list[str]) -> _Directories:
    yield directory


def _mirrored(directory: list[str], nested: set[str], top: set[str]) -> _Directories:
    yield directory
    if directory and directory[-1] in nested:
        yield directory[:-1]
    if directory and directory[0] in top:
        yield from (root + directory[1:] for root in _SOURCE_ROOTS)


def _script_directories(directory: list[str]) -> _Directories:
    top = {"tests", "test", "__tests__"}
    return _mirrored(directory, top | {"spec"}, top)


def _python_directories(directory: list[str]) -> _Directories:
    return _mirrored(directory, {"tests", "test"}, {"tests", "test"})


def _jvm_directories(directory: list[str]) -> _Directories:
    if directory[:3] in (["src", "test", "java"], ["src", "test", "kotlin"]):
        yield ["src", "main", *directory[2:]]
    yield directory


def _dotnet_directories(directory: list[str]) -> _Directories:
    yield directory
    if found := [at for at, part in enumerate(directory) if part.lower() in ("test", "tests")]:
        above, below = directory[: found[-1]], directory[found[-1] + 1 :]
        yield above
        yield [*above, "src", *below]
    if directory:
        project, _, suffix = directory[0].rpartition(".")
        if project and suffix in ("Tests", "Test"):
            yield [project, *directory[1:]]


class _Convention(NamedTuple):
    prefix: str
    suffixes: tuple[str, ...]
    directories: Callable[[list[str]], _Directories]


_CONVENTIONS = {
    **dict.fromkeys(_SCRIPT_EXTENSIONS, _Convention("", (".test", ".spec"), _script_directories)),
    ".py": _Convention("test_", ("_test",), _python_directories),
    ".go": _Convention("", ("_test",), _beside),
    ".java": _Convention("", ("Tests", "Test", "IT"), _jvm_directories),
    ".kt": _Convention("", ("Tests", "Test"), _jvm_directories),
    ".cs": _Convention("", ("Tests", "Test"), _dotnet_directories),
    **dict.fromkeys((".c", ".cpp", ".cc"), _Convention("test_", ("_test",), _beside)),
}
