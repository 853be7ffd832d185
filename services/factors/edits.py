"""The owner's merges, hidden factors and corrected days. The sources themselves are never changed."""

from datetime import date

from services.core import Database


class Edits:
    def __init__(self, db: Database) -> None:
        self._db = db

    def merges(self) -> dict[str, str]:
        """Each merged name, with the factor that it ends up in."""
        direct = {row["name"]: row["target"] for row in self._db.all("SELECT * FROM factor_merges")}

        def end(name: str) -> str:
            return end(direct[name]) if name in direct else name

        return {name: end(name) for name in direct}

    def merge(self, name: str, target: str) -> None:
        with self._db.transaction():
            target = self.merges().get(target, target)
            if target != name:
                self._db.execute("INSERT OR IGNORE INTO factor_merges VALUES (?, ?)", name, target)

    def unmerge(self, name: str) -> None:
        self._db.execute("DELETE FROM factor_merges WHERE name = ?", name)

    def hidden(self) -> set[str]:
        return {row["name"] for row in self._db.all("SELECT name FROM factors_hidden")}

    def set_hidden(self, name: str, hidden: bool) -> None:
        hide = "INSERT OR IGNORE INTO factors_hidden VALUES (?)"
        show = "DELETE FROM factors_hidden WHERE name = ?"
        self._db.execute(hide if hidden else show, name)

    def corrections(self) -> dict[tuple[str, date], float | None]:
        """Oldest first. A value of None makes the day unknown."""
        rows = self._db.all("SELECT * FROM factor_corrections ORDER BY rowid")
        return {(row["name"], date.fromisoformat(row["day"])): row["value"] for row in rows}

    def correct(self, name: str, day: date, value: float | None) -> None:
        self._db.execute("INSERT OR REPLACE INTO factor_corrections VALUES (?, ?, ?)", name, str(day), value)

    def uncorrect(self, name: str, day: date) -> None:
        self._db.execute("DELETE FROM factor_corrections WHERE name = ? AND day = ?", name, str(day))
