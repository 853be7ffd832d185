"""The conversation log. A row is a whole turn, a message that the bot sent unasked, or a summary."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from itertools import accumulate
from typing import Any, Protocol

from config import Settings
from services.core.clock import Clock, instant
from services.core.database import Database
from services.core.trust import Trust

WINDOW_TOKENS, WINDOW_ITEMS = 6_000, 40
SUMMARY_TOKENS, OLD_SUMMARY_TOKENS = 1_200, 250
OLD_RESULT_CHARACTERS = 200
"""A longer result of a tool stays in the prompt for one more turn only."""
SILENCE = timedelta(minutes=30)
ENDED_FOR = timedelta(minutes=1)
SUMMARY_LABEL = "summary of earlier messages"
ANY_FILE = "*"
"""Among a row's paths: it is not known which files its text came from."""
WITHHELD = "[Left out, as it may hold text from a folder that is private now.]"
# Below the half that a trim keeps, so that what is dropped has been summarised by then.
_SUMMARISE_AT = 0.4
_KEPT_OVER_SILENCE = 0.15
_LONG_RESULTS = f"""(SELECT total(length(CAST(value ->> 'output' AS BLOB))) FROM json_each(items)
                    WHERE length(value ->> 'output') > {OLD_RESULT_CHARACTERS})"""
_SHARE = f"""max((length(CAST(items AS BLOB)) - {_LONG_RESULTS}) / 4.0 / {WINDOW_TOKENS},
                 json_array_length(items) * 1.0 / {WINDOW_ITEMS})"""
"""How much of the window a row takes: the larger of its shares of the two limits."""
_STAMP = re.compile(r"^\[\w+ (\d{4}-[01]\d-[0-3]\d) \d\d:\d\d(?:;.*)?\]$", re.MULTILINE)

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
    """The part that the owner wrote or said, each message below a line with its time."""
    items: list[Item]
    paths: tuple[str, ...] = ()
    """The vault's files whose text it may hold."""
    turn: str | None = None

    @property
    def owner_words(self) -> str:
        return _STAMP.sub("", self.owner_text).strip()

    def text_of(self, role: str) -> str:
        """Without tool calls and their results."""
        return "\n\n".join(item["content"] for item in self.items if item.get("role") == role)

    def day(self, clock: Clock) -> date:
        """On which the owner sent it, which after downtime is not the day of the answer."""
        stamp = _STAMP.match(self.owner_text)
        return date.fromisoformat(stamp[1]) if stamp else clock.local(self.at).date()

    def as_text(self) -> str:
        """What both sides said, foreign text included."""
        if not self.owner_text:
            return self.text_of("assistant")
        asked = _STAMP.sub("", self.text_of("user")).strip()
        return f"Owner: {asked}\n\nAssistant: {self.text_of('assistant')}"


class Privacy(Protocol):
    """Which of the vault's files no model may see."""

    settings: Settings

    def privacy_test(self) -> Callable[[str], bool]: ...
    def moved_to_private_test(self) -> Callable[[str, float], bool]: ...


