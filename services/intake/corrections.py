"""Which entry a correction means, and what becomes of it."""

from datetime import date, datetime, time
from typing import NamedTuple

from services.core import Clock, DaywardError, Period, Trust
from services.core.matching import share_found
from services.intake.log import Intake, IntakeLog

DAYS_SEARCHED = 7


class Correction(NamedTuple):
    before: Intake
    after: Intake


def entries_meant(
    log: IntakeLog, clock: Clock, words: str, day: date | None, at: time | None
) -> list[Intake]:
    """Those of that day or, as the day itself may be what was wrong, of the latest day that has any."""

    def with_words(period: Period) -> list[Intake]:
        return [it for it in log.within(period) if holds_all(it) or share_found(it.name, words) == 1]

    def holds_all(entry: Intake) -> bool:
        is_named = words.casefold() == entry.name.casefold()  # "Ei" is too short to have a stem.
        return is_named or share_found(words, f"{entry.name} {entry.comment}") == 1

    found = (day and with_words(Period(day, day))) or with_words(Period.ending(clock.today(), DAYS_SEARCHED))
    if not found:
        raise DaywardError("No recent entry has those words. Give its name, and its day if it is an old one.")
    found = [it for it in found if clock.local(it.at).date() == clock.local(found[-1].at).date()]
    at_that_time = [it for it in found if at == clock.local(it.at).time().replace(second=0, microsecond=0)]
    return at_that_time or [it for it in found if holds_all(it)] or found


def corrected(wrong: Intake, given: Intake, clock: Clock, day: date | None, at: time | None) -> Correction:
    """What is not given stays, but the comment and macros of one thing do not pass to another."""
    was = clock.local(wrong.at)
    moment = clock.from_wall(datetime.combine(day or was.date(), at or was.time())) if day or at else wrong.at
    dose = next(each for each in (given.dose, wrong.dose, 1) if each is not None)
    right = given._replace(key=wrong.key, at=moment, dose=dose if given.kind == "drug" else None)
    if (given.kind, given.name.casefold()) == (wrong.kind, wrong.name.casefold()):
        right = right._replace(**wrong.macros | given.macros)  # type: ignore[arg-type]
        if wrong.comment and not given.comment:
            right = right._replace(comment=wrong.comment, trust=Trust.of(given.trust, wrong.trust))
    return Correction(wrong, right)
