"""What the steps and people have recorded about a profile's fields, and how that is stored in an item's data.

The data has one layer for each step and each kind of decision, so that one can be redone without the others. Only this
module knows their keys and their JSON form. That form is public through `engine show --json`, and the fingerprints of
approvals rest on it, so its keys must not change. `resolved_field` combines the layers into the value that counts.

An extracted value's `edition` changes when the page's own value does. A person's decision names the edition that they
saw, and is therefore outdated once the page changes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeAlias, TypeVar

from engine.core import messages
from engine.core.messages import Message, join_messages

if TYPE_CHECKING:  # The process that checks pages imports this module, and should do without pydantic.
    from engine.core.item import Values

TITLE_FIELDS = ("title", "titel", "name")
"""The names of the fields that give a profile its title."""
FieldValue: TypeAlias = Any
"""A string, number, boolean or list of strings, as the field's type in the playbook says. None is no value."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence of a composed text, or an entry of a composed list, with the passages that support it."""

    text: str
    quotes: list[str]
    """In the page's own wording."""
    doubt: Message | None = None

    @property
    def reason(self) -> Message:
        """The doubt for a reader who does not see the sentence beside it."""
        return join_messages([f'"{self.text}"', self.doubt], ": ")

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**_with_doubt(stored))

    def to_json(self) -> Values:
        return _without_none(text=self.text, quotes=self.quotes, doubt=_message_json(self.doubt))


@dataclass(frozen=True, slots=True)
class Located:
    """What the learnt locators of a page's layout had to do with a value."""

    locator_set: int
    locators: list[str]
    """The ids of those that gave the value, or that agree with the model about it."""
    batch: int | None = None
    """Between which two audits they gave it. It is None if the model gave the value."""
    disputed: bool = False
    """The locators gave another value than the model."""
    disputed_in: int | None = None
    """The batch that is in question if a person takes the model's side."""

    def to_json(self) -> Values:
        marks = _without_none(batch=self.batch, disputed=self.disputed or None, disputed_in=self.disputed_in)
        return {"locator_set": self.locator_set, "locators": self.locators, **marks}


@dataclass(slots=True)
class ExtractedValue:
    """What `extract` found for a field."""

    type: str
    edition: str
    basis: str
    """A digest of the page, the field's options, the prompt and the model."""
    given: str
    """A digest of the values of the fields that it needs."""
    question: str
    value: FieldValue = None
    """It is set only if the page has evidence for it."""
    quote: str | None = None
    url: str | None = None
    suggestion: FieldValue = None
    """An answer that lacks evidence."""
    problem: Message | None = None
    """What is wrong with the answer."""
    doubt: Message | None = None
    """Why the field's options call for a person, although the answer may be sound."""
    failed: int = 0
    """How many replies in a row were unusable."""
    unasked: bool = False
    """The question mentions a field that has no value, so it was not asked."""
    needs: list[str] | None = None
    sentences: Sequence[Sentence] = ()
    """The parts of a composed text or list."""
    context_doubts: list[Message] | None = None
    """What spoke against the value when it was read, such as its place on the page. They do not change its edition."""
    extractor: str | None = None
    """The name of the extractor that gave the value, unless that was the model."""
    located: Located | None = None
    scanned: bool = False
    """Its quote was read from a scanned page by text recognition."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        # Every field of every profile is read here, and passing the entries by position is faster than by keyword.
        get = stored.get
        return cls(
            stored["type"],
            stored["edition"],
            stored["basis"],
            stored["given"],
            stored["question"],
            get("value"),
            get("quote"),
            get("url"),
            get("suggestion"),
            messages.from_json(problem) if (problem := get("problem")) else None,
            messages.from_json(doubt) if (doubt := get("doubt")) else None,
            get("failed", 0),
            get("unasked", False),
            get("needs"),
            [*map(Sentence.from_json, sentences)] if (sentences := get("sentences")) else (),
            [*map(messages.from_json, doubts)] if (doubts := get("context_doubts")) else None,
            get("extractor"),
            Located(**located) if (located := get("located")) else None,
            get("scanned", False),
        )

    def to_json(self) -> Values:
        return _without_none(
            value=self.value,
            quote=self.quote,
            url=self.url,
            suggestion=self.suggestion,
            problem=_message_json(self.problem),
            failed=self.failed or None,
            basis=self.basis,
            given=self.given,
            question=self.question,
            type=self.type,
            unasked=self.unasked or None,
            edition=self.edition,
            doubt=_message_json(self.doubt),
            needs=self.needs,
            sentences=[sentence.to_json() for sentence in self.sentences] or None,
            context_doubts=[*map(messages.to_json, self.context_doubts or ())] or None,
            extractor=self.extractor,
            located=self.located and self.located.to_json(),
            scanned=self.scanned or None,
        )


@dataclass(slots=True)
class Verdict:
    """How the model judged a value in `validate`."""

    of: FieldValue
    """The value that was judged."""
    inputs: str
    """A digest of the question, the value, the quote, the prompt and the model."""
    score: float | None = None
    quality: str | None = None
    reason: str | None = None
    failed: int = 0
    doubt: Message | None = None
    sentences: list[Self] = field(default_factory=list)
    """For a composed text of several sentences, how each was judged against its own quotes."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        if sentences := stored.get("sentences"):
            stored = {**stored, "sentences": [*map(cls.from_json, sentences)]}
        return cls(**_with_doubt(stored))

    def to_json(self) -> Values:
        result = _without_none(
            score=self.score,
            quality=self.quality,
            reason=self.reason,
            failed=self.failed or None,
            sentences=[verdict.to_json() for verdict in self.sentences] or None,
        )
        return {"of": self.of, "inputs": self.inputs, **result, "doubt": _message_json(self.doubt)}


