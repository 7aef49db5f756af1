"""Apply the ignore rules to a listing, and tell the user about source that a default rule hid."""

from collections.abc import Container
from dataclasses import dataclass, field

from ...storage._output import IGNORE_NAME
from .categories import is_source
from .ignore import PACKAGE_LIKE_RULES, Hidden, IgnoreRules
from .listing import Listing
from .patterns import escape
from .records import Skipped


@dataclass
class Selection:
    paths: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    filtered_by_ignore: int = 0
    ignored_by_default: int = 0


def select(
    listing: Listing, rules: IgnoreRules, passed: Container[str], *, in_git: bool
) -> Selection:
    """The sorted paths that no rule hides, with an account of the others.

    Those that have `passed` the same rules before are not matched again.
    """
    selection = Selection()
    defaults = IgnoreRules()
    hidden_source: dict[str, list[Hidden]] = {}
    for path in sorted(listing.paths):
        hidden = None if path in passed else rules.hides_file(path)
        if hidden is None:
            selection.paths.append(path)
            continue
        if hidden.by_default or defaults.hides_file(path):
            selection.ignored_by_default += 1
        else:
            selection.filtered_by_ignore += 1
        is_kept_by_user = listing.paths[path] or not in_git
        if hidden.by_default and is_kept_by_user and is_source(path) and hidden.also != path:
            if hidden.path == path:
                selection.skipped.append(_advice(path, "hidden", hidden))
            else:
                hidden_source.setdefault(hidden.path, []).append(hidden)
    for folder, files in hidden_source.items():
        what = f"{len(files)} source file{'s' if len(files) > 1 else ''} hidden"
        # Re-including the folder alone would leave a `build/` inside a `vendor/` hidden.
        inside = "**" if any(hidden.also for hidden in files) else ""
        selection.skipped.append(_advice(f"{folder}/", what, files[0], inside))
    if not in_git:
        # Nothing tells source from build output here, so name each folder that could be either.
        selection.skipped += [
            _advice(f"{hidden.path}/", "hidden", hidden)
            for hidden in listing.pruned
            if hidden.by_default and hidden.rule.line in PACKAGE_LIKE_RULES
        ]
    return selection


def _advice(path: str, what: str, hidden: Hidden, inside: str = "") -> Skipped:
    return Skipped(
        path,
        f"{what} by the default rule {hidden.rule.line}; "
        f"to include, add `!/{escape(path)}{inside}` to {IGNORE_NAME}",
    )
