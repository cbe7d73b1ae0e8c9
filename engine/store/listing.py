"""Filtered lists, search and totals over a playbook's items, none of which reads every item."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from engine.base.clock import stamp
from engine.core.item import NEEDS_ATTENTION, PARKED, Item, Values
from engine.core.messages import Message, code_of
from engine.store.database import Database, decode_message, to_json
from engine.store.search_index import SearchIndex
from engine.text.search_terms import typed_terms, without_accents

_TIME = "ifnull(published_at, scheduled_at)"
_ROW = f"""seq, id, pipeline, platform, key, status, step, finished, waits_for, headline, updated_at, {_TIME} AS time,
           ifnull(held, reason) AS reason"""
_STOPPED = f"(status IN {NEEDS_ATTENTION} OR waits_for IS '{PARKED}')"
_HELD = "items INDEXED BY items_held WHERE playbook = :playbook AND held IS NOT NULL"
_MIN_PREFIX_LENGTH = 3
_MIN_NUMBER_PREFIX_LENGTH = 9
"""A shorter number is taken as finished, so that 80000 does not find 800000. A longer one may begin an ISBN."""
_MAX_WORDS = 8
_QUARTER_HOUR_SECONDS = 900


@dataclass(frozen=True)
class Filter:
    pipeline: str | None = None
    platform: str | None = None
    step: str | None = None
    statuses: Sequence[str] = ()
    waits_for: str | None = None
    needs_attention: bool = False
    """Only what stopped, lost its step, or is held because it has more than one queue file."""
    words: str = ""
    """An id, or words that must all stand in the key, headline, text or values. The last may be unfinished."""
    synonyms: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For a word without accents, the indexed words that it finds too."""
    approver: str | None = None
    """`rule` for the items that only rules have approved, or `person` for the other approved ones."""
    between: tuple[datetime, datetime] | None = None
    """When it went out, or is scheduled to."""


@dataclass(frozen=True)
class ItemRow:
    """What a list shows of an item."""

    seq: int
    id: str
    pipeline: str
    platform: str | None
    key: str
    status: str
    step: str | None
    finished: bool
    waits_for: str | None
    headline: str
    updated_at: str
    time: str | None
    """When it went out, or is scheduled to."""
    reason: Message | None

    @property
    def reason_code(self) -> str | None:
        return code_of(self.reason)


