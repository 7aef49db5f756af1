"""Vue components that a template uses with no import, since a plugin finds them by their files."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..._lowering.syntax import operands
from ..._paths import join
from ..language import ProjectView
from .bundlers import Bundlers, Configuration

REGISTERED = "<components>"
"""The namespace of those that `app.component` registers."""

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
_SUFFIX = re.compile(r"(?:\.(?:client|server|global|island))*\.(?:vue|[jt]sx)$")
_PLUGIN = "unplugin-vue-components"


def component_name(written: str) -> str:
    """`TeaPot`, for `tea-pot` too."""
    return "".join(each[:1].upper() + each[1:] for each in re.split(r"[-_]", written))


class Components:
    def __init__(self, project: ProjectView, bundlers: Bundlers) -> None:
        self._project, self._bundlers = project, bundlers
        self._files: dict[str, dict[str, list[str]]] = {}

    def file_of(self, importer: str, name: str) -> str | None:
        if not (configurations := self._bundlers.configurations(importer)):
            return None
        if (home := configurations[0].home) not in self._files:
            files = self._files[home] = defaultdict(list)
            for found, path in {pair for each in configurations for pair in self._named(each)}:
                files[found].append(path)
        paths = self._files[home].get(name, ())
        return paths[0] if len(paths) == 1 else None

    def _named(self, configuration: Configuration) -> Iterator[tuple[str, str]]:
        is_nuxt = configuration.name.startswith("nuxt.")
        if is_nuxt:
            folders = self._nuxt_folders(configuration)
        else:
            folders = _plugin_folders(configuration) if _PLUGIN in configuration.text else []
        for folder, prefix, with_path in folders:
            for path in self._project.paths:
                if path.startswith(f"{folder}/") and _SUFFIX.search(path):
                    parts = _SUFFIX.sub("", path.removeprefix(f"{folder}/")).split("/")
                    if is_nuxt and parts[0] in ("global", "islands"):
                        del parts[0]
                    name = _name(prefix, parts, with_path)
                    yield from ((each + name, path) for each in ("", "Lazy")[: 1 + is_nuxt])

    def _nuxt_folders(self, nuxt: Configuration) -> list[tuple[str, str, bool]]:
        """Each folder, its prefix, and whether the folders below it are part of a name."""
        sources, folders = self._bundlers.nuxt_sources(nuxt), []
        for setting in nuxt.settings("components"):
            for each in operands(nuxt.setting_in(setting, "dirs") or setting):
                path, prefix, with_path = (
                    nuxt.literal(nuxt.setting_in(each, key))
                    for key in ("path", "prefix", "pathPrefix")
                )
                if path := path or (nuxt.literal(each) if each.type == "string" else ""):
                    start = nuxt.home if path.startswith(("~~", "@@")) else sources
                    folders.append((join(start, path.lstrip("~@/")), prefix, with_path != "false"))
        return folders or [(join(sources, "components"), "", True)]


def _plugin_folders(configuration: Configuration) -> list[tuple[str, str, bool]]:
    given = [
        folder
        for setting in configuration.settings("dirs")
        for each in operands(setting)
        if (folder := configuration.folder_named(each)) is not None
    ]
    flags = map(configuration.literal, configuration.settings("directoryAsNamespace"))
    with_path = "true" in flags
    # Other plugins have a setting of that name, so the default stays in any case.
    return [(each, "", with_path) for each in (*given, join(configuration.home, "src/components"))]


def _name(prefix: str, parts: list[str], with_path: bool) -> str:
    """`base/foo/Button` is `BaseFooButton`, and so is `base/foo/BaseFooButton`."""
    parts = parts[:-1] if len(parts) > 1 and parts[-1].lower() == "index" else parts
    own = _words(parts[-1])
    above = _words("/".join([prefix, *(parts[:-1] if with_path else ())]))
    repeated = next(n for n in range(len(above) + 1) if above[n:] == own[: len(above) - n])
    return "".join(above[:repeated] + own)


def _words(text: str) -> list[str]:
    return [component_name(each) for each in _WORD.findall(text)]
