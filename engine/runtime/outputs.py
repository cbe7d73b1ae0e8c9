"""Builds a playbook's outputs when what they show has changed, or at their times."""

import logging
from datetime import datetime

from engine.base.clock import stamp
from engine.base.errors import EngineError
from engine.base.recurrence import next_after
from engine.context import Context
from engine.runtime.notices import notify

log = logging.getLogger(__name__)


def next_build(ctx: Context) -> datetime | None:
    """The earliest time of the outputs that have `every`."""
    return min(filter(None, (_time_of(ctx, key) for key in ctx.playbook.outputs)), default=None)


async def build_due(ctx: Context, *, force: bool = False) -> bool:
    """False if one could not be built."""
    fine = True
    for key, output in ctx.playbook.outputs.items():
        memo, time = f"{ctx.playbook.name}/{key}", _time_of(ctx, key)
        built = ctx.store.memos.get("outputs", memo) or {}
        try:
            before = output.stamp(ctx)
            if not force and (time > ctx.now() if time else built.get("stamp") == before):
                continue
            ctx.store.memos.set("outputs", memo, {"at": stamp(ctx.now())})
            last_event = ctx.store.events.last_id()
            line = await output.build(ctx)
        except (EngineError, OSError) as error:
            notify(ctx, f"output/{key}", f"The {output.kind} cannot be built: {error}")
            fine = False
            continue
        # The stamp may tell whether the result exists, so it is taken again, unless items changed meanwhile.
        after = output.stamp(ctx) if ctx.store.events.last_id() == last_event else None
        ctx.store.memos.set("outputs", memo, {"at": stamp(ctx.now()), "stamp": after})
        notify(ctx, f"output/{key}", None)
        ctx.store.events.add("output_built", playbook=ctx.playbook.name, output=output.kind, result=line)
        log.info("%s", line)
    return fine


def _time_of(ctx: Context, key: str) -> datetime | None:
    every, built = ctx.playbook.outputs[key].every, ctx.store.memos.get("outputs", f"{ctx.playbook.name}/{key}")
    if not every:
        return None
    return next_after(every, datetime.fromisoformat(built["at"]), ctx.zone) if built else ctx.now()
