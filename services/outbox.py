"""Everything the bot sends: stored first, and kept until it is delivered, parked or out of date."""

import html
import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from config import Settings
from services.clock import Clock
from services.database import Database
from services.history import History
from services.tasks import Bell
from services.trust import Trust

DEFAULT_LIFETIME = timedelta(hours=12)
KEPT_FOR = timedelta(days=90)


class Urgency(StrEnum):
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


class File(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def voice(cls, opus: bytes, at: datetime) -> "File":
        return cls(f"voice-{at:%Y%m%d-%H%M%S}.ogg", opus)

    @classmethod
    def sticker(cls, file_id: str) -> "File":
        return cls("a.sticker", file_id.encode())

    @property
    def is_voice(self) -> bool:
        return self.name.endswith(".ogg")

    @property
    def is_sticker(self) -> bool:
        """Then `data` is Telegram's id for it, which is of no use elsewhere."""
        return self.name.endswith(".sticker")


@dataclass(frozen=True)
class Message:
    text: str
    """Markdown."""
    buttons: tuple[tuple[Button, ...], ...] = ()
    trust: Trust = Trust.OWNER
    label: str | None = None
    """Once sent, a message with a label joins the history under it."""
    urgency: Urgency = Urgency.ALWAYS
    expires_at: datetime | None = None
    topic: str | None = None
    """Groups messages for cooldowns and /resend."""
    file: File | None = None
    """Sent before the text: a .png as a photo, anything else as a document.

    The text beside a voice message or sticker stands in for it, where that cannot be sent.
    """


@dataclass(frozen=True)
class Delivery:
    id: int
    message: Message
    parts_sent: int
    maybe_sent: bool
    """The next part went out once without an answer, so it may have arrived."""


class Outbox:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, history: History, channel: str
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._history, self.channel = history, channel
        self.bell = Bell()

    def put(self, message: Message, cooldown: timedelta | None = None) -> None:
        """Queue the message, unless one of its topic was queued within the cooldown."""
        now = self._clock.now()
        if cooldown and self._db.one(
            "SELECT 1 FROM outbox WHERE topic = ? AND queued_at > ?",
            message.topic,
            (now - cooldown).timestamp(),
        ):
            return
        file_name, file_data = message.file or (None, None)
        expires = message.urgency is not Urgency.ALWAYS
        self._db.execute(
            """INSERT INTO outbox (channel, message, file, urgency, topic, queued_at, expires_at)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            self.channel,
            json.dumps([message.text, message.buttons, message.trust, message.label, file_name]),
            file_data,
            message.urgency,
            message.topic,
            now.timestamp(),
            (message.expires_at or now + DEFAULT_LIFETIME).timestamp() if expires else None,
        )
        self.bell.ring()

    @property
    def quiet(self) -> bool:
        return bool(self._db.get_state("quiet"))

    def set_quiet(self, quiet: bool) -> None:
        self._db.set_state("quiet", quiet)

    def next_due(self) -> Delivery | None:
        quiet = self.quiet
        row = self._db.one(
            """SELECT * FROM outbox WHERE channel = ? AND state = 'waiting' AND coalesce(expires_at > ?, 1)
               AND CASE urgency WHEN 'routine' THEN ? WHEN 'notice' THEN ? ELSE 1 END ORDER BY id LIMIT 1""",
            self.channel,
            self._clock.now().timestamp(),
            not quiet,
            not quiet and not self._settings.quiet_hours.covers(self._clock.local().time()),
        )
        if not row:
            return None
        message = replace(_message(row["message"], row["file"]), topic=row["topic"])
        return Delivery(row["id"], message, row["parts_sent"], bool(row["in_flight"]))

    def mark_in_flight(self, delivery: Delivery, in_flight: bool) -> None:
        self._db.execute("UPDATE outbox SET in_flight = ? WHERE id = ?", in_flight, delivery.id)

    def mark_part_sent(self, delivery: Delivery, message_id: int) -> None:
        self._db.execute(
            """UPDATE outbox SET parts_sent = parts_sent + 1, in_flight = 0,
               first_message_id = coalesce(first_message_id, ?1), last_message_id = ?1 WHERE id = ?2""",
            message_id,
            delivery.id,
        )

    def mark_sent(self, delivery: Delivery) -> None:
        message = delivery.message
        with self._db.transaction():
            self._db.execute("UPDATE outbox SET state = 'sent', file = NULL WHERE id = ?", delivery.id)
            if message.label and message.text:
                item = {"role": "assistant", "content": html.unescape(message.text)}
                self._history.add(self._history.current_conversation(), message.label, [item], message.trust)

    def park(self, delivery: Delivery) -> None:
        """Set aside a message that the channel refuses, so that later ones can go."""
        self._db.execute("UPDATE outbox SET state = 'parked', in_flight = 0 WHERE id = ?", delivery.id)

    def count_parked(self) -> int:
        return int(
            self._db.value("SELECT count(*) FROM outbox WHERE channel = ? AND state = 'parked'", self.channel)
        )

    def unpark(self) -> int:
        self.bell.ring()
        return self._db.execute(
            "UPDATE outbox SET state = 'waiting' WHERE channel = ? AND state = 'parked'", self.channel
        ).rowcount

    def latest(self, topic: str) -> Message | None:
        stored = self._db.value("SELECT message FROM outbox WHERE topic = ? ORDER BY id DESC LIMIT 1", topic)
        return _message(stored) if stored else None

    def get(self, delivery_id: int) -> Message | None:
        stored = self._db.value("SELECT message FROM outbox WHERE id = ?", delivery_id)
        return _message(stored) if stored else None

    def sent_as(self, message_id: int) -> Message | None:
        """The message of which the channel's message is a part."""
        stored = self._db.value(
            """SELECT message FROM outbox WHERE ? BETWEEN first_message_id AND last_message_id
               ORDER BY last_message_id - first_message_id, id DESC LIMIT 1""",
            message_id,
        )
        return _message(stored) if stored else None

    def prune(self) -> int:
        return self._db.execute(
            "DELETE FROM outbox WHERE queued_at < ? AND (state != 'waiting' OR expires_at IS NOT NULL)",
            (self._clock.now() - KEPT_FOR).timestamp(),
        ).rowcount


def _message(stored: str, file_data: bytes | None = None) -> Message:
    text, rows, trust, label, file_name = json.loads(stored)
    buttons = tuple(tuple(Button(*button) for button in row) for row in rows)
    return Message(text, buttons, Trust(trust), label, file=File(file_name, file_data) if file_data else None)
