"""The owner's own measurements. Each day's mean is a health extra, with the unit in its name."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from services.core import Clock, Database, DaywardError, Period, literal, long_date
from services.core.day_facts import DayFigure, FigureGroup
from services.core.factor_source import FactorSource, Mark, Record, spoken
from services.core.section import ContextSource, Section, blocking_source
from services.core.units import converted, unit_name
from services.factors.roles import RoleStore
from services.factors.service import MIN_DATE
from services.health.history import HealthHistory
from services.health.metrics import METRICS
from services.measurements.reading import EXAMPLE, WEIGHT, Measurement, read_measurement

MAX_AT_ONCE = 60


class Resolved(NamedTuple):
    """A measurement as it is stored, and as it was given."""

    name: str
    value: float
    unit: str
    given_value: float
    given_unit: str

    @property
    def extra(self) -> str:
        unit = unit_name(self.unit)
        return f"{self.name}_{unit}" if unit else self.name

    def describe(self) -> str:
        text = f"{spoken(self.name).capitalize()} **{f'{self.value:.10g} {literal(self.unit)}'.strip()}**"
        is_converted = unit_name(self.unit) != unit_name(self.given_unit)
        return text + f" (from {self.given_value:.10g} {literal(self.given_unit)})" * is_converted


def listing(day: date, measurements: Iterable[Resolved]) -> str:
    return "\n".join([f"For {long_date(day)}:", *(f"- {it.describe()}" for it in measurements)])


class MeasurementLog:
    def __init__(self, health: HealthHistory, roles: RoleStore, db: Database, clock: Clock) -> None:
        self._health, self._roles, self._db, self._clock = health, roles, db, clock

    def resolve(self, texts: Sequence[str], day: date) -> list[Resolved]:
        """What would be stored. One that cannot be read refuses all."""
        if not MIN_DATE <= day <= self._clock.today():
            raise DaywardError(f"Choose a day from {MIN_DATE} to today.")
        if not 0 < len(texts) <= MAX_AT_ONCE:
            raise DaywardError(f"Give from 1 to {MAX_AT_ONCE} measurements. {EXAMPLE}")
        resolved: list[Resolved] = []
        for text in texts:
            for measurement in read_measurement(text):
                resolved.append(self._in_its_unit(measurement, resolved))
        return resolved

    def add(self, key: str, day: date, measurements: Sequence[Resolved]) -> str:
        """Once for each key. Returns the receipt."""
        with self._db.transaction():
            self._db.execute("DELETE FROM measurements WHERE key = ?", key)
            for it in measurements:
                self._db.execute(
                    "INSERT INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?)",
                    *(key, str(day), it.name, it.value, it.unit, it.given_unit, it.extra),
                )
                self._update_extra(str(day), it.extra)
                self._roles.choose(it.extra, {"is_outcome": True, "scale": "figure"}, by_owner=False)
        lines = [f"📏 {listing(day, measurements)}"]
        for name in dict.fromkeys(it.name for it in measurements):
            units = self._db.all("SELECT unit FROM measurements WHERE name = ? GROUP BY extra", name)
            if len(units) > 1:
                spelt = " and ".join(literal(unit or "no unit") for (unit,) in units)
                lines.append(f"\n_I keep {spoken(name)} in {spelt} apart, as I cannot convert between them._")
        return "\n".join(lines)

    def remove(self, key: str) -> str:
        with self._db.transaction():
            rows = self._db.all("DELETE FROM measurements WHERE key = ? RETURNING day, name, extra", key)
            for day, _, extra in rows:
                self._update_extra(day, extra)
        names = ", ".join(dict.fromkeys(spoken(row["name"]) for row in rows))
        return f"Removed {names}." if rows else "That has already been removed."

    def latest(self) -> list[tuple[date, Resolved]]:
        """The newest reading of each, newest first."""
        rows = self._db.all("SELECT * FROM measurements ORDER BY day, rowid")
        newest = {row["extra"]: row for row in rows}.values()
        return [
            (date.fromisoformat(day), Resolved(name, value, unit, value, unit))
            for _, day, name, value, unit, *_ in sorted(newest, key=lambda row: row["day"], reverse=True)
        ]

    def factor_source(self) -> FactorSource:
        """So that they can be outcomes. A weight that the owner types joins those from their scales."""

        def read(period: Period) -> list[Record]:
            names = {extra for (extra,) in self._db.all("SELECT DISTINCT extra FROM measurements")}
            marks = [
                Mark(day, name, value, "Measured")
                for day, values in (self._health.extras(period) if names else {}).items()
                for name, value in values.items()
                if name in names
            ]
            return [Record(marks, measured=True)]

        return FactorSource(read=read)

    def day_source(self) -> ContextSource:
        """Each reading of the day, with its unit as it is written."""

        def read(period: Period, open_foreign: bool) -> Section:
            rows = self._db.all(
                "SELECT extra, name, unit, group_concat(printf('%.10g', value), ', ') FROM measurements"
                " WHERE day = ? GROUP BY extra",
                str(period.first),
            )
            figures = [
                DayFigure(FigureGroup.MEASUREMENTS, extra, spoken(name).capitalize(), values, unit)
                for extra, name, unit, values in rows
            ]
            return Section(on_day=lambda: figures)

        return blocking_source("measurements", "Measurements", read)

    def _in_its_unit(self, given: Measurement, beside: list[Resolved]) -> Resolved:
        """Converted to an earlier unit, if it can be. A bare number is in the unit that was given last."""
        name, value, unit = given
        earlier = [
            *map(
                tuple,
                self._db.all("SELECT unit, given_unit FROM measurements WHERE name = ? ORDER BY rowid", name),
            ),
            *((it.unit, it.given_unit) for it in beside if it.name == name),
        ]
        unit = unit or (earlier[-1][1] if earlier else "")
        if name == WEIGHT and not given.unit and self._is_nearer_in_kg(value, unit):
            unit = "kg"
        if name == WEIGHT and not (value > 0 and converted(value, unit_name(unit), "kg")):
            raise DaywardError("Give a weight with its unit, as in: weight 80 kg, or weight 176 lb.")
        options = (
            Resolved(name, number, stored, value, unit)
            for stored in [*["kg"] * (name == WEIGHT), *(stored for stored, _ in earlier), unit]
            if (number := converted(value, unit_name(unit), unit_name(stored))) is not None
        )
        if (resolved := next(options)).extra in {*METRICS, "date"}:
            raise DaywardError(
                f"The name {spoken(resolved.extra)} is taken by a watch's figure. Give another."
            )
        return resolved

    def _is_nearer_in_kg(self, value: float, unit: str) -> bool:
        """Receipts show kilograms, so after 176 lb a bare 80 is no 36 kg."""
        last = self._db.value("SELECT value FROM measurements WHERE name = ? ORDER BY rowid DESC", WEIGHT)
        other = converted(value, unit_name(unit), "kg")
        return bool(last and other and abs(value - last) < abs(other - last))

    def _update_extra(self, day: str, extra: str) -> None:
        mean = self._db.value("SELECT avg(value) FROM measurements WHERE day = ? AND extra = ?", day, extra)
        self._health.set_own_extra(date.fromisoformat(day), extra, mean)
