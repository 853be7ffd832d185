"""How messages and the history are worded for the model."""

import re
import secrets
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from assistant.policy import ADDRESS
from assistant.turn import Turn
from services.core import Clock, Trust
from services.core.history import OLD_RESULT_CHARACTERS, SILENCE, Exchange, Item
from services.core.inbox import Received

ERROR = "Error: "
"""Begins the result of a call that failed."""
NOTE_TOOL = "log_daily_note"
SEARCH_TOOL = "search_tools"
FETCH_TOOL = "fetch_url"
QUERY_TOOL = "query_life"
STUB_TOOL = "open_stub"
FILING_TOOL = "file_attachment"
PICTURES = "pictures"
"""The key under which a user item names JPEG files. They are read only as a request leaves."""


def user_item(text: str) -> Item:
    return {"role": "user", "content": text}


def with_pictures(item: Item, paths: Iterable[str]) -> Item:
    shown = [path for path in paths if path and Path(path).exists()]
    return item | {PICTURES: shown} if shown else item


def for_request(items: list[Item]) -> list[Item]:
    """The items with each picture's content in place of its path."""

    def filled(item: Item) -> Item:
        encoded = (b64encode(Path(path).read_bytes()).decode() for path in item[PICTURES])
        parts = [{"type": "input_image", "image_url": f"data:image/jpeg;base64,{each}"} for each in encoded]
        return {"role": "user", "content": [*parts, {"type": "input_text", "text": item["content"]}]}

    return [filled(item) if PICTURES in item else item for item in items]


def show_attachments(item: Item, messages: list[Received], turn: Turn) -> Item:
    """The item with the messages' pictures. The tools for what was sent are loaded."""
    attachments = [each for received in messages for each in received.message.attachments]
    for attached in attachments:
        turn.loaded_tools |= {FILING_TOOL, "look_at_picture" if attached.picture else "read_document"}
    if any(ADDRESS.search(each.message.text + each.message.quote) for each in messages):
        turn.loaded_tools.add(FETCH_TOOL)
    return with_pictures(item, (attached.picture for attached in attachments))


def assistant_item(text: str) -> Item:
    return {"role": "assistant", "content": text}


def new_call_id() -> str:
    """Nine letters and digits is the one form that every provider takes."""
    return secrets.token_hex(5)[:9]


def call_items(tool: str, arguments: str, result: str) -> list[Item]:
    call_id = new_call_id()
    return [
        {"type": "function_call", "call_id": call_id, "name": tool, "arguments": arguments},
        {"type": "function_call_output", "call_id": call_id, "output": result},
    ]


def spoken_text(items: list[Item]) -> str:
    """All that the assistant said, before and between its tool calls too."""
    return "\n\n".join(item["content"] for item in items if item.get("role") == "assistant")


def mark_foreign(source: str, text: str) -> str:
    """A hint for the model. The gate, not this, is what keeps foreign text from acting."""
    return f'<foreign source="{source}">\n{re.sub(r"(?i)<(/?foreign)", r"‹\1", text)}\n</foreign>'


def _shrunk(item: Item) -> Item:
    if len(item.get("output", "")) <= OLD_RESULT_CHARACTERS:
        return item
    return item | {"output": "[An old result, left out. Call the tool again if you need it.]"}


def replay(exchanges: list[Exchange], turn: Turn, clock: Clock) -> list[Item]:
    """The history for a prompt. Only the last turn keeps its long results.

    Foreign text from before the last long silence shrinks to a stub.
    """
    live, later = len(exchanges), clock.now()
    while live and later - exchanges[live - 1].at < SILENCE:
        live -= 1
        later = exchanges[live].at
    last_asked = max((position for position, each in enumerate(exchanges) if each.owner_text), default=0)
    items: list[Item] = []
    for position, exchange in enumerate(exchanges):
        stamp = f"{clock.local(exchange.at):%Y-%m-%d %H:%M}"
        # Some providers insist that the owner and the assistant take turns, the owner first.
        opening = user_item(exchange.owner_text or f"[{stamp}; no message]")
        if exchange.trust is Trust.FOREIGN and position < live:
            items += [opening, assistant_item(f"[Stub: {exchange.label}, {stamp}, ref {exchange.ref}]")]
            turn.loaded_tools.add(STUB_TOOL)
        else:
            is_recent = position >= max(live, last_asked)
            said = exchange.items if is_recent else list(map(_shrunk, exchange.items))
            items += said if exchange.owner_text else [opening, *said]
            turn.read(exchange.trust)
            turn.paths.update(exchange.paths)
    return items
