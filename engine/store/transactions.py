"""The transactions of one connection. Tasks that write one right after the other can share a commit."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext, suppress
from weakref import WeakSet

from engine.core.messages import Message

_JOINED = nullcontext()
_ROLLED_BACK = Message("store.rolled_back", "a write has failed, and the database has undone those before it")
_LONGEST_SHARED_SECONDS = 0.05
"""A block that ends later than this commits its shared transaction, since other processes cannot write meanwhile."""


class _OpenConnections(threading.local):
    """A second connection of the same thread would wait for the write lock, and so block the loop that frees it."""

    def __init__(self) -> None:
        self.of_this_thread: WeakSet[Transactions] = WeakSet()


_open = _OpenConnections()


class _Group:
    """The blocks that wait for one commit."""

    def __init__(self, commit_soon: asyncio.Handle) -> None:
        self.commit_soon, self.began_at = commit_soon, time.monotonic()
        self.ended = asyncio.Event()
        self.error: BaseException | None = None


class Transactions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.lost_groups = 0
        """How many shared transactions have failed. A cache may still hold what was read during one of them."""
        self._connection = connection
        self._is_durable = False
        self._group: _Group | None = None
        """It is set between the blocks of a shared transaction, and not inside them."""
        self._neighbours = _open.of_this_thread
        for other in self._neighbours:
            other.commit_shared()
        self._neighbours.add(self)
        connection.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        """Call this before the connection is closed."""
        self.commit_shared()
        self._neighbours.discard(self)

    def single(self, *, durable: bool) -> AbstractContextManager[None]:
        """Return a transaction that is committed when its block ends. An inner one joins the outer one."""
        return _JOINED if self._is_in_block() else self._block(durable, shares=False)

    @asynccontextmanager
    async def shared(self, *, durable: bool) -> AsyncIterator[None]:
        """Open a transaction that the tasks which run next can join. The block must not await anything.

        Leaving the block waits for the commit, which comes with the event loop's next turn at the latest. A block that
        raises is rolled back alone. If the commit fails, every block raises its error. Nothing is shared while the
        thread has another connection, as when several playbooks are served.
        """
        others_wait = self._group is not None
        with _JOINED if self._is_in_block() else self._block(durable, shares=len(self._neighbours) == 1):
            yield
        if group := self._group:
            await group.ended.wait()
            if group.error:
                raise group.error
        elif others_wait:
            await asyncio.sleep(0)  # This block has ended their commit. Tasks go on in the order of their blocks.

    def commit_shared(self) -> None:
        """Commit the shared transaction now, if one is open. An error goes to the tasks that wait for it."""
        group, self._group = self._group, None
        if group:
            with suppress(sqlite3.Error):
                self._commit(group)

    def _is_in_block(self) -> bool:
        return self._connection.in_transaction and not self._group

    @contextmanager
    def _block(self, durable: bool, *, shares: bool) -> Iterator[None]:
        if self._group and ((durable and not self._is_durable) or not self._connection.in_transaction):
            self.commit_shared()
        self._begin(durable)
        group, self._group = self._group, None
        try:
            yield
        except BaseException as error:
            self._undo(group, error)
            raise
        if not shares or (group and time.monotonic() - group.began_at > _LONGEST_SHARED_SECONDS):
            self._commit(group)
            return
        self._group = group or _Group(asyncio.get_running_loop().call_soon(self.commit_shared))
        if group and self._connection.in_transaction:
            self._connection.execute("RELEASE block")  # Each open savepoint makes later writes slower.

    def _begin(self, durable: bool) -> None:
        if self._group:
            self._connection.execute("SAVEPOINT block")
            return
        if durable != self._is_durable:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._is_durable = durable
        self._connection.execute("BEGIN IMMEDIATE")

    def _undo(self, group: _Group | None, error: BaseException) -> None:
        """Roll back the block that raised. On a full disk SQLite may have rolled back its whole group already."""
        if group and self._connection.in_transaction:
            with suppress(sqlite3.Error):
                self._connection.execute("ROLLBACK TO block")
                self._group = group
                return
        self._connection.rollback()
        self._end(group, sqlite3.OperationalError(str(error)))

    def _commit(self, group: _Group | None) -> None:
        try:
            if group and not self._connection.in_transaction:
                raise sqlite3.OperationalError(_ROLLED_BACK)
            self._connection.commit()
        except BaseException as error:
            self._connection.rollback()
            self._end(group, error)
            raise
        self._end(group, None)

    def _end(self, group: _Group | None, error: BaseException | None) -> None:
        if group:
            self.lost_groups += error is not None
            group.commit_soon.cancel()
            group.error = error
            group.ended.set()
