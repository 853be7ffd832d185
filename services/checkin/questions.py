"""What the check-in asks, what a day already says, and where an answer goes."""

from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from services.core import Clock, Database, DaywardError, Period, Unavailable
from services.core.factor_source import FactorSource, Mark, Record, factor_name, spoken
from services.factors.diary import Diary
from services.factors.notes import NOT_FACTORS
from services.factors.outcome_words import AT_ALL, STRESS_RATING, own_name
from services.factors.outcomes import Outcomes, as_outcome, scale_of
from services.factors.page import is_bookkeeping
from services.factors.roles import FactorRole, Scale
from services.health.metrics import METRICS
from services.vault.daily_notes import DailyNotes

MAX_NAME_CHARACTERS, RECENT_DAYS = 30, 30
MAX_TRACKED = 8
"""Telegram draws at most 100 buttons, and a rating can take 12."""
SUGGESTED: dict[str, Scale] = {
    "mood": [1, 5],
    "energy": [1, 5],
    STRESS_RATING: [1, 5],
    "sleep_quality": [1, 5],
    "pain": [0, 10],
    "headache": "yes_no",
    "migraine": "yes_no",
    "anxiety": "yes_no",
}


class CheckinQuestion(NamedTuple):
    name: str
    scale: Scale
    higher_is_better: bool | None
    answer: float | None