@dataclass(slots=True)
class Pick:
    """The candidate that the model chose for a name."""

    inputs: str
    """A digest of the name, the candidates, the prompt and the model."""
    id: str | None = None
    confidence: float | None = None
    failed: int = 0

    def to_json(self) -> Values:
        if self.failed:
            return {"inputs": self.inputs, "failed": self.failed}
        return {"inputs": self.inputs, "id": self.id, **_without_none(confidence=self.confidence)}


@dataclass(slots=True)
class Link:
    """The entity to which `normalize` linked one name in a value."""

    id: str | None
    pick: Pick | None = None
    candidates: Mapping[str, str] | None = None
    """The names of the shortlist by id, if the name was not a known one."""
    doubt: Message | None = None
    unread: bool = False
    """No earlier approval covers this link, so a person has to see it."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        pick = Pick(**stored["pick"]) if stored.get("pick") else None
        return cls(**{**_with_doubt(stored), "pick": pick})

    def to_json(self) -> Values:
        shortlist = {"pick": self.pick and self.pick.to_json(), "candidates": self.candidates}
        marks = _without_none(doubt=_message_json(self.doubt), unread=self.unread or None)
        return {"id": self.id, **(shortlist if self.candidates else {}), **marks}


@dataclass(slots=True)
class Translation:
    """The model's translation of a value into one language. It has either a value or a doubt."""

    of: FieldValue
    """The value that was translated."""
    inputs: str
    """A digest of the value, the glossary, the prompt and the model."""
    value: FieldValue = None
    failed: int = 0
    doubt: Message | None = None
    unread: bool = False
    """No earlier approval covers this translation, so a person has to see it."""
    suggestion: FieldValue = None
    """The translation that is in doubt."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**_with_doubt(stored))

    def to_json(self) -> Values:
        return _without_none(
            of=self.of,
            inputs=self.inputs,
            value=self.value,
            failed=self.failed or None,
            doubt=_message_json(self.doubt),
            unread=self.unread or None,
            suggestion=self.suggestion,
        )


@dataclass(slots=True)
class CorrectedValue:
    """The value that a person typed, or the published one that they kept when they refused a change."""

    value: FieldValue
    type: str
    edition: str
    is_refusal: bool = False
    """It holds only for this edition, which is the refused one."""
    quote: str | None = None
    url: str | None = None
    """With `quote`, the evidence that a kept value was published with."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**stored)

    def to_json(self) -> Values:
        refusal = _without_none(is_refusal=self.is_refusal or None, quote=self.quote, url=self.url)
        return {"value": self.value, "type": self.type, "edition": self.edition, **refusal}


@dataclass(slots=True)
class CorrectedLink:
    """The entity that a person chose for a name. The id is None if they chose no link."""

    id: str | None
    taught: bool = False
    """An approval has passed the choice on to the entity list."""
    replaces: str | None = None
    """The id that the list learnt from this profile earlier, and that this choice may therefore overwrite."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**stored)

    def to_json(self) -> Values:
        return {"id": self.id, **_without_none(taught=self.taught or None, replaces=self.replaces)}


@dataclass(slots=True)
class CorrectedTranslation:
    """The translation that a person typed. The value is None if they left it empty."""

    value: FieldValue
    edition: str
    of: FieldValue = None
    """The value that it translates. Only an approval sets this, because a person may correct both at once."""

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**stored)

    def to_json(self) -> Values:
        return {"value": self.value, **_without_none(of=self.of), "edition": self.edition}


@dataclass(slots=True)
class ConfirmedValue:
    """The value as a person approved it."""

    value: FieldValue
    quote: str | None
    url: str | None
    edition: str

    @classmethod
    def from_json(cls, stored: Values) -> Self:
        return cls(**stored)

    def to_json(self) -> Values:
        return {"value": self.value, "quote": self.quote, "url": self.url, "edition": self.edition}


class _Serializable(Protocol):
    @classmethod
    def from_json(cls, stored: Values) -> Self: ...

    def to_json(self) -> Values: ...


T = TypeVar("T")
S = TypeVar("S", bound=_Serializable)


@dataclass(frozen=True)
class Layer(Generic[T]):
    """One key of an item's data, which holds an entry for each field."""

    key: str
    decode: Callable[[Values], T]
    encode: Callable[[T], Values]

    def is_in(self, data: Values) -> bool:
        """Return True if the layer has ever been written, even if it is empty now."""
        return self.key in data

    def read(self, data: Values) -> dict[str, T]:
        """Return the entries by field name. They are copies, which the caller may change."""
        stored = data.get(self.key)
        return {name: self.decode(entry) for name, entry in stored.items()} if stored else {}

    def get(self, data: Values, name: str) -> T | None:
        entry = (data.get(self.key) or {}).get(name)
        return None if entry is None else self.decode(entry)

    def write(self, data: Values, entries: Mapping[str, T]) -> dict[str, Values | None]:
        """Return the change to `data` that replaces the layer by these entries.

        An entry that means the same as the stored one keeps its stored form. A doubt that was stored as plain text
        equals the message with that English text, and so causes no new revision.
        """
        stored = data.get(self.key) or {}
        encoded = {
            name: stored[name] if name in stored and self.decode(stored[name]) == entry else self.encode(entry)
            for name, entry in entries.items()
        }
        return {self.key: encoded or None}


