"""The parameters that flows share, each with its label and its help in Prefect's form."""

from typing import Annotated

from pydantic import Field

from ..schemas.build import Depth

REQUIRED = "x-required"
"""Marks a parameter that a form must have, though it has a default for the sake of programs."""


def labelled(title: str, description: str, *, required: bool = False) -> object:
    """A field's label and help. Prefect would overwrite its plain `title` and `description`."""
    return Field(json_schema_extra={"title": title, "description": description, REQUIRED: required})


Folder = Annotated[str, labelled("Folder", "Its whole path, on the machine that does the work.")]
GitUrl = Annotated[
    str, labelled("Git URL", "Use a clone of this instead of a folder. It may hold no password.")
]
GitRef = Annotated[
    str, labelled("Git ref", "The URL's branch, tag or full commit id. Empty is its default.")
]
UseModel = Annotated[bool, labelled("Use a model", "Send source to a model, which adds prose.")]
Model = Annotated[
    str, labelled("Model", "The model's id. Empty is the deployment's, or else your settings'.")
]
SourceDepth = Annotated[
    Depth,
    labelled("Depth", "What the model sees: outlines, the bodies that matter, or everything."),
]
TokenCap = Annotated[
    int | None,
    labelled("Token cap", "The most tokens to spend. Empty is the deployment's; None is no cap."),
    Field(gt=0),
]
Language = Annotated[
    str,
    labelled("Language", "Of the model's prose, such as zh or Japanese. Empty keeps the last one."),
]
Batch = Annotated[
    bool, labelled("Message Batches", "Pay half for the model's replies, and wait up to a day.")
]
NoCache = Annotated[
    bool,
    labelled("Discard the model's prose", "Forget what a model has written, and pay to ask again."),
]
Afresh = Annotated[
    bool,
    labelled("Full rebuild", "Do every phase again, and replace a graph from another tool."),
]
