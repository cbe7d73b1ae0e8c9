"""Stores the layouts, their locator sets, and which values the locators gave."""

import json
from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.base.clock import stamp
from engine.core.item import AT_ONCE, PERSON
from engine.core.state import adapter_for
from engine.mapping.learning.locator_set import LocatorSet, Probe
from engine.store.database import Database, to_json

_MIN_SIMILARITY = 0.5
_MAX_LAYOUTS_OF_A_HOST = 50
_MARGIN = 32
"""How many audited values a recall includes. Pages are not read in the order in which their site changed."""
_RESTS = f"((step IS NULL AND status != 'rejected') OR waits_for = '{PERSON}')"
_OPEN = "state IN ('given', 'recalled')"
"""The condition of the partial index, which a query has to repeat in order to use it."""
_OF_A_PLAYBOOK = f"""FROM located_values AS located CROSS JOIN items ON items.id = item_id
                     WHERE located.{_OPEN} AND playbook = ?"""
_WAKEABLE = f"{_OF_A_PLAYBOOK} AND located.state = 'given' AND {_RESTS}"


@dataclass(frozen=True)
class Layout:
    id: int
    host: str
    example_url: str


class Unaudited(NamedTuple):
    locator_set: int
    values: int
    oldest: datetime


class Neighbour(NamedTuple):
    item_id: str
    batch: int
    stands: bool
    """The item still has the locators' value, and can be asked again."""


def similarity(one: Set[str], other: Set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1


class Layouts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of_page(self, host: str, url: str, features: Set[str]) -> int | None:
        """Return the id of the page's layout, which may be a new one. A host with too many layouts gets no more."""
        known = self._db.execute("SELECT id, features FROM layouts WHERE host = ?", [host]).fetchall()
        best, layout = max(((similarity(features, _features(stored)), id) for id, stored in known), default=(0, None))
        if best >= _MIN_SIMILARITY:
            return layout
        if len(known) >= _MAX_LAYOUTS_OF_A_HOST:
            return None
        return self._db.insert("layouts", {"host": host, "example_url": url, "features": to_json(sorted(features))})

    def with_question(self, question: str) -> Iterator[tuple[Layout, LocatorSet]]:
        sql = """SELECT layouts.id, host, example_url, content FROM locator_sets JOIN layouts ON layouts.id = layout
                 WHERE question = ? ORDER BY host, layouts.id"""
        for *layout, content in self._db.execute(sql, [question]).fetchall():
            yield Layout(*layout), _shared(content)


class LocatorSets:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, layout: int, question: str) -> LocatorSet:
        """Return the set for a question, which may be a new one. It is shared, so change it only in `editing`."""
        sql = "SELECT content FROM locator_sets WHERE layout = ? AND question = ?"
        if content := self._db.value(sql, [layout, question]):
            return _shared(content)
        with self._db.transaction():
            if content := self._db.value(sql, [layout, question]):
                return _shared(content)  # Another engine was quicker.
            new = LocatorSet(self._db.insert("locator_sets", {"layout": layout, "question": question, "content": ""}))
            self._save(new)
        return new

    def get(self, set_id: int) -> LocatorSet:
        """Return a shared set. That of an item from another workspace is empty."""
        content = self._db.value("SELECT content FROM locator_sets WHERE id = ?", [set_id])
        return _shared(content) if content else LocatorSet(set_id)

    @contextmanager
    def editing(self, set_id: int) -> Iterator[LocatorSet]:
        """Give a copy of a set that is stored at the end of the block, in one transaction with it."""
        with self._db.transaction():
            content = self._db.value("SELECT content FROM locator_sets WHERE id = ?", [set_id])
            locator_set = _decode(content) if content else LocatorSet(set_id)
            yield locator_set
            self._save(locator_set)

    def _save(self, locator_set: LocatorSet) -> None:
        content = adapter_for(LocatorSet).dump_json(locator_set, exclude_defaults=True).decode()
        self._db.execute("UPDATE locator_sets SET content = ? WHERE id = ?", [content, locator_set.id])


