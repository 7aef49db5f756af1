"""What an endpoint's error means, and what the user can do about it."""

import re
from dataclasses import dataclass

from ._errors import (
    EndpointError,
    OverloadedError,
    RateLimitedError,
    RejectedError,
    TooLargeError,
    TransientError,
)

# An error in a stream or in a batch's results has only a type.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}

_KEY_OFF = "The workspace's encryption key cannot be used."
_ACCOUNT_CODES = {
    "enforced_spend_limit_reached": (
        "The organization has reached the monthly spending limit of its tier.",
        "Ask for a higher tier, or wait until next month.",
    ),
    "contract_spend_limit_reached": (
        "The organization has reached the spending limit of its contract.",
        "Ask whoever manages the contract to raise it.",
    ),
    "organization_on_hold": ("The organization is on hold.", "Appeal to the provider."),
    "claude_code_key_creator_not_member": (
        "The API key's creator has left its workspace or organization.",
        "Use another key.",
    ),
    "inference_geo_required": (
        "The workspace has no default inference geo.",
        "Set one in the Console.",
    ),
    "cmek_key_disabled": (_KEY_OFF, "Enable that key again."),
    "cmek_key_network_blocked": (_KEY_OFF, "Check its key service's network rules."),
    "cmek_not_approved": (_KEY_OFF, "Ask the provider to approve it."),
}

# These causes have no status or code of their own, so only their wording tells them apart.
_TOO_LONG = re.compile(
    r"(?:is|are) too (?:long|large)|prompt too long|context[ _](?:size|length|window|limit)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"credit balance", re.IGNORECASE)
_OWN_LIMIT = re.compile(r"usage limits", re.IGNORECASE)
_WORKSPACE = re.compile(r"workspace", re.IGNORECASE)
_EFFORT = re.compile(r"\beffort\b", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    """An error as the endpoint gave it. `said` holds no secret."""

    status: int | None
    type: str | None
    code: str | None
    said: str
    retry_after: float = 0

    def meaning(self, endpoint: str, model: str, key_variable: str) -> Exception:
        """The exception to raise. `key_variable` names where the credential came from."""
        status = self.status or _STATUS_OF_TYPE.get(self.type or "", 500)
        reason = f"{self.status or self.type}: {self.said}"
        if lasting := self._lasting(status, model, key_variable):
            return EndpointError(f"{lasting[0]} {endpoint} said ({reason}). {lasting[1]}")
        if status == 413 or (status != 429 and _TOO_LONG.search(self.said)):
            return TooLargeError("the prompt is too long for the model")
        if status == 429:
            advice = "Lower requests_per_minute or tokens_per_minute to the account's limits."
            return RateLimitedError(reason, advice, self.retry_after)
        if status == 529:
            return OverloadedError(reason, "It is overloaded: try again later.", self.retry_after)
        if status in (408, 409) or status >= 500:
            return TransientError(reason, wait=self.retry_after)
        return RejectedError(f"the endpoint rejected the request ({reason})")

    def _lasting(self, status: int, model: str, key: str) -> tuple[str, str] | None:
        """The cause and the next step, if every other request would fail in the same way."""
        said = self.said
        if self.code in _ACCOUNT_CODES:
            return _ACCOUNT_CODES[self.code]
        if status == 402 or (status == 400 and _NO_CREDIT.search(said)):
            return "The account has no credit left.", "Add credit, or check its payment details."
        if status == 400 and _OWN_LIMIT.search(said):
            return "A spending limit set for this account is reached.", "Raise it in the Console."
        if status in (400, 403, 404) and _WORKSPACE.search(said):
            return "The key has no usable workspace.", "Check ANTHROPIC_WORKSPACE_ID."
        if status == 400 and _EFFORT.search(said):
            return f"{model} does not take this effort.", "Change or remove the effort setting."
        return {
            401: ("The endpoint refused the API key.", f"Check {key}."),
            403: ("The API key lacks a permission.", f"Check what the key in {key} may use."),
            404: (f"The model {model} is not served.", "Check --model and ANTHROPIC_BASE_URL."),
        }.get(status)
