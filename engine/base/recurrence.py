"""`every`: a cron expression or a duration."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator

from engine.base.clock import parse_duration


def _is_cron(every: str) -> bool:
    return len(every.split()) >= 5


def _checked(every: str) -> str:
    try:
        if _is_cron(every):
            next(CronSim(every, datetime(2000, 1, 1, tzinfo=UTC)))
        elif parse_duration(every).total_seconds() < 1:
            raise ValueError("It is shorter than a second")
    except (CronSimError, StopIteration, ValueError) as error:
        detail = f" ({error})" if isinstance(error, CronSimError) else ""
        raise ValueError(
            f"'{every}' is neither cron nor a duration of 1s or more{detail}. Write the likes of \"0 7 * * *\" or 6h."
        ) from None
    return every


Recurrence = Annotated[str, AfterValidator(_checked)]


def next_after(every: str, last: datetime, zone: tzinfo) -> datetime:
    """The first time after `last`. However many times were missed, the caller sees one that is due."""
    if _is_cron(every):
        return next(CronSim(every, last.astimezone(zone))).astimezone(UTC)
    return last + parse_duration(every)
