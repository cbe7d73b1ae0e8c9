"""Takes one item from step to step until it waits, stops or is finished."""

import errno
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import datetime

from engine.base.errors import Conflict, EngineError, Unavailable, explained
from engine.base.frozen import fast_replace
from engine.core.context import Context
from engine.core.edited_urls import edit_split, skips_splitting
from engine.core.item import AT_ONCE, GONE, PARKED, RETRACTED, SENDING, STOPPED, UNCLEAR, Item, Provenance
from engine.core.lifecycle import Changes, UnsavedChanges, transition, update
from engine.core.machine import Trigger, rewind, stop
from engine.core.messages import Message, join_messages
from engine.core.runner import corrections, records, series_diff
from engine.core.runner.source_diff import diff_split
from engine.kinds import Done, Outcome, Refreshable, Rewind, Split, Stop, Wait
from engine.kinds.outcomes import Merged
from engine.playbook.compiled import Stage
from engine.review.queue import Queue
from engine.store.database import StoreError

log = logging.getLogger(__name__)
SERVICE = "service"
"""What an item waits for during an outage."""
_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Driver:
    def __init__(
        self,
        queue: Queue,
        on_step_passed: Callable[[Item, Stage], None] = lambda item, stage: None,
        *,
        once: bool = False,
        is_in_runner: bool = False,
    ) -> None:
        """The runner's driver writes files with `Queue.write_after_steps`, so the runner calls `write_done_files`."""
        self._queue, self._is_in_runner = queue, is_in_runner
        self._on_step_passed = on_step_passed
        self._started = queue.ctx.now() if once else None

    @property
    def refreshes_until(self) -> datetime:
        """A single run takes up what was due at its start. One that outlasts a `refresh` would never end otherwise."""
        return self._started or self._queue.ctx.now()

    async def advance(self, item_id: str, may_send: Callable[[], Awaitable[bool]]) -> Item | None:
        """Run the item's due steps. Returns None if someone else changed the item meanwhile.

        `may_send` is awaited before an outward step.
        """
        item = await self._queue.import_when_quiet(item_id)
        try:
            while item and item.due_at and item.due_at <= self._queue.ctx.now():
                if item.finished and item.due_at > self.refreshes_until:
                    break
                pipeline = self._queue.ctx.playbook.pipelines.get(item.pipeline)
                stage = pipeline and pipeline.stage(item.step)
                if not pipeline or (stage and stage.kind.outward and not await may_send()):
                    break
                playbook = self._queue.ctx.playbook
                if item.pipeline not in playbook.pipelines:
                    break  # A reload has removed it while the item waited to send.
                item = await self._step(item)
                rests = item.waits_for or (item.step is None and item.status not in STOPPED)
                if (
                    rests
                    and playbook is not self._queue.ctx.playbook
                    and item.pipeline in self._queue.ctx.playbook.pipelines
                ):
                    # The reload woke what rested by the old playbook, but this item was still at work then.
                    item = update(self._queue.ctx, item, due_at=AT_ONCE)
                if item.waits_for:
                    break
        except Conflict:
            return None
        if item and self._is_in_runner:
            return self._queue.write_after_steps(item)
        return self._queue.sync(item_id)

    async def _step(self, item: Item) -> Item:
        pipeline = self._queue.ctx.playbook.pipelines[item.pipeline]
        stage = pipeline.outward if item.status in SENDING else pipeline.stage(item.step)
        ctx = self._queue.ctx.about(item, stage)
        if item.status in STOPPED or (item.review.held and item.status not in SENDING):
            return update(ctx, item, due_at=None)
        if item.finished:
            return _refresh(ctx.about(item), item, may_start=True)
        if stage is None:
            reason = Message(
                "core.step_gone",
                "It is parked: its step '{step}' is gone. "
                "Put a step with that id back, or move the item's file to pending/ or rejected/.",
                step=item.step,
            )
            unsaved = UnsavedChanges()
            return unsaved.store(_wait(ctx, unsaved, item, Wait(reason, topic=PARKED), {}))
        if occasion := series_diff.missed_move(ctx, item):
            return records.follow_move(ctx, item, occasion)
        if item.amendment.kind and not _concerns_amendment(item, stage):
            return transition(ctx, item, Trigger.SKIP, None)
        outcome = await _run(item, stage, ctx)
        needs_record = _needs_present_record(ctx, item, stage, outcome)
        if needs_record and (followed := await corrections.follow_present_record(ctx, item)):
            item, ctx = followed, ctx.about(followed, stage)
            outcome = await _run(item, stage, ctx)
        if stage.kind.outward:
            return await self._store_send(ctx, item, stage, outcome)
        return await self._go_on_through_quick_steps(ctx, item, stage, outcome)

    async def _store_send(self, ctx: Context, item: Item, stage: Stage, outcome: Outcome | None) -> Item:
        """Store what became of a send. If a crash cannot make that unclear, it shares the next send's commit."""
        unsaved = UnsavedChanges()
        can_share = isinstance(outcome, Done) and ctx.adapter and ctx.adapter.is_local and not item.amendment.kind
        ctx.run.sending.add(item.id)
        try:
            async with ctx.store.shared_transaction(durable=True) if can_share else nullcontext():
                with ctx.store.transaction():
                    item, outcome = _after_outward_step(ctx, item, outcome)
                    item = _store(ctx, unsaved, self._apply(ctx, unsaved, item, stage, outcome))
        finally:
            ctx.run.sending.discard(item.id)
        if isinstance(outcome, Done):
            self._on_step_passed(item, stage)
        return item

    async def _go_on_through_quick_steps(self, ctx: Context, item: Item, stage: Stage, outcome: Outcome | None) -> Item:
        """Apply a step's outcome, run the quick steps that follow it, and store the item once for all of them."""
        unsaved = UnsavedChanges()
        try:
            while True:
                item = self._apply(ctx, unsaved, item, stage, outcome)
                if isinstance(outcome, Done):
                    self._on_step_passed(item, stage)
                is_moving_on = (
                    outcome is None or isinstance(outcome, Done)
                ) and ctx.playbook is self._queue.ctx.playbook
                if not is_moving_on or not (following := _quick_stage(ctx, item)):
                    break
                item = unsaved.go_on()
                stage, ctx = following, ctx.about(item, following)
                outcome = await _run(item, stage, ctx)
        except BaseException:
            unsaved.store(item)  # An engine that is stopped keeps the steps that were done.
            raise
        async with ctx.store.shared_transaction():
            return _store(ctx, unsaved, item)

    def _apply(self, ctx: Context, unsaved: UnsavedChanges, item: Item, stage: Stage, outcome: Outcome | None) -> Item:
        """Fire the trigger that the step's outcome stands for. With None the step was skipped."""
        provenance = _provenance_after(item, stage, outcome, ctx)
        if outcome is None:
            data = stage.step(item.platform).skipped(item, ctx)
            return unsaved.transition(ctx, item, Trigger.SKIP, "skipped", state=[provenance], data=data)
        changes: Changes = {"data": outcome.data, "state": [provenance, *outcome.state], "details": outcome.details}
        match outcome:
            case Wait():
                return _wait(ctx, unsaved, item, outcome, changes)
            case Rewind():
                changes["details"] = {"to": outcome.to, "reason": outcome.reason, **outcome.details}
                return unsaved.transition(ctx, item, rewind(outcome.to), "rewound", **changes)
            case Stop(cause=cause) if cause == GONE:
                with ctx.store.transaction():
                    item = update(ctx, unsaved.store(item), **changes)
                    return records.mark_gone(ctx, item, outcome.status, outcome.reason)
            case Stop():
                changes["reason"], changes["cause"] = outcome.reason, outcome.cause
                return unsaved.transition(ctx, item, stop(outcome.status), outcome.status, **changes)
            case Merged():
                changes["reason"] = outcome.reason
                return unsaved.transition(ctx, item, Trigger.MERGE, "merged", **changes)
            case Split():
                with ctx.store.transaction():
                    return self._split(ctx, unsaved.store(item), outcome, changes)
        if stage.kind.outward and item.is_being_amended:
            done = RETRACTED if item.amendment.kind == "retraction" else "corrected"
            return unsaved.transition(ctx, item, Trigger.AMENDED, done, **changes)
        event = ctx.pipeline.machine.status_given_by(stage.id) or "step_done"
        return unsaved.transition(ctx, item, Trigger.DONE, event, **changes)

    def _split(self, ctx: Context, item: Item, split: Split, changes: Changes) -> Item:
        usable = edit_split(ctx, item, {record.key: record for record in split.records if not record.problem})
        diff = diff_split(ctx, item, usable)
        parent = transition(ctx, item, Trigger.SPLIT, "split", **changes)
        for record in usable.values():
            if not ctx.store.items.has_key(item.playbook, item.pipeline, record.key, item.platform):
                records.create_item(ctx, record, item.platform, parent=item)
        records.apply_diff(ctx, self._queue, diff)
        return parent


