"""The companion's own state of mind, in a line."""

from datetime import timedelta

from services.core import Clock, Database, DaywardError, Trust, describe_span, instant

MAX_CHARACTERS = 200
STALE_AFTER, WITHHELD_AFTER = timedelta(days=1), timedelta(days=7)


class Lantern:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def set(self, key: str, text: str, trust: Trust) -> None:
        """Once for each key. An empty text clears it."""
        if len(text) > MAX_CHARACTERS:
            raise DaywardError(f"The lantern holds {MAX_CHARACTERS} characters in all. Shorten it.")
        now = self._clock.now()
        oldest = self._clock.surely_past() - WITHHELD_AFTER
        self._db.execute("DELETE FROM lanterns WHERE at < ?", oldest.timestamp())
        self._db.execute(
            "INSERT OR IGNORE INTO lanterns VALUES (NULL, ?, ?, ?, ?)", key, now.timestamp(), trust, text
        )

    def take_back(self, key: str) -> None:
        self._db.execute("DELETE FROM lanterns WHERE key = ?", key)

    def read(self, *, foreign_too: bool = False) -> tuple[str, Trust]:
        """The latest, with its age. Foreign ones are left out by default, as they would taint prompts."""
        now = self._clock.now()
        query = "SELECT * FROM lanterns WHERE at >= ? AND (trust = ? OR ?) ORDER BY id DESC LIMIT 1"
        row = self._db.one(query, (now - WITHHELD_AFTER).timestamp(), Trust.OWNER, foreign_too)
        if not row or not row["text"]:
            return "", Trust.OWNER
        age = now - instant(row["at"])
        stale = ", stale" * (age > STALE_AFTER)
        return f"Your lantern, {describe_span(age)} old{stale}: {row['text']}", Trust(row["trust"])
