"""The exceptions for failures that a user can act on."""


class InsightError(Exception):
    """A failure or refusal whose message names the cause and the next step."""

    retryable = False
    """Whether the same run may succeed later, with nothing about it changed."""


class TemporaryError(InsightError):
    """A failure whose cause may pass, such as a full disk or a server that does not answer."""

    retryable = True
