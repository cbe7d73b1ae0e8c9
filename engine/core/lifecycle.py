"""The one service through which items change.

Every change of an item's status or step is a `transition`, which the pipeline's machine has to allow. It is stored in
one transaction with its audit event and with whatever the flow's subscribers write, such as the ledger.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypedDict, Unpack

from engine.base.frozen import fast_replace
from engine.base.secrets import redact_message
from engine.core.context import Context
from engine.core.flow import ItemChange
from engine.core.item import ENGINE, NEEDS_ATTENTION, Item, Values
from engine.core.machine import Action, Trigger
from engine.core.state import State

_NOT_COPIED = frozenset(("data", "state", "by", "details"))
"""The `Changes` that are not simply a field of the item."""


class Changes(TypedDict, total=False):
    """What can change along with a transition, or without one."""

    data: Values
    """Replaces these entries of the item's content. If any differs, that makes a new revision."""
    state: Sequence[State]
    """Replaces these parts of the item's state."""
    by: str
    """Who made the change. Default: the engine."""
    details: Values
    """Further entries for the audit event."""
    reason: str | None
    cause: str | None
    waits_for: str | None
    due_at: datetime | None
    touched: bool
    generation: int
    approved_revision: None
    missing_since: datetime | None
    source: Values
    key: str
    occasion: str
    playbook: str
    pipeline: str
    platform: str | None


def transition(
    ctx: Context,
    item: Item,
    trigger: str,
    event: str | None,
    *,
    from_step: str | None = None,
    **changes: Unpack[Changes],
) -> Item:
    """Fire a trigger, store the item and record `event`. Raises IllegalTransition, or Conflict for a stale item."""
    unsaved = UnsavedChanges()
    return unsaved.store(unsaved.transition(ctx, item, trigger, event, from_step=from_step, **changes))


def update(ctx: Context, item: Item, event: str | None = None, **changes: Unpack[Changes]) -> Item:
    """Store a change that leaves the item's status and step as they are. Raises Conflict if the item is stale."""
    return _store([], _pending(ctx, ItemChange(item, _with_content(item, changes), None), event, changes))


class _Pending(NamedTuple):
    """A change that has been worked out, and is not stored yet."""

    ctx: Context
    change: ItemChange
    event: str | None
    by: str
    details: Values


class UnsavedChanges:
    """Collects the transitions that one author makes to one item in a row, so that the item is written only once.

    Each still gets its own revision and audit event.
    """

    def __init__(self) -> None:
        self._earlier: list[_Pending] = []
        self._last: _Pending | None = None

    def transition(
        self,
        ctx: Context,
        item: Item,
        trigger: str,
        event: str | None,
        *,
        from_step: str | None = None,
        **changes: Unpack[Changes],
    ) -> Item:
        """Fire a trigger, and return the changed item. Raises IllegalTransition. Call `go_on` or `store` next."""
        assert self._last is None
        machine = ctx.playbook.pipelines[item.pipeline].machine
        after = machine.fire(_with_content(item, changes), trigger, from_step=from_step)
        self._last = _pending(ctx, ItemChange(item, after, trigger), event, changes)
        return self._last.change.after

    def go_on(self) -> Item:
        """Return the item for the next step. Until `store` is called, any other attempt to save it raises Conflict."""
        assert self._last
        self._earlier.append(_with_flow_state(self._last))
        self._last = None
        return self._earlier[-1].change.after

    def store(self, item: Item) -> Item:
        """Store the transitions and return the stored item, or `item` if there are none. Raises Conflict."""
        earlier, last, self._earlier, self._last = self._earlier, self._last, [], None
        return _store(earlier, last) if earlier or last else item


def offered_actions(ctx: Context, item: Item) -> list[Action]:
    """Return what a person can do to the item as it stands."""
    pipeline = ctx.playbook.pipelines.get(item.pipeline)
    return pipeline.machine.offered_actions(item) if pipeline else []


def _with_content(item: Item, changes: Changes) -> Item:
    data, state = changes.get("data"), item.state.with_parts(changes.get("state", ()))
    if data and any(item.data.get(name) != value for name, value in data.items()):
        return fast_replace(item, data={**item.data, **data}, revision=item.revision + 1, state=state)
    return item if state is item.state else fast_replace(item, state=state)


def _pending(ctx: Context, change: ItemChange, event: str | None, changes: Changes) -> _Pending:
    """Add the remaining fields and the review round to a change."""
    before, trigger = change.before, change.trigger
    fields = {name: value for name, value in changes.items() if name not in _NOT_COPIED}
    if reason := changes.get("reason"):
        fields["reason"] = redact_message(reason)
    after = fast_replace(change.after, version=before.version + 1, **fields)
    if _ends_review_round(before, after, trigger):
        after = replace(after, state=after.state.with_parts([replace(after.review, round=before.review.round + 1)]))
    by, details = changes.get("by", ENGINE), changes.get("details", {})
    return _Pending(ctx, ItemChange(before, after, trigger), event, by, details)


def _with_flow_state(pending: _Pending) -> _Pending:
    ctx, change = pending.ctx, pending.change
    after = ctx.playbook.pipelines[change.after.pipeline].flow.before_save(ctx, change)
    return pending if after is change.after else pending._replace(change=fast_replace(change, after=after))


def _store(completed: Sequence[_Pending], latest: _Pending | None) -> Item:
    """Store the changes that have their flow's state, and then one that still lacks it."""
    first = latest if latest and not completed else completed[0]
    store = first.ctx.store
    with store.transaction():
        *earlier, last = [*completed, _with_flow_state(latest)] if latest else completed
        via = [one.change.after for one in earlier]
        stored = store.items.save(first.change.before, last.change.after, last.by, via=via)
        for one in earlier:
            _announce(one, one.change, stored.updated_at)
        _announce(last, fast_replace(last.change, after=stored), stored.updated_at)
    return stored


def _announce(pending: _Pending, change: ItemChange, at: datetime) -> None:
    """Tell the flow and the audit log of a stored change."""
    ctx, before, after = pending.ctx, change.before, change.after
    ctx.playbook.pipelines[after.pipeline].flow.after_save(ctx, change)
    if pending.event:
        has_failed = after.status in NEEDS_ATTENTION and change.trigger not in (None, Trigger.WAIT, Action.SAVE)
        usual = {"step": before.step, "revision": after.revision, "by": pending.by, "reason": after.reason}
        details: Values = {**usual, **pending.details}
        level = "error" if has_failed else "info"
        ctx.store.events.add(pending.event, after, level=level, status_before=before.status, happened_at=at, **details)


def _ends_review_round(before: Item, after: Item, trigger: str | None) -> bool:
    """Return True if the item was rejected or lost its approval, so that older copies of its file must not count."""
    if trigger in (Trigger.CORRECT, Trigger.RETRACT):
        return True
    if after.status == "rejected" or trigger == Action.REJECT:
        return before.status != "rejected"
    return before.is_approved and not after.is_approved and not after.finished and after.is_changeable
