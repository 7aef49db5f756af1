"""The one writer of SARIF 2.1.0, in the form that GitHub's code scanning accepts."""

import hashlib
import json
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Literal, NamedTuple
from urllib.parse import quote

from .._system.files import path_bytes
from ..analysis._inventory import Checkout
from ..schemas._json import Json
from ._project import path_in_repository

MAX_RESULTS = 25_000
"""GitHub refuses a run with more."""
_MAX_TITLE, _MAX_DESCRIPTION = 255, 1024

Level = Literal["error", "warning", "note"]


class SarifRule(NamedTuple):
    """`id` must be the same in every run, or code scanning closes its alerts and opens new ones."""

    id: str
    title: str
    description: str
    help: str


class SarifResult(NamedTuple):
    """`path` starts at the project. `identity` tells it from others, wherever its lines move."""

    rule_id: str
    level: Level
    message: str
    path: str
    lines: tuple[int, int] | None
    identity: str
    more: Json | None = None
    """Further keys of SARIF's result object."""


def sarif_text(
    checkout: Checkout,
    category: str,
    rules: Iterable[SarifRule],
    results: Iterable[SarifResult],
    properties: Json,
) -> str:
    """A log with one run. An upload replaces the earlier alerts of the same `category`."""
    prefix = path_in_repository(checkout)
    driver = {"name": "AgentTeam Insight", "version": version("agentteam-insight")}
    run = {
        "tool": {"driver": driver | {"rules": [_rule(each) for each in rules]}},
        "automationDetails": {"id": f"{prefix}{category}/"},
        "results": [_result(each, prefix) for each in results],
        "properties": properties,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def slug(name: str) -> str:
    """Make a name for a file or a rule. Different names get different slugs."""
    lower = name.casefold()
    short = "-".join(re.findall("[a-z0-9]+", lower))[:80]
    is_whole = short == lower or ("-" not in lower and short == lower.replace(" ", "-"))
    digest = hashlib.sha256(name.encode()).hexdigest()
    return short if is_whole else f"{short}-{digest[:8]}".lstrip("-")


def _rule(rule: SarifRule) -> Json:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title[:_MAX_TITLE]},
        "fullDescription": {"text": rule.description[:_MAX_DESCRIPTION]},
        "help": {"text": rule.help},
    }


def _result(result: SarifResult, prefix: str) -> Json:
    # GitHub needs a place and a line even for a result about a whole file, or the whole project.
    uri = quote(path_bytes(prefix + result.path)) or "."
    first, last = result.lines or (1, 1)
    where = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": first, "endLine": last},
    }
    return {
        "ruleId": result.rule_id,
        "level": result.level,
        # In a SARIF message, brackets make a link.
        "message": {"text": re.sub(r"[\[\]]", r"\\\g<0>", result.message)},
        "locations": [{"physicalLocation": where}],
        "partialFingerprints": {"findingId/v1": result.identity},
    } | (result.more or {})
