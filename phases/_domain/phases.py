"""The phases of `insight domain`: build, trace, describe, assemble, review and save."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from ...analysis._inventory.categories import is_source
from ...analysis._inventory.checkout import printable
from ...schemas._artifact_types import ReviewResult
from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...schemas.build import BuildOptions, BuildReport, Note
from ...storage._artifacts import Artifact
from ...storage._atomic import write_atomic
from ...storage._graph_file import encode_graph
from ...storage._saved import content_digest
from .._analysed import AnalysedFiles, analyse_for_build, analyse_privately
from .._other_graphs import check_replaceable, is_ours, review, save_graph, saved_prose
from .._prose.paid_work import PaidWork
from .._run import Memory, Run
from .._startup import begin
from .areas import Domain, derive_domains
from .carrying import archive_naming, archive_saved, restore_naming
from .code import Code
from .entries import find_entries, served_endpoints
from .flows import Flow, derive_flows
from .graph import domain_graph, flows_by_domain, outline_flows
from .naming import Naming, StepSource, divided, node_marks, told


class _Found(msgspec.Struct):
    project: Json
    flows: list[Flow]
    domains: list[Domain]
    unfollowed: int
    """How many endpoints lead to no code of the project."""


@dataclass(frozen=True)
class Built:
    artifact: Artifact
    paid: PaidWork


@dataclass(frozen=True)
class Traced:
    artifact: Artifact[Json]
    files: AnalysedFiles
    found: _Found


def build(run: Run, build_phases: Callable[[Run], BuildReport]) -> Built:
    """Bring the knowledge graph up to date, with no model, so that the two graphs agree."""
    report = run.report
    begin(run)
    if run.saved.is_wiki:
        raise InsightError(f"{report.graph} is the graph of a wiki. Give the folder of code.")
    paid = PaidWork(run, "domain")
    report.graph = printable(run.output.domain_graph)
    report.files = len(run.inventory.files)
    if run.options.dry_run:
        return Built(Artifact(run.output.graph.name, run.inputs), paid)
    plain = _plain_run(run)
    with plain.cleanup:
        built = build_phases(plain)
    report.skipped = [each for each in built.skipped if _may_hold_flows(each)]
    if built.saved:
        report.notices.append("The knowledge graph was brought up to date first.")
    return Built(Artifact(run.output.graph.name, run.inputs, cached=not built.saved), paid)


def trace(run: Run, built: Built) -> Traced:
    """Find the entries, follow their calls, and group them."""
    check_replaceable(run, run.saved.domain_graph, run.output.domain_graph)
    files = analyse_privately(run)
    files.workers.close()
    return _traced(run, built.artifact, files)


def _traced(run: Run, graph: Artifact, files: AnalysedFiles) -> Traced:
    def make() -> Json:
        code, project = Code(files.analysis), Json(files.describe(lambda *_: None))
        entries = find_entries(code, files.sources.read, project.pop("entryPoints"))
        if not entries:
            raise InsightError(
                f"No endpoint, command or scheduled job was found in {run.report.root}, so it "
                "has no flows. For a library, use `insight overview` or `insight onboard`."
            )
        flows = derive_flows(entries, {file.path: file for file in run.inventory.files})
        unfollowed = sum(not each.targets("routes", "calls") for each in served_endpoints(code))
        return msgspec.to_builtins(_Found(project, flows, derive_domains(flows), unfollowed))

    inputs = [graph, run.inputs, run.report.root]
    traced = run.artifacts.produce("domain-flows.json", inputs, make)
    found = msgspec.convert(traced.content, _Found)
    if unfollowed := found.unfollowed:
        run.report.notices.append(
            f"Endpoints with no known handler in the project, and so no flow: {unfollowed:,}."
        )
    return Traced(traced, files, found)


def describe(run: Run, paid: PaidWork, traced: Traced) -> Artifact[Json]:
    """A model's words for flows and domains: carried forward, and renewed if one is on."""
    found, source = traced.found, StepSource(traced.files.sources)
    archive_saved(paid.archive, saved_prose(run, run.saved.domain_graph))
    recipes = paid.recipes("flow_analyser", "domain_analyser")
    naming = restore_naming(paid.archive, found.flows, source, recipes)
    if paid.agents:
        from .analysers import divide_flows, tell_flows

        present = divided(found.domains, naming.division)
        # The domains are named best from the flows' new names, but a cap must not starve them.
        steps = [
            lambda agents: tell_flows(agents, found.flows, naming, source),
            lambda agents: divide_flows(agents, found.project, found.flows, naming, present),
        ]
        for step in steps if run.options.max_tokens is None else reversed(steps):
            step(paid.agents)
    archive_naming(paid.archive, naming, found.flows)
    content = msgspec.to_builtins(naming, order="deterministic")
    return run.artifacts.produce("domain-names.json", [traced.artifact, content], lambda: content)


def assemble(run: Run, traced: Traced, described: Artifact[Json]) -> Artifact[Json]:
    def make() -> Json:
        found, naming = traced.found, msgspec.convert(described.content, Naming)
        flows = [told(flow, naming.flows.get(flow.id)) for flow in found.flows]
        domains = divided(found.domains, naming.division)
        graph = domain_graph(domains, flows, node_marks(naming, domains))
        return {"project": found.project} | graph

    return run.artifacts.produce("domain-graph.json", [traced.artifact, described], make)


def save(
    run: Run, paid: PaidWork, assembled: Artifact[Json], reviewed: Artifact[ReviewResult]
) -> Artifact:
    path = run.output.domain_graph

    def write(graph: GraphDict) -> str:
        run.report.domains, encoded = flows_by_domain(graph), encode_graph(graph)
        run.report.flows, digest = outline_flows(graph), content_digest(encoded)
        is_due = run.options.full or digest != content_digest(run.output.read(path) or b"")
        if is_due and not run.options.dry_run:
            write_atomic(path, encoded)
            run.report.saved = True
        return digest

    return save_graph(run, paid, assembled, reviewed, path, write)


def refresh(run: Run, graph: Artifact) -> Artifact:
    """A build's last phase, if there is a domain graph: make it again, with the prose it has."""
    path, plain = run.output.domain_graph, _plain_run(run)
    if not is_ours(plain.saved.domain_graph):
        return Artifact(path.name, "", cached=True)
    plain.artifacts = plain.artifacts.unwritten()
    paid = PaidWork(plain, "domain")
    try:
        traced = _traced(plain, graph, analyse_for_build(run))
        assembled = assemble(plain, traced, describe(plain, paid, traced))
        saved = save(plain, paid, assembled, review(plain, assembled))
    except InsightError as error:
        run.report.notices.append(f"{path.name} was left as it was. {error}")
        return Artifact(path.name, "")
    if plain.report.saved:
        run.report.notices.append("The domain graph was brought up to date too.")
    return saved


def _plain_run(run: Run) -> Run:
    """A run on the same files and into the same folder, with no model and no remote store."""
    options = BuildOptions(redirect=run.options.redirect, store="")
    memory = Memory() if run.is_automatic else None
    plain = Run(run.checkout, options, "inline", lambda *_: None, run.id, memory)
    plain.inventory = run.inventory
    return plain


def _may_hold_flows(skipped: Note) -> bool:
    """The build reports the rest."""
    path = skipped.path
    return path.endswith("/") or (is_source(path) and ".min." not in path)
