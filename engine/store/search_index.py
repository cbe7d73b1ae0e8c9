"""Keeps the full-text index of the items up to date. Triggers note each changed item, and many are indexed at once."""

from contextlib import suppress

from engine.store.database import Database, StoreError

_SEARCH_PATIENCE_SECONDS = 0.1
_INDEX = """
    REPLACE INTO item_words (rowid, name, text)
    SELECT seq, key || ' ' || headline, ifnull(unindexed_items.text, (SELECT text FROM item_words WHERE rowid = seq))
    FROM unindexed_items CROSS JOIN items USING (seq) ORDER BY seq"""


class SearchIndex:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set_text(self, item_id: str, text: str) -> None:
        """Set the words that find an item, beside its key and headline."""
        self._db.execute("REPLACE INTO unindexed_items SELECT seq, ? FROM items WHERE id = ?", [text, item_id])

    def catch_up(self) -> None:
        """Index the items that have changed. The runner does so at least once a second while it works."""
        if self._db.value("SELECT 1 FROM unindexed_items LIMIT 1"):
            with self._db.transaction():
                self._db.execute(_INDEX)
                self._db.execute("DELETE FROM unindexed_items")

    def try_to_catch_up(self) -> None:
        """Call this before a search. Beside a busy engine or on a full disk, it does without the latest changes."""
        with suppress(StoreError), self._db.waiting_at_most(_SEARCH_PATIENCE_SECONDS):
            self.catch_up()
