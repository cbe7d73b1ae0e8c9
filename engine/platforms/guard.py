"""The safety guard: each platform's kill switch, what trips it, and the rule that a recipe is rehearsed first.

All of it is stored, and holds for every playbook of the workspace.
"""

import logging
from typing import Any

from engine.base.clock import show, stamp
from engine.base.secrets import redact
from engine.context import Context
from engine.kinds import Adapter, Halt, Refused, SendError
from engine.store import Store, backup

log = logging.getLogger(__name__)
TOPIC = "platform"
"""What an item waits for when its platform is halted, disabled or not rehearsed."""


def halted(store: Store, platform: str) -> dict[str, Any] | None:
    """The `cause`, `message` and time of the halt, if there is one."""
    halt: dict[str, Any] | None = store.memos.get("halts", platform)
    return halt


def halt(store: Store, platform: str, cause: str, message: str) -> None:
    with store.transaction(durable=True):
        store.memos.set("halts", platform, {"cause": cause, "message": redact(message), "at": stamp(store.clock.now())})
        store.events.add("platform_halted", level="error", platform=platform, cause=cause, reason=message)
    log.error("%s is halted: %s Nothing goes out there until `engine resume PLAYBOOK %s`.", platform, message, platform)


def resume(store: Store, platform: str, by: str) -> None:
    with store.transaction():
        store.memos.set("halts", platform, None)
        store.memos.set("failures", platform, None)
        store.items.wake(TOPIC, platform)
        store.events.add("platform_resumed", platform=platform, by=by)


def unsettled(ctx: Context) -> str | None:
    """Why the playbook may send nothing, if its storage is a back-up."""
    sends = any(pipeline.outward for pipeline in ctx.playbook.pipelines.values())
    since = backup.unsettled_since(ctx.store, ctx.playbook.name) if sends else None
    if not since:
        return None
    return (
        f"This storage is a back-up of {show(since, ctx.zone)}, and does not know what went out after that. "
        "Nothing is sent until you have said so with `engine settle PLAYBOOK`."
    )


def is_critical(ctx: Context, error: SendError) -> bool:
    return isinstance(error, Halt) or error.cause in ctx.playbook.settings.retry.critical_errors


def failed(ctx: Context, platform: str, error: SendError) -> None:
    """Count a send that has failed for good. A stop sign, or too many failures in a day or a row, halts."""
    if is_critical(ctx, error):
        halt(ctx.store, platform, error.cause, str(error))
    elif not isinstance(error, Refused):
        today = ctx.now().astimezone(ctx.zone).date().isoformat()
        before = ctx.store.memos.get("failures", platform) or {"day": today, "today": 0, "in_a_row": 0}
        counts = {"today": (before["today"] if before["day"] == today else 0) + 1, "in_a_row": before["in_a_row"] + 1}
        ctx.store.memos.set("failures", platform, {"day": today, **counts})
        if (most := max(counts.values())) >= ctx.playbook.settings.retry.max_platform_failures_per_day:
            halt(ctx.store, platform, "too_many_failures", f"{most} sends failed. The last: {error}")


def succeeded(store: Store, platform: str) -> None:
    if before := store.memos.get("failures", platform):
        store.memos.set("failures", platform, before | {"in_a_row": 0})


def is_rehearsed(store: Store, adapter: Adapter, action: str) -> bool:
    return adapter.rehearsal() is None or bool(store.memos.get("rehearsals", _rehearsal(adapter, action)))


def note_rehearsal(store: Store, adapter: Adapter, action: str) -> None:
    if not is_rehearsed(store, adapter, action):
        with store.transaction():
            store.memos.set("rehearsals", _rehearsal(adapter, action), stamp(store.clock.now()))
            store.items.wake(TOPIC, adapter.name)


def _rehearsal(adapter: Adapter, action: str) -> str:
    return f"{adapter.name}/{adapter.identity()}/{action}/{adapter.rehearsal()}"
