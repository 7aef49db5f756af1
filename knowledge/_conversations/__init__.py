"""Branching conversations about a codebase: their tree, their memory and their answers."""
