"""Extracts and links a project's files, doing again only what a change could have affected.

A first build is the same code with nothing to reuse, which is why an update equals a rebuild.
"""

import hashlib
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

import msgspec

from .._system.interpreter import allow_deep_recursion
from ._analysis import Analysis, Asked, decode_findings
from ._application.findings import Wrappers
from ._application.homes import Homes
from ._application.join import join
from ._application.services import is_deployed
from ._chunk_linker import ChunkLinker, Layout, LinkedChunk
from ._extraction import Extract, extract_file
from ._inventory import Inventory, InventoryFile
from ._languages import package_for
from ._linker.barrels import top_level
from ._linker.file_interface import same_interface
from ._linker.project import Surface
from ._linker.questions import CONTENT, LACKS, WRAPPER
from ._orphaned_calls import Orphan, find_orphans
from ._sources import Sources
from ._workers import Host, WorkerDiedError, Workers, chunks

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and its total."""

# Starting a worker costs about as much as parsing and linking this much source, or linking these
# bytes of facts.
SOURCE_PER_WORKER = 200_000
FACTS_PER_WORKER = 700_000
# With more edits than this, most files are relinked whatever a comparison would show.
_FEW_FILES = 200
_FEW_PATHS = 20
# Workers never give back the memory that so many files took, so new ones do the next job.
_MANY_FILES = 1000
# Each round follows wrappers one call further, and the tracer enters fewer than this.
_MAX_ROUNDS = 12
_LAYOUT = ""
"""What a worker fetches in place of a file's path, to learn which files there are."""


@dataclass
class Work:
    """What `update_analysis` had to do."""

    parsed: list[str] = field(default_factory=list)
    relinked: list[str] = field(default_factory=list)
    added: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    old_digests: dict[str, str] = field(default_factory=dict)
    """Of all the files before."""
    old_fingerprints: dict[str, bytes] = field(default_factory=dict)
    """Of those that were edited or removed."""
    orphans: list[Orphan] = field(default_factory=list)


def update_analysis(
    analysis: Analysis, sources: Sources, inventory: Inventory, workers: Workers, progress: Progress
) -> Work:
    """Make the analysis that of the inventory's files, reusing what still holds of it."""
    allow_deep_recursion()
    state, known, folder_name = analysis.state, analysis.digests, os.fsencode(sources.root.name)
    stale = [file for file in inventory.files if known.get(file.path) != file.digest]
    work = Work([file.path for file in stale], old_digests=known)
    work.added, work.removed = (
        set(work.parsed) - known.keys(),
        known.keys() - sources.digests.keys(),
    )
    same_place = state.settled and state.folder_name == folder_name
    if same_place and not (stale or work.removed):
        return work
    if len(stale) + len(work.removed) > _FEW_FILES:
        analysis.draft.expect_much()
    edited = known.keys() & work.parsed
    work.old_fingerprints = {p: bytes(analysis.fingerprint(p)) for p in edited | work.removed}
    old_surfaces = analysis.surfaces
    compared = edited & old_surfaces.keys() if len(stale) <= _FEW_FILES else ()
    old_facts = {path: analysis.facts(path) for path in compared}

    analysis.remove(work.removed)
    _extract(analysis, stale, workers, progress)
    if len(stale) > _MANY_FILES:
        workers.close()
    sources.unsettled.update(f.path for f in stale if analysis.digests[f.path] != f.digest)

    surfaces = analysis.surfaces
    new_facts = {path: analysis.facts(path) for path in compared if path in surfaces}
    change = _Change(
        files=set(work.parsed),
        removed=work.removed,
        same_layout=same_place
        and not (work.added or work.removed)
        and state.manifests.isdisjoint(edited)
        and all(surfaces.get(path) == old_surfaces.get(path) for path in edited),
        same_interface={p for p, facts in new_facts.items() if same_interface(old_facts[p], facts)},
        same_extensions=all(
            _extended_by(old_surfaces.get(path)) == _extended_by(surfaces.get(path))
            for path in (*work.parsed, *work.removed)
        ),
    )
    change.same_names = change.same_layout and all(
        path in change.same_interface
        and top_level(old_facts[path]).names.keys() == top_level(new_facts[path]).names.keys()
        for path in edited & old_surfaces.keys()
    )
    if same_place and state.manifests.isdisjoint(edited | work.removed):
        change.came_or_went = _in_lasting_folders(
            work.added | work.removed, known.keys() - work.removed
        )
    here = _host(analysis, workers)
    affected = _affected_files(analysis, change, here.once(_linker))
    for round in range(_MAX_ROUNDS):
        wrappers, paths = analysis.wrappers(), [path for path in surfaces if path in affected]
        _link(analysis, paths, wrappers if round else None, work, sources, workers, here, progress)
        work.relinked = sorted({*work.relinked, *paths})
        if not (affected := _callers_of_changed_wrappers(analysis, wrappers)):
            break
    if len(work.relinked) > _MANY_FILES:
        workers.close()
    if analysis.may_join_anew:
        _join(analysis)
    state.folder_name, state.settled = folder_name, not sources.unsettled
    state.revision = os.urandom(8)
    analysis.draft.set_about(analysis=state)
    return work


