"""Jobs, usage and connections."""

from datetime import timedelta
from pathlib import Path

from fastapi import APIRouter, Response

from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart
from bot.doctor.results import Examination
from bot.features.operations import run_job
from services.core import DaywardError
from services.core.tasks import spawn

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


@routes.get("/connections")
async def connections(site: Here) -> Response:
    doctor = site.app.doctor
    return site.page(
        "connections",
        rows=[(it.title, doctor.latest(it), it.title in doctor.under_way) for it in doctor.checks()],
        outages=site.app.outages.current(),
        restart_advice=doctor.restart_advice(),
    )


@routes.post("/connections/check", status_code=204)
async def test_connection(site: Here, name: str) -> None:
    """By name and not by place, as the list may have changed since the page was drawn."""
    doctor = site.app.doctor
    if not (check := next((it for it in doctor.checks() if it.title == name), None)):
        raise DaywardError(f"{name} is no longer set up.")
    if name not in doctor.under_way:
        spawn(doctor.run(check))


@routes.post("/connections/check-all", status_code=204)
async def test_all_connections(site: Here) -> None:
    if site.app.doctor.under_way:
        raise DaywardError("A test is under way. Wait until it ends.")
    spawn(site.app.doctor.examine(Examination(live=False)))


PAGES = DashboardPart(Path(__file__).parent, [routes], LINKS)
