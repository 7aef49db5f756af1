"""A model's prose: asking for it, laying it over the structure, and carrying it between builds."""

from .prose import Prose

__all__ = ["Prose"]
