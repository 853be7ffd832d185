"""Everything the owner sends, stored before it is acknowledged and kept until it is dealt with."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from services.core.clock import Clock, instant
from services.core.database import Database
from services.core.history import History
from services.core.tasks import Wakeup
from services.core.trust import Trust

NEXT_PART_WAIT = timedelta(seconds=2)
DELAYED_AFTER = timedelta(seconds=60)
KEPT_FOR = timedelta(days=30)


class InboxState(StrEnum):
    NEW = "new"
    WORKING = "working"
    """A command or tap that is being carried out."""
    RECORDING = "recording"
    """Audio that waits to be transcribed. Later messages wait behind it."""
    UNOPENED = "unopened"
    """A file or picture that waits to be fetched and read. Later messages wait behind it."""
    HELD = "held"
    """Audio that waits for the owner's tap."""
    QUEUED = "queued"
    DONE = "done"


class AttachedFile(NamedTuple):
    """A kept file, as a message shows it to the model."""

    ref: int
    summary: str
    """In code's words alone, such as "picture 7"."""
    text: str = ""
    """Its name, and its text or the start of that. Foreign, whoever sent it."""
    picture: str = ""
    """The path of its copy for a model that can see."""


@dataclass(frozen=True)
class Incoming:
    """A message for the assistant, as its channel labelled it."""

    text: str
    foreign_source: str | None = None
    """How someone else's text got here, such as "forwarded message". None for the owner's words."""
    spoken: bool = False
    quote: str = ""
    """The message that this one replies to."""
    quote_is_foreign: bool = False
    may_continue: bool = False
    """It is near the length limit or in an album, so that a further part may follow."""
    unseen_attachment: bool = False
    attachments: tuple[AttachedFile, ...] = ()
    origin: str = ""
    """A line that says who wrote a forward, and when."""
    transcript: str = ""
    """The part of the text that was spoken."""

    @property
    def trust(self) -> Trust:
        return Trust.FOREIGN if self.foreign_source else Trust.OWNER

    @property
    def whole_trust(self) -> Trust:
        """Of the text with its quote and attachments."""
        return Trust.FOREIGN if self.quote_is_foreign or self.attachments else self.trust


@dataclass(frozen=True)
class Received:
    id: int
    payload: str
    state: InboxState
    sent_at: datetime
    received_at: datetime
    message: Incoming
    conversation: int
    turn: int | None
    attempts: int
    has_message: bool
    """It is no command, tap or answer to a form."""

    @property
    def is_busy(self) -> bool:
        """It is being transcribed, opened or answered."""
        answering = self.state is InboxState.QUEUED and bool(self.turn)
        return answering or self.state in (InboxState.RECORDING, InboxState.UNOPENED)

    @property
    def delayed(self) -> bool:
        return self.received_at - self.sent_at > DELAYED_AFTER

    def continues(self, earlier: "Received") -> bool:
        """Whether this is the next part of a message that the sender's app split."""
        before, message = earlier.message, self.message
        alike = before.foreign_source == message.foreign_source and message.quote in ("", before.quote)
        alike = alike and before.origin == message.origin
        soon = self.sent_at - earlier.sent_at <= 2 * NEXT_PART_WAIT
        return before.may_continue and soon and alike and not message.spoken


