from bot.cli.common import in_loop
from bot.cli.table import cli


@cli.command("mcp")
@in_loop
async def mcp() -> None:
    """Let another assistant read your data: an MCP server on standard input and output."""
    from bot.mcp_server import serve

    await serve()
