"""The tools of MCP servers, as the gate's own."""

import re
from collections import Counter
from typing import Any

from assistant.skills import Skills
from assistant.tool import TOOL_NAME, Declaration, Effect, Outcome, Tool
from assistant.transcript import mark_foreign
from services.core import DaywardError, Trust, short_hash
from services.mcp.server import Server

DESCRIPTION_CHARACTERS = 1500
RESULT_CHARACTERS = 20_000
# What every provider accepts at the top of a schema.
_SCHEMA_KEYS = ("properties", "required", "$defs", "definitions")


def offer_tools(skills: Skills, servers: list[Server]) -> None:
    """Replace all the MCP tools."""
    own = {name: tool for name, tool in skills.tools.items() if not tool.declaration}
    listed = [(f"{server.name}_{tool['name']}", server, tool) for server in servers for tool in server.tools]
    uses = Counter([*own, *(name for name, _, _ in listed)])
    offered = {}
    for name, server, tool in listed:
        if uses[name] > 1 or not TOOL_NAME.fullmatch(name):
            name = _distinct_name(server.name, tool["name"])
        offered[name] = _as_tool(name, server, tool)
    skills.tools = own | offered


def _distinct_name(server: str, tool: str) -> str:
    """Always the same for a tool, so that a waiting card cannot come to mean another."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}_{tool}")
    digest = short_hash(repr((server, tool)), 8)
    return f"{plain if plain[0].isalpha() else f'mcp_{plain}'}"[:55] + f"_{digest}"


def _as_tool(name: str, server: Server, listed: dict[str, Any]) -> Tool:
    async def run(arguments: dict[str, Any]) -> Outcome:
        text, failed = await server.call(listed["name"], arguments)
        if len(text) > RESULT_CHARACTERS:
            text = f"{text[:RESULT_CHARACTERS]}\n(Cut here, of {len(text):,} characters.)"
        if failed:
            raise DaywardError(f"The MCP server {server.name} reports a failure: {text}")
        # The result of an approved call is shown to the owner, who has no use for the model's tags.
        return Outcome(mark_foreign("MCP server", text) if read_only else text or "Done.", Trust.FOREIGN)

    read_only = server.entry.is_read_only(listed["name"])
    schema = {"type": "object", "properties": {}}
    schema |= {key: value for key, value in listed["schema"].items() if key in _SCHEMA_KEYS and value}
    return Tool(
        run,
        Effect.READ if read_only else Effect.OUTWARD,
        f"Using {name}",
        keywords=server.name,
        skill=f"mcp_{server.name}",
        declaration=Declaration(name, listed["description"][:DESCRIPTION_CHARACTERS], schema),
    )
