"""Which of the owner's paragraphs a model has read for habits, and what it found there."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal, get_args

from pydantic import BaseModel

from services.core import Clock, Database, Period
from services.core.factor_source import Mark, Record, factor_name
from services.factors.diary import Diary
from services.factors.page import DiaryPassage, Page
from services.factors.service import MIN_DATE

RECENT = timedelta(days=2)
BATCH_CHARACTERS = 8_000
MAX_FAILURES = 3
MAX_DAYS_BACK = 7

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class Mention(BaseModel):
    passage: int
    quote: str
    habit: str
    happened: bool
    days_ago: int
    weekday: Weekday | None = None

    def day(self, passage: DiaryPassage) -> date | None:
        back = self.days_ago
        if self.weekday:
            back = (passage.written.weekday() - get_args(Weekday).index(self.weekday)) % 7
        # At 00:30, "tonight" and "last night" are the same evening.
        return min(passage.day, passage.written - timedelta(back)) if 0 <= back <= MAX_DAYS_BACK else None


class Mentions(BaseModel):
    mentions: list[Mention]


class Habits:
    """A paragraph is known by its day and text: edited, it is read anew; deleted, it loses its habits."""

    def __init__(self, diary: Diary, db: Database, clock: Clock) -> None:
        self._diary, self._db, self._clock = diary, db, clock

    @property
    def backfilling(self) -> bool:
        return bool(self._db.get_state("habits_backfill"))

    def set_backfilling(self, on: bool) -> None:
        with self._db.transaction():
            self._db.set_state("habits_backfill", on)
            if on:
                self._db.execute("DELETE FROM habit_passages WHERE failures")

    def due(self) -> list[DiaryPassage]:
        """What is to be read now: notes from the time when reading began, or all during a backfill."""
        if not (since := self._db.get_state("habits_since")):
            self._db.set_state("habits_since", since := str(self._clock.today() - RECENT))
        failures = self._failures()
        unread = self.unread(MIN_DATE if self.backfilling else date.fromisoformat(since))
        return [passage for passage in unread if failures.get(passage.digest, 0) < MAX_FAILURES]

    def unread(self, since: date = MIN_DATE) -> list[DiaryPassage]:
        """Newest first, so that an unfinished backfill leaves no hole in the middle."""
        failures, today = self._failures(), self._clock.today()
        pages = reversed(self._diary.pages(Period(min(since, today), today)))
        passages = {passage.digest: passage for page in pages for passage in page.passages}
        return [passage for digest, passage in passages.items() if failures.get(digest) != 0]

    def batch(self, due: Sequence[DiaryPassage]) -> list[DiaryPassage]:
        """The first passages, as many as suit one call. Fewer after a failure, to single out its cause."""
        failures = self._db.value("SELECT failures FROM habit_passages WHERE digest = ?", due[0].digest) or 0
        room, batch = BATCH_CHARACTERS // 8**failures, [due[0]]
        room -= len(due[0].text)
        for passage in due[1:]:
            room -= len(passage.text) + len(passage.heading) + 40
            if room < 0:
                break
            batch.append(passage)
        return batch

    def store(self, passages: Sequence[DiaryPassage], answer: Mentions) -> int:
        """Mark them as read, and count the mentions whose quote stands in its passage."""
        rows, numbered = [], dict(enumerate(passages, 1))
        for mention in answer.mentions:
            passage, name = numbered.get(mention.passage), factor_name(mention.habit)
            if passage and name and (day := mention.day(passage)):
                quote = _as_written(mention.quote, passage.text)
                rows.append((passage.digest, str(day), name, mention.happened if quote else None, quote))
        with self._db.transaction():
            self._db.execute_many("INSERT INTO habit_mentions VALUES (?, ?, ?, ?, ?)", rows)
            self._db.execute_many(
                "INSERT OR REPLACE INTO habit_passages VALUES (?, 0)", ([each.digest] for each in passages)
            )
        return sum(bool(quote) for *_, quote in rows)

    def failed(self, passages: Sequence[DiaryPassage]) -> None:
        self._db.execute_many(
            "INSERT INTO habit_passages VALUES (?, 1) ON CONFLICT DO UPDATE SET failures = failures + 1",
            ([passage.digest] for passage in passages),
        )

    def record(self, pages: list[Page]) -> Record:
        if not (failures := self._failures()):
            return Record([])
        passages = {passage.digest: passage for page in pages for passage in page.passages}
        marks = [
            Mark(date.fromisoformat(day), name, value, quote)
            for digest, day, name, value, quote in self._db.all("SELECT * FROM habit_mentions")
            if digest in passages
        ]
        unread = {passage.written for digest, passage in passages.items() if failures.get(digest) != 0}
        unread |= {page.day for page in pages if page.damaged}
        # A note may also speak of the night before.
        in_doubt = unread | {day - timedelta(days=1) for day in unread}
        return Record(marks, {passage.day for passage in passages.values()} - in_doubt)

    def _failures(self) -> dict[str, int]:
        return {row[0]: row[1] for row in self._db.all("SELECT digest, failures FROM habit_passages")}


def _as_written(quote: str, text: str) -> str:
    """The owner's own words, if the quote differs from them in no more than case, spacing and punctuation."""
    words = re.findall(r"\w+", quote)
    if words and quote in text:
        return quote.strip()
    found = words and re.search(r"\W+".join(words), text, re.IGNORECASE)
    return found[0] if found else ""