def _store(ctx: Context, unsaved: UnsavedChanges, item: Item) -> Item:
    """Store the item. Call this in a transaction, so that no finished item is left without its next refresh."""
    item = unsaved.store(item)
    return _refresh(ctx.about(item), item, may_start=False) if item.step is None else item


def _quick_stage(ctx: Context, item: Item) -> Stage | None:
    """Return the item's step if it can run before the item is stored."""
    stage = ctx.pipeline.stage(item.step)
    is_quick = stage and not stage.kind.outward and stage.step(item.platform).is_quick()
    return stage if is_quick and not item.amendment.kind else None


def _concerns_amendment(item: Item, stage: Stage) -> bool:
    """A change to a live post is checked, approved and carried out. It is not drafted, filtered or scheduled."""
    kind = stage.kind
    if item.amendment.kind == "repost":
        return not kind.timing
    return kind.outward or kind.approval or (kind.gate and item.amendment.kind == "correction")


def _needs_present_record(ctx: Context, item: Item, stage: Stage, outcome: Outcome | None) -> bool:
    """A large catalogue is read for a correction only if that fails its checks. An event's date always matters."""
    is_checked = item.amendment.kind == "correction" and stage.kind.gate
    return is_checked and (isinstance(outcome, Stop) or ctx.pipeline.settings.series is not None)


