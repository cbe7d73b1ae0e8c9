"""Stores the audit trail in the database, and appends it to logs/events.jsonl."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from filelock import FileLock

from engine.base.clock import stamp
from engine.base.secrets import may_hold_secret, redact
from engine.core import messages
from engine.core.item import Item
from engine.core.messages import UNCODED, Message, code_of
from engine.store.database import Database, to_json

_COLUMNS = ("log_id", "timestamp", "level", "event", "item_id", "platform", "status_before", "status_after")
_INSERT = f"INSERT INTO events ({', '.join(_COLUMNS)}, details) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_to_line = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Events:
    def __init__(self, db: Database, storage: Path) -> None:
        self._db = db
        self._file = storage / "logs" / "events.jsonl"
        self._lock = FileLock(storage / "locks" / "events.lock")
        self._exported = 0

    def add(
        self,
        event: str,
        item: Item | None = None,
        *,
        level: str = "info",
        platform: str | None = None,
        status_before: str | None = None,
        log_id: int | None = None,
        happened_at: datetime | None = None,
        **details: Any,
    ) -> None:
        """Record an event, as part of the transaction that is open. A `reason` is stored with its code."""
        if isinstance(reason := details.get("reason"), Message) and reason.code != UNCODED:
            details |= {"reason_code": code_of(reason), "reason_message": messages.to_json(reason)}
        kept = {name: value for name, value in details.items() if value is not None}
        content = to_json(kept)
        if may_hold_secret(content):
            content = to_json(_redacted(kept))
        item_id, platform, status = (item.id, item.platform, item.status) if item else (None, platform, None)
        timestamp = stamp(happened_at or self._db.clock.now())
        self._db.execute(_INSERT, (log_id, timestamp, level, event, item_id, platform, status_before, status, content))

    def of(self, item_id: str) -> list[dict[str, Any]]:
        return list(self._read("item_id = ?", item_id))

    def after(self, log_id: int) -> Iterator[dict[str, Any]]:
        return self._read("log_id > ?", log_id)

    def last_id(self, item_id: str | None = None) -> int:
        where, parameters = ("WHERE item_id = ?", [item_id]) if item_id else ("", [])
        return int(self._db.value(f"SELECT max(log_id) FROM events {where}", parameters) or 0)

    def last_logged(self) -> "LogPosition | None":
        """Return the last event of the log file, which is not in the database if that was lost or replaced."""
        with suppress(OSError), self._file.open("rb") as file:
            return _tail(file)[0]
        return None

    def logged(self) -> Iterator[dict[str, Any]]:
        """Yield every event of the log file that can be read."""
        with suppress(OSError), self._file.open("rb") as file:
            for line in file:
                if _position_of(line):
                    yield json.loads(line)

    def export(self) -> None:
        """Append what the log lacks. A deleted log is written anew, and no whole line is ever removed."""
        self._db.transactions.commit_shared()  # A log that is ahead of the database would look like a lost history.
        last = self.last_id()
        if last == self._exported and self._file.exists():
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        # On Windows, a program that has the log open keeps others from writing. The next export catches up.
        with suppress(PermissionError), self._lock, self._file.open("a+b") as file:
            for event in self.after(_drop_partial_line(file)):
                file.write(f"{_to_line(event)}\n".encode())
            file.flush()
            self._exported = last

    def _read(self, where: str, parameter: Any) -> Iterator[dict[str, Any]]:
        sql = f"SELECT {', '.join(_COLUMNS)}, details FROM events WHERE {where} ORDER BY log_id"
        for row in self._db.execute(sql, [parameter]):
            yield dict(zip(_COLUMNS, row, strict=False)) | decode_details(row[-1])


def decode_details(column: str) -> dict[str, Any]:
    """Return an event's details, with its reason as a message that can be translated."""
    details: dict[str, Any] = json.loads(column)
    if "reason_message" in details:
        details["reason"] = messages.from_json(details.pop("reason_message"))
    return details


class LogPosition(NamedTuple):
    log_id: int
    timestamp: str


def _position_of(line: bytes) -> LogPosition | None:
    try:
        event = json.loads(line)
        return LogPosition(int(event["log_id"]), str(event["timestamp"]))
    except (ValueError, KeyError, TypeError):
        return None


def _tail(file: IO[bytes]) -> tuple[LogPosition | None, bytes]:
    """Return the log's last whole event, and what follows its last line break."""
    for size in (4096, 262_144):
        file.seek(max(0, file.seek(0, 2) - size))
        lines, _, partial = file.read().rpartition(b"\n")
        if last := _position_of(lines[lines.rfind(b"\n") + 1 :]):
            return last, partial
    return next(filter(None, map(_position_of, reversed(lines.split(b"\n")))), None), partial


def _drop_partial_line(file: IO[bytes]) -> int:
    """Prepare the log for appending, and return its last id. An event that a crash cut short is written again."""
    last, partial = _tail(file)
    if partial and b'{"log_id": '.startswith(partial[:11]):
        file.truncate(file.seek(0, 2) - len(partial))
    elif partial:
        file.write(b"\n")
    return last.log_id if last else 0


def _redacted(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {key: _redacted(entry) for key, entry in value.items()}
    return [_redacted(entry) for entry in value] if isinstance(value, list) else value
