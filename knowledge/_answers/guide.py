"""A newcomer's guide to a project, in Markdown."""

from collections.abc import Iterator

from .answers import Overview, footnotes
from .markdown import as_code, as_plain, list_section, name_and_place, quoted
from .parts import Job, RouteGroup, Service, Symbol, Table
from .text import command_source, count_of, job_trigger, place


def guide_markdown(overview: Overview) -> str:
    o = overview
    built_with = as_plain(", ".join([*o.languages, *o.frameworks]))
    lines = [
        f"# Getting to know {as_plain(o.name)}",
        "",
        as_plain(o.description),
        "",
        f"Files: {o.file_total:,}." + (f" Built with: {built_with}." if built_with else ""),
        *_running(o),
        *_application(o),
        *list_section("## Where it starts", o.entry_point_total, o.entry_points, _with_summary),
        *list_section(
            "## Its parts",
            o.layer_total,
            o.layers,
            lambda layer: f"**{as_plain(layer.name)}.** {as_plain(layer.description)}",
        ),
    ]
    if o.reading:
        lines += ["", f"## What to read, in order ({count_of(len(o.reading), o.reading_total)})"]
    for number, stop in enumerate(o.reading, 1):
        more = f" and {stop.total - len(stop.nodes):,} more" * (stop.total > len(stop.nodes))
        lines += ["", f"### {number}. {as_plain(stop.title)}", "", as_plain(stop.description)]
        lines += ["", f"Read {', '.join(map(as_code, stop.nodes))}{more}."] if stop.nodes else []
    lines += list_section("## What most code relies on", o.hub_total, o.hubs, _with_summary)
    lines += list_section(
        "## Import cycles to be aware of",
        o.cycle_total,
        o.cycles,
        lambda c: (
            f"{c.file_total:,} files, such as {' → '.join(map(as_code, c.loop + c.loop[:1]))}"
        ),
    )
    lines += [
        "",
        "## Finding your way from here",
        "",
        '- `insight explore "a question"` shows the code that answers it.',
        *["- `insight routes` lists every route, with its handler and callers."]
        * bool(o.route_total),
        "- `insight explain NAME` shows one symbol or file and its links.",
        "- `insight impact NAME` and `insight tests NAME` show what a change to it reaches.",
        *quoted(footnotes(o)),
    ]
    return "\n".join(lines)


def _running(o: Overview) -> Iterator[str]:
    if o.commands:
        yield from ("", "## How to run and test it", "")
    for each in o.commands:
        source = as_plain(command_source(each))
        yield f"- {each.purpose.capitalize()}: {as_code(each.command)} ({source})"
    if o.commands:
        yield from (
            "",
            "Insight has not run these. See the file beside each for setup, and other ways.",
        )


def _application(o: Overview) -> Iterator[str]:
    yield from list_section("## Services", o.service_total, o.services, _service)
    if o.route_total:
        yield from ("", f"## Routes ({o.route_total:,})", "")
        yield from map(_route_group, o.route_groups)
        if left := o.route_total - sum(each.total for each in o.route_groups):
            yield f"- {left:,} more elsewhere"
    yield from list_section("## Tables, most used first", o.table_total, o.tables, _table)
    yield from list_section(
        "## Jobs and commands",
        o.job_total,
        o.jobs,
        _job,
    )
    if o.settings:
        yield from (
            "",
            f"## Settings, most read first ({count_of(len(o.settings), o.setting_total)})",
        )
        yield from ("", ", ".join(as_code(each.name) for each in o.settings))
    if o.route_total or o.table_total or o.job_total or o.setting_total:
        yield from ("", "These lists lack what is declared in ways that Insight does not read.")


def _service(service: Service) -> str:
    calls = f" talks to {as_plain(', '.join(service.calls))}" if service.calls else ""
    return f"**{as_plain(service.name)}** ({as_code(service.file_path)}){calls}"


def _route_group(group: RouteGroup) -> str:
    where = f", handled in {as_code(group.handled_in)}" if group.handled_in else ""
    return f"- {as_code(group.prefix)}: {group.total:,}{where}"


def _job(job: Job) -> str:
    if job.trigger == "command" and job.when:
        return f"{as_code(job.when)} ({as_code(place(job))}), a command"
    return f"{name_and_place(job)}, {as_plain(job_trigger(job))}"


def _table(table: Table) -> str:
    models = " or ".join(map(as_code, table.models))
    return as_code(table.name) + f", whose model is {models}" * bool(models)


def _with_summary(symbol: Symbol) -> str:
    return f"{name_and_place(symbol)}: {as_plain(symbol.summary)}"
