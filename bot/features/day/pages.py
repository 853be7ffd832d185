import asyncio
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from math import inf
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from bot.core import Core
from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart
from services.core import DaywardError, Period
from services.core.backoff import backoff
from services.core.day_facts import DayFact, DayFigure, DayItem, DayLink, DayRemark, FigureGroup, Gauge
from services.core.section import ContextSource, Section
from services.core.tasks import spawn

PATIENCE_SECONDS = 1.0
"""After this the page is shown without a slow source, and asks again."""
FIRST_RETRY, MAX_RETRY = timedelta(seconds=15), timedelta(minutes=15)
LINKS = {"day": "M4 6h16v14H4zM4 10h16M8 3v5M16 3v5M8 14h3v3H8z"}


@dataclass
class DaySheet:
    figures: dict[str, DayFigure] = field(default_factory=dict)
    items: list[DayItem] = field(default_factory=list)
    links: list[DayLink] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    troubles: list[tuple[str, str]] = field(default_factory=list)
    """A heading and the cause."""
    late: list[str] = field(default_factory=list)

    def add(self, title: str, section: Section) -> None:
        if section.unavailable:
            self.troubles.append((f"{title}: unavailable", section.unavailable))
        elif section.stale:
            self.troubles.append((f"{title}: may be incomplete", section.stale))
        for fact in section.on_day():
            self._add_fact(fact)

    def _add_fact(self, fact: DayFact) -> None:
        match fact:
            case DayFigure():
                self.figures[fact.name] = fact
            case DayItem():
                self.items.append(fact)
            case DayLink():
                self.links.append(fact)
            case DayRemark():
                self.remarks.append(fact.text)

    def timeline(self) -> list[DayItem]:
        """In real order, which is not the clock's once that has gone back."""
        return sorted(self.items, key=lambda item: item.at.timestamp() if item.at else -inf)

    def group(self, group: FigureGroup) -> list[DayFigure]:
        return [figure for figure in self.figures.values() if figure.group is group]


def _with_facts_read(source: ContextSource) -> ContextSource:
    """So that a fault or a delay in `on_day` counts as the source's."""

    async def load(period: Period, open_foreign: bool) -> Section:
        section = await source.load(period, open_foreign)
        facts = await asyncio.to_thread(lambda: list(section.on_day()))
        return replace(section, on_day=lambda: facts)

    return replace(source, load=load)


class FailedRead(NamedTuple):
    section: Section
    failures: int
    retry_at: datetime


class DayReader:
    def __init__(self, app: Core) -> None:
        self._app = app
        self._failed: dict[tuple[str, date], FailedRead] = {}

    async def sheet(self, day: date, *, is_update: bool) -> DaySheet:
        """An update of an open page waits for every source, but seldom asks one that has failed."""
        if not is_update:
            self._failed.clear()
        period = Period(day, day)
        sources, sheet = self._app.each(lambda feature: feature.day)(), DaySheet()
        loads = {spawn(self._read(source, period)): source.title for source in sources}
        await asyncio.wait(loads, timeout=None if is_update else PATIENCE_SECONDS)
        for load, title in loads.items():
            if load.done():
                sheet.add(title, load.result())
            else:
                sheet.late.append(title)
        return sheet

    async def _read(self, source: ContextSource, period: Period) -> Section:
        key, clock = (source.name, period.first), self._app.clock
        if (failed := self._failed.get(key)) and clock.now() < failed.retry_at:
            return failed.section
        section = await self._app.life_context.load(_with_facts_read(source), period, open_foreign=True)
        self._failed.pop(key, None)
        if section.unavailable or section.stale:
            count = failed.failures if failed else 0
            retry_at = clock.now() + backoff(count, FIRST_RETRY, MAX_RETRY)
            self._failed[key] = FailedRead(section, count + 1, retry_at)
        return section


def place_on(gauge: Gauge) -> float:
    """From 0 to 100, where the usual range is 25 to 75."""
    if gauge.high == gauge.low:
        return {"low": 3, None: 50, "high": 97}[gauge.side]
    return round(min(97, max(3, 25 + 50 * (gauge.value - gauge.low) / (gauge.high - gauge.low))), 1)


def _read_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise DaywardError("That is not a date. Write it like 2027-01-31.") from None


def day_pages(app: Core) -> DashboardPart:
    routes, reader = APIRouter(), DayReader(app)

    @routes.get("/day")
    def go_to_day(site: Here, on: str = "") -> Response:
        return RedirectResponse(f"/day/{_read_date(on) if on else site.app.clock.today()}", 303)

    @routes.get("/day/{text}")
    async def show_day(site: Here, text: str, wait: bool = False) -> Response:
        day, one_day = _read_date(text), timedelta(days=1)
        sheet = await reader.sheet(day, is_update=wait)
        return await asyncio.to_thread(
            site.page,
            "day",
            day=day,
            before=day - one_day,
            after=day + one_day,
            today=site.app.clock.today(),
            sheet=sheet,
            groups=FigureGroup,
            place_on=place_on,
        )

    folder = Path(__file__).parent
    return DashboardPart(folder, [routes], LINKS, static=folder / "static")
