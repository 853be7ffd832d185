"""The food and medication logs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Literal, NamedTuple
from unicodedata import normalize

from services.core import STUB, Clock, Database, DaywardError, Period, Trust, instant, literal
from services.core.wording import exact_date, short_date

MAX_NAME_CHARACTERS, MAX_DOSE = 200, 100_000
MACROS = ("protein", "carbs", "fats")
_BETWEEN = "at >= ? AND at < ? ORDER BY at, rowid"

type Kind = Literal["food", "drug"]
Amount = Literal["High", "Medium", "Small"]


class Intake(NamedTuple):
    key: str
    kind: Kind
    at: datetime
    name: str
    dose: float | None = None
    """A multiple of the owner's usual dose."""
    protein: str | None = None
    carbs: str | None = None
    fats: str | None = None
    comment: str = ""
    trust: Trust = Trust.OWNER

    @property
    def macros(self) -> dict[str, str]:
        amounts = zip(MACROS, (self.protein, self.carbs, self.fats), strict=True)
        return {macro: amount for macro, amount in amounts if amount}

    def as_stub(self) -> "Intake":
        """Without what is foreign in it."""
        return (
            self._replace(name=STUB, comment="", trust=Trust.OWNER) if self.trust is Trust.FOREIGN else self
        )

    def describe(self) -> str:
        """Plain text."""
        macros = ", ".join(f"{macro} {amount.lower()}" for macro, amount in self.macros.items())
        parts = [
            self.name,
            "" if self.dose is None else f" ×{round(self.dose, 3):g}",
            macros and f" ({macros})",
        ]
        return "".join(parts) + (f": {self.comment}" if self.comment else "")


def parse_dose(text: str) -> float:
    """From 2, 0.5, 0,5, 1/2, ½ or 1 1/2, with or without an x."""
    plain = normalize("NFKC", re.sub("(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/").strip("xX× ")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", plain):
        raise DaywardError(f"{plain} could be a fraction or thousands. Write it like 1.5 or 1500.")
    if not re.fullmatch(r"(\d{0,6}[.,])?\d{1,6}|(\d{1,6} +)?\d{1,3}/[1-9]\d?", plain, re.ASCII):
        raise DaywardError("Write the dose as a multiple of your usual one, such as 1, 0.5 or 1/4.")
    return _checked(float(sum(map(Fraction, plain.replace(",", ".").split()))))


def tidy_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise DaywardError(f"Write a name of 1 to {MAX_NAME_CHARACTERS} characters.")
    return name


def _checked(dose: float) -> float:
    if not 0 < dose <= MAX_DOSE:
        raise DaywardError(f"A dose must be above 0 and at most {MAX_DOSE:,}.")
    return dose


class IntakeLog:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def add(self, entry: Intake) -> str:
        """Once for each key. Returns the receipt, in Markdown."""
        self.check(entry)
        self.store([entry])
        return self.receipt(entry)

    def check(self, entry: Intake) -> None:
        tidy_name(entry.name)
        if entry.dose is not None:
            _checked(entry.dose)
        if entry.at > self._clock.now() + timedelta(minutes=5):
            raise DaywardError("That time is still to come. Log it once it has happened.")

    def receipt(self, entry: Intake, verb: str = "Logged for") -> str:
        return f"{'🍽' if entry.kind == 'food' else '💊'} {verb} {self.line(entry)}"

    def line(self, entry: Intake) -> str:
        """Markdown."""
        local = self._clock.local(entry.at)
        return f"{short_date(local)}, {local:%H:%M}: {literal(entry.describe())}"

    def unchanged(self, *versions: Intake) -> Intake:
        """The stored entry, which has to be one of these versions of it, whatever its label is by now."""
        for stored in self._entries("key = ?", versions[0].key):
            if any(stored == each._replace(trust=stored.trust) for each in versions):
                return stored
        raise DaywardError("That entry has been changed or removed since, so I have left the log as it is.")

    def replace(self, before: Intake, after: Intake) -> None:
        """Safe to repeat."""
        with self._db.transaction():
            self.remove(self.unchanged(before, after).key)
            self.store([after])

    def store(self, entries: Iterable[Intake]) -> int:
        """Returns how many were new."""
        with self._db.transaction():
            return sum(
                self._db.execute(
                    "INSERT OR IGNORE INTO intake VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    *(entry._asdict() | {"at": entry.at.timestamp()}).values(),
                ).rowcount
                for entry in entries
            )

    def claim(self, key: str) -> None:
        self._db.execute("UPDATE intake SET trust = ? WHERE key = ?", Trust.OWNER, key)

    def remove(self, key: str) -> str:
        """Returns a line for the owner, in Markdown."""
        if not (found := self._entries("key = ?", key)):
            return "That entry has been removed already."
        self._db.execute("DELETE FROM intake WHERE key = ?", key)
        return f"Removed from the log: {self.line(found[0].as_stub())}"

    def within(self, period: Period) -> list[Intake]:
        """Oldest first."""
        near, first, last = self._entries(_BETWEEN, *self._around(period)), period.first, period.last
        # A moment's date in UTC is a day off at most, so only the edges need the clock.
        return [
            each
            for each in near
            if first < each.at.date() < last or first <= self._clock.local(each.at).date() <= last
        ]

    def stamp(self, period: Period) -> int:
        """Changes when the entries `within` it do, and takes a fraction of the time."""
        rows = self._db.execute(f"SELECT * FROM intake WHERE {_BETWEEN}", *self._around(period))
        return hash(tuple(map(tuple, rows)))

    def latest(self, kind: Kind, count: int) -> list[Intake]:
        """Oldest first."""
        return self._entries("kind = ? ORDER BY at DESC, rowid DESC LIMIT ?", kind, count)[::-1]

    def known_drugs(self) -> list[str]:
        """The most recently taken first."""
        names: dict[str, str] = {}
        for row in self._db.all(
            "SELECT name FROM intake WHERE kind = 'drug' AND trust = 'owner'"
            " GROUP BY name ORDER BY max(at) DESC"
        ):
            names.setdefault(row["name"].casefold(), row["name"])
        return list(names.values())

    def summary(self, entries: Sequence[Intake], budget: int) -> str:
        """A line for each entry. Over budget, the commonest names and the latest entries."""
        lines: list[str] = []
        for entry in reversed(entries):
            lines.append(f"- {exact_date(self._clock.local(entry.at), short=True)} {entry.describe()}")
            if (budget := budget - len(lines[-1]) - 1) < 0:
                counts = Counter(entry.name for entry in entries).most_common(8)
                often = ", ".join(f"{name[:30]} ({count})" for name, count in counts)
                remark = f"(Shortened to the latest of {len(entries)} entries. Most often: {often}.)"
                while lines and budget < len(remark):
                    budget += len(lines.pop()) + 1
                lines.append(remark)
                break
        return "\n".join(reversed(lines)) or "Nothing is logged in this period."

    def _around(self, period: Period) -> list[float]:
        """After a journey west a date can come back, so a day is no single stretch of time."""
        days = period.first - timedelta(days=1), period.last + timedelta(days=2)
        return [self._clock.start_of(day).timestamp() for day in days]

    def _entries(self, condition: str, *values: object) -> list[Intake]:
        labels = {label.value: label for label in Trust}
        return [
            Intake(key, kind, instant(at), name, dose, protein, carbs, fats, comment, labels[trust])
            for key, kind, at, name, dose, protein, carbs, fats, comment, trust in self._db.execute(
                f"SELECT * FROM intake WHERE {condition}", *values
            )
        ]
