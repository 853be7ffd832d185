"""Replies in the owner's name. Each waits for the owner's decision, and is sent at most once."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import timedelta

from config import Settings
from services.core import Clock, Database, DaywardError, Trust, explain, is_blank, literal, shorten
from services.core.events import EventLog
from services.core.fingerprint import fingerprint, short_hash
from services.core.outbox import Button, Message, Outbox, Urgency
from services.twin import matrix
from services.twin.chat import WorkMessage

SHOWN_CHARACTERS = 1000
BRIEFING_LINES = 5
FAILED = "Sending failed."
EARLIER_TEXT_WENT = "An earlier try had already arrived, so the changed text was not sent."
OUT_OF_DATE = "That card is out of date, so nothing was sent. /drafts shows what is waiting."
CLOSED = {
    "sending": "That reply is already on its way.",
    "sent": "That reply has already been sent.",
    "rejected": "That draft was rejected.",
    "withdrawn": "That draft was withdrawn.",
}


@dataclass(frozen=True, kw_only=True)
class ReplyDraft:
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
    """Whether the reply names the message that it answers, as it does in a group."""
    transaction_id: str = ""
    at: float = 0
    state: str = "waiting"
    result: str = ""

    @property
    def ref(self) -> str:
        return f"{self.id}-{fingerprint(self.transaction_id, self.at)}"

    @property
    def in_doubt(self) -> bool:
        """A send has failed, perhaps after the homeserver took it."""
        return self.reason.startswith(FAILED)

    @property
    def outcome(self) -> str | None:
        """None while it waits."""
        if self.state in ("rejected", "withdrawn"):
            went = "If the failed try did arrive, I will tell you." if self.in_doubt else "Nothing was sent."
            return f"{self.result or self.state.capitalize()}. {went}"
        return {"sending": "Sending…", "sent": self.result or "Sent."}.get(self.state)

    @property
    def heading(self) -> str:
        place = "" if self.room == self.sender else f" in {literal(self.room)}"
        return f"**{literal(self.sender)}**{place}"

    @property
    def exchange(self) -> str:
        asked = f"{self.heading}\n> {literal(shorten(self.message, SHOWN_CHARACTERS)) or '(deleted)'}"
        return f"{asked}\n\n**Your reply**\n> {literal(self.text)}" if self.text else asked

    def card(self, urgency: Urgency = Urgency.ALWAYS) -> Message:
        key = f"draft:{self.id}"
        if self.outcome:
            text = f"{'📤' if self.state == 'sent' else '✍️'} {self.exchange}\n\n**{literal(self.outcome)}**"
            return Message(text, trust=Trust.FOREIGN, urgency=urgency, key=key)
        score = f" Confidence {self.confidence:.0%}." if self.text else ""
        parts = [f"✍️ {self.exchange}", f"{literal(self.reason)}{score}"]
        if self.text:
            sources = "".join(f"\n- {literal(source)}" for source in self.evidence)
            parts.append(f"Evidence:{sources or ' none.'}")
        approve = Button("Approve", "draft_approve", f"{self.ref} {fingerprint(self.text)}")
        others = Button("Edit", "draft_edit", self.ref), Button("Reject", "draft_reject", self.ref)
        buttons = (approve, *others) if self.text else others
        return Message("\n\n".join(parts), (buttons,), Trust.FOREIGN, urgency=urgency, key=key)


def _draft(row: sqlite3.Row) -> ReplyDraft:
    values = {name: row[name] for name in ReplyDraft.__dataclass_fields__}
    values |= {name: tuple(json.loads(row[name])) for name in ("evidence", "events")}
    return ReplyDraft(**values)


class ReplyDrafts:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, outbox: Outbox, events: EventLog
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._outbox, self._events = outbox, events
        self._in_flight: set[int] = set()

    def waiting(self) -> list[ReplyDraft]:
        return self._where("state = 'waiting'")

    def sending(self) -> list[ReplyDraft]:
        return self._where("state = 'sending'")

    def briefing_lines(self) -> list[str]:
        drafts = self.waiting()
        lines = [
            f"Draft for {draft.heading}: {literal(shorten(' '.join(draft.message.split()), 80))}"
            for draft in drafts[:BRIEFING_LINES]
        ]
        rest = len(drafts) - len(lines)
        return [*lines, f"{rest} more in /drafts"] if rest else lines

    def find(self, ref: str) -> ReplyDraft | None:
        return next((each for each in self._where("id = ?", ref.partition("-")[0]) if each.ref == ref), None)

    def still_waiting(self, ref: str) -> ReplyDraft:
        if not (draft := self.find(ref)):
            raise DaywardError(OUT_OF_DATE)
        if draft.state != "waiting":
            raise DaywardError(CLOSED[draft.state])
        return draft

    async def approve(self, shown: str) -> ReplyDraft:
        """Takes its button's argument, and sends the text that stood beside that button or nothing."""
        ref, _, text = shown.partition(" ")
        if text != fingerprint((draft := self.still_waiting(ref)).text):
            raise DaywardError(OUT_OF_DATE)
        return await self.edit(ref, draft.text)

    async def edit(self, ref: str, text: str) -> ReplyDraft:
        """Send this text in the draft's place. Returns the draft as it stands afterwards."""
        with self._db.transaction(durable=True):
            draft, text = self.still_waiting(ref), text.strip()
            if is_blank(text):
                raise DaywardError("There is no text to send. Write some first.")
            if len(text) > matrix.MAX_MESSAGE_CHARACTERS:
                raise DaywardError(matrix.TOO_LONG)
            query = """UPDATE work_drafts SET edited = edited OR text != ?1, text = ?1, automatic = 0
                       WHERE id = ?2"""
            self._db.execute(query, text, draft.id)
            draft = self._move(draft.id, "sending")
        return await self._send(draft, tell=False)

    def reject(self, ref: str) -> None:
        with self._db.transaction(durable=True):
            self._move(self.still_waiting(ref).id, "rejected")

    def show(self, draft: ReplyDraft, urgency: Urgency = Urgency.ALWAYS) -> None:
        """A new card takes the place of the earlier one, so that only one holds the text."""
        card = draft.card(urgency)
        with self._db.transaction():
            self._outbox.revise(str(card.key), f"✍️ The draft for {draft.heading} is further down.")
            self._outbox.put(card)

    def add(self, draft: ReplyDraft, automatic: bool) -> None:
        """An automatic one goes with the next `send_due`."""
        stem = f"dayward-draft-{short_hash(draft.events[0], 32)}"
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
            self.show(self._where("id = ?", added.lastrowid)[0], Urgency.NOTICE)

    def count_automatic(self, room_id: str, span: timedelta) -> int:
        since = (self._clock.now() - span).timestamp()
        condition = "state IN ('sending', 'sent') AND room_id = ? AND automatic AND at > ?"
        return len(self._where(condition, room_id, since))

    async def send_due(self) -> None:
        """Send automatic replies, and approved ones that a kill cut short."""
        while due := [draft for draft in self.sending() if draft.id not in self._in_flight]:
            await self._send(due[0], tell=True)

    def open_in(self, room_id: str) -> list[ReplyDraft]:
        drafts = self._where("state IN ('waiting', 'sending') AND room_id = ?", room_id)
        return [draft for draft in drafts if draft.id not in self._in_flight]

    def withdraw(self, drafts: list[ReplyDraft], why: str) -> None:
        for draft in drafts:
            self._move(draft.id, "withdrawn", f"Withdrawn: {why}")

    def erase(self, deleted: list[WorkMessage]) -> None:
        """Take these messages out of drafts and their cards, with unsent replies, which may quote them."""
        events = json.dumps([said.event_id for said in deleted])
        replies = json.dumps([[said.room, said.text] for said in deleted if said.author in ("draft", "edit")])
        asked = """UPDATE work_drafts SET message = '', text = iif(state IN ('sending', 'sent'), text, '')
                   WHERE EXISTS (SELECT 1 FROM json_each(events) JOIN json_each(?) USING (value))
                   RETURNING id"""
        sent = """UPDATE work_drafts SET text = '' WHERE state = 'sent'
                  AND (room_id, text) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?)) RETURNING id"""
        with self._db.transaction():
            for (draft_id,) in self._db.all(asked, events) + self._db.all(sent, replies):
                self._redraw(draft_id)

    def echoed(self, transaction_id: str, text: str) -> str:
        """A reply has shown up in its room, which settles any doubt. Returns its author."""
        row = self._db.one("SELECT * FROM work_drafts WHERE transaction_id = ?", transaction_id)
        if not row:
            return "draft"
        if row["state"] != "sent" or text != row["text"]:
            if row["id"] in self._in_flight:
                self._arrived(row["id"], text, "Sent.")
            else:
                self.show(self._arrived(row["id"], text, "This reply did arrive."), Urgency.NOTICE)
        return "edit" if row["edited"] and text == row["text"] else "draft"

    async def _send(self, draft: ReplyDraft, tell: bool) -> ReplyDraft:
        reply_to = draft.events[-1] if draft.quotes or draft.thread else ""
        self._in_flight.add(draft.id)
        went, failure = None, ""
        try:
            event_id = await matrix.send(
                self._settings, draft.transaction_id, draft.room_id, draft.text, draft.thread, reply_to
            )
            went = None if draft.in_doubt else draft.text
            # The server may have answered for an earlier try, which had another text.
            went = await matrix.read(self._settings, draft.room_id, event_id)
        except Exception as error:
            failure = explain(error)
        finally:
            self._in_flight.discard(draft.id)
        with self._db.transaction():
            [draft] = self._where("id = ?", draft.id)
            if draft.state == "sending" and went is None:
                reason = f"{FAILED} {failure} If it did arrive, I will tell you, and send no second one."
                self._db.execute("UPDATE work_drafts SET reason = ? WHERE id = ?", reason, draft.id)
                draft = self._move(draft.id, "waiting")
            elif draft.state == "sending" and went is not None:
                draft = self._arrived(draft.id, went, "Sent in your name." if tell else "Sent.")
            if tell:
                self.show(draft, Urgency.NOTICE)
        return draft

    def _arrived(self, draft_id: int, text: str, result: str) -> ReplyDraft:
        """The draft takes the text that is in the room."""
        query = "UPDATE work_drafts SET text = ?1, edited = 0 WHERE id = ?2 AND text != ?1"
        if self._db.execute(query, text, draft_id).rowcount:
            result = EARLIER_TEXT_WENT
        return self._move(draft_id, "sent", result)

    def _move(self, draft_id: int, state: str, result: str = "") -> ReplyDraft:
        self._db.execute("UPDATE work_drafts SET state = ?, result = ? WHERE id = ?", state, result, draft_id)
        return self._redraw(draft_id)

    def _redraw(self, draft_id: int) -> ReplyDraft:
        [draft] = self._where("id = ?", draft_id)
        card = draft.card()
        self._outbox.revise(str(card.key), card.text, card.buttons)
        self._events.record("draft", id=draft_id, state=draft.state, failed=draft.in_doubt)
        return draft

    def _where(self, condition: str, *values: object) -> list[ReplyDraft]:
        rows = self._db.all(f"SELECT * FROM work_drafts WHERE {condition} ORDER BY id", *values)
        return [_draft(row) for row in rows]
