"""What happens to items when their records appear, change, vanish or return."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from engine.base.url_secrets import hide
from engine.core.context import Context
from engine.core.item import AT_ONCE, GONE, SENDING, SENT, STOPPED, Item, Occasion, Provenance, Review, Rewrite
from engine.core.lifecycle import Changes, transition, update
from engine.core.machine import Action, Trigger, stop
from engine.core.matching import fingerprint
from engine.core.messages import Message, as_message, join_messages
from engine.core.runner.renames import adopt_item
from engine.core.runner.series_diff import TOO_LATE, SeriesChanges, follows_its_event
from engine.core.runner.source_diff import SourceDiff
from engine.core.state import ItemState, State
from engine.kinds import Record
from engine.playbook.series import parse_offset, planned_time
from engine.review.queue import Queue
from engine.text.cells import EVERY_COLUMN, Columns, column_name, is_link_target


def create_item(
    ctx: Context,
    record: Record,
    platform: str | None,
    *,
    parent: Item | None = None,
    reading_due: datetime | None = None,
) -> str:
    """Store a new item and return its id. Call this inside a transaction.

    An item that was split off starts at the step after its parent's.
    """
    pipeline, now = ctx.pipeline, ctx.now()
    item = Item(
        id=ctx.store.items.next_id(pipeline.flow.id_prefix, now.astimezone(ctx.zone).date()),
        playbook=ctx.playbook.name,
        pipeline=pipeline.name,
        platform=platform,
        key=record.key,
        status=pipeline.flow.statuses[0],
        step=pipeline.stages[pipeline.position(parent.step) + 1 if parent else 0].id,
        created_at=now,
        updated_at=now,
        source=record.values,
        state=ItemState().with_parts([*_first_state(ctx, record), Provenance(reading_due=reading_due)]),
        occasion=record.occasion,
        parent=parent.id if parent else None,
        due_at=AT_ONCE,
    )
    item = pipeline.flow.admit(ctx, item)
    ctx.store.items.add(item)
    ctx.store.events.add(
        "created",
        item,
        happened_at=now,
        playbook=item.playbook,
        pipeline=item.pipeline,
        source_id=item.key,
        parent=item.parent,
        fingerprint=fingerprint(item.source),  # If the database is lost, this finds the record under another key.
        occasion=item.occasion or None,
    )
    return item.id


def _first_state(ctx: Context, record: Record) -> list[State]:
    series = ctx.pipeline.settings.series
    if not series or not record.occasion:
        return [Review(record_doubt=_doubt_of(record))]
    event = series.event(Columns(record.values, headings=ctx.pipeline.source.headings()), ctx.zone)
    # The doubt may concern the event's other posts, and so has to outlast a change of the record.
    return [Review(required_because=_doubt_of(record)), event.with_offset(series.offsets[record.occasion])]


def apply_diff(ctx: Context, queue: Queue, diff: SourceDiff) -> datetime | None:
    """Bring the existing items in line with a reading. Returns when the next missing record's grace period ends."""
    with ctx.store.transaction():
        if diff.matcher:
            diff.matcher.save()
        for item_id, platform in diff.adopted.items():
            adopt_item(ctx, queue, item_id, platform)
        for item_id, key in diff.rekeyed.items():
            _change_key(ctx, queue.import_file_changes(item_id), key)
    for item_id in diff.adopted:
        with ctx.store.transaction():
            _restart_if_undecided(ctx, queue.import_file_changes(item_id))
    for item_id in diff.adopted | diff.rekeyed:
        queue.sync(item_id)
    _apply_series_changes(ctx, queue, diff.series)
    ends = []
    for item_id, record in [*diff.changed, *((item_id, None) for item_id in diff.missing)]:
        with ctx.store.transaction():
            item = queue.import_file_changes(item_id)
            if item is None or item.status in (*SENDING, *SENT) or item.amendment.kind:
                continue
            before = item.status
            item = follow_record(ctx, item, record) if record else mark_missing(ctx, item)
        if item.status == "blocked" != before:
            queue.blocked.add(item.id)
        queue.write(item)
        if item.missing_since and item.missing_since + ctx.pipeline.settings.grace > ctx.now():
            ends.append(item.missing_since + ctx.pipeline.settings.grace)
    return min(ends, default=None)


