"""The homeserver, through matrix-nio. Its errors, which it mostly returns, are raised here as ours."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Any

from config import Settings
from services.core import DaywardError, Unavailable

MAX_MESSAGE_CHARACTERS = 8000
"""So that it fits an event's 64 kB in any script."""
TOO_LONG = f"A work message holds at most {MAX_MESSAGE_CHARACTERS:,} characters."
NO_LIBRARY = "The work twin needs matrix-nio. Install Dayward with its `work` extra: dayward[work]."
REQUEST_SECONDS = 30


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Any]:
    if not settings.matrix_url or not settings.matrix_access_token:
        raise DaywardError("The work twin needs both MATRIX_URL and MATRIX_ACCESS_TOKEN.")
    try:
        nio = await asyncio.to_thread(importlib.import_module, "nio")
    except ImportError:
        raise DaywardError(NO_LIBRARY) from None
    # It logs whole events that it finds odd, and failures that are reported here.
    logging.getLogger("nio").setLevel(logging.CRITICAL)
    config = nio.AsyncClientConfig(
        max_timeouts=0, max_limit_exceeded=3, request_timeout=REQUEST_SECONDS, encryption_enabled=False
    )
    client = nio.AsyncClient(settings.matrix_url.rstrip("/"), config=config)
    client.access_token = settings.matrix_access_token.get_secret_value()
    try:
        yield client
    finally:
        await client.close()


async def answer(request: Awaitable[Any]) -> Any:
    from aiohttp import ClientError  # noqa: TID251 - the errors of nio's own client
    from nio import ErrorResponse

    try:
        response = await request
    except (ClientError, TimeoutError) as error:
        raise Unavailable(f"Matrix cannot be reached ({type(error).__name__}).") from None
    if not isinstance(response, ErrorResponse):
        return response
    status = response.transport_response.status
    if status == 401:
        raise DaywardError("Matrix refuses MATRIX_ACCESS_TOKEN. Log in again, and set the new token.")
    if status == 403:
        raise DaywardError("Matrix does not allow your account to do that in this room.")
    raise Unavailable(f"MATRIX_URL did not answer as a working homeserver does (HTTP {status}).")


async def send(
    settings: Settings, transaction_id: str, room: str, text: str, thread: str = "", reply_to: str = ""
) -> str:
    """Returns the event's id. The server takes a transaction id once, and answers a repeat as it did then."""
    # With the mentions stated as none, an "@room" in the text alerts nobody.
    content: dict[str, Any] = {"msgtype": "m.text", "body": text, "m.mentions": {}}
    relation: dict[str, Any] = {"m.in_reply_to": {"event_id": reply_to or thread}}
    if thread:
        relation |= {"rel_type": "m.thread", "event_id": thread, "is_falling_back": True}
    if thread or reply_to:
        content["m.relates_to"] = relation
    async with connect(settings) as client:
        sent = await answer(client.room_send(room, "m.room.message", content, transaction_id))
    return str(sent.event_id)


async def read(settings: Settings, room: str, event_id: str) -> str:
    """The message's text, which is empty once it is deleted."""
    async with connect(settings) as client:
        found = await answer(client.room_get_event(room, event_id))
    return str(found.event.source["content"].get("body", ""))
