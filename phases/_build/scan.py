"""Scan: extract and link every file, and say what the project is."""

from dataclasses import dataclass
from subprocess import Popen
from typing import TYPE_CHECKING, cast

from ...knowledge._index.updating import start_staging
from ...schemas._artifact_types import SCAN_RESULT, ScanResult, derived_description
from ...storage._artifacts import Artifact, ArtifactStore
from .._analysed import AnalysedFiles, analyse_files
from .._run import Run
from .preflight import Plan, report_scan

if TYPE_CHECKING:
    from .._prose.prose import Prose

_SIZES = ((30, "small"), (150, "moderate"), (500, "large"))
_FILES_WORTH_A_PROCESS = 300


@dataclass(frozen=True)
class Scan:
    artifact: Artifact[ScanResult]
    artifacts: ArtifactStore
    files: AnalysedFiles
    prose: "Prose | None"
    """None if no model is on, and none has written in the saved graph or an earlier one."""
    index_worker: Popen[bytes] | None


def scan(run: Run, plan: Plan) -> Scan:
    result = run.artifacts.find(SCAN_RESULT, [run.inputs])
    files, index_worker = analyse_files(run), None
    _report_changes(run, files)
    if not run.options.dry_run:
        run.caches.store(files.cache, files.analysis, about=run.inputs)
        index_worker = _start_index(run, files)
    if result is None or run.report.parsed:
        result = run.artifacts.put(SCAN_RESULT, [run.inputs], _scan_result(run, files))
    prose = _prose(run, plan, files)
    if prose and (description := prose.describe(result.content, first=True)):
        derived = derived_description(result.content)
        described = {"projectDescription": description, "derivedDescription": derived}
        result = run.artifacts.amend(result, [run.inputs], described)
    report_scan(run, result.content)
    if run.unsettled:
        edited = ", ".join(sorted(run.unsettled)[:3])
        run.report.notices.append(f"Edited during the build: {edited}. Build again to catch up.")
    return Scan(result, plan.artifacts, files, prose, index_worker)


def _report_changes(run: Run, files: AnalysedFiles) -> None:
    report = run.report
    if run.saved.fingerprints:
        report.changes = cast(dict[str, list[str]], files.changes)
    if not report.reason:  # Or preflight has called for a full build.
        report.action, report.reason = files.decision.action.value, files.decision.reason


def _prose(run: Run, plan: Plan, files: AnalysedFiles) -> "Prose | None":
    if not (run.options.concerns_model or run.saved.may_have_prose or plan.paid.has_archive):
        return None
    from .._prose.prose import Prose

    return Prose(run, files, plan.paid)


def _start_index(run: Run, files: AnalysedFiles) -> Popen[bytes] | None:
    """After a scan that read most of a large project, begin the index beside the later phases."""
    mostly_new = 2 * run.report.parsed > len(files.analysis.extracts)
    if mostly_new and run.report.relinked >= _FILES_WORTH_A_PROCESS and not run.is_automatic:
        return run.cleanup.enter_context(start_staging(run.output))
    return None


def _scan_result(run: Run, analysed: AnalysedFiles) -> ScanResult:
    analysis, files = analysed.analysis, run.inventory.files
    problems = {(p, reason) for p, each in analysis.extracts.items() for reason in each.problems}
    problems.update(analysis.manifest_problems.items())
    project = analysed.describe(lambda path, reason: problems.add((path, reason)))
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
