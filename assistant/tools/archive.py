"""The conversations that the owner imported from ChatGPT, Claude or transcripts."""

import asyncio
import sqlite3
from datetime import date
from typing import Annotated

from pydantic import Field

from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.tools.search_results import search_outcome
from services.archive.search import KIND
from services.archive.store import Archive, speaker
from services.core import Trust
from services.search.index import Index
from services.search.scope import Scope, period_between

MAX_FOUND, LISTED = 8, 25
SHOWN_CHARACTERS, NEIGHBOUR_CHARACTERS, NEIGHBOURS = 6000, 1200, 3

Number = Annotated[int, Field(ge=1, le=10**9)]


def _outcome(parts: list[str], joint: str = "\n\n") -> Outcome:
    if not parts:
        return Outcome("Nothing was found. `dayward import` brings in a ChatGPT or Claude export.")
    return Outcome(joint.join(parts), Trust.FOREIGN)


def _described(row: sqlite3.Row) -> str:
    details = f"{row['source']}, {row['day'] or 'undated'}, {row['size']} messages"
    return f"conversation {row['id']}: {row['title']} ({details}) {row['summary'] or ''}".strip()


async def _open(conversation: Number, message: Number, page: Number, archive: Archive) -> Outcome:
    row = await asyncio.to_thread(archive.conversation, conversation)
    message, parts = min(message, row["size"]), [_described(row)]
    for each in await asyncio.to_thread(
        archive.messages, conversation, message - NEIGHBOURS, message + NEIGHBOURS
    ):
        is_asked = each["number"] == message
        start = SHOWN_CHARACTERS * (page - 1) * is_asked
        end = start + (SHOWN_CHARACTERS if is_asked else NEIGHBOUR_CHARACTERS)
        rest = f"… [goes on, page {page + 1}]" if is_asked else "… [cut short]"
        if is_asked or page == 1:
            text = each["text"][start:end] + rest * (len(each["text"]) > end)
            parts.append(f"[message {each['number']}, {speaker(each)}, {each['day'] or 'undated'}]\n{text}")
    return _outcome(parts)


def archive_skill(index: Index, archive: Archive) -> Skill:
    async def search_archive(
        query: str = "",
        date_from: date | None = None,
        date_to: date | None = None,
        conversation: Number | None = None,
        message: Number = 1,
        page: Number = 1,
    ) -> Outcome:
        """Search the conversations that the owner imported from ChatGPT, Claude or transcripts. Without a
        query, list the newest. With `conversation`, read its `message` and those around it. The
        query may hold show:all, show:newest or show:oldest."""
        if conversation:
            return await _open(conversation, message, page, archive)
        period = period_between(date_from, date_to)
        if query.strip():
            results = await index.look_up(query, MAX_FOUND, Scope((KIND,), period=period))
            if not results.hits:
                return _outcome([])
            return search_outcome(results, lambda hit: f"{hit.key}, {hit.day or 'undated'}")
        rows = await asyncio.to_thread(archive.newest, period, LISTED + 1, LISTED * (page - 1))
        more = [f"More on page {page + 1}."] * (len(rows) > LISTED)
        return _outcome([*map(_described, rows[:LISTED]), *more], "\n")

    tool = Tool(
        search_archive,
        Effect.READ,
        "Looking through old chats",
        keywords="history legacy old earlier past chats export gpt discussed talked asked open",
    )
    return Skill("archive", [tool])
