"""Preflight: take the inventory, and decide whether there is anything to do."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from ...analysis._inventory.ignore_file import ensure_ignore_file
from ...schemas._artifact_types import SCAN_RESULT, ScanResult
from ...schemas._errors import InsightError
from ...schemas.build import Application, Note
from ...storage._artifacts import Artifact, ArtifactStore
from ...storage._saved import Receipt
from .._prose.paid_work import PaidWork
from .._run import Run
from .._startup import begin


@dataclass(frozen=True)
class Plan:
    artifact: Artifact
    artifacts: ArtifactStore
    """Where later phases put theirs. An inline update is too quick to need them on disk."""
    paid: PaidWork
    defers_files: bool


def preflight(run: Run) -> Plan | None:
    """The files to analyse, or None if the saved graph already describes them."""
    begin(run)
    _refuse_other_kind(run)
    paid = PaidWork(run, "build")
    options, output, report = run.options, run.output, run.report
    standing = run.standing
    inventory = run.memory.inventory = run.inventory
    defers_files = run.memory.may_defer_files and standing.is_in_step
    if not inventory.files:
        raise InsightError(_why_empty(run))
    if not options.dry_run and ensure_ignore_file(run.checkout):
        report.notices.append(
            f"To leave files out, edit {output.path.name}/{output.ignore_file.name}."
        )
    report.files = len(inventory.files)
    report.ignored = inventory.filtered_by_ignore + inventory.ignored_by_default
    report.skipped = [Note(each.path, each.reason) for each in inventory.skipped]
    report.reason = "--full was given" if options.full else run.saved.fault or ""
    artifacts = run.artifacts
    if not report.reason and (receipt := run.saved.receipt):
        if _has_nothing_to_do(run, paid, receipt, defers_files):
            report.action, report.reason = "SKIP", "no file has changed"
            report.nodes, report.edges = receipt.nodes, receipt.edges
            report.stale = receipt.prose.stale
            if paid.agents:
                paid.agents.close()
            paid.finish(output.graph)
            return None
        if report.engine == "inline" and not options.concerns_model:
            artifacts = artifacts.unwritten()
    if not (options.dry_run or defers_files):
        run.inventory_cache.store(inventory)
    plan = {
        "projectRoot": report.root,
        "sourceFilePaths": [file.path for file in inventory.files],
        "gitCommitHash": run.checkout.commit,
    }
    artifact = artifacts.produce("fingerprint-input.json", [run.inputs, plan], lambda: plan)
    return Plan(artifact, artifacts, paid, defers_files)


def report_scan(run: Run, scan: ScanResult) -> None:
    """Put what a scan could not read or resolve in the report."""
    report = run.report
    report.resolved_imports = msgspec.convert(scan["resolvedImports"], int)
    report.unresolved_imports = msgspec.convert(scan["unresolvedImports"], list[Note])
    report.application = msgspec.convert(scan["application"], Application)
    report.skipped = sorted([*report.skipped, *msgspec.convert(scan["problems"], list[Note])])


def _has_nothing_to_do(run: Run, paid: PaidWork, receipt: Receipt, defers_files: bool) -> bool:
    options, origin = run.options, run.standing.origin
    if options.review or options.no_cache or options.dry_run or paid.has_remote_prose:
        return False
    if not run.standing.is_in_step or origin.inputs != run.inputs:
        return False
    if not origin.is_saved:
        return defers_files
    if paid.agents and paid.agents.settings != receipt.prose.finished:
        return False
    with suppress(msgspec.DecodeError, KeyError, TypeError):
        scan = run.output.read(run.output.intermediate / SCAN_RESULT) or b""
        report_scan(run, msgspec.json.decode(scan))
        return True
    return False


def _refuse_other_kind(run: Run) -> None:
    if not run.options.full and run.saved.is_wiki:
        raise InsightError(
            f"{run.report.graph} is the graph of a wiki, not of code. "
            "Update it with `insight wiki`, or add --full to replace it."
        )


def _why_empty(run: Run) -> str:
    inventory = run.inventory
    left_out = len(inventory.skipped) + inventory.filtered_by_ignore + inventory.ignored_by_default
    if not left_out:
        return f"{run.report.root} holds no files to analyse. Give the folder of a project."
    example = "".join(f" ({each.path}: {each.reason})" for each in inventory.skipped[:1])
    return (
        f"Every file in {run.report.root} is ignored or cannot be analysed{example}. "
        f"Check {run.output.ignore_file.name} and .gitignore, or give another folder."
    )
