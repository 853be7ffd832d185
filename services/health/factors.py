"""Bedtime, the watch's lifestyle journal and the owner's own columns in an imported table."""

from services.core import Period
from services.core.factor_source import FactorSource, Mark, Record
from services.health.history import HealthHistory


def health_factors(health: HealthHistory) -> FactorSource:
    def read(period: Period) -> list[Record]:
        days = health.factors(period).items()
        marks = (
            Mark(day, name, value, "Health data") for day, values in days for name, value in values.items()
        )
        return [Record(marks, measured=True)]

    return FactorSource(read=read)
