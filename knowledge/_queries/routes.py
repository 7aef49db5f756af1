"""An application's routes, the requests that fit none of them, and the route that a text means."""

import re
from collections import defaultdict
from dataclasses import replace

from .._answers.answers import Routes, UnmatchedRequests
from .._answers.parts import Route, UnmatchedRequest
from .._index.rows import Link, Node
from .application import HTTP
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol, writable

CALLERS_SHOWN = 3
_USUAL_LIMIT = 60
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"})
_METHOD_AND_PATH = re.compile(r"(?:([A-Za-z]+) +)?(/.*)|([A-Z]+) +(\S+)")


def routes(context: Context, text: str, limit: int | None) -> Routes:
    """The HTTP routes, and the RPCs and the like that have a handler in the project."""
    index, text = context.index, writable(text)
    endpoints = index.of_type("endpoint")
    keys = [each.key for each in endpoints]
    handlers = other_ends(context, index.links_from(keys, "routes"), inward=False)
    callers = other_ends(context, index.links_to(keys, "calls"), inward=True)
    served = [
        each
        for each in endpoints
        if is_route(context, each) or (handlers[each.key] and not _split(each.name)[0])
    ]
    found = [
        (node, guards)
        for node in sorted(
            served, key=lambda n: (n.purpose != "source", _split(n.name)[::-1], n.id)
        )
        for guards in [index.details(node).guards]
        if _fits(text, node.name, node.path, *guards, *(e.qualified for e in handlers[node.key]))
    ]
    if in_tests := sum(node.purpose == "test" for node, _ in found):
        context.notices.append(f"Routes that tests declare, which are not listed: {in_tests:,}.")
    found = [each for each in found if each[0].purpose != "test"]
    unmatched_total = sum(each.kind == HTTP for each in index.unmatched)

    def shown(node: Node, guards: list[str], most: int) -> Route:
        method, path = _split(clipped(node.name, MAX_NAME_CHARACTERS))
        users = callers[node.key]
        return symbol(
            node,
            Route,
            brief=True,
            method=method,
            path=path,
            handlers=_names(handlers[node.key][:most]),
            guards=guards,
            caller_total=len(users),
            callers=_names(users[: most if limit else CALLERS_SHOWN]),
        )

    return context.bounded(
        lambda most: Routes(
            query=text,
            total=len(found),
            results=[shown(*each, most) for each in found[:most]],
            unmatched_total=unmatched_total,
        ),
        limit,
        usual=_USUAL_LIMIT,
    )


def unmatched_requests(context: Context, text: str, limit: int | None) -> UnmatchedRequests:
    index, text = context.index, writable(text)
    requests = [each for each in index.unmatched if each.kind == HTTP]
    sources = index.nodes(each.source for each in requests)
    found = [e for e in requests if _fits(text, e.name, e.path, sources[e.source].qualified)]
    found.sort(key=lambda each: index.purposes[each.path] != "source")
    return context.bounded(
        lambda most: UnmatchedRequests(
            query=text,
            total=len(found),
            results=[
                UnmatchedRequest(
                    id=sources[each.source].id,
                    name=clipped(each.name, MAX_NAME_CHARACTERS),
                    caller=clipped(sources[each.source].qualified, MAX_NAME_CHARACTERS),
                    file_path=each.path,
                    line=each.line,
                    candidates=each.candidates,
                )
                for each in found[:most]
            ],
        ),
        limit,
        usual=_USUAL_LIMIT,
    )


def is_route(context: Context, endpoint: Node) -> bool:
    """Whether code serves it over HTTP, as opposed to an RPC or a specification's operation."""
    role = context.index.details(endpoint).role
    return role == "route" if role else bool(_split(endpoint.name)[0])


def routes_meant(context: Context, text: str) -> list[Node]:
    """The routes that `POST /items` or `/items/7` may mean, as if it were a request.

    So the spelling of parameters does not matter, nor a last slash, nor a prefix that is left out.
    """
    if not (typed := _METHOD_AND_PATH.fullmatch(text)):
        return []
    from ...analysis._application.urls import RouteIndex, parse_url

    method, path = (typed[1] or typed[3] or "").upper(), typed[2] or f"/{typed[4]}"
    nodes = {n.key: n for n in context.index.of_type("endpoint") if is_route(context, n)}
    known, url = RouteIndex[int](), parse_url(path)
    for key, node in nodes.items():
        known.add(*_split(node.name), key)
    for is_partial in (True, False):
        urls = (replace(url, is_partial=is_partial, has_slash=each) for each in (True, False))
        if best := {
            key for each in urls for group in known.find(method, each)[:1] for key in group
        }:
            return [nodes[key] for key in best]
    return []


def _split(name: str) -> tuple[str, str]:
    """An endpoint's method, which is empty for an RPC, and its path."""
    method, _, path = name.partition(" ")
    return (method, path) if path and method.isupper() else ("", name)


def other_ends(context: Context, links: list[Link], *, inward: bool) -> dict[int, list[Node]]:
    """For the node at one end of some links, the nodes at the other, in the usual order."""
    pairs = [(e.target, e.source) if inward else (e.source, e.target) for e in links]
    nodes = context.index.nodes(other for _, other in pairs)
    found: dict[int, list[Node]] = defaultdict(list)
    for own, other in sorted(pairs, key=lambda pair: nodes[pair[1]].place):
        found[own].append(nodes[other])
    return found


def _names(nodes: list[Node]) -> list[str]:
    return [clipped(each.qualified, MAX_NAME_CHARACTERS) for each in nodes]


def _fits(text: str, *fields: str) -> bool:
    """Whether each word of a filter is in some field. `GET` and the like must be the method."""
    method, held = _split(fields[0])[0], " ".join(fields).lower()
    return all(
        word == method or method == "ANY" if word in _METHODS else word.lower() in held
        for word in text.split()
    )
