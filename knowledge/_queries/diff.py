"""What has changed since a commit, what that affects, and the overlay that shows it."""

from datetime import UTC, datetime

import msgspec

from ...analysis._inventory import classify
from ...analysis._languages import language_named, package_for
from ...schemas._errors import InsightError
from ...schemas._vocabulary import EDGE_WEIGHTS, GRAPH_VERSION
from ...storage._atomic import write_atomic
from .._answers.answers import Diff
from .._answers.parts import Change
from .._index.reader import Site
from .context import Context
from .impact import Selection
from .reach import Reach
from .revisions import changes_since

OVERLAY_NAME = "diff-overlay.json"
_REVIEW_ENTRIES = 10


def diff(
    context: Context, revision: str, for_pytest: bool, for_review: bool, limit: int | None
) -> Diff:
    commit, by_file = changes_since(context.project.checkout, revision, context.notices)
    purposes = context.index.purposes
    changes = sorted(
        (change for changed in by_file.values() for change in changed),
        key=lambda each: purposes.get(each.file_path or "", "source") != "source",
    )
    reach, lost = reach_of(context, changes)
    affected = [each for each in reach.reached() if each.purpose != "test"]
    selection = Selection(context, reach, None)
    _write_overlay(context, revision, list(by_file))

    def make(most: int) -> Diff:
        return Diff(
            revision=revision,
            commit=commit,
            file_total=len(by_file),
            files=list(by_file)[:most],
            changed_total=len(changes),
            changed=changes[:most],
            affected_total=len(affected),
            affected=[reach.shown(each) for each in affected[: most if limit else most // 2 + 1]],
            tests=selection.shown(most if limit else most // 2 + 1, limit is None),
        )

    arguments = selection.arguments() if for_pytest else None
    found = None
    if for_review:
        from .review import review

        found = review(context, changes, list(by_file), reach, lost, limit or _REVIEW_ENTRIES)
    answer = context.bounded(make, limit)
    answer.review = found
    answer.tests.pytest_arguments = arguments
    return answer


def reach_of(context: Context, changes: list[Change]) -> tuple[Reach, list[tuple[Site, Change]]]:
    """The walk back from the changes, and the uses that have a removed symbol's name."""
    index = context.index
    known = {id: node.key for id, node in index.find({each.id for each in changes}).items()}
    starts, unknown = set(known.values()), [each for each in changes if each.id not in known]
    if new := sum(each.status != "removed" for each in unknown):
        context.notices.append(
            f"{new:,} of the changed symbols are not in the graph. "
            "Run `insight build` to see what they affect."
        )
    gone = [each for each in unknown if each.status == "removed"]
    # A constructor runs by its class's name. Its own is that of every other class's too.
    classes = [
        f"class:{e.file_path}:{e.name.rpartition('.')[0]}" for e in gone if _is_constructor(e)
    ]
    # A graph that was built after a removal has only the uses that it left without a target.
    removed = {e.name.rpartition(".")[2]: e for e in gone if not _is_constructor(e)}
    uses = index.unresolved_uses(removed)
    users = index.find({each.source for each in uses})
    sites = {*index.sites_named(removed), *((e.name, users[e.source].key, e.line) for e in uses)}
    reach = Reach(context, starts | {node.key for node in index.with_ids(classes)})
    lost = [(site, removed[site[0]]) for site in sorted(sites)]
    reach.follow(lost)
    return reach, lost


def _is_constructor(change: Change) -> bool:
    owner, _, name = change.name.rpartition(".")
    package = package_for(classify(change.file_path or "").language)
    return bool(owner and package and name in language_named(package).constructors)


def _write_overlay(context: Context, revision: str, paths: list[str]) -> None:
    index, output = context.index, context.project.output
    changed = {node.key: node for node in index.in_files(paths)}
    changed |= index.nodes(each.target for each in index.links_from(changed, "contains"))
    edges = index.links_to(changed, *EDGE_WEIGHTS) + index.links_from(changed, *EDGE_WEIGHTS)
    near = index.nodes({key for e in edges for key in (e.source, e.target)} - changed.keys())
    overlay = {
        "version": GRAPH_VERSION,
        "baseBranch": revision,
        "generatedAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "changedFiles": paths,
        "changedNodeIds": sorted(node.id for node in changed.values()),
        "affectedNodeIds": sorted(node.id for node in near.values()),
    }
    try:
        output.prepare()
        encoded = msgspec.json.format(msgspec.json.encode(overlay)) + b"\n"
        write_atomic(output.path / OVERLAY_NAME, encoded, durable=False)
    except InsightError as error:
        context.notices.append(f"{OVERLAY_NAME} was not written. {error}")
