"""GitLab CI: jobs and templates, the files that are included, and child pipelines."""

from collections.abc import Iterator

from ..._facts.model import NONE
from .commands import link_script
from .documents import Item, read_document
from .environment import note_variables
from .imports import Find
from .outline import Outline

_NAMESPACE = "gitlab"
_SCRIPTS = ("before_script", "script", "after_script")
_NOT_JOBS = frozenset(
    {"cache", "default", "image", "include", "services", "spec", "stages", "variables", "workflow"}
)


def read(outline: Outline, text: str) -> None:
    document = read_document(outline, text)
    for path, line in _local_files(document["include"]):
        outline.include(f"./{path}", outline.find(Find.CHECKOUT, path), line)
    for key in _SCRIPTS:
        link_script(outline, NONE, document["default"][key] or document[key])
    note_variables(outline, NONE, document["variables"])
    for name, job in document.entries.items():
        if name and name not in _NOT_JOBS and job.entries:
            _job(outline, name, job)


def _job(outline: Outline, name: str, job: Item) -> None:
    role = "CI job template" if name.startswith(".") else "CI job"
    header = f"part of the stage {job['stage'].text}" if job["stage"].text else ""
    part = outline.part(name, "pipeline", role, job.lines, header)
    outline.share(_NAMESPACE, name, outline.value_of(part))
    note_variables(outline, part, job["variables"])
    for key in ("extends", "needs", "dependencies"):
        for need in job[key].each():
            if not (need["project"] or need["pipeline"]):
                needed = outline.shared(_NAMESPACE, need.text or need["job"].text)
                outline.link("depends_on", part, needed, need.first)
    for key in _SCRIPTS:
        link_script(outline, part, job[key])
    for path, line in _local_files(job["trigger"]["include"]):
        outline.link("triggers", part, outline.find(Find.CHECKOUT, path), line)


def _local_files(include: Item) -> Iterator[tuple[str, int]]:
    for entry in include.each():
        path = entry.text or entry["local"].text
        if path and "://" not in path and "$" not in path:
            yield path.removeprefix("./").lstrip("/"), entry.first
