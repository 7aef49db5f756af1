"""Scan: extract and link every file, and say what the project is."""

from collections.abc import Callable

from ..analysis._describe.project import ProjectDescription, describe_project
from ..analysis._incremental import Analysis, Work, extract_and_link
from ..analysis._orphaned_calls import find_orphans
from ..analysis._sources import Sources
from ..knowledge._index.updating import start_staging
from ..schemas._artifact_types import ScanResult
from ..schemas.build import Note
from ..storage._artifacts import Artifact
from ..storage._cache import UnusableCacheError
from ._changes import report_changes
from ._patch import Patch
from ._preflight import SCAN_RESULT, derived_description, report_scan
from ._run import Run, inputs_digest

_SIZES = ((30, "small"), (150, "moderate"), (500, "large"))
_FILES_WORTH_A_PROCESS = 300


def scan(run: Run, plan: Artifact) -> Artifact:
    resumed = run.artifacts.find(SCAN_RESULT, [run.inputs])
    analyse_files(run)
    report_changes(run)
    writes = not run.options.dry_run
    if writes:
        run.caches.store(run.analysis_cache, run.analysis, about=run.inputs)
        _start_index(run)
    if resumed is None or run.report.parsed:
        result = _scan_result(run)
        resumed = run.artifacts.put(SCAN_RESULT, [run.inputs], result, write=writes)
    if run.prose and (description := run.prose.describe(run.load(resumed), first=True)):
        derived = derived_description(run.load(resumed))
        described = {"projectDescription": description, "derivedDescription": derived}
        resumed = run.amend(resumed, [run.inputs], described)
    report_scan(run, run.load(resumed))
    if run.unsettled:
        edited = ", ".join(sorted(run.unsettled)[:3])
        run.report.notices.append(f"Edited during the build: {edited}. Build again to catch up.")
    return resumed


def analyse_files(run: Run) -> None:
    """Parse and link, once. The Prefect engine calls this early, while its server starts."""
    if hasattr(run, "analysis"):
        return
    trusted = not run.options.full or run.artifacts.find(SCAN_RESULT, [run.inputs])
    previous, work = _previous(run) if trusted else Analysis(), Work()
    digests = {file.path: file.digest for file in run.inventory.files}
    run.sources = Sources(run.checkout.root, digests, run.unsettled)
    run.analysis = extract_and_link(run.sources, run.inventory, previous, work, run.progress)
    run.report.parsed, run.report.relinked = len(work.parsed), len(work.relinked)
    if not (run.resumable or run.prose or run.options.review) and _was_saved(run, previous):
        run.patch = Patch.between(previous, run.analysis)
    run.report.orphaned_calls = [
        Note(path, f"line {line}: {caller or 'the top level'} called {lost.key} ({lost.path})")
        for path, line, caller, lost in find_orphans(previous, run.analysis, work.relinked)
    ]


def describe(run: Run, report: Callable[[str, str], None]) -> ProjectDescription:
    """What the project is. `report` is told of each manifest that is broken."""
    name = run.report.root.rpartition("/")[2]
    return describe_project(name, run.inventory.files, run.sources.read, report)


def _was_saved(run: Run, analysis: Analysis) -> bool:
    digests = [(path, extract.digest) for path, extract in analysis.extracts.items()]
    receipt = run.saved.receipt
    return analysis.settled and receipt is not None and receipt.inputs == inputs_digest(digests)


def _previous(run: Run) -> Analysis:
    try:
        return run.caches.load(run.analysis_cache)
    except UnusableCacheError as error:
        if run.saved.receipt is not None:
            run.report.notices.append(f"The cache is {error}, so every file was read again.")
        return Analysis()


def _start_index(run: Run) -> None:
    """After a scan that read most of a large project, begin the index beside the later phases."""
    mostly_new = 2 * run.report.parsed > len(run.analysis.extracts)
    if mostly_new and run.report.relinked >= _FILES_WORTH_A_PROCESS and not run.is_automatic:
        run.index_worker = run.cleanup.enter_context(start_staging(run.output))


def _scan_result(run: Run) -> ScanResult:
    analysis, files = run.analysis, run.inventory.files
    problems = {(p, reason) for p, each in analysis.extracts.items() for reason in each.problems}
    problems.update(analysis.manifest_problems.items())
    project = describe(run, lambda path, reason: problems.add((path, reason)))
    import_map: dict[str, list[str]] = {file.path: [] for file in files}
    resolved, unresolved = 0, []
    for path, linked in analysis.linked.items():
        import_map[path] = linked.imports
        resolved += linked.resolved_imports
        unresolved += [
            {"path": path, "reason": f"line {line}: no file for {source}"}
            for source, line in linked.broken_imports
        ]
    return {
        "projectName": project["name"],
        "projectDescription": project["description"],
        "languages": project["languages"],
        "frameworks": project["frameworks"],
        "entryPoints": project["entryPoints"],
        "complexity": next((word for most, word in _SIZES if len(files) <= most), "very-large"),
        "filteredByIgnore": run.inventory.filtered_by_ignore,
        "files": [
            {
                "path": file.path,
                "language": file.language,
                "sizeLines": file.size_lines,
                "fileCategory": file.category,
            }
            for file in files
        ],
        "importMap": import_map,
        "resolvedImports": resolved,
        "unresolvedImports": unresolved,
        "problems": [{"path": path, "reason": reason} for path, reason in sorted(problems)],
    }
