"""A project's name, description, languages, frameworks and entry points."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypedDict

from .._inventory.categories import is_source
from .._inventory.records import InventoryFile
from .._paths import folders_above, join
from .._secrets import redact
from .documents import Opening, read_opening
from .frameworks import frameworks_among
from .manifests import MANIFEST_ERRORS, READERS, Manifest, reader_for
from .prose import opening, plain
from .purpose import CONTAINER_FOLDERS, Purpose, purpose_of
from .wording import counted, language_name, listing, stem_of, word_set

README_LENGTH = 3000
_MAX_NAME_LENGTH = 100
# A language with less of the source than this is a stray script, not one of the project's.
_MIN_LANGUAGE_SHARE = 0.01
_MOST = 0.8

_BUILD_FOLDERS = word_set("build cjs dist es esm esm5 lib out types umd modern legacy")
_SCRIPT_EXTENSIONS = (".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs")
_BUILT_ENDING = re.compile(r"(?:\.(?:d|min|esm|cjs|umd))?\.[cm]?[jt]sx?$")
_SELF_DESCRIPTION = re.compile(r"""^__(?:description|summary)__ = ["'](.+)["']""", re.MULTILINE)
_TAGLINE = re.compile(r": | [-–—|] ")
_PLACEHOLDERS = CONTAINER_FOLDERS | word_set("about monorepo overview readme root workspace")


class ProjectDescription(TypedDict):
    name: str
    description: str
    languages: list[str]
    frameworks: list[str]
    entryPoints: list[str]


def describe_project(
    folder_name: str,
    files: Sequence[InventoryFile],
    read: Callable[[str], str | None],
    report: Callable[[str, str], None],
) -> ProjectDescription:
    """Describe a project from its manifests, README and files.

    `read` gives a file's text, and `report` is told of each manifest that is broken.
    """
    paths = {file.path for file in files}
    source = [file for file in files if purpose_of(file.path) is Purpose.SOURCE]
    manifests = list(_manifests(paths, read, report))
    # A manifest speaks for the project only if most of the source lies under it.
    held = Counter(folder for file in source for folder in folders_above(file.path))
    own = [each for folder, each in manifests if not folder or held[folder] > _MOST * len(source)]
    readme = find_readme(paths)
    title, sentences = (
        read_opening(read(readme) or "", README_LENGTH, is_readme=True)
        if readme
        else Opening("", "")
    )
    names = [*(each.name for each in own), _TAGLINE.split(title)[0], _sole_package(source)]
    # The packages of a monorepo often share a scope or a prefix.
    inner = [each.name for folder, each in manifests if folder and each.name]
    names.append(
        re.sub(r"[^/._-]*$", "", posixpath.commonprefix(inner)[:_MAX_NAME_LENGTH]).strip("@/._-")
    )
    # The folder's name differs from clone to clone, so even a placeholder is better.
    name = min(filter(None, names), key=lambda n: n.lower() in _PLACEHOLDERS, default=folder_name)
    languages = _languages(source or [file for file in files if is_source(file.path)])
    written = (opening(plain(redact(each.description)[0])) for each in own)
    description = next(filter(None, written), sentences) or _package_words(name, paths, read)
    dependencies = [name, *(each for _, manifest in manifests for each in manifest.dependencies)]
    entry_points = (
        path for folder, each in manifests for path in _entry_points(folder, each, paths)
    )
    return {
        "name": " ".join(redact(name)[0].split())[:_MAX_NAME_LENGTH],
        "description": description or _outline(title, len(files), languages),
        "languages": languages,
        "frameworks": frameworks_among(dependencies),
        "entryPoints": list(dict.fromkeys(entry_points)),
    }


def find_readme(paths: Collection[str]) -> str | None:
    """The README that a forge would show, preferring it to its translations."""
    found = (
        path
        for path in paths
        if "readme" in path.lower()
        and path.rpartition("/")[0] in ("", ".github", "docs")
        and stem_of(path).lower() == "readme"
    )
    return min(found, key=lambda path: ("/" in path, path.count("."), path), default=None)


def _manifests(
    paths: Collection[str], read: Callable[[str], str | None], report: Callable[[str, str], None]
) -> Iterator[tuple[str, Manifest]]:
    """Each manifest with its folder, outermost and most trusted first. Those of tests are not."""
    trust = {reader: rank for rank, reader in enumerate(READERS.values())}
    found = [
        (path.count("/"), trust.get(reader, len(trust)), path, reader)
        for path in paths
        if (reader := reader_for(path.rpartition("/")[2])) and purpose_of(path) is Purpose.TOOLING
    ]
    for _, _, path, reader in sorted(found, key=lambda entry: entry[:3]):
        folder, _, name = path.rpartition("/")
        if (text := read(path)) is None:
            continue
        try:
            yield folder, reader(text.lstrip("\ufeff").replace("\r\n", "\n"), name)
        except MANIFEST_ERRORS as error:
            cause = redact(str(error).partition("\n")[0])[0] or "it is nested too deeply"
            report(path, f"could not be read as a manifest: {cause}")


def _sole_package(source: Sequence[InventoryFile]) -> str:
    """The folder that holds all the source but for a few files in the root, if there is one."""
    folders = [file.path.split("/")[:-1] for file in source if "/" in file.path]
    shared = list(posixpath.commonprefix(folders)) if 2 * len(folders) >= len(source) else []
    named = [name for name in shared if name.lower() not in CONTAINER_FOLDERS]
    return named[-1] if named else "".join(shared[:1])


def _package_words(name: str, paths: Collection[str], read: Callable[[str], str | None]) -> str:
    """What a Python package says of itself, by the convention that `setup.py` files read."""
    for module in ("__about__", "__version__", "__init__"):
        for path in _module_files(f"{name}.{module}"):
            if path in paths and (found := _SELF_DESCRIPTION.search(read(path) or "")):
                return opening(plain(redact(found[1])[0]))
    return ""


def _languages(source: Sequence[InventoryFile]) -> list[str]:
    lines: Counter[str] = Counter()
    for file in source:
        lines[file.language] += file.size_lines + 1
    least = _MIN_LANGUAGE_SHARE * lines.total()
    return sorted(language for language, count in lines.items() if count >= least)


def _outline(title: str, file_count: int, languages: list[str]) -> str:
    written = f", written in {listing([*map(language_name, languages)])}" if languages else ""
    said = f"project of {counted(file_count, 'file')}{written}."
    return f"{title}: a {said}" if " " in title else f"A {said}"


def _entry_points(folder: str, manifest: Manifest, paths: Collection[str]) -> Iterator[str]:
    package = manifest.name.lower().replace("-", "_")
    modules = [package, *manifest.modules] if package else manifest.modules
    for candidates in [*map(_module_files, modules), *map(_source_files, manifest.files)]:
        located = (join(folder, candidate) for candidate in candidates)
        path = next((path for path in located if path in paths), "")
        if path and not path.endswith((".json", ".css")):
            yield path


def _module_files(module: str) -> Iterator[str]:
    base = module.replace(".", "/")
    for root in ("", "src/", "lib/"):
        yield from (f"{root}{base}/__init__.py", f"{root}{base}.py")
    if inner := base.partition("/")[2]:  # The root folder may itself be the package.
        yield from (f"{inner}/__init__.py", f"{inner}.py")


def _source_files(written: str) -> Iterator[str]:
    """The files that a path in a manifest may be built from, then the path itself."""
    parts = join(_BUILT_ENDING.sub("", written)).split("/")
    bases = ["/".join(parts)]
    while len(parts) > 1 and parts[0] in _BUILD_FOLDERS:
        parts.pop(0)
        bases[:0] = ["/".join(["src", *parts]), "/".join(["source", *parts])]
        bases.append("/".join(parts))
    for base in bases:
        yield from (base + extension for extension in _SCRIPT_EXTENSIONS)
        yield from (join(base, f"index{extension}") for extension in _SCRIPT_EXTENSIONS)
    yield written
