"""The one exception for failures that a user can act on."""


class InsightError(Exception):
    """A failure or refusal whose message names the cause and the next step."""
