"""The record of everything: SQLite, its migrations and the event log."""

from contextlib import AbstractAsyncContextManager, AbstractContextManager
from pathlib import Path

from engine.base.clock import Clock
from engine.store.accounts import Accounts
from engine.store.database import Database
from engine.store.events import Events
from engine.store.items import Items
from engine.store.memos import Memos
from engine.store.queue_files import QueueFiles
from engine.store.recovery import Recovery


class Store:
    """The database of one workspace. A table that only one package uses has a class that takes `db`."""

    def __init__(self, storage: Path, clock: Clock) -> None:
        self.clock = clock
        self.db = Database(storage / "engine.db", clock)
        self.accounts = Accounts(self.db)
        self.events = Events(self.db, storage)
        self.items = Items(self.db)
        self.memos = Memos(self.db)
        self.queue_files = QueueFiles(self.db)
        self.recovery = Recovery(self.db, self.events, storage)
        self.recovery.detect_lost_history()

    def transaction(self, *, durable: bool = False) -> AbstractContextManager[None]:
        return self.db.transaction(durable=durable)

    def shared_transaction(self, *, durable: bool = False) -> AbstractAsyncContextManager[None]:
        """Return a transaction whose commit is shared with the items that run next. See `Transactions.shared`."""
        return self.db.transactions.shared(durable=durable)

    def close(self) -> None:
        self.db.transactions.close()
        self.db.connection.close()
