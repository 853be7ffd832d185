"""A daily note's properties as factors: numbers, yes or no, and short words from a recurring choice."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import groupby
from operator import itemgetter
from statistics import StatisticsError, correlation, fmean, multimode

from services.core import Period
from services.core.factor_source import Mark, Record, factor_name
from services.core.kept import Kept
from services.factors.outcome_words import NOTED, Sense, own_name, sense_of
from services.factors.outcomes import MAX_RATING
from services.factors.page import Page, as_list, is_bookkeeping
from services.health.history import HealthHistory
from services.health.metrics import METRICS
from services.importing.grades import LEVEL, QUALITY, SEVERITY, graded, graded_by_severity
from services.importing.numbers import crosses_as_no, decimal_mark, is_missing, meanings, without_unit

COPY_CORRELATION, COPY_DAYS, COPY_VALUES = 0.95, 90, 6
MAX_CHOICE_CHARACTERS = 30

_OUT_OF = re.compile(r"(?<=\d) ?/ ?(?:5|10|100)$")
_HEALTH_WORDS = re.compile(
    r"(^|_)(sleep|slept|hrv|rhr|hr|heart|pulse|steps?|stress|body_?battery|readiness|recovery)(_|$)"
)


def property_records(
    pages: list[Page],
    touched: Collection[date],
    health: HealthHistory,
    chosen: Collection[str],
    kept: Kept[list[Record]],
) -> Iterator[Record]:
    """A name in `chosen` has been given a role, so it is no copy of a health figure."""
    columns: defaultdict[str, list[Page]] = defaultdict(list)
    for page in pages:
        for key in page.properties:
            if key not in page.defaults or page.day in touched:
                columns[key].append(page)
    for key, column in columns.items():
        if not is_bookkeeping(key):
            days, values = [page.day for page in column], [page.properties[key] for page in column]
            preset = {page.day for page in column if key in page.defaults}
            # A list is left empty on a day with nothing for it, but an empty single choice is unknown.
            also_watched = touched if _is_list(key, column) else ()
            work = partial(_records, key, column, preset, also_watched, key in chosen, health)
            yield from kept.get(key, (days, values, preset, also_watched, key in chosen), work)
    kept.drop_unused()


def _is_list(key: str, column: list[Page]) -> bool:
    """In `mood:: calm`, a day with two moods is a list, so an outcome is what it is on most days."""
    lists = sum(isinstance(page.properties[key], list) for page in column)
    return 2 * lists > len(column) if sense_of(key) else lists > 0


def _records(
    key: str,
    column: list[Page],
    preset: set[date],
    also_watched: Collection[date],
    is_chosen: bool,
    health: HealthHistory,
) -> list[Record]:
    if not (marks := _numbers(key, column)):
        return [] if _HEALTH_WORDS.search(key) else [_choices(key, column, also_watched)]
    top = max(mark.value or 0 for mark in marks)
    is_own = is_chosen or (sense_of(key) and top <= MAX_RATING)
    if not (is_own or {mark.value for mark in marks} <= {0, 1}) and _copies_health(key, marks, health):
        return []
    record, name = _without_preset_zeros(marks, preset), own_name(key)
    name += NOTED * (name in METRICS or name == "sleep")
    return [record if name == key else replace(record, marks=[it._replace(name=name) for it in record.marks])]


def _numbers(key: str, column: list[Page]) -> list[Mark]:
    """Nothing unless most values are numbers or answers. One that could mean two numbers is unknown."""
    texts = {(page.day, place): text for page in column for place, text in enumerate(_cells(key, page))}
    written, texts = texts, without_unit(key, _as_grades(key, crosses_as_no(texts)))
    cells = {text: meanings(text) for text in set(texts.values()) if not is_missing(text)}
    own_mark, numbers = decimal_mark(cells.values()), {}
    for text, cell in cells.items():
        if len(options := {cell[own_mark]} if own_mark in cell else set(cell.values())) == 1:
            numbers[text] = options.pop()
    read = [cell for cell, text in texts.items() if text in numbers]
    if 2 * len(read) <= sum(text in cells for text in texts.values()):
        return []
    is_answer = set(numbers.values()) <= {0, 1}  # Then a yes outweighs a no.
    by_day = ((day, list(group)) for day, group in groupby(read, key=itemgetter(0)))
    return [
        Mark(
            day,
            key,
            (max if is_answer else fmean)([numbers[texts[it]] for it in own]),
            f"{key}: {', '.join(written[it] for it in own)}",
        )
        for day, own in by_day
    ]


def _cells(key: str, page: Page) -> list[str]:
    """A day with several ratings has their mean."""
    value = page.properties[key]
    return as_list(value) if sense_of(key) else [str(value)]


def _as_grades[Cell](key: str, texts: dict[Cell, str]) -> dict[Cell, str]:
    """`headache: mild`, `mood: good` and `mood: 4/5` as numbers."""
    if not (sense := sense_of(key)):
        return graded_by_severity(texts)
    if len({found[0].strip("/ ") for text in texts.values() if (found := _OUT_OF.search(text))}) == 1:
        texts = {day: _OUT_OF.sub("", text) for day, text in texts.items()}
    return graded(texts, *((SEVERITY, LEVEL) if sense is Sense.SYMPTOM else (QUALITY, LEVEL)))


def _without_preset_zeros(marks: list[Mark], preset: set[date]) -> Record:
    """A template's false or 0 is an unticked box. It can mean no beers, but is never a weight or a rating."""
    answers = [mark for mark in marks if mark.value or mark.day not in preset]
    is_count = 1 in multimode(mark.value for mark in answers if mark.value)
    return Record(answers, preset if is_count else (), measured=True)


def _choices(key: str, column: list[Page], also_watched: Collection[date]) -> Record:
    """`place: office` gives place_office, and `habits: [yoga]` gives yoga."""
    marks = []
    is_list, is_outcome = _is_list(key, column), sense_of(key)
    for page in column:
        value = page.properties[key]
        stands_alone = is_list if is_outcome else isinstance(value, list)
        for item in as_list(value):
            if len(item) <= MAX_CHOICE_CHARACTERS and not re.search(r"\d", item) and not is_missing(item):
                name = factor_name(item if stands_alone else f"{key} {item}")
                marks.append(Mark(page.day, name, 1, f"{key}: {item}"))
    uses = Counter(mark.name for mark in marks)
    watched = {page.day for page in column}.union(also_watched)
    return Record([mark for mark in marks if uses[mark.name] > 1], watched)


def _copies_health(key: str, marks: list[Mark], health: HealthHistory) -> bool:
    """By its name or, in any language and unit, by following a metric of that day or the one beside it."""
    recent, one_day = {mark.day: mark.value or 0 for mark in marks[-COPY_DAYS:]}, timedelta(days=1)
    if not (named := _HEALTH_WORDS.search(key)) and len(set(recent.values())) < COPY_VALUES:
        return False
    days = health.days(Period(min(recent) - one_day, max(recent) + one_day))
    if named:
        # With no watch, or a phone that only counts steps, what the owner types is the only record.
        return any(metric != "steps" or "step" in key for figures in days.values() for metric in figures)
    for shift in (-one_day, timedelta(0), one_day):
        pairs = defaultdict(list)
        for day, value in recent.items():
            for metric, measured in days.get(day + shift, {}).items():
                pairs[metric].append((value, measured))
        for both in pairs.values():
            with suppress(StatisticsError):
                own, theirs = zip(*both, strict=True)
                if len(both) >= 10 and correlation(own, theirs, method="ranked") >= COPY_CORRELATION:
                    return True
    return False
