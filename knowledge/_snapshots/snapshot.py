"""The accepted snapshot, as it is stored."""

from .claims import POLICY_VERSION, CamelStruct, Claim, Lens
from .findings import Finding
from .impact import ImpactGraph
from .plans import Binding, Plan, Request
from .records import FileRecord

SCHEMA = "ProjectKnowledgeSnapshotV2"
"""A snapshot's digest is of these shapes, so a new field in any of them needs a new schema."""


class RepoIdentity(CamelStruct, kw_only=True):
    repo_id: str
    root: str
    base: str


class PendingFile(CamelStruct, kw_only=True):
    """A file of the inventory whose batch has not been accepted. It starts as a record does."""

    path: str
    content_identity: str


class Tombstone(CamelStruct, kw_only=True):
    path: str
    last_content_identity: str
    renamed_to: str | None
    plan_id: str


class LensRecord(Lens, kw_only=True):
    schema_version: str = "AnalysisLensRecordV1"
    coverage_paths: list[str] = []
    """The files that have been read for this lens, and not changed or affected since."""
    finding_anchors: list[Finding] = []
    status: str = "partial"

    def asks_as(self, lens: Lens) -> bool:
        return (self.version, self.question_fingerprint, self.policy_version) == (
            lens.version,
            lens.question_fingerprint,
            lens.policy_version,
        )


class PlanProgress(CamelStruct, kw_only=True):
    plan_id: str
    request: Request
    accepted_batch_ids: list[str]
    batch_total: int


class Snapshot(CamelStruct, kw_only=True):
    schema_version: str = SCHEMA
    digest: str = ""
    status: str = "partial"
    policy_version: str = POLICY_VERSION
    repo_identity: RepoIdentity
    exclusion_rules: list[str]
    inventory_identity: str
    merkle_root: str
    binding: Binding
    plan_progress: PlanProgress
    pending_plan: Plan | None
    lenses: list[LensRecord]
    impact_graph: ImpactGraph
    tombstones: list[Tombstone]
    awaited: list[PendingFile]
    records: list[FileRecord]
    stale_claims: list[Claim]
    """Judgements whose files have yet to be read again. `lookup` needs them to come last."""

    def digests(self) -> dict[str, str]:
        """The inventory that it describes."""
        return {each.path: each.content_identity for each in (*self.records, *self.awaited)}

    def lens(self, lens_id: str) -> LensRecord | None:
        return next((each for each in self.lenses if each.lens_id == lens_id), None)

    def covered(self, lens: Lens) -> set[str]:
        known = self.lens(lens.lens_id)
        return set(known.coverage_paths) if known and known.asks_as(lens) else set()
