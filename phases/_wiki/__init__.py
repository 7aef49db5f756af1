"""The knowledge graph of a folder of Markdown."""
