"""What a build is asked to do, and what it reports. Neither needs pydantic, so both load fast."""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from ._errors import InsightError

__all__ = [
    "Application",
    "BuildOptions",
    "BuildReport",
    "Depth",
    "Engine",
    "Estimate",
    "FlowOutline",
    "Note",
    "ShownPrompt",
    "UnfinishedBuildError",
    "Usage",
]

Depth = Literal["light", "standard", "deep"]
Engine = Literal["auto", "inline", "prefect"]


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """The options of `insight build`."""

    full: bool = False
    """Extract every file again, whatever is cached."""
    review: bool = False
    """Also validate the graph, judge its quality and compare it with the scan."""
    language: str | None = None
    """The language of a model's prose. It is remembered in `config.json`."""
    auto_update: bool | None = None
    """Whether the graph follows commits, merges and checkouts. It is remembered too."""
    engine: Engine = "auto"
    llm: bool = False
    """Send source to a model, which adds prose. Nothing else turns a model on."""
    model: str | None = None
    depth: Depth = "standard"
    """How much source the model sees: outlines, the bodies that matter, or everything."""
    max_tokens: int | None = None
    """A hard cap on the tokens that this build may spend."""
    dry_run: bool = False
    """Estimate the model's requests and tokens, and send and save nothing."""
    show_prompts: bool = False
    """In a dry run, also report the prompts."""
    no_cache: bool = False
    """Discard the prose that a model has written, and its cached replies."""
    batch: bool = False
    """Send the model's requests as Message Batches, which cost half and may take a day."""
    store: str | None = field(default=None, repr=False)
    """A folder or fsspec URL that receives the graph and the model's replies.

    None is the one in INSIGHT_STORE or the user's settings, if any. An empty string is no store.
    """
    redirect: bool = True
    """In a git worktree, put the output in the main checkout."""

    @property
    def concerns_model(self) -> bool:
        return self.llm or self.dry_run or self.no_cache


class Note(msgspec.Struct, frozen=True, order=True):
    """A path, and why it was left out or read only in part."""

    path: str
    reason: str


class Usage(msgspec.Struct, kw_only=True, rename="camel"):
    """What a model was sent and what it wrote. Retries count as requests."""

    requests: int = 0
    input_tokens: int = 0
    """Input that was neither read from the endpoint's prompt cache nor written to it."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    """None unless the user has set prices for the model."""

    @property
    def tokens(self) -> int:
        cached = self.cache_read_tokens + self.cache_write_tokens
        return self.input_tokens + cached + self.output_tokens

    def summary(self) -> str:
        """The requests, tokens and cost, to go in a sentence."""
        requests = f"{self.requests:,} request{'' if self.requests == 1 else 's'}"
        sent = self.tokens - self.output_tokens
        cached = f" ({self.cache_read_tokens:,} cached)" if self.cache_read_tokens else ""
        cost = "" if self.cost is None else f", costing {self.cost:,.4f} at your prices"
        return f"{requests}, {sent:,} tokens in{cached} and {self.output_tokens:,} out{cost}"


class ShownPrompt(msgspec.Struct, frozen=True):
    subagent: str
    system: str
    text: str


class Estimate(Usage):
    """What a dry run would have spent."""

    source_tokens: int = 0
    """All of the project's files, counted in the same way."""
    prompts: list[ShownPrompt] = []
    thinking_tokens: int = 0
    """The part of `output_tokens` that is allowed for thinking."""


class Application(msgspec.Struct, kw_only=True, rename="camel"):
    """What framework rules have found, and what they could not read."""

    routes: int = 0
    tables: int = 0
    """Those that code declares or uses."""
    unmatched_requests: int = 0
    """Requests that fit no route of the project, or several."""
    unread: list[Note] = []
    """What a rule saw and could not read, such as a path that is worked out at run time."""
    unread_frameworks: list[str] = []
    """Web, data and job frameworks among the dependencies for which there are no rules."""


class FlowOutline(msgspec.Struct, kw_only=True, rename="camel"):
    """One flow of a domain graph, with the names of its steps in order."""

    domain: str
    name: str
    entry_point: str
    steps: list[str]


class BuildReport(msgspec.Struct, kw_only=True, rename="camel"):
    """The outcome of `build`, `domain` or `wiki`. `to_json` gives what their `--json` prints."""

    action: str
    """SKIP, PARTIAL_UPDATE, ARCHITECTURE_UPDATE or FULL_UPDATE: how much structure changed."""
    reason: str
    engine: str
    root: str
    graph: str
    """The path of the graph file."""
    saved: bool = False
    """False if the files on disk were already right."""
    stored: str | None = None
    """Where the graph is in the store that `--store` names, without any credentials."""
    files: int = 0
    nodes: int = 0
    edges: int = 0
    node_types: dict[str, int] = {}
    """How many nodes of each type a domain graph or a wiki's graph has."""
    domains: dict[str, list[str]] = {}
    """The names of a domain graph's flows, by the name of their domain."""
    flows: list[FlowOutline] = []
    application: Application = msgspec.field(default_factory=Application)
    model_calls: int = 0
    described: int = 0
    """How many nodes, and parts such as the tour, got prose that this run paid for."""
    model: str | None = None
    usage: Usage | None = None
    estimate: Estimate | None = None
    missing: list[Note] = []
    """The files, and parts such as `(tour)`, that lack a reply. The next run asks for them."""
    not_asked: list[Note] = []
    """Files that are not worth a request at this depth."""
    withheld: list[Note] = []
    """Secret files and values that were kept out of the prompts."""
    remarks: list[str] = []
    """What the model's reviewers said."""
    changes: dict[str, list[str]] = {}
    """The files that differ from the last graph's, under `newFiles`, `deletedFiles` and so on."""
    stale: int = 0
    """How many of a model's summaries describe lines that have changed since."""
    parsed: int = 0
    relinked: int = 0
    resolved_imports: int = 0
    unresolved_imports: list[Note] = []
    """Imports that point into the project but at no file."""
    orphaned_calls: list[Note] = []
    """Calls that had a target before this update, and now have none."""
    broken_links: list[Note] = []
    """A wiki's links that lead to no page or file."""
    skipped: list[Note] = []
    """What was left out, or has a node but could not be read in full."""
    ignored: int = 0
    """How many files the ignore rules left out."""
    issues: list[str] = []
    warnings: list[str] = []
    notices: list[str] = []
    cached: list[str] = []
    """The phases that were resumed from their artifacts."""
    seconds: dict[str, float] = {}
    """Wall time by phase."""

    def to_json(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)


class UnfinishedBuildError(InsightError):
    """The graph was saved, but the model failed. Running again resumes the build."""

    def __init__(
        self, message: str, report: BuildReport | None = None, *, retryable: bool = False
    ) -> None:
        super().__init__(message)
        self.report = report
        self.retryable = retryable
