"""A subject, and the tables that keep subjects."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.posting.subjects.likeness import NOTE_START, SPELLING_MARK, Comparison, Description, plain
from engine.store.database import Database, to_json

DoubtKind = Literal["similar", "key_reused"]
_MOST_WITH_ONE_MARK = 8
"""A value that more subjects share, such as a genre or the shop's home page, tells nothing."""
_NOTE_CANDIDATES, _LEAST_NOTE_SCORE = 5, 55


@dataclass(frozen=True)
class SubjectRecord:
    """A subject's record, as one source last gave it."""

    source: str
    key: str
    missing: bool
    description: Description


@dataclass(frozen=True)
class Subject:
    """What a post is about, such as a book, an event or a note. Decisions and sends belong to a subject."""

    id: int
    used_columns: Collection[str]
    records: list[SubjectRecord]
    """The most recently changed first."""

    def record_in(self, source: str) -> SubjectRecord:
        """Return the subject's record in this source, or else its latest in any."""
        return next((record for record in self.records if record.source == source), self.records[0])

    def compared_with(self, description: Description, source: str) -> Comparison:
        known = self.record_in(source)
        return Comparison(description, known.description, known.key, self.used_columns)


class Binding(NamedTuple):
    """Under which key a source last gave a subject's record, and a digest of its values."""

    key: str
    digest: str
    missing: bool


def key_mark(source: str, key: str) -> str:
    """A spreadsheet saves the key 007 as 7, and it is still the same key."""
    return f"key:{source}/{plain(key)}"


class Subjects:
    def __init__(self, db: Database) -> None:
        self._db = db

    def create(self) -> int:
        return self._db.insert("subjects", {"columns": "[]"})

    def get(self, subject_id: int) -> Subject:
        sql = "SELECT source, key, missing, content FROM subject_records WHERE subject_id = ? ORDER BY rowid DESC"
        rows = self._db.execute(sql, [subject_id]).fetchall()
        records = [
            SubjectRecord(source, key, bool(gone), Description(json.loads(text))) for source, key, gone, text in rows
        ]
        return Subject(
            subject_id, json.loads(self._db.value("SELECT columns FROM subjects WHERE id = ?", [subject_id])), records
        )

    def bindings(self, source: str) -> dict[int, Binding]:
        sql = "SELECT subject_id, key, digest, missing FROM subject_records WHERE source = ?"
        return {subject_id: Binding(*rest) for subject_id, *rest in self._db.execute(sql, [source])}

    def bound_to(self, source: str, key: str, description: Description) -> int | None:
        """Return the subject whose record in this source is exactly this one."""
        sql = "SELECT subject_id FROM subject_records WHERE source = ? AND key = ? AND digest = ? ORDER BY missing"
        found: int | None = self._db.value(sql, [source, key, description.digest])
        return found

    def bind(self, subject_id: int, source: str, key: str, description: Description) -> None:
        """Store that this is the subject's record in the source now."""
        row = {"subject_id": subject_id, "source": source, "key": key, "digest": description.digest}
        note = description.note and description.note[:NOTE_START]
        self._db.insert("subject_records", row | {"note": note, "content": to_json(description.values)}, replace=True)
        self._add_marks(subject_id, [key_mark(source, key), *description.marks])

    def mark_missing(self, subject: Subject, source: str) -> None:
        self._db.execute(
            "UPDATE subject_records SET missing = 1 WHERE subject_id = ? AND source = ?", [subject.id, source]
        )
        self._add_marks(subject.id, subject.record_in(source).description.spelling_marks())

    def _add_marks(self, subject_id: int, marks: Collection[str]) -> None:
        rows = [(mark, subject_id) for mark in marks]
        self._db.connection.executemany("INSERT OR IGNORE INTO subject_marks VALUES (?, ?)", rows)

    def add_columns(self, subject_id: int, columns: Collection[str]) -> None:
        """Record the columns that a draft used. The first draft's count, so that the measure stays the same."""
        self._db.execute(
            "UPDATE subjects SET columns = ? WHERE id = ? AND columns = '[]'", [to_json(sorted(columns)), subject_id]
        )

    def _with_marks(self, marks: Collection[str]) -> list[int]:
        sql = """SELECT subject_id FROM json_each(?1) JOIN subject_marks ON mark = value
                 WHERE NOT EXISTS (SELECT 1 FROM subject_marks WHERE mark = value LIMIT 1 OFFSET ?2)"""
        return [found for (found,) in self._db.execute(sql, [to_json(list(marks)), _MOST_WITH_ONE_MARK]).fetchall()]

    def _has_spelling_marks(self) -> bool:
        """Return False if no record has ever vanished, as during a catalogue's first reading."""
        return bool(self._db.value(f"SELECT 1 FROM subject_marks WHERE mark GLOB '{SPELLING_MARK}*' LIMIT 1"))

    def former_holders(self, source: str, key: str) -> list[int]:
        """Return the subjects that have had this key, the latest first."""
        sql = "SELECT subject_id FROM subject_marks WHERE mark = ? ORDER BY rowid DESC LIMIT ?"
        return [found for (found,) in self._db.execute(sql, [key_mark(source, key), _MOST_WITH_ONE_MARK]).fetchall()]

    def candidates(self, description: Description) -> list[int]:
        """Return the subjects that share an identifier or a text with a record, or have a similar note."""
        spellings = description.spelling_marks() if self._has_spelling_marks() else []
        found = self._with_marks([*description.marks, *spellings])
        if description.note:
            from rapidfuzz import fuzz, process

            notes = dict(self._db.execute("SELECT subject_id, note FROM subject_records WHERE note IS NOT NULL"))
            start = description.note[:NOTE_START]
            nearest = process.extract(
                start, notes, scorer=fuzz.ratio, limit=_NOTE_CANDIDATES, score_cutoff=_LEAST_NOTE_SCORE
            )
            found += [subject_id for _, _, subject_id in nearest]
        return list(dict.fromkeys(found))

    def add_doubt(self, subject_id: int, earlier_id: int, kind: DoubtKind) -> None:
        self._db.execute("INSERT OR IGNORE INTO subject_doubts VALUES (?, ?, ?)", [subject_id, earlier_id, kind])

    def is_decided(self, subject_id: int) -> bool:
        """Return True if a post on the subject went out, may have, or was rejected by a person."""
        sql = """SELECT 1 FROM items WHERE subject_id = ? AND ((status = 'rejected' AND touched)
                 OR EXISTS (SELECT 1 FROM deliveries WHERE item_id = items.id AND state != 'not_sent'))"""
        return bool(self._db.value(sql, [subject_id]))

    def keys_in_pipeline(self, subject_id: int, playbook: str, pipeline: str) -> set[str]:
        sql = "SELECT key FROM items INDEXED BY items_by_subject WHERE subject_id = ? AND playbook = ? AND pipeline = ?"
        return {key for (key,) in self._db.execute(sql, [subject_id, playbook, pipeline])}

    def items_without_subject(self, id_prefix: str) -> list[tuple[str, str | None]]:
        """Return the id of each such item, with the source that the ledger names if it was sent."""
        sql = """SELECT id, (SELECT source FROM deliveries WHERE item_id = items.id)
                 FROM items INDEXED BY items_by_subject WHERE subject_id IS NULL AND id GLOB ? ORDER BY seq"""
        return self._db.execute(sql, [f"{id_prefix}_*"]).fetchall()

    def assign(self, item_id: str, subject_id: int) -> None:
        self._db.execute("UPDATE items SET subject_id = ? WHERE id = ?", [subject_id, item_id])
