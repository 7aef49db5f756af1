"""Selected tests as commands for their test runners, quoted for a POSIX shell.

A command may run more tests than were selected, and never fewer.
"""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...analysis._paths import folders_above
from .._answers.parts import RunnerCommand
from .._index.rows import Node
from .context import Context
from .dispatch import descendants
from .pytest_arguments import as_argument, pytest_arguments

_Forms = list[list[str]]
"""The words of several commands, from the most exact to the one that runs a whole suite."""

_PYTHON_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py")
_JVM_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?")
_SCRIPT_RUNNERS = {
    "vitest": "vitest",
    "jest": "jest",
    "@jest/globals": "jest",
    "@playwright/test": "playwright",
}
_OTHER_SCRIPT_RUNNERS = re.compile(r"""["'](?:node:test|bun:test|ava|mocha)["']|\bcy\.visit\(""")


class _Suite(NamedTuple):
    """The tests that one command runs. It is run in `folder`, which is empty or ends in a slash."""

    runner: str
    folder: str
    project: str = ""
    """The module or the project file to name, from `folder`."""


class Runners:
    """Finds each test's runner from the manifests above it."""

    def __init__(self, context: Context, tests: list[Node]) -> None:
        self._context, self._paths = context, context.index.purposes
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            folder, slash, name = path.rpartition("/")
            self._names[folder + slash].append(name)
        suites = {path: self._suite_of(path) for path in {each.path for each in tests}}
        grouped: dict[_Suite, list[Node]] = defaultdict(list)
        for test in tests:
            if suite := suites[test.path]:
                grouped[suite].append(test)
        self.unknown = sorted(path for path, suite in suites.items() if not suite)
        """The test files whose runner is not known."""
        forms = {each: _FORMS[each.runner](self, each, grouped[each]) for each in sorted(grouped)}
        self._forms = {suite: each for suite, each in forms.items() if each}

    def commands(self, longest: int) -> list[RunnerCommand]:
        """For each suite, the most exact command that has at most `longest` characters."""
        found = []
        for suite, forms in self._forms.items():
            lines = list(map(shlex.join, forms))
            line = next((e for e in lines if len(e) <= longest and e.isprintable()), lines[-1])
            is_widened = line != lines[0]
            if suite.folder:
                line = f"(cd {shlex.quote(as_argument(suite.folder[:-1]))} && {line})"
            found.append(RunnerCommand(runner=suite.runner, command=line, is_widened=is_widened))
        return found

    def _suite_of(self, path: str) -> _Suite | None:
        extension = posixpath.splitext(path)[1]
        if _SCRIPT.fullmatch(extension):
            return self._script_suite(path)
        match extension:
            case ".py":
                return self._python_suite(path)
            case ".java" | ".kt":
                return self._jvm_suite(path)
            case ".go":
                return self._beside(path, "go.mod", "go")
            case ".rs":
                return self._beside(path, "Cargo.toml", "cargo")
            case ".rb" if path.endswith("_spec.rb"):
                return self._beside(path, "Gemfile", "rspec") or _Suite("rspec", "")
            case ".php" if suite := self._beside(path, "composer.json", "phpunit"):
                is_pest = '"pestphp/pest"' in self._context.text(f"{suite.folder}composer.json")
                return suite._replace(runner="pest") if is_pest else suite
            case ".cs" if project := next(self._above(path, "*.csproj"), None):
                return _Suite("dotnet", "", as_argument(project))
        return None

    def _python_suite(self, path: str) -> _Suite:
        settings = list(self._above(path, *_PYTHON_SETTINGS, "conftest.py", "requirements*.txt"))
        if not any("pytest" in each + self._context.text(each) for each in [path, *settings]) and (
            django := self._beside(path, "manage.py", "django")
        ):
            return django
        return _Suite("pytest", _folder(next(self._above(path, *_PYTHON_SETTINGS), "")))

    def _script_suite(self, path: str) -> _Suite | None:
        """What the file imports decides, and else what the nearest manifest depends on."""
        manifests, text = list(self._above(path, "package.json")), self._context.text(path)
        if not manifests or _OTHER_SCRIPT_RUNNERS.search(text):
            return None
        for each in [path, *manifests]:
            for package, runner in _SCRIPT_RUNNERS.items():
                if re.search(f"[\"']{package}[\"']", self._context.text(each)):
                    settings = self._above(path, f"{runner}.config.*")
                    return _Suite(runner, _folder(next(settings, manifests[0])))
        return None

    def _jvm_suite(self, path: str) -> _Suite | None:
        manifest = next(self._above(path, *_JVM_MANIFESTS), None)
        if manifest is None:
            return None
        if manifest.endswith("pom.xml"):
            runner = "maven"
            outer = [e for e in self._above(path, "pom.xml") if "<module>" in self._context.text(e)]
        else:
            runner = "gradle"
            outer = list(self._above(path, "settings.gradle", "settings.gradle.kts"))[:1]
        folder = _folder(outer[-1] if outer else manifest)
        module = _folder(manifest).removeprefix(folder)[:-1] if manifest.startswith(folder) else ""
        return _Suite(runner, folder, as_argument(module))

    def _above(self, path: str, *patterns: str) -> Iterator[str]:
        """The files with such names in the folders around a path, nearest first."""
        for each in folders_above(path):
            folder = f"{each}/" if each else ""
            for pattern in patterns:
                yield from (folder + e for e in self._names[folder] if fnmatchcase(e, pattern))

    def _beside(self, path: str, manifest: str, runner: str) -> _Suite | None:
        found = next(self._above(path, manifest), None)
        return _Suite(runner, _folder(found)) if found else None

    def _cases(self, tests: list[Node]) -> list[tuple[str, str]]:
        """Each test's class and name, with the classes that inherit it. A file has no name."""
        index = self._context.index
        named = {each.key: each for each in tests if not each.is_file}
        owners: dict[int, list[str]] = defaultdict(list)
        for link in index.links_to(named, "contains"):
            owners[link.source].append(named[link.target].name)
        whole = index.in_files(each.path for each in tests if each.is_file)
        owners |= {each.key: [""] for each in whole if each.type == "class"}
        cases = {
            (cls.qualified, name)
            for key, names in owners.items()
            for cls in index.nodes(descendants(self._context, key)).values()
            for name in names
            if cls.type == "class"
        }
        return sorted(cases)

    def _wrapper(self, suite: _Suite, script: str, program: str) -> str:
        return f"./{script}" if suite.folder + script in self._paths else program

    def _pytest(self, suite: _Suite, tests: list[Node]) -> _Forms:
        ids = pytest_arguments(self._context, tests, suite.folder)
        files = _distinct(each.partition("::")[0] for each in ids)
        return [["pytest", *ids], ["pytest", *files], ["pytest"]] if ids else []

    def _django(self, suite: _Suite, tests: list[Node]) -> _Forms:
        start = ["python", "manage.py", "test"]
        modules = [each.removesuffix(".py").replace("/", ".") for each in _files(suite, tests)]
        return [[*start, *modules], start]

    def _jest(self, suite: _Suite, tests: list[Node]) -> _Forms:
        return [["npx", "jest", "--runTestsByPath", *_files(suite, tests)], ["npx", "jest"]]

    def _vitest(self, suite: _Suite, tests: list[Node]) -> _Forms:
        return _by_file(["npx", "vitest", "run"], _files(suite, tests))

    def _playwright(self, suite: _Suite, tests: list[Node]) -> _Forms:
        # Its arguments are regular expressions.
        patterns = [re.sub(r"[][(){}$^+*?|\\]", r"\\\g<0>", e) for e in _files(suite, tests)]
        return _by_file(["npx", "playwright", "test"], patterns)

    def _rspec(self, suite: _Suite, tests: list[Node]) -> _Forms:
        bundler = ["bundle", "exec"] if f"{suite.folder}Gemfile" in self._paths else []
        return _by_file([*bundler, "rspec"], _files(suite, tests))

    def _pest(self, suite: _Suite, tests: list[Node]) -> _Forms:
        return _by_file(["vendor/bin/pest"], _files(suite, tests))

    def _go(self, suite: _Suite, tests: list[Node]) -> _Forms:
        folders = (posixpath.dirname(each.path.removeprefix(suite.folder)) for each in tests)
        packages = ["go", "test", *_distinct(f"./{each}" for each in folders)]
        forms = [packages, ["go", "test", "./..."]]
        # A suite's method runs under another test's name, and TestMain runs them all.
        if any(e.is_file or "." in e.qualified or e.name == "TestMain" for e in tests):
            return forms
        return [[*packages, "-run", f"^({'|'.join(_distinct(e.name for e in tests))})$"], *forms]

    def _cargo(self, suite: _Suite, tests: list[Node]) -> _Forms:
        whole = ["cargo", "test"]
        if any(each.is_file for each in tests):
            return [whole]
        return [[*whole, "--", *_distinct(each.name for each in tests)], whole]

    def _maven(self, suite: _Suite, tests: list[Node]) -> _Forms:
        start, tolerant = [self._wrapper(suite, "mvnw", "mvn"), "test"], []
        if suite.project:  # The modules that it needs are built too, and have none of its tests.
            start += ["-pl", suite.project, "-am"]
            tolerant = ["-Dsurefire.failIfNoSpecifiedTests=false"]
        return _by_class(
            start,
            [(cls.replace(".", "$"), name) for cls, name in self._cases(tests)],
            lambda cls, name: f"{cls}#{name}" if name else cls,
            lambda filters: [f"-Dtest={','.join(filters)}", *tolerant],
        )

    def _gradle(self, suite: _Suite, tests: list[Node]) -> _Forms:
        module = ["-p", suite.project] if suite.project else []
        return _by_class(
            [self._wrapper(suite, "gradlew", "gradle"), *module, "test"],
            self._cases(tests),
            lambda cls, name: f"*{_innermost(cls)}.{name or '*'}",
            lambda filters: [word for each in filters for word in ("--tests", each)],
        )

    def _dotnet(self, suite: _Suite, tests: list[Node]) -> _Forms:
        return _by_class(
            ["dotnet", "test", suite.project],
            self._cases(tests),
            lambda cls, name: f"FullyQualifiedName~{_innermost(cls)}{'.' * bool(name)}{name}",
            lambda filters: ["--filter", "|".join(filters)],
        )

    def _phpunit(self, suite: _Suite, tests: list[Node]) -> _Forms:
        return _by_class(
            ["vendor/bin/phpunit"],
            self._cases(tests),
            lambda cls, name: f"{_innermost(cls)}::{name}",
            lambda filters: ["--filter", f"/{'|'.join(filters)}/"],
        )


