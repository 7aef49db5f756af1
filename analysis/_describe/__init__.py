"""Words for a graph with no model: each node's summary, tags and complexity, and the project's."""

from .nodes import describe_file
from .project import describe_project

__all__ = ["describe_file", "describe_project"]
