"""Layers and a tour with no model: from what files are for, and who depends on whom."""
