"""Save: commit the store, so that queries see the graph. Then write its files, with meta last."""

from msgspec.structs import replace

from ...knowledge._index.origin import Origin
from ...storage._artifacts import Artifact
from ...storage._saved import ProseRecord, signature_of
from ...storage._versions import pipeline_version
from .._run import Run
from .._saving import write_graph
from .preflight import Plan
from .review import Reviewed
from .scan import Scan


def save(run: Run, plan: Plan, scanned: Scan, reviewed: Reviewed) -> Artifact:
    graph, analysis, standing = reviewed.graph, scanned.files.analysis, run.standing
    run.report.issues = reviewed.artifact.content["issues"]
    run.report.warnings = reviewed.artifact.content["warnings"]
    prose = scanned.prose.close(scanned.rows.notes.values()) if scanned.prose else ProseRecord()
    origin = Origin(
        inputs=run.inputs,
        analysis=pipeline_version(),
        revision=analysis.state.revision,
        signature=standing.signature,
        graph=standing.origin.graph if standing.is_in_step else "",
        is_saved=False,
        branch=run.checkout.branch or "",
    )
    parts = {name: graph[name] for name in ("kind", "project", "layers", "tour")}
    entry_points = scanned.artifact.content["entryPoints"]
    analysis.draft.set_about(origin=origin, prose=prose, entry_points=entry_points, **parts)
    analysis.draft.commit()
    if plan.defers_files:
        return Artifact(run.output.graph.name, "")
    digest = write_graph(run, graph, analysis.fingerprints, origin.inputs, prose)
    if not run.options.dry_run:
        saved = replace(origin, signature=signature_of(run.output), graph=digest, is_saved=True)
        analysis.draft.set_about(origin=saved)
        plan.paid.finish(run.output.graph)  # If that raises, the artifacts stay for a retry.
        run.output.retire_intermediate()
    return Artifact(
        run.output.graph.name, digest, cached=not (run.report.saved or run.options.dry_run)
    )
