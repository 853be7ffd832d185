"""Everything the bot sends: stored first, and kept until it is delivered, parked or out of date."""

import html
import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from itertools import batched
from typing import NamedTuple

from config import Settings
from services.core.clock import Clock
from services.core.database import Database
from services.core.history import History
from services.core.tasks import Wakeup
from services.core.trust import Trust

DEFAULT_LIFETIME = timedelta(hours=12)
KEPT_FOR = timedelta(days=90)
BUTTONS_KEPT_FOR = timedelta(days=365)
OVERDUE_AFTER = timedelta(seconds=30)
BACKLOG = 10
"""With more messages waiting than this, short ones are joined."""
MAX_JOINED, MAX_JOINED_CHARACTERS = 20, 3_000


class Urgency(StrEnum):
    FIRST = "first"
    """As ALWAYS, but due to the minute: it goes alone, and before all else that waits."""
    ALWAYS = "always"
    """Replies, and jobs run by hand."""
    ROUTINE = "routine"
    """Due at a time that the owner chose, so only /quiet holds it back."""
    NOTICE = "notice"
    """Obeys /quiet and quiet hours."""


class Button(NamedTuple):
    label: str
    action: str
    argument: str = ""
    steady: bool = False
    """It means the same whatever else its message shows, so a tap counts even while that is being changed."""


type Buttons = tuple[tuple[Button, ...], ...]


class MessageChange(IntEnum):
    """How a stored message differs from what its channel shows."""

    NONE = 0
    BUTTONS = 1
    TEXT = 2


class Fate(StrEnum):
    """What has become of a message, worded to follow "it", with the worst first."""

    REFUSED = "was refused by Telegram"
    EXPIRED = "expired unsent"
    QUEUED = "is queued, and not sent yet"
    HELD = "is held back while I keep quiet"
    SENT = "was sent"


class Unsent(NamedTuple):
    overdue: int
    """Those that should have gone by now."""
    refused: int


_queued: ContextVar[list[int] | None] = ContextVar("queued", default=None)


@contextmanager
def noting_messages() -> Iterator[list[int]]:
    """Collects the ids of the messages that this task queues meanwhile."""
    ids: list[int] = []
    with_ids = _queued.set(ids)
    try:
        yield ids
    finally:
        _queued.reset(with_ids)


class Pressed(NamedTuple):
    message_id: int
    button: Button | None
    """None if the message has changed since the button was drawn."""


class File(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True)
class Message:
    text: str
    """Markdown."""
    buttons: Buttons = ()
    trust: Trust = Trust.OWNER
    label: str | None = None
    """Once sent, a message with a label joins the history under it."""
    urgency: Urgency = Urgency.ALWAYS
    expires_at: datetime | None = None
    topic: str | None = None
    """Groups messages for cooldowns and /resend."""
    file: File | None = None
    """Sent before the text: a .png as a photo, and else as a document, unless a feature sends its kind."""
    key: str | None = None
    """Its name for `Outbox.revise`."""
    clean_text: str | None = None
    """The text with stubs for all that is foreign in it. If set, this joins the history instead."""


@dataclass(frozen=True)
class Delivery:
    id: int
    message: Message
    parts_sent: int
    maybe_sent: bool
    """The next part went out once without an answer, so it may have arrived."""
    keyboard: tuple[tuple[tuple[str, str], ...], ...]
    """Each button's label, and its code for `Dispatcher.press`."""
    revises: MessageChange
    """If set, the delivery with this id has gone out before, and is to be changed in place."""
    rows: list[sqlite3.Row]
    """As they were stored when this was drawn. Several, if a backlog was joined."""


