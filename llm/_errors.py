"""The ways a request can come to nothing."""

from ..schemas._errors import InsightError


class NoReplyError(Exception):
    """This request gave nothing usable, though others may. The message says why, for a report."""


class TooLargeError(NoReplyError):
    """The prompt did not fit, or the reply was cut off. Ask for less."""


class CutOffError(TooLargeError):
    """The reply needed more than its `max_tokens`."""


class OverBudgetError(NoReplyError):
    """The request could pass the cap on tokens, so it was not sent."""


class RehearsedError(NoReplyError):
    """This is a dry run: the request was noted and not sent."""


class EndpointError(InsightError):
    """The endpoint cannot be used, or has failed every attempt."""
