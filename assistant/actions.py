"""The record of every call that has an effect, and the cards that code draws from it."""

import json
import re
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from assistant.tool import Plan, Tool
from assistant.turn import Turn
from services.core import Clock, Database, DaywardError, Trust, literal
from services.core.events import EventLog
from services.core.outbox import Button, Buttons, Message, Outbox, Urgency

CARD_LIFETIME = timedelta(hours=1)
KEPT_FOR = timedelta(days=365)
UNKNOWN = "It was cut short, and may or may not have happened. Do not call this again."
WAITING = "Not done yet: the owner has been sent a card to approve it. Do not call this again."
EXPIRED = "The owner did not answer in time. Nothing was done."
STORED_AS_FOREIGN = "_Stored as someone else's words, as I had just read outside text._"
# What an answered card says in place of its question.
OUTCOMES = {
    "done": "✅ Done.",
    "failed": "⚠️ This failed.",
    "rejected": "✖️ You said no. Nothing was done.",
    "expired": "⌛ Expired. Nothing was done.",
    "undone": "↩️ Undone.",
    "unknown": "⚠️ Cut short. It may or may not have happened.",
}
# Controls, and the characters that reorder text or carry it unseen. Joiners are part of ordinary writing.
HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)


@dataclass(frozen=True)
class PastCall:
    id: int
    tool: str
    arguments: str
    result: str
    trust: Trust
    state: str

    @property
    def done(self) -> bool:
        return self.state == "done"


def list_arguments(title: str, arguments: dict[str, object], wording: dict[str, str]) -> str:
    """A card with every one of the arguments, none shortened."""
    lines = [f"**{literal(title)}**"]
    for name, value in arguments.items():
        line = wording.get(name, f"_{literal(name.replace('_', ' '))}:_ {{}}")
        if name not in wording:
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(line.removesuffix("{}") + literal(shown))
        elif value is not None and (value or "{}" in line):
            lines.append(line.format(literal(_plain(value))))
    return "\n".join(filter(None, lines))


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value) or "(nothing)"


def spell_out_hidden(text: str) -> str:
    return HIDDEN.sub(lambda hidden: f"⟨U+{ord(hidden[0]):04X}⟩", text)


def undo_button(action_id: int) -> Button:
    return Button("Undo", "undo", str(action_id))


def offer_claim(action_id: int, receipt: str) -> tuple[str, Button]:
    """The receipt of something that is stored as foreign, and its button."""
    text = f"{spell_out_hidden(receipt)}\n\n{STORED_AS_FOREIGN}"
    return text, Button("These are my words", "claim", str(action_id))


def card_of(row: sqlite3.Row) -> str:
    return row["card"] or list_arguments(row["tool"], json.loads(row["arguments"]), {})


