"""A month of what went out and what is scheduled."""

from calendar import Calendar
from datetime import date, time, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from engine.admin.access import Member, Viewer
from engine.admin.rendering import page
from engine.base.clock import at, day_bounds
from engine.store.listing import Filter

router = APIRouter()
_A_DAY = 4


@router.get("/calendar")
def calendar(
    visit: Viewer, month: Annotated[str | None, Query(pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$")] = None
) -> Response:
    today = visit.ctx.now().astimezone(visit.ctx.zone).date()
    first = date.fromisoformat(f"{month}-01") if month else today.replace(day=1)
    return page(
        visit,
        "calendar.html",
        today=today,
        first=first,
        days=[_day(visit, day) for day in Calendar().itermonthdates(first.year, first.month)],
        before=f"{first - timedelta(days=1):%Y-%m}",
        after=f"{first + timedelta(days=31):%Y-%m}",
        zone=visit.ctx.playbook.settings.timezone,
    )


def _day(visit: Member, day: date) -> dict[str, Any]:
    bounds = day_bounds(at(day, time(12), visit.ctx.zone), visit.ctx.zone)
    rows = visit.listing.timed(*bounds, _A_DAY)
    more = visit.listing.count(Filter(between=bounds)) - _A_DAY if len(rows) == _A_DAY else 0
    return {"date": day, "rows": rows, "more": more}
