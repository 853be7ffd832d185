import asyncio
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from bot.core import Core
from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart
from services.core import DaywardError, Period
from services.core.day_facts import DayFact, DayFigure, DayItem, DayLink, DayRemark, FigureGroup, Gauge
from services.core.section import ContextSource, Section
from services.core.tasks import spawn

PATIENCE_SECONDS = 1.0
"""After this the page is shown without a slow source, and asks again."""

routes = APIRouter()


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

    def group(self, group: FigureGroup) -> list[DayFigure]:
        return [figure for figure in self.figures.values() if figure.group is group]


def _with_facts_read(source: ContextSource) -> ContextSource:
    """So that a fault or a delay in `on_day` counts as the source's."""

    async def load(period: Period, open_foreign: bool) -> Section:
        section = await source.load(period, open_foreign)
        facts = await asyncio.to_thread(lambda: list(section.on_day()))
        return replace(section, on_day=lambda: facts)

    return replace(source, load=load)


async def sheet_of(app: Core, day: date, patience: float | None) -> DaySheet:
    period, sheet = Period(day, day), DaySheet()
    loads = {
        spawn(app.life_context.load(_with_facts_read(source), period, open_foreign=True)): source.title
        for source in app.each(lambda feature: feature.day)()
    }
    await asyncio.wait(loads, timeout=patience)
    for load, title in loads.items():
        if load.done():
            sheet.add(title, load.result())
        else:
            sheet.late.append(title)
    return sheet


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


@routes.get("/day")
def go_to_day(site: Here, on: str = "") -> Response:
    return RedirectResponse(f"/day/{_read_date(on) if on else site.app.clock.today()}", 303)


@routes.get("/day/{text}")
async def show_day(site: Here, text: str, wait: bool = False) -> Response:
    day, one_day = _read_date(text), timedelta(days=1)
    sheet = await sheet_of(site.app, day, None if wait else PATIENCE_SECONDS)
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


PAGES = DashboardPart(Path(__file__).parent, [routes], static=Path(__file__).parent / "static")
