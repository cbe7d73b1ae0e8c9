"""When an approved item may go out: daily limits, times of its own, and its turn among the items that wait."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self

from engine.base.clock import at, day_bounds, stamp
from engine.core.context import Context
from engine.core.item import LIMIT, SENDING, STOPPED
from engine.core.messages import Message, join_messages
from engine.kinds import Adapter, Item, Outcome, Stop, Wait
from engine.playbook.compiled import Pipeline
from engine.playbook.schedule import Schedule
from engine.playbook.slots import LIMITED_ACTIONS, limit_name_of, schedule_of
from engine.posting import logins
from engine.posting.ledger import Ledger
from engine.posting.schedule.planner import Lane, Planner
from engine.posting.schedule.send_queue import Claim, Overdue, QueuedItem, SendQueue
from engine.posting.state import Slot, slot_of
from engine.text.dates import parse_moment

MISSED = "missed_date"
DAY_FULL = "day_full"


@dataclass(frozen=True)
class OwnTime:
    """A time that a person or a record gave an item. The item goes out then, or a person is asked."""

    start: datetime
    missed_at: datetime

    @classmethod
    def parse(cls, written: str, schedule: Schedule, ctx: Context) -> Self:
        """Read a time in the playbook's present zone. A bare date is missed when its day ends. Raises ValueError."""
        moment = parse_moment(written, ctx.zone)
        if isinstance(moment, datetime):
            return cls(moment, schedule.missed_at(moment, ctx.zone))
        return cls(schedule.starts(moment, ctx.zone), at(moment + timedelta(days=1), time(), ctx.zone))

    @classmethod
    def stored(cls, item: Item) -> Self | None:
        """Return the time of its own that is stored in an item's slot, if it has one."""
        slot = slot_of(item)
        return cls(slot.scheduled_at, slot.missed_at) if slot.scheduled_at and slot.missed_at else None

    def slot(self, ctx: Context) -> Slot:
        """Return the slot with which an item claims this time."""
        return Slot(self.start, self.missed_at, limit=limit_name_of(ctx.pipeline))


def used_today(ctx: Context, adapter: Adapter, setting: str) -> int:
    """Count today's sends against a limit, under any name of the account."""
    account = logins.ledger_account(ctx.store, adapter)
    return Ledger(ctx.store.db).count(adapter.name, account, LIMITED_ACTIONS[setting], *day_bounds(ctx.now(), ctx.zone))


def edited_time(written: str | None, item: Item, ctx: Context) -> OwnTime | None:
    """Read the `scheduled_at` that a person wrote. Raises ValueError."""
    if not written:
        return None
    shared = ctx.playbook.settings.schedule
    return OwnTime.parse(written, schedule_of(ctx.pipeline, item.platform, shared) or shared or Schedule(), ctx)


def until_own_time(item: Item, own: OwnTime, ctx: Context) -> Outcome | None:
    """Return why an item with a time of its own cannot go out now, or None if it can."""
    state, cause = [own.slot(ctx)], f"{MISSED}:{stamp(own.start)}"
    if ctx.now() >= own.missed_at and not item.overruled(cause):
        reason = Message(
            "schedule.time_missed",
            "Its time, {time}, has passed. Set a new scheduled_at; unchanged, it goes out at once.",
            time=own.start.astimezone(ctx.zone),
        )
        return Stop("blocked", reason, cause, state=state)
    if full := day_is_full(item, own, ctx):
        return full
    if ctx.now() < own.start:
        return Wait(scheduled_for(own.start, ctx), own.start, state=state)
    return None


def scheduled_for(moment: datetime, ctx: Context) -> Message:
    """Return the reason of an item that waits for its time."""
    return Message("schedule.scheduled", "It is scheduled for {time}.", time=moment.astimezone(ctx.zone))


def overdue_state(item: Item, ctx: Context) -> Overdue:
    """Return since when a queued item that has to wait again could have gone out.

    An item for which today's limit has no room is not overdue, since it could not go out by day either.
    """
    slot, now = slot_of(item), ctx.now()
    times = (item.state.get(Overdue).since, slot.scheduled_at)
    passed = [due for due in times if due and slot.ready_at and slot.ready_at <= due <= now]
    return Overdue(min(passed)) if passed and ctx.adapter and _room_today(ctx, ctx.adapter) > 0 else Overdue()