async def _run(item: Item, stage: Stage, ctx: Context) -> Outcome | None:
    """Run a step, and turn its errors into outcomes. Returns None if the step is skipped."""
    try:
        if too_late := series_diff.obstacle(ctx, item):
            return too_late
        has_begun = item.status in SENDING or (stage.kind.outward and item.amendment.kind)
        if stage.when and not has_begun and not ctx.holds(stage.when):
            return None
        if stage.kind.changes_record and skips_splitting(ctx, item):
            return None
        return await stage.step(item.platform).run(item, ctx)
    except (Conflict, StoreError):
        raise
    except Unavailable as outage:
        return Wait(outage.message, outage.retry_at, SERVICE)
    except Exception as error:  # A fault in one step's code must not take the other items with it.
        if isinstance(error, OSError) and error.errno in _DISK_IS_FULL:
            raise  # No item is to blame. The runner pauses, and the step is run again.
        if not isinstance(error, EngineError):
            log.debug("%s failed at %s", item.id, stage.id, exc_info=True)
        return Stop("failed", explained(error))


def _after_outward_step(ctx: Context, item: Item, outcome: Outcome | None) -> tuple[Item, Outcome | None]:
    """An outward step stores the start of its send itself. From then on, anything but a clear result is unclear."""
    latest = ctx.run.begun.pop(item.id, item)
    stored = latest if ctx.store.items.version(item.id) == latest.version else ctx.store.items.get(item.id)
    if not stored or stored.status not in SENDING:
        return item, outcome
    if stored.is_partly_sent and isinstance(outcome, Wait):
        return stored, outcome  # The ledger tells the next attempt where to go on.
    if outcome and outcome.not_sent and not stored.is_partly_sent:
        return transition(ctx, stored, Trigger.NOT_SENT, "send_refused"), outcome
    if isinstance(outcome, Wait | Rewind) or (isinstance(outcome, Stop) and outcome.status != UNCLEAR):
        return stored, Stop("failed_manual_check", join_messages([outcome.reason]), state=outcome.state)
    return stored, outcome


def _provenance_after(item: Item, stage: Stage, outcome: Outcome | None, ctx: Context) -> Provenance:
    provenance = item.provenance
    if not ctx.used.issubset(known := provenance.columns.get(stage.id, ())):
        columns = {**provenance.columns, stage.id: tuple(sorted({*known, *ctx.used}))}
        provenance = fast_replace(provenance, columns=columns)
    if outcome is None or isinstance(outcome, Done | Split | Merged):
        digests = {**provenance.step_digests, stage.id: stage.digests.get(item.platform)}
        provenance = fast_replace(provenance, step_digests=digests)
    return provenance


def _wait(ctx: Context, unsaved: UnsavedChanges, item: Item, wait: Wait, changes: Changes) -> Item:
    is_news = (wait.topic, wait.reason) != (item.waits_for, item.reason) or bool(wait.details)
    if is_news and wait.topic == PARKED:
        log.warning(join_messages([f"{item.id}:", wait.reason]))
    changes["reason"], changes["waits_for"], changes["due_at"] = wait.reason, wait.topic, wait.until
    return unsaved.transition(ctx, item, Trigger.WAIT, "waiting" if is_news else None, **changes)


def _refresh(ctx: Context, item: Item, *, may_start: bool) -> Item:
    """Send a finished item back to a step whose result is old, or store when that will be."""
    is_final = item.went_out or (ctx.pipeline.outward and item.live_revision is not None)
    steps = [] if is_final else ctx.steps_of(Refreshable)
    times = [(moment, stage.id) for stage, step in steps if (moment := step.refresh_at(item, ctx))]
    moment, target = min(times, default=(None, ""))
    if may_start and moment and moment <= ctx.now():
        return transition(ctx, item, Trigger.RESTART, "revisited", from_step=target)
    return item if moment == item.due_at else update(ctx, item, due_at=moment)
