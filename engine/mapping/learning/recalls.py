"""Decides which earlier values are asked again when the model contradicts the locators.

Later pages say nothing about the values before them. So a mismatch that proves nothing is followed by a probe: the last
value before it is asked again, and then the one before that, until one is right or a recall is called for.
Call these functions while the set is being edited.
"""

from engine.mapping.field_state import Located
from engine.mapping.learning.locator_set import LocatorSet
from engine.mapping.learning.tables import LocatedValues

_SHARE_OF_MODEL_ERRORS = 0.25
"""If no more of a recalled batch than this differs from the model, the model may be the one that is wrong."""
_WRONG_PROBES_TO_RECALL = 3
"""A model that errs seldom does so on this many pages in a row."""


def begin_probing(values: LocatedValues, locator_set: LocatorSet, audited_batch: int | None) -> None:
    """Probe the batch that the page's audit has ended, or else end the present batch and probe that."""
    if audited_batch:
        values.probe(locator_set, audited_batch)
    elif values.count_in_batch(locator_set.id, locator_set.batch):
        values.probe(locator_set, locator_set.end_batch())


def widen(values: LocatedValues, locator_set: LocatorSet, wrong: Located, *, is_proof: bool) -> None:
    """Have the values around a wrong one asked again, as far as it is clear that the model is not to blame."""
    batch = wrong.batch or 0
    if is_proof:
        have_given_more = any(record.is_in_use for record in locator_set.with_ids(wrong.locators))
        locator_set.retire(wrong.locators)
        if have_given_more:
            values.recall_unaudited(locator_set, with_margin=False)
    if batch in locator_set.recalled:
        if is_proof or values.share_wrong(locator_set.id, batch) > _SHARE_OF_MODEL_ERRORS:
            values.recall_before(locator_set, batch)
    elif is_proof or values.count_wrong(locator_set.id, batch) >= _WRONG_PROBES_TO_RECALL:
        values.recall_unaudited(locator_set, with_margin=True, including=batch)
    else:
        values.probe(locator_set, batch)
