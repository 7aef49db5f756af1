"""Write docs/frameworks.md from the rules. Run it with `make docs`."""

from pathlib import Path
from pkgutil import iter_modules

from insight.analysis import _frameworks

PAGE = Path(__file__).with_name("frameworks.md")
_INTRODUCTION = """\
# Frameworks

This page is generated from the rules by `make docs`. [Applications](applications.md) says what the
links mean, and each language's page has its limits.

| Language | Framework | What is read |
|---|---|---|
"""
_NAMES = {"csharp": "C#", "php": "PHP", "typescript": "TypeScript, JavaScript"}


def table() -> str:
    covered: dict[tuple[str, str], list[str]] = {}
    for package in iter_modules(_frameworks.__path__):
        for each in _frameworks.frameworks_for(package.name) if package.ispkg else ():
            covered.setdefault((package.name, each.name), []).append(each.covers)
    rows = (
        f"| [{_NAMES.get(language, language.title())}](languages/{language}.md) | {name} | "
        f"{', '.join(dict.fromkeys(covers))} |\n"
        for (language, name), covers in covered.items()
    )
    return _INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(table(), encoding="utf-8")