class LocatedValues:
    """An index of the values that locators gave. The items themselves say in which batch each of theirs was given."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, item_id: str, field: str, locator_set: LocatorSet) -> None:
        row = [item_id, field, locator_set.id, locator_set.batch, stamp(self._db.clock.now())]
        self._db.execute("REPLACE INTO located_values VALUES (?, ?, ?, ?, 'given', ?)", row)

    def mark(self, item_id: str, field: str, state: Literal["audited", "replaced", "wrong"]) -> None:
        sql = "UPDATE located_values SET state = ? WHERE item_id = ? AND field = ? AND state != 'wrong'"
        self._db.execute(sql, [state, item_id, field])

    def count_in_batch(self, set_id: int, batch: int) -> int:
        sql = "SELECT count(*) FROM located_values WHERE locator_set = ? AND batch = ?"
        return int(self._db.value(sql, [set_id, batch]))

    def share_wrong(self, set_id: int, batch: int) -> float:
        sql = "SELECT avg(state = 'wrong') FROM located_values WHERE locator_set = ? AND batch = ?"
        return float(self._db.value(sql, [set_id, batch]) or 0)

    def count_standing(self, set_id: int) -> int:
        sql = "SELECT count(*) FROM located_values WHERE locator_set = ? AND state IN ('given', 'audited')"
        return int(self._db.value(sql, [set_id]))

    def vouch(self, locator_set: LocatorSet, batch: int) -> None:
        """Record a good audit. Call this while the set is being edited."""
        locator_set.audited = max(locator_set.audited, batch)
        sql = f"UPDATE located_values SET state = 'audited' WHERE {_OPEN} AND state = 'given' AND locator_set = ?"
        self._db.execute(f"{sql} AND batch <= ?", [locator_set.id, batch])

    def recall_unaudited(self, locator_set: LocatorSet, *, with_margin: bool, including: int | None = None) -> None:
        """Have the values since the last good audit asked again. Call this while the set is being edited.

        `including` is a batch that is in question. Later audits, which may have been answered first, do not count.
        """
        if including:
            locator_set.audited = min(locator_set.audited, including - 1)
        if with_margin:
            self.recall_before(locator_set, locator_set.audited + 1)
        self.recall(locator_set, range(locator_set.audited + 1, locator_set.batch + 1))
        locator_set.audited, locator_set.batch, locator_set.audits = locator_set.batch, locator_set.batch + 1, 0

    def recall_before(self, locator_set: LocatorSet, batch: int) -> None:
        """Recall the last values that were given before a batch."""
        sql = "SELECT batch FROM located_values WHERE locator_set = ? AND batch < ? ORDER BY batch DESC LIMIT ?"
        self.recall(locator_set, {one for (one,) in self._db.execute(sql, [locator_set.id, batch, _MARGIN])})

    def recall(self, locator_set: LocatorSet, batches: Collection[int]) -> None:
        locator_set.recalled |= {*batches}
        sql = """UPDATE located_values SET state = 'recalled' WHERE locator_set = ? AND state IN ('given', 'audited')
                 AND batch IN (SELECT value FROM json_each(?)) RETURNING item_id"""
        self._wake([item_id for (item_id,) in self._db.execute(sql, [locator_set.id, to_json([*batches])]).fetchall()])

    def neighbours(self, set_id: int, item_id: str, first_batch: int, *, is_forward: bool) -> list[Neighbour]:
        """Return the values from a batch on that lie on one side of an item, the nearest first."""
        sql = """SELECT item_id, batch, located.state IN ('given', 'audited') AND status != 'rejected',
                        (seq - (SELECT seq FROM items WHERE id = ?)) * ? AS distance
                 FROM located_values AS located CROSS JOIN items ON items.id = item_id
                 WHERE locator_set = ? AND batch >= ? AND distance > 0 ORDER BY distance"""
        rows = self._db.execute(sql, [item_id, 1 if is_forward else -1, set_id, first_batch])
        return [Neighbour(neighbour, batch, bool(stands)) for neighbour, batch, stands, _ in rows]

    def probe(self, locator_set: LocatorSet, probe: Probe) -> None:
        """Have one value asked again. Call this while the set is being edited."""
        locator_set.probes.append(probe)
        sql = "UPDATE located_values SET state = 'recalled' WHERE item_id = ? AND locator_set = ?"
        self._db.execute(sql, [probe.item_id, locator_set.id])
        self._wake([probe.item_id])

    def has_recalled(self, playbook: str) -> bool:
        return bool(self._db.value(f"SELECT 1 {_OF_A_PLAYBOOK} AND located.state = 'recalled' LIMIT 1", [playbook]))

    def wake_recalled(self, playbook: str) -> None:
        """Wake the items that were at work when their values were recalled, and have not asked again since."""
        sql = f"""UPDATE located_values SET state = 'woken' WHERE {_OPEN} AND state = 'recalled'
                  AND (SELECT playbook FROM items WHERE id = item_id) = ? RETURNING item_id"""
        self._wake([item_id for (item_id,) in self._db.execute(sql, [playbook]).fetchall()])

    def unaudited(self, playbook: str) -> list[Unaudited]:
        """Return the sets that have unaudited values in items that could be asked again now."""
        sql = f"SELECT locator_set, count(*), min(given_at) {_WAKEABLE} GROUP BY locator_set"
        return [Unaudited(id, count, datetime.fromisoformat(at)) for id, count, at in self._db.execute(sql, [playbook])]

    def awaits_closing_audit(self, playbook: str, locator_set: LocatorSet) -> bool:
        """Return True if the item that was chosen has not been asked yet, as during an outage of the model."""
        if not locator_set.closing_audit:
            return False
        sql = f"""SELECT 1 FROM located_values AS located JOIN items ON items.id = item_id
                  WHERE item_id = ? AND locator_set = ? AND located.state = 'woken' AND playbook = ?
                  AND (due_at = ? OR (step IS NOT NULL AND waits_for IS NOT '{PERSON}'))"""
        return bool(self._db.value(sql, [locator_set.closing_audit[0], locator_set.id, playbook, stamp(AT_ONCE)]))

    def wake_latest(self, playbook: str, set_id: int) -> tuple[str, int]:
        """Wake the item with the set's latest unaudited value, and return its id and batch. None is chosen twice."""
        sql = f"SELECT item_id, batch {_WAKEABLE} AND locator_set = ? ORDER BY batch DESC, seq DESC LIMIT 1"
        ((item_id, batch),) = self._db.execute(sql, [playbook, set_id]).fetchall()
        sql = "UPDATE located_values SET state = 'woken' WHERE item_id = ? AND locator_set = ?"
        self._db.execute(sql, [item_id, set_id])
        self._wake([item_id])
        return item_id, batch

    def _wake(self, item_ids: list[str]) -> None:
        sql = f"UPDATE items SET due_at = ? WHERE id IN (SELECT value FROM json_each(?)) AND {_RESTS}"
        self._db.execute(sql, [stamp(AT_ONCE), to_json(item_ids)])


def _decode(content: str) -> LocatorSet:
    return adapter_for(LocatorSet).validate_json(content)


_shared = lru_cache(maxsize=256)(_decode)


@lru_cache(maxsize=256)
def _features(stored: str) -> frozenset[str]:
    return frozenset(json.loads(stored))
