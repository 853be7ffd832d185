"""The symptoms and ratings that a model found in the owner's text, as records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from statistics import mode
from typing import NamedTuple

from services.core.factor_source import Mark, Record
from services.factors.outcomes import is_severity, scale_shown_by

SEVERE = 3


class Felt(NamedTuple):
    day: date
    name: str
    present: float | None
    quote: str
    is_symptom: bool
    severity: int | None
    rating: float | None
    out_of: float | None

    def grade(self, top: float) -> float | None:
        """Its place on a scale that ends at `top`. A rating on another scale has none."""
        if self.rating is not None:
            return self.rating if self.out_of in (None, top) and self.rating <= top else None
        if top == SEVERE and self.is_symptom and self.present is not None:
            return self.severity if self.present else 0
        return None


def feeling_records(
    felt: Iterable[Felt], watched: Collection[date], tops: Mapping[str, float], written: list[Record]
) -> Iterator[Record]:
    """`tops` ends the scales that were chosen. A day's property in `written` outranks that day's prose."""
    by_name: defaultdict[str, list[Felt]] = defaultdict(list)
    for each in felt:
        by_name[each.name].append(each)
    properties: defaultdict[str, dict[date, Mark]] = defaultdict(dict)
    for mark in (mark for record in written for mark in record.marks if mark.name in by_name):
        properties[mark.name][mark.day] = mark
    for name, mentions in by_name.items():
        top = tops.get(name) or _top(name, mentions, properties[name].values())
        grades = {it: it.grade(top) if top else None for it in mentions}
        marks = [
            Mark(it.day, name, grade, it.quote)
            for it, grade in grades.items()
            if grade is not None and it.day not in properties[name]
        ]
        yield Record(marks, measured=True)  # A missing rating is unknown.
        if any(it.is_symptom and it.present and grade is None for it, grade in grades.items()) or not top:
            yield Record(
                [Mark(it.day, name, it.present, it.quote) for it in mentions if it.is_symptom], watched
            )


def _top(name: str, mentions: list[Felt], properties: Collection[Mark]) -> float | None:
    """None for a symptom that is mostly just named, so that one "7/10" makes no scale of it."""
    rated = [it for it in mentions if it.rating is not None]
    if is_severity(properties):
        return SEVERE
    if properties:
        scale = scale_shown_by(name, [mark.value or 0 for mark in properties])
    elif 2 * len(rated) <= sum(bool(it.present) for it in mentions):
        return None
    elif stated := [it.out_of for it in rated if it.out_of]:
        return mode(stated)
    else:
        scale = scale_shown_by(name, [5, *(it.rating or 0 for it in rated)])
    return scale[1] if isinstance(scale, list) else None