class History:
    """Gives no text that was read from a folder before that became private, or from a note moved there."""

    def __init__(self, db: Database, clock: Clock, vault: Privacy, on_change: Callable[[int], None]) -> None:
        self._db, self._clock, self._vault = db, clock, vault
        known = db.get_state("private_since_ref", {})
        last = db.value("SELECT coalesce(max(id), 0) FROM history")
        since = {name: known.get(name, last) for name in vault.settings.private_folders or ()}
        if since != known:
            db.set_state("private_since_ref", since)
        self._last_exposed = max(since.values(), default=0)
        """Later rows were written with every private folder already closed."""
        self._on_change = on_change
        """Told of each row that is added or replaced."""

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
        paths: Collection[str] = (ANY_FILE,),
    ) -> None:
        """A turn that is run again replaces its earlier row."""
        if earlier := self._db.value("SELECT id FROM history WHERE turn = ?", turn):
            self._on_change(earlier)
        query = """INSERT OR REPLACE INTO history (conversation, turn, at, label, trust, owner_text, items,
                   paths) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"""
        content = owner_text, _stored(items), json.dumps(sorted(paths))
        ref = self._db.value(query, conversation, turn, self._clock.now().timestamp(), label, trust, *content)
        self._on_change(ref)

    def exchange(self, ref: int) -> Exchange | None:
        row = self._db.one("SELECT * FROM history WHERE id = ?", ref)
        return self._exchanges([row])[0] if row else None

    def items_of(self, turn: str) -> list[Item]:
        return list(json.loads(self._db.value("SELECT items FROM history WHERE turn = ?", turn)))

    def labels(self, first_ref: int) -> list[tuple[int, Trust, bool]]:
        """The ref and label of every row from that one on, and whether its text is withheld."""
        rows = self._db.all("SELECT id, trust, paths, at FROM history WHERE id >= ? ORDER BY id", first_ref)
        withheld = self._withheld(rows)
        return [(ref, Trust(trust), ref in withheld) for ref, trust, *_ in rows]

    def window(self, conversation: int, without_turn: str) -> list[Exchange]:
        """Summaries of what was trimmed, then the latest whole exchanges that fit. The last always does."""
        start = self._db.value("SELECT window_start FROM conversations WHERE id = ?", conversation)
        query = f"""SELECT *, {_SHARE} AS share FROM history WHERE conversation = ?
                    AND turn IS NOT ? AND id >= ? AND summary_from IS NULL ORDER BY id DESC LIMIT ?"""
        rows = self._db.all(query, conversation, without_turn, start, 5 * WINDOW_ITEMS)[::-1]  # Ample.
        # Dropping half at once keeps the prompt's start the same, and so cached, for many turns.
        max_share, kept = 1.0, 0.5
        if rows and self._clock.now() - instant(rows[-1]["at"]) >= SILENCE:
            max_share = kept = _KEPT_OVER_SILENCE  # No provider's cache lasts that long.
        if sum(row["share"] for row in rows) > max_share:
            rows = _leading(rows[::-1], kept)[::-1]
            start = rows[0]["id"]
            self._db.execute("UPDATE conversations SET window_start = ? WHERE id = ?", start, conversation)
        summaries = self._db.all(
            # An old foreign summary costs only a stub.
            f"""SELECT *, length(CAST(items AS BLOB)) / 4.0 / iif(
                    at > ? OR trust = 'foreign', {SUMMARY_TOKENS}, {OLD_SUMMARY_TOKENS}) AS share
                FROM history WHERE conversation = ? AND summary_from < ? ORDER BY id DESC LIMIT 20""",
            (self._clock.now() - SILENCE).timestamp(),
            conversation,
            start,
        )
        return self._exchanges(_leading(summaries, 1)[::-1] + rows)

    def awaiting_summary(self) -> list[int]:
        """The conversations that have grown long, have ended or have gone quiet since their last summary."""
        now = self._clock.now()
        rows = self._db.all(
            f"""SELECT conversation FROM history WHERE NOT summarised GROUP BY conversation
                HAVING sum({_SHARE}) >= ? OR max(at) <= iif(conversation = ?, ?, ?)""",
            _SUMMARISE_AT,
            self.current_conversation(),
            (now - SILENCE).timestamp(),
            (now - ENDED_FOR).timestamp(),
        )
        return [conversation for (conversation,) in rows]

    def unsummarised(self, conversation: int) -> list[Exchange]:
        """The oldest exchanges without a summary, two windows' worth at most."""
        query = f"""SELECT *, {_SHARE} AS share FROM history
                    WHERE conversation = ? AND NOT summarised ORDER BY id LIMIT {WINDOW_ITEMS}"""
        rows = self._db.all(query, conversation)
        return self._exchanges(_leading(rows, 2))

    def add_summaries(self, conversation: int, covered: Sequence[Exchange], texts: dict[Trust, str]) -> None:
        """Summaries take their last exchange's time, so a foreign one becomes a stub when that would."""
        first, last = covered[0], covered[-1]
        paths = json.dumps(sorted({path for exchange in covered for path in exchange.paths}))
        with self._db.transaction():
            query = "UPDATE history SET summarised = 1 WHERE conversation = ? AND id BETWEEN ? AND ?"
            self._db.execute(query, conversation, first.ref, last.ref)
            for trust, text in texts.items():
                item = {"role": "assistant", "content": f"[A {SUMMARY_LABEL}: {text}]"}
                ref = self._db.value(
                    """INSERT INTO history (conversation, at, label, trust, owner_text, items, summary_from,
                       paths, summarised) VALUES (?, ?, ?, ?, '', ?, ?, ?, 1) RETURNING id""",
                    *(conversation, last.at.timestamp(), SUMMARY_LABEL, trust, _stored([item]), first.ref),
                    paths,
                )
                self._on_change(ref)

    def loaded_tools(self, conversation: int) -> set[str]:
        stored = self._db.value("SELECT loaded_tools FROM conversations WHERE id = ?", conversation)
        return set(json.loads(stored))

    def keep_tools_loaded(self, conversation: int, names: set[str]) -> None:
        self._db.execute(
            "UPDATE conversations SET loaded_tools = ? WHERE id = ?", json.dumps(sorted(names)), conversation
        )

    def _withheld(self, rows: list[sqlite3.Row]) -> set[int]:
        if not self._vault.settings.private_folders:
            return set()
        is_private, was_moved = cache(self._vault.privacy_test()), self._vault.moved_to_private_test()
        to_system_time = time.time() - self._clock.now().timestamp()

        def is_closed(path: str, row: sqlite3.Row) -> bool:
            if path.endswith(ANY_FILE):
                return row["id"] <= self._last_exposed and (path == ANY_FILE or is_private(path))
            return is_private(path) or was_moved(path, row["at"] + to_system_time)

        return {row["id"] for row in rows if any(is_closed(path, row) for path in json.loads(row["paths"]))}

    def _exchanges(self, rows: list[sqlite3.Row]) -> list[Exchange]:
        withheld = self._withheld(rows)
        return [_owners_part(each) if each.ref in withheld else each for each in map(_exchange, rows)]


def _owners_part(exchange: Exchange) -> Exchange:
    asked = [{"role": "user", "content": exchange.owner_text}] * bool(exchange.owner_text)
    items = [*asked, {"role": "assistant", "content": WITHHELD}]
    return replace(exchange, trust=Trust.OWNER, items=items, paths=())


def _leading(rows: list[sqlite3.Row], max_share: float) -> list[sqlite3.Row]:
    """The first row, and as many more as fit that share of the window."""
    return rows[: max(1, sum(total <= max_share for total in accumulate(row["share"] for row in rows)))]


def _stored(items: list[Item]) -> str:
    return json.dumps(items, ensure_ascii=False).encode(errors="replace").decode()


def _exchange(row: sqlite3.Row) -> Exchange:
    items, paths = json.loads(row["items"]), tuple(json.loads(row["paths"]))
    at, trust = instant(row["at"]), Trust(row["trust"])
    return Exchange(row["id"], at, row["label"], trust, row["owner_text"], items, paths, row["turn"])
