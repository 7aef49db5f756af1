"""How to run and test a project: what its documents say, else what its manifests imply.

Nothing here is ever run.
"""

import os
import re
import shlex
from collections.abc import Iterator

from .._answers.parts import Command
from .context import MAX_NAME_CHARACTERS, Context, clipped

_MAX_PER_PURPOSE = 3
_MAX_MANIFESTS = 30
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}

_GUIDE = re.compile(
    r"(?:(?:docs?|\.github)/)?(?:readme|contributing|develop(?:ment|ing)(?:-guide)?|hacking"
    r"|install(?:ation|ing)?(?:-and-running)?|getting[-_]started|test(?:s|ing))(?:\.(?:md|rst|txt))?",
    re.IGNORECASE,
)
_LAUNCHER = (
    r"(?:(?:uv|poetry|pipenv) run |bundle exec |python3? (?:-m )?|npx |(?:ba)?sh )*(?:\./|bin/)?"
)
_SCRIPT = r"(?:(?:npm|pnpm|yarn|bun|composer)(?: run)?|make|just|task) "
_PURPOSES = {
    "test": re.compile(
        rf"{_LAUNCHER}(?:{_SCRIPT}test[\w:-]*|pytest|tox|nox|rspec|(?:vendor/bin/)?phpunit"
        r"|(?:go|cargo|dotnet|swift|mvnw?|gradlew?|rails|rake|manage\.py|php artisan) test"
        r"|(?:scripts/)?(?:run)?tests?\.(?:sh|py)|scripts/test|playwright test)(?: .*)?"
    ),
    "run": re.compile(
        rf"{_LAUNCHER}(?:{_SCRIPT}(?:dev|start|serve)(?::dev)?"
        r"|(?:make|just|go|cargo|dotnet|flask|skaffold) run"
        r"|docker[ -]compose (?:-f \S+ )*(?:up|watch)|fastapi dev|uvicorn|manage\.py runserver"
        r"|rails s(?:erver)?|php artisan serve|mvnw? spring-boot:run|gradlew? bootRun)(?: .*)?"
    ),
}
_INLINE_CODE = re.compile(r"`([^`]+)`")
_PROMPT = re.compile(r"^\s*(?:[$>] )?")

# A file's name, a pattern that its text must hold, and what it then implies.
_IMPLIED = [
    (re.compile(name), re.compile(held, re.MULTILINE), purpose, command)
    for name, held, purpose, command in (
        ("Makefile", r"^(run|dev|start|serve):", "run", r"make \1"),
        ("Makefile", r"^(test|check):", "test", r"make \1"),
        (r"composer\.json", r'"(dev|start)"\s*:\s*["\[]', "run", r"composer run \1"),
        (r"composer\.json", r'"test"\s*:', "test", "composer test"),
        (r"package\.json", r'"(dev|start)"\s*:\s*"', "run", r"npm run \1"),
        (r"package\.json", r'"test"\s*:\s*"(?!echo)', "test", "npm run test"),
        (r"manage\.py", "", "run", "python manage.py runserver"),
        (r"manage\.py", "", "test", "python manage.py test"),
        (r"pyproject\.toml|setup\.cfg|pytest\.ini", "pytest", "test", "pytest"),
        ("Gemfile", r"""gem ["']rails["']""", "run", "bundle exec rails server"),
        ("Gemfile", "rspec", "test", "bundle exec rspec"),
        (r"go\.mod", "", "test", "go test ./..."),
        (r"Cargo\.toml", "", "test", "cargo test"),
        (r"pom\.xml", "spring-boot-maven-plugin", "run", "mvn spring-boot:run"),
        (r"pom\.xml", "", "test", "mvn test"),
        (r"build\.gradle(?:\.kts)?", "junit|[tT]estImplementation", "test", "gradle test"),
        (r".*\.slnx?", "[tT]est", "test", "dotnet test"),
        (r"(?:docker-)?compose\.ya?ml", "", "run", "docker compose up"),
    )
]
_ANY_MANIFEST = re.compile("|".join(name.pattern for name, *_ in _IMPLIED))


def commands(context: Context) -> list[Command]:
    """A few ways to run the project, then a few to test it."""
    documented, implied, found = list(_documented(context)), list(_implied(context)), []
    for purpose in ("run", "test"):
        written = [each for each in documented if each.purpose == purpose]
        chosen = written or [each for each in implied if each.purpose == purpose]
        distinct: dict[str, Command] = {}
        for each in chosen:
            distinct.setdefault(each.command.removeprefix("./"), each)
        found += list(distinct.values())[:_MAX_PER_PURPOSE]
    return found


def _documented(context: Context) -> Iterator[Command]:
    guides = filter(_GUIDE.fullmatch, context.index.purposes)
    for path in sorted(guides, key=lambda path: ("/" in path, "readme" not in path.lower())):
        is_fenced = False
        for number, line in enumerate(context.lines(path), 1):
            is_fenced ^= line.lstrip().startswith(("```", "~~~"))
            is_code = is_fenced or line.startswith(("    ", "\t"))
            for code in _INLINE_CODE.findall(line) or [line] * is_code:
                text = clipped(
                    _PROMPT.sub("", code).partition(" #")[0].strip(), MAX_NAME_CHARACTERS
                )
                for purpose, pattern in _PURPOSES.items():
                    if pattern.fullmatch(text) and not text.endswith("\\"):
                        yield Command(purpose=purpose, command=text, file_path=path, line=number)


def _implied(context: Context) -> Iterator[Command]:
    manifests = [
        path
        for path, purpose in context.index.purposes.items()
        if purpose in ("tooling", "source") and not path.startswith(".")
        if _ANY_MANIFEST.fullmatch(path.rpartition("/")[2])
    ]
    manifests.sort(key=lambda path: path.count("/"))
    for path in manifests[:_MAX_MANIFESTS]:
        folder, _, file_name = path.rpartition("/")
        for name, held, purpose, command in _IMPLIED:
            if name.fullmatch(file_name) and (match := held.search(context.text(path))):
                text = match.expand(command).replace("npm", _package_manager(context, folder))
                text = f"cd {shlex.quote(folder)} && " * bool(folder) + text
                yield Command(purpose=purpose, command=text, file_path=path, line=None)


def _package_manager(context: Context, folder: str) -> str:
    """Lock files are not in the graph, so they are looked for on disk."""
    places = (context.project.root / folder, context.project.root)
    used = (
        tool for at in places for name, tool in _LOCK_FILES.items() if os.path.lexists(at / name)
    )
    return next(used, "npm")
