"""The dated copy of each calendar. It is read a year at a time and kept a month to a row."""

import json
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from services.calendar.event import DAY, CalendarEntry
from services.core import Database

# An entry is filed by its own zone's dates, and the owner's may be up to 26 hours away.
MARGIN = 2 * DAY


class CopyRequest(NamedTuple):
    """A request to read some years of a calendar."""

    source: str
    years: list[int]
    at: float
    stamp: str


class Month(NamedTuple):
    first: date
    read_at: float
    remarks: list[str]
    entries: list[CalendarEntry]


def span(years: Collection[int]) -> tuple[date, date]:
    """The days to read for these years; the end is exclusive."""
    return date(min(years), 1, 1) - MARGIN, date(max(years) + 1, 1, 1) + MARGIN


class Copies:
    def __init__(self, db: Database) -> None:
        self._db = db

    def store(
        self, order: CopyRequest, entries: Iterable[CalendarEntry], remarks: list[str], digest: str = ""
    ) -> None:
        months: dict[str, list[CalendarEntry]] = {month: [] for month in _months(order.years)}
        for entry in dict.fromkeys(entries):
            first = max(date.fromisoformat(entry.start[:10]), date(min(order.years), 1, 1)) - MARGIN
            last = min(date.fromisoformat(entry.end[:10]), date(max(order.years), 12, 31)) + MARGIN
            for number in range(first.year * 12 + first.month - 1, last.year * 12 + last.month):
                months.get(f"{number // 12}-{number % 12 + 1:02}", []).append(entry)
        about = order.at, order.stamp, digest, json.dumps(remarks)
        rows = [(order.source, month, *about, json.dumps(held)) for month, held in months.items()]
        self._db.execute_many("INSERT OR REPLACE INTO calendar_months VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def confirm(self, order: CopyRequest, digest: str) -> bool:
        """Date the copy anew if it was made from this very content."""
        rows = "source = ? AND digest = ? AND month IN (SELECT value FROM json_each(?))"
        months = _months(order.years)
        values = order.source, digest, json.dumps(months)
        update = f"UPDATE calendar_months SET read_at = ?, stamp = ? WHERE {rows}"
        return self._db.execute(update, order.at, order.stamp, *values).rowcount == len(months)

    def current_years(self, source: str, stamp: str, since: float) -> set[int]:
        query = "SELECT month FROM calendar_months WHERE source = ? AND stamp = ? AND read_at > ?"
        return {int(row[0][:4]) for row in self._db.all(query, source, stamp, since)}

    def expire(self, source: str) -> None:
        self._db.execute("UPDATE calendar_months SET stamp = 'changed' WHERE source = ?", source)

    def years(self, source: str) -> set[int]:
        query = "SELECT month FROM calendar_months WHERE source = ?"
        return {int(row[0][:4]) for row in self._db.all(query, source)}

    def months(self, source: str, first: date, last: date) -> Iterator[Month]:
        query = "SELECT * FROM calendar_months WHERE source = ? AND month BETWEEN ? AND ? ORDER BY month"
        for row in self._db.all(query, source, f"{first:%Y-%m}", f"{last:%Y-%m}"):
            entries = list(map(CalendarEntry._make, json.loads(row["entries"])))
            yield Month(
                date.fromisoformat(f"{row['month']}-01"), row["read_at"], json.loads(row["remarks"]), entries
            )

    def keep_only(self, sources: Collection[str]) -> None:
        query = "DELETE FROM calendar_months WHERE source NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(query, json.dumps(list(sources)))


def _months(years: Iterable[int]) -> list[str]:
    return [f"{year}-{month:02}" for year in years for month in range(1, 13)]
