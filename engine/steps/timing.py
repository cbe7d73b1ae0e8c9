"""When an approved item may go out: daily limits, times of its own, and turns at a schedule's slots."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from engine.base.clock import at, day_bounds, show, stamp
from engine.context import Context
from engine.kinds import Adapter, Item, Outcome, Stop, Wait
from engine.platforms import logins
from engine.playbook.schedule import Schedule

ALLOWANCES = {
    "max_posts_per_day": ("post",),
    "max_comments_per_day": ("reply", "comment"),
    "max_likes_per_day": ("like",),
}
MISSED = "missed_date"
_LEAST_GAP = timedelta(minutes=30)


def allowance(action: str) -> str:
    """The setting that limits an action."""
    return next(setting for setting, actions in ALLOWANCES.items() if action in actions)


def used_today(ctx: Context, adapter: Adapter, setting: str) -> int:
    """How many sends count against a limit, under any name of the account."""
    account = logins.ledger_account(ctx.store, adapter)
    return ctx.store.sends.count(adapter.name, account, ALLOWANCES[setting], *day_bounds(ctx.now(), ctx.zone))


def room(item: Item, ctx: Context, action: str, *, dated: bool = False) -> tuple[int, Counter[date]]:
    """The daily limit, and how much of it is taken on each day: by sends, and by items with a date."""
    if not ctx.adapter:
        return 1, Counter()
    setting, now = allowance(action), ctx.now()
    claims = [] if dated else ctx.store.line.claims(item, setting, now)
    taken = Counter(max(moment, now).astimezone(ctx.zone).date() for moment in claims)
    taken[now.astimezone(ctx.zone).date()] += used_today(ctx, ctx.adapter, setting)
    return getattr(ctx.playbook.limits(ctx.adapter.name), setting), taken


def over_limit(item: Item, ctx: Context, action: str, *, dated: bool) -> Wait | None:
    limit, taken = room(item, ctx, action, dated=dated)
    if taken[ctx.now().astimezone(ctx.zone).date()] < limit:
        return None
    reason = f"Today's limit on {item.platform} is used up ({allowance(action)}: {limit}). It waits for another day."
    return Wait(reason, day_bounds(ctx.now(), ctx.zone)[1], "limit")


def pinned(moment: datetime | date, schedule: Schedule, ctx: Context, action: str) -> dict[str, Any]:
    """The notes of an item with a time of its own. A bare date is missed when its day ends."""
    if isinstance(moment, datetime):
        start, end = moment, moment + schedule.grace
    else:
        start, end = schedule.starts(moment, ctx.zone), at(moment + timedelta(days=1), time(), ctx.zone)
    return {"scheduled_at": stamp(start), "missed_at": stamp(end), "claims": allowance(action)}


def until_pinned(item: Item, notes: dict[str, Any], ctx: Context) -> Outcome | None:
    start, end = (datetime.fromisoformat(notes[name]) for name in ("scheduled_at", "missed_at"))
    if ctx.now() < start:
        return Wait(f"It is scheduled for {show(start, ctx.zone)}.", start, notes=notes)
    cause = f"{MISSED}:{notes['scheduled_at']}"
    if ctx.now() >= end and not item.overruled(cause):
        reason = (
            f"Its time, {show(start, ctx.zone)}, has passed. Set a new scheduled_at; unchanged, it goes out at once."
        )
        return Stop("blocked", reason, cause, notes=notes)
    return None


def turn(
    item: Item, ready: datetime, schedule: Schedule, sharing: Sequence[str], ctx: Context, action: str
) -> datetime | None:
    """When the item's turn comes, if nothing changes. None if that is too far off to tell.

    The pipelines in `sharing` take turns, starting after the one that sent last.
    """
    now, zone = ctx.now(), ctx.zone
    today = now.astimezone(zone).date()
    if not schedule.at and not schedule.between:
        return next((max(now, at(day, time(), zone)) for day in schedule.days_from(today)), None)
    lines = {name: ctx.store.line.for_slots(item.playbook, name, item.platform) for name in sharing}
    if all(item_id != item.id for _, item_id in lines[item.pipeline]):
        if "ready_at" in item.notes:
            return None
        lines[item.pipeline].append((ready, item.id))
    last = ctx.store.sends.latest(item.platform or "", sharing)
    previous, sender = (min(last.sent_at, now), sharing.index(last.pipeline)) if last else (None, -1)
    limit, taken = room(item, ctx, action)
    for day in schedule.days_from((now - schedule.grace).astimezone(zone).date()):
        for slot in schedule.slots(day, zone, limit):
            if slot.closes <= now or (previous and previous >= slot.opens):
                continue
            # A slot that was served late keeps its distance from the next.
            gap = min(_LEAST_GAP, (slot.closes - slot.opens) / 2)
            moment = max(slot.opens, previous + gap) if previous else slot.opens
            sent_on = max(moment, now).astimezone(zone).date()
            order = [(sender + step) % len(sharing) for step in range(1, len(sharing) + 1)]
            waiting = [index for index in order if (line := lines[sharing[index]]) and line[0][0] <= slot.ready_by]
            if not waiting or taken[sent_on] >= limit:
                continue
            if lines[sharing[waiting[0]]].pop(0)[1] == item.id:
                return moment
            previous, sender = max(moment, now), waiting[0]
            taken[sent_on] += 1
    return None