def day_is_full(item: Item, own: OwnTime, ctx: Context) -> Stop | None:
    """Stop an item if sends, and other items with a time of their own, have taken the whole limit of its day."""
    if not ctx.adapter:
        return None
    setting, limit = _daily_limit(ctx, ctx.adapter)
    moment = max(own.start, ctx.now())
    start, end = day_bounds(moment, ctx.zone)
    claims = SendQueue(ctx.store.db).claims(ctx.adapter.name, setting, (start, end))
    # A new claim yields to all that stand. If too many stand, because the limit was lowered, the earliest stay.
    mine = Claim(own.start, item.id)
    taken = sum(claim < mine if mine in claims else claim.item_id != item.id for claim in claims)
    if start <= ctx.now():
        taken += used_today(ctx, ctx.adapter, setting)
    if taken < limit:
        return None
    reason = Message(
        "schedule.day_full",
        "It cannot go out at {time}. That day's limit on {platform} is taken ({setting}: {limit}). Set "
        "scheduled_at to another day, or raise the limit.",
        time=moment.astimezone(ctx.zone),
        platform=item.platform,
        setting=setting,
        limit=limit,
    )
    return Stop("blocked", reason, DAY_FULL, state=[own.slot(ctx)])


def forecast(item: Item, ready: datetime, schedule: Schedule | None, ctx: Context) -> datetime | None:
    """Return when the item's turn comes if nothing changes, or None if that is too far off to tell.

    `schedule` is None for an item that only the daily limit holds back.
    """
    if not ctx.adapter:
        return None
    queues = _queues(ctx, ctx.adapter)
    if all(queued.id != item.id for queued in queues[item.pipeline]):
        if slot_of(item).ready_at:
            return None
        queues[item.pipeline].append(QueuedItem(item.id, ready, deferred=schedule is None))
    planned = _planner(ctx, ctx.adapter, queues, schedule).plan()
    return next((moment for item_id, moment in planned if item_id == item.id), None)


def over_limit(item: Item, ctx: Context, *, scheduled: bool) -> Wait | None:
    """Return the wait of an item without a time of its own for which today's limit has no room.

    An item that has no schedule joins a queue, from which it goes out on the morning of a later day.
    """
    assert ctx.adapter
    setting, limit = _daily_limit(ctx, ctx.adapter)
    if SendQueue(ctx.store.db).is_empty() and used_today(ctx, ctx.adapter, setting) < limit:
        return None
    now, today = ctx.now(), day_bounds(ctx.now(), ctx.zone)
    is_full = _room_today(ctx, ctx.adapter) <= 0
    if scheduled:
        return Wait(_limit_reason(ctx, ctx.adapter, is_full=True), today[1], LIMIT) if is_full else None
    queues = _queues(ctx, ctx.adapter)
    if not is_full and not any(queued.deferred for queue in queues.values() for queued in queue):
        return None
    ready = slot_of(item).ready_at or now
    moment = forecast(item, ready, None, ctx)
    if moment and moment <= now:
        return None
    state = [Slot(moment, ready_at=ready, limit=limit_name_of(ctx.pipeline)), overdue_state(item, ctx)]
    return Wait(_limit_reason(ctx, ctx.adapter, is_full=is_full, until=moment), moment, LIMIT, state=state)


def _limit_reason(ctx: Context, adapter: Adapter, *, is_full: bool, until: datetime | None = None) -> Message:
    """Return the reason of an item that the daily limit holds back."""
    setting, limit = _daily_limit(ctx, adapter)
    if is_full:
        cause = Message(
            "schedule.limit_used_up",
            "Today's limit on {platform} is used up ({setting}: {limit}).",
            platform=adapter.name,
            setting=setting,
            limit=limit,
        )
    else:
        cause = Message(
            "schedule.put_off_by_limit",
            "The daily limit on {platform} has put it off ({setting}: {limit}).",
            platform=adapter.name,
            setting=setting,
            limit=limit,
        )
    outlook = (
        Message("schedule.waits_until", "It waits until {time}.", time=until.astimezone(ctx.zone))
        if until
        else Message("schedule.waits_for_another_day", "It waits for another day.")
    )
    return join_messages([cause, outlook])


def time_problem(ctx: Context, item: Item) -> str | None:
    """Return why the `scheduled_at` that a person gave the item cannot be kept, or None if it can."""
    ctx = ctx.about(item)
    own = edited_time(item.data.get("send_at"), item, ctx)
    full = day_is_full(item, own, ctx) if own and ctx.now() < own.missed_at else None
    return full.reason if full else None


def limit_notice(ctx: Context, item: Item) -> str | None:
    """Return what to tell the person who has just approved an item that the daily limit holds back.

    It does not wait for the runner to try the send, and changes nothing.
    """
    if item.waits_for == LIMIT or item.cause == DAY_FULL:
        return item.reason
    pipeline, ctx = ctx.playbook.pipelines.get(item.pipeline), ctx.about(item)
    is_approved = item.in_work and item.approved_revision is not None and not item.went_out
    if not (is_approved and pipeline and pipeline.outward and ctx.adapter) or ctx.dry_run:
        return None
    if item.data.get("send_at") or schedule_of(pipeline, item.platform, None):
        return time_problem(ctx, item)
    if wait := over_limit(item, ctx, scheduled=False):
        return wait.reason
    room, names = _room_today(ctx, ctx.adapter), [other.name for other in _competing_pipelines(ctx, ctx.adapter)]
    if SendQueue(ctx.store.db).count_about_to_go(item, names, room) < room:
        return None
    return _limit_reason(ctx, ctx.adapter, is_full=False)


