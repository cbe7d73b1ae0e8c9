"""Decides which values are asked again when the model contradicts the locators.

Later audits say nothing about the values around a mismatch. So one that proves nothing is followed by two probes: the
nearest value on each side is asked again, and then the next, until one is right or a recall is called for.
Call these functions while the set is being edited.
"""

from engine.mapping.field_state import Located
from engine.mapping.learning.locator_set import LocatorSet, Probe
from engine.mapping.learning.tables import LocatedValues

_SHARE_OF_MODEL_ERRORS = 0.25
"""If no more of a recalled batch than this differs from the model, the model may be the one that is wrong."""
_WRONG_PROBES_TO_RECALL = 5
"""A model that errs seldom does so on this many pages in a row."""


def probe_around(values: LocatedValues, locator_set: LocatorSet, item_id: str, first_batch: int) -> None:
    """Follow up a mismatch, among the values from a batch on."""
    for is_forward in (False, True):
        _begin_probing(values, locator_set, item_id, first_batch, is_forward=is_forward)


def probe_before(values: LocatedValues, locator_set: LocatorSet, item_id: str, first_batch: int) -> None:
    """Follow up a page on which the locators found nothing. Such pages can be common, so a batch gets one probe."""
    if first_batch not in locator_set.questioned:
        _begin_probing(values, locator_set, item_id, first_batch, is_forward=False)


def go_on_probing(values: LocatedValues, locator_set: LocatorSet, probe: Probe, wrong: Located | None) -> None:
    """Follow up a probe that did not confirm its value. Without `wrong`, the model's answer had no evidence."""
    wrong_before = probe.wrong_before + bool(wrong)
    if wrong and wrong_before >= _WRONG_PROBES_TO_RECALL:
        locator_set.retire(wrong.locators)
        values.recall_unaudited(locator_set, with_margin=True, including=probe.batch)
        return
    neighbours = values.neighbours(locator_set.id, probe.item_id, probe.batch - 1, is_forward=probe.is_forward)
    if following := next((one for one in neighbours if one.stands), None):
        values.probe(locator_set, Probe(following.item_id, following.batch, probe.is_forward, wrong_before))


def widen(values: LocatedValues, locator_set: LocatorSet, wrong: Located, *, is_proof: bool) -> None:
    """Follow up a recalled value that was wrong, as far as it is clear that the model is not to blame."""
    batch = wrong.batch or 0
    if is_proof:
        have_given_more = any(record.is_in_use for record in locator_set.with_ids(wrong.locators))
        locator_set.retire(wrong.locators)
        if have_given_more:
            values.recall_unaudited(locator_set, with_margin=False)
    if is_proof or values.share_wrong(locator_set.id, batch) > _SHARE_OF_MODEL_ERRORS:
        values.recall_before(locator_set, batch)


def _begin_probing(
    values: LocatedValues, locator_set: LocatorSet, item_id: str, first_batch: int, *, is_forward: bool
) -> None:
    for neighbour in values.neighbours(locator_set.id, item_id, first_batch, is_forward=is_forward):
        if locator_set.probe_of(neighbour.item_id, neighbour.batch):
            return  # Several mismatches in a row share their probes.
        if neighbour.stands:
            locator_set.questioned.update(range(first_batch, locator_set.batch + 1))
            values.probe(locator_set, Probe(neighbour.item_id, neighbour.batch, is_forward))
            return
