"""Whether the saved graph describes today's bytes. Finding out writes nothing."""

from contextlib import suppress

import msgspec

from ..analysis._inventory.scan import take_inventory
from ..analysis._wiki.layout import find_layout
from ..storage._config import read_config
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ._answers.team import Status
from ._project import Project


class _Hashed(msgspec.Struct, rename="camel"):
    content_hash: str


class _Step(msgspec.Struct, rename="camel"):
    file_path: str = ""
    file_digest: str = ""


def status_of(project: Project) -> Status:
    output, checkout = project.output, project.checkout
    saved = Saved(output)
    meta = {key: value for key, value in (saved.meta or {}).items() if isinstance(value, str)}
    status = Status(
        state="missing",
        reason="there is no saved graph",
        root=checkout.printable_root,
        analyzed_at=meta.get("lastAnalyzedAt"),
        commit=meta.get("gitCommitHash"),
        branch=meta.get("branch"),
        auto_update=read_config(OutputFolder(checkout.output)).auto_update,
    )
    if not project.has_graph:
        return status
    inventory = take_inventory(checkout)
    now = {file.path: file.digest for file in inventory.files}
    if saved.is_wiki:
        status.kind, now = "knowledge", find_layout(checkout, inventory).digests
    elif moved := _changed_under_domains(saved, now):
        status.notices.append(
            f"Files that the domain graph's steps point into have changed: {len(moved):,}. "
            "Run `insight domain`."
        )
    then = saved_digests(saved)
    status.changed = sorted(p for p in now.keys() | then.keys() if now.get(p) != then.get(p))
    status.added, status.deleted = (
        sorted(now.keys() - then.keys()),
        sorted(then.keys() - now.keys()),
    )
    if saved.fault:
        status.state, status.reason = "damaged", saved.fault
    elif status.changed:
        status.state, status.reason = "stale", "files have changed since the build"
    else:
        status.state, status.reason = "fresh", "every file has the bytes that were analysed"
    if status.branch and status.branch != checkout.branch:
        status.notices.append(f"The graph was built on the branch {status.branch}.")
    if failure := OutputFolder(checkout.own_output).read(
        OutputFolder(checkout.own_output).hook_log
    ):
        status.notices.append(
            f"The last automatic update failed: {failure.decode(errors='replace')}"
        )
    return status


def _changed_under_domains(saved: Saved, now: dict[str, str]) -> set[str]:
    with suppress(msgspec.ValidationError):
        steps = msgspec.convert((saved.domain_graph or {}).get("nodes"), list[_Step])
        return {
            s.file_path for s in steps if not now.get(s.file_path, "").startswith(s.file_digest)
        }
    return set()


def saved_digests(saved: Saved) -> dict[str, str]:
    """The content digest of each file that the saved graph was made from."""
    digests: dict[str, str] = {}
    for path, fingerprint in (saved.fingerprints or {}).items():
        with suppress(msgspec.DecodeError):
            digests[path] = msgspec.json.decode(fingerprint, type=_Hashed).content_hash
    return digests