@dataclass(frozen=True)
class ModelUsage:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if no call had prices."""


class ItemCount(NamedTuple):
    """The number of items that are in one state. A column that is not set is an empty string."""

    pipeline: str
    platform: str
    status: str
    step: str
    waits_for: str
    items: int


class LiveItem(NamedTuple):
    seq: int
    id: str
    revision: int
    source_digest: str


class Listing:
    def __init__(self, db: Database, playbook: str) -> None:
        self._db, self._playbook = db, playbook

    def item_counts(self) -> list[ItemCount]:
        sql = f"SELECT {', '.join(ItemCount._fields)} FROM item_counts WHERE playbook = ? AND items > 0"
        return [ItemCount(*row) for row in self._db.execute(sql, [self._playbook])]

    def rows(
        self, wanted: Filter, limit: int, after: int | None = None, *, oldest_first: bool = False
    ) -> list[ItemRow]:
        """Return one page of items. The next page starts `after` the `seq` of this one's last row."""
        where, parameters = self._where(wanted)
        # The index yields its hits in this order, so the search can stop as soon as the page is full.
        key = "item_words.rowid" if "query" in parameters else "seq"
        if after is not None:
            where += f" AND {key} {'>' if oldest_first else '<'} :after"
        way = "ASC" if oldest_first else "DESC"
        page = f"SELECT seq FROM {where} ORDER BY {key} {way} LIMIT :limit"
        sql = f"SELECT {_ROW} FROM items WHERE seq IN ({page}) ORDER BY seq {way}"
        return self._rows(sql, parameters | {"after": after, "limit": limit})

    def count(self, wanted: Filter) -> int:
        """Return the number of matching items. With `words` this is slow, since it has to find every hit."""
        where, parameters = self._where(wanted)
        if wanted.words or wanted.between or wanted.approver:
            return int(self._db.value(f"SELECT count(*) FROM {where}", parameters))
        conditions = _conditions(wanted)
        if not wanted.needs_attention:
            return int(self._db.value(f"SELECT total(items) FROM item_counts WHERE {conditions}", parameters))
        stopped = f"SELECT total(items) FROM item_counts WHERE {conditions} AND {_STOPPED}"
        held = f"SELECT count(*) FROM {_HELD} AND {conditions} AND NOT {_STOPPED}"
        return int(self._db.value(f"SELECT ({stopped}) + ({held})", parameters))

    def timed(self, start: datetime, end: datetime, limit: int) -> list[ItemRow]:
        """Return the items that went out or are scheduled in this period, the earliest first."""
        where, parameters = self._where(Filter(between=(start, end)))
        sql = f"SELECT {_ROW} FROM {where} ORDER BY {_TIME} LIMIT :limit"
        return self._rows(sql, parameters | {"limit": limit})

    def drafts_of_record(self, item: Item) -> dict[str, str]:
        """Return by platform the ids of the items that were made together with this one, itself included.

        Of a record that has been taken more than once, those are the items nearest to it.
        """
        sql = """SELECT seq, platform, id FROM items INDEXED BY items_by_key
                 WHERE playbook = ? AND pipeline = ? AND key = ? AND occasion = ? AND subject_id IS ? AND parent IS ?
                 AND platform IS NOT NULL ORDER BY abs(julianday(created_at) - julianday(?)) DESC, id = ?, seq"""
        own = [item.pipeline, item.key, item.occasion, item.subject_id, item.parent, stamp(item.created_at), item.id]
        nearest = {row[1]: row for row in self._db.execute(sql, [self._playbook, *own])}
        return {platform: item_id for _, platform, item_id in sorted(nearest.values())}

    def describe(self, item: Item, words: str, entities: Iterable[str]) -> None:
        """Store an item's headline, the words that find it, and the ids of the entities for which some words stand."""
        self._db.execute("UPDATE items SET headline = ?1 WHERE id = ?2 AND headline != ?1", [item.headline, item.id])
        SearchIndex(self._db).set_text(item.id, words)
        for entity in entities:
            self._db.execute("INSERT OR IGNORE INTO linked_entities VALUES (?)", [entity])

    def linked_entities(self) -> set[str]:
        """Return the ids of the entities to which an item of the workspace is or was linked."""
        return {id for (id,) in self._db.execute("SELECT id FROM linked_entities")}

    def records_mentioning(self, pipeline: str, texts: Collection[str]) -> list[tuple[str, Values]]:
        """Return the id and record of each item whose record holds one of these lower-case texts, or any for none."""
        mentions = "EXISTS (SELECT 1 FROM json_each(:texts) WHERE instr(lower(content), value))" if texts else "1"
        sql = f"""SELECT id, content FROM items JOIN records ON item_id = id
                  WHERE playbook = :playbook AND pipeline = :pipeline AND {mentions} ORDER BY seq"""
        rows = self._db.execute(sql, {"playbook": self._playbook, "pipeline": pipeline, "texts": to_json([*texts])})
        return [(item_id, json.loads(content)) for item_id, content in rows]

    def ids_with_key(self, pipeline: str, key: str) -> list[str]:
        sql = (
            "SELECT id FROM items INDEXED BY items_by_key WHERE playbook = ? AND pipeline = ? AND key = ? ORDER BY seq"
        )
        return [item_id for (item_id,) in self._db.execute(sql, [self._playbook, pipeline, key])]

    def position(self, item_id: str) -> int:
        return int(self._db.value("SELECT seq FROM items WHERE id = ?", [item_id]))

    def live(self, pipeline: str, after: int = 0, limit: int = -1) -> list[LiveItem]:
        """Return the items that have a revision which passed every step."""
        sql = """SELECT seq, id, live_revision, source_digest FROM items INDEXED BY items_live
                 WHERE playbook = ? AND pipeline = ? AND live_revision IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?"""
        return [LiveItem(*row) for row in self._db.execute(sql, [self._playbook, pipeline, after, limit])]

    def usage(self, since: datetime | None = None) -> ModelUsage:
        """Return the totals of the playbook's model calls."""
        sql = """SELECT ifnull(sum(calls), 0) AS calls, ifnull(sum(input_tokens), 0) AS input_tokens,
                 ifnull(sum(output_tokens), 0) AS output_tokens, sum(cost) AS cost
                 FROM call_counts WHERE playbook = ? AND quarter >= ?"""
        (totals,) = self._db.rows(sql, [self._playbook, since.timestamp() // _QUARTER_HOUR_SECONDS if since else 0])
        return ModelUsage(**totals)

    def _rows(self, sql: str, parameters: dict[str, object]) -> list[ItemRow]:
        return [ItemRow(reason=decode_message(row.pop("reason")), **row) for row in self._db.rows(sql, parameters)]

    def _where(self, wanted: Filter) -> tuple[str, dict[str, object]]:
        parameters = vars(wanted) | {"playbook": self._playbook, "statuses": to_json(wanted.statuses)}
        table, where = "items INDEXED BY items_listed", _conditions(wanted)
        if wanted.approver:
            table = "items INDEXED BY items_approved"
            where += " AND approver = :approver AND approved_revision IS NOT NULL"
        if wanted.needs_attention:
            where += f" AND ({_STOPPED} OR seq IN (SELECT seq FROM {_HELD}))"
        if wanted.between:
            table, where = "items INDEXED BY items_timed", f"{where} AND {_TIME} >= :start AND {_TIME} < :end"
            parameters |= {"start": stamp(wanted.between[0]), "end": stamp(wanted.between[1])}
        if wanted.words and self._db.value("SELECT 1 FROM items WHERE id = ?", [wanted.words]):
            where += " AND seq = (SELECT seq FROM items WHERE id = :words)"
        elif wanted.words:
            SearchIndex(self._db).try_to_catch_up()
            index = "items_approved" if wanted.approver else "items_listed"
            table = f"item_words CROSS JOIN items INDEXED BY {index} ON seq = item_words.rowid"
            where += " AND item_words MATCH :query"
            parameters["query"] = _query(wanted.words, wanted.synonyms)
        return f"{table} WHERE {where}", parameters


def _conditions(wanted: Filter) -> str:
    given = [f"{name} = :{name}" for name in ("pipeline", "platform", "step", "waits_for") if getattr(wanted, name)]
    among = ["status IN (SELECT value FROM json_each(:statuses))"] if wanted.statuses else []
    return " AND ".join(["playbook = :playbook", *given, *among])


def _query(typed: str, synonyms: Mapping[str, Collection[str]]) -> str:
    """Return a full-text query. Only letters and digits are kept, so nothing that a person types is FTS syntax."""
    terms, groups = typed_terms(typed)[:_MAX_WORDS], []
    for number, spellings in enumerate(terms, 1):
        # A prefix search merges the hits of every matching word and is slow, so only the last word is a prefix.
        shortest = _MIN_NUMBER_PREFIX_LENGTH if spellings[0].isdigit() else _MIN_PREFIX_LENGTH
        is_prefix = number == len(terms) and len(spellings[0]) >= shortest
        bare = tuple(map(without_accents, spellings))
        named = [word for word in synonyms if word.startswith(bare)] if is_prefix else bare
        others = sorted({term for word in named for term in synonyms.get(word, ()) if term})
        choices = [*(_all_of(spelling, is_prefix=is_prefix) for spelling in spellings), *map(_all_of, others)]
        groups.append(f"({' OR '.join(choices)})")
    return " AND ".join(groups) or '""'


def _all_of(words: str, *, is_prefix: bool = False) -> str:
    quoted = " ".join(f'"{word}"' for word in words.split())
    return f"({quoted}{'*' if is_prefix else ''})"
