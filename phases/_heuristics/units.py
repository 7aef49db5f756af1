"""Divide the source into what runs apart: its services, or its front end and its back end."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...analysis._application.homes import Homes
from ...analysis._describe.purpose import CONTAINER_FOLDERS, Purpose
from .application import Application
from .parts import BROWSER_ASSETS, BROWSER_CODE
from .survey import Survey

# A front end or a back end with less of the source than this is not a side of its own.
_MIN_SIDE_SHARE = 0.2


class Unit(NamedTuple):
    """Files that share no layer with another unit's. `home` is a service's folder."""

    name: str
    paths: list[str]
    size: int
    """How many of them are the project's own source."""
    home: str | None = None


def divide(application: Application, paths: Sequence[str]) -> list[Unit]:
    """Two or more units that hold each of the paths once, or none if the source is one whole."""
    survey = application.survey
    return _services(survey, paths) or (_sides(survey, paths) if application.routes else [])


def _unit(survey: Survey, name: str, paths: list[str], home: str | None = None) -> Unit:
    return Unit(name, paths, sum(p in survey.uses and survey.is_own(p) for p in paths), home)


def _services(survey: Survey, paths: Sequence[str]) -> list[Unit]:
    homes = Homes(path for path, found in survey.purposes.items() if found is Purpose.TOOLING)
    services = {*homes.recipes} | {
        home
        for home, path in homes.manifests.items()
        if "service" in survey.tallies[path].node_types
    }
    if len(services) < 2:
        return []
    services &= {homes.of(path) for path in survey.source}
    if len(services) < 2:
        return []
    # Among services, a package with a program of its own is one too.
    services |= {homes.of(path) for path in survey.source if survey.is_program(path)} - {""}
    owners = _owners(survey, homes, services)
    held: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        held[owners.get(homes.of(path))].append(path)
    shared = held.pop(None, [])
    units = [
        _unit(survey, _name(home), each, home) for home, each in held.items() if home is not None
    ]
    has_code = any(path in survey.uses for path in shared)
    return units + [_unit(survey, "Other packages" if has_code else "Shared files", shared)] * bool(
        shared
    )


def _owners(survey: Survey, homes: Homes, services: set[str]) -> dict[str, str]:
    """The service of each home: itself, or the only one that uses it, directly or not."""
    uses: dict[str, set[str]] = defaultdict(set)
    for user, targets in survey.uses.items():
        uses[homes.of(user)].update(map(homes.of, targets))
    owners, claims = {}, Counter[str]()
    for service in services:
        reached = [service]
        for home in reached:
            reached += uses[home] - services - {*reached}
        claims.update(reached)
        owners |= dict.fromkeys(reached, service)
    return {home: service for home, service in owners.items() if claims[home] == 1}


def _name(home: str) -> str:
    named = [name for name in home.split("/") if name and name.lower() not in CONTAINER_FOLDERS]
    return named[-1] if named else home.rpartition("/")[2] or "application"


def _sides(survey: Survey, paths: Sequence[str]) -> list[Unit]:
    """Scripts are a front end if the routes are served from another language."""
    scripts = {path for path in survey.source if path.endswith(BROWSER_CODE)}
    own = [path for path in survey.source if survey.is_own(path)]
    share = len(scripts.intersection(own)) / max(len(own), 1)
    serving = [p in scripts for p in survey.source if "endpoint" in survey.tallies[p].node_types]
    if all(serving) or not _MIN_SIDE_SHARE <= share <= 1 - _MIN_SIDE_SHARE:
        return []
    front = scripts.union(path for path in paths if path.endswith(BROWSER_ASSETS))
    return [
        _unit(survey, "Front end", sorted(front)),
        _unit(survey, "Back end", sorted({*paths} - front)),
    ]
