"""The words a graph is written in: its types, their aliases and usual weights, and slugs."""

import re
import unicodedata
from typing import Literal, get_args

from ._graph_types import EdgeDict, NodeDict

GRAPH_VERSION = "1.0.0"
NO_COMMIT = "0" * 40

# fmt: off
NodeType = Literal[
    "file", "config", "document", "service", "pipeline", "schema", "resource",
    "function", "class", "table", "endpoint", "module", "concept",
    "domain", "flow", "step",
    "article", "entity", "topic", "claim", "source",
]
EdgeType = Literal[
    "contains", "inherits", "implements", "calls", "exports", "defines_schema",
    "imports", "deploys", "migrates", "depends_on", "configures", "triggers",
    "subscribes", "publishes", "middleware", "reads_from", "writes_to", "transforms", "validates",
    "tested_by", "related", "similar_to", "serves", "provisions", "documents", "routes",
    "contains_flow", "flow_step", "cross_domain",
    "cites", "contradicts", "builds_on", "exemplifies", "categorized_under", "authored_by",
]
FILE_LEVEL_TYPES = frozenset({
    "file", "config", "document", "service", "pipeline", "table", "schema", "resource", "endpoint",
})
# A model cannot add edges of these types, so the linker's results account for all of them.
STRUCTURAL_EDGE_TYPES = frozenset({
    "calls", "contains", "exports", "imports", "implements", "inherits", "routes",
})
# fmt: on
Complexity = Literal["simple", "moderate", "complex"]
Direction = Literal["forward", "backward", "bidirectional"]
GraphKind = Literal["codebase", "knowledge"]

NODE_TYPES: frozenset[str] = frozenset(get_args(NodeType))
COMPLEXITIES: frozenset[str] = frozenset(get_args(Complexity))
DIRECTIONS: frozenset[str] = frozenset(get_args(Direction))
GRAPH_KINDS: tuple[str, ...] = get_args(GraphKind)

TESTED_TAG = "tested"
"""On a file that has a `tested_by` edge."""

DEFAULT_WEIGHT = 0.5
EDGE_WEIGHTS: dict[str, float] = {
    **dict.fromkeys(get_args(EdgeType), DEFAULT_WEIGHT),
    "contains": 1.0,
    **dict.fromkeys(("inherits", "implements"), 0.9),
    **dict.fromkeys(("calls", "exports", "defines_schema"), 0.8),
    **dict.fromkeys(("imports", "deploys", "migrates"), 0.7),
    **dict.fromkeys(("depends_on", "configures", "triggers"), 0.6),
    # Domain graphs and knowledge bases have weights of their own.
    "contains_flow": 1.0,
    "contradicts": 0.9,
    "builds_on": 0.8,
    **dict.fromkeys(("cites", "exemplifies"), 0.7),
    **dict.fromkeys(("cross_domain", "categorized_under", "authored_by"), 0.6),
}


def _by_word(aliases: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in aliases.items() for word in words.split()}


NODE_TYPE_ALIASES = _by_word(
    {
        "article": "note page wiki_page",
        "claim": "assertion decision thesis",
        "class": "interface struct",
        "config": "configuration env setting",
        "document": "doc docs readme",
        "domain": "business_domain",
        "endpoint": "api mutation query route",
        "entity": "actor organization person",
        "flow": "business_flow business_process",
        "function": "fn func method",
        "module": "mod package pkg",
        "pipeline": "ci job",
        "resource": "infra infrastructure terraform",
        "schema": "definition proto protobuf typedef",
        "service": "container deployment pod",
        "source": "paper raw reference",
        "step": "business_step task",
        "table": "database db migration view",
        "topic": "category tag theme",
    }
)
EDGE_TYPE_ALIASES = _by_word(
    {
        "authored_by": "created_by written_by",
        "builds_on": "elaborates refines",
        "calls": "invoke invokes",
        "categorized_under": "belongs_to tagged_with",
        "cites": "cites_source references",
        "contains": "contain",
        "contains_flow": "has_flow",
        "contradicts": "conflicts_with disagrees_with",
        "cross_domain": "interacts_with",
        "defines_schema": "defines",
        "depends_on": "requires uses",
        "deploys": "deploys_to",
        "documents": "describes documented_by",
        "exemplifies": "example_of illustrates instance_of",
        "exports": "export",
        "flow_step": "next_step",
        "imports": "import",
        "inherits": "extends",
        "migrates": "migrates_to",
        "provisions": "creates",
        "publishes": "publish",
        "related": "related_to relates_to",
        "routes": "routes_to",
        "serves": "exposes listens",
        "similar_to": "similar",
        "subscribes": "subscribe",
        "triggers": "fires triggers_on",
    }
)
COMPLEXITY_ALIASES = _by_word(
    {"complex": "difficult hard high", "moderate": "intermediate medium", "simple": "easy low"}
)
DIRECTION_ALIASES = _by_word(
    {"backward": "from inbound", "bidirectional": "both mutual", "forward": "outbound to"}
)


def with_tested_tag(node: NodeDict) -> NodeDict:
    tags = node["tags"] if isinstance(node.get("tags"), list) else []
    return node if TESTED_TAG in tags else {**node, "tags": [*tags, TESTED_TAG]}


def make_edge(source: str, target: str, type: str, description: str | None = None) -> EdgeDict:
    """A forward edge with its type's usual weight."""
    edge: EdgeDict = {
        "source": source,
        "target": target,
        "type": type,
        "direction": "forward",
        "weight": EDGE_WEIGHTS[type],
    }
    if description is not None:
        edge["description"] = description
    return edge


def slug(text: str) -> str:
    """Lower case, with a hyphen for each run of white space. Punctuation stays."""
    return re.sub(r"\s+", "-", text.lower())


def kebab(text: str) -> str:
    """The words of any script, in lower case, joined by hyphens. Empty if there are none."""
    # Combining marks (M) are the vowels of Indic scripts, and `\w` would cut words at them.
    characters = unicodedata.normalize("NFC", text)
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in characters)
    return slug(words.strip())
