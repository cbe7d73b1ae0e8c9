"""What has been learnt about one field in one layout: its locators, how each has fared, and which are trusted.

Values are given in numbered batches. An audit ends a batch, and a good audit vouches for it and for those before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from engine.base.files import digest
from engine.mapping.field_state import FieldValue
from engine.mapping.learning.comparing import are_same, is_part, length_of, marks_of, overlap
from engine.mapping.learning.locators import FieldReader, Locator, Reading
from engine.mapping.learning.places import KIND_ORDER, Kind

PAGES_TO_TRUST = 4
LONGEST_BATCH = 40
_FIRST_BATCH = 5
_CORRECTIONS_TO_TRUST, _PAGES_TO_RESUME, _MISSES_TO_RETIRE, _SILENCES_TO_DROP = 2, 2, 3, 6
_MAX_CANDIDATES, _MAX_EXCEPTIONS = 60, 20
_SHARE_OF_SLIPS = 0.02
_VISIBLE = {Kind.LABEL, Kind.NEIGHBOUR, Kind.STRUCTURE}
_NAMED = {Kind.LABEL, Kind.JSON_LD, Kind.META}
"""The kinds in which the page itself says what a value is."""


class Status(StrEnum):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    SUSPENDED = "suspended"
    """It has just been wrong. It gives no value, but another value from it still has the model asked."""
    RETIRED = "retired"
    """It has to be right on more pages than a candidate before it is used again."""


@dataclass
class TrackRecord:
    locator: Locator
    status: Status = Status.CANDIDATE
    pages: int = 0
    """On how many pages it gave the value of the model or of a person."""
    streak: int = 0
    """The same since it was last wrong."""
    misses: int = 0
    silences: int = 0
    """On how many pages in a row no locator of its kind found the value."""
    penalties: int = 0
    """Each triples the streak that it needs."""
    active_since: int = 0
    """The batch."""
    values: list[str] = field(default_factory=list)
    """Digests of its first two different values. A text that never changes may just be a part of the template."""
    corrected_in: list[str] = field(default_factory=list)
    """The first items in which it gives what a person typed."""
    is_overruled: bool = False
    """A person has replaced its value by one from another place."""
    validations: int = 0

    @property
    def is_in_use(self) -> bool:
        return self.status in (Status.ACTIVE, Status.SUSPENDED)

    @property
    def is_taught(self) -> bool:
        return len(self.corrected_in) >= _CORRECTIONS_TO_TRUST

    def count_hit(self, value: FieldValue, batch: int) -> None:
        self.pages, self.streak, self.silences = self.pages + 1, self.streak + 1, 0
        self.values = [*dict.fromkeys([*self.values, _mark(value)])][:2]
        if self.is_in_use:
            if self.streak >= _PAGES_TO_RESUME:
                self.status, self.misses = Status.ACTIVE, 0
            return
        is_confirmed = self.streak >= PAGES_TO_TRUST * 3**self.penalties or self.is_taught
        if is_confirmed and (len(self.values) > 1 or self.locator.place.kind in (Kind.LABEL, Kind.JSON_LD)):
            self.status, self.misses, self.active_since = Status.ACTIVE, 0, batch

    def count_miss(self, *, is_doubted: bool, is_stray: bool) -> None:
        """Count an answer that differs. A single one that a check doubts is probably the model's mistake.

        Stray answers, which look like such mistakes, keep a locator suspended but do not retire it. They come in
        clusters, since each has waited for the model's second look while the right ones were already counted.
        """
        self.streak, is_first = 0, not self.misses
        self.misses += is_first or not (is_stray and self.is_in_use)
        if self.is_in_use and not (is_first and is_doubted):
            self.status = Status.SUSPENDED
            if self.misses >= _MISSES_TO_RETIRE:
                self.retire()

    def count_silence(self) -> None:
        self.silences += 1
        if self.silences >= _SILENCES_TO_DROP and self.is_in_use:
            self.status, self.streak, self.corrected_in = Status.CANDIDATE, 0, []

    def retire(self, *, with_penalty: bool = True) -> None:
        # One change of the site shows on many pages, and counts once.
        self.penalties += with_penalty and self.status is not Status.RETIRED
        self.status, self.streak, self.validations, self.corrected_in = Status.RETIRED, 0, 0, []


class Obstacle(Enum):
    """Why the locators give no value on a page."""

    UNTRAINED = auto()
    ABSENT = auto()
    """They find nothing, and some pages of the layout are known to lack the value."""
    UNUSUAL = auto()
    """They agree on a value that is unlike those that were confirmed."""
    SURPRISE = auto()
    """They disagree, or do not find what they usually do. The layout may have changed."""


@dataclass(frozen=True)
class Location:
    """What the locators make of a page: a reading, or else an obstacle."""

    reading: Reading | None = None
    locators: Sequence[Locator] = ()
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Probe:
    """A value that is asked again to show whether those around a mismatch need a recall."""

    item_id: str
    batch: int
    is_forward: bool
    """It comes after the mismatch in the source's order, and so would the next probe."""
    wrong_before: int = 0
    """How many probes between it and the mismatch have differed from the model."""


