"""What a review covers, and what it is compared with."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from services.core import DaywardError, Period, short_date
from services.core.days import Look, period_phrase, read_ends, read_period
from services.core.wording import describe_period, month_name

type Unit = Literal["week", "month", "year"]

_LENGTHS: dict[Unit, relativedelta] = {
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_DAY = timedelta(days=1)


def around(day: date, unit: Unit) -> Period:
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1)}
    first = starts.get(unit, date(day.year, 1, 1))
    return Period(first, first + _LENGTHS[unit] - _DAY)


def describe_dates(period: Period) -> str:
    def word(day: date) -> str:
        return short_date(day, weekday=False, year=day == period.last or day.year != period.last.year)

    return describe_period(period.first, period.last, word)


@dataclass(frozen=True)
class ReviewPeriod:
    whole: Period
    """It may end after today."""
    today: date

    def __post_init__(self) -> None:
        if self.whole.first > self.today:
            raise DaywardError(f"{describe_dates(self.whole)} has not begun yet.")

    @classmethod
    def read(cls, text: str, today: date) -> "ReviewPeriod":
        if set(period_phrase(text) or ()) == {"week"}:  # As a range, "this month" would end today.
            return cls(Period(*read_ends(text, today, Look.BACK)), today)
        return cls(read_period(text, today, Look.BACK), today)

    @property
    def unit(self) -> Unit | None:
        return next((unit for unit in _LENGTHS if around(self.whole.first, unit) == self.whole), None)

    @property
    def so_far(self) -> Period:
        return Period(self.whole.first, min(self.whole.last, self.today))

    @property
    def before(self) -> Period:
        """An unfinished period is compared with as much of the one before."""
        first, last = self.so_far.first, self.so_far.last
        if not self.unit:
            return Period.ending(first - _DAY, (last - first).days + 1)
        length = _LENGTHS[self.unit]
        return Period(first - length, first - _DAY if last == self.whole.last else last - length)

    @property
    def argument(self) -> str:
        """What `read` takes for the same days, on any later day."""
        return f"{self.whole.first} to {self.whole.last}"

    @property
    def title(self) -> str:
        first = self.whole.first
        names = {"month": f"{month_name(first)} {first.year}", "year": str(first.year)}
        return names.get(self.unit or "", describe_dates(self.whole)) + " so far" * (
            self.so_far != self.whole
        )
