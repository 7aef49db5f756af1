"""What each subagent's model replies. One bad entry of a list is dropped, and the rest are kept.

A model may end a list after its first entry if entries end in long text or have optional
properties. So each entry ends in something short, and the schema that is sent requires every
property. Defaults serve only to read what a server that ignores the schema has left out.

The classes have no docstrings, which would become part of the schema and be paid for each time.
"""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, JsonValue, OnErrorOmit

from ._json import Json
from ._semantic_edges import SemanticEdgeType


def _says_something(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("there are no words")
    return text


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else value.split(",") if isinstance(value, str) else []


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _require_all(schema: Json) -> None:
    schema["required"] = list(schema["properties"])
    for each in schema["properties"].values():
        each.pop("default", None)
        each.pop("title", None)  # It only repeats the name, and would be paid for.


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_require_all)


_T = TypeVar("_T")
AnyCase = Annotated[_T, BeforeValidator(_lower_case)]
"""Structured output does not guarantee the letter case of an enum's value."""
_Words = Annotated[str, AfterValidator(_says_something)]
_Aside = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else "")]
_Some = Annotated[list[OnErrorOmit[_T]], BeforeValidator(_as_list)]


class ProfileUpdate(BaseModel):
    path: str
    value: JsonValue


class ProfileReply(BaseModel):
    updates: list[ProfileUpdate]


class ProjectReply(Reply):
    description: _Words


class NodeReply(Reply):
    id: str
    summary: _Words
    languageNotes: _Aside = ""
    tags: _Some[_Words] = []


class EdgeReply(Reply):
    source: str
    target: str
    description: _Aside = ""
    type: AnyCase[SemanticEdgeType]


class ConceptReply(Reply):
    name: _Words
    summary: _Words
    nodeIds: _Some[str]


class FilesReply(Reply):
    nodes: list[OnErrorOmit[NodeReply]]
    edges: _Some[EdgeReply] = []
    concepts: _Some[ConceptReply] = []


class AssembleReply(Reply):
    remarks: list[OnErrorOmit[_Words]]


class LayerReply(Reply):
    id: _Aside = ""
    name: _Words
    description: _Aside = ""
    paths: _Some[str]


class LayersReply(Reply):
    layers: list[OnErrorOmit[LayerReply]]


class StepReply(Reply):
    title: _Words
    description: _Words
    languageLesson: _Aside = ""
    nodeIds: _Some[str]


class TourReply(Reply):
    steps: list[OnErrorOmit[StepReply]]


class ReviewReply(Reply):
    findings: list[OnErrorOmit[_Words]]


class Entry(Reply):
    id: str


_E = TypeVar("_E", bound=Entry)


class Entries(Reply, Generic[_E]):
    entries: list[OnErrorOmit[_E]]


class FlowStepReply(Reply):
    number: int
    summary: _Words
    name: _Words


class FlowReply(Entry):
    name: _Words
    summary: _Words
    steps: _Some[FlowStepReply] = []
    businessRules: _Some[_Words] = []
    entities: _Some[_Words] = []


class FlowsReply(Entries[FlowReply]):
    pass


class DomainReply(Reply):
    name: _Words
    summary: _Words
    flows: _Some[int]


class DomainsReply(Reply):
    domains: list[OnErrorOmit[DomainReply]]


class EntityReply(Reply):
    summary: _Words
    name: _Words


class ClaimReply(Reply):
    summary: _Words
    quote: _Aside = ""
    name: _Words


class RelationReply(Reply):
    claim: _Aside = ""
    target: str
    description: _Aside = ""
    type: AnyCase[Literal["builds_on", "contradicts", "exemplifies", "cites", "authored_by"]]


class ArticleReply(Entry):
    entities: _Some[EntityReply] = []
    claims: _Some[ClaimReply] = []
    relations: _Some[RelationReply] = []


class ArticlesReply(Entries[ArticleReply]):
    pass
