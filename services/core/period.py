from dataclasses import dataclass
from datetime import date

from services.core.errors import DaywardError


@dataclass(frozen=True)
class Period:
    """A range of days, both ends included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise DaywardError(f"The range starts on {self.first}, after its end on {self.last}.")
        if self.first.year < 1900 or self.last.year > 2200:
            raise DaywardError("Dates must lie between the years 1900 and 2200.")

    @classmethod
    def ending(cls, last: date, days: int) -> "Period":
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last)

    def days(self) -> list[date]:
        return list(map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1)))
