"""The phases of `insight domain`: build, trace, describe, assemble, review and save."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from ...analysis._inventory.categories import is_source
from ...analysis._inventory.checkout import printable
from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...schemas.build import BuildOptions, BuildReport, Note
from ...storage._artifacts import Artifact
from ...storage._atomic import write_atomic
from ...storage._graph_file import encode_graph
from ...storage._saved import content_digest
from .._graph_phases import GraphPhases
from .._keeping import fetch_from_store
from .._preflight import begin
from .._run import Run
from .._scan import analyse_files, describe
from .areas import Domain, derive_domains
from .carrying import archive_naming, archive_saved, restore_naming
from .code import Code
from .entries import find_entries
from .flows import Flow, derive_flows
from .graph import domain_graph, flows_by_domain
from .naming import Naming, StepSource, divided, node_marks, told


class _Traced(msgspec.Struct):
    project: Json
    flows: list[Flow]
    domains: list[Domain]
    unfollowed: int
    """How many endpoints lead to no code of the project."""


class DomainPhases(GraphPhases):
    name = "domain"

    def __init__(self, run: Run, build: Callable[[Run], BuildReport]) -> None:
        super().__init__(run)
        self._build = build

    def build(self) -> Artifact:
        """Bring the knowledge graph up to date, with no model, so that the two graphs agree."""
        run, report = self.run, self.run.report
        begin(run)
        if run.saved.is_wiki:
            raise InsightError(f"{report.graph} is the graph of a wiki. Give the folder of code.")
        fetch_from_store(run)
        report.graph = printable(run.output.domain_graph)
        report.files = len(run.inventory.files)
        if run.options.dry_run:
            return Artifact(run.output.graph.name, run.inputs)
        options = BuildOptions(redirect=run.options.redirect, store="")
        plain = Run(run.checkout, options, "inline", lambda *_: None, run.id)
        plain.inventory = run.inventory
        with plain.cleanup:
            built = self._build(plain)
        report.skipped = [each for each in built.skipped if _may_hold_flows(each)]
        if built.saved:
            report.notices.append("The knowledge graph was brought up to date first.")
        return Artifact(run.output.graph.name, run.inputs, cached=not built.saved)

    def trace(self, built: Artifact) -> Artifact:
        """Find the entries, follow their calls, and group them."""
        run = self.run
        self.check_replaceable(run.saved.domain_graph, run.output.domain_graph)
        analyse_files(run)

        def make() -> Json:
            code, project = Code(run.analysis), Json(describe(run, lambda *_: None))
            entries = find_entries(code, run.sources.read, project.pop("entryPoints"))
            if not entries:
                raise InsightError(
                    f"No endpoint, command or scheduled job was found in {run.report.root}, so it "
                    "has no flows. For a library, use `insight overview` or `insight onboard`."
                )
            flows = derive_flows(entries, {file.path: file for file in run.inventory.files})
            endpoints = (each for each in code if each.type == "endpoint")
            unfollowed = sum(not each.targets("routes", "calls") for each in endpoints)
            return msgspec.to_builtins(_Traced(project, flows, derive_domains(flows), unfollowed))

        traced = self.produce("flows", [built, run.inputs, run.report.root], make)
        if unfollowed := run.load(traced)["unfollowed"]:
            run.report.notices.append(
                f"Endpoints with no known handler in the project, and so no flow: {unfollowed:,}."
            )
        return traced

    def describe(self, traced: Artifact) -> Artifact:
        """A model's words for flows and domains: carried forward, and renewed if one is on."""
        run, found = self.run, msgspec.convert(self.run.load(traced), _Traced)
        source = StepSource(run.sources)
        archive_saved(run.archive, self.carried(run.saved.domain_graph))
        recipes = self.recipes("flow_analyser", "domain_analyser")
        naming = restore_naming(run.archive, found.flows, source, recipes)
        if self.agents:
            from .analysers import divide_flows, tell_flows

            present = divided(found.domains, naming.division)
            # The domains are named best from the flows' new names, but a cap must not starve them.
            steps = [
                lambda agents: tell_flows(agents, found.flows, naming, source),
                lambda agents: divide_flows(agents, found.project, found.flows, naming, present),
            ]
            for step in steps if run.options.max_tokens is None else reversed(steps):
                step(self.agents)
        archive_naming(run.archive, naming, found.flows)
        content = msgspec.to_builtins(naming, order="deterministic")
        return self.produce("names", [traced, content], lambda: content)

    def assemble(self, traced: Artifact, described: Artifact) -> Artifact:
        def make() -> Json:
            found = msgspec.convert(self.run.load(traced), _Traced)
            naming = msgspec.convert(self.run.load(described), Naming)
            flows = [told(flow, naming.flows.get(flow.id)) for flow in found.flows]
            domains = divided(found.domains, naming.division)
            graph = domain_graph(domains, flows, node_marks(naming, domains))
            return {"project": found.project} | graph

        return self.produce("graph", [traced, described], make)

    @property
    def graph_path(self) -> Path:
        return self.run.output.domain_graph

    def write(self, graph: GraphDict) -> str:
        run, encoded = self.run, encode_graph(graph)
        digest, path = content_digest(encoded), run.output.domain_graph
        run.report.domains = flows_by_domain(graph)
        is_due = run.options.full or digest != content_digest(run.output.read(path) or b"")
        if is_due and not run.options.dry_run:
            write_atomic(path, encoded)
            run.report.saved = True
        return digest


def _may_hold_flows(skipped: Note) -> bool:
    """The build reports the rest."""
    path = skipped.path
    return path.endswith("/") or (is_source(path) and ".min." not in path)
