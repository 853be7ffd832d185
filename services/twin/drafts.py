"""Replies in the owner's name. Each waits for the owner's decision, and is sent at most once."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from config import Settings
from services.clock import Clock
from services.database import Database
from services.errors import explain
from services.events import EventLog
from services.markdown import is_blank, literal, shorten
from services.outbox import Button, Message, Outbox, Urgency
from services.trust import Trust
from services.twin import matrix

SHOWN_CHARACTERS = 1000
BRIEFING_LINES = 5
CLOSED = {
    "sending": "That reply is already on its way.",
    "sent": "That reply has already been sent.",
    "rejected": "That draft was rejected. Nothing was sent.",
    "withdrawn": "That draft was withdrawn. Nothing was sent.",
}


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Every text in it is plain and foreign."""

    id: int = 0
    room_id: str
    room: str
    """Its name."""
    sender: str
    message: str
    text: str
    """Empty if no model could write it, so that only an edit can send it."""
    evidence: tuple[str, ...]
    confidence: float
    reason: str
    thread: str
    events: tuple[str, ...]
    quotes: bool
    """Whether the reply names the message that it answers."""

    @property
    def heading(self) -> str:
        place = "" if self.room == self.sender else f" in {literal(self.room)}"
        return f"**{literal(self.sender)}**{place}"

    @property
    def exchange(self) -> str:
        asked = f"{self.heading}\n> {literal(shorten(self.message, SHOWN_CHARACTERS))}"
        return f"{asked}\n\n**Your reply**\n> {literal(self.text)}" if self.text else asked

    def card(self, urgency: Urgency = Urgency.ALWAYS) -> Message:
        score = f" Confidence {self.confidence:.0%}." if self.text else ""
        parts = [f"✍️ {self.exchange}", f"{literal(self.reason)}{score}"]
        if self.text:
            sources = "".join(f"\n- {literal(source)}" for source in self.evidence)
            parts.append(f"Evidence:{sources or ' none.'}")
        labels = ["Approve"] * bool(self.text) + ["Edit", "Reject"]
        buttons = tuple(Button(label, f"draft_{label.lower()}", str(self.id)) for label in labels)
        return Message("\n\n".join(parts), (buttons,), Trust.FOREIGN, urgency=urgency)


def _draft(row: sqlite3.Row) -> Draft:
    values = {name: row[name] for name in Draft.__dataclass_fields__}
    values |= {name: tuple(json.loads(row[name])) for name in ("evidence", "events")}
    return Draft(**values)


