"""What was fetched: each item's latest results, and the bodies that they and its revisions point to."""

import json
import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine.base.clock import stamp
from engine.base.files import digest
from engine.store.caller import Caller
from engine.store.database import Database, to_json

_FAST = 1


@dataclass(frozen=True)
class Fetched:
    at: datetime
    page: dict[str, Any]
    validators: dict[str, str]
    """ETag and Last-Modified."""


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def fetched(self, caller: Caller, request: str) -> Fetched | None:
        row = self._db.execute(
            "SELECT fetched_at, page, validators FROM fetches WHERE item_id = ? AND request = ? AND generation = ?",
            [caller.item_id, request, caller.generation],
        ).fetchone()
        if row is None:
            return None
        return Fetched(datetime.fromisoformat(row[0]), json.loads(zlib.decompress(row[1])), json.loads(row[2]))

    def keep(self, caller: Caller, request: str, fetched: Fetched) -> None:
        row = {
            "item_id": caller.item_id,
            "request": request,
            "generation": caller.generation,
            "fetched_at": stamp(fetched.at),
            "validators": to_json(fetched.validators),
            "page": zlib.compress(to_json(fetched.page).encode(), _FAST),
        }
        self._db.insert("fetches", row, replace=True)

    def forget(self, caller: Caller, request: str) -> None:
        self._db.execute("DELETE FROM fetches WHERE item_id = ? AND request = ?", [caller.item_id, request])

    def keep_body(self, content: bytes) -> str:
        """Returns its digest."""
        name = digest(content)
        if not self._db.value("SELECT 1 FROM bodies WHERE digest = ?", [name]):
            self._db.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?)", [name, zlib.compress(content, _FAST)])
        return name

    def body(self, name: str) -> bytes:
        """Raises KeyError for a digest that was never stored."""
        packed = self._db.value("SELECT content FROM bodies WHERE digest = ?", [name])
        if packed is None:
            raise KeyError(name)
        return zlib.decompress(packed)

    def html(self, name: str) -> str:
        """A crawled page's whole HTML, by the digest in its part."""
        return self.body(name).decode()
