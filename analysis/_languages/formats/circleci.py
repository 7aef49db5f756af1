"""CircleCI: jobs, the scripts that they run, and the order that workflows give them."""

from .commands import link_script
from .documents import read_document
from .environment import note_variables
from .outline import Outline


def read(outline: Outline, text: str) -> None:
    document = read_document(outline, text)
    parts: dict[str, int] = {}
    for name, job in document["jobs"].entries.items():
        parts[name] = outline.part(name, "pipeline", "CI job", job.lines)
        note_variables(outline, parts[name], job["environment"])
        for step in job["steps"].items:
            run = step["run"]
            command = run["command"] if run.entries else run
            link_script(outline, parts[name], command, run["working_directory"].text)
    for workflow in document["workflows"].entries.values():
        uses = [use for entry in workflow["jobs"].items for use in entry.entries.items()]
        renamed = {options["name"].text: name for name, options in uses if options["name"]}
        for name, options in uses:
            for need in options["requires"].items:
                needed = parts.get(renamed.get(need.text, need.text))
                if name in parts and needed is not None:
                    outline.link("depends_on", parts[name], outline.value_of(needed), need.first)