class Outbox:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, history: History, channel: str
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._history, self.channel = history, channel
        self.wakeup = Wakeup()

    def put(self, message: Message, cooldown: timedelta | None = None) -> None:
        """Queue the message, unless one of its topic was queued within the cooldown."""
        now = self._clock.now()
        recent = "SELECT 1 FROM outbox WHERE topic = ? AND queued_at > ?"
        if cooldown and self._db.one(recent, message.topic, (now - cooldown).timestamp()):
            return
        file_name, file_data = message.file or (None, None)
        expires = message.urgency not in (Urgency.FIRST, Urgency.ALWAYS)
        expires_at = (message.expires_at or now + DEFAULT_LIFETIME).timestamp() if expires else None
        stored = json.dumps([message.text, message.buttons, message.trust, message.label, file_name])
        content = stored, file_data, message.clean_text, message.key, secrets.token_hex(8)
        delivery = self.channel, message.urgency, message.topic, now.timestamp(), expires_at
        query = """INSERT INTO outbox (message, file, clean_text, key, token,
                   channel, urgency, topic, queued_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
        added = self._db.execute(query, *content, *delivery).lastrowid
        if added and (noted := _queued.get()) is not None:
            noted.append(added)
        self.wakeup.notify()

    def revise(self, key: str, text: str, buttons: Buttons = ()) -> bool:
        """Change the latest message of that name in place, on whichever channel. False if there is none."""
        self.wakeup.notify()
        query = """UPDATE outbox SET message = json_set(message, '$[0]', ?, '$[1]', json(?)), changed = ?
                   WHERE id = (SELECT max(id) FROM outbox WHERE key = ?)"""
        return self._db.execute(query, text, json.dumps(buttons), MessageChange.TEXT, key).rowcount > 0

    def set_buttons(self, message_id: int, buttons: Buttons) -> None:
        self.wakeup.notify()
        query = """UPDATE outbox SET message = json_set(message, '$[1]', json(?)), changed = max(changed, ?)
                   WHERE id = ?"""
        self._db.execute(query, json.dumps(buttons), MessageChange.BUTTONS, message_id)

    def withdraw(self, actions: tuple[str, ...], subject: int) -> None:
        """The subject has changed, so messages with such a button for it no longer show what it would do."""
        query = """UPDATE outbox SET message = json_set(message, '$[1]', json('[]')) WHERE EXISTS (
                   SELECT 1 FROM json_each(message, '$[1]') AS line, json_each(line.value) AS button
                   WHERE json_extract(button.value, '$[1]') IN (SELECT value FROM json_each(?))
                   AND CAST(json_extract(button.value, '$[2]') AS INTEGER) = ?)"""
        self._db.execute(query, json.dumps(actions), subject)

    def pressed(self, code: str) -> Pressed | None:
        """What a button stands for. None if its message is not stored, as after a restore."""
        row = self._db.one("SELECT * FROM outbox WHERE token = ?", code.partition(".")[0])
        return Pressed(row["id"], _buttons_by_code(row).get(code)) if row else None

    def code_on(self, sent_as: int, action: str, argument: str) -> str | None:
        """The code of this button, if the stored message that went out under that id has it."""
        for row in self._db.all("SELECT * FROM outbox WHERE last_message_id = ?", sent_as):
            for code, button in _buttons_by_code(row).items():
                if (button.action, button.argument) == (action, argument):
                    return code
        return None

    @property
    def quiet(self) -> bool:
        return bool(self._db.get_state("quiet"))

    @property
    def holds_notices(self) -> bool:
        """Because of /quiet or quiet hours."""
        return self.quiet or self._settings.quiet_hours.covers(self._clock.local().time())

    def set_quiet(self, quiet: bool) -> None:
        self._db.set_state("quiet", quiet)

    def next_due(self) -> Delivery | None:
        """Urgency.FIRST leads, then come changes to what is shown, and then the rest in order."""
        due = self._due(limit=1)
        if not (due and due[0]["urgency"] == Urgency.FIRST):
            changed = "SELECT * FROM outbox WHERE channel = ? AND changed > 0 AND +state = 'sent' LIMIT 1"
            due = self._db.all(changed, self.channel) or due
        if not due:
            return None
        lead = due[0]["joined_to"] or due[0]["id"]
        return _delivery(
            self._db.all("SELECT * FROM outbox WHERE id = ?1 OR joined_to = ?1 ORDER BY id", lead)
        )

    def join_backlog(self) -> None:
        """Have the next receipts and short remarks go as one message, if many are waiting."""
        due, joined, length = self._due(limit=MAX_JOINED), [], 0
        for row in due if len(due) > BACKLOG else ():
            length += len(_message(row["message"]).text)
            if length > MAX_JOINED_CHARACTERS or not _can_be_joined(row):
                break
            joined.append(row["id"])
        if len(joined) > 1:
            self._db.execute_many(
                "UPDATE outbox SET joined_to = ? WHERE id = ?", [(joined[0], each) for each in joined]
            )

    def _due(self, limit: int = -1, columns: str = "*") -> list[sqlite3.Row]:
        query = f"""SELECT {columns} FROM outbox WHERE channel = ? AND state = 'waiting'
                    AND CASE urgency WHEN 'routine' THEN ? WHEN 'notice' THEN ? ELSE 1 END
                    AND coalesce(expires_at > ?, 1) ORDER BY urgency != 'first', id LIMIT ?"""
        values = self.channel, not self.quiet, not self.holds_notices, self._clock.now().timestamp(), limit
        return self._db.all(query, *values)

    def unsent(self) -> Unsent:
        late = (self._clock.now() - OVERDUE_AFTER).timestamp()
        return Unsent(sum(at < late for (at,) in self._due(columns="queued_at")), self.count_parked())

    def fate(self, ids: list[int]) -> Fate | None:
        """The worst among these messages. None if none of them is stored."""

        def of(row: sqlite3.Row) -> Fate:
            if row["state"] != "waiting":
                return Fate.REFUSED if row["state"] == "parked" else Fate.SENT
            if row["expires_at"] and row["expires_at"] <= self._clock.now().timestamp():
                return Fate.EXPIRED
            held = {Urgency.ROUTINE: self.quiet, Urgency.NOTICE: self.holds_notices}.get(row["urgency"])
            return Fate.HELD if held else Fate.QUEUED

        query = "SELECT state, urgency, expires_at FROM outbox WHERE id IN (SELECT value FROM json_each(?))"
        return min(map(of, self._db.all(query, json.dumps(ids))), key=list(Fate).index, default=None)

    def mark_in_flight(self, delivery: Delivery, in_flight: bool) -> None:
        self._db.execute("UPDATE outbox SET in_flight = ? WHERE id = ?", in_flight, delivery.id)

    def mark_part_sent(self, delivery: Delivery, message_id: int) -> None:
        query = """UPDATE outbox SET parts_sent = parts_sent + 1, in_flight = 0,
                   first_message_id = coalesce(first_message_id, ?1), last_message_id = ?1
                   WHERE id = ?2 OR joined_to = ?2"""
        self._db.execute(query, message_id, delivery.id)

    def mark_sent(self, delivery: Delivery) -> None:
        with self._db.transaction():
            for row in delivery.rows:
                # What changed while this was on its way is still to be shown.
                query = """UPDATE outbox SET state = 'sent', file = NULL,
                           changed = iif(message = ?, 0, changed) WHERE id = ?"""
                self._db.execute(query, row["message"], row["id"])
                message = _message(row["message"])
                if message.label and message.text and not delivery.revises:
                    item = {"role": "assistant", "content": html.unescape(row["clean_text"] or message.text)}
                    trust = Trust.OWNER if row["clean_text"] else message.trust
                    self._history.add(self._history.current_conversation(), message.label, [item], trust)

    def send_again(self, delivery: Delivery) -> None:
        """For a change that cannot be made in place. It has joined the history, and so loses its label."""
        query = """UPDATE outbox SET state = 'waiting', parts_sent = 0, first_message_id = NULL,
                   expires_at = NULL, message = json_set(message, '$[3]', NULL)
                   WHERE id = ?1 OR joined_to = ?1"""
        self._db.execute(query, delivery.id)

    def park(self, delivery: Delivery) -> None:
        """Set aside a message that the channel refuses, so that later ones can go."""
        self._db.execute(
            "UPDATE outbox SET state = 'parked', in_flight = 0 WHERE id = ?1 OR joined_to = ?1", delivery.id
        )

    def count_parked(self) -> int:
        return int(
            self._db.value("SELECT count(*) FROM outbox WHERE channel = ? AND state = 'parked'", self.channel)
        )

    def unpark(self) -> int:
        self.wakeup.notify()
        return self._db.execute(
            "UPDATE outbox SET state = 'waiting' WHERE channel = ? AND state = 'parked'", self.channel
        ).rowcount

    def latest(self, topic: str) -> Message | None:
        return self._first("topic = ? ORDER BY id DESC", topic)

    def get(self, delivery_id: int) -> Message | None:
        return self._first("id = ?", delivery_id)

    def sent_as(self, message_id: int) -> Message | None:
        """The message of which the channel's message is a part."""
        order = "last_message_id - first_message_id, json_extract(message, '$[2]') != 'foreign', id DESC"
        return self._first(f"? BETWEEN first_message_id AND last_message_id ORDER BY {order}", message_id)

    def _first(self, condition: str, value: object) -> Message | None:
        stored = self._db.value(f"SELECT message FROM outbox WHERE {condition} LIMIT 1", value)
        return _message(stored) if stored else None

    def prune(self) -> int:
        now = self._clock.now()
        return self._db.execute(
            """DELETE FROM outbox WHERE (state != 'waiting' OR expires_at IS NOT NULL)
               AND queued_at < iif(joined_to OR json_array_length(message, '$[1]'), ?, ?)""",
            (now - BUTTONS_KEPT_FOR).timestamp(),
            (now - KEPT_FOR).timestamp(),
        ).rowcount


