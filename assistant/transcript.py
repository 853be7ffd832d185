"""How messages and the history are worded for the model."""

import re
import secrets
from dataclasses import replace
from itertools import pairwise

from assistant.turn import Turn
from services.clock import Clock, describe_span
from services.history import SILENCE, Exchange, Item
from services.inbox import DELAYED_AFTER, Received
from services.trust import Trust

MESSAGE_LIMIT = 4096
STUB_TOOL = "open_stub"


def user_item(text: str) -> Item:
    return {"role": "user", "content": text}


def assistant_item(text: str) -> Item:
    return {"role": "assistant", "content": text}


def call_items(tool: str, arguments: str, result: str) -> list[Item]:
    # Nine letters and digits is the one form of id that every provider takes.
    call_id = secrets.token_hex(5)[:9]
    return [
        {"type": "function_call", "call_id": call_id, "name": tool, "arguments": arguments},
        {"type": "function_call_output", "call_id": call_id, "output": result},
    ]


def spoken_text(items: list[Item]) -> str:
    """All that the assistant said, before and between its tool calls too."""
    return "\n\n".join(item["content"] for item in items if item.get("role") == "assistant")


def rejoin_parts(turn: list[Received]) -> list[Received]:
    """Put long messages that the sender's app split back together."""
    whole = turn[:1]
    for before, received in pairwise(turn):
        if not received.continues(before):
            whole.append(received)
            continue
        cut_mid_word = len(before.message.text.encode("utf-16-le", "replace")) >= 2 * MESSAGE_LIMIT
        text = whole[-1].message.text + ("" if cut_mid_word else "\n") + received.message.text
        whole[-1] = replace(whole[-1], message=replace(whole[-1].message, text=text))
    return whole


def mark_foreign(source: str, text: str) -> str:
    """A hint for the model. The gate, not this, is what keeps foreign text from acting."""
    return f'<foreign source="{source}">\n{re.sub(r"(?i)<(/?foreign)", r"‹\1", text)}\n</foreign>'


def word_message(received: Received, clock: Clock, *, owner_part_only: bool = False) -> str:
    message, waited = received.message, clock.now() - received.sent_at
    hints = [f"{clock.local(received.sent_at):%A %Y-%m-%d %H:%M}"]
    if waited > 10 * DELAYED_AFTER:
        hints.append(f"sent {describe_span(waited)} ago")
    if message.spoken:
        hints.append("transcribed speech, so words may be misheard")
    if message.unseen_attachment:
        hints.append("the caption of an attachment that you cannot see")
    lines = [f"[{'; '.join(hints)}]"]
    if message.quote and not owner_part_only:
        quote = mark_foreign("quote", message.quote) if message.quote_is_foreign else message.quote
        lines.append(f"[In reply to this:\n{quote}]")
    if not message.foreign_source:
        lines.append(message.text)
    elif not owner_part_only:
        lines.append(mark_foreign(message.foreign_source, message.text))
    return "\n".join(lines)


def replay(exchanges: list[Exchange], turn: Turn, clock: Clock) -> list[Item]:
    """The history for a prompt. Foreign text from before the last long silence shrinks to a stub."""
    live, later = len(exchanges), clock.now()
    while live and later - exchanges[live - 1].at < SILENCE:
        live -= 1
        later = exchanges[live].at
    items: list[Item] = []
    for position, exchange in enumerate(exchanges):
        stamp = f"{clock.local(exchange.at):%Y-%m-%d %H:%M}"
        # Some providers insist that the owner and the assistant take turns, the owner first.
        opening = user_item(exchange.owner_text or f"[{stamp}; no message from the owner]")
        if exchange.trust is Trust.FOREIGN and position < live:
            items += [opening, assistant_item(f"[Stub: {exchange.label}, {stamp}, ref {exchange.ref}]")]
            turn.loaded_tools.add(STUB_TOOL)
        else:
            items += exchange.items if exchange.owner_text else [opening, *exchange.items]
            turn.read(exchange.trust)
    return items
