"""The English words for days and periods, and finding them in a text. `days` says which dates they mean."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

type Phrase = dict[str, dict[str, str]]
"""What each kind of piece said, as in {"day": {"near": "tomorrow"}, "time": {"hour": "9"}}."""

WEEKDAYS = tuple(day.name.lower() for day in calendar.Day)
MONTHS = tuple(month.name.lower() for month in calendar.Month)
UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
COUNTING = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_TEENS = ("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
NUMBERS: dict[str, float] = {word: count for count, word in enumerate((*COUNTING, *_TEENS), 1)}
NUMBERS |= {f"{word}{gap}five": count + 5 for word, count in _TENS.items() for gap in " -"} | _TENS
NUMBERS |= {"sixty": 60, "ninety": 90, "a couple of": 2, "a couple": 2, "three quarters of an": 0.75}
NUMBERS |= dict.fromkeys(("a quarter of an", "quarter of an"), 0.25)
NUMBERS |= dict.fromkeys(("half an", "half a", "a half", "half"), 0.5) | {"an": 1, "a": 1}

NUMBER = rf"(?:\d{{1,5}}(?:[.,]\d\d?)?|(?:{'|'.join(NUMBERS)})(?= ))(?: and a half)?"
UNIT = (
    r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|fortnights?|months?|y(?:ea)?rs?|[smhdw])"
    r"(?![a-z])"
)
WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(name[:3] for name in MONTHS)})\.?"
SPAN = rf"{NUMBER} ?{UNIT}(?:(?:,| and)? ?{NUMBER} ?{UNIT}){{0,3}}"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?:,? (?P<year>20\d\d))?"
ON = r"(?:(?:on|by|from|starting(?: on| from)?) )?"
TOMORROW = r"(?:tomm?orr?ow|tmrw?|tmw|tmro|tomo[zr]?|tomoro|2morr?ow?|2mrw)"
PART = "(?P<part>morning|afternoon|evening|night)"
_A_TIME = r"(?:at \d|(?:at )?noon\b|\d\d?(?::|(?:\.\d\d)? ?[ap]\.?m\b))"
_WHICH = "(?:(?P<back>last)|(?P<this>this)|(?P<ahead>next))"


class Needs(Enum):
    """What words with another meaning need to count as a time, unless a further piece stands beside them."""

    NOTHING = auto()
    AN_EDGE = auto()
    THE_END = auto()
    A_NEIGHBOUR = auto()


type Forms = tuple[tuple[str, Needs, str], ...]

# The kind "week" is any period.
COMING_DAYS: Forms = (
    ("span", Needs.NOTHING, rf"in (?:about )?(?P<span>{SPAN}(?: and a half)?)(?:['’]s?)?(?: time)?"),
    ("span", Needs.NOTHING, rf"(?:in )?(?P<span>{SPAN}) from (?:now|today)"),
    ("day", Needs.NOTHING, rf"{ON}(?P<near>today|tonight|tonite|{TOMORROW}|yesterday)"),
    ("day", Needs.NOTHING, rf"{ON}(?:the )?(?P<near>day after) {TOMORROW}"),
    ("day", Needs.NOTHING, rf"(?P<near>this) {PART}"),
    ("day", Needs.NOTHING, rf"{ON}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)"),
    ("day", Needs.NOTHING, rf"{ON}(?:the )?{DAY}(?: of|\.)? {MONTH}{YEAR}"),
    ("day", Needs.NOTHING, rf"{ON}{MONTH} (?:the )?{DAY}{YEAR}"),
    ("day", Needs.NOTHING, rf"{ON}(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>20\d\d)"),
    ("day", Needs.NOTHING, rf"(?P<day>[012]?\d|3[01])\. ?(?P<month>0?[1-9]|1[0-2])\.(?=,? {_A_TIME})"),
    ("day", Needs.NOTHING, rf"{ON}(?P<either>\d\d?/\d\d?)/(?P<year>(?:20)?\d\d)"),
    ("day", Needs.NOTHING, r"(?:on |^|(?=\S+ at \d))(?P<either>\d\d?/\d\d?)"),
    ("day", Needs.NOTHING, r"(?:on |^(?=\S+ (?:at )?\d))(?P<day>\d\d?)\.(?P<month>\d\d|\d(?=\.))\.?"),
    ("day", Needs.AN_EDGE, rf"{ON}(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)"),
    ("week", Needs.NOTHING, rf"{ON}(?P<ahead>next) (?P<period>week|month|year|weekend)"),
    ("week", Needs.NOTHING, r"(?:this|at the|on the) (?P<period>weekend)"),
    ("weekday", Needs.NOTHING, rf"(?:{ON}(?P<which>next|this|this coming) |on |by )(?P<days>{WEEKDAY})"),
    ("weekday", Needs.AN_EDGE, rf"{ON}(?P<days>{'|'.join(WEEKDAYS)})"),
    ("weekday", Needs.THE_END, rf"(?P<days>{WEEKDAY})"),
)
# In the text of a reminder, the further ones say what it is about.
ALL_DAYS: Forms = (
    *COMING_DAYS,
    ("span", Needs.NOTHING, rf"(?P<span>{NUMBER} (?:day|week|month|year)s?) (?P<ago>ago)"),
    ("day", Needs.NOTHING, r"(?:the )?(?P<near>day before yesterday)"),
    ("day", Needs.NOTHING, rf"{DAY}\.? {MONTH},? (?P<year>\d{{4}})"),
    ("day", Needs.NOTHING, rf"{MONTH},? {DAY},? ?(?P<year>\d{{4}})"),
    ("weekday", Needs.NOTHING, rf"(?P<back>last) (?P<days>{WEEKDAY})"),
    (
        "week",
        Needs.NOTHING,
        rf"{_WHICH} (?:(?P<period>week|month|year|weekend)|(?P<month>{'|'.join(MONTHS)}))",
    ),
    ("week", Needs.NOTHING, r"(?P<year>\d{4})-(?P<month>\d\d)"),
    ("week", Needs.NOTHING, rf"(?:in )?{MONTH},? (?P<year>\d{{4}})"),
    ("week", Needs.THE_END, rf"(?:in )?{MONTH}$"),
)


@dataclass(frozen=True)
class Piece:
    kind: str
    needs: Needs
    start: int
    end: int
    values: dict[str, str]


def find_pieces(
    text: str,
    forms: Forms = ALL_DAYS,
    start: str = r"\b\w",
    end: str = r"\b",
    accepts: Callable[[Piece], bool] = bool,
) -> list[Piece]:
    """The longest match wins. `start` finds where one may begin, and `end` is what must follow it."""
    patterns = [(kind, needs, re.compile(f"(?i)(?:{pattern}){end}")) for kind, needs, pattern in forms]
    # These letters match i and s whatever the case, but lower() does not turn them into those.
    text, pieces = re.sub(r"\s", " ", text).translate(str.maketrans("İıſ", "iis")), list[Piece]()
    for word in re.finditer(start, text):
        if pieces and word.start() < pieces[-1].end:
            continue
        found = [
            Piece(kind, needs, *match.span(), {k: v.lower() for k, v in match.groupdict().items() if v})
            for kind, needs, pattern in patterns
            if (match := pattern.match(text, word.start()))
        ]
        if found := list(filter(accepts, found)):
            pieces.append(max(found, key=lambda piece: piece.end))
    return pieces


def number(word: str) -> float:
    whole = word.removesuffix(" and a half")
    return (NUMBERS.get(whole) or float(whole.replace(",", "."))) + 0.5 * (whole != word)


def unit(word: str) -> str:
    return next(name for name in UNITS if name.startswith(word[:2] if word[:2] == "mo" else word[0]))


def weekdays(words: str) -> list[int]:
    return [[name[:3] for name in WEEKDAYS].index(word[:3]) for word in re.findall(WEEKDAY, words)]


def amounts(span: str) -> dict[str, float]:
    counts: dict[str, float] = {}
    for count, word, half in re.findall(rf"({NUMBER}) ?({UNIT})( and a half$)?", span):
        name, size = ("weeks", 2) if word.startswith("fortnight") else (unit(word), 1)
        counts[name] = counts.get(name, 0) + (number(count) + 0.5 * bool(half)) * size
    return counts


def is_exact(span: str) -> bool:
    """Hours, minutes and seconds are time that really passes. Longer spans are counted on the calendar."""
    return not amounts(span).keys().isdisjoint(UNITS[:3])
