"""Small facts that outlive a run, by topic and key: when a source was last read, which platform is halted."""

import json
from typing import Any

from engine.store.database import Database, to_json


class Memos:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, topic: str, key: str) -> Any:
        found = self._db.value("SELECT value FROM memos WHERE topic = ? AND key = ?", [topic, key])
        return None if found is None else json.loads(found)

    def all(self, topic: str) -> dict[str, Any]:
        rows = self._db.execute("SELECT key, value FROM memos WHERE topic = ?", [topic])
        return {key: json.loads(value) for key, value in rows}

    def set(self, topic: str, key: str, value: Any) -> None:
        """None removes the memo. An unchanged value writes nothing, and so wakes no other engine."""
        if self.get(topic, key) == value:
            return
        if value is None:
            self._db.execute("DELETE FROM memos WHERE topic = ? AND key = ?", [topic, key])
        else:
            self._db.insert("memos", {"topic": topic, "key": key, "value": to_json(value)}, replace=True)
