"""Tauri: the commands that a front end invokes by name."""

from ..._application.code import Annotation
from ..._application.findings import Provision, key
from ..._application.rules import Findings, Framework, OnAnnotation


def _command(annotation: Annotation) -> Findings:
    if function := annotation.definition:
        name = next((each.literal for each in annotation["rename"].items), function.name)
        yield Provision(key("command", name), function.end, annotation.at)


FRAMEWORKS = (Framework("Tauri", "commands", (OnAnnotation("tauri", "command", _command),)),)