class Actions:
    def __init__(self, db: Database, clock: Clock, outbox: Outbox, events: EventLog) -> None:
        self._db, self._clock, self._outbox, self._events = db, clock, outbox, events

    def add(self, turn: Turn, tool: Tool, request: str, plan: Plan, label: Trust) -> int:
        """Store the call as running. To hold it, move it on in the same transaction."""
        card = plan.card or list_arguments(tool.activity, plan.arguments, tool.card)
        card_trust = Trust.of(label, plan.card_trust if tool.prepare else label)
        arguments, choices = json.dumps(plan.arguments, ensure_ascii=False), json.dumps(plan.choices)
        call = self._outbox.channel, turn.key, tool.name, request, arguments, turn.at.timestamp(), label
        query = """INSERT INTO actions (channel, turn, tool, request, arguments, at, trust,
                   card, choices, card_trust, state, result)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?) RETURNING id"""
        return int(self._db.value(query, *call, spell_out_hidden(card), choices, card_trust, UNKNOWN))

    def get(self, action_id: int) -> sqlite3.Row:
        row = self._db.one(
            "SELECT * FROM actions WHERE id = ? AND channel = ?", action_id, self._outbox.channel
        )
        if not row:
            raise DaywardError("This button is too old to use.")
        return row

    def in_state(self, state: str) -> list[sqlite3.Row]:
        return self._db.all(
            "SELECT * FROM actions WHERE state = ? AND channel = ? ORDER BY id", state, self._outbox.channel
        )

    def of_turn(self, turn: Turn) -> list[PastCall]:
        columns = "id, tool, request, result, state, trust, result_trust"
        query = f"SELECT {columns} FROM actions WHERE turn = ? AND state != 'failed' ORDER BY id"
        rows = self._db.all(query, turn.key)
        return [
            PastCall(action_id, tool, request, result, Trust.of(*labels), state)
            for action_id, tool, request, result, state, *labels in rows
        ]

    def to_take_back(self, before: Turn, since: datetime) -> list[sqlite3.Row]:
        """What the owner has asked for on this channel, done or still waiting, newest first."""
        query = """SELECT * FROM actions WHERE channel = ? AND turn != ? AND at >= ? AND state != 'failed'
                   AND (turn LIKE 'turn:%' OR turn LIKE 'update:%') ORDER BY id DESC"""
        return self._db.all(query, self._outbox.channel, before.key, since.timestamp())

    def latest(self, tools: tuple[str, ...], count: int) -> list[tuple[dict[str, Any], str]]:
        """The arguments and the state of the last calls to these tools, newest first."""
        query = """SELECT arguments, iif(state = 'waiting' AND expires_at < ?, 'expired', state) FROM actions
                   WHERE tool IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?"""
        rows = self._db.all(query, self._clock.now().timestamp(), json.dumps(tools), count)
        return [(json.loads(arguments), state) for arguments, state in rows]

    def stored_under_taint(self, text: str, other_than: str) -> bool:
        """Whether a tainted turn or a job once gave this text to a tool, which may have kept it."""
        query = "SELECT 1 FROM actions WHERE trust = 'foreign' AND tool != ? AND instr(request, ?)"
        return bool(self._db.one(query, other_than, json.dumps(text, ensure_ascii=False)[1:-1]))

    def own_tags(self) -> set[str]:
        """The tags that the owner's own entries have been given."""
        query = """SELECT DISTINCT tag.value FROM actions, json_each(arguments, '$.tags') AS tag
                   WHERE tool = 'log_daily_note' AND trust = 'owner' AND tag.type = 'text'"""
        return {tag.casefold() for (tag,) in self._db.all(query)}

    def move(self, action_id: int, before: str, after: str, result: str, **columns: object) -> bool:
        """Change its state. False if it was not in `before`, so of two callers only one gets True."""
        columns |= {"state": after, "result": result}
        moved = self._db.execute(
            f"UPDATE actions SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ? AND state = ?",
            *columns.values(),
            action_id,
            before,
        ).rowcount
        if moved and before != after:
            self._events.record("action", id=action_id, state=after)
            self._show_outcome(action_id, after)
        return moved > 0

    def reword_receipt(self, key: str, text: str, trust: Trust) -> None:
        """After a correction to what the action made, have its receipt show what Undo now removes."""
        if not (number := key.removeprefix("action:")).isdecimal():
            return  # A command or an import made it.
        action_id = int(number)
        self._db.execute("UPDATE actions SET receipt = ? WHERE id = ?", text, action_id)
        buttons = [undo_button(action_id)]
        if trust is Trust.FOREIGN:
            text, claim = offer_claim(action_id, text)
            buttons.append(claim)
        self._outbox.revise(f"receipt:{action_id}", text, (tuple(buttons),))

    def overdue(self) -> list[int]:
        """The cards, on any channel, that have waited too long."""
        query = "SELECT id FROM actions WHERE state = 'waiting' AND expires_at < ?"
        return [action_id for (action_id,) in self._db.all(query, self._clock.now().timestamp())]

    def expire(self) -> int:
        with self._db.transaction():
            return sum(self.move(action_id, "waiting", "expired", EXPIRED) for action_id in self.overdue())

    def _show_outcome(self, action_id: int, state: str) -> None:
        [row] = self._db.all("SELECT * FROM actions WHERE id = ?", action_id)
        if state in OUTCOMES and row["expires_at"]:
            self._outbox.revise(f"action:{action_id}", f"{OUTCOMES[state]}\n\n{card_of(row)}")
        if state == "undone" and row["receipt"]:
            self._outbox.revise(f"receipt:{action_id}", f"{OUTCOMES[state]}\n\n{row['receipt']}")

    def park(
        self,
        action_id: int,
        before: str,
        heading: str = "This needs your approval.",
        lifetime: timedelta | None = None,
        urgency: Urgency = Urgency.ALWAYS,
        question: str = "",
    ) -> None:
        """Hold the action until the owner taps its card. A question asks for a choice, not for consent."""
        expires_at = self._clock.now() + (lifetime or CARD_LIFETIME)
        with self._db.transaction():
            columns = {"expires_at": expires_at.timestamp(), "question": question}
            if not self.move(action_id, before, "waiting", WAITING, **columns):
                return
            approve = Button("Approve", "approve", str(action_id))
            reject = Button("Cancel" if question else "Reject", "reject", str(action_id))
            choices = json.loads(self.get(action_id)["choices"])
            rows = [(Button(label, "approve", f"{action_id}:{n}"),) for n, label in enumerate(choices)]
            buttons = (*rows, (reject,)) if rows else ((approve, reject),)
            heading = f"❓ {question}" if question else f"🔐 {heading}"
            self.show(action_id, heading, buttons, urgency=urgency, expires_at=expires_at)

    def show(self, action_id: int, heading: str, buttons: Buttons = (), **delivery: Any) -> None:
        row = self.get(action_id)
        text, trust = f"{heading}\n\n{card_of(row)}", Trust(row["card_trust"])
        self._outbox.put(Message(text, buttons, trust, key=f"action:{action_id}", **delivery))

    def prune(self) -> int:
        return self._db.execute(
            "DELETE FROM actions WHERE at < ?", (self._clock.now() - KEPT_FOR).timestamp()
        ).rowcount
