"""What a series such as stress does around a recurring event. Each occurrence counts once."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from statistics import fmean

from services.core import Clock

type Span = tuple[datetime, datetime]
type ReadSamples = Callable[[datetime, datetime], list[tuple[datetime, float]]]

AFTER = timedelta(hours=2)
_NEARBY = sorted(range(-14, 15), key=abs)
_MAX_CONTROLS = 4
_MIN_SAMPLES = 3


def responses(
    occurrences: Iterable[Span], read: ReadSamples, clock: Clock, *, after: bool = False
) -> list[float]:
    """For each occurrence, its mean less that of the same hours on nearby days without the event.

    Weekdays are matched with weekdays, and weekends with weekends. No day serves twice, so the figures are
    independent. Of several occurrences in a day the first counts.
    """
    spans: dict[date, Span] = {}
    for start, end in sorted(occurrences):
        spans.setdefault(clock.local(start).date(), (end, end + AFTER) if after else (start, end))

    def mean(day: date, shift: timedelta) -> float | None:
        start, end = spans[day]
        if shift:
            moved = clock.from_wall(clock.local(start).replace(tzinfo=None) + shift)
            start, end = moved, moved + (end - start)
        samples = read(start, end)
        return fmean(value for _, value in samples) if len(samples) >= _MIN_SAMPLES else None

    own = {day: value for day in spans if (value := mean(day, timedelta())) is not None}
    controls: dict[date, list[float]] = {day: [] for day in own}
    taken = set(spans)
    for _ in range(_MAX_CONTROLS):
        for day in own:
            for other in (day + timedelta(days=offset) for offset in _NEARBY):
                alike = (other.weekday() >= 5) == (day.weekday() >= 5)
                if alike and other not in taken and (value := mean(day, other - day)) is not None:
                    taken.add(other)
                    controls[day].append(value)
                    break
    return [own[day] - fmean(values) for day, values in controls.items() if values]
