"""The food and medication logs as a part of the life context, and as factors."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from typing import Any

from services.core import STUB, Clock, Period, Trust
from services.core.day_facts import DayItem
from services.core.factor_source import FactorSource, Mark, Record, factor_name, waking_day
from services.core.section import ContextSource, Section, blocking_source
from services.intake.log import MACROS, Intake, IntakeLog

LATE_MEAL_HOUR = 21


def _day_item(clock: Clock, entry: Intake) -> DayItem:
    kind, time = "meal" if entry.kind == "food" else "dose", f"{clock.local(entry.at):%H:%M}"
    title = entry._replace(protein=None, carbs=None, fats=None, comment="").describe()
    macros = [f"{macro.capitalize()} {amount.lower()}" for macro, amount in entry.macros.items()]
    detail = " · ".join(filter(None, [*macros, entry.comment]))
    return DayItem(kind, time, title, detail, own=entry.trust is Trust.OWNER)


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
            entries = [
                each._replace(name=STUB, comment="", trust=Trust.OWNER)
                if each.trust is Trust.FOREIGN
                else each
                for each in entries
            ]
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


def _meals(meals: list[tuple[datetime, Intake]]) -> Record:
    marks, watched = [], set()
    uses = Counter(factor_name(meal.name) for _, meal in meals if meal.trust is Trust.OWNER)
    for local, meal in meals:
        day, dish, macros = waking_day(local), factor_name(meal.name), meal.macros
        names = [dish] if uses[dish] > 1 else []
        names += ["late_meal"] if local.hour >= LATE_MEAL_HOUR or day < local.date() else []
        names += [f"meal_high_in_{macro}" for macro, amount in macros.items() if amount == "High"]
        doubted = [f"meal_high_in_{macro}" for macro in MACROS if macro not in macros]
        if meal.trust is Trust.OWNER:
            watched.add(day)
            evidence = _evidence(local, meal)
            marks += [Mark(day, name, 1, evidence) for name in names]
        else:
            doubted += names
        marks += [Mark(day, name, None, "") for name in doubted]
    return Record(marks, watched)


def _evidence(local: datetime, entry: Intake) -> str:
    return f"Logged at {local.hour:02}:{local.minute:02}: {entry.describe()}"


def intake_factors(intake: IntakeLog, clock: Clock) -> FactorSource:
    """Each medication's doses in a day, and what the meals were like."""

    def read(period: Period) -> Iterator[Record]:
        entries = [(clock.local(entry.at), entry) for entry in intake.within(period)]
        yield _meals([(local, entry) for local, entry in entries if entry.kind == "food"])
        doses: defaultdict[tuple[date, str], list[tuple[datetime, Intake]]] = defaultdict(list)
        for local, entry in entries:
            if entry.kind == "drug":
                doses[waking_day(local), factor_name(entry.name)].append((local, entry))
        marks = [_dose(day, name, taken) for (day, name), taken in doses.items()]
        # Medication is logged as it is taken, so a day without an entry is a day without it.
        yield Record(marks, Period(marks[0].day, period.last).days() if marks else ())

    return FactorSource(read=read)
