"""Puts the question form to a small model. What the message says in plain English, code settles itself.

The rest is left to the model, but it can only choose the owner's columns, and the message's numbers.
"""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

from pydantic import ValidationError

from services.core import DaywardError, Period
from services.core.day_words import COUNTING, MONTHS
from services.core.days import Look, read_period
from services.core.table import Outline
from services.query import form
from services.query.form import ANY_WORKOUT, COUNTS, QuestionForm

ALL_TIME = "all time"
_NUMBER_WORDS = (*COUNTING[1:], "twelve")
_NUMBER = re.compile(r"(?<![\w.])\d{1,7}(?:\.\d+)?")
_PERIOD = re.compile(
    r"\b(?:(?:last|past|previous) \d{1,4} (?:day|night|week|month|year)s?"
    r"|past (?:week|month|year)|today|yesterday|last night|(?:this|last) (?:week|month|year)"
    rf"|(?:since )?(?:(?<!\d )(?:{'|'.join(MONTHS)})(?: 20\d\d)?(?! i\b| \d\d?\b)"
    r"|(?<=in )20\d\d|(?<=since )20\d\d))\b"
)
_IS_ENGLISH = re.compile(r"\b(?:what|how|when|which|my|the|did)\b")
_OTHER_TIME = re.compile(
    r"\b(?:ago|since|between|until|lately|recently|tonight|morning|\w{3,6}day)\b|\d-\d|" + "|".join(MONTHS)
)
_COMPARISONS = {
    "at least": r"(?:at least|(?:more|greater) than or equal to|no (?:less|fewer) than) #"
    r"|#(?: \w+){0,2} or more",
    "at most": r"(?:at most|(?:less|fewer) than or equal to|no more than|up to) #"
    r"|#(?: \w+){0,2} or (?:less|fewer)",
    "more than": r"(?:(?:more|greater|longer|higher|further) than|over|above|exceed\w*) #",
    "less than": r"(?:(?:less|fewer|shorter|lower) than|under|below) #",
    "exactly": r"(?:exactly|equals?|equal to) #",
}
_UNITS = {"hours": "h|hours?|hrs?", "minutes": r"min\w*", "km": r"km|kilomet\w+", "miles": "miles?"}
_UNITS["metres"] = "m|met(?:re|er)s?"
_CALCULATIONS = {
    "standard deviation": "standard deviation",
    "median": "median",
    "average": "average|mean|avg",
    "total": "total|sum|altogether",
    "highest": "highest|max(?:imum)?|longest|furthest|farthest",
    "lowest": "lowest|min(?:imum)?(?= [a-z])|shortest|fewest",
}
_COUNT = re.compile(r"\bhow (?:many (?:(days|nights)|times|workouts|sessions)|often)\b")
_GROUPING = re.compile(r"\b(?:per|each|every|by|(?<!on )which|weekly|monthly|yearly|weekdays?)\b")
_ON_SOME_DAYS = re.compile(
    r"\b(?:days?|nights?) (?:when|where|on which|that|with|i)\b|\b(?:after|when i|last time)\b"
)
_LAST = re.compile(r"\b(?:(?:first|last|latest|most recent) (\d+)|most recent|last time)\b")
_OF_WHICH = r"\b(?:for|of|during|over|in|on|per|last|first) (?:(?:my|the|all|an?|last|first|\d+) )*"
_EXERCISE = re.compile(r"\b(?:work(?:ed)? ?outs?|exercis\w+|train\w*|sports?|ran|rode|swam|cycl\w+)\b")
_CHART = re.compile(r"\b(?:chart|graph|plot|draw)\b")
_CONDITION_START = re.compile(r" (?:when|where|with|if|after|on) ")
_DAY_BEFORE = re.compile(r"\b(?:after|before|previous|following|next)\b")


def asks_for_a_calculation(message: str, picked: object) -> bool:
    """Although the model took it for a look at some days, or for a chart that the message does not name."""
    said = message.casefold()
    is_mistaken = picked == "my_figures" or (picked == "chart" and not _CHART.search(said))
    return is_mistaken and bool(_found(_CALCULATIONS, said) or re.search(r"\bhow (?:many|often|far)\b", said))


def _found(patterns: dict[str, str], said: str, before: str = r"\b") -> list[str]:
    return [
        name
        for name, pattern in patterns.items()
        if re.search(rf"{before}(?:{pattern.replace('#', r'[\d.]+')})\b", said)
    ]


