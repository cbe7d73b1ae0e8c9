"""The approved items that wait for their time to be sent."""

from datetime import datetime

from engine.base.clock import stamp
from engine.store.database import Database
from engine.store.item import Item

HORIZON = 100
"""Slots are worked out for this many items of a pipeline; the rest move up as those go out."""


class Line:
    def __init__(self, db: Database) -> None:
        self._db = db

    def for_slots(self, playbook: str, pipeline: str, platform: str | None) -> list[tuple[datetime, str]]:
        """Since when each item without a time of its own has been ready, and its id; the earliest first."""
        sql = f"""SELECT json_extract(notes, '$.ready_at') AS ready, id FROM items
                  WHERE playbook = ? AND pipeline = ? AND finished = 0 AND status IN ('approved', 'scheduled')
                  AND platform IS ? AND ready IS NOT NULL AND missing_since IS NULL
                  AND json_extract(notes, '$.held') IS NULL ORDER BY ready, seq LIMIT {HORIZON}"""
        rows = self._db.execute(sql, [playbook, pipeline, platform])
        return [(datetime.fromisoformat(ready), item_id) for ready, item_id in rows]

    def claims(self, item: Item, action: str, after: datetime) -> list[datetime]:
        """The times of other items, of any playbook, that have a date on this platform and have not missed it."""
        sql = """SELECT json_extract(notes, '$.scheduled_at') FROM items INDEXED BY items_dated
                 WHERE json_extract(notes, '$.missed_at') > ? AND status IN ('approved', 'scheduled') AND finished = 0
                 AND platform IS ? AND id != ? AND json_extract(notes, '$.claims') = ?
                 AND waits_for IS NOT 'dry_run' AND missing_since IS NULL"""
        rows = self._db.execute(sql, [stamp(after), item.platform, item.id, action])
        return [datetime.fromisoformat(moment) for (moment,) in rows]
