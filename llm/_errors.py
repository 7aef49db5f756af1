"""The ways a request can come to nothing."""

from ..schemas._errors import InsightError


class NoReplyError(Exception):
    """This request gave nothing usable, though others may. The message says why, for a report."""


class TooLargeError(NoReplyError):
    """The prompt did not fit, or the reply was cut off. Ask for less."""


class CutOffError(TooLargeError):
    """The thinking and the reply together needed more than `max_tokens`."""


class RefusedError(NoReplyError):
    """Something in the request was refused. Its other parts may not be."""


class RejectedError(RefusedError):
    """The endpoint will not take this request, and may not take any."""


class MismatchError(NoReplyError):
    """The reply does not match what was asked. The same request may do better."""


class OverBudgetError(NoReplyError):
    """The request could pass the cap on tokens, so it was not sent."""


class DryRunError(NoReplyError):
    """This is a dry run: the request was noted and not sent."""


class TransientError(Exception):
    """Another attempt may succeed. `advice` is for when none does."""

    def __init__(self, reason: str, advice: str = "Try again later.", wait: float = 0) -> None:
        super().__init__(reason)
        self.advice = advice
        self.retry_after = wait


class RateLimitedError(TransientError):
    """The account is sending too fast."""


class OverloadedError(TransientError):
    """The endpoint has too much to do for everyone, which often lasts some minutes."""


class EndpointError(InsightError):
    """The endpoint cannot be used, or has failed every attempt."""

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable
