"""Stores what a diary app's export holds: factors, health figures, and text for the daily notes."""

from collections.abc import Iterable
from datetime import date
from functools import cache, partial

from services.core import DaywardError, Period, counted
from services.core.factor_source import factor_name
from services.core.wording import describe_period
from services.diaries.days import Logged, LogKind, TrackerDays
from services.diaries.export import DiaryApp, DiaryFile, RatingScale
from services.factors.outcome_words import AT_ALL, own_name
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, named_list
from services.health.metrics import METRICS
from services.health.readings import EVER, Readings
from services.importing.format import Format, ImportRun
from services.importing.notes import NOTE_TABLES, ImportedNotes
from services.importing.upload import Member


class DiaryImports:
    def __init__(
        self, days: TrackerDays, outcomes: Outcomes, health: HealthHistory, notes: ImportedNotes
    ) -> None:
        self._days, self._outcomes, self._health, self._notes = days, outcomes, health, notes

    def format_of(self, app: DiaryApp) -> Format:
        return Format(
            title=f"a {app.name} export",
            recognises=app.recognises,
            run=partial(self._import, app),
            tables=("tracker_days", "factor_roles", *NOTE_TABLES, *HEALTH_TABLES),
            stores=[self._notes],
        )

    def _import(self, app: DiaryApp, members: list[Member], run: ImportRun) -> str:
        files = app.read(members, run)
        entries = [entry for file in files for entry in file.entries]
        dates = {entry.at.date() for entry in entries}
        for file in files:
            dates |= {
                *file.values,
                *file.readings.extras,
                *(day for day, it in file.readings.days.items() if it),
            }
        if future := {day for day in dates if day > run.today}:
            run.pass_over(f"{counted(len(future), 'day')} in the future")
        if not (dates := dates - future):
            if run.questions:
                return ""
            raise DaywardError(f"This is a {app.name} export, but it holds no entries up to today.")

        changed, lines = self._store_factors(app.name, files, run)
        readings = _joined(file.readings for file in files).within(Period(EVER.first, run.today))
        changed += self._health.store(Origin.DIARY, readings)
        figures = {name: None for it in (*readings.days.values(), *readings.extras.values()) for name in it}
        lines += named_list("Health figures", [*figures])

        read = f"{counted(len(dates), 'day', grouped=True)} ({describe_period(min(dates), max(dates), str)})"
        remark = ", nothing new in its figures" if lines and not changed else ""
        lines.insert(0, f"Read a {app.name} export: {read}{remark}.")
        if entries:
            lines.append(self._notes.add((it for it in entries if it.at.date() <= run.today), run))
        return "\n".join(lines)

    def _store_factors(self, app: str, files: list[DiaryFile], run: ImportRun) -> tuple[int, list[str]]:
        """How many days changed, and lines for the report."""
        scales = {name: scale for file in files for name, scale in file.scales.items()}
        outcome_names = self._declare(app, scales)

        @cache
        def stored_name(kind: LogKind, name: str) -> str:
            if name in scales and kind in (LogKind.RATING, LogKind.SYMPTOM):
                return outcome_names[name]
            if own_name(name) in outcome_names.values():
                return name + AT_ALL
            return factor_name(f"{name} {app}") if name in METRICS else name

        days: dict[date, Logged] = {}
        for file in files:
            found = file.days(stored_name)
            if file.only is not None:
                replaced = {stored_name(LogKind.ANSWER, name) for name in file.only}
                for day, earlier in (self._days.of(app) | days).items():
                    if day in found:
                        others = {
                            k: v for k, v in earlier.get(LogKind.ANSWER, {}).items() if k not in replaced
                        }
                        found[day][LogKind.ANSWER] |= others
            days |= {day: logged for day, logged in found.items() if day <= run.today}
        names = {
            stored_name(*key): None for file in files for values in file.values.values() for key in values
        }
        outcomes = [f"{outcome_names[name]} ({it.low:g}–{it.high:g})" for name, it in scales.items()]
        factors = [name for name in names if name not in outcome_names.values()]
        return self._days.save(app, days), [
            *named_list("Outcomes", outcomes),
            *named_list("Factors", factors),
        ]

    def _declare(self, app: str, scales: dict[str, RatingScale]) -> dict[str, str]:
        """The name of each outcome. A mood out of 5 is kept apart from one out of 10."""
        chosen, known, names = self._outcomes.roles.rating_tops(), cache(self._outcomes.metrics), {}
        for label, scale in scales.items():
            name = factor_name(f"{label} {app}") if own_name(label) in METRICS else own_name(label)
            apart, top = factor_name(f"{name} {app}"), chosen.get(name)
            if top is None and (metric := known().get(name)) and metric.kind == "rating":
                top = metric.high
            if apart in chosen or (top and abs(top - scale.high) > 1):
                name = apart
            self._outcomes.declare(name, *scale)
            names[label] = name
        return names


def _joined(parts: Iterable[Readings]) -> Readings:
    whole = Readings()
    for part in parts:
        for days, more in ((whole.days, part.days), (whole.extras, part.extras)):
            for day, values in more.items():
                days[day] |= values
    return whole
