"""What the reviewer of a change should look at first."""

import math
import os
from typing import NamedTuple

from ...analysis._application.homes import Homes
from ...schemas._errors import InsightError
from .._answers.parts import Change, Violation
from .._answers.review import Caller, Review, Risk
from .._index.reader import Site
from .._index.rows import Node
from .check import check
from .context import Context, symbol
from .export import mermaid_of
from .fixtures import is_runnable
from .inventory import services
from .reach import Reach
from .settings import SETTINGS_NAME
from .uses import same_family

_MOST_TRACED = 60
_BOXES = 12
_TABLE_LINKS = ("reads_from", "writes_to", "defines_schema", "migrates")
_ALL = 1_000_000


class _Traced(NamedTuple):
    """One change, and the walk back from it alone."""

    risk: Risk
    reach: Reach


def review(
    context: Context,
    changes: list[Change],
    paths: list[str],
    reach: Reach,
    lost: list[tuple[Site, Change]],
    most: int,
) -> Review:
    """`reach` is the walk back from all changes, and `lost` the uses of removed symbols' names."""
    nodes = context.index.find({each.id for each in changes})
    reached = [each for each in reach.reached() if each.key not in reach.inferred]
    touched = [each for each in [*nodes.values(), *reached] if each.purpose != "test"]
    traced = _trace(context, changes, nodes)
    risks = [each.risk for each in traced]
    untested = [each for each in risks if each.is_untested]
    broken = _lost_uses(context, lost) + _unedited_callers(context, changes, nodes)
    routes = sorted({each.name for each in touched if each.type == "endpoint"})
    routes += [f"{e.name} (removed)" for e in changes if _is_lost_route(e)]
    tables, service_names = _tables(context, list(nodes.values())), _services(context, touched)
    violations = _violations(context, paths)
    return Review(
        risk_total=len(risks),
        risks=risks[:most],
        broken_total=len(broken),
        broken=broken[:most],
        route_total=len(routes),
        routes=routes[:most],
        table_total=len(tables),
        tables=tables[:most],
        service_total=len(service_names),
        services=service_names[:most],
        untested_total=len(untested),
        untested=untested[:most],
        violation_total=len(violations),
        violations=violations[:most],
        diagram=_diagram(context, traced),
    )


def _is_lost_route(change: Change) -> bool:
    return change.type == "endpoint" and change.status == "removed"


def _trace(context: Context, changes: list[Change], nodes: dict[str, Node]) -> list[_Traced]:
    """The changes to source code that the graph has, riskiest first."""
    index = context.index
    chosen = [
        (change, node)
        for change in changes
        if (node := nodes.get(change.id)) and node.purpose == "source" and not node.is_test
        # What is in a new file or class is listed for itself.
        if not (change.status == "added" and (node.is_file or node.type == "class"))
    ]
    if len(chosen) > _MOST_TRACED:
        context.notices.append(
            f"Of {len(chosen):,} changes to source code, only the {_MOST_TRACED} most used were "
            "ranked and checked for tests."
        )
        uses = index.use_counts(node.key for _, node in chosen)
        chosen = sorted(chosen, key=lambda each: -uses.get(each[1].key, 0))[:_MOST_TRACED]
    traced = [_trace_one(context, change, node) for change, node in chosen]
    return sorted(traced, key=lambda each: -_score(each.risk))


def _trace_one(context: Context, change: Change, node: Node) -> _Traced:
    reach = Reach(context, [node.key])
    reach.follow()
    dependants = [each for each in reach.reached() if each.purpose != "test" and not each.is_test]
    if not any(map(is_runnable, reach.reached())):
        reach.infer()
    # A class or a file changes in its own lines, which run whenever it is loaded.
    is_run = node.type == "function" and change.status != "removed"
    risk = symbol(
        node,
        Risk,
        brief=True,
        status=change.status,
        has_new_signature=change.has_new_signature,
        dependant_total=len(dependants),
        route_total=sum(each.type == "endpoint" for each in dependants),
        is_untested=is_run and not any(map(is_runnable, reach.reached())),
    )
    return _Traced(risk, reach)


