"""Reads what a report can hold. Nothing foreign, and nothing from a private folder, is among it."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from services.core import Clock, Period, Trust, counted, shorten
from services.core.factor_source import spoken
from services.core.life_context import LifeContextService
from services.core.wording import describe_period
from services.factors.outcomes import Outcomes, Tracked
from services.health.history import HealthHistory
from services.health.readings import EVER
from services.intake.log import IntakeLog
from services.measurements.log import MeasurementLog
from services.report.content import ReportContent, ReportTable, Sketch
from services.report.tables import Series, Tabulator, by_name, day_words, is_symptom, within

DIARY, OTHER_FIGURES = "Diary", "Other figures"
MAX_ENTRY_CHARACTERS = 500
UNITS = (
    *("kg", "lb", "mmHg", "g/dL", "g/L", "mg/dL", "mg/L", "ug/L", "ng/mL", "pg/mL", "mmol/L", "umol/L"),
    *("nmol/L", "pmol/L", "U/L", "IU/L", "mIU/L"),
)
_ENDINGS = {f"_{unit.lower().replace('/', '_')}": unit for unit in UNITS} | {"_c": "°C", "_f": "°F"}
LETTER_COUNTRIES = {"BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE"}


def paper_in(zone: str) -> str:
    from babel.core import get_global

    country = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone))
    return "us-letter" if country in LETTER_COUNTRIES else "a4"


@dataclass
class ReportSources:
    health: HealthHistory
    outcomes: Outcomes
    intake: IntakeLog
    measurements: MeasurementLog
    life_context: LifeContextService
    clock: Clock
    redact: Callable[[str], str]

    async def tables(self, period: Period) -> list[ReportTable]:
        """Those that have something in them."""
        outcomes = await asyncio.to_thread(self.outcomes.shown)
        tables = await asyncio.to_thread(self._figures, Tabulator(period), outcomes)
        return [table for table in (*tables, await self._diary(period, outcomes)) if table.rows]

    def content(
        self, period: Period, facts: list[str], tables: list[ReportTable], not_chosen: list[str]
    ) -> ReportContent:
        before = Tabulator(period).before
        subtitle = (
            f"{describe_period(period.first, period.last, day_words)} ({counted(len(period.days()), 'day')})."
            f" Baseline: {describe_period(before.first, before.last, day_words)}."
            f" Made on {day_words(self.clock.today())}."
        )
        about = ReportTable("About the patient", {"": 1}, [[self.redact(fact)] for fact in facts], claim=4)
        ends = day_words(period.first), day_words(period.last)
        return ReportContent(subtitle, ends, [about, *tables], not_chosen, paper_in(self.clock.zone().key))

    def _figures(self, tabulate: Tabulator, outcomes: list[Tracked]) -> list[ReportTable]:
        both = Period(tabulate.before.first, tabulate.period.last)
        doses = (
            (self.clock.local(entry.at).date(), entry.name, entry.dose)
            for entry in self.intake.within(both)
            if entry.kind == "drug" and entry.trust is Trust.OWNER
        )
        series = list(self._series(outcomes))
        return [
            tabulate.symptoms(outcomes),
            tabulate.medication(doses),
            tabulate.figures("Measurements", (each for is_medical, each in series if is_medical)),
            tabulate.ratings(outcomes),
            tabulate.watch(self.health.days_of_latest_watch(both), self.health.watch_changes(both)),
            tabulate.figures(OTHER_FIGURES, (each for is_medical, each in series if not is_medical)),
        ]

    def _series(self, outcomes: list[Tracked]) -> Iterator[tuple[bool, tuple[str, str, Series]]]:
        """Each, and whether a doctor would call it a measurement, as floors climbed are not."""
        own = {it.extra: (it.name, it.unit) for _, it in self.measurements.latest()}
        tracked = {it.metric.name: it.values for it in outcomes if it.metric.kind == "figure"}
        recorded = by_name(self.health.extras(EVER)) | tracked
        for name, values in sorted(recorded.items(), key=lambda it: it[0].replace("systolic", "")):
            ending = next((ending for ending in _ENDINGS if name.endswith(ending)), "")
            label, unit = own.get(name) or (name.removesuffix(ending), _ENDINGS.get(ending, ""))
            yield bool(name in own or name in tracked or ending), (spoken(label).capitalize(), unit, values)

    async def _diary(self, period: Period, outcomes: list[Tracked]) -> ReportTable:
        symptoms = (within(it.values, period) for it in outcomes if is_symptom(it.metric))
        days = {day for values in symptoms for day in values if values[day]}
        found = await self.life_context.query(
            f"SELECT date, text FROM entries WHERE own AND date BETWEEN '{period.first}' AND '{period.last}'"
            " ORDER BY date DESC, time DESC"
        )
        rows: list[list[str | Sketch]] = [
            [day_words(day), shorten(" ".join(self.redact(text).split()), MAX_ENTRY_CHARACTERS)]
            for day, text in found.rows
            if day in days or not days
        ]
        note = f"The patient's words{' on symptom days' * bool(days)}, latest first. … marks a cut."
        return ReportTable(DIARY, {"Day": 1, "Entry": 7}, rows, note, claim=0.001)
