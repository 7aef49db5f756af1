"""Scan: extract and link every file, and say what the project is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import msgspec

from ...knowledge._index.updating import RowUpdate
from ...schemas._artifact_types import SCAN_RESULT, ScanResult, derived_description
from ...storage._artifacts import Artifact, ArtifactStore
from .._analysed import AnalysedFiles, analyse_for_build
from .._run import Run
from .application import summarize
from .preflight import Plan, report_scan

if TYPE_CHECKING:
    from .._prose.prose import Prose

_SIZES = ((30, "small"), (150, "moderate"), (500, "large"))


@dataclass(frozen=True)
class Scan:
    artifact: Artifact[ScanResult]
    artifacts: ArtifactStore
    files: AnalysedFiles
    rows: RowUpdate
    prose: "Prose | None"
    """None if no model is on, and none has written in the saved graph or an earlier one."""


def scan(run: Run, plan: Plan) -> Scan:
    results = plan.artifacts if plan.defers_files else run.artifacts
    result = results.find(SCAN_RESULT, [run.inputs]) if results.writes else None
    files = analyse_for_build(run)
    files.analysis.draft.checkpoint()
    _report_changes(run, files)
    if result is None or run.report.parsed:
        result = results.put(SCAN_RESULT, [run.inputs], _scan_result(run, files))
    rows = RowUpdate(files.analysis, files.structure)
    prose = _prose(run, plan, files, rows)
    if prose and (description := prose.describe(result.content, first=True)):
        derived = derived_description(result.content)
        described = {"projectDescription": description, "derivedDescription": derived}
        result = results.amend(result, [run.inputs], described)
    report_scan(run, result.content)
    if run.unsettled:
        edited = ", ".join(sorted(run.unsettled)[:3])
        run.report.notices.append(f"Edited during the build: {edited}. Build again to catch up.")
    return Scan(result, plan.artifacts, files, rows, prose)


def _report_changes(run: Run, files: AnalysedFiles) -> None:
    report, is_told = run.report, run.standing.origin.is_saved or run.is_automatic
    comparison = files.since_last if is_told else files.since_save
    if comparison.earlier:
        report.changes = cast(dict[str, list[str]], comparison.changes)
    if not report.reason:  # Or preflight has called for a full build.
        report.action, report.reason = comparison.decision.action.value, comparison.decision.reason


def _prose(run: Run, plan: Plan, files: AnalysedFiles, rows: RowUpdate) -> "Prose | None":
    if not (run.options.concerns_model or run.saved.may_have_prose or plan.paid.has_archive):
        return None
    from .._prose.prose import Prose

    return Prose(run, files, plan.paid, rows)


def _scan_result(run: Run, analysed: AnalysedFiles) -> ScanResult:
    analysis, files = analysed.analysis, run.inventory.files
    problems = analysis.problems()
    project = analysed.describe(lambda path, reason: problems.add((path, reason)))
    import_map: dict[str, list[str]] = {file.path: [] for file in files}
    resolved, unresolved = 0, []
    for path, imports in analysis.imports().items():
        import_map[path] = imports.paths
        resolved += imports.resolved
        unresolved += [
            {"path": path, "reason": f"line {line}: no file for {source}"}
            for source, line in imports.broken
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
        "application": msgspec.to_builtins(summarize(analysis, project["frameworks"])),
    }
