"""Graphs move through the pipeline as plain JSON values, which keeps pydantic off the hot path."""

from typing import Any

Json = dict[str, Any]
