"""Jobs, usage and connections."""

from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Response

from bot.dashboard.site import Here, Site
from bot.dashboard_part import DashboardPart
from bot.doctor.results import CheckResult
from bot.features.operations import run_job
from services.core import short_hash

routes = APIRouter()

USAGE_DAYS = 30
LINKS = {
    "jobs": "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 8v4l3 2",
    "usage": "M6 20v-7M12 20V4M18 20V9",
    "connections": "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
}


@routes.get("/jobs")
def jobs(site: Here) -> Response:
    app = site.app
    return site.page(
        "jobs", statuses=app.scheduler.statuses(), unsent=app.outbox.unsent(), zone=app.clock.zone()
    )


@routes.post("/jobs/run")
async def run(site: Here, name: str) -> Response:
    return site.notice(run_job(name, site.app.scheduler))


@routes.get("/usage")
def usage(site: Here) -> Response:
    app, today = site.app, site.app.clock.today()
    days = [today - timedelta(days=back) for back in reversed(range(USAGE_DAYS))]
    query = "SELECT day, sum(input_tokens + output_tokens) FROM usage WHERE day >= ? GROUP BY day"
    spent = {row[0]: row[1] for row in app.db.all(query, str(days[0]))}
    return site.page(
        "usage",
        days=[(day, spent.get(str(day), 0)) for day in days],
        purposes=app.usage.since(days[0]),
        limit=app.usage.daily_limit,
    )


class ConnectionRow(NamedTuple):
    title: str
    result: CheckResult | None
    gone: bool = False

    @property
    def id(self) -> str:
        """By name and not by place, as the list may have changed since the page was loaded."""
        return f"check-{short_hash(self.title, 12)}"


def _connections(site: Site, tested: str | None = None) -> Response:
    doctor = site.app.doctor
    rows = [ConnectionRow(check.title, doctor.latest(check)) for check in doctor.checks()]
    if tested and tested not in [row.title for row in rows]:
        rows.append(ConnectionRow(tested, None, gone=True))
    outages = site.app.outages.current()
    return site.page("connections", outages=outages, rows=rows, restart_advice=doctor.restart_advice())


@routes.get("/connections")
async def connections(site: Here) -> Response:
    return _connections(site)


@routes.post("/connections/check")
async def test_connection(site: Here, name: str) -> Response:
    for check in site.app.doctor.checks():
        if check.title == name:
            await site.app.doctor.run(check)
    return _connections(site, name)


PAGES = DashboardPart(Path(__file__).parent, [routes], LINKS)
