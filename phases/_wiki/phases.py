"""The phases of `insight wiki`: scan, link, read, assemble, review and save."""

from contextlib import suppress

import msgspec

from ...analysis._inventory.ignore_file import ensure_ignore_file
from ...analysis._sources import Sources
from ...analysis._wiki.layout import Layout, find_layout, is_page
from ...analysis._wiki.pages import Page, page_cache, read_page
from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...schemas.build import Note
from ...storage._artifacts import Artifact
from ...storage._cache import UnusableCacheError
from ...storage._digests import digest_of
from ...storage._saved import ProseRecord
from .._graph_phases import GraphPhases
from .._keeping import fetch_from_store
from .._preflight import begin
from .._save import write_graph
from .outline import layers_and_tour
from .readings import Reading, archive_readings, carry_readings, lay_over
from .structure import derive_structure


class WikiPhases(GraphPhases):
    name = "wiki"
    _layout: Layout
    _pages: dict[str, Page]

    def scan(self) -> Artifact:
        """Find the pages, and parse those that have changed."""
        run, report = self.run, self.run.report
        begin(run)
        if run.saved.graph is not None and not (run.saved.is_wiki or run.options.full):
            raise InsightError(
                f"{report.graph} is the graph of code, not of a wiki. "
                "Give the folder that holds the notes, or add --full to replace it."
            )
        self.check_replaceable(run.saved.graph, run.output.graph)
        fetch_from_store(run)
        layout = self._layout = find_layout(run.checkout, run.inventory)
        if not layout.articles:
            raise InsightError(
                f"{report.root} has no Markdown pages, besides any index, log or ignored file. "
                "Give the folder that holds the notes."
            )
        run.sources = Sources(run.checkout.root, layout.pages, run.unsettled)
        self._pages = self._parse()
        if not run.options.dry_run:
            ensure_ignore_file(run.checkout)
        self._report_files()
        found = {"home": layout.home, "index": layout.index, "files": layout.digests}
        inputs = [found, layout.listed, layout.unlisted, run.id if run.unsettled else ""]
        return self.produce("scan", inputs, lambda: found)

    def link(self, scanned: Artifact) -> Artifact:
        """Articles, topics and sources, and the links between them."""
        name = self.run.report.root.rpartition("/")[2]
        linked = self.produce(
            "structure", [scanned, name], lambda: derive_structure(self._layout, self._pages, name)
        )
        broken = self.run.load(linked)["brokenLinks"]
        self.run.report.broken_links = msgspec.convert(broken, list[Note])
        return linked

    def read(self, linked: Artifact) -> Artifact:
        """What a model has found in each article: carried forward, and renewed if one is on."""
        run, structure = self.run, self.run.load(linked)
        saved = self.carried(run.saved.graph if run.saved.is_wiki else None)
        recipes = self.recipes("article_analyser")
        readings = carry_readings(run.archive, saved, structure["nodes"], run.sources, recipes)
        if self.agents:
            from .article_analyser import read_articles

            readings |= read_articles(self.agents, structure, readings)
        archive_readings(run.archive, readings)
        content = {"readings": msgspec.to_builtins(dict(sorted(readings.items())))}
        return self.produce("readings", [linked, content], lambda: content)

    def assemble(self, linked: Artifact, read: Artifact) -> Artifact:
        def make() -> Json:
            structure = self.run.load(linked)
            readings = msgspec.convert(self.run.load(read)["readings"], dict[str, Reading])
            graph = lay_over(structure, readings)
            head = {"kind": "knowledge", "project": structure["project"]}
            return {**head, **graph, **layers_and_tour(graph)}

        return self.produce("graph", [linked, read], make)

    def write(self, graph: GraphDict) -> str:
        digests, empty = self._layout.digests, ("functions", "imports", "classes", "exports")
        fingerprints = {
            path: msgspec.json.encode(
                {"filePath": path, "contentHash": digest}
                | {"totalLines": self._pages[path].lines if digest else 0}
                | {"hasStructuralAnalysis": False}
                | dict.fromkeys(empty, ())
            )
            for path, digest in digests.items()
        }
        return write_graph(self.run, graph, fingerprints, digest_of(digests), ProseRecord())

    def _parse(self) -> dict[str, Page]:
        run, digests = self.run, self._layout.pages
        cache = page_cache(run.output)
        known: dict[str, Page] = {}
        with suppress(UnusableCacheError):
            known = {} if run.options.full else cache.load()
        pages = {path: known[digest] for path, digest in digests.items() if digest in known}
        due = [path for path in digests if path not in pages]
        for done, path in enumerate(due, 1):
            pages[path] = read_page(run.sources.read(path) or "")
            run.progress("parse", done, len(due))
        run.report.parsed = len(due)
        if due and not run.options.dry_run:
            cache.store({digests[p]: page for p, page in pages.items() if p not in run.unsettled})
        return dict(sorted(pages.items()))

    def _report_files(self) -> None:
        run, layout = self.run, self._layout
        report = run.report
        report.files = len(layout.digests)
        # What could not be listed may have held pages, unless it is plainly another kind of file.
        skipped = [
            Note(each.path, each.reason)
            for each in run.inventory.skipped
            if is_page(each.path) or "." not in each.path.rpartition("/")[2]
        ]
        skipped += [Note(path, why) for path, page in self._pages.items() for why in page.problems]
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
