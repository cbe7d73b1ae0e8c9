"""Opens engine.db, migrates it, and gives its tables their transactions."""

import json
import runpy
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import pydantic_core
from filelock import FileLock

from engine.base.clock import Clock
from engine.base.errors import BadInput
from engine.base.files import display_path, restrict_to_owner
from engine.base.imports import without_packages
from engine.core import messages
from engine.core.messages import Message
from engine.store.transactions import Transactions

# sqlite-utils imports these if they are installed, only to know their column types. That would slow down every command.
with without_packages("numpy", "pandas"):
    import sqlite_utils

_LOCK_SECONDS = 30
StoreError = sqlite3.OperationalError
"""The database cannot be written just now, as on a full disk. No item is to blame."""


def to_json(value: object) -> str:
    """Return compact JSON. The engine writes it many times for each item, and pydantic's encoder is the faster."""
    return pydantic_core.to_json(value).decode()


def encode_message(message: str | None) -> str | None:
    """Return a message as a column holds it."""
    return None if message is None else to_json(messages.to_json(message))


def decode_message(column: str | None) -> Message | None:
    return None if column in (None, "null") else messages.from_json(json.loads(str(column)))


def _migration_files() -> list[Path]:
    return sorted(file for file in Path(__file__).with_name("migrations").glob("[0-9]*") if file.is_file())


def _migrations() -> sqlite_utils.Migrations:
    """Return one migration for each file of migrations/, in name order. A released file never changes: add another."""
    migrations = sqlite_utils.Migrations("engine")
    for file in _migration_files():
        migrations(name=file.stem)(partial(_apply, file))  # type: ignore[type-var]
    return migrations


def _apply(file: Path, db: sqlite_utils.Database) -> None:
    if file.suffix == ".py":
        runpy.run_path(str(file))["migrate"](db.conn)
    else:
        db.executescript(file.read_text(encoding="utf-8"))


@cache
def _insert_sql(table: str, columns: tuple[str, ...], replace: bool) -> str:
    verb = "REPLACE" if replace else "INSERT"
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


class Database:
    """One connection, for the thread that opened it."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.clock = clock
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # Closing any handle of an open database would drop this process's locks on it.
                path.touch(mode=0o600)
            for ending in ("", "-wal", "-shm"):  # They hold password hashes and unpublished texts.
                restrict_to_owner(Path(f"{path}{ending}"))
            self.connection = sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None, cached_statements=512)
            self.transactions = Transactions(self.connection)
            self.db = sqlite_utils.Database(self.connection, execute_plugins=False)
            with FileLock(path.parent / "locks" / "migrate.lock"):
                self._migrate(path)
        except (sqlite3.DatabaseError, OSError) as error:
            raise BadInput(
                Message(
                    "store.cannot_open",
                    "{path} cannot be opened: {error}. Check the folder, or restore a backup.",
                    path=display_path(path),
                    error=str(error),
                )
            ) from None
        self.connection.execute("PRAGMA foreign_keys = ON")
        self.connection.execute("PRAGMA cache_size = -8000")
        self.connection.execute("PRAGMA temp_store = MEMORY")
        self.connection.execute("PRAGMA wal_autocheckpoint = 4000")  # Steps rewrite the same pages again and again.
        self.connection.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync leaves the data in the drive's cache.

    def _migrate(self, path: Path) -> None:
        migrations, known = _migrations(), {file.stem for file in _migration_files()}
        if any(applied.name not in known for applied in migrations.applied(self.db)):
            self.db.close()
            raise BadInput(
                Message(
                    "store.newer_release",
                    "{path} was written by a newer release and is left as it is. Upgrade the engine.",
                    path=display_path(path),
                )
            )
        self.db.enable_wal()
        migrations.apply(self.db)

    def transaction(self, *, durable: bool = False) -> AbstractContextManager[None]:
        """Take the write lock at once. An inner transaction joins the outer one.

        Every commit survives a killed process; a `durable` one survives a power cut too.
        """
        return self.transactions.single(durable=durable)

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """Inside the block, raise StoreError if another connection holds the write lock for longer than this."""
        self.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
        try:
            yield
        finally:
            self.execute(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}")

    def execute(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def rows(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> Iterator[dict[str, Any]]:
        return self.db.query(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.connection.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def insert(self, table: str, row: Mapping[str, Any], *, replace: bool = False) -> int:
        """Table.insert of sqlite-utils inspects the schema each time, which the hot paths cannot afford."""
        return self.connection.execute(_insert_sql(table, tuple(row), replace), tuple(row.values())).lastrowid or 0

    def outside_changes(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def changes(self) -> tuple[int, int]:
        """Return a value that differs after any write, by this connection or another."""
        return self.connection.total_changes, self.outside_changes()
