"""Turns a reader's statements about lines into claims and findings, with their digests."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from ...analysis._secrets import redact
from .checking import check_claim, refusal
from .claims import SEMANTIC, CamelStruct, Claim, JudgementType, Lens, Source
from .findings import Finding, Priority
from .identity import ID_DIGITS, identity_of, range_identity
from .scan import ProjectScan
from .snapshot import Snapshot


class Judgement(CamelStruct, kw_only=True, forbid_unknown_fields=True):
    """A statement about some lines. One with a priority is also a finding."""

    path: str
    content_digest: Annotated[str, Meta(description="The SHA-256 of the file as you read it.")]
    start_line: int
    end_line: int
    statement: str
    type: JudgementType = "risk"
    priority: Priority | None = None
    title: Annotated[str, Meta(max_length=200)] = ""
    theme: Annotated[str, Meta(max_length=200)] = ""
    depends_on: Annotated[list[str], Meta(description="Other files that it rests on.")] = []


class ClaimMaker:
    """Turns one lens's judgements into claims and findings.

    A finding takes the id of an earlier one about the same lines, however it is worded now.
    """

    def __init__(self, scan: ProjectScan, snapshot: Snapshot | None, lens: Lens) -> None:
        self._scan, self._snapshot, self._lens = scan, snapshot, lens

    def judge(
        self, judgements: Iterable[Judgement], renamed: dict[str, str]
    ) -> tuple[list[Claim], list[Finding]]:
        by_path: dict[str, list[Judgement]] = {}
        for each in judgements:
            by_path.setdefault(each.path, []).append(each)
        earlier = self._earlier(renamed) if by_path else {}
        claims, findings = [], []
        for path, given in by_path.items():
            source = self._scan.source(path)
            # The same words about the same lines are one claim.
            made = {claim.claim_id: (claim, j) for j in given if (claim := self._claim(source, j))}
            claims += [claim for claim, _ in made.values()]
            found = [_finding(claim, j, j.priority) for claim, j in made.values() if j.priority]
            self._name(found, earlier.get(path, []), source)
            findings += found
        return claims, findings

    def _claim(self, source: Source, given: Judgement) -> Claim:
        if given.content_digest != source.digest:
            raise refusal("candidate-content-mismatch", source.path, "you read other content")
        first, last = given.start_line, given.end_line
        # A statement about a call rests on what is called, whether or not its author says so.
        linked = {
            link.target.path
            for link in self._scan.analysis.links(source.path).links
            if any(first <= line <= last for line in link.lines)
        }
        depends_on = sorted({*given.depends_on, *linked} - {source.path})
        statement = redact(given.statement.strip())[0]
        claim = source.claim(self._lens, SEMANTIC, given.type, statement, (first, last), depends_on)
        check_claim(self._scan, source, claim, self._lens)
        return claim

    def _earlier(self, renamed: dict[str, str]) -> dict[str, list[tuple[Finding, Claim]]]:
        snapshot = self._snapshot
        known = snapshot and snapshot.lens(self._lens.lens_id)
        if not (snapshot and known):
            return {}
        stored = [*snapshot.stale_claims, *(c for r in snapshot.records for c in r.judgements)]
        claims = {claim.claim_id: claim for claim in stored}
        found: dict[str, list[tuple[Finding, Claim]]] = {}
        for each in known.finding_anchors:
            if each.state != "gone" and each.claim_id in claims:
                path = renamed.get(each.path, each.path)
                found.setdefault(path, []).append((each, claims[each.claim_id]))
        return found

    def _name(
        self, findings: list[Finding], earlier: list[tuple[Finding, Claim]], source: Source
    ) -> None:
        places = [(old, claim.find_lines_in(source.lines)) for old, claim in earlier]
        pairs = sorted(
            (-similarity, n, old.finding_id)
            for n, new in enumerate(findings)
            for old, place in places
            if (similarity := _similarity(new, old, place))
        )
        taken: set[str] = set()
        for _, n, id in pairs:
            if not findings[n].finding_id and id not in taken:
                findings[n].finding_id = id
                taken.add(id)
        taken.update(old.finding_id for old, _ in earlier)
        for new in findings:
            lines = range_identity(source.lines, *(new.line_range or (1, 1)))
            seed = identity_of((self._lens.lens_id, new.path, lines))
            while not new.finding_id:
                if (id := f"finding-{seed[: ID_DIGITS // 2]}") not in taken:
                    new.finding_id = id
                    taken.add(id)
                seed = identity_of(seed)


def _finding(claim: Claim, given: Judgement, priority: Priority) -> Finding:
    title, theme = (" ".join(redact(text)[0].split()) for text in (given.title, given.theme))
    return Finding(
        finding_id="",
        priority=priority,
        title=title,
        statement=claim.statement,
        theme=theme,
        path=claim.path,
        line_range=(given.start_line, given.end_line),
        claim_id=claim.claim_id,
    )


def _similarity(new: Finding, old: Finding, place: tuple[int, int] | None) -> int:
    """Score how alike two findings are, from 0. `place` is where the old one's lines are now."""
    first, last = new.line_range or (0, 0)
    same_words = (new.title or new.statement) == (old.title or old.statement)
    if place is None:
        return same_words
    overlaps = first <= place[1] and place[0] <= last
    return overlaps * (2 + (place == new.line_range) + same_words)
