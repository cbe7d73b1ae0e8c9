"""Starts a task for each due item. The number per pipeline is limited, so that no pipeline waits behind another."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from engine.core.item import LIMIT, NEEDS_ATTENTION, PERSON, SENT
from engine.core.messages import Message, join_messages
from engine.core.runner.driver import SERVICE, Driver
from engine.kinds import Item
from engine.playbook.compiled import Pipeline
from engine.review.queue import Queue

log = logging.getLogger(__name__)
_DRAFTS_TIMEOUT_SECONDS = 10
_IDLE_SECONDS = 60
_PROGRESS_SECONDS = 5


class Dispatcher:
    def __init__(
        self, queue: Queue, driver: Driver, on_item_done: Callable[[Item | None, BaseException | None], None]
    ) -> None:
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self._queue, self._driver, self._on_item_done = queue, driver, on_item_done
        self._busy: Counter[str] = Counter()
        self._drafting: set[str] = set()
        self._reading = False
        self._drafts_done = asyncio.Event()
        self._closing = False
        self._outage: str | None = None
        self._put_off: dict[str, str | None] = {}
        self._pending: dict[str, tuple[int, int]] = {}
        """The revision and review round with which each waiting item was logged. Items are woken without changing."""
        self._done, self._logged_at, self._last_done_at = 0, 0.0, 0.0

    def start_due(self, pipeline: Pipeline) -> None:
        ctx = self._queue.ctx
        window = max(32, 3 * ctx.playbook.settings.model.concurrency)
        if self._busy[pipeline.name] >= window:
            return
        due = ctx.store.items.due(ctx.playbook.name, pipeline.name, ctx.now(), window, self._driver.refreshes_until)
        for item_id in [item_id for item_id in due if item_id not in self.tasks][: window - self._busy[pipeline.name]]:
            self._busy[pipeline.name] += 1
            if pipeline.outward:
                self._drafting.add(item_id)
                self._update_drafts_done()
            self.tasks[item_id] = asyncio.create_task(self._work(item_id, pipeline.name))

    def expect_drafts(self, reading: bool) -> None:
        """Record whether the source of a pipeline that sends is being read."""
        self._reading = reading
        self._update_drafts_done()

    async def close(self) -> None:
        """Drop the work that can be done again, and finish the posts that are in flight."""
        self._closing = True
        for item_id, task in self.tasks.items():
            if item_id in self._queue.ctx.run.sending:
                log.warning(Message("core.finishing_send", "Finishing {id}, which is being sent ...", id=item_id))
            else:
                task.cancel()
        await asyncio.gather(*self.tasks.values(), return_exceptions=True)

    async def _work(self, item_id: str, pipeline: str) -> None:
        item, error = None, None
        try:
            item = await self._driver.advance(item_id, lambda: self._may_send(item_id))
            if item:
                self._log_result(item)
                self._log_progress()
        except Exception as raised:
            error = raised
        finally:
            del self.tasks[item_id]
            self._busy[pipeline] -= 1
            self._drafted(item_id)
        self._on_item_done(item, error)

    async def _may_send(self, item_id: str) -> bool:
        """Let readings and other drafts catch up: a dated one, or another pipeline's, may have the better claim."""
        self._drafted(item_id)
        # Items send in the order in which they get here. The last one lets the others wake first. Any other has to
        # join the waiting ones at once, or it would find the drafts done a moment later and overtake them all.
        if self._drafts_done.is_set():
            await asyncio.sleep(0)
        if not self._drafts_done.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAFTS_TIMEOUT_SECONDS):
                    await self._drafts_done.wait()
        return not self._closing

    def _drafted(self, item_id: str) -> None:
        self._drafting.discard(item_id)
        self._update_drafts_done()

    def _update_drafts_done(self) -> None:
        if self._drafting or self._reading:
            self._drafts_done.clear()
        else:
            self._drafts_done.set()

    def _log_result(self, item: Item) -> None:
        logged_as = self._pending.pop(item.id, None)
        if item.status in NEEDS_ATTENTION:
            log.warning(join_messages([f"{item.id} {item.status}:", item.reason]), extra={"item": True})
        elif item.waits_for == SERVICE and item.reason != self._outage:
            self._outage = item.reason
            log.warning(item.reason)
        elif item.waits_for == LIMIT and item.touched and self._put_off.get(item.id) != item.reason:
            self._put_off[item.id] = item.reason
            log.info(join_messages([f"{item.id}:", item.reason]), extra={"item": True})
        elif item.status in SENT and (amended := self._end_of_amendment(item)):
            log.info(amended, extra={"item": True})
        elif item.status in SENT:
            self._put_off.pop(item.id, None)
            sent = Message(
                "core.sent",
                "{id} {status} on {platform}: {title}",
                id=item.id,
                status=item.status,
                platform=item.platform,
                title=item.headline,
            )
            log.info(sent, extra={"item": True})
        elif item.waits_for == PERSON:
            self._pending[item.id] = item.revision, item.review.round
            if self._pending[item.id] != logged_as:
                waits = Message("core.pending", "{id} waits in pending/: {title}", id=item.id, title=item.headline)
                log.info(waits, extra={"item": True})
        elif item.status == "rejected":
            log.info(
                Message("core.rejected", "{id} rejected: {reason}", id=item.id, reason=item.reason),
                extra={"item": True},
            )

    def _end_of_amendment(self, item: Item) -> Message | None:
        """Return what has become of a change to a live post. Calling it published would read like a second post."""
        # Every amendment begins a new round of review, which spares most posts the look at their history.
        event = self._queue.ctx.store.events.of(item.id)[-1]["event"] if item.review.round > 1 else None
        names = {"id": item.id, "platform": item.platform, "title": item.headline}
        if event == "corrected":
            return Message("live.log_corrected", "{id} corrected on {platform}: {title}", **names)
        if event in ("correction_dropped", "retraction_dropped"):
            return Message("live.log_unchanged", "{id} stays as it is on {platform}: {title}", **names)
        return None

    def _log_progress(self) -> None:
        """Log a line every few seconds while item follows item."""
        now, ctx = time.monotonic(), self._queue.ctx
        if now - self._last_done_at > _IDLE_SECONDS:
            self._done, self._logged_at = 0, now
        self._done, self._last_done_at = self._done + 1, now
        is_time = now - self._logged_at > _PROGRESS_SECONDS
        if is_time and (left := ctx.store.items.count_due(ctx.playbook.name, ctx.now())):
            self._logged_at = now
            log.info(
                Message(
                    "core.progress", "Working: {done:,} items handled, {left:,} in work.", done=self._done, left=left
                )
            )
