"""Limits the requests to one endpoint: which goes next, how many run at once, and how far apart they start."""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from typing import NamedTuple


class _Waiter(NamedTuple):
    priority: int
    arrival: int
    concurrency: Callable[[], int]
    admitted: asyncio.Future[None]


class RateLimiter:
    def __init__(self, idle_seconds: float) -> None:
        """`idle_seconds` have passed since the last request, which an earlier run may have made."""
        self._last_start = time.monotonic() - idle_seconds
        self._paused_until = 0.0
        self._active = 0
        self._waiting: list[_Waiter] = []
        self._arrivals = count()
        self._spacing_lock = asyncio.Lock()

    @property
    def has_queue(self) -> bool:
        """Whether requests are waiting to be admitted."""
        return bool(self._waiting)

    @asynccontextmanager
    async def admission(self, priority: int, concurrency: Callable[[], int]) -> AsyncIterator[None]:
        """Wait until fewer than `concurrency()` are admitted. The lowest priority goes first, then the earliest."""
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, _Waiter(priority, next(self._arrivals), concurrency, admitted))
        self._admit()
        try:
            await admitted
            yield
        finally:
            if admitted.done() and not admitted.cancelled():
                self._active -= 1
            self._admit()

    def _admit(self) -> None:
        while self._waiting:
            _, _, concurrency, admitted = self._waiting[0]
            if not admitted.cancelled():
                if self._active >= concurrency():
                    return
                self._active += 1
                admitted.set_result(None)
            heapq.heappop(self._waiting)

    def pause(self, seconds: float) -> None:
        """Let no request start for this long."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def wait_for_turn(self, spacing: float) -> None:
        """Wait until a request may start."""
        async with self._spacing_lock:
            while (delay := max(self._paused_until, self._last_start + spacing) - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            self._last_start = time.monotonic()
