"""Jobs, usage and connections."""

import asyncio
from datetime import timedelta

from fastapi import APIRouter, HTTPException, Response

from bot.checks import Check
from bot.dashboard.site import Here, Site
from bot.features.mcp import McpFeature
from bot.features.operations import run_job
from services.core import explain

routes = APIRouter()

USAGE_DAYS = 30


@routes.get("/jobs")
def jobs(site: Here) -> Response:
    return site.page("jobs", statuses=site.app.scheduler.statuses())


@routes.post("/jobs/run")
async def run(site: Here, name: str) -> Response:
    return site.notice(run_job(name, scheduler=site.app.scheduler))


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
    # Doctor's check of the MCP servers ends by closing them, so each has its own button.
    return {
        check.name: check
        for check in site.app.checks()
        if check.run != site.app.feature(McpFeature).mcp.check
    }


def _keep_result(site: Site, name: str, works: bool, finding: str) -> None:
    result = {"works": works, "finding": site.app.settings.redact(finding)}
    site.app.db.set_state(f"tested:{name}", result | {"at": site.app.clock.now().timestamp()})


@routes.get("/connections")
async def connections(site: Here) -> Response:
    app = site.app
    app.feature(McpFeature).mcp.load()
    names = list(await asyncio.to_thread(_checks, site))
    return site.page(
        "connections",
        outages=app.outages.current(),
        checks={name: app.db.get_state(f"tested:{name}") for name in names},
        servers=[
            (server, app.db.get_state(f"tested:mcp:{name}"))
            for name, server in app.feature(McpFeature).mcp.servers.items()
        ],
        mcp_path=str(app.feature(McpFeature).mcp.path),
    )


@routes.post("/connections/check")
async def test_connection(site: Here, name: str) -> Response:
    if not (check := _checks(site).get(name)):
        raise HTTPException(404)
    try:
        _keep_result(site, name, True, await asyncio.wait_for(check.run(), check.seconds))
    except Exception as error:
        _keep_result(
            site, name, False, "No answer in time." if isinstance(error, TimeoutError) else explain(error)
        )
    return await connections(site)


@routes.post("/connections/mcp")
async def test_server(site: Here, name: str) -> Response:
    if not (server := site.app.feature(McpFeature).mcp.servers.get(name)):
        raise HTTPException(404)
    await server.refresh(at_once=True)
    _keep_result(site, f"mcp:{name}", not server.problem, server.problem or server.summary)
    return await connections(site)
