"""A node's accepted claims, found without decoding the snapshot, which may be very large.

The store starts each claim on a line of its own. Each one that is found is checked against its own
digest, and against the files as they are now.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import msgspec

from ..._system.files import read_source
from ...analysis._inventory import Checkout
from ...analysis._secrets import is_secret_file, redact
from ...storage._output import OutputFolder
from .._answers.parts import NodeClaim
from .._index.rows import Node
from .claims import POLICY_VERSION, Claim
from .identity import lines_of, sha256
from .location import snapshot_path

_STALE_SECTION = b'"staleClaims":['
_CLAIM_END = b'"status":"accepted"}'


def claims_of(checkout: Checkout, node: Node, analysed: str = "") -> list[NodeClaim]:
    """List a node's claims, judgements first. `analysed` is its file's digest in the graph."""
    stored = OutputFolder(checkout.output).read(snapshot_path(checkout)) if node.path else None
    if not stored:
        return []

    @cache
    def read(path: str) -> bytes | None:
        with suppress(OSError):
            return None if is_secret_file(path) else read_source(checkout.root, path)

    @cache
    def is_as_recorded(path: str) -> bool:
        data = read(path)
        start = b'%s"contentIdentity":"%s"' % (_line_start(path), sha256(data or b"").encode())
        return data is not None and start in stored

    data = read(node.path)
    digest, lines = ("", []) if data is None else (sha256(data), lines_of(data))
    found = []
    for claim, is_retired in _stored_claims(stored, node.path):
        span = (claim.source_range.start_line, claim.source_range.end_line)
        is_same = claim.source_content_digest == digest
        now = span if is_same or not claim.is_judgement else claim.find_lines_in(lines)
        in_graph = span if claim.source_content_digest == analysed else now or span
        if not _is_about(claim, in_graph, node):
            continue
        if not is_same:
            reason = "its lines have changed" if now is None else "its file has changed"
        elif edited := [path for path in claim.depends_on if not is_as_recorded(path)]:
            reason = f"{edited[0]} has changed"
        elif is_retired or claim.policy_version != POLICY_VERSION:
            reason = "something that it rests on has changed"
        else:
            reason = ""
        shown = NodeClaim(
            claim_id=claim.claim_id,
            type=claim.type,
            statement=redact(claim.statement)[0],
            authority=claim.authority,
            lens_id=claim.lens_id,
            line_range=now or span,
            freshness="stale" if reason else "fresh",
            stale_because=reason,
        )
        found.append((not claim.is_judgement, shown.line_range, len(found), shown))
    return [shown for *_, shown in sorted(found)]


def _line_start(path: str) -> bytes:
    return b'\n{"path":%s,' % msgspec.json.encode(path)


def _stored_claims(stored: bytes, path: str) -> Iterator[tuple[Claim, bool]]:
    stale_from = stored.rfind(_STALE_SECTION)
    opening = _line_start(path) + b'"type":'
    start = stored.find(opening)
    while start >= 0 and (end := stored.find(_CLAIM_END, start)) >= 0:
        with suppress(ValueError, RecursionError):
            claim = msgspec.json.decode(stored[start : end + len(_CLAIM_END)], type=Claim)
            if claim.identity() == (claim.claim_digest, claim.claim_id):
                yield claim, start > stale_from
        start = stored.find(opening, end)


def _is_about(claim: Claim, lines: tuple[int, int], node: Node) -> bool:
    if node.is_file or not node.first:
        return True
    if claim.is_judgement:
        return lines[0] <= node.last and node.first <= lines[1]
    key = node.id.removeprefix(f"{node.type}:{node.path}:")
    return claim.type != "import" and claim.statement.endswith(f" `{key}`.")
