"""Habits, ratings and the other factors as columns of `days`."""

from services.core.table import DATE, DAYS, Column, Series, TableSource
from services.factors.service import Factor, Factors
from services.health.readings import BEDTIME


def _column(factor: Factor) -> Column:
    if factor.name == BEDTIME and factor.scale:
        return Column(BEDTIME, about="that evening; 24.5 is 00:30")
    return Column(factor.name, about="0/1" if factor.is_yes_or_no else "")


def factor_table(factors: Factors) -> TableSource:
    def read() -> Series:
        shown = [it for it in factors.all().values() if not it.hidden and it.name not in ("date", "partial")]
        shown.sort(key=lambda factor: (-factor.count, factor.name))
        return {_column(factor): factor.values for factor in shown}

    return TableSource(
        table=DAYS,
        columns=[DATE],
        read_series=read,
        columns_follow=("health_factors", "factor_merges", "factors_hidden", "checkin_answers"),
    )