def _layer(key: str, kind: type[S]) -> Layer[S]:
    return Layer(key, kind.from_json, lambda entry: entry.to_json())


def _nested_layer(key: str, kind: type[S]) -> Layer[dict[str, S]]:
    """Return a layer that has several entries for a field: one for each name, or one for each language."""
    return Layer(
        key,
        lambda stored: {inner: kind.from_json(entry) for inner, entry in stored.items()},
        lambda entries: {inner: entry.to_json() for inner, entry in entries.items()},
    )


EXTRACTED = _layer("raw", ExtractedValue)
VERDICTS = _layer("validated", Verdict)
LINKS = _nested_layer("linked", Link)
TRANSLATIONS = _nested_layer("translated", Translation)
CORRECTED_VALUES = _layer("corrected", CorrectedValue)
CORRECTED_LINKS = _nested_layer("corrected_links", CorrectedLink)
CORRECTED_TRANSLATIONS = _nested_layer("corrected_translations", CorrectedTranslation)
CONFIRMED = _layer("confirmed", ConfirmedValue)


@dataclass(slots=True)
class FieldState:
    """Everything that is recorded about one extracted field."""

    extracted: ExtractedValue
    verdict: Verdict | None
    links: dict[str, Link]
    """By the name that is linked."""
    translations: dict[str, Translation]
    """By language."""
    corrected_value: CorrectedValue | None
    corrected_links: dict[str, CorrectedLink]
    corrected_translations: dict[str, CorrectedTranslation]
    confirmed: ConfirmedValue | None

    @property
    def correction(self) -> CorrectedValue | None:
        """What a person typed, unless the playbook has since given the field another type."""
        corrected = self.corrected_value
        if not corrected or (corrected.is_refusal and corrected.edition != self.extracted.edition):
            return None
        return corrected if corrected.type == self.extracted.type else None

    @property
    def refusal(self) -> CorrectedValue | None:
        """The correction, if it keeps the published value in place of the page's present one."""
        correction = self.correction
        return correction if correction and correction.is_refusal else None

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has approved the field since the page's own value last changed."""
        return self.confirmed is not None and self.confirmed.edition == self.extracted.edition

    @property
    def current_links(self) -> dict[str, Link]:
        """The links by name, where a person's choice replaces the step's."""
        return self.links | {text: Link(choice.id) for text, choice in self.corrected_links.items()}


def field_states(data: Values, extracted: Mapping[str, ExtractedValue] | None = None) -> dict[str, FieldState]:
    """Return the state of each extracted field, in the playbook's order. `extracted` replaces the stored values."""
    verdicts, links, translations = VERDICTS.read(data), LINKS.read(data), TRANSLATIONS.read(data)
    corrected_values, corrected_links = CORRECTED_VALUES.read(data), CORRECTED_LINKS.read(data)
    corrected_translations, confirmed = CORRECTED_TRANSLATIONS.read(data), CONFIRMED.read(data)
    return {
        name: FieldState(
            value,
            verdicts.get(name),
            links.get(name, {}),
            translations.get(name, {}),
            corrected_values.get(name),
            corrected_links.get(name, {}),
            corrected_translations.get(name, {}),
            confirmed.get(name),
        )
        for name, value in (EXTRACTED.read(data) if extracted is None else extracted).items()
    }


def _without_none(**entries: object) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value is not None}


def _message_json(message: Message | None) -> messages.StoredMessage | None:
    return None if message is None else messages.to_json(message)


def _with_doubt(stored: Values) -> Values:
    return {**stored, "doubt": messages.from_json(stored["doubt"])} if stored.get("doubt") else stored
