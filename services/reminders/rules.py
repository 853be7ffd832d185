"""A rule by which a reminder repeats: its schedule and its wording."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, product
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from services.core import DaywardError
from services.core.day_words import WEEKDAYS
from services.core.days import NO_SUCH_DATE
from services.core.wording import long_date, month_name
from services.reminders.schedule import Schedule
from services.reminders.zones import zone_name

FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
DAY_CODES = [day[:2].upper() for day in WEEKDAYS]
WORKING_DAYS = (0, 1, 2, 3, 4)
MAX_COUNT = 1000
_PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth"}


@dataclass(frozen=True)
class End:
    last: datetime | None = None
    """On the clock of the rule's zone."""
    count: int | None = None


@dataclass(frozen=True)
class Rule:
    unit: str
    interval: int = 1
    times: tuple[time, ...] = ()
    weekdays: tuple[int, ...] = ()
    nth_weekdays: tuple[tuple[int, int], ...] = ()
    """Each a place and a weekday. Places and days that count from the end are negative."""
    days: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    places: tuple[int, ...] = ()
    """Which of a period's matching days are meant."""
    shortens: bool = False
    """The 31st comes on a shorter month's last day."""
    step: int = 0
    """The minutes between `times`, if they fill a window."""

    def first(self, start: date, now: datetime, pinned: bool = False) -> Schedule:
        """The nearest occurrence from `start` on, from which the interval then counts."""
        every_period = replace(self, interval=1)._text()
        # dateutil looks for a day that never comes until the year 9999, so try the last years first.
        if not next(iter(rrulestr(every_period, dtstart=date(9970, 1, 1))), None):
            raise DaywardError(NO_SUCH_DATE)
        wall = datetime.combine(max(start, now.date() - timedelta(days=1)), time.min)
        first = _coming(Schedule(wall, str(now.tzinfo), not pinned, every_period), now)
        zone = f" {zone_name(ZoneInfo(first.zone))}" * pinned
        return replace(first, rule=self._text(), wording=self._wording() + zone)

    def counted_from(self, start: date, now: datetime, pinned: bool = False) -> Schedule:
        """As `first`, but the interval counts from `start`, whether or not that is still to come."""
        return _coming(replace(self.first(start, now, pinned), wall=datetime.combine(start, time.min)), now)

    def _text(self) -> str:
        """One iCalendar rule holds every pairing of its hours and minutes, so some times take several."""
        weekdays = [DAY_CODES[day] for day in self.weekdays]
        nth = [f"{place}{DAY_CODES[day]}" for place, day in self.nth_weekdays]
        picks = [(self.days, self.places)]
        if self.shortens:
            picks = [(tuple(range(28, day + 1)), (-1,)) if day > 28 else ((day,), ()) for day in self.days]
        lines = []
        for (days, places), byday in product(picks, [each for each in (weekdays, nth) if each] or [[]]):
            hours: dict[tuple[int, int], list[int]] = {}
            for at in self.times:
                hours.setdefault((at.minute, at.hour if places else 0), []).append(at.hour)
            for (minute, _), group in hours.items():
                parts = {"DAY": byday, "MONTHDAY": days, "MONTH": self.months, "SETPOS": places}
                parts |= {"HOUR": group, "MINUTE": [minute], "SECOND": [0]}
                by = "".join(f";BY{name}={','.join(map(str, each))}" for name, each in parts.items() if each)
                lines.append(f"RRULE:FREQ={FREQUENCIES[self.unit]};INTERVAL={self.interval}{by}")
        return "\n".join(lines)

    def _wording(self) -> str:
        names = [WEEKDAYS[day].title() for day in self.weekdays]
        if self.weekdays == WORKING_DAYS:
            names = ["working day" if self.places else "weekday"]
        names += [f"the {_place(place)} {WEEKDAYS[day].title()}" for place, day in self.nth_weekdays]
        dates = ", ".join(f"day {day}" if day > 0 else f"the {_place(day)} day" for day in self.days)
        days = " that is ".join(filter(None, [", ".join(names), dates]))
        months = ", ".join(month_name(date(2000, month, 1)) for month in self.months)
        if self.places:
            days = f"the {' and '.join(map(_place, self.places))} {'of ' * (',' in days)}{days}"
        if len(self.days) == len(self.months) == 1 and days == f"day {self.days[0]}":
            days, months = f"{self.days[0]} {months}", ""
        if self.unit == "week" and self.interval == 1 and not self.places:
            when = f"every {days}"
        else:
            when = every(self.interval, self.unit) + f" on {days}" * bool(days)
        when += f" in {months}" * bool(months)
        if self.step:
            return f"{when}, {every_minutes(self.step)} from {self.times[0]:%H:%M} to {self.times[-1]:%H:%M}"
        *earlier, last = (f"{at:%H:%M}" for at in sorted(self.times))
        return f"{when} at {', '.join(earlier)}{' and ' * bool(earlier)}{last}"


def by_real_time(minutes: float, first: datetime | None, now: datetime) -> Schedule:
    """Eight hours between doses stay eight hours, whatever the clocks do."""
    step = whole_minutes(minutes)
    once = Schedule.once(first or now.astimezone(UTC) + timedelta(minutes=step))
    return _coming(replace(once, rule=f"FREQ=MINUTELY;INTERVAL={step}", wording=every_minutes(step)), now)


def whole_minutes(minutes: float) -> int:
    if round(minutes * 60) % 60 or minutes < 1:
        raise DaywardError("A reminder can repeat by whole minutes, and at most once a minute.")
    return round(minutes)


def ended(schedule: Schedule, end: End, now: datetime) -> Schedule:
    """A count becomes a last time, so that the rule can start again from any occurrence."""
    if end.count is not None:
        if not 1 <= end.count <= MAX_COUNT:
            raise DaywardError(f"A reminder can come from 1 to {MAX_COUNT} times. Give a last day instead.")
        last = list(islice(schedule.occurrences(), end.count))[-1].due.astimezone(now.tzinfo)
    elif end.last:
        last = end.last.replace(tzinfo=now.tzinfo)
    else:
        return schedule
    until = f";UNTIL={last.astimezone(ZoneInfo(schedule.zone)):%Y%m%dT%H%M%S}"
    rule = "\n".join(line + until for line in (schedule.rule or "").splitlines())
    at = f" at {last:%H:%M}" * (f"{last:%H:%M}" != "23:59")
    wording = f"{schedule.wording} until {long_date(last, weekday=False)}{at}"
    return _coming(replace(schedule, rule=rule, wording=wording), now)


def every(count: float, unit: str) -> str:
    return f"every {unit}" if count == 1 else f"every {count:g} {unit}s"


def every_minutes(minutes: int) -> str:
    return every(minutes, "minute") if minutes % 60 else every(minutes // 60, "hour")


def _place(place: int) -> str:
    name = _PLACES.get(abs(place), f"no. {abs(place)}")
    return name if place > 0 else "last" if place == -1 else f"{name} to last"


def _coming(schedule: Schedule, now: datetime) -> Schedule:
    if not (coming := schedule.after(now)):
        raise DaywardError("That would end before its first time.")
    return coming
