"""Names for JSON objects of no fixed shape: arbitrary, or not validated yet."""

from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]
JsonView = Mapping[str, Any]
"""For a parameter that is only read. Unlike `Json`, it accepts a TypedDict too."""
