"""Builds the public profiles from each item's last revision that passed every step, leaving out what is in doubt."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from engine.base.errors import ItemError
from engine.base.files import digest
from engine.core.context import Context
from engine.kinds import Item
from engine.mapping.authorship import is_composed, is_machine_translated
from engine.mapping.choice_labels import translations_of
from engine.mapping.crawled_page import page_of
from engine.mapping.entities import CurrentList
from engine.mapping.entities.current_links import current_lists, update_links
from engine.mapping.field_state import TITLE_FIELDS
from engine.mapping.fields import Field, fields_of, lists_of
from engine.mapping.learning.state import Learning
from engine.mapping.merging.combination import members_of, shows, suppliers
from engine.mapping.merging.groups import Group, Merges
from engine.mapping.page_loss import PageLoss
from engine.mapping.profile import Entity, FormerId, Profile, ProfilePage, Value
from engine.mapping.profile_stamps import item_stamps
from engine.mapping.resolved_field import ResolvedField, resolve_fields
from engine.mapping.state import PageCheck


def profiles(ctx: Context, pipeline_name: str, ids: Sequence[str] | None = None) -> Iterator[Profile]:
    """Yield all profiles, or those with these ids, in the order in which their records were taken.

    A list page, or a page with nothing to show, is not a profile. Merged items make one, under the first's id.
    """
    language, fields = ctx.playbook.settings.language, fields_of(ctx, pipeline_name)
    labels = {name: field.labels(name, language) for name, field in fields.items()}
    lists = current_lists(ctx, pipeline_name)

    def of_item(item: Item) -> Profile | None:
        return _profile(ctx, item, fields, labels, lists)

    merges = Merges(ctx.store.db)
    groups = merges.groups(ctx.playbook.name, pipeline_name) if ids is None else {}
    for item in ctx.store.items.live(ctx.playbook.name, pipeline_name, ids):
        group = groups.get(item.id) if ids is None else merges.group_of(item.id)
        if profile := _merged_profile(ctx, item, group, of_item) if group and group.merges else of_item(item):
            yield profile


def shown_id(ctx: Context, item_id: str) -> str | None:
    """Return the id of the published profile to which an item belongs. It is another if the item was merged."""
    group = Merges(ctx.store.db).group_of(item_id)
    sql = "SELECT 1 FROM items WHERE id = ? AND playbook = ? AND live_revision IS NOT NULL"
    live = [one for one in group.ids if ctx.store.db.value(sql, [one, ctx.playbook.name])]
    return next((one for one in live if shows(group, one, live)), None)


def _merged_profile(
    ctx: Context, item: Item, group: Group, of_item: Callable[[Item], Profile | None]
) -> Profile | None:
    """Return the group's profile if it has this item's id."""
    if shown_id(ctx, item.id) != item.id:
        return None
    members = members_of(ctx, item.pipeline, group)
    own = {member.item.id: profile for member in members if (profile := of_item(member.item))}
    shown = [own[member.item.id] for member in members if member.is_shown and member.item.id in own]
    if not shown:
        return None
    by_field, first = suppliers(members), members[0].values
    supplied = {
        value.name: replace(value, url=value.url or (None if value.corrected else profile.url))
        for item_id, profile in own.items()
        for value in profile.values
        if value.name in by_field and by_field[value.name].item.id == item_id
    }
    resolved = {name: by_field[name].values[name] for name in supplied}
    is_own = resolved.keys() == first.keys() and all(by_field[name] is members[0] for name in supplied)
    titled = next((own[by_field[name].item.id] for name in TITLE_FIELDS if name in supplied), shown[0])
    return replace(
        shown[0],
        id=item.id,
        key=item.key,
        titles=titled.titles,
        pages=list({page.url: page for profile in shown for page in profile.pages}.values()),
        values=[supplied[name] for name in fields_of(ctx, item.pipeline) if name in supplied],
        texts=shown[0].texts if is_own else _merged_texts(ctx.about(item), resolved, shown[0].texts),
        checked_at=min(profile.checked_at for profile in shown),
        former_ids=[
            FormerId(other, key, item.pipeline)
            for other, key in Merges(ctx.store.db).keys_of(group).items()
            if other != item.id
        ],
    )


def _merged_texts(ctx: Context, resolved: Mapping[str, ResolvedField], own: Mapping[str, str]) -> Mapping[str, str]:
    """Return the texts with the values of all pages. If the template fails on those, the first page's texts stay."""
    from engine.mapping.steps.render import Render  # That step's module imports this one.

    try:
        return ctx.steps_of(Render)[-1][1].texts(resolved, ctx) if own and ctx.steps_of(Render) else own
    except ItemError:
        return own