@dataclass
class LocatorSet:
    id: int = 0
    records: list[TrackRecord] = field(default_factory=list)
    asked: int = 0
    """On how many pages it has been compared with the model."""
    slips: int = 0
    """In how many of these the model was probably wrong, since a check or the page's own label spoke against it."""
    marks: set[str] = field(default_factory=set)
    longest: int = 0
    """With `marks`, the form of the confirmed values."""
    exceptions: list[str] = field(default_factory=list)
    """Digests of the latest texts that stood in the value's place on a page without a value."""
    is_optional: bool = False
    batch: int = 1
    audited: int = 0
    """The last batch that needs no further audit."""
    audits: int = 0
    """How many were begun since the locators were last wrong."""
    recalled: set[int] = field(default_factory=set)
    """The batches whose values have to be asked again."""
    questioned: set[int] = field(default_factory=set)
    """The batches that were unaudited at a mismatch. Probes are only a sample, which is not enough for a post."""
    probes: list[Probe] = field(default_factory=list)
    closing_audit: tuple[str, int] | None = None
    """The item that is asked again because no later page came to be audited, with its value's batch."""
    validated_by: str = ""
    """A digest of the prompt, model and threshold with which the locators' `validations` were counted."""

    @property
    def batch_size(self) -> int:
        """After how many values the next audit is due. Young locators are audited more often."""
        return min(_FIRST_BATCH << min(self.audits, 8), LONGEST_BATCH)

    @property
    def in_use(self) -> list[TrackRecord]:
        """Locators that people's corrections have taught displace those that were learnt from the model."""
        records = [record for record in self.records if record.is_in_use]
        return [record for record in records if record.is_taught] or records

    @property
    def active(self) -> list[TrackRecord]:
        return [record for record in self.in_use if record.status is Status.ACTIVE]

    @property
    def is_in_question(self) -> bool:
        return not self.active or any(record.misses for record in self.active)

    def probe_of(self, item_id: str, batch: int | None) -> Probe | None:
        return next((probe for probe in self.probes if (probe.item_id, probe.batch) == (item_id, batch)), None)

    def has_taken_back(self, item_id: str, batch: int | None) -> bool:
        """Return True if the value that this item was given in this batch has to be compared with the model's."""
        return batch in self.recalled or bool(self.probe_of(item_id, batch))

    def vouches_for(self, batch: int) -> bool:
        return batch <= self.audited and batch not in self.questioned

    def is_contradicted_by(self, value: FieldValue, reader: FieldReader) -> bool:
        """Return True if locators are trusted, and none of them makes of the page what the model does."""
        right, wrong, _ = self._sorted_by_result(value, reader)
        if not self.active or any(record.is_in_use for record in right):
            return False
        differs = value is not None or any(record.is_in_use for record in wrong)
        return differs and self.locate(reader).obstacle is not Obstacle.UNUSUAL

    def locate(self, reader: FieldReader) -> Location:
        in_use = self.in_use
        if not (active := [record.locator for record in in_use if record.status is Status.ACTIVE]):
            return Location(obstacle=Obstacle.UNTRAINED)
        readings = [reading for record in in_use if (reading := reader.read(record.locator))]
        if not readings and self.is_optional:
            return Location(obstacle=Obstacle.ABSENT)
        giving = sorted(filter(reader.read, active), key=_rank)
        kinds = {locator.place.kind for locator in giving}
        # Without its label, a value may be that of another row.
        lacks_a_kind = Kind.LABEL not in kinds and {one.place.kind for one in active} & _VISIBLE - kinds
        if not giving or lacks_a_kind or not (reading := reader.read(giving[0])):
            return Location(obstacle=Obstacle.SURPRISE)
        # A lesser locator that was silent on the mismatch would go on giving the very values that are in question.
        suspended = (record.locator for record in in_use if record.status is Status.SUSPENDED)
        if any(KIND_ORDER[one.place.kind] < KIND_ORDER[giving[0].place.kind] and reader.read(one) for one in suspended):
            return Location(obstacle=Obstacle.UNTRAINED)
        if not all(are_same(other.value, reading.value, reader.field) for other in readings):
            return Location(obstacle=Obstacle.SURPRISE)
        # Where a label has more beside it than usual, one locator may still read a part of that.
        unread = {one.place for one in active} - {one.place for one in giving} if len(giving) < len(active) else ()
        texts = {spot.text for spot in reading.spots}
        beside = (spot.text for place in unread if place.kind is Kind.LABEL for spot in reader.spots_at(place))
        has_more = not texts.issuperset(beside)
        is_usual = not has_more and marks_of(reading.value, reader.field) <= self.marks
        if not is_usual or length_of(reading.value) > 2 * self.longest + 20 or self._is_exception(reading.value):
            return Location(obstacle=Obstacle.UNUSUAL)
        return Location(reading, giving)

    def observe(
        self, value: FieldValue, reader: FieldReader, *, is_doubted: bool = False, may_err: bool = False
    ) -> bool:
        """Learn from the model's answer. Returns True if values given since the last good audit are in doubt.

        An answer that a check doubts can speak against a locator, but not for one. `may_err` says that the model has
        been seen to err on this layout.
        """
        before, location = self.in_use, self.locate(reader)
        is_unusual = location.obstacle is Obstacle.UNUSUAL
        self.asked += 1
        if not is_doubted and not (location.reading and are_same(location.reading.value, value, reader.field)):
            self._add_candidates(value, reader)
        right, wrong, silent = self._sorted_by_result(value, reader)
        self.slips += is_doubted or (
            is_named([record.locator for record in wrong if record.pages > 1])
            and all(record.pages < 2 for record in right)
        )
        # When a site changes, the answers move to one new place. A model's mistakes come from all over the page.
        is_scattered = may_err and value is not None and not any(record.pages for record in right)
        if is_doubted:
            right, wrong, silent = [], [record for record in wrong if record.is_in_use], []
        self.is_optional |= value is None and not any(record.is_in_use for record in wrong)
        self._count_hits(right, reader)
        # An unusual value is never taken, so being wrong about one does no harm.
        for record in wrong if not is_unusual else ():
            is_stray = is_scattered and (reading := reader.read(record.locator)) and not overlap(reading.value, value)
            record.count_miss(is_doubted=is_doubted, is_stray=bool(is_stray))
        # A locator that fits only lists of one entry is right often enough never to be retired by its misses.
        if reader.field.type == "list" and any(record in before for record in right):
            for record in wrong:
                if record.is_in_use and (reading := reader.read(record.locator)) and is_part(reading.value, value):
                    record.retire()
        finding = {record.locator.place.kind for record in right}
        for record in silent if value is not None else ():
            if record.locator.place.kind not in finding:
                record.count_silence()
        self._drop_weak_candidates()
        return any(record.status is Status.RETIRED and not self._is_backed(record, reader) for record in before)

    def correct(self, value: FieldValue, reader: FieldReader, item_id: str | None) -> bool:
        """Learn from a person's verdict, with the item if they typed it. Returns True if it retires a locator."""
        self._add_candidates(value, reader)
        right, wrong, _ = self._sorted_by_result(value, reader)
        for record in right if item_id else ():
            record.corrected_in = [*dict.fromkeys([*record.corrected_in, str(item_id)])][:_CORRECTIONS_TO_TRUST]
        self._count_hits(right, reader)
        # A value that is nowhere on the page is a rewording, and says little against the place.
        retires, is_elsewhere = any(record.is_in_use for record in wrong), bool(right) or value is None
        for record in wrong:
            if value is None and record.is_in_use and (reading := reader.read(record.locator)):
                self.add_exception(reading.value)
            record.retire(with_penalty=is_elsewhere)
            record.is_overruled |= bool(right)
        return retires

    def outranks_model(self, value: FieldValue, reader: FieldReader) -> bool:
        """Return True if the model's answer repeats a mistake from which people's corrections have taught it better."""
        if not any(record.is_taught for record in self.active):
            return False
        return value is None or any(one.is_overruled for one in self._sorted_by_result(value, reader)[0])

    def retire(self, locator_ids: Sequence[str]) -> None:
        for record in self.with_ids(locator_ids):
            record.retire()

    def with_ids(self, locator_ids: Sequence[str]) -> list[TrackRecord]:
        return [record for record in self.records if record.locator.id in locator_ids]

    def agreeing_with(self, value: FieldValue, reader: FieldReader) -> list[str]:
        return [record.locator.id for record in self._sorted_by_result(value, reader)[0]]

    def add_exception(self, value: FieldValue) -> None:
        self.exceptions = [*dict.fromkeys([*self.exceptions, _mark(value)])][-_MAX_EXCEPTIONS:]

    def forget(self) -> None:
        """Start again from nothing. The batches stay, since stored values refer to them."""
        self.records, self.asked, self.slips, self.exceptions = [], 0, 0, []
        self.marks, self.longest, self.is_optional = set(), 0, False

    def end_batch(self) -> int:
        """Begin an audit, and return the last batch for which it can vouch."""
        self.batch, self.audits = self.batch + 1, self.audits + 1
        return self.batch - 1

    def _is_backed(self, retired: TrackRecord, reader: FieldReader) -> bool:
        """Return True if a locator that stays had a say in the unaudited values that a retired one gave.

        Where a label is trusted, no value is taken without it. Any other locator may have been silent about those
        values if it finds nothing here, or was right on fewer pages.
        """
        staying = [one for one in self.in_use if one.active_since <= max(retired.active_since, self.audited)]
        has_label = any(one.locator.place.kind is Kind.LABEL for one in staying)
        if has_label and retired.locator.place.kind is not Kind.LABEL:
            return True
        return any(one.pages >= retired.pages and reader.read(one.locator) for one in staying)

    def _is_exception(self, value: FieldValue) -> bool:
        return bool(self.exceptions) and _mark(value) in self.exceptions

    def _add_candidates(self, value: FieldValue, reader: FieldReader) -> None:
        """Add the locators that give the value, of the kinds in which no trusted one does."""
        known, right = {record.locator for record in self.records}, self._sorted_by_result(value, reader)[0]
        covered = {record.locator.place.kind for record in right if record.status is Status.ACTIVE}
        new = (locator for locator in reader.locators_of(value) if locator.place.kind not in covered)
        found = sorted(new, key=_rank)[:_MAX_CANDIDATES] if Kind.LABEL not in covered else []
        self.records += [TrackRecord(locator) for locator in found if locator not in known]

    def _sorted_by_result(
        self, value: FieldValue, reader: FieldReader
    ) -> tuple[list[TrackRecord], list[TrackRecord], list[TrackRecord]]:
        """Return the records of the locators that give this value, another one, and none."""
        right, wrong, silent = list[TrackRecord](), list[TrackRecord](), list[TrackRecord]()
        for record in self.records:
            reading = reader.read(record.locator)
            (silent if not reading else right if are_same(reading.value, value, reader.field) else wrong).append(record)
        return right, wrong, silent

    def _count_hits(self, records: Sequence[TrackRecord], reader: FieldReader) -> None:
        for record in records:
            if reading := reader.read(record.locator):
                record.count_hit(reading.value, self.batch)
                self.marks |= marks_of(reading.value, reader.field)
                self.longest = max(self.longest, length_of(reading.value))

    def _drop_weak_candidates(self) -> None:
        """Keep the candidates that were right most often, and of those that are equal the newest."""
        candidates = [record for record in reversed(self.records) if record.status is Status.CANDIDATE]
        best = sorted(candidates, key=lambda record: record.misses - record.pages)[: 2 * _MAX_CANDIDATES]
        kept = {record.locator.id for record in best if record.misses <= record.pages}
        self.records = [one for one in self.records if one.status is not Status.CANDIDATE or one.locator.id in kept]


def model_errs(sets: Sequence[LocatorSet]) -> bool:
    """Return True if the model has slipped so often on a layout's fields that one mismatch proves nothing."""
    slips = sum(one.slips for one in sets)
    return slips > 1 and slips >= _SHARE_OF_SLIPS * sum(one.asked for one in sets)


def is_named(locators: Sequence[Locator]) -> bool:
    """Return True if the page itself says what the locators' value is. The model errs more often than such locators."""
    return any(locator.place.kind in _NAMED for locator in locators)


def _mark(value: FieldValue) -> str:
    """Return the short digest by which a set remembers a value."""
    return digest([value])[:8]


def _rank(locator: Locator) -> tuple[int, bool]:
    return KIND_ORDER[locator.place.kind], bool(locator.before or locator.after)
