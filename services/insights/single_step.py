"""Factors that changed once, such as a medicine that has been taken daily since one day.

Their days with and without are two stretches of time, so only a before-and-after comparison is fair.
"""

from datetime import date, timedelta
from typing import NamedTuple

from services.insights.results import MIN_DAYS_A_SIDE, MIN_OCCASIONS
from services.insights.tables import Tables

MIN_SHARE_OF_DAYS = 0.8
"""A dose that is forgotten now and then is still a daily one."""


class SingleStep(NamedTuple):
    day: date
    is_start: bool


def single_step(tables: Tables, factor: str, metric: str) -> SingleStep | None:
    values = {day: row[factor] for day, row in tables.factors.items() if factor in row}
    taken = sorted(day for day, value in values.items() if value)
    if len(taken) < MIN_OCCASIONS:
        return None
    first, last = taken[0], taken[-1]
    before, after = sum(day < first for day in values), sum(day > last for day in values)
    if before >= MIN_DAYS_A_SIDE and len(taken) >= MIN_SHARE_OF_DAYS * (len(values) - before):
        return SingleStep(first, is_start=True)
    if after >= MIN_DAYS_A_SIDE and len(taken) >= MIN_SHARE_OF_DAYS * (len(values) - after):
        return SingleStep(last + timedelta(days=1), is_start=False)
    # A tag is unknown before its first use, which leaves no days without it at all.
    is_constant = len(values) - len(taken) < MIN_OCCASIONS and len({values[day] for day in taken}) == 1
    earlier = sum(day < first and metric in row for day, row in tables.metrics.items())
    return SingleStep(first, is_start=True) if is_constant and earlier >= MIN_DAYS_A_SIDE else None
