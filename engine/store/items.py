"""Items and their revisions."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import date, datetime
from itertools import pairwise
from typing import Any, TypedDict

from engine.base.clock import stamp
from engine.base.errors import Conflict
from engine.base.files import digest
from engine.base.frozen import fast_create, fast_replace
from engine.core.item import AT_ONCE, NEEDS_ATTENTION, PERSON, Item, Values
from engine.core.matching import KnownItem
from engine.core.messages import Message
from engine.core.state import ItemState
from engine.store.database import Database, decode_message, encode_message, to_json

_TIMES = ("created_at", "updated_at", "due_at", "missing_since")
_AT_ONCE = stamp(AT_ONCE)
_COLUMNS = tuple(field.name for field in fields(Item) if field.name not in ("source", "data", "state"))
_SELECT = f"SELECT {', '.join(_COLUMNS)}, state, content FROM items JOIN records ON records.item_id = items.id"


class Revision(TypedDict):
    """One change to an item's content, as `engine show --json` lists it."""

    number: int
    author: str
    created_at: str
    changes: Values


class Items:
    def __init__(self, db: Database) -> None:
        self._db = db

    def next_id(self, prefix: str, day: date) -> str:
        """Return a new id. Call this in a transaction. Numbers run through all playbooks of the workspace."""
        stem = f"{prefix}_{day.year}{day.month:02}{day.day:02}"
        self._db.execute("INSERT INTO id_counters VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1", [stem])
        number = self._db.value("SELECT last FROM id_counters WHERE stem = ?", [stem])
        return f"{stem}_{int(number):03}"

    def add(self, item: Item) -> None:
        row = _row(item, (*_COLUMNS, "state", "finished", "headline"))
        self._db.insert("items", row | {"source_digest": digest(item.source)})
        self._db.insert("records", {"item_id": item.id, "content": to_json(item.source)})

    def save(self, before: Item, after: Item, author: str, *, via: Sequence[Item] = ()) -> Item:
        """Store the item, inside a transaction. Changed data becomes a new revision. Raises Conflict if it is stale.

        `via` are the snapshots between the two, of which only the revisions are stored.
        """
        after = fast_replace(after, version=before.version + len(via) + 1, updated_at=self._db.clock.now())
        # Only the changed columns are set, so that SQLite leaves the other indexes alone.
        old, new = vars(before), vars(after)
        names = [name for name in _COLUMNS if old[name] != new[name]]
        if before.due_at == after.due_at != AT_ONCE:
            names.append("due_at")  # A wake-up may have set it, which makes no new version.
        names += ["state"] if after.state is not before.state else []
        names += ["finished"] if after.finished != before.finished else []
        is_same = after.data is before.data and after.source is before.source and after.occasion == before.occasion
        if after.key != before.key or (not is_same and after.headline != before.headline):
            names.append("headline")  # This rewrites the item's entry in the search index.
        row = _row(after, names)
        if after.source is not before.source:
            row["source_digest"] = digest(after.source)
            self._db.insert("records", {"item_id": after.id, "content": to_json(after.source)}, replace=True)
        update = f"UPDATE items SET {' = ?, '.join(row)} = ? WHERE id = ? AND version = ?"
        if not self._db.execute(update, [*row.values(), before.id, before.version]).rowcount:
            raise Conflict(
                Message("store.item_changed", "{id} has changed in the meantime. Look at it again.", id=before.id)
            )
        for earlier, later in pairwise([before, *via, after]):
            if later.revision > earlier.revision:
                changes = {name: value for name, value in later.data.items() if earlier.data.get(name) != value}
                sql = "INSERT INTO revisions (item_id, number, author, changes, created_at) VALUES (?, ?, ?, ?, ?)"
                self._db.execute(sql, [later.id, later.revision, author, to_json(changes), stamp(after.updated_at)])
        return after

    def get(self, item_id: str) -> Item | None:
        return self._one("id", item_id, "revision")

    def version(self, item_id: str) -> int:
        return int(self._db.value("SELECT version FROM items WHERE id = ?", [item_id]))

    def find(self, playbook: str, *, pipeline: str | None = None, status: str | None = None) -> Iterator[Item]:
        where = "WHERE playbook = ?1 AND (?2 IS NULL OR pipeline = ?2) AND (?3 IS NULL OR status = ?3) ORDER BY seq"
        return self._load(where, [playbook, pipeline, status])

    def live(self, playbook: str, pipeline: str, ids: Sequence[str] | None = None) -> Iterator[Item]:
        """Yield each item, or each of these, with the data of its last revision that passed every step."""
        where = "playbook = ? AND pipeline = ? AND live_revision IS NOT NULL ORDER BY seq"
        if ids is None:
            return self._load(f"WHERE {where}", [playbook, pipeline], upto="live_revision")
        among = "seq IN (SELECT seq FROM items WHERE id IN (SELECT value FROM json_each(?)))"
        return self._load(f"WHERE {among} AND {where}", [to_json(ids), playbook, pipeline], upto="live_revision")

    def data_at(self, item_id: str, revision: int) -> Values:
        sql = "SELECT changes FROM revisions WHERE item_id = ? AND number <= ? ORDER BY number"
        data: dict[str, object] = {}
        for (changes,) in self._db.execute(sql, [item_id, revision]).fetchall():
            data |= json.loads(changes)
        return data

    def revisions(self, item_id: str) -> list[Revision]:
        sql = "SELECT number, author, created_at, changes FROM revisions WHERE item_id = ? ORDER BY number"
        return [
            Revision(number=number, author=author, created_at=at, changes=json.loads(changes))
            for number, author, at, changes in self._db.execute(sql, [item_id])
        ]

    def revised_at(self, item_id: str, revision: int) -> datetime | None:
        found = self._db.value("SELECT created_at FROM revisions WHERE item_id = ? AND number = ?", [item_id, revision])
        return datetime.fromisoformat(found) if found else None

    def known(self, playbook: str, pipeline: str, parent: str | None = None) -> list[KnownItem]:
        sql = f"SELECT {', '.join(KnownItem._fields)} FROM items WHERE playbook = ? AND pipeline = ? AND parent IS ?"
        return [KnownItem(*row) for row in self._db.execute(f"{sql} ORDER BY seq", [playbook, pipeline, parent])]

    def pipelines(self) -> list[tuple[str, str]]:
        """Return playbook and name of each pipeline of the workspace that has items."""
        return self._db.execute("SELECT DISTINCT playbook, pipeline FROM item_counts WHERE items > 0").fetchall()

    def platforms_of(self, playbook: str, pipeline: str) -> list[str | None]:
        """Return the platforms on which a pipeline has items."""
        sql = "SELECT DISTINCT platform FROM item_counts WHERE playbook = ? AND pipeline = ? AND items > 0"
        return [platform or None for (platform,) in self._db.execute(sql, [playbook, pipeline])]

    def has_key(self, playbook: str, pipeline: str, key: str, platform: str | None) -> bool:
        sql = "SELECT 1 FROM items WHERE playbook = ? AND pipeline = ? AND key = ? AND platform IS ? LIMIT 1"
        return bool(self._db.value(sql, [playbook, pipeline, key, platform]))

    def count_earlier_with_key(self, item: Item) -> int:
        """Count the items that the same record had in this pipeline before this one, on any platform."""
        sql = """SELECT count(*) FROM items WHERE playbook = ? AND pipeline = ? AND key = ?
                 AND seq < (SELECT seq FROM items WHERE id = ?)"""
        return int(self._db.value(sql, [item.playbook, item.pipeline, item.key, item.id]))

    def count_open(self, playbook: str, pipeline: str, platforms: Collection[str | None]) -> int:
        """Count the unfinished items on these platforms, those in attention/ aside."""
        sql = """SELECT status, platform, count(*) FROM items WHERE playbook = ? AND pipeline = ? AND finished = 0
                 GROUP BY status, platform"""
        rows = self._db.execute(sql, [playbook, pipeline])
        return sum(count for status, platform, count in rows if status not in NEEDS_ATTENTION and platform in platforms)

    def due(self, playbook: str, pipeline: str, now: datetime, limit: int, finished_by: datetime) -> list[str]:
        """Return the ids of due items: of the finished ones, only those that were due by `finished_by`."""
        sql = """SELECT id FROM items WHERE playbook = ? AND pipeline = ? AND due_at <= ?
                 AND (NOT finished OR due_at <= ?) ORDER BY due_at, seq LIMIT ?"""
        rows = self._db.execute(sql, [playbook, pipeline, stamp(now), stamp(finished_by), limit])
        return [item_id for (item_id,) in rows]

    def next_due(self, playbook: str, pipeline: str, after: datetime) -> datetime | None:
        sql = "SELECT min(due_at) FROM items WHERE playbook = ? AND pipeline = ? AND due_at > ?"
        found = self._db.value(sql, [playbook, pipeline, stamp(after)])
        return datetime.fromisoformat(found) if found else None

    def retries_pending(self, playbook: str, topic: str, pipelines: Collection[str]) -> bool:
        sql = "SELECT pipeline FROM items WHERE waits_for = ? AND playbook = ? AND due_at IS NOT NULL"
        return any(pipeline in pipelines for (pipeline,) in self._db.execute(sql, [topic, playbook]).fetchall())

    def wake(self, waits_for: str, platform: str | None) -> None:
        """Have every playbook's runner look again at the items that wait for this on a platform."""
        sql = "UPDATE items SET due_at = ? WHERE waits_for = ? AND platform IS ?"
        self._db.execute(sql, [stamp(AT_ONCE), waits_for, platform])

    def wake_for_review(self, item_id: str) -> None:
        """Have the runner look again at an item if it waits for a person, since what it tells them may be outdated."""
        sql = "UPDATE items SET due_at = ? WHERE id = ? AND waits_for = ?"
        self._db.execute(sql, [stamp(AT_ONCE), item_id, PERSON])

    def wake_resting(self, playbook: str, pipeline: str, *, finished_too: bool) -> None:
        """Wake items after a change to their pipeline. New rules may decide them, and a refresh may be due sooner."""
        sql = """UPDATE items SET due_at = ? WHERE playbook = ? AND pipeline = ?
                 AND (waits_for = ? OR (? AND step IS NULL AND status != 'rejected'))"""
        self._db.execute(sql, [stamp(AT_ONCE), playbook, pipeline, PERSON, finished_too])

    def count_due(self, playbook: str, now: datetime) -> int:
        return int(
            self._db.value("SELECT count(*) FROM items WHERE playbook = ? AND due_at <= ?", [playbook, stamp(now)])
        )

    def wake_all(self, playbook: str) -> None:
        """Wake items after a start or reload, when every reason to wait but a person's review may be gone."""
        sql = "UPDATE items INDEXED BY items_waiting SET due_at = ? WHERE playbook = ? AND waits_for != ?"
        self._db.execute(sql, [stamp(AT_ONCE), playbook, PERSON])

    def _load(self, where: str, parameters: list[Any], upto: str = "revision") -> Iterator[Item]:
        # The ids come first: a cursor that stays open would pin the snapshot of a connection that goes on writing.
        for (seq,) in self._db.execute(f"SELECT seq FROM items {where}", parameters).fetchall():
            if item := self._one("seq", seq, upto):
                yield item

    def _one(self, column: str, value: object, upto: str) -> Item | None:
        for *row, state, source in self._db.execute(f"{_SELECT} WHERE {column} = ?", [value]).fetchall():
            values: dict[str, Any] = dict(zip(_COLUMNS, row, strict=True))
            for name in _TIMES:
                values[name] = values[name] and datetime.fromisoformat(values[name])
            values["touched"] = bool(values["touched"])
            values["reason"] = decode_message(values["reason"])
            data = self.data_at(values["id"], values[upto]) if values[upto] else {}
            return fast_create(Item, **values, source=json.loads(source), state=ItemState(json.loads(state)), data=data)
        return None


def _row(item: Item, names: Iterable[str]) -> dict[str, Any]:
    row: dict[str, Any] = {name: getattr(item, name) for name in names}
    for name in _TIMES:
        if moment := row.get(name):
            row[name] = _AT_ONCE if moment == AT_ONCE else stamp(moment)
    if "state" in row:
        row["state"] = to_json(item.state.stored)
    if "reason" in row:
        row["reason"] = encode_message(item.reason)
    return row
