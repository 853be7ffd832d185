"""What the statistics take from past events. No title leaves here unless the owner has adopted it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from services.calendar.event import Event
from services.calendar.service import Calendars
from services.core import Database, Period
from services.core.factor_source import Mark, Record, factor_name, has_words, waking_day
from services.core.wording import clock_span

LATE_HOUR = 21
MAX_MEETING_LENGTH = timedelta(hours=8)
MIN_DAYS = 5
TRAVEL = re.compile(
    r"✈|🛫|🚆|🚄|\b(flight|train to|trip|travel|flug|hinflug|rückflug|reise|dienstreise|zug nach"
    r"|vuelo|viaje|voo|viagem|volo|viaggio|voyage|vol (pour|vers)|vlucht|lot do|pociąg|podróż|рейс|поезд)\b",
    re.IGNORECASE,
)


class CalendarPatterns:
    """Works from the stored copies. Its methods block."""

    def __init__(self, calendars: Calendars, db: Database) -> None:
        self._calendars, self._db = calendars, db

    def recurring(self) -> dict[str, int]:
        """Titles as factor names, with their number of days, commonest first. Foreign text."""
        days = {(factor_name(event.title), event.first_day) for event in self._calendars.history()[0]}
        counts = Counter(name for name, _ in sorted(days) if name)
        return {name: count for name, count in counts.most_common() if count >= MIN_DAYS}

    def adopted(self) -> set[str]:
        return {row[0] for row in self._db.all("SELECT name FROM calendar_factors")}

    def adopt(self, name: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO calendar_factors VALUES (?)", name)

    def drop(self, name: str) -> None:
        self._db.execute("DELETE FROM calendar_factors WHERE name = ?", name)

    def occurrences(self, words: str) -> list[tuple[datetime, datetime]]:
        """Start and end of each past timed event whose title holds these words, for intraday responses."""
        return [
            (event.start, event.end)
            for event in self._calendars.history()[0]
            if has_words(event.title, words) and event.length and not event.all_day
        ]

    def records(self, period: Period) -> list[Record]:
        events, covered = self._calendars.history()
        known, adopted = {day for day in covered if period.first <= day <= period.last}, self.adopted()
        marks = [mark for event in events for mark in _marks(event, adopted) if mark.day in known]
        load = [mark for mark in _meeting_hours(events) if mark.day in known]
        return [Record(marks, known), Record(load, known, measured=True)]


def _marks(event: Event, adopted: set[str]) -> Iterator[Mark]:
    day = event.first_day if event.all_day else waking_day(event.start)
    is_late = (event.end.hour >= LATE_HOUR or event.end.date() > day) and _takes_time(event)
    names = ["travel"] * bool(TRAVEL.search(event.title))
    names += adopted & {factor_name(event.title)} if adopted else ()
    if not (is_late or names):
        return
    evidence = "In your calendar" + f", {clock_span(event.start, event.end)}" * (not event.all_day)
    if is_late:
        yield Mark(day, "late_event", 1, evidence)
    for name in names:
        for offset in range((event.last_day - day).days + 1 if event.length > MAX_MEETING_LENGTH * 2 else 1):
            yield Mark(day + timedelta(days=offset), name, 1, evidence)


def _meeting_hours(events: list[Event]) -> Iterator[Mark]:
    """Events that overlap count once."""
    hours: defaultdict[date, float] = defaultdict(float)
    busy_until = 0.0
    for event in filter(_takes_time, events):
        start, end = max(event.start.timestamp(), busy_until), event.end.timestamp()
        hours[waking_day(event.start)] += max(0, end - start) / 3600
        busy_until = max(busy_until, end)
    for day, total in hours.items():
        busy = round(total, 2)
        yield Mark(day, "meeting_hours", busy, f"{busy:g} h busy in your calendar")


def _takes_time(event: Event) -> bool:
    return event.entry.busy and not event.all_day and timedelta(0) < event.length < MAX_MEETING_LENGTH