_FORMS: dict[str, Callable[[Runners, _Suite, list[Node]], _Forms]] = {
    "cargo": Runners._cargo,
    "django": Runners._django,
    "dotnet": Runners._dotnet,
    "go": Runners._go,
    "gradle": Runners._gradle,
    "jest": Runners._jest,
    "maven": Runners._maven,
    "pest": Runners._pest,
    "phpunit": Runners._phpunit,
    "playwright": Runners._playwright,
    "pytest": Runners._pytest,
    "rspec": Runners._rspec,
    "vitest": Runners._vitest,
}


def _by_file(start: list[str], files: list[str]) -> _Forms:
    return [[*start, *files], start]


def _by_class(
    start: list[str],
    cases: list[tuple[str, str]],
    spell: Callable[[str, str], str],
    options: Callable[[list[str]], list[str]],
) -> _Forms:
    """By method, then by class. A name that could be read as a filter's syntax is not given."""
    if not cases or not all(re.fullmatch(r"[\w.$]+", cls) for cls, _ in cases):
        return [start]
    methods = _distinct(spell(cls, name if name.isidentifier() else "") for cls, name in cases)
    classes = _distinct(spell(cls, "") for cls, _ in cases)
    return [[*start, *options(methods)], [*start, *options(classes)], start]


def _files(suite: _Suite, tests: list[Node]) -> list[str]:
    return _distinct(as_argument(each.path.removeprefix(suite.folder)) for each in tests)


def _distinct(words: Iterable[str]) -> list[str]:
    return sorted(set(words))


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _innermost(name: str) -> str:
    return name.rpartition(".")[2]
