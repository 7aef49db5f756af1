"""A tour with no model: the README, the ways in, the central files in order of use, the tests."""

from .tour import centrality, derive_tour

__all__ = ["centrality", "derive_tour"]
