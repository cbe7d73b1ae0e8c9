"""Compares one reading of a source with the items that exist: what changed, what vanished, and what is new."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from engine.base.errors import ItemError
from engine.base.files import digest
from engine.base.url_secrets import full_urls, hide
from engine.core.context import Context
from engine.core.edited_urls import edit_reading, edits_of
from engine.core.item import SENDING, SENT, Item, Values
from engine.core.matching import KnownItem, RecordMatcher
from engine.core.messages import Message, join_messages, map_text
from engine.core.runner.renames import orphans_of
from engine.core.runner.series_diff import SeriesChanges, SeriesDiff
from engine.core.runner.source_state import SKIPPED_KEYS, memo_key
from engine.kinds import Record
from engine.playbook.series import Event
from engine.text import templating
from engine.text.cells import Columns
from engine.text.date_format import LOCALE, DateLocale
from engine.text.template_limits import TemplateTooCostly

_SECOND = timedelta(seconds=1)
_MAX_COSTLY_CONDITIONS = 3
"""A `where` that runs into its limit for each of many records would hold up the engine for hours."""


@dataclass
class SourceDiff:
    new: list[tuple[Record, list[str | None]]] = field(default_factory=list)
    """Records to take, in order, each with the platforms on which it has no item yet. In a series, once an occasion."""
    changed: list[tuple[str, Record]] = field(default_factory=list)
    """Items whose record differs or is back."""
    missing: list[str] = field(default_factory=list)
    in_flight: list[str] = field(default_factory=list)
    """Items that would be changed or missing, but are being sent. If a send fails, its record counts after all."""
    rekeyed: dict[str, str] = field(default_factory=dict)
    """Items whose record has another key now."""
    adopted: dict[str, str | None] = field(default_factory=dict)
    """Items of a renamed pipeline or playbook that join this pipeline, each with its platform's present name."""
    problems: list[str] = field(default_factory=list)
    next_return: datetime | None = None
    """When `again` next lets a record return, or the time next changes something in a series."""
    series: SeriesChanges = field(default_factory=SeriesChanges)
    matcher: RecordMatcher | None = None


class _ValuesByKey(Mapping[str, Values]):
    """Reads each record's values only when they are asked for, since they may be packed."""

    def __init__(self, records: Mapping[str, Record]) -> None:
        self._records = records

    def __getitem__(self, key: str) -> Values:
        return self._records[key].values

    def __contains__(self, key: object) -> bool:
        return key in self._records

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)


def enabled_platforms(ctx: Context) -> list[str | None]:
    return [name for name in ctx.pipeline.platforms if name is None or ctx.playbook.platforms[name].enabled]


def diff_source(ctx: Context, records: Sequence[Record]) -> SourceDiff:
    """Work out what a reading means for the pipeline's items. It stores nothing."""
    matcher = ctx.pipeline.flow.matcher(ctx)
    diff = SourceDiff(matcher=matcher)
    usable, unusable = _usable_records(ctx, _without_secrets(records), diff.problems)
    usable = edit_reading(ctx, usable, unusable)
    events = _events(ctx, usable, diff.problems)
    if ctx.pipeline.settings.series:
        # The posts of a faulty record wait, since its date may have been replaced by a word such as "cancelled".
        usable, unusable = {key: usable[key] for key in events}, set()
    own, orphans = ctx.store.items.known(ctx.playbook.name, ctx.pipeline.name), orphans_of(ctx)
    readable = [item for item in own if item.key not in unusable]
    keys = matcher.match(_ValuesByKey(usable), readable, orphans)
    taken = {(keys[item.id], item.platform) for item in own if item.id in keys}
    adopted = [item for item in orphans if item.id in keys and (keys[item.id], item.platform) not in taken]
    diff.adopted = {item.id: item.platform for item in adopted}
    items = [*adopted, *readable]
    diff.rekeyed = {item.id: keys[item.id] for item in items if keys.get(item.id, item.key) != item.key}
    if ctx.pipeline.settings.series:
        series = SeriesDiff(ctx, events, items, keys)
        items = [item._replace(occasion=series.name_of(item)) for item in items]
        _add_changes(diff, items, keys, usable, complete=ctx.pipeline.source.complete)
        skipped = _skipped_keys(ctx)
        diff.new = series.new_posts([usable[key] for key in usable if key not in skipped], enabled_platforms(ctx))
        diff.series, diff.next_return = series.changes, series.next_change
        return diff
    _add_changes(diff, items, keys, usable, complete=ctx.pipeline.source.complete)
    finished_at = {
        (keys[item.id], item.platform): item.updated_at if item.finished else None for item in items if item.id in keys
    }
    _add_new_records(ctx, diff, usable.values(), finished_at)
    return diff


def diff_split(ctx: Context, parent: Item, records: Mapping[str, Record]) -> SourceDiff:
    """Work out which of the items that were split off `parent` have changed or vanished."""
    diff, items = SourceDiff(), ctx.store.items.known(parent.playbook, parent.pipeline, parent.id)
    _add_changes(diff, items, {item.id: item.key for item in items if item.key in records}, records, complete=True)
    return diff


