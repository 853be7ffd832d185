"""One session with one server. Only this module imports the MCP library, which is slow to load."""

import json
import logging
import os
import shutil
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import EmbeddedResource, ResourceLink, TextContent, TextResourceContents

from services.core import DaywardError, Unavailable
from services.core.http import Response, http_client
from services.mcp.config import ServerConfig

MAX_TOOLS = 500
# The library starts a server in a process group of its own, but ends the group only if the server hangs.
# This ends it also when the server exits and leaves children, and when we are killed.
_GUARD = """
(while kill -0 $PPID; do sleep 2; done; kill -s KILL -- -$$) >/dev/null 2>&1 &
"$@"
kill -s KILL -- -$$
"""

# It would log what servers send, and addresses that hold keys.
logging.getLogger("mcp").setLevel(logging.CRITICAL)


class Connection:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def tools(self) -> list[dict[str, Any]]:
        page = await self._client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and len(tools) < MAX_TOOLS:
            page = await self._client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return [
            {"name": tool.name, "description": tool.description or "", "schema": tool.input_schema}
            for tool in tools[:MAX_TOOLS]
        ]

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """What the server answered, and whether that is a failure."""
        try:
            result = await self._client.call_tool(tool, arguments)
        except ConnectionClosedError:
            raise
        except MCPError as error:
            return str(error), True
        text = "\n".join(map(_as_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return text, result.is_error


def _as_text(block: Any) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"({block.type} left out)"


@asynccontextmanager
async def connect(entry: ServerConfig, log: Path) -> AsyncIterator[Connection]:
    """Enter and leave it in one task."""

    answers: deque[Response] = deque(maxlen=1)

    async def refuse_strangers(response: Response) -> None:
        answers.append(response)
        if response.status_code in (401, 403):
            raise Unavailable(f'refuses us ({response.status_code}). Check its "headers" in mcp.json.')

    async with AsyncExitStack() as stack:
        if entry.url:
            http = http_client(None, headers=entry.headers, event_hooks={"response": [refuse_strangers]})
            transport = streamable_http_client(entry.url, http_client=await stack.enter_async_context(http))
        else:
            log.parent.mkdir(mode=0o700, exist_ok=True)
            log.unlink(missing_ok=True)
            transport = stdio_client(_parameters(entry), stack.enter_context(log.open("a")))
        try:
            # Checking results would follow whatever references a server puts in its schemas.
            client = await stack.enter_async_context(
                Client(transport, cache=None, validate_tool_results=False)
            )
        except* MCPError:
            if not answers:
                raise
            raise Unavailable(
                f"does not speak MCP at that address (HTTP {answers[0].status_code}). "
                'Check its "url", which often ends in /mcp.'
            ) from None
        yield Connection(client)


def _parameters(entry: ServerConfig) -> StdioServerParameters:
    """Of our environment, the library passes on only HOME, LOGNAME, PATH, SHELL, TERM and USER."""
    folder = Path.home() / os.path.expanduser(entry.cwd or "")  # noqa: PTH111 - never raises
    command = os.path.expanduser(entry.command)  # noqa: PTH111
    if not folder.is_dir():
        raise DaywardError('cannot start, as its "cwd" in mcp.json is not a folder.')
    if not shutil.which(folder / command if "/" in command else command, path=entry.env.get("PATH")):
        raise DaywardError('cannot start, as its "command" was not found. Give its full path in mcp.json.')
    arguments = ["-c", _GUARD, "mcp", command, *entry.args]
    return StdioServerParameters(command="/bin/sh", args=arguments, env=entry.env, cwd=folder)
