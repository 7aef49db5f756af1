"""A refusal with a code that a program can act on."""

from ...schemas._errors import InsightError


class SnapshotError(InsightError):
    def __init__(self, code: str, message: str, next_step: str) -> None:
        super().__init__(f"{message} {next_step}")
        self.code, self.message, self.next_step = code, message, next_step
