"""What every step that others will see has in common: all that must hold first, and sending at most once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, ClassVar

from engine.base.clock import parse_moment, show, stamp
from engine.base.errors import Conflict
from engine.base.files import digest
from engine.context import Context
from engine.kinds import (
    GONE,
    Adapter,
    BadInput,
    Correction,
    Done,
    Item,
    Message,
    Outcome,
    Receipt,
    Refused,
    SendError,
    Step,
    Stop,
    Wait,
)
from engine.kinds.outcomes import RETRY
from engine.platforms import guard
from engine.platforms.accounts import account
from engine.playbook.schedule import Schedule
from engine.playbook.scope import Scope
from engine.steps import timing
from engine.store.item import SENDING
from engine.store.sends import Entry


class Outward(Step):
    """A subclass names its `action`, and its `target` if it has one."""

    outward = True
    action: ClassVar[str]

    def target(self, item: Item, ctx: Context) -> Mapping[str, Any] | None:
        """The post or comment that the action is aimed at."""
        return None

    def load(self, scope: Scope) -> None:
        adapter = scope.platforms.get(scope.platform or "")
        if adapter and self.action not in adapter.actions():
            scope.fault(f"'{adapter.name}' cannot {self.action}. It can: {', '.join(adapter.actions())}.", at_key=True)

    def message(self, item: Item, ctx: Context) -> Message:
        target = self.target(item, ctx)
        if "text" not in self.needs:
            return Message(item.id, self.action, "", target=target)
        image = ctx.storage / item.data["image"] if item.data.get("image") else None
        return Message(item.id, self.action, item.text, item.data.get("url"), image, item.data.get("alt"), target)

    def covered(self, item: Item, ctx: Context) -> Mapping[str, Any]:
        message = self.message(item, ctx)
        image = message.image and message.image.is_file() and digest(message.image.read_bytes())
        return vars(message) | {"image": image, "account": ctx.adapter and ctx.adapter.identity()}

    def shown(self, item: Item, ctx: Context) -> Mapping[str, Any]:
        return {"platform_url": item.notes.get("platform_url"), "screenshot": item.notes.get("screenshot_path")}

    def editable(self, item: Item, ctx: Context) -> Mapping[str, Any]:
        planned = item.notes.get("scheduled_at")
        return {
            "scheduled_at": item.data.get("send_at") or (planned and show(datetime.fromisoformat(planned), ctx.zone))
        }

    def corrected(self, item: Item, changes: Mapping[str, Any], ctx: Context) -> Correction:
        written = str(changes["scheduled_at"] or "").strip()
        try:
            return Correction({"send_at": written if written and parse_moment(written, ctx.zone) else None})
        except ValueError as error:
            raise BadInput(f"scheduled_at: {error}") from None

    async def run(self, item: Item, ctx: Context) -> Outcome:
        adapter = ctx.adapter
        if item.status in SENDING and not adapter:
            return _unclear(SendError("The engine stopped while it was sending."), item)
        if not adapter or item.platform not in ctx.pipeline.platforms:
            return Wait(f"The pipeline no longer has the platform '{item.platform}'.", topic=guard.TOPIC)
        async with account(ctx, adapter):
            if item.status in SENDING:
                return await self._settle(item, ctx, adapter, SendError("The engine stopped while it was sending."))
            if ctx.store.items.version(item.id) != item.version:
                raise Conflict(item.id)
            if obstacle := await self._obstacle(item, ctx, adapter):
                return obstacle
            ctx.services.sending.add(item.id)
            try:
                return await (self._rehearse if ctx.dry_run else self._send)(item, ctx, adapter)
            except SendError as error:
                return _failed(item, ctx, error)
            finally:
                ctx.services.sending.discard(item.id)

    async def _obstacle(self, item: Item, ctx: Context, adapter: Adapter) -> Outcome | None:
        """The first reason not to send now: the cheap ones, then each earlier step's guard."""
        if not adapter.enabled:
            return Wait(f"{adapter.name} is disabled. Set `enabled: true` to send it.", topic=guard.TOPIC)
        if item.missing_since and not item.overruled(GONE):
            return Wait("Its record is missing from the source just now.", topic="record")
        if (retry_at := item.notes.get("retry_at")) and ctx.now() < datetime.fromisoformat(retry_at):
            return Wait(item.reason or "It is tried again shortly.", datetime.fromisoformat(retry_at), RETRY)
        early = await self._too_early(item, ctx)
        if ctx.dry_run and item.notes.get("rehearsed") == self._rehearsal(item, ctx, adapter):
            return _rehearsed(early.notes if early else {})
        if early and not ctx.dry_run:
            return early
        if not ctx.dry_run and not guard.is_rehearsed(ctx.store, adapter, self.action):
            cure = f"Run `engine rehearse PLAYBOOK {adapter.name}`, or the playbook with --once --dry-run."
            return Wait(
                f"The recipe of {adapter.name} has not passed a dry run as it now stands. {cure}", topic=guard.TOPIC
            )
        if obstacle := self._last_obstacle(item, ctx, adapter):
            return obstacle
        writer = ctx.pipeline.writer
        for stage, step in reversed(list(ctx.steps())[ctx.pipeline.position(writer.id) + 1 if writer else 0 : -1]):
            inside = replace(ctx, stage=stage, used=set())
            if (not stage.when or inside.holds(stage.when)) and (outcome := await step.guard(item, inside)):
                return outcome
        return None

    async def _too_early(self, item: Item, ctx: Context) -> Outcome | None:
        if notes := self._own_time(item, ctx):
            return timing.until_pinned(item, notes, ctx)
        for stage, step in ctx.steps():
            if outcome := await step.hold(item, replace(ctx, stage=stage)):
                return outcome
        return None

    def _own_time(self, item: Item, ctx: Context) -> dict[str, Any] | None:
        if "missed_at" in item.notes:
            return {name: item.notes[name] for name in ("scheduled_at", "missed_at", "claims")}
        if written := item.data.get("send_at"):
            schedule = ctx.playbook.settings.schedule or Schedule()
            return timing.pinned(parse_moment(written, ctx.zone), schedule, ctx, self.action)
        return None

    def _last_obstacle(self, item: Item, ctx: Context, adapter: Adapter) -> Outcome | None:
        """What another process can change. It is asked again in the transaction that writes the ledger entry."""
        if halt := guard.halted(ctx.store, adapter.name):
            cure = f"`engine resume PLAYBOOK {adapter.name}` lets it go on."
            return Wait(f"{adapter.name} is halted: {halt['message']} {cure}", topic=guard.TOPIC)
        earlier, again = ctx.store.sends.earlier(self._entry(item, ctx, adapter)), ctx.pipeline.settings.again
        if earlier and not (again is not None and earlier.state == "sent" and earlier.sent_at + again <= ctx.now()):
            cause = f"sent_before:{earlier.id}"
            if not item.overruled(cause):
                went = "went" if earlier.state == "sent" else "may have gone"
                when = f"{show(earlier.sent_at, ctx.zone)}, as {earlier.item_id}"
                return Stop(
                    "blocked",
                    f"A {self.action} for this {went} out on {when}. Approve it again only if you want a second.",
                    cause,
                )
        return None if ctx.dry_run else timing.over_limit(item, ctx, self.action, dated=bool(self._own_time(item, ctx)))

    def _entry(self, item: Item, ctx: Context, adapter: Adapter) -> Entry:
        target = self.target(item, ctx)
        source, subject = (
            ("", str(target.get("id") or target["url"])) if target else (ctx.pipeline.source.identity(), item.key)
        )
        return Entry(adapter.name, adapter.identity(), self.action, source, subject, digest(item.source))

    def _rehearsal(self, item: Item, ctx: Context, adapter: Adapter) -> str:
        return digest([ctx.fingerprint(item), adapter.rehearsal()])

    async def _rehearse(self, item: Item, ctx: Context, adapter: Adapter) -> Outcome:
        async with adapter.open(self.message(item, ctx), ctx) as draft:
            screenshot = draft.screenshot and str(draft.screenshot)
        guard.note_rehearsal(ctx.store, adapter, self.action)
        early = await self._too_early(item, ctx)
        notes = {"rehearsed": self._rehearsal(item, ctx, adapter), "screenshot_path": screenshot, "attempts": None}
        return replace(
            _rehearsed({**(early.notes if early else {}), **notes}), details={"dry_run": True, "screenshot": screenshot}
        )

    async def _send(self, item: Item, ctx: Context, adapter: Adapter) -> Outcome:
        def last_look() -> None:
            if self._last_obstacle(item, ctx, adapter):
                raise Conflict(item.id)

        assert ctx.begin_send
        begun, receipt = False, None
        try:
            async with adapter.open(self.message(item, ctx), ctx) as draft:
                ctx.begin_send(self._entry(item, ctx, adapter), draft.token, last_look)
                begun = True
                receipt = await draft.commit()
        except Exception as error:  # Once the send has begun, no error of any kind may lead to another try.
            if not begun:
                raise
            if not receipt:
                doubt = error if isinstance(error, SendError) else SendError(f"The adapter failed: {error!r}.")
                return await self._settle(item, ctx, adapter, doubt)
        assert receipt
        return self._sent(item, ctx, receipt)

    async def _settle(self, item: Item, ctx: Context, adapter: Adapter, error: SendError) -> Outcome:
        send, receipt = ctx.store.sends.of(item.id), None
        stop_sign = guard.is_critical(ctx, error)
        try:
            if send and not stop_sign and not guard.halted(ctx.store, adapter.name):
                receipt = await adapter.settle(self.message(item, ctx), send.token, ctx)
        except SendError as second:
            error = second if guard.is_critical(ctx, second) else error
        if receipt:
            return self._sent(item, ctx, receipt)
        guard.failed(ctx, adapter.name, error)
        return _unclear(error, item)

    def _sent(self, item: Item, ctx: Context, receipt: Receipt) -> Done:
        guard.succeeded(ctx.store, str(item.platform))
        send, message = ctx.store.sends.of(item.id), self.message(item, ctx)
        facts = {"platform_url": receipt.url, "screenshot_path": receipt.screenshot and str(receipt.screenshot)}
        details = {"action": self.action, "text": message.text, "target": message.target and message.target["url"]}
        return Done(notes=facts | {"published_at": stamp(send.sent_at if send else ctx.now())}, details=facts | details)


