"""Which entry a correction means, and what becomes of it."""

import re
from datetime import date, datetime, time
from typing import NamedTuple

from services.core import Clock, DaywardError, Period, Trust
from services.core.matching import share_found
from services.intake.log import Intake, IntakeLog

DAYS_SEARCHED = 7
AMOUNT = re.compile(r"(?i)(?<![\d.,])(\d+(?:[.,]\d+)?) ?(?:mg|mcg|µg|g|ml|iu|ie|ui)\b")


class Correction(NamedTuple):
    before: Intake
    after: Intake


def entries_meant(
    log: IntakeLog, clock: Clock, words: str, given: Intake, day: date | None, at: time | None
) -> list[Intake]:
    """Oldest first: those of that day or, as the day itself may be what was wrong, the latest."""

    def is_named(entry: Intake) -> bool:
        return words.casefold() == entry.name.casefold()

    def holds_all(entry: Intake) -> bool:
        # "Ei" is too short to have a stem.
        return is_named(entry) or share_found(words, f"{entry.name} {entry.comment}") == 1

    def is_at_that_time(entry: Intake) -> bool:
        return at == clock.local(entry.at).time().replace(second=0, microsecond=0)

    def only_moves(entry: Intake) -> bool:
        return corrected(entry, given, clock, None, None).after.describe() == entry.describe()

    def of_last_day(entries: list[Intake]) -> list[Intake]:
        return [it for it in entries if clock.local(it.at).date() == clock.local(entries[-1].at).date()]

    def likeliest(period: Period) -> list[Intake]:
        found = [it for it in log.within(period) if holds_all(it) or share_found(it.name, words) == 1]
        last = of_last_day(found)
        best = [*filter(is_at_that_time, last)] or [*filter(holds_all, last)] or last
        # Words match by their stems, which two drugs may share, so one of that very name is offered too.
        return best if any(map(is_named, best)) else best + of_last_day([*filter(is_named, found)])

    found = likeliest(Period(day, day)) if day else []
    if all(map(only_moves, found)) or not any(map(is_named, found)):
        latest = likeliest(Period.ending(clock.today(), DAYS_SEARCHED))
        found += [it for it in latest if not found or is_named(it) or only_moves(it)]
    if not found:
        raise DaywardError("No recent entry has those words. Give its name, and its day if it is an old one.")
    return sorted(dict.fromkeys(found), key=lambda it: it.at)


def corrected(wrong: Intake, given: Intake, clock: Clock, day: date | None, at: time | None) -> Correction:
    """What is not given stays, but the comment and macros of one thing do not pass to another."""
    was = clock.local(wrong.at)
    moment = clock.from_wall(datetime.combine(day or was.date(), at or was.time())) if day or at else wrong.at
    dose = next(each for each in (given.dose, wrong.dose, 1) if each is not None)
    right = given._replace(key=wrong.key, at=moment, dose=dose if given.kind == "drug" else None)
    if (given.kind, given.name.casefold()) == (wrong.kind, wrong.name.casefold()):
        right = right._replace(**wrong.macros | given.macros)  # type: ignore[arg-type]
        if (comment := _comment(wrong.comment, given.comment)) != given.comment:
            right = right._replace(comment=comment, trust=Trust.of(given.trust, wrong.trust))
    return Correction(wrong, right)


def _comment(old: str, given: str) -> str:
    """An amount alone takes the place of the old amount, and of no other word."""
    if not AMOUNT.fullmatch(given):
        return given or old
    return AMOUNT.sub(given, old, count=1) if AMOUNT.search(old) else f"{given} {old}".strip()