def _score(risk: Risk) -> float:
    spread = math.log2(2 + risk.dependant_total + 2 * risk.route_total)
    is_breaking = risk.has_new_signature or risk.status == "removed"
    weight = 2 if is_breaking else 0.5 if risk.status == "added" else 1
    return spread * weight * (1.5 if risk.is_untested else 1)


def _lost_uses(context: Context, lost: list[tuple[Site, Change]]) -> list[Caller]:
    users = context.index.nodes(source for (_, source, _), _ in lost)
    return [
        Caller(
            name=user.qualified, at=f"{user.path}:{line}", reason=f"may use the removed {gone.name}"
        )
        for (_, source, line), gone in sorted(lost, key=lambda each: users[each[0][1]].place)
        if gone.type != "file" and same_family((user := users[source]).path, gone.file_path or "")
    ]


def _unedited_callers(
    context: Context, changes: list[Change], nodes: dict[str, Node]
) -> list[Caller]:
    """Those of what has a new signature, or has been removed since the build."""
    index, edited, found = context.index, {each.id for each in changes}, []
    targets = {
        nodes[each.id].key: each
        for each in changes
        if each.id in nodes and (each.has_new_signature or each.status == "removed")
    }
    links = index.links_to(targets, "calls", "inherits", "implements", "overrides")
    callers = index.nodes(each.source for each in links)
    for link in sorted(links, key=lambda e: (callers[e.source].place, targets[e.target].id)):
        caller, target = callers[link.source], targets[link.target]
        if caller.id not in edited:
            reason = (
                f"{link.kind} the removed {target.name}"
                if target.status == "removed"
                else f"{link.kind} {target.name}, whose signature changed, and was not edited"
            )
            at = f"{link.path}:{min(link.lines)}" if link.lines else caller.path
            found.append(Caller(name=caller.qualified, at=at, reason=reason))
    return found


def _tables(context: Context, changed: list[Node]) -> list[str]:
    """Those that were changed, and those that the changed code itself defines, reads or writes."""
    index = context.index
    own = [each for each in changed if each.purpose != "test"]
    links = index.links_from((each.key for each in own), *_TABLE_LINKS)
    used = index.nodes(each.target for each in links).values()
    return sorted({e.name for e in [*own, *used] if e.type == "table" and not e.is_file})


def _services(context: Context, touched: list[Node]) -> list[str]:
    homes = Homes(context.index.purposes)
    affected = {homes.of(each.path) for each in touched if each.purpose == "source"}
    recipes = {*homes.manifests.values(), *homes.recipes.values()}
    coded = (each for each in services(context) if each.file_path in recipes)
    return sorted({each.name for each in coded if homes.of(each.file_path) in affected})


def _violations(context: Context, paths: list[str]) -> list[Violation]:
    """Those that the baseline does not excuse, with those that pass a changed file first."""
    if not os.path.lexists(context.project.root / SETTINGS_NAME):
        return []
    try:
        found = check(context, True, _ALL).violations
    except InsightError as error:
        context.notices.append(f"The rules were not checked. {error}")
        return []
    changed = set(paths)
    return sorted(
        found, key=lambda e: changed.isdisjoint([e.file_path, *(s.file_path for s in e.chain)])
    )


def _diagram(context: Context, traced: list[_Traced]) -> str:
    """The riskiest changes, and the nearest of what depends on them."""
    ranked = [
        (depth, rank, node.place, node)
        for rank, (_, reach) in enumerate([e for e in traced if e.risk.dependant_total][:3])
        for key, node in reach.nodes.items()
        if node.is_in_graph and node.purpose != "test" and key not in reach.inferred
        for depth in [reach.depths[key]]
    ]
    nodes = {node.key: node for *_, node in sorted(ranked, key=lambda each: each[:3])}
    return mermaid_of(context, list(nodes.values())[:_BOXES])