def _rehearsed(notes: Mapping[str, Any]) -> Wait:
    return Wait("It passed the dry run, and was not sent. `mode: live` sends it.", topic="dry_run", notes=notes)


def _evidence(error: SendError) -> dict[str, Any]:
    return {"screenshot_path": str(error.screenshot)} if error.screenshot else {}


def _unclear(error: SendError, item: Item) -> Stop:
    reason = f"{error} Nobody knows whether it went out: look on {item.platform}."
    return Stop("failed_manual_check", reason, notes=_evidence(error), details=_evidence(error))


def _failed(item: Item, ctx: Context, error: SendError) -> Outcome:
    """A failure before the commit, when nothing can have gone out."""
    retry, attempts = ctx.playbook.settings.retry, item.notes.get("attempts", 0) + 1
    notes, details = _evidence(error) | {"attempts": attempts}, _evidence(error) | {"cause": error.cause}
    blocked = guard.is_critical(ctx, error) or isinstance(error, Refused)
    if not blocked and attempts < retry.max_attempts_per_post:
        retry_at = ctx.now() + timedelta(seconds=retry.retry_delay_seconds)
        return Wait(
            f"{error} It is tried again.", retry_at, RETRY, notes=notes | {"retry_at": stamp(retry_at)}, details=details
        )
    guard.failed(ctx, str(item.platform), error)
    return Stop("blocked" if blocked else "failed", str(error), error.cause, notes=notes, details=details)
