"""What an audit's model replies. The rules of `_replies` hold here too."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, ValidationError, WrapValidator

from ._replies import AnyCase, Reply


def _or_none(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


class FindingReply(Reply):
    path: str
    quote: str
    startLine: int
    title: str
    statement: str
    theme: str = ""
    dependsOn: list[str] = Field(default_factory=list)
    priority: AnyCase[Literal["high", "medium", "low"]]


class AuditReply(Reply):
    # A malformed entry becomes None, so that it is counted and the others are kept.
    findings: list[Annotated[FindingReply, WrapValidator(_or_none)]]
