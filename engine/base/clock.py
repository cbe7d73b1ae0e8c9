"""The clock, the stored form of a moment, and durations. engine.text.dates reads the dates that people write."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from engine.core.messages import Message

_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(ms|[wdhms])\s*")


class Clock:
    """The only source of the current time. Tests and `engine test` pass a subclass."""

    def now(self) -> datetime:
        return datetime.now(UTC)


class FixedClock(Clock):
    """A clock that stands still until `moment` is set."""

    def __init__(self, moment: datetime) -> None:
        self.moment = moment

    def now(self) -> datetime:
        return self.moment.astimezone(UTC)


def stamp(moment: datetime) -> str:
    """Return the stored form of a moment. It is UTC at a fixed width, so that text order is time order."""
    return _stamp_of_utc(moment.astimezone(UTC))


@lru_cache(maxsize=16)  # One change of an item stores the same moment several times.
def _stamp_of_utc(moment: datetime) -> str:
    return moment.isoformat(timespec="microseconds")


def show(moment: datetime, zone: tzinfo) -> str:
    return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M")


def at(day: date, clock_time: time, zone: tzinfo) -> datetime:
    """Return a wall-clock time as one moment in UTC, also on days when that time is skipped or comes twice."""
    return datetime.combine(day, clock_time, zone).astimezone(UTC)


def day_bounds(moment: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """Return the start of the local day that contains `moment`, and the start of the next."""
    day = moment.astimezone(zone).date()
    return at(day, time(), zone), at(day + timedelta(days=1), time(), zone)


def parse_duration(text: str) -> timedelta:
    spelled = text.strip()
    if spelled != "0" and (not spelled or _PART.sub("", spelled)):
        raise ValueError(
            Message(
                "text.not_a_duration",
                "'{text}' is not a duration. Write a number and a unit, such as 30s, 15m, 12h, 7d or 2w.",
                text=text,
            )
        )
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(spelled))
    if seconds > 36_600 * _UNITS["d"]:
        raise ValueError(
            Message("text.duration_too_long", "'{text}' is more than 100 years. Write a shorter duration.", text=text)
        )
    return timedelta(seconds=seconds)


def spell_duration(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    unit = next((unit for unit in "dhm" if seconds and seconds % _UNITS[unit] == 0), "s")
    return f"{seconds / _UNITS[unit]:g}{unit}"
