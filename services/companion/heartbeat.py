"""When the heartbeat is due, and what it remembers between beats."""

from collections.abc import Collection
from datetime import datetime, timedelta
from random import Random

from config import Settings
from services.companion.timeout import Timeout
from services.core import Clock, Database, Trust
from services.core.outbox import Outbox

TOPIC = "heartbeat"
FOLLOW_UP_SILENCE = timedelta(minutes=10)
MAX_FOLLOW_UPS = 5


class Heartbeat:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, outbox: Outbox, timeout: Timeout
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._outbox, self._timeout = outbox, timeout
        self._started_at = clock.now().timestamp()
        self._owes_start = settings.heartbeat_at_start
        self.stopped_at_turn: int | None = None
        """After a refused key it rests until the owner chats again, or the bot is restarted."""

    def is_due(self) -> bool:
        minutes, now = self._settings.heartbeat_minutes, self._clock.now().timestamp()
        if not minutes or self._outbox.channel != "telegram" or self._must_rest():
            return False
        since = max(self.last_heard(), self._db.get_state("heartbeat_at", self._started_at))
        if self._owes_start or (now - since >= FOLLOW_UP_SILENCE.total_seconds() and self.due_follow_ups()):
            return True
        # Drawn anew for each silence, yet the same at every look and after a restart.
        return bool(now - since >= 60 * Random(since).uniform(*minutes))

    def describe(self) -> str:
        if not (minutes := self._settings.heartbeat_minutes):
            return "off"
        silence = " to ".join(map(str, dict.fromkeys(minutes)))
        rests, planned = ", resting now" * self._must_rest(), len(self.coming_follow_ups())
        return f"after {silence} minutes of silence{rests}; follow-ups planned: {planned}"

    def restart_silence(self) -> None:
        self._owes_start = False
        self._db.set_state("heartbeat_at", self._clock.now().timestamp())

    def last_heard(self) -> float:
        return float(self._db.value("SELECT received_at FROM inbox ORDER BY id DESC LIMIT 1") or 0)

    def last_turn(self) -> int:
        return int(
            self._db.value("SELECT id FROM history WHERE turn IS NOT NULL ORDER BY id DESC LIMIT 1") or 0
        )

    def messages_left(self) -> int:
        midnight = self._clock.start_of(self._clock.today()).timestamp()
        sent = self._db.value(
            "SELECT count(*) FROM outbox WHERE topic = ? AND queued_at >= ?", TOPIC, midnight
        )
        return max(0, self._settings.heartbeat_daily_messages - int(sent))

    @property
    def key(self) -> str:
        """Of the coming decision. It stays the same until one is settled, so a kill repeats no write."""
        return f"heartbeat:{self._db.get_state('heartbeat_decisions', 0)}"

    def seen(self) -> set[str]:
        return set(self._db.get_state("heartbeat_seen", []))

    def settle(self, seen: Collection[str], follow_ups: Collection[int]) -> None:
        """Record that the model has decided, having seen these records and follow-ups."""
        self._db.set_state("heartbeat_seen", sorted(seen))
        self._db.set_state("heartbeat_decisions", self._db.get_state("heartbeat_decisions", 0) + 1)
        self._db.execute_many("DELETE FROM follow_ups WHERE id = ?", ([number] for number in follow_ups))

    def due_follow_ups(self) -> dict[int, str]:
        """They wait for a day on which a message may still go."""
        rows = self._db.all(
            "SELECT id, text FROM follow_ups WHERE due_at <= ?", self._clock.now().timestamp()
        )
        return {number: text for number, text in rows} if rows and self.messages_left() else {}  # noqa: C416

    def coming_follow_ups(self) -> list[str]:
        rows = self._db.all("SELECT text FROM follow_ups WHERE due_at > ?", self._clock.now().timestamp())
        return [text for (text,) in rows]

    def has_room_for_follow_up(self) -> bool:
        return bool(self._db.value("SELECT count(*) FROM follow_ups") < MAX_FOLLOW_UPS)

    def follow_up(self, text: str, due: datetime, trust: Trust) -> None:
        now = self._clock.now().timestamp()
        self._db.execute(
            "INSERT INTO follow_ups VALUES (NULL, ?, ?, ?, ?)", due.timestamp(), text, trust, now
        )

    def follow_ups_trust(self) -> Trust:
        return Trust.of(*(trust for (trust,) in self._db.all("SELECT trust FROM follow_ups")))

    def _must_rest(self) -> bool:
        stopped = self.stopped_at_turn is not None and self.stopped_at_turn == self.last_turn()
        return self._outbox.holds_notices or stopped or bool(self._timeout.current())