def _buttons_by_code(row: sqlite3.Row) -> dict[str, Button]:
    """A code names the message by its random token, which no restore reuses, and what it showed."""
    message = _message(row["message"])
    shown = json.dumps([message.text, [[button[:3] for button in line] for line in message.buttons]])
    codes = {}
    for position, button in enumerate(button for line in message.buttons for button in line):
        meaning = json.dumps([button.action, button.argument]) if button.steady else shown
        codes[f"{row['token']}.{zlib.crc32(meaning.encode()):x}.{position}"] = button
    return codes


def _can_be_joined(row: sqlite3.Row) -> bool:
    message = _message(row["message"])
    labels = [button.label for line in message.buttons for button in line]
    begun = row["joined_to"] or row["parts_sent"] or row["in_flight"]
    # An open code block would swallow the messages after it.
    plain = not (row["file"] or row["expires_at"] or "```" in message.text or "~~~" in message.text)
    return plain and not begun and row["urgency"] != Urgency.FIRST and (not labels or "Undo" in labels)


def _delivery(rows: list[sqlite3.Row]) -> Delivery:
    lead = rows[0]
    message = replace(_message(lead["message"], lead["file"]), topic=lead["topic"], key=lead["key"])
    codes = iter(_buttons_by_code(lead))
    keyboard = tuple(tuple((button.label, next(codes)) for button in line) for line in message.buttons)
    if len(rows) > 1:
        numbered = list(enumerate(rows, 1))
        message = Message("\n\n".join(f"**{n}.** {_message(row['message']).text}" for n, row in numbered))
        keys = [
            (f"{button.label} {n}", code)
            for n, row in numbered
            for code, button in _buttons_by_code(row).items()
        ]
        keyboard = tuple(batched(keys, 4, strict=False))
    revises = MessageChange(max(row["changed"] for row in rows) if lead["state"] == "sent" else 0)
    return Delivery(lead["id"], message, lead["parts_sent"], bool(lead["in_flight"]), keyboard, revises, rows)


def _message(stored: str, file_data: bytes | None = None) -> Message:
    text, rows, trust, label, file_name = json.loads(stored)
    buttons = tuple(tuple(Button(*button) for button in row) for row in rows)
    return Message(text, buttons, Trust(trust), label, file=File(file_name, file_data) if file_data else None)
