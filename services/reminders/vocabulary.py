"""The pieces that a time is made of in English, such as "next Friday", "at 9" or "every other week"."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
HOURS_OF = {"morning": 9, "noon": 12, "midday": 12, "afternoon": 15, "evening": 18, "night": 21}
UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_COUNTING = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
NUMBERS: dict[str, float] = {word: count for count, word in enumerate((*_COUNTING, "twelve"), 1)}
NUMBERS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "forty-five": 45, "ninety": 90}
NUMBERS |= {"half an": 0.5, "half a": 0.5, "a couple of": 2, "an": 1, "a": 1, "other": 2}

NUMBER = rf"(?:\d{{1,5}}(?:[.,]\d\d?)?|(?:{'|'.join(NUMBERS)})(?= ))"
UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|months?|y(?:ea)?rs?|[smhdw])(?![a-z])"
WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_MONTH = (
    "(?P<month>january|february|march|april|june|july|august|september|october|november|december|sept|"
    rf"{'|'.join(MONTHS)})\.?"
)
_SPAN = rf"{NUMBER} ?{UNIT}(?:(?:,| and)? ?{NUMBER} ?{UNIT}){{0,3}}"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
_ON = r"(?:(?:on|by|from|starting(?: on| from)?) )?"
_AT = r"(?:(?:at|by|around) |@ ?)"
_EVERY = "(?:every|each) "
_PART = "(?P<part>morning|afternoon|evening|night)"
_DAYS = rf"(?P<days>{WEEKDAY}s?(?:(?:, and | and |, ?| ?[/&] ?| ){WEEKDAY}s?)*)"
_SPOKEN = rf"(?:\d\d?|{'|'.join(_COUNTING)}|twelve)"
_NTH = rf"(?P<nth>{'|'.join(NTH)}) (?P<days>{WEEKDAY}|day)"
_MERIDIEM = r" ?(?P<meridiem>[ap])(?:m|\.m\.?)"


class Needs(Enum):
    """What words with another meaning need to count as a time, unless a further piece stands beside them."""

    NOTHING = auto()
    AN_EDGE = auto()
    THE_END = auto()


# The longest match wins. A phrase holds each kind once.
_PIECES = (
    ("span", Needs.NOTHING, rf"in (?:about )?(?P<span>{_SPAN})(?P<half> and a half)?(?:'s?)?(?: time)?"),
    ("span", Needs.NOTHING, rf"(?P<span>{_SPAN}) from (?:now|today)"),
    ("day", Needs.NOTHING, rf"{_ON}(?P<near>today|tonight|tomorrow|tmrw?|yesterday)"),
    ("day", Needs.NOTHING, rf"{_ON}(?:the )?(?P<near>day after tomorrow)"),
    ("day", Needs.NOTHING, rf"(?P<near>this) {_PART}"),
    ("day", Needs.NOTHING, rf"{_ON}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)"),
    ("day", Needs.NOTHING, rf"{_ON}(?:the )?{_DAY}(?: of|\.)? {_MONTH}{_YEAR}"),
    ("day", Needs.NOTHING, rf"{_ON}{_MONTH} (?:the )?{_DAY}{_YEAR}"),
    ("day", Needs.NOTHING, rf"{_ON}(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)"),
    ("day", Needs.NOTHING, rf"{_ON}(?P<either>\d\d?/\d\d?)/(?P<year>(?:20)?\d\d)"),
    ("day", Needs.NOTHING, r"(?:on |^|(?=\S+ at \d))(?P<either>\d\d?/\d\d?)"),
    ("day", Needs.NOTHING, r"(?:on |^(?=\S+ (?:at )?\d))(?P<day>\d\d?)\.(?P<month>\d\d|\d(?=\.))\.?"),
    ("day", Needs.AN_EDGE, rf"{_ON}(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)"),
    ("week", Needs.NOTHING, rf"{_ON}(?P<ahead>next) (?P<period>week|month|year|weekend)"),
    ("week", Needs.NOTHING, r"(?:this|at the|on the) (?P<period>weekend)"),
    ("weekday", Needs.NOTHING, rf"(?:{_ON}(?P<which>next|this|this coming) |on |by )(?P<days>{WEEKDAY})"),
    ("weekday", Needs.AN_EDGE, rf"{_ON}(?P<days>{'|'.join(WEEKDAYS)})"),
    ("weekday", Needs.THE_END, rf"(?P<days>{WEEKDAY})"),
    ("time", Needs.NOTHING, rf"{_AT}?(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?{_MERIDIEM}"),
    ("time", Needs.NOTHING, rf"{_AT}(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d))?"),
    ("time", Needs.AN_EDGE, r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?"),
    ("time", Needs.NOTHING, rf"{_AT}?(?P<hour>{_SPOKEN}) o'?clock"),
    (
        "time",
        Needs.NOTHING,
        rf"{_AT}?(?:a )?(?P<shift>half past|quarter past|quarter to) (?P<hour>{_SPOKEN})",
    ),
    ("time", Needs.NOTHING, rf"{_AT}(?P<hour>{_SPOKEN})(?= (?:about|to) [a-z])"),
    ("time", Needs.AN_EDGE, rf"(?:at |@ ?)(?P<hour>{_SPOKEN})(?:\.(?P<minute>\d\d))?"),
    ("time", Needs.NOTHING, rf"{_AT}(?P<named>noon|midday|midnight)"),
    ("time", Needs.THE_END, r"(?P<named>noon|midday|midnight)"),
    ("part", Needs.NOTHING, rf"(?:in the|at) {_PART}"),
    ("part", Needs.THE_END, _PART),
    ("zone", Needs.THE_END, r"(?P<zone>(?:utc|gmt)(?:[+-]\d\d?)?|ces?t|bst|jst|[ecmp][sd]t)"),
    ("zone", Needs.THE_END, r"(?P<zone>(?:africa|america|asia|atlantic|australia|europe|pacific)/[\w/-]+)"),
    ("zone", Needs.THE_END, r"(?<=[\dm] )(?P<city>(?:(?:new|los|hong|sao) )?[a-z]+) time"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?!second )(?:(?P<count>{NUMBER}) ?)?(?P<unit>{UNIT})"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}{_PART}"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?:(?P<count>other) )?{_DAYS}"),
    ("repeat", Needs.NOTHING, rf"(?:{_EVERY})?(?P<range>{WEEKDAY}(?: to | ?- ?){WEEKDAY})"),
    ("repeat", Needs.NOTHING, rf"(?:on |^)(?=\w+days){_DAYS}"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?P<set>weekday|workday|working day|weekend)"),
    ("repeat", Needs.AN_EDGE, r"(?:on |at )?(?P<set>weekday|workday|weekend)s"),
    ("repeat", Needs.NOTHING, rf"(?:on )?(?:the )?{_NTH} of {_EVERY}month"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}{_NTH} of the month"),
    ("repeat", Needs.NOTHING, rf"(?:{_EVERY}month|monthly) on the {_NTH}"),
    ("repeat", Needs.NOTHING, rf"(?:on )?(?:the )?{_DAY} of {_EVERY}(?P<unit>month)"),
    (
        "repeat",
        Needs.THE_END,
        r"(?P<adverb>hourly|weekly|fortnightly|monthly|yearly|annually)",
    ),
    ("repeat", Needs.AN_EDGE, r"(?P<adverb>daily|everyday)"),
    ("end", Needs.NOTHING, rf"for (?:the next )?(?P<span>{NUMBER} (?:day|week|month|year)s?)"),
    ("end", Needs.NOTHING, r"until (?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"),
    ("end", Needs.NOTHING, rf"until {_DAY} {_MONTH}{_YEAR}"),
    ("end", Needs.NOTHING, rf"until {_MONTH} {_DAY}{_YEAR}"),
    ("end", Needs.NOTHING, rf"until (?P<days>{WEEKDAY})"),
)


@dataclass(frozen=True)
class Piece:
    kind: str
    needs: Needs
    start: int
    end: int
    values: dict[str, str]


@cache
def _patterns() -> list[tuple[str, Needs, re.Pattern[str]]]:
    ending = r"(?![\w'’%°€$£/]|[-.,:]\d|-\w)"
    return [
        (kind, needs, re.compile(f"(?:{pattern}){ending}", re.IGNORECASE)) for kind, needs, pattern in _PIECES
    ]


def find_pieces(text: str) -> list[Piece]:
    text, pieces = re.sub(r"\s", " ", text), list[Piece]()
    for word in re.finditer(r"(?<![^ ,(])\S", text):
        if pieces and word.start() < pieces[-1].end:
            continue
        found = [
            Piece(kind, needs, *match.span(), {k: v.lower() for k, v in match.groupdict().items() if v})
            for kind, needs, pattern in _patterns()
            if (match := pattern.match(text, word.start()))
        ]
        if found:
            pieces.append(max(found, key=lambda piece: piece.end))
    return pieces


def number(word: str) -> float:
    return NUMBERS.get(word) or float(word.replace(",", "."))


def unit(word: str) -> str:
    return next(name for name in UNITS if name.startswith(word[:2] if word[:2] == "mo" else word[0]))


def weekdays(words: str) -> list[int]:
    return [[name[:3] for name in WEEKDAYS].index(word[:3]) for word in re.findall(WEEKDAY, words)]


def amounts(span: str) -> dict[str, float]:
    return {unit(word): number(count) for count, word in re.findall(rf"({NUMBER}) ?({UNIT})", span)}


def is_exact(span: str) -> bool:
    """Hours, minutes and seconds are time that really passes. Longer spans are counted on the calendar."""
    return not amounts(span).keys().isdisjoint(UNITS[:3])
