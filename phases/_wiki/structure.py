"""A wiki's articles, topics and sources, and the links between them. No model is involved."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...analysis._describe.wording import capitalized, counted, listing
from ...analysis._wiki.layout import Layout, without_ending
from ...analysis._wiki.links import Linker
from ...analysis._wiki.pages import Link, Page
from ...schemas._artifact_types import NoteDict
from ...schemas._graph_types import KnowledgeMetaDict, NodeDict, Subgraph
from ...schemas._json import Json
from ...schemas._vocabulary import make_edge, slug

LINK_WEIGHT = 0.7
MODERATE_LINKS, COMPLEX_LINKS = 5, 15
# An index that files less than this share of the articles is a front page, not a catalogue.
MIN_FILED_SHARE = 0.25

Topics = dict[str, list[str]]
"""The paths of the articles under each name, in reading order."""


class Structure(Subgraph):
    """`wiki-structure.json`."""

    project: Json
    brokenLinks: list[NoteDict]


def derive_structure(layout: Layout, pages: Mapping[str, Page], folder_name: str) -> Structure:
    linker = Linker(layout, pages)
    ends = {
        path: [(link, linker.follow(path, link)) for link in page.links]
        for path, page in pages.items()
    }
    articles = _ids("article", {path: path.removeprefix(layout.home) for path in layout.articles})
    ids = articles | _ids(
        "source",
        {path: path.removeprefix(layout.home).partition("/")[2] for path in layout.sources},
    )
    targets = {
        path: sorted({end for _, end in ends[path] if end in ids and end != path})
        for path in articles
    }
    backlinks: dict[str, list[str]] = defaultdict(list)
    edges = []
    for path, found in targets.items():
        for end in found:
            backlinks[end].append(ids[path])
            edge = make_edge(ids[path], ids[end], "related" if end in articles else "cites")
            edges.append(edge | {"weight": LINK_WEIGHT})
    index = pages.get(layout.index, Page())
    topics = _by_heading(index, ends.get(layout.index, []), articles)
    if len({path for each in topics.values() for path in each}) < MIN_FILED_SHARE * len(articles):
        topics = _by_folder(sorted(articles, key=lambda path: -len(backlinks[path])))
    categories: dict[str, str] = {}
    for name, members in topics.items():
        for path in members:
            categories.setdefault(path, name)
            edges.append(make_edge(ids[path], _topic_id(name), "categorized_under"))
    nodes = {
        path: _article(id, path, pages[path], categories.get(path, ""), backlinks[path])
        for path, id in articles.items()
    }
    about = f"A wiki of {counted(len(articles), 'article')}."
    return {
        "project": {
            "name": index.title or folder_name,
            "languages": ["markdown"],
            "frameworks": [],
            "description": index.summary if index.has_paragraph else about,
        },
        "nodes": [
            *(
                _topic(name, [nodes[path]["name"] for path in each])
                for name, each in topics.items()
            ),
            *nodes.values(),
            *(_source(ids[path], path, backlinks[path]) for path in layout.sources),
        ],
        "edges": edges,
        "brokenLinks": [
            {"path": path, "reason": f"line {link.line}: {_as_written(link)}"}
            for path, links in ends.items()
            for link, end in links
            if end is None
        ],
    }


def _ids(type: str, names: Mapping[str, str]) -> dict[str, str]:
    """Of files that differ only in their endings, all but the first keep theirs."""
    ids: dict[str, str] = {}
    for path, name in names.items():
        wanted = (without_ending(name), name, f"./{path}")
        ids[next(id for each in wanted if (id := f"{type}:{each}") not in ids)] = path
    return {path: id for id, path in ids.items()}


def _by_heading(
    index: Page, links: Iterable[tuple[Link, str | None]], articles: Mapping[str, str]
) -> Topics:
    starts = [line for _, line in index.sections]
    filed = [(name, "") for name, _ in index.sections if name]
    for link, end in links:
        at = bisect_right(starts, link.line)
        if end and end in articles and at and (name := index.sections[at - 1][0]):
            filed.append((name, end))
    return _grouped(filed)


def _by_folder(articles: list[str]) -> Topics:
    """Each folder just below the one that holds every article."""
    depth = len(posixpath.commonprefix([path.split("/")[:-1] for path in articles]))
    filed = [
        (capitalized(parts[depth].replace("_", " ").strip()) or parts[depth], path)
        for path in articles
        if len(parts := path.split("/")) > depth + 1
    ]
    return _grouped(sorted(filed, key=lambda each: each[0].casefold()))


def _grouped(filed: Iterable[tuple[str, str]]) -> Topics:
    """Names that would share an id are one topic."""
    names: dict[str, str] = {}
    topics: dict[str, dict[str, None]] = defaultdict(dict)
    for name, path in filed:
        topics[names.setdefault(_topic_id(name), name)][path] = None
    return {name: list(filter(None, paths)) for name, paths in topics.items()}


def _topic_id(name: str) -> str:
    return f"topic:{slug(name)}"


def _topic(name: str, titles: list[str]) -> NodeDict:
    summary = counted(len(titles), "article") + (f": {listing(titles, 3)}." if titles else ".")
    return _node(_topic_id(name), name, summary, ["topic"], len(titles))


def _article(id: str, path: str, page: Page, category: str, backlinks: list[str]) -> NodeDict:
    name = page.title or without_ending(posixpath.basename(path))
    folder = posixpath.basename(posixpath.dirname(id.partition(":")[2]))
    tags = dict.fromkeys(tag.lower() for tag in (category, folder, *page.tags) if tag)
    wikilinks = dict.fromkeys(link.target for link in page.links if link.is_wikilink)
    meta: KnowledgeMetaDict = {"wikilinks": list(wikilinks), "backlinks": backlinks}
    if category:
        meta["category"] = category
    summary = page.summary or "A page with no opening paragraph."
    return {
        **_node(id, name, summary, list(tags) or ["article"], len(page.links)),
        "summarySource": "doc" if page.summary else "derived",
        "filePath": path,
        "lineRange": [1, page.lines],
        "knowledgeMeta": {**meta, "content": page.content},
    }


def _source(id: str, path: str, backlinks: list[str]) -> NodeDict:
    name = posixpath.basename(path)
    summary = f"Source material, cited by {counted(len(backlinks), 'article')}."
    tags = filter(None, ("source", posixpath.splitext(name)[1][1:].lower()))
    return {
        **_node(id, name, summary, list(dict.fromkeys(tags)), len(backlinks)),
        "filePath": path,
        "knowledgeMeta": {"backlinks": backlinks},
    }


def _node(id: str, name: str, summary: str, tags: list[str], links: int) -> NodeDict:
    size = (links > MODERATE_LINKS) + (links > COMPLEX_LINKS)
    return {
        "id": id,
        "type": id.partition(":")[0],
        "name": name,
        "summary": summary,
        "summarySource": "derived",
        "tags": tags,
        "complexity": ("simple", "moderate", "complex")[size],
    }


def _as_written(link: Link) -> str:
    return f"[[{link.target}]]" if link.is_wikilink else link.target
