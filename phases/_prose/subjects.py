"""Asks one subagent about many subjects, several to a request. Replies are cached one by one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from ...llm._errors import CutOffError, EndpointError, NoReplyError, OverBudgetError, TooLargeError
from ...llm._prompt import quote
from ...schemas._replies import Entries, Entry
from ...storage._digests import digest_of
from .overviews import LONGER_REPLY
from .subagents import Subagents

E = TypeVar("E", bound=Entry)

MAX_SUBJECTS = 10
MAX_CHARACTERS = 30_000


class Subject(NamedTuple):
    id: str
    digest: str
    """Of what the reply depends on, which may be less than all of the text."""
    text: str


@dataclass(frozen=True)
class Inquiry(Generic[E]):
    agents: Subagents
    subagent: str
    shape: type[Entries[E]]
    entry: type[E]
    tokens_each: int

    def answers(self, subjects: Sequence[Subject]) -> dict[str, E]:
        """By id, for those that get one. Under a cap, the first subjects are paid for first."""
        found: dict[str, E] = {}
        for subject in subjects:
            if cached := self.agents.cache.get(self._key(subject), str):
                with suppress(ValueError):
                    found[subject.id] = self.entry.model_validate_json(cached)
        requests = _packed([each for each in subjects if each.id not in found])
        jobs = {f"batch {n}": partial(self._ask, each) for n, each in enumerate(requests, 1)}
        for replies in self.agents.dispatch(self.subagent, jobs) if jobs else ():
            found |= replies
        return found

    def _ask(self, request: list[Subject], longer: int = 1) -> dict[str, E]:
        agents = self.agents
        parts = [quote(f"Id: {json.dumps(s.id, ensure_ascii=False)}\n{s.text}") for s in request]
        prompt = agents.prompt(self.subagent, self.shape, parts, self.tokens_each * len(request))
        try:
            prompt = replace(prompt, max_tokens=longer * prompt.max_tokens)
            replies = {
                each.id: each for each in agents.ask(self.subagent, prompt, self.shape).entries
            }
            problem: Exception = NoReplyError("the reply left it out")
        except (NoReplyError, EndpointError) as error:
            if isinstance(error, TooLargeError | OverBudgetError) and (half := len(request) // 2):
                return self._ask(request[:half]) | self._ask(request[half:])
            if isinstance(error, CutOffError) and longer == 1:
                return self._ask(request, LONGER_REPLY)
            replies, problem = {}, error
        answered = [each for each in request if each.id in replies]
        if answered:
            agents.cache.add({self._key(s): replies[s.id].model_dump_json() for s in answered})
        for subject in request:
            if subject.id not in replies:
                agents.miss(subject.id, problem)
        return {each.id: replies[each.id] for each in answered}

    def _key(self, subject: Subject) -> str:
        return digest_of(self.agents.recipe(self.subagent), subject.digest)


def _packed(subjects: Sequence[Subject]) -> Iterator[list[Subject]]:
    request: list[Subject] = []
    for subject in subjects:
        size = sum(len(each.text) for each in (*request, subject))
        if request and (len(request) == MAX_SUBJECTS or size > MAX_CHARACTERS):
            yield request
            request = []
        request.append(subject)
    if request:
        yield request
