"""All that a reply to a colleague may draw on. Nothing else of the owner's can reach its prompt.

That is the room's own messages, the knowledge that twin.yaml shares with the room, and examples of the
owner's voice from this room and from rooms that lend theirs.
"""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path

from services.core import shorten
from services.core.corpus import Hit
from services.search.index import Index
from services.twin.chat import OWN_WORDS, WorkChat, WorkMessage
from services.twin.rules import KNOWLEDGE, Rules
from services.twin.style_examples import read_style_examples

EXAMPLES, SOURCES, EARLIER = 6, 5, 8
MAX_LINE_CHARACTERS = 600
KINDS_BY_INTENT = {"question": KNOWLEDGE, "request": tuple(kind for kind in KNOWLEDGE if kind != "code")}


@dataclass(frozen=True)
class Context:
    examples: list[str]
    sources: list[Hit]
    earlier: list[WorkMessage]

    def prompt(self, persona: str, sender: str, text: str) -> str:
        """As JSON, so that no message can pass for another part of the prompt."""
        parts = {
            "persona": persona,
            "voice_examples": self.examples,
            "sources": {
                number: f"{hit.kind} {hit.key}: {hit.text}" for number, hit in enumerate(self.sources, 1)
            },
            "earlier_messages": [
                {
                    "by_owner": said.by_owner,
                    "name": "" if said.by_owner else said.sender_name,
                    "text": shorten(said.text, MAX_LINE_CHARACTERS),
                }
                for said in self.earlier
            ],
            "sender": sender,
            "message": text,
        }
        return json.dumps({name: part for name, part in parts.items() if part}, ensure_ascii=False)


async def gather(
    chat: WorkChat, index: Index, rules: Rules, home: Path, first: WorkMessage, text: str, intent: str
) -> Context:
    async def sources() -> list[Hit]:
        kinds, shared = KINDS_BY_INTENT.get(intent), rules.room(first.room).share
        return await index.search(text, SOURCES, kinds=kinds, audiences=shared) if kinds and shared else []

    await index.wait_for_model()
    examples, hits = await asyncio.gather(_examples(chat, index, rules, home, first.room, text), sources())
    return Context(examples, hits, _earlier(chat, first, intent))


async def _examples(
    chat: WorkChat, index: Index, rules: Rules, home: Path, room_id: str, text: str
) -> list[str]:
    rooms = [room_id, *(other for other, room in rules.rooms.items() if room.lend_voice and not room.ignore)]
    voices = [f"voice:{room}" for room in rooms]
    hits = await index.search(text, EXAMPLES, kinds=["work_chat"], audiences=voices)
    # Read again, as the index may be a moment behind a deletion.
    similar = [said for hit in hits if (said := chat.get(hit.key)) and said.audience in voices]
    edits = chat.latest(2, "room = ? AND author = 'edit'", room_id)
    own = "author IN (?, ?)"
    recent = [
        said
        for room in rooms
        for said in chat.latest(EXAMPLES, f"room = ? AND {own}", room, *OWN_WORDS)[::-1]
    ]
    texts = [said.text for said in edits + similar + recent]
    if len(set(texts)) < EXAMPLES:
        texts += await asyncio.to_thread(read_style_examples, home, rooms, EXAMPLES)
    return list(dict.fromkeys(shorten(text, MAX_LINE_CHARACTERS) for text in texts if text))[:EXAMPLES]


def _earlier(chat: WorkChat, first: WorkMessage, intent: str) -> list[WorkMessage]:
    def before(limit: int, condition: str, *values: str) -> list[WorkMessage]:
        return chat.latest(limit, f"room = ? AND id < ? AND {condition}", first.room, first.id, *values)

    found = [] if intent == "social" else before(3, "sender = ?", first.sender)
    if intent in KINDS_BY_INTENT:
        found += before(EARLIER, "thread = ''")
        if first.thread:
            found += before(1, "event_id = ?", first.thread) + before(EARLIER, "thread = ?", first.thread)
    return sorted(set(found), key=lambda said: said.id)
