"""Habits, ratings and the other factors as columns of `days`."""

from collections import defaultdict
from datetime import date

from services.core import Clock
from services.core.factor_source import waking_day
from services.core.table import DATE, DAYS, Column, Rows, TableSource
from services.factors.service import Factor, Factors
from services.health.readings import BEDTIME
from services.vault.daily_notes import DailyNotes


def _column(factor: Factor) -> Column:
    if factor.name == BEDTIME and factor.scale:
        return Column(BEDTIME, about="that evening; 24.5 is 00:30")
    return Column(factor.name, about="0/1" if set(factor.values.values()) <= {0, 1} else "")


def factor_table(factors: Factors, notes: DailyNotes, clock: Clock) -> TableSource:
    def read() -> Rows:
        shown = [it for it in factors.all().values() if not it.hidden and it.name not in ("date", "partial")]
        shown.sort(key=lambda factor: (-factor.count, factor.name))
        days: defaultdict[date, dict[str, object]] = defaultdict(dict)
        for factor in shown:
            for day, value in factor.values.items():
                days[day][factor.name] = value
        return Rows([days[day] | {"date": day} for day in sorted(days)], list(map(_column, shown)))

    return TableSource(
        table=DAYS,
        columns=[DATE],
        read=read,
        files=notes.stamps,
        stamp=lambda: (waking_day(clock.local()), notes.settings_stamp()),
        columns_follow=("health_factors", "factor_merges", "factors_hidden", "checkin_answers"),
    )
