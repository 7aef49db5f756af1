"""What a build's subagents share: the model, their templates, the cache and the list of gaps."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import asdict
from pydantic import BaseModel

from ...llm._batches import Batches
from ...llm._budget import OVER_BUDGET
from ...llm._cache import ReplyCache
from ...llm._errors import DryRunError, EndpointError
from ...llm._model import Model
from ...llm._parsing import Shape
from ...llm._prompt import Prompt, likely_tokens, user_message
from ...prompts._templates import system_prompt, system_prompt_for
from ...schemas.build import Estimate, Note, ShownPrompt, UnfinishedBuildError
from ...storage._digests import digest_of
from .._engine import Job
from .._run import Run

RECIPE_LENGTH = 8
# Of the room that it has. A model decides how much to think, so this is an assumption.
_LIKELY_THINKING = 0.25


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
            batch=options.batch,
            unattended=True,
            shared_slot=run.engine.model_slot,
        )
        self.batches = Batches(
            self.model, run.output, lambda id: run.progress(f"waiting for batch {id}", 0, 0)
        )
        self._likely_thinking = round(_LIKELY_THINKING * self.model.room_to_think)
        self.settings = digest_of(self.model.name, options.depth, run.language)[:RECIPE_LENGTH]
        self.described = 0
        """How many nodes and parts have got prose that this run paid for."""
        self.missing: dict[str, str] = {}
        self.withheld: dict[str, str] = {}
        self._prompts: list[ShownPrompt] = []

    @property
    def cache(self) -> ReplyCache:
        return self._cache()

    def recipe(self, subagent: str) -> str:
        """Names all that a reply depends on, besides the project."""
        template = system_prompt(subagent, self.run.language)
        return digest_of(self.settings, template)[:RECIPE_LENGTH]

    def characters_in_a_part(self, usual: int) -> int:
        """How much of a long text to show at once: `usual`, or less for a small context."""
        # A character for each token leaves over half of the context for all the rest.
        return min(usual, self.model.settings.request_tokens or usual)

    def prompt(
        self, subagent: str, shape: type[BaseModel], parts: Sequence[str], expected: int
    ) -> Prompt:
        system = system_prompt_for(subagent, self.run.language, shape)
        most, likely = 2 * expected + self.model.room_to_think, expected + self._likely_thinking
        return Prompt(system, [user_message(parts)], most, likely, shape)

    def ask(self, subagent: str, prompt: Prompt, shape: type[Shape]) -> Shape:
        try:
            return self.model.ask(prompt, shape)
        except DryRunError:
            if self.run.options.show_prompts:
                self._prompts.append(ShownPrompt(subagent, prompt.system, prompt.text))
            raise

    def dispatch(self, subagent: str, jobs: Mapping[str, Job]) -> None:
        self.run.model_jobs += len(jobs)
        # A dry run must come out the same each time, and a halted model refuses at once.
        if self.run.options.dry_run or self.model.is_halted:
            for job in jobs.values():
                job()
            return
        try:
            self.run.engine.run_jobs(subagent.replace("_", "-"), jobs)
        except BaseException:
            self.model.halt(EndpointError("The run was stopped.", retryable=True))
            raise

    def miss(self, what: str, error: Exception) -> None:
        if not isinstance(error, DryRunError):
            reason = "the endpoint failed" if isinstance(error, EndpointError) else str(error)
            self.missing.setdefault(what, reason)

    def fault(self) -> EndpointError | None:
        """Why the run has to fail: the model did, or was asked and gave nothing of use."""
        model = self.model
        asked = 0 if self.run.options.dry_run else model.budget.usage.requests
        if model.failure or self.described or not (asked and self.missing):
            return model.failure
        reasons = [reason for reason, _ in Counter(self.missing.values()).most_common(2)]
        is_capped = OVER_BUDGET in reasons
        advice = "Raise --max-tokens, or lower the effort." if is_capped else "Try another --model."
        return EndpointError(
            f"{model.name} was asked, and gave nothing usable ({'; '.join(reasons)}). {advice}"
        )

    def failure(self) -> UnfinishedBuildError | None:
        """What to raise once the graph is saved, if there is a fault."""
        if not (fault := self.fault()):
            return None
        return UnfinishedBuildError(
            f"{fault} The graph was saved without {len(self.missing):,} of the model's "
            "replies; running the build again asks only for those.",
            self.run.report,
            retryable=fault.retryable,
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
            report.estimate = Estimate(
                **asdict(usage),
                source_tokens=source,
                prompts=self._prompts,
                thinking_tokens=usage.requests * self._likely_thinking,
            )
        else:
            report.usage, report.model_calls = usage, usage.requests
            report.described = self.described
