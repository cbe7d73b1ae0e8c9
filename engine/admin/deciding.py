"""A decision from a page or the API: refused if the person saw something else, and otherwise taken as a whole."""

import time
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.admin import edits
from engine.admin.desk import Desk
from engine.base.errors import BadInput, Conflict
from engine.base.files import digest
from engine.context import Context
from engine.kinds import Item
from engine.playbook.machine import UNCLEAR
from engine.review import decisions
from engine.review.queuefile import folder_for
from engine.runtime.runner import Runner
from engine.store.item import WAYS_OUT

Action = Literal["approve", "save", "reject", "reopen", "redraft", "went_out"]
Text = Annotated[str, Field(max_length=100_000)]
_PATIENCE_SECONDS = 4


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    action: Action
    """`save` stores the changes, checks again, and withdraws any approval. `reopen` brings an item back to review.
    `went_out` records that an unclear send did go out."""
    seen: str
    """The item's `seen` when you read it. If it has changed or been decided since, the answer is 409."""
    changes: dict[str, Text | bool | int | float | list[Text] | None] = {}
    """New values for names of the item's `editable`. Either all are taken, or none is and nothing is decided."""
    reason: str | None = Field(None, max_length=2000)
    """With `reject`: why."""
    hint: str | None = Field(None, max_length=2000)
    """With `redraft`: what the model should do differently."""
    not_sent: bool = False
    """For a `failed_manual_check`: you looked, and it did not go out."""


def seen(ctx: Context, item: Item) -> str:
    """Changes with the item's content and with every decision, but not while it merely waits."""
    covers = ctx.fingerprint(item) if item.pipeline in ctx.playbook.pipelines else None
    stopped = (item.status, item.reason) if item.status in WAYS_OUT else None
    return f"{item.revision}-{digest([folder_for(item), stopped, item.cause, covers])[:12]}"


def actions(ctx: Context, item: Item) -> list[Action]:
    """What can be decided about the item as it stands."""
    pipeline, folder = ctx.playbook.pipelines.get(item.pipeline), folder_for(item)
    if pipeline is None or "held" in item.notes:
        return []
    if item.status == UNCLEAR:
        return ["went_out", "approve", "reject"]
    if item.went_out:
        return []
    if folder is None:
        return ["reject"]
    reviewed = any(stage.kind.approval for stage in pipeline.stages)
    drafted = pipeline.writer and pipeline.machine.flow.name != "mapping"
    possible: dict[Action, object] = {
        "approve": folder in ("pending", "attention"),
        "save": folder in ("pending", "attention") or (reviewed and folder != "rejected"),
        "reject": folder != "rejected",
        "reopen": folder in ("approved", "done", "rejected") and (reviewed or not item.finished),
        "redraft": drafted and folder != "done",
    }
    return [action for action, allowed in possible.items() if allowed]


def decide(desk: Desk, item_id: str, decision: Decision, by: str) -> None:
    """Raises Conflict for a stale decision, and BadInput for any other that cannot be taken."""

    def work(runner: Runner) -> None:
        try:
            runner.queue.decide(item_id, lambda item: _taken(runner.ctx, item, decision, by))
        except (BadInput, Conflict):
            runner.queue.sync(item_id)  # What was found in its file on the way still counts.
            raise

    desk.do(work)


def settled(ctx: Context, ids: Sequence[str]) -> list[Item]:
    """The items once they are through their gate, so that the answer can say how it ended. It waits only so long."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        items = list(filter(None, map(ctx.store.items.get, ids)))
        if time.monotonic() > deadline or not any(item.in_work and item.approved_revision is None for item in items):
            return items
        time.sleep(0.04)


def _taken(ctx: Context, item: Item, decision: Decision, by: str) -> Item:
    if decision.seen != seen(ctx, item):
        raise Conflict(f"{item.id} has changed since you opened it, so nothing was done. Look at it again.")
    if decision.action not in actions(ctx, item):
        raise BadInput(f"{item.id} is {item.status}, and '{decision.action}' is not possible now.")
    if item.status == UNCLEAR and decision.action == "approve" and not decision.not_sent:
        raise BadInput(f"{item.id} may have gone out. Look on {item.platform}, and confirm that it is not there.")
    before = item
    if changes := edits.nested(ctx, item, decision.changes):
        if "save" not in actions(ctx, item):
            raise BadInput(f"{item.id} is {item.status}, and cannot be edited now.")
        item, problems = decisions.edit(ctx, item, changes, by)
        if problems:
            raise BadInput(" ".join(problems))
    match decision.action:
        case "approve":
            return decisions.approve(ctx, item, by, not_sent=decision.not_sent)
        case "reject":
            return decisions.reject(ctx, item, by, decision.reason, not_sent=decision.not_sent)
        case "redraft":
            return decisions.redraft(ctx, item, by, decision.hint)
        case "went_out":
            return decisions.went_out(ctx, item, by)
        case "save" if item.revision == before.revision or item.status in ("failed", "blocked"):
            return item  # Saving is no reason to try again.
    return decisions.reopen(ctx, item, by)
