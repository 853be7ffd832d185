"""Which entry a correction means, and what becomes of it."""

import re
from datetime import date, datetime, time
from typing import NamedTuple

from services.core import Clock, DaywardError, Period, Trust
from services.core.matching import share_found
from services.intake.log import Intake, IntakeLog

DAYS_SEARCHED = 7
AMOUNT = re.compile(
    r"(?i)(?<![\d.,])(\d+(?:[.,]\d+| 000)?) ?(?:mgs?|mcg|[µu]?g|(?:milli|micro)?grams?|ml|iu|ie|ui)\b"
)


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

    def only_moves(entry: Intake) -> bool:
        return corrected(entry, given, clock, None, None).after.describe() == entry.describe()

    def is_picked_by_time(entry: Intake) -> bool:
        return at == _minute(clock.local(entry.at)) and not only_moves(entry)

    def of_last_day(entries: list[Intake]) -> list[Intake]:
        return [it for it in entries if clock.local(it.at).date() == clock.local(entries[-1].at).date()]

    def likeliest(period: Period) -> list[Intake]:
        found = [it for it in log.within(period) if holds_all(it) or share_found(it.name, words) == 1]
        last = of_last_day(found)
        best = [*filter(is_picked_by_time, last)] or [*filter(holds_all, last)] or last
        # Words match by their stems, which two drugs may share, so one of that very name is offered too.
        return best if any(map(is_named, best)) else best + of_last_day([*filter(is_named, found)])

    found = likeliest(Period(day, day)) if day else []
    # "That was yesterday" is about today's entry, even if yesterday has one like it.
    if all(map(only_moves, found)) or not any(map(is_named, found)):
        latest = likeliest(Period.ending(clock.today(), DAYS_SEARCHED))
        found += [it for it in latest if not found or is_named(it) or only_moves(it)]
    if not found:
        raise DaywardError("No recent entry has those words. Give its name, and its day if it is an old one.")
    return sorted(dict.fromkeys(found), key=lambda it: it.at)


def corrected(wrong: Intake, given: Intake, clock: Clock, day: date | None, at: time | None) -> Correction:
    """What is not given stays, but the comment and macros of one thing do not pass to another."""
    was = clock.local(wrong.at)
    # Read anew, a time that a journey or a clock change has repeated could be another moment.
    stays = day in (None, was.date()) and at in (None, _minute(was))
    moment = wrong.at if stays else clock.from_wall(datetime.combine(day or was.date(), at or was.time()))
    dose = next(each for each in (given.dose, wrong.dose, 1) if each is not None)
    right = given._replace(key=wrong.key, at=moment, dose=dose if given.kind == "drug" else None)
    if (given.kind, given.name.casefold()) == (wrong.kind, wrong.name.casefold()):
        right = right._replace(**wrong.macros | given.macros)  # type: ignore[arg-type]
        if (comment := _comment(wrong.comment, given.comment)) != given.comment:
            right = right._replace(comment=comment, trust=Trust.of(given.trust, wrong.trust))
    return Correction(wrong, right)


def _minute(local: datetime) -> time:
    return time(local.hour, local.minute)


def _comment(old: str, given: str) -> str:
    """An amount takes the place of the old amount, and other words that of the other words."""
    amount = AMOUNT.search(old)
    if AMOUNT.fullmatch(given):
        return AMOUNT.sub(given, old, count=1) if amount else f"{given} {old}".strip()
    return f"{amount[0]} {given}" if amount and given and not AMOUNT.search(given) else given or old
