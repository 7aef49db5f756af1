"""Which methods a call of another may land on: overrides, and what fits a Go interface."""

from collections.abc import Iterable

from .._index.rows import Link, Node
from .context import Context


def overridden_by(context: Context, methods: Iterable[Node]) -> list[Link]:
    """Links from each of these to the methods that it stands in for."""
    methods = list(methods)
    declared = context.index.links_from((each.key for each in methods), "overrides")
    fitting = _fitting(context, methods)
    keys = {each.key for each in methods}
    return declared + [each for each in fitting if each.source in keys]


def overriding(context: Context, methods: Iterable[Node]) -> list[Link]:
    """Links to each of these from the methods that stand in for it."""
    methods = list(methods)
    declared = context.index.links_to((each.key for each in methods), "overrides")
    fitting = _fitting(context, methods)
    keys = {each.key for each in methods}
    return declared + [each for each in fitting if each.target in keys]


def override_family(context: Context, member: Node) -> list[Node]:
    """The other methods and fields that share a member's name by overriding, either way."""
    index, found = context.index, {member.key: member}
    fresh, fields = found, [n for n in index.declared_named(member.name) if n.type == "field"]
    namesakes = [n for n in fields + index.named(member.name) if n.name == member.name]
    while fresh:
        links = overridden_by(context, fresh.values()) + overriding(context, fresh.values())
        keys = {key for each in links for key in (each.source, each.target)}
        # No link says that a field overrides, or is overridden, so its class's relatives decide.
        for node in fresh.values() if fields else ():
            classes = _relatives_of_class(context, node)
            keys.update(
                each.key
                for each in namesakes
                if _class_id(each) in classes and "field" in (each.type, node.type)
            )
        fresh = index.nodes(keys - found.keys())
        found = found | fresh
    return sorted((n for n in found.values() if n is not member), key=lambda each: each.place)


def _class_id(member: Node) -> str:
    return f"class:{member.path}:{member.qualified.rpartition('.')[0]}"


def _relatives_of_class(context: Context, member: Node) -> set[str]:
    """The ids of the supertypes and subtypes of a member's class."""
    index = context.index
    own = {each.key for each in index.with_ids([_class_id(member)])}
    found = descendants(context, *own) | lineage(context, *own)
    return {each.id for each in index.nodes(found - own).values()}


def descendants(context: Context, *classes: int) -> set[int]:
    """Some types and their subtypes."""
    found, fresh = set(classes), set(classes)
    while fresh:
        fresh = {e.source for e in context.index.links_to(fresh, "inherits", "implements")} - found
        found |= fresh
    return found


def lineage(context: Context, *classes: int) -> set[int]:
    """Some types and their supertypes in the project."""
    found, fresh = set(classes), set(classes)
    while fresh:
        fresh = {
            e.target for e in context.index.links_from(fresh, "inherits", "implements")
        } - found
        found |= fresh
    return found


def _fitting(context: Context, methods: list[Node]) -> list[Link]:
    """A Go type never names its interfaces. It fits one if it has all of its methods' names."""
    index, links = context.index, []
    offered: dict[int, set[str]] = {}

    def names_of(cls: int) -> set[str]:
        if cls not in offered:
            members = index.links_from(lineage(context, cls), "contains")
            offered[cls] = {e.name for e in index.nodes(m.target for m in members).values()}
        return offered[cls]

    for name in sorted({each.name for each in methods if each.path.endswith(".go")}):
        named = {n.key: n for n in index.named(name) if n.name == name and n.path.endswith(".go")}
        members = index.links_to(named, "contains")
        owners = index.nodes(each.source for each in members)
        abstract = {key for key, n in owners.items() if index.details(n).role == "interface"}
        links += [
            Link("overrides", own.target, wanted.target, "name", own.path, own.lines)
            for wanted in members
            if wanted.source in abstract
            for own in members
            if own.source not in abstract and names_of(wanted.source) <= names_of(own.source)
        ]
    return links
