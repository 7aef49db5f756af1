"""Layers with no model: from what files are for, their folders and who depends on whom."""

from .layers import derive_layers
from .placement import place_files

__all__ = ["derive_layers", "place_files"]
