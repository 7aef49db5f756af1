"""The phases of `insight wiki`: scan, link, read, assemble, review and save."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from ...analysis._inventory.ignore_file import ensure_ignore_file
from ...analysis._sources import Sources
from ...analysis._wiki.layout import Layout, find_layout, is_page
from ...analysis._wiki.pages import Page, page_cache, read_page
from ...schemas._artifact_types import ReviewResult
from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...schemas.build import Note
from ...storage._artifacts import Artifact
from ...storage._cache import UnusableCacheError
from ...storage._digests import digest_of
from ...storage._saved import ProseRecord
from .._other_graphs import check_replaceable, save_graph, saved_prose
from .._prose.paid_work import PaidWork
from .._run import Run
from .._saving import write_graph
from .._startup import begin
from .layers_and_tour import layers_and_tour
from .readings import Reading, archive_readings, carry_readings, lay_over
from .structure import Structure, derive_structure


@dataclass(frozen=True)
class WikiScan:
    artifact: Artifact
    layout: Layout
    pages: dict[str, Page]
    sources: Sources
    paid: PaidWork


def scan(run: Run) -> WikiScan:
    """Find the pages, and parse those that have changed."""
    report = run.report
    begin(run)
    if run.saved.graph is not None and not (run.saved.is_wiki or run.options.full):
        raise InsightError(
            f"{report.graph} is the graph of code, not of a wiki. "
            "Give the folder that holds the notes, or add --full to replace it."
        )
    check_replaceable(run, run.saved.graph, run.output.graph)
    paid = PaidWork(run, "wiki")
    layout = find_layout(run.checkout, run.inventory)
    if not layout.articles:
        raise InsightError(
            f"{report.root} has no Markdown pages, besides any index, log or ignored file. "
            "Give the folder that holds the notes."
        )
    sources = Sources(run.checkout.root, layout.pages, run.unsettled)
    pages = _parse(run, sources)
    if not run.options.dry_run:
        ensure_ignore_file(run.checkout)
    _report_files(run, layout, pages)
    found = {"home": layout.home, "index": layout.index, "files": layout.digests}
    inputs = [found, layout.listed, layout.unlisted, run.id if run.unsettled else ""]
    artifact = run.artifacts.produce("wiki-scan.json", inputs, lambda: found)
    return WikiScan(artifact, layout, pages, sources, paid)


def link(run: Run, scanned: WikiScan) -> Artifact[Structure]:
    """Articles, topics and sources, and the links between them."""
    name = run.report.root.rpartition("/")[2]
    linked = run.artifacts.produce(
        "wiki-structure.json",
        [scanned.artifact, name],
        lambda: derive_structure(scanned.layout, scanned.pages, name),
    )
    broken = linked.content["brokenLinks"]
    run.report.broken_links = msgspec.convert(broken, list[Note])
    return linked


def read(run: Run, scanned: WikiScan, linked: Artifact[Structure]) -> Artifact[Json]:
    """What a model has found in each article: carried forward, and renewed if one is on."""
    paid, structure = scanned.paid, linked.content
    saved = saved_prose(run, run.saved.graph if run.saved.is_wiki else None)
    recipes = paid.recipes("article_analyser")
    readings = carry_readings(paid.archive, saved, structure["nodes"], scanned.sources, recipes)
    if paid.agents:
        from .article_analyser import read_articles

        readings |= read_articles(paid.agents, scanned.sources, structure, readings)
    archive_readings(paid.archive, readings)
    content = {"readings": msgspec.to_builtins(dict(sorted(readings.items())))}
    return run.artifacts.produce("wiki-readings.json", [linked, content], lambda: content)


def assemble(run: Run, linked: Artifact[Structure], read: Artifact[Json]) -> Artifact[Json]:
    def make() -> Json:
        structure = linked.content
        readings = msgspec.convert(read.content["readings"], dict[str, Reading])
        graph = lay_over(structure, readings)
        head = {"kind": "knowledge", "project": structure["project"]}
        return {**head, **graph, **layers_and_tour(graph)}

    return run.artifacts.produce("wiki-graph.json", [linked, read], make)


def save(
    run: Run, scanned: WikiScan, assembled: Artifact[Json], reviewed: Artifact[ReviewResult]
) -> Artifact:
    digests, empty = scanned.layout.digests, ("functions", "imports", "classes", "exports")
    fingerprints = {
        path: msgspec.json.encode(
            {"filePath": path, "contentHash": digest}
            | {"totalLines": scanned.pages[path].lines if digest else 0}
            | {"hasStructuralAnalysis": False}
            | dict.fromkeys(empty, ())
        )
        for path, digest in digests.items()
    }

    def write(graph: GraphDict) -> str:
        return write_graph(run, graph, fingerprints.items, digest_of(digests), ProseRecord())

    return save_graph(run, scanned.paid, assembled, reviewed, run.output.graph, write)


def _parse(run: Run, sources: Sources) -> dict[str, Page]:
    digests = sources.digests
    cache = page_cache(run.output)
    known: dict[str, Page] = {}
    with suppress(UnusableCacheError):
        known = {} if run.options.full else cache.load()
    pages = {path: known[digest] for path, digest in digests.items() if digest in known}
    due = [path for path in digests if path not in pages]
    for done, path in enumerate(due, 1):
        pages[path] = read_page(sources.read(path) or "")
        run.progress("parse", done, len(due))
    run.report.parsed = len(due)
    if due and not run.options.dry_run:
        cache.store({digests[p]: page for p, page in pages.items() if p not in run.unsettled})
    return dict(sorted(pages.items()))


def _report_files(run: Run, layout: Layout, pages: dict[str, Page]) -> None:
    report = run.report
    report.files = len(layout.digests)
    # What could not be listed may have held pages, unless it is plainly another kind of file.
    skipped = [
        Note(each.path, each.reason)
        for each in run.inventory.skipped
        if is_page(each.path) or "." not in each.path.rpartition("/")[2]
    ]
    skipped += [Note(path, why) for path, page in pages.items() for why in page.problems]
    report.skipped = sorted(skipped)
    analysed = {file.path for file in run.inventory.files} | {each.path for each in skipped}
    report.ignored = sum(
        is_page(path) and path not in analysed and path not in layout.digests
        for path in layout.listed
    )
    if layout.home:
        report.notices.append(f"The pages are those in {layout.home}.")
    if run.unsettled:
        report.notices.append("Some pages were edited during the run. Run again to catch up.")
