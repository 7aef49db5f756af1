"""The graph of a Markdown wiki."""

from .phases import WikiPhases

__all__ = ["WikiPhases"]