def _add_changes(
    diff: SourceDiff,
    items: Sequence[KnownItem],
    keys: Mapping[str, str],
    records: Mapping[str, Record],
    *,
    complete: bool,
) -> None:
    """Add the items whose records changed or vanished. Of a record that returned by `again`, the newest item counts."""
    newest = {(keys.get(item.id) or (item.key, item.subject_id), item.platform, item.occasion): item for item in items}
    for item in (item for item in newest.values() if item.status not in SENT):
        record = records[keys[item.id]] if item.id in keys else None
        is_changed = record and (item.missing_since or item.source_digest != digest(record.values))
        is_missing = not record and complete and item.status != "rejected"
        if (is_changed or is_missing) and item.status in SENDING:
            diff.in_flight.append(item.id)
        elif record and is_changed:
            diff.changed.append((item.id, record))
        elif is_missing:
            diff.missing.append(item.id)


def _add_new_records(
    ctx: Context,
    diff: SourceDiff,
    records: Collection[Record],
    finished_at: Mapping[tuple[str, str | None], str | None],
) -> None:
    """Add the records that lack an item on some platform, and after them those that `again` lets return."""
    pipeline, platforms, now = ctx.pipeline, enabled_platforms(ctx), ctx.now()
    skipped = _skipped_keys(ctx)
    again = pipeline.settings.again if pipeline.flow.repeats_records else None
    returning = list[tuple[datetime, Record, list[str | None]]]()
    # An item that is finished after this reading returns no sooner than this.
    next_return = now + max(again or _SECOND, _SECOND)
    for record in records:
        fresh = [name for name in platforms if (record.key, name) not in finished_at and record.key not in skipped]
        returns = {
            name: datetime.fromisoformat(end) + again
            for name in platforms
            if again is not None and (end := finished_at.get((record.key, name)))
        }
        due = [name for name, moment in returns.items() if moment <= now]
        next_return = min([next_return, *(moment for moment in returns.values() if moment > now)])
        if fresh:
            diff.new.append((record, fresh + due))
        elif due:
            returning.append((min(returns.values()), record, due))
    if pipeline.settings.order == "random":
        random.shuffle(diff.new)
    diff.new += [(record, due) for _, record, due in sorted(returning, key=lambda entry: entry[0])]
    diff.next_return = None if again is None else next_return


def _skipped_keys(ctx: Context) -> set[str]:
    skipped = (ctx.store.memos.get(SKIPPED_KEYS, memo_key(ctx)) or {}).get(ctx.pipeline.source.identity(), ())
    return set(skipped) - {key for key, edit in edits_of(ctx).items() if edit.added_at} if skipped else set()


def _events(ctx: Context, records: Mapping[str, Record], problems: list[str]) -> dict[str, Event]:
    """Return when each record's event takes place, if the pipeline has a series and the date can be read."""
    series, headings, events = ctx.pipeline.settings.series, ctx.pipeline.source.headings(), dict[str, Event]()
    if not series:
        return events
    for key, record in records.items():
        try:
            events[key] = series.event(Columns(record.values, headings=headings), ctx.zone)
        except ItemError as error:
            problems.append(_left_out(key, error))
    return events


def _left_out(key: str, error: ItemError) -> Message:
    return Message("core.record_left_out", "The record '{key}' is left out. {error}", key=key, error=error.message)


def _without_secrets(records: Sequence[Record]) -> Iterator[Record]:
    for record in records:
        if full_urls([record.key, record.values]):
            yield replace(
                record,
                key=hide(record.key),
                values=hide(record.values),
                problem=record.problem and map_text(record.problem, hide),
            )
        else:
            yield record


def _usable_records(ctx: Context, records: Iterable[Record], problems: list[str]) -> tuple[dict[str, Record], set[str]]:
    """Return the records that meet `where`, and the keys of the faulty ones."""
    where = ctx.pipeline.source.where
    variables = {"now": ctx.now().astimezone(ctx.zone), LOCALE: DateLocale(ctx.playbook.settings.language, ctx.zone)}
    usable, unusable = dict[str, Record](), set[str]()
    headings, too_costly = ctx.pipeline.source.headings(), 0
    for record in records:
        problem = record.problem
        if too_costly >= _MAX_COSTLY_CONDITIONS:
            unusable.add(record.key)
            continue
        try:
            source = Columns(record.values, headings=headings) if where else None
            if not problem and (not where or templating.holds(where, {"source": source, **variables})):
                usable[record.key] = record
        except ItemError as error:
            problem = _left_out(record.key, error)
            too_costly += isinstance(error, TemplateTooCostly)
            if too_costly == _MAX_COSTLY_CONDITIONS:
                problem = join_messages(
                    [problem, Message("core.later_records_left_out", "The records after it are left out too.")]
                )
        if problem:
            problems.append(problem)
            unusable.add(record.key)
    return usable, unusable
