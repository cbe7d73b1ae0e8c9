from collections.abc import Collection, Sequence
from typing import Literal

from engine.context import Context
from engine.kinds import Record, Source
from engine.store.inbox import Inbox

COLUMNS = ("url", "title", "text", "added_by", "added_at")


class InboxSource(Source):
    """URLs and notes that people add in the web admin or through the API.

    A record has `url`, `title`, `text`, `added_by` and `added_at`. What is added twice is one record.
    """

    kind = "inbox"
    example = "source: {inbox: true}"

    inbox: Literal[True] | str
    """True for an inbox of the pipeline's own, or a name. Pipelines with the same name get the same records."""

    def box(self, ctx: Context, pipeline: str) -> Inbox:
        own = f"pipeline:{ctx.playbook.name}/{pipeline}"
        return Inbox(ctx.store.db, own if self.inbox is True else f"named:{self.inbox}")

    async def read(self, ctx: Context) -> Sequence[Record]:
        return [Record(key, values) for key, values in self.box(ctx, ctx.pipeline.name).records()]

    def identity(self) -> str:
        # A key is the URL, or a digest of the note, and so means the same in every inbox.
        return "inbox"

    def stamp(self, ctx: Context) -> str:
        return str(self.box(ctx, ctx.pipeline.name).count())

    def columns(self) -> Collection[str]:
        return COLUMNS
