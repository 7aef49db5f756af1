"""Slots of Prefect's global concurrency limits, which hold across all machines of one server.

A slot is leased. A live run renews its leases, and the server takes back those of a dead one.
Prefect's own `concurrency` helper is not used, as it waits half a minute between tries and cannot
say which leases a killed process held.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import (
    GlobalConcurrencyLimitCreate,
    GlobalConcurrencyLimitUpdate,
)
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLeaseHolder, StateType
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound

from ._killed_runs import Attempt, remembered_lease

LEASE_SECONDS = 60
"""The shortest lease that the server grants."""
POLL_SECONDS = 0.5
# Longer than the lease of a dead run takes to be taken back.
LEAK_CHECK_SECONDS = 150
# The second is the answer when the limit has been set to 0, which is a way to pause all work.
_FULL = (httpx.codes.LOCKED, httpx.codes.UNPROCESSABLE_ENTITY)


class Slots:
    """The slots that one attempt at a flow run holds. Its threads share it."""

    def __init__(self, client: SyncPrefectClient, attempt: Attempt) -> None:
        self._client, self._attempt = client, attempt
        self._leases: dict[UUID, str] = {}
        self._used: set[str] = set()

    @contextmanager
    def hold(self, limit: str, size: int, while_waiting: Callable[[], None]) -> Iterator[None]:
        """Hold a slot of `limit`, which is made with `size` slots if it does not exist."""
        if limit not in self._used:
            self._ensure(limit, size)
        lease = self._wait_for_lease(limit, while_waiting)
        with remembered_lease(self._attempt, lease):
            self._leases[lease] = limit
            try:
                if limit not in self._used:
                    self._label(limit, self._attempt.number)
                    self._used.add(limit)
                yield
            finally:
                del self._leases[lease]
                with suppress(httpx.HTTPError):  # The lease then runs out by itself.
                    self._client.release_concurrency_slots_with_lease(lease)

    def renew(self) -> None:
        for lease in list(self._leases):
            # A lease is gone if it was just released, or if the server restarted and forgot it.
            with suppress(httpx.HTTPStatusError):
                self._client.renew_concurrency_lease(lease, LEASE_SECONDS)

    def _label(self, limit: str, attempt: int) -> None:
        """Tell other runs which attempt at this one may be holding slots of `limit`."""
        self._client.update_flow_run_labels(self._attempt.flow_run, {limit: attempt})

    def _ensure(self, limit: str, size: int) -> None:
        """A limit that exists is left as its owner set it."""
        try:
            self._client.read_global_concurrency_limit_by_name(limit)
        except ObjectNotFound:
            with suppress(ObjectAlreadyExists):
                wanted = GlobalConcurrencyLimitCreate(name=limit, limit=size)
                self._client.create_global_concurrency_limit(wanted)

    def _wait_for_lease(self, limit: str, while_waiting: Callable[[], None]) -> UUID:
        holder = ConcurrencyLeaseHolder(type="flow_run", id=self._attempt.flow_run)
        checked = time.monotonic()
        while True:
            try:
                granted = self._client.increment_concurrency_slots_with_lease(
                    [limit], 1, "concurrency", LEASE_SECONDS, holder
                )
                return UUID(granted.json()["lease_id"])
            except httpx.HTTPStatusError as error:
                if error.response.status_code not in _FULL:
                    raise
            while_waiting()
            time.sleep(POLL_SECONDS)
            if time.monotonic() - checked > LEAK_CHECK_SECONDS:
                self._free_leaked(limit)
                checked = time.monotonic()

    def _free_leaked(self, limit: str) -> None:
        """Free the slots of `limit` that no running run can be holding.

        By default a server counts slots in its database but keeps leases in memory, so those that
        are held when it restarts would stay taken for ever.
        """
        held = [*self._leases.values()].count(limit)
        if not held:  # Or two runs whose slots have all leaked would wait for each other.
            self._used.discard(limit)
            self._label(limit, 0)
        active = {"state": {"type": {"any_": [StateType.RUNNING, StateType.CANCELLING]}}}
        runs = self._client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(active))
        users = {run.id for run in runs if run.labels.get(limit) == run.run_count}
        if users <= {self._attempt.flow_run}:
            own = GlobalConcurrencyLimitUpdate(active_slots=held)
            self._client.update_global_concurrency_limit(limit, own)
