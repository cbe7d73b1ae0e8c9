"""Records that people added in the web admin or through the API."""

import json
from collections.abc import Mapping
from typing import Any

from engine.store.database import Database, to_json


class Inbox:
    def __init__(self, db: Database, box: str) -> None:
        self._db, self._box = db, box

    def add(self, key: str, values: Mapping[str, Any]) -> bool:
        """False if the box has this key already."""
        sql = "INSERT OR IGNORE INTO inbox (box, key, content) VALUES (?, ?, ?)"
        return bool(self._db.execute(sql, [self._box, key, to_json(values)]).rowcount)

    def records(self) -> list[tuple[str, dict[str, Any]]]:
        rows = self._db.execute("SELECT key, content FROM inbox WHERE box = ? ORDER BY id", [self._box])
        return [(key, json.loads(content)) for key, content in rows]

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM inbox WHERE box = ?", [self._box]))
