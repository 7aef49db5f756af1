"""`insight kg`: the eight tools of graph libraries."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter, Token

from ....knowledge._libraries import tools
from ....knowledge._libraries.code import KgCall, call_with_code
from ....knowledge._libraries.settings import DISABLED, libraries_enabled, store_for
from ....knowledge._project import find_project
from ....knowledge._queries.session import Session
from ....schemas._errors import InsightError
from ....schemas._json import Json
from ....storage._graph_file import decode_json
from .._output import JsonFlag, RootOption, counted, say, say_json

kg = App(name="kg", help="Read and write graph libraries: small graphs about any subject.")


def _json_object(_: type, tokens: list[Token]) -> Json:
    try:
        value = decode_json(tokens[0].value.encode())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise ValueError('Give a JSON object, such as {"year": 1843}.')
    return value


JsonObject = Annotated[
    Any, Parameter(converter=_json_object, n_tokens=1, accepts_keys=False, help="A JSON object.")
]
MaxTokens = Annotated[
    int | None, Parameter(help="Cut lists to fit. By default only answers from `code` are cut.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Common:
    root: RootOption = None
    kbs_dir: Annotated[
        Path | None, Parameter(help="Where libraries are kept, instead of .agentteam-insight/kbs.")
    ] = None
    json: JsonFlag = False

    def run(self, lib: str, call: KgCall, lines: Callable[[Json], Iterable[str]]) -> int:
        """Make a call about `lib`, and print its answer as JSON or as `lines`."""
        if not libraries_enabled():
            raise InsightError(DISABLED)
        project = find_project(self.root)
        store = store_for(project, self.kbs_dir)
        if lib == tools.CODE:
            with closing(Session(project)) as session:
                answer = call_with_code(call, store, session)
        else:
            answer = call(tools.Libraries(store))
        if "error" in answer:
            say(f"insight: {answer['error']}", sys.stderr)
        if self.json:
            say_json(answer)
        elif "error" not in answer:
            for line in lines(answer):
                say(line)
            for key, total in answer.get("cut", {}).items():
                say(f"Only {len(answer[key]):,} of {total:,} {key} fit; raise --max-tokens.")
            if stale := answer.get("staleFiles"):
                say(f"Changed since the build: {', '.join(stale)}. Run `insight build`.")
        return int("error" in answer)


_DEFAULTS = Common()


@kg.command
def libs(*, common: Common = _DEFAULTS) -> int:
    """List the libraries and their sizes."""

    def lines(answer: Json) -> Iterator[str]:
        for lib in answer["libs"]:
            size = f"{counted(lib['nodes'], 'node')}, {counted(lib['edges'], 'edge')}"
            note = ", read-only" if "readOnly" in lib else ""
            yield f"{lib['name']}: {lib.get('error') or size}{note}"
        if not answer["libs"]:
            yield "There are no libraries. Start one with `insight kg add-node LIB ID TYPE`."

    return common.run(tools.CODE, tools.kg_libs, lines)


@kg.command
def schema(lib: str, /, *, common: Common = _DEFAULTS) -> int:
    """Count a library's nodes and edges by type."""

    def lines(answer: Json) -> Iterator[str]:
        for noun in ("node", "edge"):
            yield counted(answer[f"total{noun.title()}s"], noun)
            yield from (f"  {name}: {n:,}" for name, n in answer[f"{noun}Types"].items())

    return common.run(lib, lambda libraries: tools.kg_schema(libraries, lib), lines)


@kg.command
def lookup(
    lib: str,
    id: str,
    /,
    *,
    include_edges: Annotated[bool, Parameter(negative="--no-include-edges")] = True,
    max_tokens: MaxTokens = None,
    common: Common = _DEFAULTS,
) -> int:
    """Show one node, by its exact id, and its edges."""
    return common.run(
        lib,
        lambda libraries: tools.kg_lookup(libraries, lib, id, include_edges, max_tokens),
        lambda found: [_node(found["node"]), *map(_edge, found["outEdges"] + found["inEdges"])],
    )


