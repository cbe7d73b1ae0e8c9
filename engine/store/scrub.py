"""Removes passwords and tokens from URLs that were stored before they were known to be secret."""

import json
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from engine.base import secrets
from engine.base.files import digest, write_atomically
from engine.base.url_secrets import hide
from engine.store import Store
from engine.store.database import to_json
from engine.store.memos import Topic
from engine.store.search_index import SearchIndex

_TEXT_COLUMNS = (("items", "headline"), ("deliveries", "target"), ("texts", "text"), ("subject_records", "key"))
_JSON_COLUMNS = (
    ("items", "reason"),
    ("subject_records", "content"),
    ("items", "state"),
    ("revisions", "changes"),
    ("profile_versions", "content"),
    ("events", "details"),
    ("calls", "request"),
)
_MEMOS_WITH_KEYS = (Topic("skipped", object), Topic("feeds", object))
_SCRUBBED = Topic("scrubbed", list[str])


def scrub_url_secrets(store: Store, storage: Path) -> None:
    """Clean the database and the event log, once for each variable that holds a token.

    Keys, records and ledger entries become what a reading gives today. The items are therefore recognised, and
    nothing is fetched or posted again.
    """
    wanted = {"user:password", *secrets.url_tokens().values()}
    done = set(store.memos.get(_SCRUBBED, "url_secrets") or ())
    if wanted <= done:
        return
    store.db.execute("PRAGMA secure_delete = ON")
    with store.transaction():
        SearchIndex(store.db).catch_up()
        changes_before = store.db.connection.total_changes
        _scrub_items(store)
        _scrub_columns(store)
        found_any = store.db.connection.total_changes > changes_before
        if found_any:
            SearchIndex(store.db).catch_up()
            store.db.execute("INSERT INTO item_words (item_words) VALUES ('rebuild')")
            _scrub_event_log(storage)
        store.memos.set(_SCRUBBED, "url_secrets", sorted(wanted | done))
    if found_any:
        store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _scrub_items(store: Store) -> None:
    db = store.db
    for rowid, key in _suspects(store, "items", "key"):
        if hide(key) != key:
            # A headline that shows the key may end in the middle of the secret.
            sql = """UPDATE items SET key = ?1, version = version + 1,
                     headline = iif(headline = substr(key, 1, 120), substr(?1, 1, 120), headline) WHERE rowid = ?2"""
            db.execute(sql, [hide(key), rowid])
    for rowid, content in _suspects(store, "records", "content"):
        old = json.loads(content)
        if (new := hide(old)) != old:
            item_id = db.value("SELECT item_id FROM records WHERE rowid = ?", [rowid])
            db.execute("UPDATE records SET content = ? WHERE rowid = ?", [to_json(new), rowid])
            # The new version has the item's queue file written again.
            db.execute("UPDATE items SET source_digest = ?, version = version + 1 WHERE id = ?", [digest(new), item_id])


def _scrub_columns(store: Store) -> None:
    for table, column in (*_TEXT_COLUMNS, *_JSON_COLUMNS, ("item_words", "text")):
        is_json = (table, column) in _JSON_COLUMNS
        for rowid, stored in _suspects(store, table, column):
            old = json.loads(stored) if is_json else stored
            if (new := hide(old)) != old:
                sql = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                store.db.execute(sql, [to_json(new) if is_json else new, rowid])
    for rowid, mark in _suspects(store, "subject_marks", "mark"):
        store.db.execute("UPDATE OR REPLACE subject_marks SET mark = ? WHERE rowid = ?", [hide(mark), rowid])
    for topic in _MEMOS_WITH_KEYS:
        for key, value in store.memos.all(topic).items():
            store.memos.set(topic, key, hide(value))


def _suspects(store: Store, table: str, column: str) -> Iterator[tuple[int, str]]:
    """Yield the id and value of each row that may hold a secret."""
    tokens = list(secrets.url_tokens())
    conditions = " OR ".join([f"{column} LIKE '%://%@%'", *[f"instr({column}, ?)"] * len(tokens)])
    for (rowid,) in store.db.execute(f"SELECT rowid FROM {table} WHERE {conditions}", tokens).fetchall():
        yield rowid, store.db.value(f"SELECT {column} FROM {table} WHERE rowid = ?", [rowid])


def _scrub_event_log(storage: Path) -> None:
    log = storage / "logs" / "events.jsonl"
    with FileLock(storage / "locks" / "events.lock"):
        if log.is_file():
            write_atomically(log, hide(log.read_text(encoding="utf-8", errors="replace")))
