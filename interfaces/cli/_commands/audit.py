"""`insight audit`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter, validators

from ....knowledge._project import find_project
from ....phases._audit.outcome import AuditReport, Brief
from ....schemas.build import BuildOptions, Depth, Engine
from .._build_report import note_lines, prompt_lines
from .._envelope import backlog_lines, finding_lines, run_and_print
from .._output import JsonFlag, RootOption, counted, progress_display


def audit(
    question: str,
    /,
    *,
    only: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = (),
    llm: bool = False,
    model: str | None = None,
    depth: Depth = "standard",
    max_tokens: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    dry_run: bool = False,
    show_prompts: bool = False,
    full: bool = False,
    no_cache: bool = False,
    matrix: bool = False,
    language: str | None = None,
    engine: Engine = "auto",
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Have a model read the project for one question. Asked again, it reads what could differ.

    Parameters
    ----------
    question
        Such as "Where do we trust user input?"
    only
        The files and folders to audit, from the project's root. By default, all of them.
    llm
        Send source to a model. An audit needs this, or --dry-run.
    model
        The model's id, instead of the one in your settings.
    depth
        Which files are read: source and settings (light), all but translations, data and vendored
        code in bulk (standard, the default) or all (deep).
    max_tokens
        The most tokens to spend. The next run goes on from there.
    dry_run
        Estimate the model's requests and tokens. Nothing is sent or saved.
    show_prompts
        A dry run that also prints the prompts.
    full
        Plan every file again. Replies about unchanged content are still reused.
    no_cache
        Discard the model's replies to this question, and ask again.
    matrix
        Add a table of which theme covers which finding to the report.
    language
        The language of the findings, instead of the project's.
    engine
        Run inline or as a Prefect flow, which is the default.
    """
    from ....deployments._auditing import run_audit

    options = BuildOptions(
        llm=llm,
        model=model,
        depth=depth,
        max_tokens=max_tokens,
        dry_run=dry_run or show_prompts,
        show_prompts=show_prompts,
        full=full,
        no_cache=no_cache,
        language=language,
        engine=engine,
    )

    def work() -> AuditReport:
        checkout, brief = find_project(root).checkout, Brief(question, list(only), matrix)
        with progress_display() as progress:
            chosen = replace(options, redirect=checkout.is_redirected)
            return run_audit(checkout.root, brief, chosen, progress)

    run_and_print("audit", work, _lines, json)


def _lines(report: AuditReport) -> Iterator[str]:
    if report.estimate:
        yield from prompt_lines(report.estimate)
        yield "Dry run: nothing was sent or saved"
    why = f" ({', '.join(report.full_reasons)})" if report.full_reasons else ""
    start = "Resumed, with" if report.resumed else "Planned"
    yield f"{start} {len(report.read_paths):,} of {counted(report.files, 'file')} to read{why}"
    sent = counted(len(report.sent_paths), "file")
    if report.estimate:
        yield f"  {report.model} would be sent {sent}, and take about {report.estimate.summary()}"
    elif report.usage and report.usage.requests:
        yield f"  {report.model} read {sent}, and took {report.usage.summary()}"
    else:
        yield "  The model was not asked"
    if report.stopped:
        yield f"  Stopped early. {report.stopped}"
    if report.recalled:
        yield f"  Earlier replies still hold for {counted(report.recalled, 'file')}"
    yield from note_lines("Without a reply, which the next run asks for", report.missing)
    yield from note_lines("Not worth a request", report.not_asked)
    yield from note_lines("Withheld from the model", report.withheld)
    yield from note_lines("Left out", report.skipped)
    yield from note_lines("Findings rejected", report.rejected)
    if report.estimate:
        yield "Next: the same command with --llm and without --dry-run"
        return
    yield from backlog_lines(report.backlog)
    if report.provisional:
        yield "Provisional, from a batch that is not complete:"
        yield from finding_lines(report.provisional)
    yield from (f"Saved {path}" for path in report.reports)
    if report.backlog.status != "final":
        is_stuck = report.missing and not report.model_calls
        yield f"Next: the same command{' with a higher --max-tokens' * bool(is_stuck)} goes on"