class Checkins:
    """Its methods block."""

    def __init__(
        self, outcomes: Outcomes, diary: Diary, notes: DailyNotes, db: Database, clock: Clock
    ) -> None:
        self._outcomes, self._diary, self._notes, self._db, self._clock = outcomes, diary, notes, db, clock

    def names(self) -> list[str]:
        """The owner's choice. Until they make one, the outcomes that they have recorded of late."""
        if (chosen := self._db.get_state("checkin_names")) is not None:
            merges = self._outcomes.factors.edits.merges()
            return list(dict.fromkeys(merges.get(name, name) for name in chosen))
        since = Period.ending(self._clock.today(), RECENT_DAYS).first
        try:
            outcomes = self._outcomes.shown()
        except Unavailable:
            if last := self._last_asked():
                return list(last)
            raise
        return [
            it.factor.name
            for it in outcomes
            if it.metric.kind != "figure"
            and not it.factor.name.endswith(AT_ALL)
            and any(mark.day >= since for mark in it.factor.marks)
        ][:MAX_TRACKED]

    def on_offer(self) -> list[str]:
        """What is tracked, the owner's outcomes, and the suggestions."""
        own = [it.factor.name for it in self._outcomes.shown() if it.metric.kind != "figure"]
        own = [name for name in own if not name.endswith(AT_ALL)][:MAX_TRACKED]
        return sorted({*self.names(), *own, *SUGGESTED} - self._outcomes.factors.edits.merges().keys())

    def name_for(self, typed: str) -> str:
        name = own_name(factor_name(typed))
        name = self._outcomes.factors.edits.merges().get(name, name)
        if not name or name.isdigit() or len(name) > MAX_NAME_CHARACTERS:
            raise DaywardError(f"Give a name of up to {MAX_NAME_CHARACTERS} letters, such as knee pain.")
        if name in {*METRICS, *NOT_FACTORS, "tag", "tags"} or is_bookkeeping(name):
            raise DaywardError(f"In a note, {spoken(name)} means something else. Give another name.")
        known = self._outcomes.tracked().get(name)
        if known and known.metric.kind == "figure":
            raise DaywardError(f"{known.metric.label} is a number to type, with /measure. Give another name.")
        return name

    def is_new(self, name: str) -> bool:
        """Nothing shows which scale it is on."""
        return name not in {*SUGGESTED, *self._outcomes.roles.all(), *self._outcomes.factors.all()}

    def track(self, name: str, role: FactorRole | None = None) -> None:
        if len(names := list(dict.fromkeys([*self.names(), name]))) > MAX_TRACKED:
            raise DaywardError(f"A check-in holds up to {MAX_TRACKED} things. Take one out first.")
        if role:
            self._outcomes.roles.choose(name, role)
        self._db.set_state("checkin_names", names)
        with suppress(Unavailable):  # So that its scale is known if the vault goes away.
            self.questions(self._clock.today(), names)

    def untrack(self, name: str) -> None:
        self._db.set_state("checkin_names", [other for other in self.names() if other != name])

    def questions(self, day: date, names: list[str]) -> list[CheckinQuestion]:
        """While the vault is away, they are asked on the scales of last time, and only taps are answers."""
        last = self._last_asked()
        try:
            questions = self._from_notes(day, names)
        except Unavailable:
            answers = self._tapped(day) | {
                name: value for on, name, _, value in self.waiting() if on == str(day)
            }
            if known := [name for name in names if name in last]:
                return [
                    CheckinQuestion(name, last[name][0], last[name][1], answers.get(name)) for name in known
                ]
            raise
        if (asked := {it.name: [it.scale, it.higher_is_better] for it in questions}) != last:
            self._db.set_state("checkin_scales", asked)
        return questions

    def _last_asked(self) -> dict[str, list[Any]]:
        """Each name's scale, and whether higher is better."""
        return dict(self._db.get_state("checkin_scales", {}))

    def _tapped(self, day: date) -> dict[str, float]:
        return dict(
            map(tuple, self._db.all("SELECT name, value FROM checkin_answers WHERE day = ?", str(day)))
        )

    def _from_notes(self, day: date, names: list[str]) -> list[CheckinQuestion]:
        """A silent no and a template's default are no answers."""
        tracked, roles = self._outcomes.tracked(), self._outcomes.roles.all()
        defaults = {own_name(key) for page in self._diary.pages(Period(day, day)) for key in page.defaults}
        questions, tapped, is_private = [], self._tapped(day), self._diary.is_private(day)
        for name in names:
            known, role = tracked.get(name), roles.get(name, {})
            scale = role.get("scale") or (scale_of(known.metric) if known else SUGGESTED.get(name, "yes_no"))
            if scale == "figure":
                continue
            is_said = known and any(it.day == day and it.value is not None for it in known.factor.marks)
            if name in defaults or is_private:
                answer = tapped.get(name)
            else:
                # "A headache" does not say how bad it was.
                answer = (
                    known.values.get(day)
                    if known and is_said and (known.factor.scale or scale == "yes_no")
                    else None
                )
            better = role.get(
                "higher_is_better", (known.metric if known else as_outcome(name, ())).higher_is_better
            )
            questions.append(CheckinQuestion(name, scale, better, answer))
        return questions

    def answer(self, day: date, name: str, scale: Scale, value: float) -> None:
        """Unavailable if the vault is. The answer then waits for `write_waiting`."""
        others = [it for it in self.waiting() if it[:2] != [str(day), name]]
        try:
            self._write(day, name, scale, value)
        except Unavailable:
            self._db.set_state("checkin_waiting", [*others, [str(day), name, scale, value]])
            raise
        self._db.set_state("checkin_waiting", others)

    def waiting(self) -> list[list[Any]]:
        """Each answer's day, name, scale and value."""
        return list(self._db.get_state("checkin_waiting", []))

    def write_waiting(self) -> None:
        """One note that cannot be written holds up no other."""
        failure = None
        for day, name, scale, value in self.waiting():
            try:
                self.answer(date.fromisoformat(day), name, scale, value)
            except DaywardError as error:
                failure = error
        if failure:
            raise failure

    def _write(self, day: date, name: str, scale: Scale, value: float) -> None:
        merges = self._outcomes.factors.edits.merges()

        def is_its_key(key: str) -> bool:
            return merges.get(spelt := own_name(factor_name(key)), spelt) == name

        written = bool(value) if scale == "yes_no" else round(value)
        self._notes.set_property(day, name, written, is_its_key)
        with self._db.transaction():
            self._db.execute("INSERT OR REPLACE INTO checkin_answers VALUES (?, ?, ?)", str(day), name, value)
            self._outcomes.factors.edits.uncorrect(name, day)
            if name not in self._outcomes.roles.rating_tops() and scale != "yes_no":
                # A first 1 must not pass for a yes, nor a run of low values shorten the scale.
                self._outcomes.roles.choose(name, {"scale": scale}, by_owner=False)

    def is_private(self, day: date) -> bool:
        """False while the vault is away and cannot tell. Only the card's remark rests on it."""
        with suppress(Unavailable):
            return self._diary.is_private(day)
        return False

    def factor_source(self) -> FactorSource:
        """An answer that is the template's own default leaves no trace in the note."""

        def read(period: Period) -> list[Record]:
            rows = self._db.all("SELECT * FROM checkin_answers")
            answers = [
                Mark(date.fromisoformat(day), name, value, "Your check-in") for day, name, value in rows
            ]
            if not answers or not self._diary.template_has_properties():
                return []
            defaults = {
                (page.day, own_name(key))
                for page in self._diary.pages_at_last_look(period)
                for key in page.defaults
            }
            return [Record([it for it in answers if (it.day, it.name) in defaults], measured=True)]

        return FactorSource(read=read, stamp=self._diary.look)
