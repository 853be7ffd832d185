"""Whether the evening's check-in is sent. It comes more rarely while it is ignored."""

from datetime import date, timedelta

from services.core import Database
from services.core.backoff import backoff

MAX_IGNORED_IN_A_ROW = 3
FIRST_PAUSE, MAX_PAUSE = timedelta(days=2), timedelta(days=14)


class EveningCheckin:
    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def is_on(self) -> bool:
        return bool(self._db.get_state("checkin_evening"))

    def switch(self, on: bool) -> None:
        self._db.set_state("checkin_evening", on)
        self.answered()

    def is_due(self, day: date) -> bool:
        ignored = [other for other in self._ignored() if other < day]
        if len(ignored) < MAX_IGNORED_IN_A_ROW:
            return True
        return day >= ignored[-1] + backoff(len(ignored) - MAX_IGNORED_IN_A_ROW, FIRST_PAUSE, MAX_PAUSE)

    def sent(self, day: date) -> None:
        self._db.set_state("checkin_ignored", sorted(map(str, {*self._ignored(), day}))[-10:])

    def answered(self) -> None:
        self._db.set_state("checkin_ignored", [])

    def _ignored(self) -> list[date]:
        return list(map(date.fromisoformat, self._db.get_state("checkin_ignored", [])))
