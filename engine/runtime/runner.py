"""The engine's loop: it sleeps until a file changes, a time comes or an item rests, and then starts what is due."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from engine.base.errors import BadInput
from engine.base.files import shown
from engine.context import Context
from engine.kinds import Item
from engine.kinds.outcomes import RETRY
from engine.playbook.compiled import Playbook, Stage
from engine.review.queue import Queue
from engine.runtime import notices, outputs
from engine.runtime.dispatch import Dispatcher
from engine.runtime.driver import Driver
from engine.runtime.intake import Intake
from engine.runtime.reload import Reloader
from engine.runtime.session import sole_engine
from engine.runtime.watch import SETTLE_SECONDS, Watcher
from engine.store.database import StoreError
from engine.store.item import NEEDS_ATTENTION

log = logging.getLogger(__name__)
_NAP_SECONDS = 0.5
_RESCAN_SECONDS = 10
_PROGRESS_SECONDS = 5
_OUTPUT_LAG_SECONDS = 120


@dataclass
class Result:
    """What went wrong in a run, for its exit status."""

    failed: set[str] = field(default_factory=set)
    bad_records: bool = False
    bad_input: bool = False

    @property
    def exit_status(self) -> int:
        return 2 if self.bad_input else int(bool(self.failed) or self.bad_records)


class Runner:
    def __init__(self, ctx: Context, *, once: bool = False) -> None:
        self.queue = Queue(ctx)
        self.result = Result(failed=self.queue.blocked)
        self._once, self._stopping = once, False
        self._reloader = Reloader(ctx.playbook)
        self._dispatcher = Dispatcher(self.queue, Driver(self.queue, self._passed), self._rested)
        self._intakes: dict[str, Intake] = {}
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._watcher: Watcher | None = None
        self._trouble: BaseException | None = None
        self._next_at: datetime | None = None
        self._built_upto, self._outside, self._rests = -1, -1, 0
        self._rescanned = self._progressed = self._built = time.monotonic()

    @property
    def ctx(self) -> Context:
        return self.queue.ctx

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """End the run, after the posts that are in flight."""
        self._stopping = True
        self.wake()

    async def run(self) -> Result:
        # A command that carries a decision through, or `status`, holds the lock for a moment.
        with sole_engine(self.ctx.playbook, patience=1):
            self._refuse_namesake()
            self._watcher = None if self._once else Watcher(self.wake)
            try:
                self._adopt(self.ctx.playbook)
                while not self._stopping and not self._turn_safely():
                    await self._sleep()
            finally:
                await self._shut_down()
        self.result.bad_input |= self._once and any(intake.unreadable for intake in self._intakes.values())
        self.result.bad_records = any(intake.bad_records for intake in self._intakes.values())
        return self.result

    def _refuse_namesake(self) -> None:
        playbook = self.ctx.playbook
        known = self.ctx.store.memos.get("playbooks", playbook.name)
        other = playbook.workspace.root / known["path"] if known else playbook.path
        if (
            other.exists()
            and not other.samefile(playbook.path)
            and playbook.name in (other.stem, *other.read_text(errors="replace").split())
        ):
            raise BadInput(
                f"{shown(other)} has the name '{playbook.name}' too. Give this playbook a `name:` of its own."
            )

    def _adopt(self, playbook: Playbook) -> None:
        """Start on a playbook, or swap in a new one. Pipelines that did not change keep their readings."""
        ctx = self.queue.ctx = replace(self.ctx, playbook=playbook)
        self.queue.scan()
        known = ctx.store.memos.get("playbooks", playbook.name) or {}
        digests = {name: pipeline.digest for name, pipeline in playbook.pipelines.items()}
        if not self._intakes:
            notices.clear(ctx)
        with ctx.store.transaction():
            ctx.store.items.wake_all(playbook.name, pending_too=known.get("digest") != playbook.digest)
            for name, pipeline in playbook.pipelines.items():
                if not pipeline.outward and known.get("pipelines", {}).get(name) != pipeline.digest:
                    ctx.store.items.wake_finished(playbook.name, name)
            path = str(
                playbook.path.relative_to(playbook.workspace.root)
                if playbook.path.is_relative_to(playbook.workspace.root)
                else playbook.path
            )
            ctx.store.memos.set(
                "playbooks", playbook.name, {"path": path, "digest": playbook.digest, "pipelines": digests}
            )
        before, self._intakes = self._intakes, {}
        for name in playbook.pipelines:
            inside, intake = replace(ctx, pipeline_name=name), before.get(name)
            if intake and intake.ctx.pipeline.digest == digests[name]:
                intake.ctx = inside
            else:
                intake = Intake(inside, self.queue, once=self._once)
                if stale := self._jobs.get(f"read/{name}"):
                    stale.cancel()
            self._intakes[name] = intake
        self._built_upto = -1
        self._watch()

    def _turn_safely(self) -> bool:
        """One turn of the loop. True when a single run has done all that is due."""
        try:
            if self._trouble:
                raise self._trouble
            return self._turn()
        except (StoreError, OSError) as error:
            message = (
                f"{shown(self.ctx.storage)} cannot be written: {error}. Free some space, or check its permissions."
            )
            if self._once:
                raise BadInput(message) from None
            log.error("%s", message)
            self._trouble = None
            self._job("pause", asyncio.sleep(_RESCAN_SECONDS))
            return False

    def _turn(self) -> bool:
        if "pause" in self._jobs:
            return False
        self._look()
        ctx, took = self.ctx, False
        now, times = ctx.now(), [outputs.next_build(ctx)]
        for name, intake in self._intakes.items():
            due_at = None if f"read/{name}" in self._jobs else intake.due_at()
            if due_at and due_at <= ctx.now():
                self._job(f"read/{name}", intake.read())
            # While its source is being read a pipeline starts nothing, since the reading may void an approval.
            if f"read/{name}" not in self._jobs:
                took |= intake.fill()
                self._dispatcher.start_due(ctx.playbook.pipelines[name])
                times += [due_at, self._dispatcher.next_due(ctx.playbook.pipelines[name], now)]
        self._next_at = min(filter(None, times), default=None)
        if took:
            self.wake()
        self._build_outputs(busy=took or bool(self._dispatcher.tasks or self._jobs), timed=times[0])
        ctx.store.events.export()
        self._progress()
        idle = not (took or self._dispatcher.tasks or self._jobs)
        return (
            self._once
            and idle
            and not ctx.store.items.retries_pending(ctx.playbook.name, RETRY, ctx.playbook.pipelines)
        )

    def _look(self) -> None:
        """Take in what changed on disk. Network folders send no events, so there is a regular rescan too."""
        if not self._watcher:
            return
        paths = self._watcher.settled()
        rescan = time.monotonic() - self._rescanned > _RESCAN_SECONDS and not self._watcher.pending
        in_queue = [path for path in paths if path.is_relative_to(self.queue.folders.root)]
        self.queue.notice(in_queue) if in_queue else None
        if rescan or any(path.parent == self.queue.folders.root for path in in_queue):
            self.queue.scan()
            self._rescanned = time.monotonic()
        if rescan or len(in_queue) < len(paths):
            self._reload()

    def _reload(self) -> None:
        if playbook := self._reloader.changed():
            self._adopt(playbook)
            self.ctx.store.events.add("playbook_reloaded", playbook=playbook.name)
            log.info("Reloaded %s.", shown(playbook.path))
        fault = self._reloader.fault
        notices.notify(self.ctx, "playbook", fault and f"{fault}\nThe last good playbook keeps running.")
        self._watch()
        for intake in self._intakes.values():
            intake.look()

    def _watch(self) -> None:
        if self._watcher:
            self._watcher.watch(self._reloader.folders() | {self.queue.folders.root: True})

    def _build_outputs(self, *, busy: bool, timed: datetime | None) -> None:
        async def build() -> None:
            self.result.bad_input |= not await outputs.build_due(self.ctx) and self._once
            self._built = time.monotonic()

        if not self.ctx.playbook.outputs or "outputs" in self._jobs:
            return
        last_event = self.ctx.store.events.last_id()
        due = last_event != self._built_upto or (timed and timed <= self.ctx.now())
        if due and (not busy or time.monotonic() - self._built > _OUTPUT_LAG_SECONDS):
            self._built_upto = last_event
            self._job("outputs", build())
        elif not due:
            self._built = time.monotonic()

    def _progress(self) -> None:
        if not self._dispatcher.tasks:
            self._progressed = time.monotonic() if not self._woken.is_set() else self._progressed
        elif time.monotonic() - self._progressed > _PROGRESS_SECONDS:
            self._progressed = time.monotonic()
            left = self.ctx.store.items.count_due(self.ctx.playbook.name, self.ctx.now())
            log.info("Working: %s items seen to, %s in work.", f"{self._rests:,}", f"{left:,}")

    async def _sleep(self) -> None:
        """Naps are short and compare wall-clock times, so a machine that slept catches up on waking."""
        await asyncio.sleep(0)
        while not self._woken.is_set():
            settling = self._watcher is not None and self._watcher.pending
            until_due = (self._next_at - self.ctx.now()).total_seconds() if self._next_at else _NAP_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(max(0.02, min(until_due, SETTLE_SECONDS / 2 if settling else _NAP_SECONDS))):
                    await self._woken.wait()
            outside, self._outside = self._outside, self.ctx.store.db.outside_changes()
            overdue = time.monotonic() - self._rescanned > _RESCAN_SECONDS
            if (
                settling
                or overdue
                or outside != self._outside
                or self._dispatcher.tasks
                or (self._next_at and self._next_at <= self.ctx.now())
            ):
                break
        self._woken.clear()

    def _job(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            del self._jobs[name]
            self._trouble = self._trouble or (None if task.cancelled() else task.exception())
            self.wake()

        self._jobs[name] = asyncio.create_task(work)
        self._jobs[name].add_done_callback(ended)

    def _passed(self, item: Item, stage: Stage) -> None:
        if stage.kind.gate and (intake := self._intakes.get(item.pipeline)):
            intake.saw(item, passed_gate=True)

    def _rested(self, item: Item | None, error: BaseException | None) -> None:
        self._trouble, self._rests = self._trouble or error, self._rests + 1
        self.wake()
        if item and item.status in NEEDS_ATTENTION:
            self.result.failed.add(item.id)
            if intake := self._intakes.get(item.pipeline):
                intake.saw(item, passed_gate=False)

    async def _shut_down(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        await asyncio.gather(self._dispatcher.close(), *self._jobs.values(), return_exceptions=True)
        if self._watcher:
            self._watcher.close()
        await self.ctx.services.aclose()