class Inbox:
    def __init__(self, db: Database, clock: Clock, history: History, channel: str) -> None:
        self._db, self._clock, self._history, self._channel = db, clock, history, channel
        self.wakeups = {state: Wakeup() for state in InboxState}
        self.turn_wakeup = self.wakeups[InboxState.QUEUED]

    def store(self, key: str | None, payload: str, sent_at: datetime) -> int | None:
        """The new row's id. A key that is already stored is a second delivery, and changes nothing."""
        self.wakeups[InboxState.NEW].notify()
        stored: int | None = self._db.value(
            """INSERT OR IGNORE INTO inbox (channel, key, payload, sent_at, received_at)
               VALUES (?, ?, ?, ?, ?) RETURNING id""",
            self._channel,
            key,
            payload,
            sent_at.timestamp(),
            self._clock.now().timestamp(),
        )
        return stored

    def waiting(self, *states: InboxState, limit: int = 100) -> list[Received]:
        condition = f"channel = ? AND state IN ({','.join('?' * len(states))}) ORDER BY id LIMIT ?"
        return self._where(condition, self._channel, *states, limit)

    def _where(self, condition: str, *values: object) -> list[Received]:
        return [_received(row) for row in self._db.all(f"SELECT * FROM inbox WHERE {condition}", *values)]

    def forwards(self) -> list[Received]:
        """Those that have been dealt with, oldest first."""
        query = """SELECT * FROM inbox INDEXED BY inbox_forwards
                   WHERE channel = ? AND state = ? AND message ->> 'origin' != '' ORDER BY id"""
        rows = self._db.all(query, self._channel, InboxState.DONE)
        return list(map(_received, rows))

    def get(self, inbox_id: int) -> Received | None:
        return next(iter(self._where("id = ? AND channel = ?", inbox_id, self._channel)), None)

    def name(self, inbox_id: int, message_id: int) -> None:
        """Note the channel's id for the message, by which replies and edits refer to it."""
        self._db.execute("UPDATE inbox SET message_id = ? WHERE id = ?", message_id, inbox_id)

    def versions(self, message_id: int) -> list[Received]:
        """The message and its edits, oldest first."""
        return self._where("message_id = ? ORDER BY id", message_id)

    def reword(self, inbox_id: int, message: Incoming) -> None:
        self._db.execute("UPDATE inbox SET message = ? WHERE id = ?", json.dumps(asdict(message)), inbox_id)

    def of_turn(self, turn_id: int) -> list[Received]:
        return sorted(self._where("turn = ? AND +channel = ?", turn_id, self._channel), key=lambda it: it.id)

    def move(self, inbox_id: int, state: InboxState, message: Incoming | None = None) -> None:
        """A message stays in the conversation of its first move, whatever /new follows."""
        self._db.execute(
            """UPDATE inbox SET state = ?, message = coalesce(?, message), attempts = 0,
               conversation = coalesce(conversation, ?) WHERE id = ?""",
            state,
            json.dumps(asdict(message)) if message else None,
            self._history.current_conversation(),
            inbox_id,
        )
        self.turn_wakeup.notify()
        self.wakeups[state].notify()

    def erase(self, inbox_id: int) -> None:
        """Wipe a secret from the row, from the page it stood on, and from the write-ahead log."""
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("UPDATE inbox SET payload = '', state = ? WHERE id = ?", InboxState.DONE, inbox_id)
        self._db.all("PRAGMA wal_checkpoint(TRUNCATE)")

    def count_attempt(self, inbox_id: int) -> None:
        self._db.execute("UPDATE inbox SET attempts = attempts + 1 WHERE id = ?", inbox_id)

    def next_turn(self) -> list[Received]:
        """The messages of the next turn. Once begun, a turn keeps the same ones when it is replayed."""
        waiting = self.waiting(InboxState.RECORDING, InboxState.UNOPENED, InboxState.QUEUED)
        if not waiting or waiting[0].state is not InboxState.QUEUED:
            return []
        if waiting[0].turn:
            return [received for received in waiting if received.turn == waiting[0].turn]
        joined = waiting[:1]
        for earlier, later in pairwise(waiting):
            if later.state is InboxState.UNOPENED and later.continues(earlier):
                return []  # an album is answered once, when all of it is here
            if not self._belong_together(earlier, later):
                break
            joined.append(later)
        return joined

    def last_message_if_waiting(self) -> list[Received]:
        """The parts of the last queued message, unless its turn has begun."""
        waiting = [received for received in self.waiting(InboxState.QUEUED, limit=-1) if not received.turn]
        parts = waiting[-1:]
        for earlier in reversed(waiting[:-1]):
            if not parts[0].continues(earlier):
                break
            parts.insert(0, earlier)
        return parts

    def seconds_until_complete(self, turn: list[Received]) -> float:
        """How much longer to wait for a further part."""
        if turn[-1].turn or not turn[-1].message.may_continue:
            return 0
        return max(0, (turn[-1].received_at + NEXT_PART_WAIT - self._clock.now()).total_seconds())

    def begin_turn(self, turn: list[Received]) -> None:
        query = "UPDATE inbox SET turn = ?, attempts = attempts + 1 WHERE id = ?"
        self._db.execute_many(query, [(turn[0].id, received.id) for received in turn])

    def finish_turn(self, turn: list[Received]) -> None:
        self._db.execute("UPDATE inbox SET state = ? WHERE turn = ?", InboxState.DONE, turn[0].id)

    def repeat_last_turn(self) -> bool:
        self.turn_wakeup.notify()
        query = """UPDATE inbox SET state = ?, attempts = 0, conversation = ? WHERE state = ? AND turn =
                   (SELECT turn FROM inbox WHERE +channel = ? AND turn > 0 ORDER BY turn DESC LIMIT 1)"""
        values = InboxState.QUEUED, self._history.current_conversation(), InboxState.DONE, self._channel
        repeated = self._db.execute(query, *values)
        return repeated.rowcount > 0

    def prune(self) -> int:
        """The history keeps what was said; these rows only guard against a second delivery."""
        cutoff = (self._clock.now() - KEPT_FOR).timestamp()
        return self._db.execute(
            "DELETE FROM inbox WHERE state = ? AND received_at < ?", InboxState.DONE, cutoff
        ).rowcount

    def _belong_together(self, earlier: Received, later: Received) -> bool:
        if later.state is not InboxState.QUEUED or later.turn or later.conversation != earlier.conversation:
            return False
        if later.continues(earlier):
            return True
        # A turn has one time, so messages from downtime or from another day each get their own.
        same_day = self._clock.local(earlier.sent_at).date() == self._clock.local(later.sent_at).date()
        return same_day and not earlier.delayed and not later.delayed


def _incoming(stored: str) -> Incoming:
    fields = json.loads(stored)
    attachments = tuple(AttachedFile(*each) for each in fields.pop("attachments", ()))
    return Incoming(**fields, attachments=attachments)


def _received(row: sqlite3.Row) -> Received:
    return Received(
        id=row["id"],
        payload=row["payload"],
        state=InboxState(row["state"]),
        sent_at=instant(row["sent_at"]),
        received_at=instant(row["received_at"]),
        message=_incoming(row["message"]) if row["message"] else Incoming(""),
        conversation=row["conversation"],
        turn=row["turn"],
        attempts=row["attempts"],
        has_message=bool(row["message"]),
    )
