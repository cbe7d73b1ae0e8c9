"""What lists call a profile's item, and the words by which a search finds it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from engine.core.context import Context
from engine.core.flow import ItemChange
from engine.core.item import Caption
from engine.kinds import Item
from engine.mapping.field_state import EXTRACTED, TITLE_FIELDS
from engine.mapping.fields import fields_of, lists_of
from engine.mapping.resolved_field import ResolvedField, as_list, resolve_fields
from engine.store.listing import Listing
from engine.text.search_terms import entity_term, searchable, without_accents, words_in


def with_caption(ctx: Context, change: ItemChange) -> Item:
    """Return the item with its present title, and index its values. Call this in the transaction that stores it.

    An item that is on its way from step to step is left as it is, so that the work is done once and not at each step.
    """
    item = change.after
    if item.in_work or item.state.get(Caption).revision == item.revision or not EXTRACTED.is_in(item.data):
        return item
    fields = resolve_fields(item.data)
    titles = (fields[name].value for name in TITLE_FIELDS if name in fields and fields[name].type == "text")
    caption = Caption(next(filter(None, titles), ""), item.revision)
    item = replace(item, state=item.state.with_parts([caption]))
    entities = [id for resolved in fields.values() for id in resolved.entities]
    words = searchable([*_texts(fields), *map(entity_term, entities)])
    Listing(ctx.store.db, item.playbook).describe(item, words, entities)
    return item


def _texts(fields: Mapping[str, ResolvedField]) -> Iterator[str]:
    for resolved in fields.values():
        for value in (resolved.value, *resolved.translations.values()):
            if value is not None and not isinstance(value, bool):
                yield from map(str, as_list(value))


@dataclass
class _Synonyms:
    stamp: object = None
    terms: dict[str, set[str]] = field(default_factory=dict)


def synonyms(ctx: Context) -> Mapping[str, set[str]]:
    """Return, for each word of a linked entity's names or a choice's labels, what the index has in its place."""
    lists = {type: one for name in ctx.playbook.pipelines for type, one in lists_of(ctx, name).items()}.values()
    linked = Listing(ctx.store.db, ctx.playbook.name).linked_entities()
    stamp = ctx.playbook.digest, len(linked), [one.stamp(ctx.store) for one in lists]
    cached = ctx.services.shared((_Synonyms, ctx.playbook.name), _Synonyms)
    if cached.stamp != stamp:
        names = [
            (entity_term(id), " ".join([entity.name, *entity.aliases]))
            for one in lists
            for entity in one.all(ctx.store)
            for id in linked.intersection((entity.id, *entity.former_ids))
        ]
        names += [
            (searchable([choice]), " ".join(labels.values()))
            for name in ctx.playbook.pipelines
            for declared in fields_of(ctx, name).values()
            for choice, labels in declared.choice_labels.items()
        ]
        cached.stamp, cached.terms = stamp, {}
        for term, text in names:
            for word in words_in(text):
                cached.terms.setdefault(without_accents(word), set()).add(term)
    return cached.terms
