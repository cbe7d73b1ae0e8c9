"""Which earlier texts a draft has to differ from."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice

from engine.core.context import Context
from engine.kinds import Item
from engine.posting.checks.similarity import SimilarityIndex
from engine.posting.draft_texts import DraftText, DraftTexts


class TextIndex(SimilarityIndex):
    """The texts of one platform, with their `seq` as the key."""

    def __init__(self) -> None:
        super().__init__()
        self.key_of_item: dict[str, int] = {}


def counts_since(ctx: Context) -> datetime | None:
    """Return the time before which sent posts no longer count, or None if all of them do."""
    again = ctx.pipeline.settings.again
    return None if again is None else ctx.now() - again


def similarity_index(item: Item, ctx: Context) -> TextIndex:
    """Return the index of every text that passed the checks for the item's platform, in this engine or another."""
    found = ctx.services.shared((TextIndex, item.platform, ctx.store.db.transactions.lost_groups), TextIndex)
    for text in DraftTexts(ctx.store.db).added_since(found.keys[-1] if found.keys else 0, item.platform):
        found.add(text.seq, text.text)
        found.key_of_item[text.item_id] = text.seq
    return found


def competing_texts(keys: Iterable[int], item: Item, ctx: Context) -> Iterator[DraftText]:
    """Yield those of an index's texts that the item has to differ from. Pass the keys with the latest first."""
    remaining = iter(keys)
    while batch := list(islice(remaining, 50)):
        yield from reversed(DraftTexts(ctx.store.db).competing(item, batch, counts_since(ctx)))
