from datetime import datetime
from typing import Any

from engine.base.clock import parse_moment, show, stamp
from engine.context import Context
from engine.kinds import Done, Item, ItemError, Outcome, Rewind, Step, Template, Wait
from engine.playbook.schedule import Schedule
from engine.steps import timing
from engine.steps.outward import Outward


class ScheduleStep(Step, Schedule):
    """Gives an approved item its time: its turn at the playbook's schedule, or a date of its own.

    Any key of a schedule can stand here too, and then holds for this pipeline alone. An edited `scheduled_at` wins
    over both.
    """

    kind = "schedule"
    example = 'schedule: {date: "{{ source.date }}"}'
    statuses = ("scheduled",)
    timing = True

    date: Template | None = None
    """A day or time of its own, with first claim on that day's limit. Where it gives nothing, the item takes a slot."""

    async def run(self, item: Item, ctx: Context) -> Outcome:
        written = item.data.get("send_at") or ctx.render_optional(self.date)
        if written:
            try:
                moment = parse_moment(written, ctx.zone)
            except ValueError as error:
                raise ItemError(str(error)) from None
            return Done(notes=timing.pinned(moment, self._schedule(ctx), ctx, _action(ctx)))
        ready = _ready_since(item, ctx)
        moment_in_line = self._turn(item, ready, ctx)
        return Done(notes={"ready_at": stamp(ready), "scheduled_at": moment_in_line and stamp(moment_in_line)})

    def shapes(self, option: str) -> bool:
        return False

    async def hold(self, item: Item, ctx: Context) -> Outcome | None:
        assert ctx.stage
        if "ready_at" not in item.notes:
            return Rewind(ctx.stage.id, "It has no slot yet.")  # The step was added after the item had passed.
        moment = self._turn(item, datetime.fromisoformat(item.notes["ready_at"]), ctx)
        if moment is None:
            return Wait("It waits for a slot; none is in sight yet.", topic="slot", notes={"scheduled_at": None})
        if moment <= ctx.now():
            return None
        return Wait(
            f"It is scheduled for {show(moment, ctx.zone)}.", moment, "slot", notes={"scheduled_at": stamp(moment)}
        )

    def _schedule(self, ctx: Context) -> Schedule:
        own: dict[str, Any] = {name: getattr(self, name) for name in self.model_fields_set - {"date"}}
        if own.keys() & {"at", "between"}:
            own = {"at": [], "between": None} | own
        return (ctx.playbook.settings.schedule or Schedule()).model_copy(update=own)

    def _turn(self, item: Item, ready: datetime, ctx: Context) -> datetime | None:
        schedule = self._schedule(ctx)
        sharing = [
            pipeline.name
            for pipeline in ctx.playbook.pipelines.values()
            if any(
                isinstance(step := stage.step(item.platform), ScheduleStep) and step._schedule(ctx) == schedule
                for stage in pipeline.stages
            )
            and _action(ctx, pipeline.name) == _action(ctx)
        ]
        return timing.turn(item, ready, schedule, sharing, ctx, _action(ctx))


def _action(ctx: Context, pipeline: str | None = None) -> str:
    last = ctx.playbook.pipelines[pipeline or ctx.pipeline.name].stages[-1].kind
    return last.action if issubclass(last, Outward) else "post"


def _ready_since(item: Item, ctx: Context) -> datetime:
    """A slot that passed before the approval was not missed. One that passed while a reading was overdue was."""
    approvals = list(item.notes.get("approvals", {}).values())
    if not approvals:
        return ctx.now()
    overdue = None if approvals[-1].get("person") else item.notes.get("reading_due")
    return datetime.fromisoformat(overdue or approvals[-1]["at"])