def _apply_series_changes(ctx: Context, queue: Queue, changes: SeriesChanges) -> None:
    for item_id in changes.renamed.keys() | changes.moved.keys() | changes.too_late.keys():
        with ctx.store.transaction():
            item = queue.import_file_changes(item_id)
            if item is None or item.status in SENDING:
                continue
            before = item.status
            if name := changes.renamed.get(item_id):
                details = {"before": item.occasion, "occasion": name}
                item = update(ctx, item, "occasion_renamed", details=details, occasion=name)
            # A person may have rejected it by a move that was read only now.
            is_open = follows_its_event(item)
            if is_open and item_id in changes.moved:
                item = follow_move(ctx, item, changes.moved[item_id])
            if is_open and item_id in changes.too_late:
                state = [replace(item.state.get(Occasion), was_given_up=True)]
                reason = changes.too_late[item_id]
                item = transition(ctx, item, Action.REJECT, "too_late", reason=reason, cause=TOO_LATE, state=state)
        if item.status == "blocked" != before:
            queue.blocked.add(item.id)
        queue.write(item)


def follow_move(ctx: Context, item: Item, occasion: Occasion) -> Item:
    """Give a post its new day. It loses its approval, and is drafted again unless a person has edited it."""
    before = item.state.get(Occasion)
    details = {"before": before.start, "after": occasion.start, "offset": occasion.offset}
    is_same_event = (before.start, before.end) == (occasion.start, occasion.end)
    offsets = {parse_offset(one.offset).without_time_of_day() for one in (before, occasion) if one.offset}
    if is_same_event and len(offsets) == 1 and item.cause != TOO_LATE:
        return update(ctx, item, "event_moved", details=details, state=[occasion], due_at=AT_ONCE)
    review = replace(item.review, approvals={}, outdated_from=None)
    state = [occasion, review, replace(item.state.get(Rewrite), feedback=())]
    changes: Changes = {"details": details, "state": state, "data": {"send_at": None}, "approved_revision": None}
    if item.review.text_edited:
        changes["reason"] = Message(
            "series.moved_after_edit",
            "After you edited the text, the post has moved to {time}, for an event on {event}. "
            "Check that the text still holds.",
            time=planned_time(occasion, ctx.zone),
            event=occasion.start,
        )
        return transition(ctx, item, stop("blocked"), "event_moved", **changes)
    # An earlier step may have used the date too.
    return transition(ctx, item, Trigger.RESTART, "event_moved", from_step=ctx.pipeline.stages[0].id, **changes)


def follow_record(ctx: Context, item: Item, record: Record) -> Item:
    """Give an item its record's present values, and redo the steps that used a changed one."""
    if item.missing_since:
        item = _record_returned(ctx, item)
    values, pipeline = record.values, ctx.pipeline
    changed = sorted(name for name in {*values, *item.source} if values.get(name) != item.source.get(name))
    if not changed:
        return item
    review = replace(item.review, record_doubt=_doubt_of(record))
    details = {"columns": changed, "fingerprint": fingerprint(values)}
    changes: Changes = {"details": details, "source": values, "state": [review]}
    reached, used = pipeline.stages[: pipeline.position(item.step) + 1], item.provenance.columns
    # A template that prints the whole record shows no targets of hyperlinks.
    affected = {*changed} if all(map(is_link_target, changed)) else {EVERY_COLUMN, *changed}
    stage = next((stage for stage in reached if affected & set(used.get(stage.id, ()))), None)
    if stage is None:
        return update(ctx, item, "record_changed", **changes)
    writer = pipeline.writer if pipeline.flow.text_is_editable else None
    redrafts = writer is not None and pipeline.position(stage.id) <= pipeline.position(writer.id)
    if item.went_out or (item.status == "rejected" and (item.touched or item.cause == TOO_LATE)):
        # A rejection stands, as does an unclear send. If a person sends it after all, it must not have the old values.
        changes["state"] = [replace(review, outdated_from=stage.id) if redrafts else review]
        return update(ctx, item, "record_changed", **changes)
    is_parked = item.step is not None and not pipeline.stage(item.step)
    if (is_parked or item.awaits_decision) and not redrafts:
        return update(ctx, item, "record_changed", **changes)
    if redrafts and review.text_edited:
        changes["state"], changes["approved_revision"] = [replace(review, approvals={})], None
        changes["reason"] = _changed_after_edit(item, record, changed, pipeline.source.headings())
        return transition(ctx, item, stop("blocked"), "record_changed", **changes)
    if redrafts:
        changes["state"] = [replace(review, approvals={}), replace(item.state.get(Rewrite), feedback=())]
    changes["touched"] = item.touched or item.awaits_decision
    return transition(ctx, item, Trigger.RESTART, "record_changed", from_step=stage.id, **changes)


