"""A newcomer's guide to a project, in Markdown."""

from .answers import Overview, footnotes
from .markdown import as_code, as_plain, list_section, name_and_place, quoted
from .parts import Symbol
from .text import count_of


def guide_markdown(overview: Overview) -> str:
    o = overview
    built_with = as_plain(", ".join([*o.languages, *o.frameworks]))
    lines = [
        f"# Getting to know {as_plain(o.name)}",
        "",
        as_plain(o.description),
        "",
        f"Files: {o.file_total:,}." + (f" Built with: {built_with}." if built_with else ""),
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
        "- `insight explain NAME` shows one symbol or file and its links.",
        "- `insight impact NAME` and `insight tests NAME` show what a change to it reaches.",
        *quoted(footnotes(o)),
    ]
    return "\n".join(lines)


def _with_summary(symbol: Symbol) -> str:
    return f"{name_and_place(symbol)}: {as_plain(symbol.summary)}"
