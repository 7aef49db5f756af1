"""Insight's ignore rules: the defaults, then the user's two files, decided once for each folder."""

import errno
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..._system.files import read_source
from ...storage._output import IGNORE_NAME, OUTPUT_NAME
from .._text import decode_text
from .checkout import Checkout
from .patterns import Patterns, Rule
from .records import Skipped

DEFAULT_RULES = (
    "node_modules/", ".git/", "vendor/", "venv/", ".venv/", "__pycache__/", "dist/", "build/",
    "out/", "coverage/", ".next/", ".cache/", ".turbo/", "target/", "obj/", ".idea/", ".vscode/",
    "*.lock", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "*.min.js", "*.min.css", "*.map",
    "*.generated.*", "*.log", "LICENSE", ".gitignore", ".editorconfig", ".prettierrc", ".eslintrc*",
    "*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg", "*.ico", "*.woff", "*.woff2", "*.ttf", "*.eot",
    "*.mp3", "*.mp4", "*.pdf", "*.zip", "*.tar", "*.gz",
)  # fmt: skip
# The defaults that are also natural names for a package of source code.
PACKAGE_LIKE_RULES = frozenset(
    {"vendor/", "dist/", "build/", "out/", "coverage/", "target/", "obj/"}
)
# In the source folders of Maven and Gradle, every folder is a package.
_JVM_SOURCES = re.compile(r"(?:^|/)src/\w+/(?:groovy|java|kotlin|scala)/")


class Hidden(NamedTuple):
    """Why a path is ignored: the rule, and the outermost path (a parent or itself) that it hit."""

    rule: Rule
    path: str
    # The innermost path that a default rule hit as well, if there is one below `path`.
    also: str | None = None

    @property
    def by_default(self) -> bool:
        return self.rule.position < len(DEFAULT_RULES)


class IgnoreRules:
    """Gitignore's rules without regard to case, and with one addition.

    Git cannot re-include anything inside an ignored folder. Here a later `!` rule that spells the
    folder out can, so `!vendor/ours/` does what it says while `!*.js` leaves `node_modules/` alone.
    """

    def __init__(self, user_lines: Sequence[str] = ()) -> None:
        self._patterns = Patterns((*DEFAULT_RULES, *user_lines), fold_case=True)
        self._exceptions = [rule for rule in self._patterns.rules if rule.negated and rule.anchor]
        self._folders: dict[str, Hidden | None] = {"": None}

    @property
    def lines(self) -> list[str]:
        return [rule.line for rule in self._patterns.rules]

    @property
    def unusable(self) -> list[str]:
        return self._patterns.unusable

    def hides_file(self, path: str) -> Hidden | None:
        return self._decide(path, self.hides_folder(path.rpartition("/")[0]), is_folder=False)

    def hides_folder(self, path: str) -> Hidden | None:
        undecided = []
        while path not in self._folders:
            undecided.append(path)
            path = path.rpartition("/")[0]
        hidden = self._folders[path]
        for folder in reversed(undecided):
            hidden = self._folders[folder] = self._decide(folder, hidden, is_folder=True)
        return hidden

    def prunes(self, folder: str) -> Hidden | None:
        """Why the folder need not be entered: it is hidden, and no rule reaches inside."""
        hidden = self.hides_folder(folder)
        if hidden and any(self._reaches_into(rule, hidden) for rule in self._exceptions):
            return None
        return hidden

    def _decide(self, path: str, parent: Hidden | None, *, is_folder: bool) -> Hidden | None:
        rule = self._patterns.last_match(path, is_folder=is_folder)
        if rule is None or (is_folder and _spares_folder(rule, path)):
            return parent
        if rule.negated:
            return None if parent is None or self._reaches_into(rule, parent) else parent
        own = Hidden(rule, path)
        if parent is None:
            return own
        if own.by_default:
            return parent._replace(also=path)
        return parent._replace(rule=max(rule, parent.rule))

    def _reaches_into(self, rule: Rule, hidden: Hidden) -> bool:
        inside = self._patterns.normalise(f"{hidden.path}/")
        return rule.position > hidden.rule.position and (rule.anchor or "").startswith(inside)


def _spares_folder(rule: Rule, path: str) -> bool:
    """Whether a default rule matches a folder that it is not meant for, such as `License/`."""
    if rule.position >= len(DEFAULT_RULES):
        return False
    is_package = rule.line in PACKAGE_LIKE_RULES and _JVM_SOURCES.search(path) is not None
    return is_package or not rule.folders_only


def load_rules(checkout: Checkout) -> tuple[IgnoreRules, list[Skipped]]:
    """The project's rules, and whatever in its ignore files could not be used."""
    sources = {f"{OUTPUT_NAME}/{IGNORE_NAME}": checkout.output.parent, IGNORE_NAME: checkout.root}
    lines: dict[str, list[str]] = {}
    problems = []
    for path, folder in sources.items():
        try:
            lines[path] = decode_text(read_source(folder, path)).split("\n")
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            cause = "symbolic link" if error.errno == errno.ELOOP else error.strerror
            problems.append(Skipped(path, f"its ignore rules were not read: {cause}"))
    rules = IgnoreRules([line for file in lines.values() for line in file])
    unusable = set(rules.unusable)
    problems += [
        Skipped(path, f"line {number} is not a usable pattern: {line[:80]!r}")
        for path, file in lines.items()
        for number, line in enumerate(file, 1)
        if line in unusable or line.rstrip() in unusable
    ]
    return rules, problems
