"""A schedule, and the slots that it offers."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from engine.base.clock import at, parse_moment
from engine.base.options import Duration, Options

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_DAYS_AHEAD = 3 * 366


def _time_of_day(text: str) -> time:
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())
    if not found:
        raise ValueError(f"'{text}' is not a time of day. Write it as 09:30, between 00:00 and 23:59.")
    return time(int(found[1]), int(found[2]))


def _day(text: str) -> date:
    moment = parse_moment(text, UTC)
    if isinstance(moment, datetime):
        raise ValueError(f"'{text}' has a time. Write the day alone.")
    return moment


TimeOfDay = Annotated[time, BeforeValidator(_time_of_day), WithJsonSchema({"type": "string"})]
Day = Annotated[date, BeforeValidator(_day), WithJsonSchema({"type": "string"})]


class Pause(Options):
    """Days on which nothing goes out."""

    first: Day = Field(alias="from")
    """The first day of the pause."""
    to: Day
    """The last day of the pause."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.to < self.first:
            raise ValueError("The pause ends before it begins. Swap 'from' and 'to'.")
        return self


class Slot(NamedTuple):
    """Room for one post, from `opens` until `closes`. It is for items that were ready by `ready_by`."""

    opens: datetime
    closes: datetime
    ready_by: datetime


class Schedule(Options):
    """When posts go out. Pipelines that share a schedule take turns."""

    at: list[TimeOfDay] = []
    """Times of day. Each is a slot for one post a platform."""
    between: Annotated[list[TimeOfDay], Field(min_length=2, max_length=2)] | None = None
    """A window in place of `at`. The day's posts are spread over it, and none goes out after it."""
    days: list[Weekday] = Field(default=list(get_args(Weekday)), min_length=1)
    """The days of the week on which posts go out."""
    late: Duration = timedelta(hours=12)
    """For how long a missed slot or time is still served."""
    pause: list[Pause] = []
    """Holidays, each as {from: 2027-08-01, to: 2027-08-14}."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.at and self.between:
            raise ValueError("Give either 'at' or 'between', not both.")
        if self.between and self.between[0] >= self.between[1]:
            raise ValueError("'between' needs the earlier time first; a window cannot cross midnight.")
        return self

    @property
    def grace(self) -> timedelta:
        """`late`, but never so short that an engine which is awake misses the moment."""
        return max(self.late, timedelta(minutes=1))

    def starts(self, day: date, zone: tzinfo) -> datetime:
        """When a post that has only a date goes out."""
        return at(day, min(self.at or self.between or [time()]), zone)

    def days_from(self, first: date) -> Iterator[date]:
        for day in (first + timedelta(days=offset) for offset in range(_DAYS_AHEAD)):
            if get_args(Weekday)[day.weekday()] in self.days and not self._paused(day):
                yield day

    def slots(self, day: date, zone: tzinfo, per_day: int) -> Iterator[Slot]:
        """The slots of one posting day. Each closes when the next opens, so missed ones never come in a burst."""
        tomorrow = day + timedelta(days=1)
        midnight = at(tomorrow, time(), zone)
        if self.at:
            times = sorted({at(day, clock_time, zone) for clock_time in self.at})
            next_day = next(self.days_from(tomorrow), tomorrow)
            end = midnight if self._paused(tomorrow) else self.starts(next_day, zone)
            for opens, following in zip(times, [*times[1:], end], strict=True):
                yield Slot(opens, min(opens + self.grace, following), opens)
        elif self.between:
            start, end = (at(day, clock_time, zone) for clock_time in self.between)
            parts = min(per_day, 1440)
            for part in range(parts):
                closes = start + (end - start) * (part + 1) / parts
                yield Slot(start + (end - start) * part / parts, closes, closes)
        else:
            yield Slot(at(day, time(), zone), midnight, midnight)

    def _paused(self, day: date) -> bool:
        return any(pause.first <= day <= pause.to for pause in self.pause)