def replan(ctx: Context, before: Item, after: Item) -> None:
    """After a change to one item, wake the waiting items whose time it has changed, and no others."""
    old_position, new_position = _queue_position(before), _queue_position(after)
    send_ended = before.went_out and before.status != after.status
    if (old_position == new_position and not send_ended) or after.pipeline not in ctx.playbook.pipelines:
        return
    if after.status in SENDING:
        return  # The ledger does not count a send that has just begun, so the queue is planned again when it ends.
    ctx = ctx.about(after)
    if not ctx.adapter or SendQueue(ctx.store.db).is_empty():
        return
    if send_ended or slot_of(before).missed_at or slot_of(after).missed_at:
        SendQueue(ctx.store.db).wake_other_playbooks(after.playbook, ctx.adapter.name)
    queues = _queues(ctx, ctx.adapter)
    shown = {queued.id: queued.planned_at for queue in queues.values() for queued in queue}
    joined_far_back = old_position is None and slot_of(after).ready_at and after.id not in shown
    if shown and (send_ended or not joined_far_back):
        planned = dict(_planner(ctx, ctx.adapter, queues).plan())
        SendQueue(ctx.store.db).wake([item_id for item_id, moment in shown.items() if planned.get(item_id) != moment])


def _queue_position(item: Item) -> tuple[datetime | None, datetime | None] | None:
    """Return what the times of other items depend on, or None if the item is not waiting to go out."""
    slot = slot_of(item)
    if not (slot.ready_at or slot.missed_at) or item.finished or item.status in (*STOPPED, *SENDING):
        return None
    return None if item.missing_since or item.review.held else (slot.ready_at, slot.missed_at)


def _daily_limit(ctx: Context, adapter: Adapter) -> tuple[str, int]:
    """Return the name and value of the limit that the item counts against."""
    setting = limit_name_of(ctx.pipeline)
    return setting, getattr(ctx.playbook.limits(adapter.name), setting)


def _room_today(ctx: Context, adapter: Adapter) -> int:
    """Return how many more items without a time of their own can go out today."""
    setting, limit = _daily_limit(ctx, adapter)
    claims = SendQueue(ctx.store.db).claims(adapter.name, setting, day_bounds(ctx.now(), ctx.zone))
    return limit - used_today(ctx, adapter, setting) - len(claims)


def _competing_pipelines(ctx: Context, adapter: Adapter) -> list[Pipeline]:
    """Return the pipelines that share the item's daily limit, its own included."""
    return [
        pipeline
        for pipeline in ctx.playbook.pipelines.values()
        if pipeline is ctx.pipeline
        or (adapter.name in pipeline.platforms and limit_name_of(pipeline) == limit_name_of(ctx.pipeline))
    ]


def _queues(ctx: Context, adapter: Adapter) -> dict[str, list[QueuedItem]]:
    """Return the front of each queue that shares the item's daily limit, by pipeline."""
    names = [pipeline.name for pipeline in _competing_pipelines(ctx, adapter)]
    return {name: SendQueue(ctx.store.db).front(ctx.playbook.name, name, adapter.name) for name in names}


def _planner(
    ctx: Context, adapter: Adapter, queues: Mapping[str, list[QueuedItem]], own: Schedule | None = None
) -> Planner:
    """Return a planner for the queues that share the item's daily limit.

    `own` is the schedule of the step that asks, since a pipeline can have several under different conditions.
    """
    shared, now = ctx.playbook.settings.schedule, ctx.now()
    deferred = Lane(Schedule.model_construct(pause=shared.pause if shared else []))
    lanes: dict[str, Lane] = {}
    for name, queue in queues.items():
        schedule = schedule_of(ctx.playbook.pipelines[name], adapter.name, shared)
        schedule = own if own and name == ctx.pipeline_name else schedule
        lane = lanes.setdefault(schedule.key, Lane(schedule)) if schedule else deferred
        lane.queues.setdefault(name, [])
        for queued in queue:
            (deferred if queued.deferred else lane).add(name, queued)
    setting, limit = _daily_limit(ctx, adapter)
    claims = SendQueue(ctx.store.db).claims(adapter.name, setting)
    taken: Counter[date] = Counter(moment.astimezone(ctx.zone).date() for moment, _ in claims)
    taken[now.astimezone(ctx.zone).date()] += used_today(ctx, adapter, setting)
    last_sends = {name: send for name in queues if (send := Ledger(ctx.store.db).latest_in(adapter.name, name))}
    return Planner([*lanes.values(), deferred], last_sends, limit, taken, now, ctx.zone)
