"""A plan: what was asked for, what it is bound to, and which files must be read in which batch."""

from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import replace

from ...schemas.build import Depth, Note
from .claims import POLICY_VERSION, CamelStruct, Lens
from .identity import ID_DIGITS, identity_without

BATCH_SIZE = 50

Positive = Annotated[int, Meta(ge=1)]


class Request(CamelStruct, kw_only=True):
    """Everything that a plan depends on, apart from the project and its snapshot."""

    lens: Lens = field(default_factory=Lens)
    depth: Depth = "standard"
    batch_size: Positive = BATCH_SIZE
    high_risk: bool = False
    source_first: bool = False
    """Start with the folders that hold source, for a reader who may not get to the end."""
    test_route: str = "default"
    profile: str = "default"
    max_files: Positive | None = None
    max_bytes: Positive | None = None


class Binding(CamelStruct, kw_only=True):
    schema_version: str = "ProjectKnowledgeBindingV1"
    repo_id: str
    root: str
    base: str
    """The commit, or the inventory's identity where there is none."""
    inventory_identity: str
    merkle_root: str
    policy_version: str = POLICY_VERSION
    config_identity: str
    parser_identity: str
    test_route_identity: str
    profile_identity: str
    lens_identity: str


class Rename(CamelStruct, kw_only=True, rename={"old": "from", "new": "to"}):
    old: str
    new: str


class Delta(CamelStruct, kw_only=True):
    added: list[str] = []
    modified: list[str] = []
    deleted: list[str] = []
    renames: list[Rename] = []

    @property
    def present(self) -> list[str]:
        return sorted([*self.added, *self.modified, *(each.new for each in self.renames)])

    @property
    def lost(self) -> list[str]:
        return [*self.deleted, *(each.old for each in self.renames)]


class Budget(CamelStruct, kw_only=True):
    files: int
    bytes: int


class Batch(CamelStruct, kw_only=True):
    batch_id: str
    paths: list[str]
    budget: Budget
    checkpoint: str
    """The digest of its paths and their content."""


class ValidationPlan(CamelStruct, kw_only=True):
    risks: list[str]
    claims: str = "Recompute every path, digest, range, lens and authority from the files."
    consumers: list[str]
    evidence: str = "Each batch's validation result and the sample oracle must both pass."
    escalation: tuple[str, ...] = ("the files in question", "related files", "every file")


class Plan(CamelStruct, kw_only=True):
    schema_version: str = "IncrementalAnalysisPlanV2"
    plan_id: str = ""
    state: str
    route: str
    request: Request
    lens: Lens
    binding: Binding
    snapshot_digest: str
    """Of the snapshot that it starts from."""
    graph_identity: str
    graph_coverage: float
    file_total: int
    skipped: list[Note]
    """Left out of the inventory for a reason other than being binary or ignored."""
    delta: Delta = field(default_factory=Delta)
    changed: list[str] = []
    affected: list[str] = []
    lens_gap: list[str] = []
    read_paths: list[str] = []
    reused_paths: list[str] = []
    sample_paths: list[str] = []
    full_required: bool = False
    full_reasons: list[str] = []
    blocked_because: str = ""
    validation_plan: ValidationPlan | None = None
    batches: list[Batch] = []
    accepted_batch_ids: list[str] = []
    resumed: bool = False

    def identity(self) -> str:
        """Compute its id from its content, which holds until a batch is accepted."""
        return f"plan-{identity_without(self, 'plan_id')[:ID_DIGITS]}"

    def after(self, *batch_ids: str) -> "Plan":
        """Return what is left of the plan once these further batches are accepted."""
        if not batch_ids:
            return self
        done = set(accepted := [*self.accepted_batch_ids, *batch_ids])
        left = [batch for batch in self.batches if batch.batch_id not in done]
        paths = sorted(path for batch in left for path in batch.paths)
        return replace(
            self, batches=left, read_paths=paths, accepted_batch_ids=accepted, resumed=True
        )
