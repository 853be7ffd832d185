"""Tags, ticked boxes, properties and the habits that a model found in the daily notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from services.core import Database, Period
from services.core.factor_source import FactorSource, Mark, Record
from services.core.kept import Kept
from services.factors.diary import Diary
from services.factors.feelings import feeling_records
from services.factors.habits import Habits
from services.factors.page import Page
from services.factors.properties import property_records
from services.factors.roles import RoleStore
from services.health.history import HealthHistory

ONE_DAY = timedelta(days=1)
NOT_FACTORS = {"sleep", "daily", "dailynote", "daily_note", "daily_notes", "journal", "diary"}


def _touched(pages: list[Page]) -> set[date]:
    """The days whose note the owner worked on. A line that the last note had too may be a template's."""
    pages = [page for page in pages if page.passages or not page.damaged]
    touched, before = set(), set[str]()
    for page in pages:
        if page.is_filled_in or not page.by_hand <= before:
            touched.add(page.day)
        before = page.by_hand
    return touched


def _tags(pages: list[Page], touched: set[date], prose: list[Record]) -> Record:
    # Where the model has read the tagged words, it knows whether they mean the day before, or say no.
    marks = [tag for page in pages for tag in page.tags]
    names, quotes = {tag.name for tag in marks}, defaultdict(list)
    for day, name, value, quote in (mark for record in prose for mark in record.marks if mark.name in names):
        if value is not None:
            quotes[name, day].append(quote)
            quotes[name, day + ONE_DAY].append(quote)
    if quotes:
        marks = [
            tag
            for tag in marks
            if not (
                (read := quotes.get((tag.name, tag.day))) and any(quote in tag.evidence for quote in read)
            )
        ]
    watched = touched | {passage.day for page in pages for passage in page.passages}
    return Record(marks, watched - {page.day for page in pages if page.damaged})


def _boxes(pages: list[Page], touched: set[date]) -> Iterator[Record]:
    ticks: defaultdict[str, list[Mark]] = defaultdict(list)
    empty: defaultdict[str, set[date]] = defaultdict(set)
    for page in pages:
        for name, ticked, line in page.boxes:
            if ticked:
                ticks[name].append(Mark(page.day, name, 1, line))
            else:
                empty[name].add(page.day)
    for name, marks in ticks.items():
        if len(marks) > 1:  # A box that was ticked once is a task.
            # A checklist's box counts only in notes that have it. One that is always ticked is like a tag.
            yield Record(marks, empty[name] & touched if len(empty[name]) > 1 else touched)


def _factors_only(records: Iterable[Record]) -> list[Record]:
    """The days become a tuple, which takes a tenth of a set's memory."""
    kept = []
    for record in records:
        marks = list(record.marks)
        if others := {
            name for name in {mark.name for mark in marks} if name in NOT_FACTORS or name.isdigit()
        }:
            marks = [mark for mark in marks if mark.name not in others]
        kept.append(replace(record, marks=marks, watched=tuple(record.watched)))
    return kept


def notes_factors(
    diary: Diary, habits: Habits, roles: RoleStore, health: HealthHistory, db: Database
) -> FactorSource:
    by_property, by_kind = Kept[list[Record]](db), Kept[list[Record]](db)

    def read(period: Period) -> list[Record]:
        pages = diary.pages_at_last_look(period)
        touched, chosen = _touched(pages), roles.all()
        days = [page.day for page in pages], touched
        # A new entry seldom changes a box or a property.
        boxes = by_kind.get(
            "boxes", (days, [page.boxes for page in pages]), lambda: _factors_only(_boxes(pages, touched))
        )
        properties = by_kind.get(
            "properties",
            (days, chosen, [page.properties for page in pages], [page.defaults for page in pages]),
            lambda: _factors_only(property_records(pages, touched, health, chosen, by_property)),
        )
        prose = [habits.record(pages), *feeling_records(*habits.felt(pages), roles.rating_tops(), properties)]
        return [*_factors_only([_tags(pages, touched, prose), *prose]), *boxes, *properties]

    return FactorSource(read=read, stamp=diary.look)
