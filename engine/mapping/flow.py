"""The mapping flow: pages become profiles, which stay live while they are refreshed."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from engine.core.context import Context
from engine.core.flow import ItemChange
from engine.core.item import Values
from engine.core.messages import Message
from engine.core.published_change import PublishedChange
from engine.core.reviewed_value import ReviewedValue
from engine.kinds import Flow, Item
from engine.mapping import changes, pending_changes, profile_history
from engine.mapping.captions import with_caption
from engine.mapping.changes_text import for_notification
from engine.mapping.merging.disagreement import with_disputes
from engine.mapping.merging.groups import Merges
from engine.mapping.published import profile_of
from engine.mapping.reviewed_values import reviewed_values

if TYPE_CHECKING:
    from engine.mapping.merging.upkeep import Upkeep

_SECONDS_FOR_AUDIT_TO_ASK = 0.05
"""The upkeep waits this long, and then runs while the model answers."""


class MappingFlow(Flow):
    name = "mapping"
    id_prefix = "item"
    statuses = ("new", "crawled", "extracted", "validated", "normalized", "translated", "rendered", "approved")
    precedence = 0
    text_is_editable = False
    repeats_records = False
    finished_items = Message("mapping.profiles", "profiles")

    def reviewed_values(self, ctx: Context, item: Item) -> list[ReviewedValue]:
        return reviewed_values(item.data)

    def before_save(self, ctx: Context, change: ItemChange) -> Item:
        return with_caption(ctx, replace(change, after=with_disputes(change)))

    def after_save(self, ctx: Context, change: ItemChange) -> None:
        item = change.after
        if item.live_revision == change.before.live_revision:
            return
        if Merges(ctx.store.db).group_of(item.id).merges:
            profile_history.record_group(ctx, item)
        else:
            profile_history.record(ctx, item.id, None if item.live_revision is None else profile_of(ctx, item))

    def data_after_rejection(self, item: Item, live: Values) -> Values:
        return pending_changes.refuse_all(item.data, live)

    def last_published_change(self, ctx: Context) -> int:
        return changes.last_number(ctx)

    def published_changes(self, ctx: Context, after: int, since: datetime | None) -> list[PublishedChange]:
        names = [name for name in ctx.playbook.pipelines if makes_profiles(ctx, name)]
        found = reversed(changes.changes(ctx, names, since, above=after))
        return [for_notification(one, ctx.playbook.settings.language) for one in found if not one.predates_upgrade]

    def on_playbook_loaded(self, ctx: Context) -> None:
        _upkeep(ctx).record_earlier_pages(ctx)

    def outlasts_its_record(self, ctx: Context, item: Item) -> bool:
        from engine.mapping.merging.same_page import present_aliases

        return Merges(ctx.store.db).primary_of(item.id) != item.id or bool(present_aliases(ctx, item.id))

    def background_work_at(self, ctx: Context) -> datetime | None:
        if learns_layouts(ctx):
            from engine.mapping.learning import closing_audit

            if closing_audit.is_due(ctx):
                return ctx.now()
        return ctx.now() if _upkeep(ctx).is_due(ctx) else None

    async def do_background_work(self, ctx: Context) -> None:
        if learns_layouts(ctx):
            from engine.mapping.learning import closing_audit

            if closing_audit.is_due(ctx):
                closing_audit.run(ctx)
                await asyncio.sleep(_SECONDS_FOR_AUDIT_TO_ASK)
        if _upkeep(ctx).is_due(ctx):
            await _upkeep(ctx).run(ctx)


def _upkeep(ctx: Context) -> "Upkeep":
    from engine.mapping.merging.upkeep import Upkeep  # It uses the steps, which import this module.

    return Upkeep.of(ctx)


def makes_profiles(ctx: Context, pipeline: str | None = None) -> bool:
    """Return True if this pipeline, or else the context's, makes profiles. A post can use mapping steps too."""
    return isinstance(ctx.playbook.pipelines[pipeline or ctx.pipeline.name].flow, MappingFlow)


def learns_layouts(ctx: Context) -> bool:
    """Return True if a step of the playbook has `learn: true`."""
    from engine.mapping.steps.extract import Extract  # That step's module imports this one.

    stages = (stage for pipeline in ctx.playbook.pipelines.values() for stage in pipeline.stages)
    return any(isinstance(step, Extract) and step.learn for stage in stages for step in stage.variants.values())