def mark_missing(ctx: Context, item: Item) -> Item:
    """The record was not in this reading. Only when that outlasts the grace period does it count as gone."""
    if not item.missing_since:
        item = update(ctx, item, "record_missing", missing_since=ctx.now())
    assert item.missing_since
    is_overdue = item.missing_since + ctx.pipeline.settings.grace <= ctx.now()
    if not is_overdue or item.status in STOPPED or item.cause == GONE or item.overruled(GONE):
        return item
    if ctx.pipeline.flow.outlasts_its_record(ctx, item):
        return item
    reason = Message(
        "core.record_gone", "Its record, '{key}', is no longer in the source or no longer meets `where`.", key=item.key
    )
    return mark_gone(ctx, item, "blocked", reason)


def mark_gone(ctx: Context, item: Item, status: str, reason: str) -> Item:
    """Stop an item whose record or page is gone. One that is live stays so, and goes to review."""
    review = replace(item.review, approvals={})
    if item.live_revision is not None and ctx.pipeline.machine.allows(item, Trigger.REVIEW):
        advice = Message("core.keep_or_withdraw", "Approve it to keep it, or reject it to withdraw it.")
        state = [replace(review, required_because=join_messages([reason, advice]))]
        return transition(ctx, item, Trigger.REVIEW, "gone", state=state, details={"reason": reason}, cause=GONE)
    return transition(
        ctx, item, stop(status), "gone", state=[review], reason=reason, cause=GONE, approved_revision=None
    )


def _doubt_of(record: Record) -> Message | None:
    return as_message(record.review) if record.review else None


def _changed_after_edit(item: Item, record: Record, columns: list[str], headings: Mapping[str, str]) -> Message:
    repeated = {column_name(headings[column]) for column in columns if column in headings} - headings.keys()
    changes = [
        Message(
            "core.column_changed",
            "{column} was '{before}' and is '{after}'",
            column=headings.get(column, column),
            before=str(item.source.get(column))[:90],
            after=str(record.values.get(column))[:90],
        )
        for column in columns
        if column not in repeated
    ]
    return Message(
        "core.record_changed_after_edit",
        "Its record changed after you edited the text: {changes}. Check that the text still holds.",
        changes=join_messages(changes, "; "),
    )


def _restart_if_undecided(ctx: Context, item: Item | None) -> None:
    """An orphan was drafted and checked by other steps. Only a person's work on it, or its send, is worth keeping."""
    if item and not (item.parent or item.touched or item.went_out or item.approved_by_person or item.review.held):
        state = [replace(item.review, approvals={}), replace(item.state.get(Rewrite), feedback=())]
        transition(ctx, item, Trigger.RESTART, "restarted", from_step=ctx.pipeline.stages[0].id, state=state)


def _change_key(ctx: Context, item: Item | None, key: str) -> None:
    if item and item.status not in SENDING:
        due_at = AT_ONCE if item.waits_for else item.due_at  # The new key may raise a doubt.
        update(ctx, item, "key_changed", details={"before": hide(item.key), "source_id": key}, key=key, due_at=due_at)


def _record_returned(ctx: Context, item: Item) -> Item:
    state = [item.review.after_return()]
    if item.cause == GONE:
        return transition(ctx, item, Trigger.RESTART, "record_returned", state=state, missing_since=None)
    due_at = AT_ONCE if item.waits_for == "record" else item.due_at
    return update(ctx, item, "record_returned", state=state, missing_since=None, due_at=due_at)
