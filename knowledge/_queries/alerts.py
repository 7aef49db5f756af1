"""Violations and unused code as SARIF, for code scanning."""

from ...analysis._inventory import Checkout
from .._answers.answers import footnotes
from .._answers.parts import Violation
from .._answers.team import Check, Unused, UnusedSymbol
from .._answers.text import step_line
from .._sarif import SarifResult, SarifRule, sarif_text, slug
from .baseline import BASELINE_NAME
from .settings import SETTINGS_NAME

_CHECK_HELP = (
    f"Change the code, or the rule in {SETTINGS_NAME}. To accept today's violations, run "
    f"`insight check --write-baseline` and commit {BASELINE_NAME}."
)
_UNUSED_HELP = (
    "Delete it. If something outside the project uses it, add its file to `keep` under "
    f"`[unused]` in {SETTINGS_NAME}."
)
_NOUNS = {"class": "type", "type_alias": "type"}
_UNUSED_RULES = [
    SarifRule(
        f"unused/{noun}",
        f"Unused {noun}",
        f"Nothing reaches this {noun}.",
        _UNUSED_HELP,
    )
    for noun in ("file", "type", "function", "constant")
]


def as_sarif(checkout: Checkout, answer: Check | Unused) -> str:
    properties = {"total": answer.total, "notices": list(footnotes(answer))}
    if isinstance(answer, Unused):
        results = map(_unused, answer.results)
        return sarif_text(checkout, "insight-unused", _UNUSED_RULES, results, properties)
    rules = [SarifRule(_rule_id(e.name), e.name, e.description, _CHECK_HELP) for e in answer.rules]
    results = map(_violation, answer.violations)
    return sarif_text(checkout, "insight-check", rules, results, properties)


def _rule_id(name: str) -> str:
    return f"check/{slug(name)}"


def _violation(each: Violation) -> SarifResult:
    message = "\n".join([f"{each.rule}: {each.message}", *map(step_line, each.chain)])
    identity = f"{each.file_path}:{each.chain[0].target if each.chain else each.target}"
    lines = each.line, each.line
    return SarifResult(_rule_id(each.rule), "error", message, each.file_path, lines, identity)


def _unused(each: UnusedSymbol) -> SarifResult:
    noun = _NOUNS.get(each.type, each.type)
    return SarifResult(
        f"unused/{noun}",
        "warning" if each.confidence == "sure" else "note",
        f"Unused {noun} {each.name}: {each.reason}.",
        each.file_path or "",
        each.line_range,
        each.id,
    )
