"""Message Batches that outlive the run which submitted them.

A batch is recorded before it is submitted, with the keys of what each request asks about, and
stays on record until its results have been used. So a later run finds the results by key, however
it would have worded or grouped its own requests.
"""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from ..storage._cache import CacheFile, UnusableCacheError
from ..storage._digests import digest_of
from ..storage._output import OutputFolder
from ._errors import EndpointError, NoReplyError, TransientError
from ._model import Model
from ._prompt import Prompt

if TYPE_CHECKING:
    from ._endpoint import Answer, BatchResults, Endpoint

# The endpoint takes 100,000 requests or 256 MB, and JSON makes text longer.
MAX_REQUESTS, MAX_INPUT_TOKENS = 100_000, 30_000_000
KEPT_SECONDS = 29 * 24 * 3600
_CLOCK_SKEW_SECONDS = 3600
# In units of `retry_seconds`: by default a minute between polls, and ten seconds for a
# submission that was cut short to show in the endpoint's list.
_LONGEST_POLL, _SETTLING = 120, 20
# Not a digest of the code: an upgrade must not lose track of what has been paid for.
_FORMAT = "1"


class BatchRequest(NamedTuple):
    prompt: Prompt
    keys: list[str]
    """Of the things that it asks about."""


class _Record(Struct):
    endpoint: str
    submitted: float
    size: int
    keys: dict[str, list[str]]
    """By custom id, the keys whose results are still to be used."""
    id: str | None = None
    """None until the endpoint has been heard to accept the batch."""


class Batches:
    """One project's batches. The caller holds the output folder's lock."""

    def __init__(self, model: Model, output: OutputFolder, on_wait: Callable[[str], None]) -> None:
        self._model, self._on_wait = model, on_wait
        self._file = CacheFile(output, "message-batches", list[_Record], _FORMAT)
        self._endpoint = digest_of(model.settings.base_url)
        self._fetched: dict[str, BatchResults] = {}
        self._charged: set[str] = set()

    def holds(self, keys: Collection[str]) -> bool:
        """Whether a batch on record asks about any of these."""
        return bool(self._asking_about(keys))

    def submit(self, requests: Sequence[BatchRequest]) -> None:
        """Raises EndpointError."""
        batch: list[BatchRequest] = []
        tokens = 0
        for request in requests:
            if batch and (len(batch) == MAX_REQUESTS or tokens > MAX_INPUT_TOKENS):
                self._submit(batch)
                batch, tokens = [], 0
            batch.append(request)
            tokens += request.prompt.likely_input
        self._submit(batch)

    def results(self, keys: Collection[str]) -> Iterator[tuple[list[str], "Answer | Exception"]]:
        """Wait for each request that asks about any of these keys; give those and its ending.

        The caller stores what it is given before it takes the next. Raises EndpointError.
        """
        for record in self._asking_about(keys):
            record.id = record.id or self._find(record)
            found = self._wait_for(record.id) if record.id else {}
            for custom_id, asked in list(record.keys.items()):
                if not (wanted := [key for key in asked if key in keys]):
                    continue
                ending: Answer | Exception = TransientError("the batch has no result for it")
                if custom_id in found:
                    ending, spent = found[custom_id]
                    if custom_id not in self._charged:
                        self._charged.add(custom_id)
                        self._model.budget.charge(spent, batched=True)
                yield wanted, ending
                record.keys[custom_id] = [key for key in asked if key not in keys]
            self._save()

    @cached_property
    def _records(self) -> list[_Record]:
        with suppress(UnusableCacheError):
            return [r for r in self._file.load() if time.time() - r.submitted < KEPT_SECONDS]
        return []

    def _save(self) -> None:
        self._file.store([record for record in self._records if any(record.keys.values())])

    def _asking_about(self, keys: Collection[str]) -> list[_Record]:
        return [
            record
            for record in self._records
            if record.endpoint == self._endpoint
            and any(key in keys for asked in record.keys.values() for key in asked)
        ]

    def _submit(self, requests: Sequence[BatchRequest]) -> None:
        name = os.urandom(12).hex()
        by_id = {f"insight-{name}-{at}": each for at, each in enumerate(requests)}
        keys = {id: each.keys for id, each in by_id.items()}
        record = _Record(self._endpoint, time.time(), len(requests), keys)
        is_first = True

        def attempt(endpoint: "Endpoint") -> str:
            nonlocal is_first
            if is_first:
                self._records.append(record)
            # An attempt that seemed to fail may have been accepted all the same.
            elif id := self._find(record):
                return id
            is_first, record.submitted = False, time.time()
            self._save()
            try:
                return endpoint.create_batch({id: each.prompt for id, each in by_id.items()})
            except (EndpointError, NoReplyError) as error:
                self._records.remove(record)
                self._save()
                if isinstance(error, EndpointError):
                    raise
                raise EndpointError(f"The batch failed: {error}. Leave out --batch.") from None

        record.id = self._model.call(attempt)
        self._save()

    def _find(self, record: _Record) -> str | None:
        """The id of a batch whose submission was cut short, if the endpoint did get it.

        A batch has no name, and its custom ids show only in its results. So each one of the right
        size and age is awaited, and read.
        """
        model = self._model
        settling = _SETTLING * model.settings.retry_seconds
        model.sleep(min(settling, max(0, record.submitted + settling - time.time())))
        earliest, known = record.submitted - _CLOCK_SKEW_SECONDS, {r.id for r in self._records}
        for id in model.call(lambda endpoint: endpoint.batches_since(earliest, record.size)):
            if id not in known and not record.keys.keys().isdisjoint(self._wait_for(id)):
                return id
        return None

    def _wait_for(self, id: str) -> "BatchResults":
        if id not in self._fetched:
            self._on_wait(id)
            model = self._model
            pause = unit = model.settings.retry_seconds
            while (found := model.call(lambda endpoint: endpoint.batch_results(id))) is None:
                model.sleep(pause := min(2 * pause, _LONGEST_POLL * unit))
            self._fetched[id] = found
        return self._fetched[id]