def extract_files(host: Host, files: list[InventoryFile]) -> dict[str, Extract]:
    """A worker's job."""
    return {file.path: extract_file(host.root, file) for file in files}


def link_files(host: Host, request: tuple[list[str], dict[str, Wrappers] | None]) -> LinkedChunk:
    """A worker's job. After the first round, the paths come with the wrappers found so far."""
    (paths, wrappers), linker = request, host.once(_linker)
    if wrappers is not None:
        linker.renew_wrappers(wrappers)
    return linker.link(paths)


@dataclass
class _Change:
    files: set[str]
    """Those that were edited or added."""
    removed: set[str]
    same_layout: bool
    """Whether all that import rules and shared namespaces go by is as it was."""
    same_interface: set[str]
    """The edited files that other files cannot tell from what they were."""
    same_extensions: bool
    """Whether every file adds to classes what it added."""
    same_names: bool = False
    """Whether the layout is the same, and every file has the names that it had."""
    came_or_went: Collection[str] = ()
    """The files that were added or removed, if they are few and no folder or manifest changed."""


def _extended_by(surface: Surface | None) -> tuple[str, dict[str, list[str]]] | None:
    return (surface.language, surface.extends) if surface and surface.extends else None


def _in_lasting_folders(paths: set[str], kept: set[str]) -> Collection[str]:
    """The paths, if there are few and each has a file of its type beside it that stays."""
    if not paths or len(paths) > _FEW_PATHS:
        return ()
    beside = {(each.rpartition("/")[0], each.rpartition(".")[2]) for each in kept}
    is_lasting = all((p.rpartition("/")[0], p.rpartition(".")[2]) in beside for p in paths)
    return paths if is_lasting else ()


def _extract(
    analysis: Analysis, files: list[InventoryFile], workers: Workers, progress: Progress
) -> None:
    def one_by_one(
        ask: Callable[[list[InventoryFile]], dict[str, Extract]], files: list[InventoryFile]
    ) -> dict[str, Extract]:
        """One of these files killed its worker. Keep all the others."""
        extracts = {}
        for file in files:
            ask([])  # If no worker can start, that is no fault of the file.
            try:
                extracts |= ask([file])
            except WorkerDiedError:
                extracts[file.path] = extract_file(workers.root, file, "the parser crashed")
        return extracts

    efforts = {file: file.size if package_for(file.language) else 0 for file in files}
    # Largest first, so that no worker is left alone with a big file at the end.
    requests = chunks(dict(sorted(efforts.items(), key=lambda pair: -pair[1])))
    worth, done = sum(efforts.values()) // SOURCE_PER_WORKER, 0
    for extracts in workers.map(
        extract_files, requests, _host(analysis, workers), worth, one_by_one
    ):
        analysis.put_extracts(extracts)
        progress("parse", done := done + len(extracts), len(files))


