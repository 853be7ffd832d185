"""Things that are not working. An outage is a state: logged once, and told to the owner once."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from config import Settings
from services.core.clock import Clock, instant
from services.core.database import Database
from services.core.markdown import literal
from services.core.outbox import Message, Outbox, Urgency

log = logging.getLogger(__name__)

# Something that keeps failing and recovering is one outage to the owner.
NOTICE_COOLDOWN = timedelta(hours=6)


@dataclass(frozen=True)
class Outage:
    since: datetime
    cause: str


class Outages:
    def __init__(self, settings: Settings, db: Database, clock: Clock, outbox: Outbox) -> None:
        self._settings, self._db, self._clock, self._outbox = settings, db, clock, outbox

    def report(
        self, name: str, cause: str, tell_after: timedelta | None, urgency: Urgency = Urgency.NOTICE
    ) -> None:
        """The owner is told once the outage has lasted `tell_after`; with None, only /status shows it."""
        now, cause = self._clock.now(), self._settings.redact(cause)
        with self._db.transaction():
            known = self._db.one("SELECT since, reported FROM outages WHERE name = ?", name)
            if not known:
                log.warning("%s", cause)
            since, reported = (instant(known["since"]), known["reported"]) if known else (now, False)
            if not reported and tell_after is not None and now - since >= tell_after:
                notice = Message(f"⚠️ {literal(cause)}", urgency=urgency, topic=f"outage:{name}")
                self._outbox.put(notice, NOTICE_COOLDOWN)
                reported = True
            self._db.execute(
                "INSERT OR REPLACE INTO outages VALUES (?, ?, ?, ?)", name, since.timestamp(), cause, reported
            )

    def clear(self, name: str) -> None:
        if self._db.one("SELECT 1 FROM outages WHERE name = ?", name):
            self._db.execute("DELETE FROM outages WHERE name = ?", name)
            log.info("Working again: %s", name)

    def current(self) -> list[Outage]:
        return [Outage(instant(row[0]), row[1]) for row in self._db.all("SELECT since, cause FROM outages")]
