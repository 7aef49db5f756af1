"""A claim: one statement about some lines of one version of a file."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from .identity import ID_DIGITS, identity_without, range_identity

POLICY_VERSION = "1"
"""Of the rules by which claims are accepted. Raising it makes every next plan full."""

INVENTORY_ONLY, STRUCTURED, SEMANTIC = "inventory-only", "content-structured", "agent-semantic"
AUTHORITIES = (INVENTORY_ONLY, STRUCTURED, SEMANTIC)
"""From the weakest to the strongest."""

_STRUCTURAL_TYPES = ("structure", "symbol", "import", "config", "test")
JudgementType = Literal[
    "responsibility", "risk", "recommendation", "contract", "profile", "dependency"
]
MAY_CLAIM = {
    INVENTORY_ONLY: ("inventory",),
    STRUCTURED: _STRUCTURAL_TYPES,
    SEMANTIC: (*get_args(JudgementType), *_STRUCTURAL_TYPES, "inventory"),
}


class CamelStruct(Struct, kw_only=True, rename="camel"):
    """A struct whose keys are in camel case in JSON."""


class SourceRange(CamelStruct, kw_only=True, gc=False):
    start_line: int
    end_line: int


class Lens(CamelStruct, kw_only=True):
    """The question being asked. `depends_on` names files and folders; none means every file."""

    lens_id: str = "default"
    version: str = "1"
    question: str = "default"
    question_fingerprint: str = ""
    policy_version: str = POLICY_VERSION
    depends_on: list[str] = []


class Claim(CamelStruct, kw_only=True, gc=False):
    """A statement about some lines. `lookup` relies on its first two keys and its last."""

    path: str
    type: str
    statement: str
    authority: str
    source_range: SourceRange
    range_identity: str
    source_content_digest: str
    lens_id: str
    lens_version: str
    policy_version: str
    depends_on: tuple[str, ...] = ()
    schema_version: str = "SemanticClaimV1"
    claim_digest: str = ""
    claim_id: str = ""
    status: str = "candidate"

    @property
    def is_judgement(self) -> bool:
        return self.authority == SEMANTIC

    def identity(self) -> tuple[str, str]:
        """Compute its digest and its id from its content."""
        digest = identity_without(self, "claim_digest", "claim_id", "status")
        return digest, f"claim-{digest[:ID_DIGITS]}"

    def find_lines_in(self, lines: Sequence[str]) -> tuple[int, int] | None:
        """Find its lines in another version of its file. Returns None if they are gone."""
        start = self.source_range.start_line
        more = self.source_range.end_line - start
        starts = range(1, len(lines) - max(more, 0) + 1)
        for first in sorted(starts, key=lambda line: abs(line - start)):
            if range_identity(lines, first, first + more) == self.range_identity:
                return first, first + more
        return None


class Source(Struct):
    """The bytes of a file that claims are made about."""

    path: str
    digest: str
    lines: list[str]

    def claim(
        self,
        lens: Lens,
        authority: str,
        type: str,
        statement: str,
        lines: tuple[int, int],
        depends_on: Sequence[str] = (),
    ) -> Claim:
        claim = Claim(
            path=self.path,
            type=type,
            statement=statement,
            authority=authority,
            source_range=SourceRange(start_line=lines[0], end_line=lines[1]),
            range_identity=range_identity(self.lines, *lines),
            source_content_digest=self.digest,
            lens_id=lens.lens_id,
            lens_version=lens.version,
            policy_version=POLICY_VERSION,
            depends_on=tuple(sorted(set(depends_on))),
        )
        claim.claim_digest, claim.claim_id = claim.identity()
        return claim