def profile_of(ctx: Context, item: Item) -> Profile | None:
    """Return the profile that this item's data gives by itself, without linked entities."""
    language, fields = ctx.playbook.settings.language, fields_of(ctx, item.pipeline)
    labels = {name: field.labels(name, language) for name, field in fields.items()}
    return _profile(ctx, item, fields, labels, {})


def _profile(
    ctx: Context,
    item: Item,
    fields: Mapping[str, Field],
    labels: Mapping[str, Mapping[str, str]],
    lists: Mapping[str, CurrentList],
) -> Profile | None:
    found = resolve_fields(item.data)
    update_links(found, lists)
    wrong = item.state.get(Learning).wrong_in(item)
    sure = {name: found[name] for name in fields if name in found and found[name].sure is not None}
    sure = {name: resolved for name, resolved in sure.items() if name not in wrong}
    values = [
        _value(
            name,
            resolved,
            fields[name],
            labels[name],
            [*filter(None, map(lists[name].get, dict.fromkeys(resolved.entities)))] if name in lists else [],
        )
        for name, resolved in sure.items()
    ]
    texts = {} if wrong else item.data.get("texts") or {}
    if values or (texts and not fields):
        pages = _pages(item)
        titles = titles_of(item, sure, ctx.playbook.settings.language)
        return Profile(item.id, item.key, item.pipeline, titles, pages, values, texts, checked_at(ctx, item))
    return None


def stamp(ctx: Context, pipeline_names: Iterable[str]) -> str:
    """Return a digest that changes whenever the profiles of these pipelines do."""
    return digest(
        [
            ctx.playbook.settings.language,
            *(
                [
                    ctx.playbook.pipelines[name].digest,
                    item_stamps(ctx, name),
                    [entities.stamp(ctx.store) for entities in lists_of(ctx, name).values()],
                    *filter(None, [Merges(ctx.store.db).stamp(ctx.playbook.name, name)]),
                ]
                for name in pipeline_names
            ),
        ]
    )


def _value(
    name: str, resolved: ResolvedField, field: Field, labels: Mapping[str, str], entities: list[Entity]
) -> Value:
    linked: Sequence[str] = ()
    if entities:
        ids = {entity.id for entity in entities}
        linked = [entry for entry, id in resolved.linked.items() if id in ids]
    translations = translations_of(resolved, field)
    return Value(
        name,
        resolved.type,
        labels,
        resolved.value,
        translations,
        resolved.quote,
        resolved.url,
        entities,
        resolved.corrected,
        linked,
        composed=is_composed(resolved, field),
        machine_translated=[code for code in translations if is_machine_translated(resolved, field, code)],
        scanned=resolved.scanned,
    )


def _pages(item: Item) -> list[ProfilePage]:
    if (page := page_of(item.data)) and page["url"]:
        return [ProfilePage(part["url"], part["title"], item.id) for part in page["parts"]]
    return [ProfilePage(item.source_url, None, item.id)] if item.source_url else []


def titles_of(item: Item, sure: Mapping[str, ResolvedField], language: str) -> dict[str, str]:
    for name in TITLE_FIELDS:
        if name in sure and sure[name].type == "text":
            return {language: sure[name].value, **sure[name].translations}
    page = page_of(item.data)
    own = next(filter(None, map(item.source.get, TITLE_FIELDS)), None)
    return {language: str(own or (page and page["title"]) or item.key)}


def checked_at(ctx: Context, item: Item) -> datetime:
    """Return when the published values were made, or last found on the page. `item` has the published data."""
    if loss := PageLoss.of(item.data):
        return datetime.fromisoformat(loss.last_good_at)
    made_at = ctx.store.items.revised_at(item.id, item.live_revision or 0) or item.created_at
    found_at = item.state.get(PageCheck).confirmed_at
    return max(made_at, found_at) if found_at else made_at
