"""Lets the locators learn from a person: from a corrected value, and from a decision between them and the model."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from engine.base.files import digest
from engine.core.context import Context
from engine.kinds import Item
from engine.mapping.crawled_page import page_of
from engine.mapping.field_state import CONFIRMED, CORRECTED_VALUES, FieldValue, Located, field_states
from engine.mapping.fields import Field
from engine.mapping.learning.page import PageInLayout
from engine.mapping.learning.state import Learning
from engine.mapping.learning.tables import LocatedValues, LocatorSets
from engine.mapping.merging.disagreement import is_from_other_page


class Verdict(NamedTuple):
    value: FieldValue
    is_typed: bool
    located: Located | None
    """What the locators had to do with the value that the person judged."""


def new_verdicts(item: Item, names: Collection[str]) -> dict[str, Verdict]:
    """Return what people have decided about the present page's values, and the locators have not yet learnt."""
    if not CORRECTED_VALUES.is_in(item.data) and not CONFIRMED.is_in(item.data):
        return {}
    verdicts, known = {}, item.state.get(Learning).verdicts
    for name, state in field_states(item.data).items():
        extracted, correction = state.extracted, state.correction
        # To refuse a change, or to prefer another page's value, says nothing about where this page has the value.
        if correction and is_from_other_page(item, name, correction.value):
            continue
        if correction and correction.edition == extracted.edition and not correction.is_refusal:
            verdicts[name] = Verdict(correction.value, True, extracted.located)
        elif not correction and state.is_confirmed and extracted.located and extracted.located.disputed:
            verdicts[name] = Verdict(extracted.value, False, extracted.located)
    return {name: one for name, one in verdicts.items() if name in names and known.get(name) != digest([one.value])}


async def learn_from_people(
    item: Item, verdicts: Mapping[str, Verdict], fields: Mapping[str, Field], questions: Mapping[str, str], ctx: Context
) -> dict[str, str]:
    """Learn from an item's verdicts, and return the digests by which they are known from now on."""
    if (crawled := page_of(item.data)) and (page := await PageInLayout.of(crawled, questions, ctx)):
        values = LocatedValues(ctx.store.db)
        for name, (value, is_typed, located) in verdicts.items():
            with LocatorSets(ctx.store.db).editing(page.locator_set(name).id) as locator_set:
                values.mark(item.id, name, "replaced")
                retires = locator_set.correct(value, page.reader(name, fields[name]), item.id if is_typed else None)
                if retires:
                    values.recall_unaudited(locator_set, with_margin=False)
                if located and located.locator_set == locator_set.id and (retires or not is_typed):
                    values.recall(locator_set, _batches_around(located))
    return {name: digest([verdict.value]) for name, verdict in verdicts.items()}


def _batches_around(located: Located) -> list[int]:
    """An audit may have vouched for the value that a person has overruled. It says little about those beside it."""
    if located.disputed_in:
        return [located.disputed_in, located.disputed_in + 1]
    return [located.batch] if located.batch else []
