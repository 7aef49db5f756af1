"""A wiki's whole page, with the ends that the linker gives to its links."""

from contextlib import suppress
from dataclasses import replace

from ...analysis._inventory.scan import take_inventory
from ...analysis._wiki.layout import find_layout
from ...analysis._wiki.links import Linker
from ...analysis._wiki.pages import FRONT_MATTER, Page, page_cache, read_page
from ...schemas._json import Json
from ...storage._cache import UnusableCacheError
from .._project import Project
from .._queries.context import Context
from .graph import LoadedGraph
from .sources import RefusedSourceError, source_of


def linker_of(project: Project, graph: LoadedGraph) -> Linker:
    layout = find_layout(project.checkout, take_inventory(project.checkout))
    cached: dict[str, Page] = {}
    with suppress(UnusableCacheError):
        cached = page_cache(project.output).load()
    pages = {
        path: cached.get(digest) or read_page(_text(project, path))
        for path, digest in layout.pages.items()
    }
    # A graph from elsewhere may have come without its files.
    paths = {node.path for node in graph.nodes.values() if node.path}
    return Linker(replace(layout, listed=sorted({*layout.listed, *paths})), pages)


def page_of(context: Context, graph: LoadedGraph, linker: Linker, id: str) -> Json:
    """The graph has only a page's start, which serves if its file cannot be read."""
    node = graph.node(id)
    start = (context.index.fields(node).get("knowledgeMeta") or {}).get("content") or ""
    text = _text(context.project, node.path) or start
    ids = {each.path: each.id for each in graph.nodes.values() if each.path}
    ends = [(link, linker.follow(node.path, link)) for link in read_page(text).links]
    front = FRONT_MATTER.match(text)
    return {
        "content": text[front.end() :] if front else text,
        "links": {
            f"[[{link.target}]]" if link.is_wikilink else link.target: ids[end]
            for link, end in ends
            if end and end in ids
        },
    }


def _text(project: Project, path: str) -> str:
    try:
        return source_of(project.root, path, lambda _: True)["content"]
    except RefusedSourceError:
        return ""
