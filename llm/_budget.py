"""Counts what is spent, and holds a hard cap by setting aside each request's worst case first."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..schemas._settings import Prices
from ..schemas.build import Usage
from ._errors import OverBudgetError

OVER_BUDGET = "over the --max-tokens cap"
BATCH_PRICE = 0.5
_PRICED_TOKENS = 1_000_000


class Budget:
    def __init__(self, cap: int | None, prices: Prices | None) -> None:
        self.usage = Usage(cost=0.0 if prices else None)
        self._cap = math.inf if cap is None else cap
        self._prices = prices
        self._cost = 0.0
        self._set_aside = 0
        self._changed = threading.Condition()

    @property
    def left(self) -> float:
        return self._cap - self.usage.tokens

    @contextmanager
    def spending(self, ceiling: int) -> Iterator[Usage]:
        """Room for one request, whose cost the caller writes in the `Usage`.

        If only the requests in flight are in the way, it waits to see what they really cost.
        """
        with self._changed:
            while ceiling > self.left - self._set_aside:
                if ceiling > self.left:
                    raise OverBudgetError(OVER_BUDGET)
                self._changed.wait()
            self._set_aside += ceiling
        spent = Usage()
        try:
            yield spent
        finally:
            with self._changed:
                self._set_aside -= ceiling
                self.charge(spent)
                self._changed.notify_all()

    def charge(self, spent: Usage, *, batched: bool = False) -> None:
        """Count what a request has cost."""
        with self._changed:
            total = self.usage
            total.requests += spent.requests
            total.input_tokens += spent.input_tokens
            total.output_tokens += spent.output_tokens
            total.cache_read_tokens += spent.cache_read_tokens
            total.cache_write_tokens += spent.cache_write_tokens
            if self._prices:
                self._cost += _price(spent, self._prices) * (BATCH_PRICE if batched else 1)
                total.cost = round(self._cost / _PRICED_TOKENS, 6)


def _price(spent: Usage, prices: Prices) -> float:
    priced = (
        (spent.input_tokens, prices.input),
        (spent.output_tokens, prices.output),
        (spent.cache_read_tokens, prices.cache_read),
        (spent.cache_write_tokens, prices.cache_write),
    )
    return sum(tokens * (prices.input if price is None else price) for tokens, price in priced)
