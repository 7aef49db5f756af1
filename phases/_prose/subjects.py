"""Asks one subagent about many subjects, several to a request. Replies are cached one by one."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from ...llm._prompt import Prompt, quote
from ...schemas._replies import Entries, Entry
from ...storage._digests import digest_of
from .asking import Asker
from .subagents import Subagents

E = TypeVar("E", bound=Entry)

MAX_SUBJECTS = 10
MAX_CHARACTERS = 30_000


class Subject(NamedTuple):
    id: str
    digest: str
    """Of what the reply depends on, which may be less than all of the text."""
    text: str


class _Asked(NamedTuple):
    subject: Subject
    key: str

    @property
    def label(self) -> str:
        return self.subject.id


class Inquiry(Asker[_Asked, Entries[E]], Generic[E]):
    def __init__(
        self,
        agents: Subagents,
        subagent: str,
        shape: type[Entries[E]],
        entry: type[E],
        tokens_each: int,
    ) -> None:
        super().__init__(agents, subagent, shape)
        self._entry, self._tokens_each = entry, tokens_each
        self._found: dict[str, E] = {}

    def answers(self, subjects: Sequence[Subject]) -> dict[str, E]:
        """By id, for those that get one. Under a cap, the first subjects are paid for first."""
        for subject in subjects:
            if cached := self.agents.cache.get(self._cache_key(subject), str):
                with suppress(ValueError):
                    self._found[subject.id] = self._entry.model_validate_json(cached)
        # Two subjects with the same text share a cached reply, but are two items of a request.
        due = [
            _Asked(each, digest_of(self._cache_key(each), each.id))
            for each in subjects
            if each.id not in self._found
        ]
        if due:
            self.show_progress(len(due))
            self.send({f"batch {n}": each for n, each in enumerate(_packed(due), 1)})
        return self._found

    def prompt(self, items: Sequence[_Asked], halvings: int = 0) -> Prompt:
        parts = [quote(f"Id: {json.dumps(s.id, ensure_ascii=False)}\n{s.text}") for s, _ in items]
        return self.agents.prompt(self.subagent, self.shape, parts, self._tokens_each * len(items))

    def keep(self, items: Sequence[_Asked], reply: Entries[E]) -> Collection[str]:
        entries = {each.id: each for each in reply.entries}
        answered = {key: subject for subject, key in items if subject.id in entries}
        self.agents.cache.add(
            {self._cache_key(s): entries[s.id].model_dump_json() for s in answered.values()}
        )
        self._found |= {subject.id: entries[subject.id] for subject in answered.values()}
        return answered.keys()

    def _cache_key(self, subject: Subject) -> str:
        return digest_of(self.agents.recipe(self.subagent), subject.digest)


def _packed(items: Sequence[_Asked]) -> Iterator[list[_Asked]]:
    request: list[_Asked] = []
    for item in items:
        size = sum(len(each.subject.text) for each in (*request, item))
        if request and (len(request) == MAX_SUBJECTS or size > MAX_CHARACTERS):
            yield request
            request = []
        request.append(item)
    if request:
        yield request