def _affected_files(analysis: Analysis, change: _Change, linker: ChunkLinker) -> Collection[str]:
    """The changed files, and those that asked a question whose answer is now different."""
    if change.same_layout:
        doubtful = [] if change.same_names else analysis.offerings()
    else:
        if change.removed or not change.came_or_went:
            analysis.remove_unneeded_questions()
        names_in = partial(linker.names_affected_by, paths=change.came_or_went)
        doubtful = [
            *analysis.questions_on_layout(names_in, with_extensions=not change.same_extensions)
        ]
        analysis.state.manifests, analysis.state.manifest_problems = set(), {}
    doubtful += analysis.questions_on(change.files | change.removed)
    renewed: list[Asked] = []
    changed: set[int] = set()
    for id, question, before in doubtful:
        is_harmless = question[0] in (CONTENT, LACKS) and question[2] in change.same_interface
        # If a file's interface changed, those who asked what it lacks are relinked anyway.
        if question[0] == LACKS and not is_harmless:
            continue
        if (answer := linker.answer(question)) != before:
            renewed.append((id, question, answer))
            if not (is_harmless and question[0] == CONTENT):
                changed.add(id)
    analysis.put_answers(renewed)
    analysis.put_links(linker.link([]))  # The manifests that were read for those answers.
    askers = analysis.askers() if changed else ()
    return change.files.union(path for path, ids in askers if not changed.isdisjoint(ids))


def _callers_of_changed_wrappers(analysis: Analysis, before: dict[str, Wrappers]) -> set[str]:
    """Linking a file finds its wrappers, and so those who call one may need linking again."""
    now = analysis.wrappers()
    changed = [path for path in before.keys() | now.keys() if before.get(path) != now.get(path)]
    renewed: list[Asked] = []
    for id, question, earlier in analysis.questions_on(changed):
        kind, _, path, key = question
        if kind == WRAPPER:
            answer = msgspec.msgpack.encode(now.get(path, {}).get(key))
            renewed += [(id, question, answer)] if answer != earlier else ()
    analysis.put_answers(renewed)
    ids = {id for id, _, _ in renewed}
    return {path for path, asks in (analysis.askers() if ids else ()) if not ids.isdisjoint(asks)}


def _join(analysis: Analysis) -> None:
    """Join the findings of all files, unless they are what they were."""
    findings, homes = analysis.encoded_findings(), Homes(analysis.digests)
    if len(homes.manifests) > 1:
        imports = analysis.imports().items()
        homes.note_imports((path, each.paths) for path, each in imports if is_deployed(path))
    manifests = msgspec.msgpack.encode((homes.manifests, homes.recipes, homes.users))
    given = hashlib.sha256(b"".join(findings) + manifests).hexdigest()
    if given != analysis.state.joined:
        analysis.put_joined(join(decode_findings(findings), homes))
        analysis.state.joined = given


def _link(
    analysis: Analysis,
    paths: list[str],
    wrappers: dict[str, Wrappers] | None,
    work: Work,
    sources: Sources,
    workers: Workers,
    here: Host,
    progress: Progress,
) -> None:
    efforts, done, linked = analysis.sizes(paths), 0, work.added.union(work.relinked)
    worth = sum(efforts.values()) // FACTS_PER_WORKER
    requests = ((each, wrappers) for each in chunks(efforts))
    for chunk in workers.map(link_files, requests, here, worth):
        before = {p: analysis.encoded_links(p) for p in chunk.linked if p not in linked}
        analysis.put_links(chunk)
        for path, links in before.items():
            is_edited = path in work.old_fingerprints
            work.orphans += find_orphans(analysis, path, links, is_edited=is_edited)
        sources.unsettled |= chunk.unsettled
        progress("link", done := done + len(chunk.linked), len(efforts))


def _host(analysis: Analysis, workers: Workers) -> Host:
    wrappers = analysis.wrappers()

    def fetch(path: str) -> bytes:
        if path == _LAYOUT:
            return msgspec.msgpack.encode(Layout(analysis.digests, analysis.surfaces, wrappers))
        return bytes(analysis.encoded_facts(path))

    return Host(workers.root, fetch)


def _linker(host: Host) -> ChunkLinker:
    return ChunkLinker(
        host.root, msgspec.msgpack.decode(host.fetch(_LAYOUT), type=Layout), host.fetch
    )
