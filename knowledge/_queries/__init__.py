"""The work behind `knowledge.queries`, and the text of each answer."""
