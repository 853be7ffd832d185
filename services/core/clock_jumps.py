"""Notices when the machine's clock jumps, and puts right what was stored while it was wrong.

A jump ahead looks like downtime, so work goes on, but for that which cannot be taken back. A later step back
that matches it shows that it was false. Any other step back means that the clock is behind: what is due
simply waits, and after a day the new time is believed.
"""

from collections.abc import Callable
from datetime import timedelta

from services.core.clock import CLOCK_READINGS, DOUBTED_FOR, Clock
from services.core.database import Database
from services.core.outbox import Message, Outbox, Urgency
from services.core.usage import ADD_UP
from services.core.wording import describe_span

TOLERANCE_SECONDS = 300
SAVE_EVERY_SECONDS = 60
KEPT_JUMPS = 50
STAMPS = {
    "inbox": ("received_at",),
    "outbox": ("queued_at", "expires_at"),
    "actions": ("at", "expires_at", "due_at"),
    "history": ("at",),
    "events": ("at",),
    "lanterns": ("at",),
    "vault_steps": ("at",),
    "workflow_runs": ("at",),
    "workflow_audit": ("at",),
    "follow_ups": ("at", "due_at"),
    "attachments": ("at",),
    "work_drafts": ("at",),
    "dashboard_chat": ("at",),
    "calendar_months": ("read_at",),
    "outages": ("since",),
    "jobs": ("last_run_at",),
    "zones": ("since",),
}
"""When each row was made, and the times that were calculated from that."""
PAUSES = ("heartbeat_at", "timeout", "garmin.pause.%", "health.refreshed_at.%")
"""State that would hold work back until the false time came true."""

type Mender = Callable[[float], list[str]]
"""Takes the seconds by which the clock was ahead, and gives a sentence for each thing that it put right."""


class ClockJumps:
    def __init__(self, db: Database, clock: Clock, outbox: Outbox, menders: list[Mender]) -> None:
        self._db, self._clock, self._outbox, self._menders = db, clock, outbox, menders
        readings = db.get_state(CLOCK_READINGS, {})
        self._latest: float = readings.get("latest") or clock.now().timestamp()
        self._jumps: list[list[float]] = readings.get("jumps", [])
        self._behind: list[float] | None = readings.get("behind")
        """The first and the last reading since the clock fell behind."""
        self._saved_at = 0.0

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    def look(self) -> bool:
        """True if time went back for good, so that what is due has to be planned anew."""
        now = self._clock.now().timestamp()
        is_steady = abs(now - self._latest) <= TOLERANCE_SECONDS and not self._behind
        if is_steady and abs(now - self._saved_at) < SAVE_EVERY_SECONDS:
            self._latest = now
            return False
        with self._db.transaction():
            went_back = self._follow(now)
            readings = {"latest": self._latest, "jumps": self._jumps, "behind": self._behind}
            self._db.set_state(CLOCK_READINGS, readings)
        self._saved_at = now
        return went_back

    def _follow(self, now: float) -> bool:
        step = self._latest - now
        if step <= TOLERANCE_SECONDS:
            if self._behind and now - self._behind[1] > TOLERANCE_SECONDS:
                self._bring_forward(self._behind[0], self._behind[1], now)
            if -step > TOLERANCE_SECONDS:
                self._jumps = [*self._jumps, [self._latest, now]][-KEPT_JUMPS:]
            self._latest, self._behind = now, None
            return False
        was_ahead = not self._behind and any(
            start - TOLERANCE_SECONDS <= now < end or abs(end - start - step) <= TOLERANCE_SECONDS
            for start, end in self._jumps
            if self._latest - end < 7 * DOUBTED_FOR.total_seconds()
        )
        since = min(self._behind[0], now) if self._behind else now
        if not was_ahead and now - since < DOUBTED_FOR.total_seconds():
            self._behind = [since, now]
            return False
        self._take_back(step, now)
        self._latest, self._behind = now, None
        self._jumps = [jump for jump in self._jumps if jump[1] <= now]
        return True

    def _take_back(self, step: float, now: float) -> None:
        for table, columns in STAMPS.items():
            self._shift(table, f"-max({step}, {columns[0]} - {now})", f"{columns[0]} > {now}")
        # When a key was made is not stored, and one that ends too early does no harm.
        self._db.execute(
            "UPDATE dashboard_keys SET expires_at = expires_at - ? WHERE expires_at > ?", step, now + step
        )
        today = self._clock.today().isoformat()
        self._db.execute("UPDATE alerts SET last_seen = NULL WHERE last_seen > ?", today)
        redated = "SELECT ?1, purpose, model, calls, input_tokens, cached_tokens, output_tokens FROM usage"
        self._db.execute(f"INSERT INTO usage {redated} WHERE day > ?1 {ADD_UP}", today)
        self._db.execute("DELETE FROM usage WHERE day > ?", today)
        # Days that had not come yet were read as empty, and would never be read again.
        settled = ["garmin.settled_windows"] * (step > DOUBTED_FOR.total_seconds())
        self._db.execute_many("DELETE FROM state WHERE key LIKE ?", ([key] for key in (*PAUSES, *settled)))
        mended = [sentence for mend in self._menders for sentence in mend(step)]
        if mended or step > DOUBTED_FOR.total_seconds():
            ahead = f"🕰 This machine's clock was {describe_span(timedelta(seconds=step))} ahead."
            text = " ".join([ahead, *mended, "My schedules are back on time."])
            self._outbox.put(Message(text, urgency=Urgency.NOTICE))

    def _bring_forward(self, first: float, last: float, now: float) -> None:
        """Rows that were made while the clock was behind are not old."""
        last += TOLERANCE_SECONDS
        for table, (made, *_) in STAMPS.items():
            before = f"SELECT max(rowid) FROM {table} WHERE {made} > {last} AND {made} <= {self._latest}"
            meanwhile = f"{made} BETWEEN {first - TOLERANCE_SECONDS} AND {last}"
            meanwhile += f" AND rowid > coalesce(({before}), 0)"
            if table != "zones":
                self._shift(table, f"min({now - last + TOLERANCE_SECONDS}, {now} - {made})", meanwhile)

    def _shift(self, table: str, seconds: str, condition: str) -> None:
        changes = ", ".join(f"{column} = {column} + {seconds}" for column in STAMPS[table])
        self._db.execute(f"UPDATE OR REPLACE {table} SET {changes} WHERE {condition}")
