"""Which deployable unit a file is part of: the nearest folder with a manifest or a Dockerfile."""

import re
from collections.abc import Iterable

from .._describe.wording import word_set
from .._paths import folders_above

_MANIFESTS = word_set(
    "package.json pyproject.toml setup.py requirements.txt requirements.in go.mod Cargo.toml "
    "pom.xml build.gradle build.gradle.kts Gemfile composer.json"
)
# A Dockerfile in one of these folders packages the code above it.
_PACKAGING = re.compile(r"(?:^|/)(?:\.devcontainer|\.?docker|ci|contrib|deploy|packaging)/")


class Homes:
    def __init__(self, paths: Iterable[str]) -> None:
        self.manifests: dict[str, str] = {}
        """The first manifest in each home."""
        self.recipes: dict[str, str] = {}
        """Each home's Dockerfile."""
        self.users: dict[str, list[str]] = {}
        """For a home, the others that import its code."""
        self._known: dict[str, str] = {}
        recipes: list[str] = []
        for path in paths:
            folder, _, name = path.rpartition("/")
            if name in ("Dockerfile", "Containerfile"):
                recipes.append(path)
            elif name in _MANIFESTS or name.endswith(".csproj"):
                self.manifests.setdefault(folder, path)
        for path in sorted(recipes, key=lambda each: each.count("/")):
            folder = path.rpartition("/")[0]
            apart = None if folder in self.manifests else _PACKAGING.search(path)
            self.recipes.setdefault(path[: apart.start()] if apart else folder, path)

    def note_imports(self, imports: Iterable[tuple[str, list[str]]]) -> None:
        """Learn which homes use which, from the files that each source file imports."""
        pairs = {(self.of(path), self.of(each)) for path, paths in imports for each in paths}
        for user, used in sorted(pairs):
            if user != used:
                self.users.setdefault(used, []).append(user)

    def of(self, path: str) -> str:
        if path not in self._known:
            homes = (f for f in folders_above(path) if f in self.manifests or f in self.recipes)
            self._known[path] = next(homes, "")
        return self._known[path]
