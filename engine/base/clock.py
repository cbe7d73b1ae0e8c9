"""Time: the one clock, how moments are stored, and how people write them."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(ms|[wdhms])\s*")
_GERMAN = re.compile(r"(\d{1,2})\.\s?(\d{1,2})\.\s?(\d{4})")
_ISO = re.compile(r"(\d{4})[-/](\d{1,2})[-/](\d{1,2})")
_TIME = re.compile(r"(?:,?\s+|T)(\d{1,2}):(\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|[+-]\d\d:?\d\d)?(?:\s*Uhr)?")


class Clock:
    """The only source of the current time. Tests and `engine test` pass a subclass."""

    def now(self) -> datetime:
        return datetime.now(UTC)


class FixedClock(Clock):
    """Stands still until `moment` is set."""

    def __init__(self, moment: datetime) -> None:
        self.moment = moment

    def now(self) -> datetime:
        return self.moment.astimezone(UTC)


def stamp(moment: datetime) -> str:
    """The stored form: UTC at a fixed width, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def show(moment: datetime, zone: tzinfo) -> str:
    return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M")


def at(day: date, clock_time: time, zone: tzinfo) -> datetime:
    """A wall-clock time as one UTC moment, also on the days when that time is skipped or comes twice."""
    return datetime.combine(day, clock_time, zone).astimezone(UTC)


def day_bounds(moment: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """The start of the local day that holds `moment`, and of the next."""
    day = moment.astimezone(zone).date()
    return at(day, time(), zone), at(day + timedelta(days=1), time(), zone)


def parse_duration(text: str) -> timedelta:
    spelled = text.strip()
    if spelled != "0" and (not spelled or _PART.sub("", spelled)):
        raise ValueError(f"'{text}' is not a duration. Write a number and a unit, such as 30s, 15m, 12h, 7d or 2w.")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(spelled))
    if seconds > 36_600 * _UNITS["d"]:
        raise ValueError(f"'{text}' is more than 100 years. Write a shorter duration.")
    return timedelta(seconds=seconds)


def spell_duration(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    unit = next((unit for unit in "dhm" if seconds and seconds % _UNITS[unit] == 0), "s")
    return f"{seconds / _UNITS[unit]:g}{unit}"


def parse_moment(text: str, zone: tzinfo) -> datetime | date:
    """Read an ISO or German date, with or without a time. 05/11/2027 could be May or November, and is refused."""
    spelled = text.strip()
    found = _ISO.match(spelled) or _GERMAN.match(spelled)
    rest = spelled[found.end() :] if found else ""
    clock_time = _TIME.fullmatch(rest)
    if not found or (rest and not clock_time):
        doubt = re.match(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2}", spelled) and not found
        problem = "can be read as more than one date" if doubt else "is not a date"
        raise ValueError(f"'{text}' {problem}. Write it as 2027-05-11 09:30 or 11.05.2027 9:30.")
    parts = [int(part) for part in found.groups()]
    try:
        day = date(*(parts if found.re is _ISO else parts[::-1]))
        if not 1970 <= day.year < 3000:
            raise ValueError("the year is out of range")
        if not clock_time:
            return day
        hour, minutes, offset = clock_time.groups("")
        wall = time.fromisoformat(f"{hour:0>2}:{minutes}{offset}")
    except ValueError as error:
        raise ValueError(f"'{text}' is not in the calendar: {error}.") from None
    return at(day, wall, wall.tzinfo or zone)
