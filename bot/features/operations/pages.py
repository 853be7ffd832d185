"""Jobs, usage and connections."""

import asyncio
from datetime import timedelta
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from bot.checks import Check
from bot.dashboard.site import Here, Site
from bot.dashboard_part import DashboardPart
from bot.features.operations import run_job
from services.core import explain

routes = APIRouter()

USAGE_DAYS = 30
LINKS = {
    "jobs": "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 8v4l3 2",
    "usage": "M6 20v-7M12 20V4M18 20V9",
    "connections": "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
}


@routes.get("/jobs")
def jobs(site: Here) -> Response:
    return site.page("jobs", statuses=site.app.scheduler.statuses())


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


def _checks(site: Site) -> dict[str, Check]:
    return {check.name: check for check in site.app.checks() if not check.doctor_only}


@routes.get("/connections")
async def connections(site: Here) -> Response:
    app = site.app
    names = list(await asyncio.to_thread(_checks, site))
    return site.page(
        "connections",
        outages=app.outages.current(),
        checks={name: app.db.get_state(f"tested:{name}") for name in names},
    )


@routes.post("/connections/check")
async def test_connection(site: Here, name: str) -> Response:
    if not (check := _checks(site).get(name)):
        raise HTTPException(404)
    try:
        site.keep_test_result(name, True, await asyncio.wait_for(check.run(), check.seconds))
    except TimeoutError:
        site.keep_test_result(name, False, "No answer in time.")
    except Exception as error:
        site.keep_test_result(name, None if check.only_warns else False, explain(error))
    return await connections(site)


PAGES = DashboardPart(Path(__file__).parent, [routes], LINKS)
