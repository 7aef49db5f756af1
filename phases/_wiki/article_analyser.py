"""The subagent that finds an article's entities and claims, and how they relate."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...analysis._secrets import redact
from ...analysis._sources import Sources
from ...analysis._wiki.pages import MAX_PAGE_CHARACTERS
from ...schemas._graph_types import NodeDict, Subgraph
from ...schemas._replies import ArticleReply, ArticlesReply
from ...schemas.build import Note
from ...storage._digests import digest_of
from .._prose.annotations import MAX_NAME_CHARACTERS, tidy
from .._prose.subagents import Subagents
from .._prose.subjects import Inquiry, Subject
from .readings import Finding, Reading, Relation, text_digest

SUBAGENT = "article_analyser"
TOKENS_PER_ARTICLE = 600
PIECE_CHARACTERS = 20_000
MAX_LINKS_SHOWN = 30
MIN_CHARACTERS = 40
MAX_FINDINGS = 12


def read_articles(
    agents: Subagents, sources: Sources, structure: Subgraph, kept: Mapping[str, Reading]
) -> dict[str, Reading]:
    """New readings of the articles that are due one, the most linked first."""
    run, recipe = agents.run, agents.recipe(SUBAGENT)
    nodes = {node["id"]: node for node in structure["nodes"]}
    linked: dict[str, list[NodeDict]] = defaultdict(list)
    for edge in structure["edges"]:
        if edge["type"] != "categorized_under":
            linked[edge["source"]].append(nodes[edge["target"]])
    articles = [node for node in nodes.values() if node["type"] == "article"]
    due: dict[str, list[Subject]] = {}
    room = agents.characters_in_a_part(PIECE_CHARACTERS)
    for node in sorted(articles, key=lambda node: -len(node["knowledgeMeta"]["backlinks"])):
        id, path = node["id"], node["filePath"]
        if id in kept and not kept[id].stale and kept[id].by == recipe:
            continue
        text, secrets = redact(sources.read(path) or "")
        if secrets:
            agents.withheld[path] = "a secret value"
        if len(text.strip()) < MIN_CHARACTERS and id not in kept:
            run.report.not_asked.append(Note(path, "almost empty"))
        else:
            due[id] = _subjects(id, text[:MAX_PAGE_CHARACTERS], linked[id], room)
    inquiry = Inquiry(agents, SUBAGENT, ArticlesReply, ArticleReply, TOKENS_PER_ARTICLE)
    replies = inquiry.answers([subject for each in due.values() for subject in each])
    return {
        id: _reading(sources.read(nodes[id]["filePath"]) or "", recipe, answers)
        for id, subjects in due.items()
        if len(answers := [replies[s.id] for s in subjects if s.id in replies]) == len(subjects)
    }


def _subjects(id: str, text: str, linked: list[NodeDict], room: int) -> list[Subject]:
    """Cut an article into pieces to ask about. A piece's digest leaves its neighbours out."""
    links = "".join(
        f"Links to: {json.dumps(to['id'], ensure_ascii=False)} {to['name']}: {to['summary']}\n"
        for to in linked[:MAX_LINKS_SHOWN]
    )
    pieces = re.findall(rf".{{1,{room}}}(?:\n|\Z)|.{{1,{room}}}", text, re.DOTALL)
    return [
        Subject(f"{id} (part {n + 1})" if n else id, digest_of(piece.split()), f"{links}\n{piece}")
        for n, piece in enumerate(pieces)
    ]


def _reading(text: str, recipe: str, replies: Iterable[ArticleReply]) -> Reading:
    reading = Reading(text_digest(text), recipe)
    for reply in replies:
        reading.entities += [
            Finding(_name(each.name), tidy(each.summary)) for each in reply.entities[:MAX_FINDINGS]
        ]
        reading.claims += [
            Finding(_name(each.name), tidy(each.summary), _line_of(each.quote, text))
            for each in reply.claims[:MAX_FINDINGS]
        ]
        reading.relations += [
            Relation(
                _name(each.claim),
                each.type,
                each.target
                if each.target.startswith(("article:", "source:"))
                else _name(each.target),
                tidy(each.description) or each.type.replace("_", " "),
            )
            for each in reply.relations
        ]
    return reading


def _name(written: str) -> str:
    return tidy(written, MAX_NAME_CHARACTERS)


def _line_of(quote: str, text: str) -> int:
    """Where these words stand, whatever markup is between them, or 0 if they are not there."""
    words = re.findall(r"[^\W_]+", quote[:300])
    found = re.search(r"[\W_]{0,20}".join(words), text, re.IGNORECASE) if words else None
    return text.count("\n", 0, found.start()) + 1 if found else 0
