from bot.command import Command
from services.core import literal
from services.mcp.servers import McpServers


async def try_servers(_: str, *, mcp: McpServers) -> str:
    lines = [
        f"⚠️ {literal(server.problem)}"
        if server.problem
        else f"✅ **{literal(server.name)}**: {server.summary}"
        for server in await mcp.test()
    ]
    return "\n".join(lines) or f"No MCP server is set up. List yours in {literal(str(mcp.path))}."


MCP = Command(name="mcp", description="Test each MCP server", run=try_servers)
