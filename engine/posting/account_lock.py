"""A lock that lets an account do one thing at a time, across this engine's tasks and other engine processes."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from engine.base.files import digest
from engine.core.context import Context
from engine.kinds import Adapter
from engine.posting import platform_guard

_MAX_HOLD_SECONDS = 1


class _AccountLock:
    """A lock between tasks, combined with a lock file between processes.

    Taking the file costs more than a quick send, so it is kept for up to a second while further tasks are waiting.
    """

    def __init__(self, path: Path) -> None:
        self._task_lock, self._file = asyncio.Lock(), FileLock(path)
        self._tasks, self._taken_at = 0, 0.0

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        self._tasks += 1
        try:
            async with self._task_lock:
                await self._take_file()
                yield
        finally:
            self._tasks -= 1
            if not self._tasks:
                self._file.release()

    async def _take_file(self) -> None:
        # A quick send never suspends. Without this, no other task could be waiting, and each would take the file anew.
        if self._tasks == 1:
            await asyncio.sleep(0)
        if time.monotonic() - self._taken_at > _MAX_HOLD_SECONDS:
            self._file.release()
        while not self._file.is_locked:
            try:
                self._file.acquire(blocking=False)
                self._taken_at = time.monotonic()
            except Timeout:
                await asyncio.sleep(0.2)


def lock_account(ctx: Context, adapter: Adapter) -> AbstractAsyncContextManager[None]:
    """Return a context manager that holds the account's lock."""
    identity = platform_guard.record_account(ctx.store, adapter)

    def make() -> _AccountLock:
        return _AccountLock(ctx.playbook.workspace.lock(f"account-{digest(identity)[:16]}"))

    return ctx.services.shared((_AccountLock, identity), make).hold()
