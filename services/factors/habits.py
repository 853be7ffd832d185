"""Which of the owner's paragraphs a model has read for habits and symptoms, and what it found there."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from enum import IntEnum
from typing import Any, Literal, get_args

from pydantic import BaseModel

from services.core import Clock, Database, Period
from services.core.day_words import COUNTING
from services.core.factor_source import Mark, Record, factor_name
from services.core.kept import Kept
from services.factors.diary import Diary
from services.factors.feelings import Felt
from services.factors.outcome_words import own_name
from services.factors.page import DiaryPassage, Page
from services.factors.service import MIN_DATE

RECENT = timedelta(days=2)
BATCH_CHARACTERS = 8_000
MAX_FAILURES = 3
MAX_DAYS_BACK = 7

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


Severity = Literal["mild", "moderate", "severe"]
_NUMBER_WORDS = ("zero", *COUNTING[:10])


class ReadFor(IntEnum):
    HABITS = 1
    SYMPTOMS_TOO = 2


class Quoted(BaseModel, defer_build=True):
    passage: int
    quote: str
    days_ago: int
    weekday: Weekday | None = None

    def day(self, passage: DiaryPassage) -> date | None:
        back = self.days_ago
        if self.weekday:
            back = (passage.written.weekday() - get_args(Weekday).index(self.weekday)) % 7
        # At 00:30, "tonight" and "last night" are the same evening.
        return min(passage.day, passage.written - timedelta(back)) if 0 <= back <= MAX_DAYS_BACK else None


class Mention(Quoted):
    habit: str
    happened: bool


class Feeling(Quoted):
    name: str
    kind: Literal["symptom", "wellbeing"]
    present: bool
    severity: Severity | None = None
    rating: float | None = None
    out_of: float | None = None

    def stated_rating(self, quote: str) -> float | None:
        """Only a number that the owner gave counts, not one that the model made of "great"."""
        said = {float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", quote)}
        said |= {
            _NUMBER_WORDS.index(word) for word in re.findall(r"\w+", quote.lower()) if word in _NUMBER_WORDS
        }
        return self.rating if self.rating in said else None


class Mentions(BaseModel, defer_build=True):
    mentions: list[Mention]
    feelings: list[Feeling] = []


class Habits:
    """A paragraph is known by its day and text: edited, it is read anew; deleted, it loses its habits."""

    def __init__(self, diary: Diary, db: Database, clock: Clock) -> None:
        self._diary, self._db, self._clock = diary, db, clock
        self._stored = Kept[tuple[set[str], list[tuple[str, Any]]]](db)

    @property
    def backfilling(self) -> bool:
        return bool(self._db.get_state("habits_backfill"))

    def set_backfilling(self, on: bool) -> None:
        with self._db.transaction():
            self._db.set_state("habits_backfill", on and ReadFor.SYMPTOMS_TOO)
            if on:
                self._db.execute("UPDATE habit_passages SET failures = 0")

    def due(self) -> list[DiaryPassage]:
        """What is to be read now: notes from the time when reading began, or all during a backfill.

        What was read for habits alone is sent again only in a backfill that was started for symptoms too.
        """
        if not (since := self._db.get_state("habits_since")):
            self._db.set_state("habits_since", since := str(self._clock.today() - RECENT))
        failures = dict(
            map(tuple, self._db.all("SELECT digest, failures FROM habit_passages WHERE failures"))
        )
        if backfill := self._db.get_state("habits_backfill"):
            unread = self.unread(MIN_DATE, ReadFor(backfill))
        else:
            unread = self.unread(date.fromisoformat(since), ReadFor.HABITS)
        return [passage for passage in unread if failures.get(passage.digest, 0) < MAX_FAILURES]

    def unread(self, since: date = MIN_DATE, read_for: ReadFor = ReadFor.SYMPTOMS_TOO) -> list[DiaryPassage]:
        """Newest first, so that an unfinished backfill leaves no hole in the middle."""
        read, today = self._read(read_for), self._clock.today()
        pages = reversed(self._diary.pages(Period(min(since, today), today)))
        passages = {digest: passage for page in pages for digest, passage in page.by_digest.items()}
        return [passage for digest, passage in passages.items() if digest not in read]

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
        felt = []
        for it in answer.feelings:
            passage, name = numbered.get(it.passage), own_name(factor_name(it.name))
            if passage and name and (day := it.day(passage)):
                quote, is_symptom = _as_written(it.quote, passage.text), it.kind == "symptom"
                rating = it.stated_rating(quote)
                present = (it.present and rating != 0) if quote else None
                severity = get_args(Severity).index(it.severity) + 1 if it.severity else None
                if is_symptom or rating is not None:
                    felt.append(
                        (
                            passage.digest,
                            str(day),
                            name,
                            present,
                            quote,
                            is_symptom,
                            severity,
                            rating,
                            it.out_of,
                        )
                    )
        digests = json.dumps([passage.digest for passage in passages])
        with self._db.transaction():
            self._db.execute(
                "DELETE FROM habit_mentions WHERE digest IN (SELECT value FROM json_each(?))", digests
            )
            self._db.execute_many("INSERT INTO habit_mentions VALUES (?, ?, ?, ?, ?)", rows)
            self._db.execute_many("INSERT INTO feeling_mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", felt)
            self._db.execute(
                "INSERT OR REPLACE INTO habit_passages SELECT value, 0, ? FROM json_each(?)",
                ReadFor.SYMPTOMS_TOO,
                digests,
            )
        return sum(bool(row[4]) for row in (*rows, *felt))

    def failed(self, passages: Sequence[DiaryPassage]) -> None:
        self._db.execute_many(
            "INSERT INTO habit_passages VALUES (?, 1, 0) ON CONFLICT DO UPDATE SET failures = failures + 1",
            ([passage.digest] for passage in passages),
        )

    def record(self, pages: list[Page]) -> Record:
        return Record(*self._found("habit_mentions", Mark, ReadFor.HABITS, pages))

    def felt(self, pages: list[Page]) -> tuple[list[Felt], set[date]]:
        """With the days on which a symptom would have been found."""
        return self._found("feeling_mentions", Felt, ReadFor.SYMPTOMS_TOO, pages)

    def _found[T](
        self, table: str, kind: Callable[..., T], read_for: ReadFor, pages: list[Page]
    ) -> tuple[list[T], set[date]]:
        def load() -> tuple[set[str], list[tuple[str, T]]]:
            rows = self._db.all(f"SELECT * FROM {table}")
            return self._read(read_for), [
                (at, kind(date.fromisoformat(day), *rest)) for at, day, *rest in rows
            ]

        read, mentions = self._stored.get(table, None, load)
        if not read:
            return [], set()
        passages: dict[str, DiaryPassage] = {}
        for page in pages:
            passages |= page.by_digest
        rows = [mention for digest, mention in mentions if digest in passages]
        unread = {passages[digest].written for digest in passages.keys() - read}
        unread |= {page.day for page in pages if page.damaged}
        # A note may also speak of the night before.
        in_doubt = unread | {day - timedelta(days=1) for day in unread}
        return rows, {passage.day for passage in passages.values()} - in_doubt

    def _read(self, read_for: ReadFor) -> set[str]:
        return {
            row[0] for row in self._db.all("SELECT digest FROM habit_passages WHERE read_for >= ?", read_for)
        }


def _as_written(quote: str, text: str) -> str:
    """The owner's own words, if the quote differs from them in no more than case, spacing and punctuation."""
    words = re.findall(r"\w+", quote)
    if words and quote in text:
        return quote.strip()
    found = words and re.search(r"\W+".join(words), text, re.IGNORECASE)
    return found[0] if found else ""
