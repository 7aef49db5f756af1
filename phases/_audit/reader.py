"""Asks the model about files, checks its quotes, and keeps each reply for as long as it holds.

A reply is kept by the content of its file and of the files that this uses directly. A file further
from a change is in the plan, but would be shown just as before, so it is not paid for again.
"""

import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ...knowledge._snapshots.findings import Finding
from ...knowledge._snapshots.judgements import Judgement
from ...knowledge._snapshots.plans import Plan
from ...knowledge._snapshots.scan import ProjectScan
from ...llm._errors import DryRunError, EndpointError, OverBudgetError
from ...llm._prompt import Prompt, quote
from ...schemas._audit_reply import AuditReply, FindingReply
from ...schemas.build import Note
from ...storage._digests import digest_of
from .._prose.annotations import MAX_NAME_CHARACTERS, tidy
from .._prose.asking import Asker
from .._prose.requests import MAX_CHARACTERS
from .._prose.subagents import Subagents
from .parts import MAX_PART_CHARACTERS, Part, Parts

NAME = "auditor"
_THEMES_SHOWN = 30
_REPLY_TOKENS, _CHARACTERS_PER_REPLY_TOKEN = 400, 50


class _Asked(NamedTuple):
    part: Part
    key: str

    @property
    def label(self) -> str:
        return self.part.path


Requests = dict[str, list[_Asked]]


class Answer(Struct):
    """What the model said about one part, and the digests of the other files that it named."""

    judgements: list[Judgement] = []
    rests_on: dict[str, str] = {}


class Reader(Asker[_Asked, AuditReply]):
    def __init__(
        self,
        agents: Subagents,
        recipe: str,
        scan: ProjectScan,
        plan: Plan,
        known: Sequence[Finding],
    ) -> None:
        super().__init__(agents, NAME, AuditReply)
        self._recipe, self._scan, self._lens = recipe, scan, plan.lens
        room = agents.characters_in_a_part(MAX_PART_CHARACTERS)
        self.parts = Parts(scan, set(plan.delta.modified), room)
        self._uses = scan.graph.uses()
        self._earlier: dict[str, list[str]] = {}
        for each in known:
            self._earlier.setdefault(each.path, []).append(f"- {each.title}: {each.statement}")
        self._themes = dict.fromkeys(each.theme for each in known)
        self._answers: dict[str, dict[int, Answer | None]] = {}
        self._noting = threading.Lock()
        self.sent: set[str] = set()
        self.recalled: set[str] = set()
        self.rejected: list[Note] = []
        self.put_off: set[str] = set()
        """Files that the cap or the endpoint stopped, so that their batch must wait."""

    def requests(self, name: str, paths: Iterable[str]) -> Requests:
        """Pack into requests the parts of these files that have no reply yet."""
        packed: list[list[_Asked]] = []
        room = 0
        for part in (part for path in paths for part in self.parts.of(path)):
            answer = self._answers.setdefault(part.path, {})[part.first] = self._recall(part)
            if answer is not None:
                self.recalled.add(part.path)
                continue
            if part.size > room:
                packed.append([])
                room = MAX_CHARACTERS
            packed[-1].append(_Asked(part, self._key(part)))
            room -= part.size
        many = len(packed) > 1
        return {f"{name}, part {n}" if many else name: each for n, each in enumerate(packed, 1)}

    def is_read(self, path: str) -> bool:
        return None not in self._answers.get(path, {}).values()

    def judgements(self, paths: Iterable[str]) -> Iterator[Judgement]:
        for path in paths:
            seen: set[tuple[int, int]] = set()
            for answer in filter(None, self._answers.get(path, {}).values()):
                # Parts overlap, so two of them may report the same lines.
                yield from (j for j in answer.judgements if (j.start_line, j.end_line) not in seen)
                seen.update((j.start_line, j.end_line) for j in answer.judgements)

    def _key(self, part: Part) -> str:
        digests = [(p, self._scan.digests[p]) for p in (part.path, *self._uses.get(part.path, ()))]
        asked = (self._recipe, self._lens.question_fingerprint)
        return digest_of(asked, digests, part.first, part.last)[:32]

    def _recall(self, part: Part) -> Answer | None:
        answer = self.agents.cache.get(self._key(part), Answer)
        return answer if answer and answer.rests_on.items() <= self._scan.digests.items() else None

    def prompt(self, items: Sequence[_Asked], halvings: int = 0) -> Prompt:
        request = [each.part for each in items]
        with self._noting:
            themes = "; ".join(list(filter(None, self._themes))[:_THEMES_SHOWN])
            files = [self.parts.show(each, self._earlier.get(each.path, [])) for each in request]
        # The question is the user's own. Themes are a model's words about the project.
        blocks = [f"Question: {self._lens.question}\n"]
        blocks += [quote(f"Themes so far: {themes}")] if themes else []
        size = sum(each.size for each in request)
        expected = _REPLY_TOKENS + size // _CHARACTERS_PER_REPLY_TOKEN
        return self.agents.prompt(NAME, AuditReply, [*blocks, *files], expected)

    def give_up(self, items: Sequence[_Asked], error: Exception) -> None:
        super().give_up(items, error)
        paths = {each.part.path for each in items}
        if isinstance(error, DryRunError):
            self.sent |= paths
        elif isinstance(error, OverBudgetError | EndpointError):
            self.put_off |= paths

    def keep(self, items: Sequence[_Asked], reply: AuditReply) -> Collection[str]:
        request = [each.part for each in items]
        answers = {(each.path, each.first): Answer() for each in request}
        digests, rejected = self._scan.digests, []
        for said in reply.findings:
            found = _place(said, request) if said else "a finding lacked a field that is needed"
            if isinstance(found, str):
                rejected.append(Note(tidy(said.path) if said else request[0].path, found))
                continue
            part, (first, last) = found
            others = {path: digests[path] for path in said.dependsOn if path in digests}
            answer = answers[part.path, part.first]
            answer.rests_on |= others
            answer.judgements.append(
                Judgement(
                    path=part.path,
                    content_digest=digests[part.path],
                    start_line=first,
                    end_line=last,
                    statement=tidy(said.statement),
                    priority=said.priority,
                    title=tidy(said.title, MAX_NAME_CHARACTERS),
                    theme=tidy(said.theme, MAX_NAME_CHARACTERS),
                    depends_on=sorted(others),
                )
            )
        self.agents.cache.add({key: answers[part.path, part.first] for part, key in items})
        with self._noting:
            self.rejected += rejected
            for (path, first), answer in answers.items():
                self.sent.add(path)
                self._answers[path][first] = answer
                self._themes |= dict.fromkeys(each.theme for each in answer.judgements)
        return [each.key for each in items]


def _place(said: FindingReply, request: list[Part]) -> tuple[Part, tuple[int, int]] | str:
    """Where the quoted lines are, or why the finding is rejected.

    Models miscount lines, so a quote that is in one place only is taken to be about that place.
    """
    name = f"{tidy(said.title, MAX_NAME_CHARACTERS)!r}"
    parts = [each for each in request if each.path == said.path]
    if not parts:
        return f"{name} is about a file that was not shown"
    if not tidy(said.statement):
        return f"{name} says nothing"
    places = {lines: part for part in parts for lines in part.find(said.quote)}
    meant = [lines for lines in places if lines[0] == said.startLine] or list(places)
    if len(meant) == 1:
        return places[meant[0]], meant[0]
    return f"{name} quotes lines that are not {f'at line {said.startLine}' if meant else 'there'}"
