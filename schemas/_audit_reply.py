"""What an audit's model replies. The classes have no docstrings, which would be paid for."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError, WrapValidator


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _or_none(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


class FindingReply(BaseModel):
    path: str
    quote: str
    startLine: int
    title: str
    statement: str
    priority: Annotated[Literal["high", "medium", "low"], BeforeValidator(_folded)]
    theme: str = ""
    dependsOn: list[str] = []


class AuditReply(BaseModel):
    # A malformed entry becomes None, so that it is counted and the others are kept.
    findings: list[Annotated[FindingReply, WrapValidator(_or_none)]]
