"""The servers on the dashboard's Connections page, each with its own test."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart, Insert
from services.core import Database
from services.mcp.servers import McpServers


def mcp_pages(mcp: McpServers, db: Database) -> DashboardPart:
    routes = APIRouter()

    def listing() -> dict[str, object]:
        mcp.load()
        servers = [(server, db.get_state(f"tested:mcp:{name}")) for name, server in mcp.servers.items()]
        return {"servers": servers, "mcp_path": str(mcp.path)}

    @routes.post("/connections/mcp")
    async def test_server(site: Here, name: str) -> Response:
        if not (server := mcp.servers.get(name)):
            raise HTTPException(404)
        await server.refresh(at_once=True)
        site.keep_test_result(f"mcp:{name}", not server.problem, server.problem or server.summary)
        return RedirectResponse("/connections", 303)

    return DashboardPart(Path(__file__).parent, [routes], inserts=[Insert("connections", "servers", listing)])
