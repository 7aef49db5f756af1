"""The edges that a model may add. Calls, imports and the like can come only from a parser."""

from typing import Literal, get_args

SemanticEdgeType = Literal[
    "documents", "configures", "deploys", "triggers", "routes", "serves", "provisions", "migrates",
    "defines_schema", "reads_from", "writes_to", "transforms", "validates", "publishes",
    "subscribes", "middleware", "depends_on", "similar_to", "related",
]  # fmt: skip
SEMANTIC_EDGE_TYPES: frozenset[str] = frozenset(get_args(SemanticEdgeType))
