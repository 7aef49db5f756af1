"""GitHub Actions: a workflow's jobs, and the workflows, actions and scripts that they start."""

from ..._facts.model import NONE
from ..._paths import join
from .commands import link_script
from .documents import Item, read_document
from .environment import note_variables
from .images import recipe
from .imports import Find
from .outline import Outline

_FOLLOWERS = "workflow-runs"


def read(outline: Outline, text: str) -> None:
    document = read_document(outline, text)
    _link_workflow_runs(outline, document)
    note_variables(outline, NONE, document["env"])
    jobs = document["jobs"].entries
    parts = {
        name: outline.part(name, "pipeline", "CI job", job.lines, _header(job))
        for name, job in jobs.items()
    }
    for name, job in jobs.items():
        for need in job["needs"].each():
            if need.text in parts:
                needed = outline.value_of(parts[need.text])
                outline.link("depends_on", parts[name], needed, need.first)
        folder = _default_folder(job) or _default_folder(document)
        for step in (job, *job["steps"].items):
            _link_step(outline, parts[name], step, folder)
    runs = document["runs"]
    for step in runs["steps"].items:
        _link_step(outline, NONE, step, "")
    for key in ("pre", "main", "post", "image"):
        if entry := runs[key]:
            outline.link("triggers", NONE, outline.find(Find.BESIDE, entry.text), entry.first)


def _header(job: Item) -> str:
    title = job["name"].text
    return f"“{title}”" if title and "${{" not in title else ""


def _default_folder(item: Item) -> str:
    return item["defaults"]["run"]["working-directory"].text


def _link_workflow_runs(outline: Outline, document: Item) -> None:
    """A workflow names those that it follows, while the edge starts at the one that is followed."""
    for followed in document["on"]["workflow_run"]["workflows"].each():
        outline.share(_FOLLOWERS, followed.text, outline.find(Find.SELF))
    if (name := document["name"]) and document["jobs"]:
        followers = outline.member(outline.find(Find.FOLDER, _FOLLOWERS), name.text)
        outline.link("triggers", NONE, followers, name.first)


def _link_step(outline: Outline, job: int, step: Item, folder: str) -> None:
    link_script(outline, job, step["run"], step["working-directory"].text or folder)
    note_variables(outline, job, step["env"])
    uses, options = step["uses"], step["with"]
    if uses.text.startswith("./"):
        paths = (join(uses.text, name) for name in (".", "action.yml", "action.yaml"))
        found = outline.first_of(*(outline.find(Find.CHECKOUT, path) for path in paths))
        outline.link("triggers", job, found, uses.first)
    elif uses.text.startswith("docker/build-push-action@"):
        file = options["file"].text
        context = "" if file else options["context"].text
        built = recipe(outline, Find.CHECKOUT, context, file, options["target"].text)
        outline.link("deploys", job, built, uses.first)
