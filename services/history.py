"""The conversation log. A row is a whole turn, or a message that the bot sent unasked."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any

from services.clock import Clock, instant
from services.database import Database
from services.trust import Trust
from services.usage import estimate_tokens

WINDOW_TOKENS, WINDOW_ITEMS = 8_000, 100

type Item = dict[str, Any]
"""A message, tool call or tool result, in the input format of the agents library."""


@dataclass(frozen=True)
class Exchange:
    ref: int
    at: datetime
    label: str
    """What it was, in code's words, such as "morning briefing"."""
    trust: Trust
    owner_text: str
    """The part that the owner wrote or said."""
    items: list[Item]


class History:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def current_conversation(self) -> int:
        return int(self._db.value("SELECT max(id) FROM conversations"))

    def start_conversation(self) -> None:
        self._db.execute("INSERT INTO conversations DEFAULT VALUES")

    def add(
        self,
        conversation: int,
        label: str,
        items: list[Item],
        trust: Trust,
        *,
        turn: str | None = None,
        owner_text: str = "",
    ) -> None:
        """A turn that is run again replaces its earlier row."""
        self._db.execute(
            """INSERT OR REPLACE INTO history (conversation, turn, at, label, trust, owner_text, items)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            conversation,
            turn,
            self._clock.now().timestamp(),
            label,
            trust,
            owner_text,
            json.dumps(items, ensure_ascii=False).encode(errors="replace").decode(),
        )

    def exchange(self, ref: int) -> Exchange | None:
        row = self._db.one("SELECT * FROM history WHERE id = ?", ref)
        return _exchange(row) if row else None

    def window(self, conversation: int, without_turn: str) -> list[Exchange]:
        """The latest whole exchanges that fit a prompt; the very last one always does."""
        rows = self._db.all(
            """SELECT * FROM history WHERE conversation = ?1 AND turn IS NOT ?2
               AND id >= (SELECT window_start FROM conversations WHERE id = ?1) ORDER BY id""",
            conversation,
            without_turn,
        )
        exchanges = [_exchange(row) for row in rows]
        # An exchange takes the larger of its shares of the two limits.
        shares = [
            max(estimate_tokens(row["items"]) / WINDOW_TOKENS, len(exchange.items) / WINDOW_ITEMS)
            for row, exchange in zip(rows, exchanges, strict=True)
        ]
        if sum(shares) > 1:
            # Dropping half at once keeps the prompt's start the same, and so cached, for many turns.
            kept = max(1, sum(total <= 0.5 for total in accumulate(reversed(shares))))
            exchanges = exchanges[-kept:]
            self._db.execute(
                "UPDATE conversations SET window_start = ? WHERE id = ?", exchanges[0].ref, conversation
            )
        return exchanges

    def loaded_tools(self, conversation: int) -> set[str]:
        return set(
            json.loads(self._db.value("SELECT loaded_tools FROM conversations WHERE id = ?", conversation))
        )

    def keep_tools_loaded(self, conversation: int, names: set[str]) -> None:
        self._db.execute(
            "UPDATE conversations SET loaded_tools = ? WHERE id = ?", json.dumps(sorted(names)), conversation
        )


def _exchange(row: sqlite3.Row) -> Exchange:
    return Exchange(
        row["id"],
        instant(row["at"]),
        row["label"],
        Trust(row["trust"]),
        row["owner_text"],
        json.loads(row["items"]),
    )
