"""Preflight: take the inventory, and decide whether there is anything to do."""

from contextlib import suppress
from threading import Thread
from typing import Any, cast

import msgspec

from ..analysis._inventory.ignore_file import ensure_ignore_file
from ..knowledge._index.updating import index_is_current
from ..schemas._artifact_types import ScanResult
from ..schemas._errors import InsightError
from ..schemas.build import Note
from ..storage._artifacts import Artifact
from ..storage._cache import AmendedCache, UnusableCacheError
from ..storage._config import DEFAULT_LANGUAGE, config_is_damaged, update_config
from ..storage._versions import analysis_version
from ._keeping import fetch_from_store, finish
from ._run import Run

SCAN_RESULT = "scan-result.json"


def preflight(run: Run) -> Artifact | None:
    """The files to analyse, or None if the saved graph already describes them."""
    begin(run)
    _refuse_other_kind(run)
    fetch_from_store(run)
    options, output, report = run.options, run.output, run.report
    # Reading and hashing the saved graph needs no interpreter, so it can share the time.
    check = Thread(target=lambda: options.full or run.saved.fault)
    check.start()
    inventory = run.inventory
    check.join()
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
    if not report.reason and (receipt := run.saved.receipt):
        if receipt.inputs == run.inputs and not options.review and _has_nothing_to_do(run):
            report.action, report.reason = "SKIP", "no file has changed"
            report.nodes, report.edges = receipt.nodes, receipt.edges
            report.stale = receipt.prose.stale
            finish(run, output.graph)
            return None
        run.resumable = report.engine != "inline" or options.concerns_model
    if not options.dry_run:
        run.caches.store(run.inventory_cache, inventory)
    plan = {
        "projectRoot": report.root,
        "sourceFilePaths": [file.path for file in inventory.files],
        "gitCommitHash": run.checkout.commit,
    }
    return run.produce("fingerprint-input.json", [run.inputs, plan], lambda: plan)


def begin(run: Run) -> None:
    """What every flow does first: tidy up, store the settings, and say what looks amiss."""
    options = run.options
    if config_is_damaged(run.shared):
        run.report.notices.append(
            f"{run.shared.config.name} is not a valid JSON object, so its settings were not used. "
            "Correct it, or give --language and --auto-update again."
        )
    if not options.dry_run:
        run.output.sweep()
        _apply_settings(run)
    if run.checkout.git_problem:
        run.report.notices.append(run.checkout.git_problem)
    if not (options.llm or options.dry_run):
        if options.model or options.max_tokens is not None or options.batch:
            run.report.notices.append("No model was asked. Add --llm to turn it on.")
        if options.language and run.language.partition("-")[0] != DEFAULT_LANGUAGE:
            run.report.notices.append(
                "Text derived without a model stays in English. "
                f"The language {run.language} is remembered for the prose that --llm adds."
            )


def _apply_settings(run: Run) -> None:
    options = run.options
    if options.auto_update and not run.checkout.in_git:
        raise InsightError("--auto-update needs a git repository. Try `insight watch` instead.")
    if options.auto_update is not None and run.checkout.in_git:
        from ..storage._git_hooks import set_hooks

        set_hooks(run.checkout.root, run.checkout.output, options.auto_update)
    update_config(run.shared, auto_update=options.auto_update, output_language=options.language)


def report_scan(run: Run, scan: ScanResult) -> None:
    """Put what a scan could not read or resolve in the report."""
    report = run.report
    report.resolved_imports = msgspec.convert(scan["resolvedImports"], int)
    report.unresolved_imports = msgspec.convert(scan["unresolvedImports"], list[Note])
    report.skipped = sorted([*report.skipped, *msgspec.convert(scan["problems"], list[Note])])


def derived_description(scan: ScanResult) -> str:
    """The project's description as the scan found it, before any model's took its place."""
    return scan.get("derivedDescription", scan["projectDescription"])


def _has_nothing_to_do(run: Run) -> bool:
    prose = run.prose if run.options.concerns_model else None
    if run.has_remote_prose or (prose and prose.has_work()) or not _local_state_is_current(run):
        return False
    if prose:
        prose.report_usage()
    return True


def _local_state_is_current(run: Run) -> bool:
    # Only the header is wanted, and importing the shape would slow a run with nothing to do.
    cache = AmendedCache(run.output, "analysis", cast(Any, object), analysis_version())
    with suppress(UnusableCacheError, msgspec.DecodeError, KeyError, TypeError):
        if run.saved.receipt and run.caches.about(cache) == run.inputs:
            if not index_is_current(run.output, run.saved.receipt.graph):
                run.report.notices.append("The index was missing or outdated, so it is made again.")
                return False
            data = run.output.read(run.output.intermediate / SCAN_RESULT) or b""
            report_scan(run, msgspec.json.decode(data))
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
