"""What an `extract` step with `learn: true` does before and after it reads an item's fields."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

from engine.core.messages import Message
from engine.kinds import Item, Rewind
from engine.mapping.asking import Asker
from engine.mapping.field_state import CORRECTED_VALUES, EXTRACTED, ExtractedValue
from engine.mapping.fields import Field
from engine.mapping.learning.corrections import learn_from_people, new_verdicts
from engine.mapping.learning.page import questions_of
from engine.mapping.learning.state import Learning
from engine.mapping.learning.tables import LocatorSets


class Learner:
    def __init__(self, fields: Mapping[str, Field], asker: Asker) -> None:
        self._fields, self._asker, self._ctx = fields, asker, asker.ctx
        self._copied = [name for name, field in fields.items() if field.is_copied]
        self._verdicts: Mapping[str, str] = {}

    @cached_property
    def questions(self) -> Mapping[str, str]:
        return questions_of(self._fields, self._asker)

    def has_work(self, item: Item) -> bool:
        """Return True if a finished item has to come back to the step. A correction has brought it there already."""
        has_verdict = any(not verdict.is_typed for verdict in new_verdicts(item, self._copied).values())
        return has_verdict or bool(self._to_ask_again(item))

    def rewind(self, item: Item) -> Rewind | None:
        """Send back an item that waits with values that have to be asked again, unless it is sent or edited."""
        assert self._ctx.stage
        is_settled = item.went_out or (item.review.text_edited and self._ctx.pipeline.flow.text_is_editable)
        if is_settled or not self._to_ask_again(item):
            return None
        reason = Message("learning.asked_again", "Values that were read without the model are checked by asking it.")
        return Rewind(self._ctx.stage.id, reason)

    async def prepare(self, item: Item) -> list[str]:
        """Learn from what people have decided about the item, and return the fields that have to be asked again."""
        if verdicts := new_verdicts(item, self._copied):
            self._verdicts = await learn_from_people(item, verdicts, self._fields, self.questions, self._ctx)
        return self._to_ask_again(item)

    def state_after(
        self, item: Item, asked_again: Collection[str], extracted: Mapping[str, ExtractedValue]
    ) -> Learning:
        """Return the item's state once it has been read. `item` still has the old values."""
        state = item.state.get(Learning)
        old = {name: one for name, one in EXTRACTED.read(item.data).items() if name in asked_again}
        batches = {name: (one.located.locator_set, one.located.batch or 0) for name, one in old.items() if one.located}
        state = replace(
            state, asked_again={**state.asked_again, **batches}, verdicts={**state.verdicts, **self._verdicts}
        )
        wrong = [name for name in old if name in extracted and extracted[name].value != old[name].value]
        if not wrong or item.live_revision is None:
            return state
        return replace(state, wrong_fields=(*state.wrong_in(item), *wrong), wrong_in_revision=item.live_revision)

    def _to_ask_again(self, item: Item) -> list[str]:
        """Return the fields whose values were recalled, or were chosen for a probe or an audit."""
        sets, done, due = LocatorSets(self._ctx.store.db), item.state.get(Learning).asked_again, []
        for name, extracted in EXTRACTED.read(item.data).items():
            located = extracted.located if name in self._copied else None
            if located and located.batch and done.get(name) != (located.locator_set, located.batch):
                locator_set = sets.get(located.locator_set)
                is_due = locator_set.has_taken_back(item.id, located.batch)
                is_due |= locator_set.closing_audit == (item.id, located.batch)
                # A post cannot be recalled, so it does not go out on the strength of an audit that is still to come.
                is_due |= bool(self._ctx.pipeline.outward) and not locator_set.vouches_for(located.batch)
                if is_due and not CORRECTED_VALUES.get(item.data, name):
                    due.append(name)
        return due