def _plain(message: str) -> str:
    """In lower case, with numbers as digits."""
    said = re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(message.casefold().split()))
    said = re.sub(r"(?<=\d),(?=\d)", ".", said)
    return re.sub(rf"\b({'|'.join(_NUMBER_WORDS)})\b", lambda it: str(_NUMBER_WORDS.index(it[0]) + 2), said)


def _one_of(choices: list[Any]) -> dict[str, Any]:
    return {"enum": list(dict.fromkeys(choices))}


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _period_schema(said: str) -> dict[str, Any]:
    named = [found[0] for found in _PERIOD.finditer(said)]
    if named or (_IS_ENGLISH.search(said) and not _OTHER_TIME.search(said)):
        return _one_of(named or [ALL_TIME])
    day = "20[0-9][0-9]-[01][0-9]-[0-3][0-9]"
    ways = [ALL_TIME, "today", "yesterday", *MONTHS, "(this|last) (week|month|year)", f"{day}( to {day})?"]
    ways += ["last [1-9][0-9]{0,2} (days|weeks|months|years)", "[0-9]{1,3} days ago"]
    ways.append("last (Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
    return {"type": "string", "pattern": f"^({'|'.join(ways)})$"}


def period_of(words: str, today: date) -> Period | None:
    if words == ALL_TIME:
        return None
    if words == "last night":
        return Period(today, today)
    if words.startswith("since "):
        start = period_of(words.removeprefix("since "), today)
        return start and Period(start.first, today)
    # "Past week" is the seven days up to today, where "last week" is a calendar week.
    words = re.sub(r"^(?:past|previous) (\d+ )?", lambda it: f"last {it[1] or '1 '}", words)
    return read_period(words.replace("night", "day"), today, Look.BACK)


@dataclass(frozen=True)
class QueryForm:
    tables: dict[str, Outline]

    def choices(self) -> str:
        """For the instructions. The same for every question."""
        kinds = ", ".join([ANY_WORKOUT, *form.workout_kinds(self.tables)])
        return f"Measures: {', '.join([*form.measures_of(self.tables), *COUNTS])}.\nWorkouts: {kinds}."

    def schema(self, message: str) -> dict[str, Any]:
        said = _plain(message)
        rest, is_english = _PERIOD.sub(" ", said), bool(_IS_ENGLISH.search(said))
        numbers = [float(it) if "." in it else int(it) for it in _NUMBER.findall(rest)]
        last = [int(count or 1) for count in _LAST.findall(rest)]
        last = last or [1] * bool(
            re.search(rf"\b(?:first|last|latest) {self._workout_pattern(said)}\b", rest)
        )
        others = [number for number in numbers if number not in last]
        is_compared = bool(_found(_COMPARISONS, rest))
        counts = [None, *(it for it in others if isinstance(it, int) and it > 0 and not is_compared)]
        calculations = ["count"] if _COUNT.search(said) else _found(_CALCULATIONS, rest)
        kinds = form.workout_kinds(self.tables)
        workouts = self._named_kinds(said) or [*[ANY_WORKOUT] * bool(kinds), *kinds]
        may_group = not is_english or _GROUPING.search(said)

        only_if: dict[str, Any] = {"type": "null"}
        if self._measures(said) and is_compared:
            only_if = self._condition(said, others or numbers)
        elif self._measures(said) and (not is_english or _COUNT.search(said) or _ON_SOME_DAYS.search(said)):
            only_if = {"anyOf": [only_if, self._condition(said, [*others, 0])]}
        return _object(
            measure=_one_of(self._asked_about(said)),
            calculate=_one_of(calculations or list(get_args(form.Calculation))),
            period=_period_schema(said),
            workout=_one_of([None, *workouts]),
            only_if=only_if,
            last=_one_of(last or ([None] if is_english else counts)),
            top=_one_of(counts),
            per=_one_of([None, *(get_args(form.Grouping) if may_group else ())]),
        )

    def as_call(self, values: dict[str, Any], message: str, today: date) -> tuple[dict[str, Any], str]:
        """The tool's arguments, and a sentence that tells the owner how their question was read."""
        said = _plain(message)
        try:
            filled = QuestionForm.model_validate(values)
            period = period_of(str(values.get("period") or ALL_TIME), today)
        except (ValidationError, ValueError, OverflowError):
            raise DaywardError("I could not tell which figure you mean. Ask in other words.") from None
        if _IS_ENGLISH.search(said):
            filled.workout = self._checked_workout(filled, said)
            filled.from_the_start = "first" in said.split()
        if filled.measure in COUNTS and filled.only_if and not filled.workout:  # "How often was my HRV low?"
            is_of_days = filled.only_if.measure not in form.WORKOUT_MEASURES
            filled.measure = form.DAY_COUNT if is_of_days else filled.measure
        sql, reading = form.as_sql(filled, period, self.tables)
        wants_chart = filled.per and _CHART.search(said)
        chart = {"chart": "lines" if filled.per in ("day", "week") else "bars"} if wants_chart else {}
        return {"sql": sql} | chart, reading

    def _measures(self, said: str) -> list[str]:
        """A share is meant only if it is named."""
        is_share = re.search("%|percent|share|proportion", said) or not _IS_ENGLISH.search(said)
        return [name for name in form.measures_of(self.tables) if is_share or "percent" not in name]

    def _asked_about(self, said: str) -> list[str]:
        if count := _COUNT.search(said):
            return [form.DAY_COUNT] if count[1] else [*COUNTS]
        # Each kind is a yes-or-no factor too, which suits only a condition.
        kinds = {"workout", *form.workout_kinds(self.tables)}
        measures = [name for name in self._measures(said) if name not in kinds]
        if re.search(
            rf"{_OF_WHICH}{self._workout_pattern(said)}\w*\b(?! days)", _ON_SOME_DAYS.split(said)[0]
        ):
            measures = [name for name in measures if name in form.WORKOUT_MEASURES]
        # A small model takes "REM sleep percent" for another stage's, even when it is named in full.
        subject = _CONDITION_START.split(said)[0]
        if named := [name for name in measures if " " in name and f" {name.casefold()}" in subject]:
            return [name for name in named if not any(name in other for other in set(named) - {name})]
        is_calculated = measures and _found(_CALCULATIONS, said) and "number of" not in said
        return measures if is_calculated else [*measures, *COUNTS]

    def _workout_pattern(self, said: str) -> str:
        return f"(?:{'|'.join([*map(re.escape, self._named_kinds(said)), 'workout'])})"

    def _named_kinds(self, said: str) -> list[str]:
        """The most exact first. In "steps I walked" there is no walk."""
        said = re.sub(r"\bwalk\w*", "", said) if "steps" in said else said
        stems = {
            kind: re.sub(r"(?<=\w{3})(?:(?<=(\w))\1)?ing$", "", kind)
            for kind in form.workout_kinds(self.tables)
        }
        named = [kind for kind, stem in stems.items() if re.search(rf"\b{re.escape(stem)}", said)]
        return sorted(named, key=len, reverse=True)

    def _checked_workout(self, filled: QuestionForm, said: str) -> str | None:
        """A small model may add one to a question about sleep, or leave out the one that is named."""
        named = next(iter(self._named_kinds(said)), None)
        if filled.measure in form.WORKOUT_MEASURES or named or _EXERCISE.search(said):
            return filled.workout or named or (ANY_WORKOUT if _EXERCISE.search(said) else None)
        return filled.workout if filled.measure in COUNTS and not filled.only_if else None

    def _condition(self, said: str, numbers: list[Any]) -> dict[str, Any]:
        is_english = _IS_ENGLISH.search(said)
        clause = re.split(r"\b(?:when|where|with|if|did)\b", said)[-1]
        units = _found(_UNITS, said, r"\d ?") or _found(_UNITS, clause, " ")
        may_look_back = not is_english or _DAY_BEFORE.search(_PERIOD.sub(" ", said))
        kinds = {"workout", *form.workout_kinds(self.tables)} if _found(_COMPARISONS, said) else set()
        return _object(
            measure=_one_of([name for name in self._measures(said) if name not in kinds]),
            comparison=_one_of(_found(_COMPARISONS, said)[:1] or list(get_args(form.Comparison))),
            value=_one_of(numbers),
            unit=_one_of(units or [None, *(() if is_english else get_args(form.Unit))]),
            on=_one_of(["same day", *["day before"] * bool(may_look_back)]),
        )
