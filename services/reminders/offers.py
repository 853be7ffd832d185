"""What a request comes to: one reminder, or a question with the likely ones."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from services.core import DaywardError
from services.reminders.choices import NOT_SURE
from services.reminders.readings import Reading
from services.reminders.resolve import AMBIGUOUS, UnclearTime, resolve, usual_offers
from services.reminders.schedule import Schedule
from services.reminders.store import checked_text

NO_TIME = "No time was given."


@dataclass(frozen=True)
class Offers:
    texts: dict[Schedule, str]
    """Each time that may have been meant, with the text that goes with it."""
    question: str | None
    """None if there is one time, and no doubt."""


def offers_for(readings: list[Reading], said_at: datetime, zone: ZoneInfo) -> Offers:
    texts: dict[Schedule, str] = {}
    questions, refusals = list[str](), list[DaywardError]()
    timed = [each for each in readings if each.phrase]
    if not timed:
        return Offers(
            dict.fromkeys(usual_offers(said_at.astimezone(zone)), checked_text(readings[0].text)), NO_TIME
        )
    # Where two readings give the same time, the longer text is kept.
    for reading in sorted(timed, key=lambda each: -len(each.text)):
        try:
            text = checked_text(reading.text)
            schedules = [resolve(reading.phrase, said_at, zone)]
        except UnclearTime as unclear:
            schedules = unclear.offers
            questions.append(str(unclear))
        except DaywardError as refusal:
            refusals.append(refusal)
            continue
        if reading.doubt and not texts.keys() >= set(schedules):
            questions.insert(0, f'I cannot tell whether "{reading.doubt}" belongs to the time.')
        texts |= {schedule: text for schedule in schedules if schedule not in texts}
    if not texts:
        raise refusals[0] if refusals else DaywardError(NOT_SURE)
    if len(texts) > 1 or refusals or len(timed) < len(readings):
        questions.append(AMBIGUOUS)
    return Offers(dict(sorted(texts.items(), key=lambda each: each[0].due)), next(iter(questions), None))
