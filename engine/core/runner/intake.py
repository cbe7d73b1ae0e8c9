"""Reads one pipeline's source when that is due, and takes new records as far as `take` and `backlog` allow."""

import logging
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from engine.base.clock import stamp
from engine.base.errors import Unavailable, explained
from engine.base.files import digest
from engine.base.packed import names_in
from engine.base.url_secrets import hide
from engine.core.context import Context
from engine.core.item import SENDING
from engine.core.messages import Message, join_messages
from engine.core.notices import set_notice
from engine.core.record_urls import RecordUrls
from engine.core.runner import records
from engine.core.runner.failure_streak import FailureStreak
from engine.core.runner.quota import NewRecord, Quota, last_taken_at, next_reading_at
from engine.core.runner.source_diff import diff_source
from engine.core.runner.source_state import SKIPPED_KEYS, SOURCE_STATES, SourceState, memo_key
from engine.core.source_reader import SourceReader
from engine.kinds import Record
from engine.playbook.compiler import compile_playbook
from engine.review.queue import Queue
from engine.store.database import StoreError

log = logging.getLogger(__name__)
_BATCH = 200
_MOST_PROBLEMS = 10
_AFTER_ERROR = timedelta(minutes=5)


class Intake:
    def __init__(self, ctx: Context, queue: Queue, *, once: bool) -> None:
        self.ctx = ctx
        self.unreadable = self.bad_records = False
        self._queue, self._once = queue, once
        self._key = memo_key(ctx)
        self._state = ctx.store.memos.get(SOURCE_STATES, self._key) or SourceState()
        self._waiting: deque[NewRecord] = deque()
        self._in_flight: list[str] = []
        """The items that the last reading had to leave alone. The source is read again when one's send has ended."""
        self._quota = Quota(self._state.left)
        self._retry_at: datetime | None = None
        self._has_read = self._has_notices = False
        self._reader = ctx.run.readers[ctx.pipeline.name] = SourceReader(ctx)
        self._stamp = source_stamp(self.ctx)
        self.streak = FailureStreak(ctx)
        self.streak.conditions = self._stamp or ctx.pipeline.digest
        is_unchanged = self._stamp and self._state.settled == self._stamp
        self._changed = not is_unchanged and bool(self._stamp or self._quota.left or not ctx.pipeline.settings.every)

    @property
    def is_local(self) -> bool:
        return self._stamp is not None

    def look(self) -> None:
        """Notice whether the source's files have changed."""
        present = source_stamp(self.ctx)
        if present != self._stamp:
            self._stamp, self._changed, self._retry_at = present, True, None
            self.streak.conditions = present or self.ctx.pipeline.digest

    def read_again(self) -> None:
        """Have the source read again, since people have changed what is laid over it. This outlasts a restart."""
        self._waiting.clear()
        self._changed, self._retry_at, self._state = True, None, replace(self._state, settled=None)
        self.ctx.store.memos.set(SOURCE_STATES, self._key, self._state)

    def due_at(self) -> datetime | None:
        """Return when the source has to be read next."""
        if self._reader.send_awaits_reading or any(map(self._send_has_ended, self._in_flight)):
            return self.ctx.now()
        if self._once and self._has_read:
            return None
        if self._retry_at:
            return self._retry_at
        if self._changed:
            return self.ctx.now()
        is_polled = not self._stamp and not self.ctx.pipeline.settings.every
        poll_at = last_taken_at(self.ctx, self._state) + self.ctx.pipeline.source.poll if is_polled else None
        return min(filter(None, (next_reading_at(self.ctx, self._state), poll_at, self._state.recheck)), default=None)

    def _send_has_ended(self, item_id: str) -> bool:
        item = self.ctx.store.items.get(item_id)
        return not item or item.status not in SENDING

    async def read(self) -> None:
        ctx, reading_at = self.ctx, next_reading_at(self.ctx, self._state)
        is_repeated = self._once and self._has_read
        self._changed, self._retry_at, self._has_read, self._in_flight = False, None, True, []
        try:
            found = await self._reader.read(ctx)
            self._check_columns(found)
        except StoreError:
            raise
        except Exception as error:  # A fault in one source's code must not stop the other pipelines.
            self._report_unreadable(error)
            return
        ctx.store.db.transactions.commit_shared()  # Comparing a large source takes long.
        RecordUrls.of(ctx).remember(ctx, found)
        skip_existing(ctx, found)
        diff = diff_source(ctx, found)
        self._report_problems(diff.problems)
        self._has_notices = bool(diff.series.outdated_posts)
        set_notice(ctx, f"series/{self._key}", join_messages(diff.series.outdated_posts, "\n"))
        # Correcting or retracting a post settles its notice, and changes nothing in the source.
        notices_due = ctx.now() + ctx.pipeline.source.poll if self._has_notices else None
        times = (records.apply_diff(ctx, self._queue, diff), diff.next_return, notices_due)
        recheck = min(filter(None, times), default=None)
        self._waiting, self._in_flight = deque(diff.new), diff.in_flight
        self._state = replace(self._state, recheck=recheck, settled=None)
        if not is_repeated and self._quota.renew_if_due(ctx, reading_at):
            self._state = replace(self._state, last=ctx.now(), due=reading_at)
        with ctx.store.transaction():
            self.fill()
            self._save_state()

    def fill(self) -> bool:
        """Take records while there is room. Returns True if it can take more at once."""
        if not self._waiting or self.streak.is_too_long():
            return False
        taken = self._quota.take(self.ctx, islice(self._waiting, _BATCH), keeps_running=not self._once)
        if taken or self._quota.is_backlog_full:
            with self.ctx.store.transaction():
                for record, platforms in taken:
                    for platform in platforms:
                        records.create_item(self.ctx, record, platform, reading_due=self._state.due)
                    self._waiting.popleft()
                self._save_state()
        return bool(taken) and not self._quota.is_backlog_full

    def _report_unreadable(self, error: Exception) -> None:
        log.debug("%s cannot be read", self._key, exc_info=error)
        self.unreadable = not isinstance(error, Unavailable)  # An outage is nobody's bad input.
        self._retry_at = error.retry_at if isinstance(error, Unavailable) else self.ctx.now() + _AFTER_ERROR
        message = Message(
            "core.source_unreadable",
            "{pipeline}: the source cannot be read, so nothing changes. {error}",
            pipeline=self.ctx.pipeline.name,
            error=explained(error),
        )
        set_notice(self.ctx, f"source/{self._key}", message)

    def _report_problems(self, problems: Sequence[str]) -> None:
        self.unreadable, self.bad_records = False, bool(problems)
        lines = list(problems[:_MOST_PROBLEMS])
        if len(problems) > _MOST_PROBLEMS:
            lines.append(Message("core.more_problems", "... and {count} more.", count=len(problems) - _MOST_PROBLEMS))
        set_notice(self.ctx, f"source/{self._key}", join_messages(lines, "\n"))

    def _save_state(self) -> None:
        is_paced = self.ctx.pipeline.settings.every
        if is_paced and not self._waiting:
            self._quota.left = 0
        # A start clears the notices, so it has to read the source to find them again.
        has_more_to_do = self._waiting or self._in_flight or self.bad_records or self.unreadable or self._has_notices
        settled, left = None if has_more_to_do else self._stamp, self._quota.left if is_paced else 0
        self._state = replace(self._state, settled=settled, left=left)
        self.ctx.store.memos.set(SOURCE_STATES, self._key, self._state)

    def _check_columns(self, found: Sequence[Record]) -> None:
        """Raise Faults if the source has lost a column that the playbook uses, so that not every item is redrafted."""
        before = self.ctx.pipeline.source.columns()
        if found and before and not set(before) <= {name for record in found for name in names_in(record)}:
            compile_playbook(self.ctx.playbook.path, workspace=self.ctx.playbook.workspace)


def source_stamp(ctx: Context) -> str | None:
    """Return a value that changes whenever a reading could, or None if only reading the source can tell."""
    pipeline = ctx.pipeline
    own = pipeline.source.stamp(ctx)
    # A `where` that looks at the date can give another answer tomorrow.
    hour = stamp(ctx.now())[:13] if "now" in (pipeline.source.where or "") else None
    return None if own is None else digest([own, pipeline.digest, hour])


def skip_existing(ctx: Context, found: Sequence[Record]) -> None:
    """Remember the keys of a source's first reading, if the playbook says to pass over those records."""
    source, memos, key = ctx.pipeline.source, ctx.store.memos, memo_key(ctx)
    skipped = memos.get(SKIPPED_KEYS, key) or {}
    if not source.skips_existing():
        skipped[source.identity()] = []
    memos.set(SKIPPED_KEYS, key, {source.identity(): [hide(record.key) for record in found]} | skipped)
