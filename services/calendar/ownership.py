"""Which calendars only the owner writes to. None counts as theirs before they have said so."""

from services.calendar.event import Event
from services.core import Database, Trust, literal, shorten
from services.core.outbox import Button, Message, Urgency

MAX_LISTED = 30
QUESTION = (
    "📅 **Which calendars do only you write to?**\n"
    "I read your own events freely. Other people's could carry orders for me, so I show them to you and"
    " read them only when you ask. Invitations stay other people's in any calendar.\n"
    "Tap “Others too” for one that is shared or subscribed. /calendars changes your answer."
)


class Ownership:
    def __init__(self, db: Database) -> None:
        self._db = db

    def answers(self) -> dict[str, bool]:
        """By calendar id, for each that the owner has been asked about."""
        return {row["id"]: bool(row["own"]) for row in self._db.all("SELECT * FROM known_calendars")}

    def answer(self, calendar_id: str, own: bool) -> None:
        self._db.execute("INSERT OR REPLACE INTO known_calendars VALUES (?, ?)", calendar_id, own)

    def own_among(self, events: list[Event]) -> set[Event]:
        answers = self.answers()
        return {event for event in events if not event.entry.invited and answers.get(event.calendar_id)}

    def question(self, names: dict[str, str], urgency: Urgency = Urgency.ALWAYS) -> Message:
        """About these calendars, by id. They count as asked about from now on."""
        answers, lines, rows = self.answers(), [], []
        for calendar_id, name in list(names.items())[:MAX_LISTED]:
            self.answer(calendar_id, own := answers.get(calendar_id, False))
            lines.append(f"- {literal(name)}" + ": yours" * own)
            mine = Button(f"Only me: {shorten(name, 20)}", "own_calendar", calendar_id)
            rows.append((mine, Button(f"Others too: {shorten(name, 20)}", "shared_calendar", calendar_id)))
        return Message("\n".join([QUESTION, "", *lines]), tuple(rows), Trust.FOREIGN, urgency=urgency)
