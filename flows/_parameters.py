"""The parameters that flows share, each with its label and its help in Prefect's form."""

from typing import Annotated

from pydantic import Field

from ..schemas.build import Depth


def labelled(title: str, description: str) -> object:
    """Prefect would overwrite a field's plain `title` and `description`."""
    return Field(json_schema_extra={"title": title, "description": description})


Folder = Annotated[str, labelled("Folder", "Its whole path, on the machine that does the work.")]
GitUrl = Annotated[
    str, labelled("Git URL", "Use a clone of this instead of a folder. It may hold no password.")
]
GitRef = Annotated[
    str, labelled("Git ref", "The URL's branch, tag or full commit id. Empty is its default.")
]
UseModel = Annotated[bool, labelled("Use a model", "Send source to a model, which adds prose.")]
Model = Annotated[str, labelled("Model", "The model's id. Empty is the one in your settings.")]
SourceDepth = Annotated[
    Depth,
    labelled("Depth", "What the model sees: outlines, the bodies that matter, or everything."),
]
TokenCap = Annotated[
    int | None,
    labelled("Token cap", "The most tokens that this run may spend. None is no cap."),
    Field(gt=0),
]
Language = Annotated[
    str, labelled("Language", "The language of the model's prose, such as zh or Japanese.")
]
NoCache = Annotated[
    bool,
    labelled("Discard the model's prose", "Forget what a model has written, and pay to ask again."),
]
Afresh = Annotated[
    bool,
    labelled("Full rebuild", "Do every phase again, and replace a graph from another tool."),
]
