"""Stores each item's latest fetches, and the bodies to which fetches and revisions refer."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NotRequired, TypedDict

import pydantic_core
from isal import isal_zlib as zlib  # It writes the same format as zlib, several times as fast.

from engine.base.clock import stamp
from engine.base.files import digest
from engine.store.caller import Caller
from engine.store.database import Database, to_json
from engine.store.memos import Memos, Topic

_COMPRESSION_LEVEL = 1
_PRUNED = Topic("pages", str)
_PRUNE_EVERY = timedelta(days=1)
_GRACE = timedelta(hours=1)
"""A body is stored a moment before the revision that refers to it. Its `used_at` is also only this exact."""
_REFERENCE = re.compile(r'html": ?"([0-9a-f]{32})"')
_REFERRING = (("revisions", "changes"), ("records", "content"), ("items", "state"))


class StoredPage(TypedDict):
    """The JSON form of the crawler's `Page`."""

    url: str
    content: str | None
    """The name of the stored body, if bytes were wanted."""
    content_type: str
    title: str
    text: str
    html: str | None
    links: Sequence[tuple[str, str, bool]]
    markup: str
    signs: NotRequired[Sequence[Any]]
    """The fields of `Signs`, in their order."""


@dataclass(frozen=True)
class StoredFetch:
    at: datetime
    page: StoredPage
    validators: dict[str, str]
    """The ETag and Last-Modified headers, for a conditional request."""


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find_fetch(self, caller: Caller, request: str) -> StoredFetch | None:
        row = self._db.execute(
            "SELECT fetched_at, page, validators FROM fetches WHERE item_id = ? AND request = ? AND generation = ?",
            [_owner(caller), request, caller.generation],
        ).fetchone()
        if row is None:
            return None
        return StoredFetch(datetime.fromisoformat(row[0]), json.loads(zlib.decompress(row[1])), json.loads(row[2]))

    def save_fetch(self, caller: Caller, request: str, fetched: StoredFetch) -> None:
        row = {
            "item_id": _owner(caller),
            "request": request,
            "generation": caller.generation,
            "fetched_at": stamp(fetched.at),
            "validators": to_json(fetched.validators),
            "page": zlib.compress(pydantic_core.to_json(fetched.page), _COMPRESSION_LEVEL),
            "body": _body_of(fetched.page),
        }
        self._db.insert("fetches", row, replace=True)

    def delete_fetch(self, caller: Caller, request: str) -> None:
        self._db.execute("DELETE FROM fetches WHERE item_id = ? AND request = ?", [_owner(caller), request])

    def inherit_fetch(self, caller: Caller, request: str, parent_id: str) -> None:
        """Give an item a copy of a fetch that its parent made, unless it has one of its own."""
        sql = """INSERT OR IGNORE INTO fetches (item_id, request, generation, fetched_at, validators, page, body)
                 SELECT ?, request, ?, fetched_at, validators, page, body FROM fetches
                 WHERE item_id = ? AND request = ?"""
        self._db.execute(sql, [_owner(caller), caller.generation, parent_id, request])

    def keep_only_fetches(self, caller: Caller, requests: Collection[str]) -> None:
        sql = "DELETE FROM fetches WHERE item_id = ? AND request NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, [_owner(caller), to_json([*requests])])

    def save_body(self, content: bytes) -> str:
        """Store a body unless it is stored already, and return its digest."""
        name, now = digest(content), self._db.clock.now()
        used_at = self._db.value("SELECT used_at FROM bodies WHERE digest = ?", [name])
        if used_at is None:
            self.replace_body(name, content)
        elif used_at < stamp(now - _GRACE):
            self._db.execute("UPDATE bodies SET used_at = ? WHERE digest = ?", [stamp(now), name])
        return name

    def replace_body(self, name: str, content: bytes) -> str:
        """Store the content under a name of the caller's choice, and return that name."""
        row = {
            "digest": name,
            "content": zlib.compress(content, _COMPRESSION_LEVEL),
            "used_at": stamp(self._db.clock.now()),
        }
        self._db.insert("bodies", row, replace=True)
        return name

    def prune(self) -> None:
        """Delete the bodies that no fetch, revision or record refers to. It does so at most once a day."""
        now, memos = self._db.clock.now(), Memos(self._db)
        if (memos.get(_PRUNED, "pruned_at") or "") > stamp(now - _PRUNE_EVERY):
            return
        with self._db.transaction():
            memos.set(_PRUNED, "pruned_at", stamp(now))
            for row, page in self._db.execute("SELECT rowid, page FROM fetches WHERE body IS NULL").fetchall():
                body = _body_of(json.loads(zlib.decompress(page)))
                self._db.execute("UPDATE fetches SET body = ? WHERE rowid = ?", [body, row])
            sql = "SELECT digest FROM bodies WHERE used_at < ? EXCEPT SELECT body FROM fetches"
            unused = {name for (name,) in self._db.execute(sql, [stamp(now - 2 * _GRACE)])}
            for table, column in _REFERRING if unused else ():
                for (text,) in self._db.execute(f"SELECT {column} FROM {table} WHERE instr({column}, 'html\":')"):
                    unused.difference_update(_REFERENCE.findall(text))
            self._db.execute(
                "DELETE FROM bodies WHERE digest IN (SELECT value FROM json_each(?))", [to_json([*unused])]
            )

    def body(self, name: str) -> bytes:
        """Return a stored body. Raise KeyError for a digest that was never stored."""
        return zlib.decompress(self.packed_body(name))

    def packed_body(self, name: str) -> bytes:
        """Return a stored body in zlib's format, in which it costs less to hand to another process."""
        packed: bytes | None = self._db.value("SELECT content FROM bodies WHERE digest = ?", [name])
        if packed is None:
            raise KeyError(name)
        return packed

    def html(self, name: str) -> str:
        """Return a crawled page's whole HTML, given the digest in its `html`."""
        return self.body(name).decode()


def _owner(caller: Caller) -> str:
    """Return the id under which a fetch is stored. A source's fetches belong to the playbook, and to no item."""
    return caller.item_id or f"playbook:{caller.playbook}"


def _body_of(page: StoredPage) -> str:
    return str(page["html"] or page["content"] or "")