class Drafts:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, outbox: Outbox, events: EventLog
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._outbox, self._events = outbox, events
        self._in_flight: set[int] = set()

    def waiting(self) -> list[Draft]:
        return self._where("state = 'waiting'")

    def briefing_lines(self) -> list[str]:
        drafts = self.waiting()
        lines = [
            f"Draft for {draft.heading}: {literal(shorten(' '.join(draft.message.split()), 80))}"
            for draft in drafts[:BRIEFING_LINES]
        ]
        rest = len(drafts) - len(lines)
        return [*lines, f"{rest} more in /drafts"] if rest else lines

    def why_closed(self, draft_id: int) -> str | None:
        state = self._db.value("SELECT state FROM work_drafts WHERE id = ?", draft_id)
        return None if state == "waiting" else CLOSED.get(state, "There is no such draft.")

    async def approve(self, draft_id: int) -> str:
        return await self._release(draft_id, None)

    async def edit(self, draft_id: int, text: str) -> str:
        """Send this text in the draft's place."""
        return await self._release(draft_id, text.strip())

    async def reject(self, draft_id: int) -> str:
        with self._db.transaction(durable=True):
            if closed := self.why_closed(draft_id):
                return closed
            self._move(draft_id, "rejected")
        return "Rejected. Nothing was sent."

    def add(self, draft: Draft, automatic: bool) -> None:
        """An automatic one goes with the next `send_due`."""
        stem = f"dayward-draft-{sha256(draft.events[0].encode()).hexdigest()[:32]}"
        earlier = self._db.value("SELECT count(*) FROM work_drafts WHERE transaction_id GLOB ?", f"{stem}*")
        values = vars(draft) | {
            "id": None,
            "transaction_id": f"{stem}-{earlier}",
            "evidence": json.dumps(draft.evidence),
            "events": json.dumps(draft.events),
            "at": self._clock.now().timestamp(),
            "state": "sending" if automatic else "waiting",
            "automatic": automatic,
        }
        marks = ", ".join("?" * len(values))
        added = self._db.execute(
            f"INSERT INTO work_drafts ({', '.join(values)}) VALUES ({marks})", *values.values()
        )
        if not automatic:
            self._outbox.put(self._where("id = ?", added.lastrowid)[0].card(Urgency.NOTICE))

    def count_automatic(self, room_id: str, span: timedelta) -> int:
        since = (self._clock.now() - span).timestamp()
        return len(
            self._where(
                "state IN ('sending', 'sent') AND room_id = ? AND automatic AND at > ?", room_id, since
            )
        )

    async def send_due(self) -> None:
        """Send automatic replies, and approved ones that a kill cut short."""
        while due := [draft for draft in self._where("state = 'sending'") if draft.id not in self._in_flight]:
            await self._send(due[0], tell=True)

    def open_in(self, room_id: str) -> list[Draft]:
        drafts = self._where("state IN ('waiting', 'sending') AND room_id = ?", room_id)
        return [draft for draft in drafts if draft.id not in self._in_flight]

    def withdraw(self, drafts: list[Draft], why: str) -> None:
        for draft in drafts:
            self._move(draft.id, "withdrawn")
        for heading in dict.fromkeys(draft.heading for draft in drafts):
            self._tell(f"The draft for {heading} is withdrawn: {why}.")

    def echoed(self, transaction_id: str, text: str) -> str:
        """A reply has shown up in its room, which settles any doubt. Returns its author."""
        row = self._db.one("SELECT * FROM work_drafts WHERE transaction_id = ?", transaction_id)
        if not row:
            return "draft"
        unexpected = row["state"] != "sent" and row["id"] not in self._in_flight
        if unexpected or text != row["text"]:
            self._tell(f"This reply to {_draft(row).heading} did arrive:\n> {literal(text)}")
        self._move(row["id"], "sent")
        return "edit" if row["edited"] and text == row["text"] else "draft"

    async def _release(self, draft_id: int, text: str | None) -> str:
        with self._db.transaction(durable=True):
            if closed := self.why_closed(draft_id):
                return closed
            written = self._where("id = ?", draft_id)[0].text
            text = written if text is None else text
            if is_blank(text):
                return "There is no text to send. Edit the draft to write some."
            if len(text) > matrix.LONGEST_MESSAGE:
                return matrix.TOO_LONG
            self._db.execute(
                "UPDATE work_drafts SET text = ?, edited = edited OR ?, automatic = 0 WHERE id = ?",
                text,
                text != written,
                draft_id,
            )
            self._move(draft_id, "sending")
        return await self._send(self._where("id = ?", draft_id)[0], tell=False)

    async def _send(self, draft: Draft, tell: bool) -> str:
        transaction_id = self._db.value("SELECT transaction_id FROM work_drafts WHERE id = ?", draft.id)
        reply_to = draft.events[-1] if draft.quotes or draft.thread else ""
        self._in_flight.add(draft.id)
        try:
            await matrix.send(
                self._settings, transaction_id, draft.room_id, draft.text, draft.thread, reply_to
            )
        except Exception as error:
            if self._where("id = ? AND state = 'sending'", draft.id):
                return self._put_back(draft, f"Sending failed. {explain(error)}")
        finally:
            self._in_flight.discard(draft.id)
        with self._db.transaction():
            self._move(draft.id, "sent")
            if tell:
                self._tell(f"📤 Sent in your name to {draft.exchange}")
        return "Sent."

    def _put_back(self, draft: Draft, reason: str) -> str:
        with self._db.transaction():
            self._db.execute("UPDATE work_drafts SET reason = ? WHERE id = ?", reason, draft.id)
            self._move(draft.id, "waiting")
            self._outbox.put(self._where("id = ?", draft.id)[0].card(Urgency.NOTICE))
        return f"{reason} The draft is still waiting."

    def _move(self, draft_id: int, state: str) -> None:
        moved = self._db.execute(
            "UPDATE work_drafts SET state = ?1 WHERE id = ?2 AND state != ?1", state, draft_id
        )
        if moved.rowcount:
            self._events.record("draft", id=draft_id, state=state)

    def _tell(self, text: str) -> None:
        self._outbox.put(Message(text, trust=Trust.FOREIGN, urgency=Urgency.NOTICE))

    def _where(self, condition: str, *values: object) -> list[Draft]:
        rows = self._db.all(f"SELECT * FROM work_drafts WHERE {condition} ORDER BY id", *values)
        return [_draft(row) for row in rows]
