"""What a build's subagents share: the model, their templates, the cache and the list of gaps."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import asdict
from pydantic import BaseModel

from ...llm._cache import ReplyCache
from ...llm._errors import EndpointError, RehearsedError
from ...llm._model import Model
from ...llm._parsing import Shape
from ...llm._prompt import Prompt, likely_tokens, user_message
from ...prompts._templates import system_prompt
from ...schemas.build import Estimate, Note, ShownPrompt, UnfinishedBuildError
from ...storage._digests import digest_of
from .._run import Run

T = TypeVar("T")

RECIPE_LENGTH = 8
# Thinking counts towards a reply's limit. Under a cap that limit is set aside, so it is tighter.
_HEADROOM, _CAPPED_HEADROOM = 2048, 200


class Subagents:
    def __init__(self, run: Run, cache: Callable[[], ReplyCache]) -> None:
        options = run.options
        self.run = run
        self._cache = cache
        self.model = Model(
            consent=options.llm,
            name=options.model,
            max_tokens=options.max_tokens,
            dry_run=options.dry_run,
            shared_slot=run.shared_slot,
        )
        self.settings = digest_of(self.model.name, options.depth, run.language)[:RECIPE_LENGTH]
        self.missing: dict[str, str] = {}
        self.withheld: dict[str, str] = {}
        self.needed_replies = False
        """Whether the current phase has wanted a reply that it did not have."""
        self._prompts: list[ShownPrompt] = []

    @property
    def cache(self) -> ReplyCache:
        return self._cache()

    def recipe(self, subagent: str) -> str:
        """Names all that a reply depends on, besides the project."""
        template = system_prompt(subagent, self.run.language)
        return digest_of(self.settings, template)[:RECIPE_LENGTH]

    def prompt(
        self, subagent: str, shape: type[BaseModel], parts: Sequence[str], expected: int
    ) -> Prompt:
        headroom = _HEADROOM if self.run.options.max_tokens is None else _CAPPED_HEADROOM
        system = system_prompt(subagent, self.run.language)
        return Prompt(system, [user_message(parts)], 2 * expected + headroom, expected, shape)

    def ask(self, subagent: str, prompt: Prompt, shape: type[Shape]) -> Shape:
        try:
            return self.model.ask(prompt, shape)
        except RehearsedError:
            if self.run.options.show_prompts:
                self._prompts.append(ShownPrompt(subagent, prompt.system, prompt.text))
            raise

    def dispatch(self, subagent: str, jobs: Mapping[str, Callable[[], T]]) -> list[T]:
        self.needed_replies = True
        # A dry run must come out the same each time, and a halted model refuses at once.
        if self.run.options.dry_run or self.model.is_halted:
            return [job() for job in jobs.values()]
        return self.run.dispatch(subagent.replace("_", "-"), jobs)

    def miss(self, what: str, error: Exception) -> None:
        if not isinstance(error, RehearsedError):
            reason = "the endpoint failed" if isinstance(error, EndpointError) else str(error)
            self.missing.setdefault(what, reason)

    def failure(self) -> UnfinishedBuildError | None:
        """What to raise once the graph is saved, if the endpoint has failed."""
        if not (reason := self.model.failure):
            return None
        return UnfinishedBuildError(
            f"{reason} The graph was saved without {len(self.missing):,} of the model's "
            "replies; running the build again asks only for those.",
            self.run.report,
        )

    def close(self) -> None:
        """Put what was spent, missed and withheld in the report."""
        run, usage = self.run, self.model.budget.usage
        report = run.report
        self.model.close()
        report.model = self.model.name
        report.missing = sorted(Note(*each) for each in self.missing.items())
        secret_files = [each.path for each in report.skipped if "secret" in each.reason]
        withheld = dict.fromkeys(secret_files, "a secret file") | self.withheld
        report.withheld = sorted(Note(*each) for each in withheld.items())
        if run.options.dry_run:
            source = likely_tokens(sum(file.size for file in run.inventory.files))
            report.estimate = Estimate(**asdict(usage), source_tokens=source, prompts=self._prompts)
        else:
            report.usage, report.model_calls = usage, usage.requests
