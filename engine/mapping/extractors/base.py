"""What an extractor is given and what it returns, and the chain in which extractors are tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from engine.base.files import digest
from engine.core.messages import Message
from engine.mapping.field_state import FieldValue, Located, Sentence
from engine.mapping.fields import Field


@dataclass(frozen=True)
class FieldRequest:
    name: str
    field: Field
    question: str
    """The field's `ask`, filled in. It is empty if the field has none."""
    known: Mapping[str, FieldValue]
    """The values of the fields that it needs."""
    failures: int = 0
    """How many earlier replies in a row were unusable."""

    @cached_property
    def given(self) -> str:
        """The digest of `known`, which an `ExtractedValue` keeps."""
        return digest(self.known)[:12]


@dataclass(frozen=True)
class Found:
    """An extractor's result for one field. An empty one says that the page does not give the value."""

    value: FieldValue = None
    """It is set only if the page has evidence for it."""
    quote: str | None = None
    url: str | None = None
    suggestion: FieldValue = None
    problem: Message | None = None
    failed: bool = False
    """The reply was unusable, so the field is asked again when the step next runs."""
    sentences: Sequence[Sentence] = ()
    """The parts of a composed text or list."""
    context_doubts: Sequence[Message] = ()
    """What speaks against a value that has evidence, such as its place on the page."""
    extractor: str | None = None
    """The name of the extractor that gave it, unless that was the model."""
    located: Located | None = None

    @property
    def is_sure(self) -> bool:
        return self.value is not None and not self.problem and not self.context_doubts

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of several results for one field, the one with the highest rank counts."""
        return self.value is not None, self.is_sure, bool(self.problem), not self.failed


class Extractor(Protocol):
    def handles(self, field: Field) -> bool:
        """Return True if this extractor may find a value for the field."""

    async def extract(self, requests: Sequence[FieldRequest]) -> Mapping[str, Found]:
        """Return a result for each request, by the field's name. They come together so that work can be shared."""


async def run_chain(chain: Sequence[Extractor], requests: Sequence[FieldRequest]) -> dict[str, Found]:
    """Offer each field to the extractors in order, until one finds a sure value. Otherwise the best result counts."""
    results: dict[str, Found] = {}
    for extractor in chain:
        done = {name for name, found in results.items() if found.is_sure}
        if pending := [
            request for request in requests if request.name not in done and extractor.handles(request.field)
        ]:
            for name, found in (await extractor.extract(pending)).items():
                if name not in results or found.rank > results[name].rank:
                    results[name] = found
    return results
