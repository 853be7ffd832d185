"""The calendars' occurrences, for queries."""

from datetime import timedelta

from services.calendar.service import Calendars
from services.core.table import DATE, OWN, Column, Rows, TableSource


def events_table(calendars: Calendars) -> TableSource:
    def read() -> Rows:
        agenda = calendars.from_copies()
        return Rows(
            {
                "date": event.first_day,
                "start_time": event.start.replace(tzinfo=None),
                "end_time": event.end.replace(tzinfo=None),
                "title": event.title,
                "location": event.entry.location or None,
                "minutes": None if event.all_day else event.length / timedelta(minutes=1),
                "all_day": event.all_day,
                "own": event in agenda.own,
            }
            for event in agenda.events
            if not event.entry.reminder
        )

    return TableSource(
        table="events",
        columns=[
            DATE,
            *(Column(name, "TIMESTAMP") for name in ("start_time", "end_time")),
            *(Column(name, "VARCHAR", foreign=True) for name in ("title", "location")),
            *(Column("minutes"), Column("all_day", "BOOLEAN"), OWN),
        ],
        read=read,
        refresh=calendars.catch_up,
    )
