"""An account does one thing at a time, across the tasks of this engine and the engines of other playbooks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from filelock import FileLock, Timeout

from engine.base.files import digest
from engine.context import Context
from engine.kinds import Adapter


@asynccontextmanager
async def account(ctx: Context, adapter: Adapter) -> AsyncIterator[None]:
    name = f"account-{digest(adapter.identity())[:16]}"
    turn, lock = ctx.services.shared(name, lambda: (asyncio.Lock(), FileLock(ctx.playbook.workspace.lock(name))))
    async with turn:
        while True:
            try:
                lock.acquire(blocking=False)
                break
            except Timeout:
                await asyncio.sleep(0.2)
        try:
            yield
        finally:
            lock.release()