@kg.command
def query(
    lib: str,
    /,
    *,
    type: str | None = None,
    prop_filter: JsonObject = None,
    limit: int = tools.DEFAULT_LIMIT,
    with_edges: Annotated[bool, Parameter(negative="--no-with-edges")] = True,
    max_tokens: MaxTokens = None,
    common: Common = _DEFAULTS,
) -> int:
    """Find nodes by type and props. In the filter, a list matches any of its items."""

    def lines(answer: Json) -> Iterator[str]:
        for node in answer["nodes"]:
            yield _node(node)
            yield from map(_edge, node.get("outEdges", ()))
            if (more := node.get("outEdgeCount", 0) - tools.EDGES_SHOWN) > 0:
                yield f"  and {more:,} more; `insight kg lookup` lists them"
        yield f"{len(answer['nodes']):,} of {counted(answer['count'], 'matching node')}"

    options = type, prop_filter, limit, with_edges, max_tokens
    return common.run(lib, lambda libraries: tools.kg_query(libraries, lib, *options), lines)


@kg.command
def walk(
    lib: str,
    start: str,
    /,
    *,
    edge_types: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    max_depth: int = tools.DEFAULT_DEPTH,
    direction: str = "out",
    max_tokens: MaxTokens = None,
    common: Common = _DEFAULTS,
) -> int:
    """List what can be reached from a node, nearest first.

    Parameters
    ----------
    edge_types
        Follow only edges of these types.
    max_depth
        The default is 3, and the most is 6.
    direction
        out, in or both. The default is out.
    """

    def lines(answer: Json) -> Iterator[str]:
        arrow = {"out": "-{}->", "in": "<-{}-"}.get(direction, "-{}-")
        yield from (_route(result, arrow) for result in answer["results"])
        yield f"{counted(answer['found'], 'node')} reached"

    options = edge_types, max_depth, direction, max_tokens
    return common.run(lib, lambda libraries: tools.kg_walk(libraries, lib, start, *options), lines)


@kg.command
def path(lib: str, from_: str, to: str, /, *, common: Common = _DEFAULTS) -> int:
    """Find a path with the fewest edges, following their direction."""
    return common.run(
        lib,
        lambda libraries: tools.kg_path(libraries, lib, from_, to),
        lambda answer: [_route(answer) if answer["found"] else answer["message"]],
    )


@kg.command
def add_node(
    lib: str, id: str, type: str, /, *, props: JsonObject = None, common: Common = _DEFAULTS
) -> int:
    """Add or replace a node, creating the library if need be."""
    return common.run(
        lib,
        lambda libraries: tools.kg_add_node(libraries, lib, id, type, props),
        lambda _: [f"{lib} has the node {id}"],
    )


@kg.command
def add_edge(
    lib: str,
    from_: str,
    to: str,
    type: str,
    /,
    *,
    props: JsonObject = None,
    common: Common = _DEFAULTS,
) -> int:
    """Add an edge between two nodes that exist."""
    return common.run(
        lib,
        lambda libraries: tools.kg_add_edge(libraries, lib, from_, to, type, props),
        lambda _: [f"{lib} has the edge {from_} -{type}-> {to}"],
    )


def _node(node: Json) -> str:
    return f"{node['id']} ({node['type']}){_props(node)}"


def _edge(edge: Json) -> str:
    return f"  {edge['from']} -{edge['type']}-> {edge['to']}{_props(edge)}"


def _props(entry: Json) -> str:
    return f" {json.dumps(entry['props'], ensure_ascii=False)}" if entry["props"] else ""


def _route(route: Json, arrow: str = "-{}->") -> str:
    start, *others = route["path"]
    steps = zip(route["via"], others, strict=True)
    return start + "".join(f" {arrow.format(via)} {id}" for via, id in steps)
