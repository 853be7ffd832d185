"""The food and medication logs as a part of the life context, and as factors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from services.core import Clock, Period, Trust
from services.core.day_facts import DayItem
from services.core.factor_source import FactorSource, Mark, Record, factor_name, waking_day
from services.core.kept import Kept
from services.core.section import ContextSource, Section, blocking_source
from services.intake.log import MACROS, Intake, IntakeLog

LATE_MEAL_HOUR = 21
_HIGH_IN = {macro: f"meal_high_in_{macro}" for macro in MACROS}


def _day_item(clock: Clock, entry: Intake) -> DayItem:
    kind = "meal" if entry.kind == "food" else "dose"
    title = entry._replace(protein=None, carbs=None, fats=None, comment="").describe()
    macros = [f"{macro.capitalize()} {amount.lower()}" for macro, amount in entry.macros.items()]
    detail = " · ".join(filter(None, [*macros, entry.comment]))
    return DayItem(kind, clock.local(entry.at), title, detail, own=entry.trust is Trust.OWNER)


def intake_context(intake: IntakeLog, clock: Clock) -> ContextSource:
    def read(period: Period, open_foreign: bool) -> Section:
        entries = intake.within(period)
        days: dict[str, dict[str, Any]] = {}
        for entry in entries:
            local = clock.local(entry.at).isoformat()
            day = days.setdefault(local[:10], {"date": local[:10], "food": [], "drugs": []})
            log, amounts = ("food", entry.macros) if entry.kind == "food" else ("drugs", {"dose": entry.dose})
            day[log].append({"time": local[11:16], "name": entry.name, **amounts, "comment": entry.comment})
        if not open_foreign:
            entries = [entry.as_stub() for entry in entries]
        return Section(
            data={"days": list(days.values())},
            render=partial(intake.summary, entries),
            on_day=lambda: [_day_item(clock, entry) for entry in entries],
            trust=Trust.of(*(entry.trust for entry in entries)),
        )

    return blocking_source("intake", "Food and medication", read)


def _dose(day: date, name: str, taken: list[tuple[datetime, Intake]]) -> Mark:
    own = [(local, entry) for local, entry in taken if entry.trust is Trust.OWNER]
    total = sum(1 if entry.dose is None else entry.dose for _, entry in own)
    return Mark(day, name, total if own else None, "; ".join(_evidence(*each) for each in own))


class _Year(NamedTuple):
    """Its marks. Whether a dish is a factor depends on the other years too."""

    dishes: list[Mark]
    meals: list[Mark]
    doses: list[Mark]


def _year(entries: Iterable[tuple[datetime, Intake]]) -> _Year:
    dishes, meals = [], []
    doses: defaultdict[tuple[date, str], list[tuple[datetime, Intake]]] = defaultdict(list)
    for local, entry in entries:
        day, name = waking_day(local), factor_name(entry.name)
        if entry.kind == "drug":
            doses[day, name].append((local, entry))
            continue
        value, evidence = (1, _evidence(local, entry)) if entry.trust is Trust.OWNER else (None, "")
        dishes.append(Mark(day, name, value, evidence))
        if local.hour >= LATE_MEAL_HOUR or day < local.date():
            meals.append(Mark(day, "late_meal", value, evidence))
        for macro, high_in in _HIGH_IN.items():
            if (amount := getattr(entry, macro)) == "High":
                meals.append(Mark(day, high_in, value, evidence))
            elif not amount:
                meals.append(Mark(day, high_in, None, ""))
    return _Year(dishes, meals, [_dose(day, name, taken) for (day, name), taken in doses.items()])


def _evidence(local: datetime, entry: Intake) -> str:
    return f"Logged at {local.hour:02}:{local.minute:02}: {entry.describe()}"


def intake_factors(intake: IntakeLog, clock: Clock) -> FactorSource:
    """Each medication's doses in a day, and what the meals were like."""

    kept = Kept[_Year]()

    def year_in(period: Period, year: int) -> _Year:
        # The small hours of New Year's Day belong to the year before.
        days = Period(max(period.first, date(year, 1, 1)), min(period.last, date(year + 1, 1, 1)))

        def work() -> _Year:
            entries = ((clock.local(entry.at), entry) for entry in intake.within(days))
            return _year(each for each in entries if waking_day(each[0]).year == year)

        return kept.get(year, (days, intake.stamp(days), clock.zones()), work)

    def read(period: Period) -> Iterator[Record]:
        years = [year_in(period, year) for year in range(period.first.year, period.last.year + 1)]
        dishes, meals, doses = (list(chain.from_iterable(marks)) for marks in zip(*years, strict=True))
        eaten = [dish for dish in dishes if dish.value]
        uses = Counter(dish.name for dish in eaten)
        yield Record([dish for dish in dishes if uses[dish.name] > 1] + meals, {dish.day for dish in eaten})
        # Medication is logged as it is taken, so a day without an entry is a day without it.
        yield Record(doses, Period(doses[0].day, period.last).days() if doses else ())

    return FactorSource(read=read)
