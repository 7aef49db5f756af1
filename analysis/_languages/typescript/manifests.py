"""Reading tsconfig.json, package.json and their kin, as people write them."""

import re
from typing import Any

from ....storage._graph_file import decode_json
from ..language import ProjectView

Manifest = dict[str, Any]

# Strings are matched so that what looks like a comment inside one is kept. json5 would also do
# this, but takes seconds over the hundreds of manifests in a large workspace.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENTS = re.compile(_STRING + r"|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_TRAILING_COMMAS = re.compile(_STRING + r"|,(?=\s*+[]}])")


def read_manifest(project: ProjectView, path: str) -> Manifest:
    """A JSON file that may have comments and trailing commas. Empty if it cannot be read."""
    text = (project.read(path) or "").lstrip("\ufeff")
    text = _COMMENTS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = _TRAILING_COMMAS.sub(lambda found: found[1] or "", text)
    try:
        return table(decode_json(text.encode())) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        project.report(path, f"not valid JSON, so imports do not follow it: {error}")
        return {}


def table(value: Any) -> Manifest:
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def best_match(patterns: Manifest, specifier: str) -> tuple[Any, str] | None:
    """The entry for a specifier, and what its `*` stands for. The longest prefix wins."""
    if specifier in patterns:
        return patterns[specifier], ""
    best: tuple[Any, str] | None = None
    longest = (-1, -1)
    for pattern, entry in patterns.items():
        prefix, star, suffix = pattern.partition("*")
        rest = specifier[len(prefix) :]
        fits = star and specifier.startswith(prefix) and rest.endswith(suffix)
        if fits and (len(prefix), len(suffix)) > longest:
            best, longest = (entry, rest.removesuffix(suffix)), (len(prefix), len(suffix))
    return best
