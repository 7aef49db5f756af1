"""Words for a graph with no model: each node's summary, tags and complexity, and the project's."""
