"""One occurrence of an event, as a calendar stores it and as the owner sees it."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from services.core import Clock, short_hash

DAY = timedelta(days=1)
MAX_TEXT_CHARACTERS = 300
_CALLED_OFF = re.compile(
    r"(?i)(?:cancell?ed(?: event)?|declined|abgesagt|abgelehnt|annulée?|refusée?|cancelad[oa]|annullat[oa]"
    r"|geannuleerd|anulowan[eo]|odwołane|inställt|avlyst|annulleret|peruutettu|zrušeno|отменено|скасовано"
    r"|已取消|キャンセル済み|취소됨) ?[:：]"
)


class CalendarEntry(NamedTuple):
    """Times are ISO text: a date, an instant, or a floating time, which follows the owner's zone."""

    start: str
    end: str
    """Exclusive, for whole days too."""
    title: str
    uid: str
    location: str = ""
    calendar: str = ""
    slot: str = ""
    """Where its series has it, however it was moved since. Empty if it does not recur."""
    invitees: bool = False
    busy: bool = True
    reminder: bool = False
    invited: bool = True
    """Someone else is its organiser, or the copy does not say."""


class Times(NamedTuple):
    """ISO dates, or instants; the end is exclusive."""

    start: str
    end: str
    zone: str


class EventDraft(NamedTuple):
    uid: str
    title: str
    location: str
    calendar: str
    invitees: list[str]


@dataclass(frozen=True, slots=True)
class Event:
    source: str
    entry: CalendarEntry
    start: datetime
    end: datetime
    """Both in the owner's zone of that time."""

    @classmethod
    def of(cls, source: str, entry: CalendarEntry, clock: Clock) -> "Event":
        start, end = (datetime.fromisoformat(text) for text in (entry.start, entry.end))
        return cls(
            source, entry, *(clock.local(at) if at.tzinfo else clock.with_zone(at) for at in (start, end))
        )

    @property
    def title(self) -> str:
        return self.entry.title

    @property
    def calendar_id(self) -> str:
        return short_hash(f"{self.source} {self.entry.calendar}")

    @property
    def all_day(self) -> bool:
        return "T" not in self.entry.start

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        """An event that ends at midnight does not touch the next day."""
        return max(self.first_day, (self.end - timedelta(microseconds=1)).date())

    @property
    def length(self) -> timedelta:
        """Real time, which differs from the clock's when that changes."""
        return timedelta(seconds=self.end.timestamp() - self.start.timestamp())

    @property
    def id(self) -> str:
        """Changes with the event, so that an approval holds only for what the card showed."""
        return short_hash(repr((self.source, self.entry)), 8)

    def has_times_of(self, other: "Event") -> bool:
        starts_alike = self.start.timestamp() == other.start.timestamp()
        return starts_alike and self.length == other.length and self.all_day == other.all_day

    def as_json(self) -> dict[str, str | bool]:
        start, end = ((at.date() if self.all_day else at).isoformat() for at in (self.start, self.end))
        return {"title": self.title, "start": start, "end": end, "all_day": self.all_day}


def one_line(text: object) -> str:
    return " ".join(str(text).split())[:MAX_TEXT_CHARACTERS]


def is_called_off(title: str) -> bool:
    """Outlook keeps a cancelled meeting, and may say so only before its title."""
    return bool(_CALLED_OFF.match(title))


def parse_time(text: str) -> date | datetime:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
