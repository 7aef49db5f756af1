"""Reads `insight.toml`. It is data from the project, so it can only name files and rules."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from ..._system.files import read_source
from ...analysis._inventory.patterns import Patterns
from ...analysis._text import decode_text
from ...schemas._errors import InsightError

SETTINGS_NAME = "insight.toml"
_KINDS = ("forbid", "layers", "independent", "no_cycles", "no_unmatched_requests")

Globs = str | list[str]
T = TypeVar("T")


class Rule(Struct, kw_only=True, forbid_unknown_fields=True):
    """One `[[rules]]` table. It has exactly one of the keys in `_KINDS`."""

    name: str
    sources: Globs = msgspec.field(name="from", default=[])
    forbid: Globs = []
    layers: list[Globs] = []
    independent: Globs = []
    no_cycles: Globs = []
    no_unmatched_requests: Globs = []
    indirect: bool | None = None
    between: Literal["files", "folders"] | None = None


class _UnusedSettings(Struct, forbid_unknown_fields=True):
    keep: Globs = []


class _Settings(Struct, forbid_unknown_fields=True):
    rules: list[dict[str, object]] = []
    unused: _UnusedSettings = msgspec.field(default_factory=_UnusedSettings)


def read_rules(root: Path) -> list[Rule]:
    """The project's rules. Raises InsightError if there is none, or for the first bad one."""
    rules: dict[str, Rule] = {}
    for number, table in enumerate(_read(root).rules, 1):
        label = f'"{table["name"]}"' if table.get("name") else f"number {number}"
        rule = _converted(table, Rule, f"The rule {label} in {SETTINGS_NAME}")
        if fault := "Another rule has that name." if rule.name in rules else _fault(rule):
            raise InsightError(f"The rule {label} in {SETTINGS_NAME} is not valid. {fault}")
        rules[rule.name] = rule
    if not rules:
        raise InsightError(
            f"There are no rules to check. Write one in {root / SETTINGS_NAME}, such as: "
            '[[rules]], name = "no cycles", no_cycles = ["src/**"], each on its own line.'
        )
    return list(rules.values())


def kept_patterns(root: Path) -> list[str]:
    """The files that `unused` is told to take as used."""
    return listed(_read(root).unused.keep)


def listed(globs: Globs) -> list[str]:
    return [globs] if isinstance(globs, str) else globs


def select_files(globs: Globs, paths: Iterable[str], owner: str) -> set[str]:
    """The paths that some gitignore patterns match. Each pattern of `owner` must match one."""
    paths, chosen = list(paths), set[str]()
    for glob in listed(globs):
        found = matches(glob.removeprefix("!"), paths, owner).keys()
        chosen = chosen - found if glob.startswith("!") else chosen | found
    if not chosen:
        raise InsightError(f"{owner} matches no file: its `!` patterns leave none.")
    return chosen


def matches(glob: str, paths: Iterable[str], owner: str) -> dict[str, str]:
    """Each path that a pattern matches, with the outermost folder or file that it matches by."""
    body = glob.removeprefix("./")
    # `a/**` is all of the folder `a`, which is what makes it one module.
    body = f"/{body[:-2].lstrip('/')}" if body.endswith("/**") else body
    patterns = Patterns([body], fold_case=True)
    if not patterns.rules:
        raise InsightError(f'{owner} has a pattern that cannot be read: "{glob}".')
    found = {path: part for path in paths for part in _matched_parts(patterns, path)[:1]}
    if not found:
        raise InsightError(
            f'{owner} matches no file with "{glob}". '
            f"Patterns are as in .gitignore, and start at the folder of {SETTINGS_NAME}."
        )
    return found


def _matched_parts(patterns: Patterns, path: str) -> list[str]:
    return [each for each in parts_of(path) if patterns.last_match(each, is_folder=each != path)]


def parts_of(path: str) -> Iterator[str]:
    """The folders around a path, outermost first, and then the path."""
    names = path.split("/")
    return ("/".join(names[:end]) for end in range(1, len(names) + 1))


def _fault(rule: Rule) -> str:
    kinds = [kind for kind in _KINDS if getattr(rule, kind)]
    if not rule.name.strip():
        return "Its name is empty."
    if len(kinds) != 1:
        return f"It needs exactly one of {', '.join(_KINDS)}, with at least one pattern."
    if bool(rule.sources) != bool(rule.forbid):
        return "`from` and `forbid` go together."
    if rule.layers and (len(rule.layers) < 2 or not all(rule.layers)):
        return "It needs at least two layers, each with a pattern."
    if rule.between and not rule.no_cycles:
        return "`between` is only for `no_cycles`."
    if rule.indirect is not None and (rule.no_cycles or rule.no_unmatched_requests):
        return "`indirect` is only for `forbid`, `layers` and `independent`."
    return ""


def _read(root: Path) -> _Settings:
    try:
        tables = tomllib.loads(decode_text(read_source(root, SETTINGS_NAME)))
    except FileNotFoundError:
        return _Settings()
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InsightError(f"{root / SETTINGS_NAME} cannot be read: {error}.") from None
    return _converted(tables, _Settings, SETTINGS_NAME)


def _converted(table: object, shape: type[T], what: str) -> T:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise InsightError(f"{what} is not valid. {error}.") from None
