"""What each subagent's model replies. One bad entry of a list is dropped, and the rest are kept.

The classes have no docstrings, which would become part of the schema and be paid for each time.
"""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, JsonValue, OnErrorOmit

from ._semantic import SemanticEdgeType


def _says_something(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("there are no words")
    return text


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else value.split(",") if isinstance(value, str) else []


_T = TypeVar("_T")
_Words = Annotated[str, AfterValidator(_says_something)]
_Aside = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else "")]
_Some = Annotated[list[OnErrorOmit[_T]], BeforeValidator(_as_list)]


class ProfileUpdate(BaseModel):
    path: str
    value: JsonValue


class ProfileReply(BaseModel):
    updates: list[ProfileUpdate]


class ProjectReply(BaseModel):
    description: _Words


class NodeReply(BaseModel):
    id: str
    summary: _Words
    tags: _Some[_Words] = []
    languageNotes: _Aside = ""


class EdgeReply(BaseModel):
    source: str
    target: str
    type: SemanticEdgeType
    description: _Aside = ""


class ConceptReply(BaseModel):
    name: _Words
    summary: _Words
    nodeIds: _Some[str]


class FilesReply(BaseModel):
    nodes: list[OnErrorOmit[NodeReply]]
    edges: _Some[EdgeReply] = []
    concepts: _Some[ConceptReply] = []


class AssembleReply(BaseModel):
    remarks: list[OnErrorOmit[_Words]]


class LayerReply(BaseModel):
    id: _Aside = ""
    name: _Words
    description: _Aside = ""
    paths: _Some[str]


class LayersReply(BaseModel):
    layers: list[OnErrorOmit[LayerReply]]


class StepReply(BaseModel):
    title: _Words
    description: _Words
    nodeIds: _Some[str]
    languageLesson: _Aside = ""


class TourReply(BaseModel):
    steps: list[OnErrorOmit[StepReply]]


class ReviewReply(BaseModel):
    findings: list[OnErrorOmit[_Words]]


class Entry(BaseModel):
    id: str


_E = TypeVar("_E", bound=Entry)


class Entries(BaseModel, Generic[_E]):
    entries: list[OnErrorOmit[_E]]


class FlowStepReply(BaseModel):
    number: int
    name: _Words
    summary: _Words


class FlowReply(Entry):
    name: _Words
    summary: _Words
    steps: _Some[FlowStepReply] = []
    entities: _Some[_Words] = []
    businessRules: _Some[_Words] = []


class FlowsReply(Entries[FlowReply]):
    pass


class DomainReply(BaseModel):
    name: _Words
    summary: _Words
    flows: _Some[int]


class DomainsReply(BaseModel):
    domains: list[OnErrorOmit[DomainReply]]


class EntityReply(BaseModel):
    name: _Words
    summary: _Words


class ClaimReply(BaseModel):
    name: _Words
    summary: _Words
    quote: _Aside = ""


class RelationReply(BaseModel):
    claim: _Aside = ""
    type: Literal["builds_on", "contradicts", "exemplifies", "cites", "authored_by"]
    target: str
    description: _Aside = ""


class ArticleReply(Entry):
    entities: _Some[EntityReply] = []
    claims: _Some[ClaimReply] = []
    relations: _Some[RelationReply] = []


class ArticlesReply(Entries[ArticleReply]):
    pass
