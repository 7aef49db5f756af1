"""The Prefect flow that audits a project. `insight audit` and `insight serve` both run it."""

from typing import Annotated

from prefect import flow

from ..phases._audit.outcome import AuditReport, Brief
from ..phases._run import Run
from ..schemas._errors import InsightError
from ..schemas.build import Depth
from ._order import audit_phases
from ._page import Page
from ._parameters import Folder, GitRef, GitUrl, Language, Model, TokenCap, labelled
from ._recording import run_name, run_recorded
from ._source import NO_SOURCE, Project

Question = Annotated[
    str, labelled("Question", "What to look for. Asking it again reuses the work.", required=True)
]
Only = Annotated[
    list[str] | None, labelled("Only these", "Files and folders to audit. None is all of them.")
]
Consent = Annotated[
    bool, labelled("Use a model", "Send source to a model. An audit needs this.", required=True)
]
AuditDepth = Annotated[
    Depth, labelled("Depth", "Read source and settings, all but bulk data, or everything.")
]
Full = Annotated[bool, labelled("Full", "Reuse no finding. A model's replies are still reused.")]
AskAgain = Annotated[bool, labelled("Ask again", "Discard the model's replies, and pay again.")]
Matrix = Annotated[bool, labelled("Matrix", "Add a table of which theme covers which finding.")]


@flow(name="audit", flow_run_name=lambda: run_name("audit"), persist_result=False, retries=0)
def audit_project(
    path: Folder = "",
    *,
    project: Project = NO_SOURCE,
    question: Question = "",
    only: Only = None,
    llm: Consent = False,
    model: Model = "",
    depth: AuditDepth = "standard",
    max_tokens: TokenCap = None,
    language: Language = "",
    full: Full = False,
    no_cache: AskAgain = False,
    matrix: Matrix = False,
    git_url: GitUrl = "",
    ref: GitRef = "",
) -> AuditReport:
    """Answer a question about a project, file by file, reading only what could have changed.

    Give either `path`, or `git_url` and perhaps `ref`; `project` holds the three for the form.
    """
    markdown: list[str] = []

    def phases(run: Run) -> AuditReport:
        if not llm:
            raise InsightError(
                "An audit sends source to a model. Turn on `Use a model` to allow that."
            )
        reported = audit_phases(run, Brief(question, only or [], matrix))
        markdown.append(reported.markdown)
        return reported.result()

    return run_recorded(Page("Audit report", lambda _: markdown), phases)
