"""Tags, ticked boxes, properties and the habits that a model found in the daily notes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from services.core import Database, Period
from services.core.factor_source import FactorSource, Mark, Record
from services.core.kept import Kept
from services.factors.diary import Diary
from services.factors.feelings import feeling_records
from services.factors.habits import Habits
from services.factors.page import Page
from services.factors.properties import is_bookkeeping, property_records
from services.factors.roles import RoleStore
from services.health.history import HealthHistory

NOT_FACTORS = {"sleep", "daily", "dailynote", "daily_note", "daily_notes", "journal", "diary"}


def _touched(pages: list[Page]) -> set[date]:
    """The days whose note the owner worked on. A line that the last note had too may be a template's."""
    pages = [page for page in pages if page.passages or not page.damaged]
    touched, before = set(), set[str]()
    for page in pages:
        if (
            not page.by_hand <= before
            or any(key not in page.defaults and not is_bookkeeping(key) for key in page.properties)
            or any(box.ticked for box in page.boxes)
        ):
            touched.add(page.day)
        before = page.by_hand
    return touched


def _tags(pages: list[Page], touched: set[date], prose: list[Record]) -> Record:
    # Where the model has read the tagged words, it knows whether they mean the day before, or say no.
    quotes = defaultdict(list)
    for day, name, value, quote in (mark for record in prose for mark in record.marks):
        if value is not None:
            quotes[name, day].append(quote)
            quotes[name, day + timedelta(days=1)].append(quote)
    marks = [
        tag
        for page in pages
        for tag in page.tags
        if not ((read := quotes.get((tag.name, tag.day))) and any(quote in tag.evidence for quote in read))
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


def notes_factors(
    diary: Diary, habits: Habits, roles: RoleStore, health: HealthHistory, db: Database
) -> FactorSource:
    kept = Kept[list[Record]](db)

    def read(period: Period) -> Iterator[Record]:
        pages = diary.pages_at_last_look(period)
        touched = _touched(pages)
        properties = list(property_records(pages, touched, health, roles.all(), kept))
        prose = [habits.record(pages), *feeling_records(*habits.felt(pages), roles.rating_tops(), properties)]
        for record in (_tags(pages, touched, prose), *prose, *_boxes(pages, touched), *properties):
            marks = [
                mark for mark in record.marks if mark.name not in NOT_FACTORS and not mark.name.isdigit()
            ]
            yield replace(record, marks=marks)

    return FactorSource(read=read, stamp=diary.look)
