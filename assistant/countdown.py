"""Actions that go ahead unless the owner cancels. The time runs only while a Cancel could reach us."""

import sqlite3

from assistant.actions import Actions
from services.core import Clock, Database
from services.core.outbox import Button
from services.core.tasks import Wakeup

SECONDS = 10
MAX_LATE_SECONDS = 3
"""If the check comes later than this, as after the machine slept, a Cancel may still be on its way."""
STALE_AFTER = 120
COUNTING = (
    f"It goes out in {SECONDS} seconds unless the owner taps Cancel, and they will get a receipt. "
    "Do not call this again."
)


class Countdown:
    def __init__(self, actions: Actions, db: Database, clock: Clock) -> None:
        self._actions, self._db, self._clock = actions, db, clock
        self.wakeup = Wakeup()

    def start(self, action_id: int) -> None:
        stale_at = self._clock.now().timestamp() + STALE_AFTER
        self._actions.move(action_id, "running", "counting", COUNTING, expires_at=stale_at)
        self._announce(action_id, f"Sending in {SECONDS} seconds.")
        self.wakeup.notify()

    def under_way(self) -> list[sqlite3.Row]:
        return self._actions.in_state("counting")

    def start_over(self, row: sqlite3.Row) -> None:
        """After a restart or a pause, the owner gets the whole time again, or a card if it has been long."""
        if self._clock.now().timestamp() > row["expires_at"]:
            self._actions.park(
                row["id"], "counting", "I was held up, so this has not been sent. Send it now?"
            )
        else:
            self._announce(row["id"], f"I was interrupted. Sending in {SECONDS} seconds.")

    def has_run_out(self, row: sqlite3.Row) -> bool:
        """Move the count along. It begins once the Cancel button has been delivered."""
        now, due_at = self._clock.now().timestamp(), row["due_at"]
        if now > (due_at + MAX_LATE_SECONDS if due_at else row["expires_at"]):
            self.start_over(row)
        elif due_at:
            return bool(now >= due_at)
        elif not self._db.one("SELECT 1 FROM outbox WHERE topic = ? AND state != 'sent'", _topic(row["id"])):
            self._actions.move(row["id"], "counting", "counting", COUNTING, due_at=now + SECONDS)
        return False

    def _announce(self, action_id: int, heading: str) -> None:
        cancel = Button("Cancel", "reject", str(action_id))
        with self._db.transaction():
            if self._actions.move(action_id, "counting", "counting", COUNTING, due_at=None):
                self._actions.show(action_id, f"⏳ {heading}", ((cancel,),), topic=_topic(action_id))


def _topic(action_id: int) -> str:
    return f"countdown:{action_id}"
