"""Tells tests by their paths, and says where the file that a test is about would be.

To ask whether a file belongs to the tests, use `purpose_of`, which weighs these rules against
those for examples and vendored code.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_FOLDERS_ANYWHERE = frozenset({
    "__fixtures__", "__mocks__", "__snapshots__", "__test__", "__tests__", "androidtest",
    "commontest", "cypress", "e2e", "jvmtest", "testdata", "testfixtures", "tests", "testsuite",
    "unittests",
})  # fmt: skip
_FOLDERS_AT_TOP = frozenset({"fixtures", "spec", "specs", "t", "test"})
_FOLDERS_OUTSIDE_SOURCE = re.compile(
    r"(?i:bench|benches|benchmarks?|fuzz)|.*(?:[._-][Tt]ests?|[a-z]Tests)|tests?[_-].*"
)
# These two decide edges, so widening either to the lists above would change graphs.
_HELPER_FOLDERS = frozenset({"tests", "__tests__", "spec", "fixtures", "testdata"})
_STAND_IN_FOLDERS = frozenset({"test", "tests", "mocks"})
_TEST_NAME = re.compile(
    r"conftest\.py|setupTests\.[jt]s|tests\.(?:py|rs)|.*(?:_spec\.rb|_test\.(?:rb|rs|cxx|exs|dart)"
    r"|Test\.php|Tests\.swift|\.(?:test|spec|cy|e2e|test-d)\.[cm]?[jt]sx?)"
)
_SCRIPT_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".vue")
_SOURCE_ROOTS = (["src"], ["app"], ["lib"], [])

# A directory is the list of its segments, and the root is the empty list.
_Directories = Iterator[list[str]]


def is_test_name(path: str) -> bool:
    """Whether a file is named as tests or their set-up are. Folders do not count."""
    return is_paired_test(path) or _TEST_NAME.fullmatch(path.rpartition("/")[2]) is not None


def is_paired_test(path: str) -> bool:
    """Whether a file is named after the file it tests, which a `tested_by` edge requires."""
    return _subject(*posixpath.splitext(path.rpartition("/")[2])) is not None


def is_test_folder(name: str, parent: str | None, in_source: bool) -> bool:
    """Whether a folder holds tests. `parent` is its parent's name, or None at the top."""
    lower = name.lower()
    return (
        lower in _FOLDERS_ANYWHERE
        or (parent is None and lower in _FOLDERS_AT_TOP)
        or (parent, lower) == ("src", "test")
        or (not in_source and _FOLDERS_OUTSIDE_SOURCE.fullmatch(name) is not None)
    )


def is_in_nested_suite(path: str) -> bool:
    """Whether a file is below a `test` folder. In Python that may be a library for testing."""
    return "test" in _folders(path) and not path.lower().endswith(".py")


def is_test_helper(path: str) -> bool:
    """Whether a file that a test calls only supports it, and so is not what is tested."""
    return not _HELPER_FOLDERS.isdisjoint(_folders(path))


def may_be_test_double(path: str) -> bool:
    """Whether a file may stand in for a real one of the same name, as a mock header does."""
    return is_paired_test(path) or not _STAND_IN_FOLDERS.isdisjoint(_folders(path))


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


def _folders(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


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
