"""The pieces that a time is made of in English beside its day: "at 9" or "every other week"."""

from services.core.day_words import (
    COMING_DAYS,
    COUNTING,
    DAY,
    MONTH,
    NUMBER,
    PART,
    UNIT,
    WEEKDAY,
    YEAR,
    Forms,
    Needs,
)

HOURS_OF = {"morning": 9, "noon": 12, "midday": 12, "afternoon": 15, "evening": 18, "night": 21}
NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}

_AT = r"(?:(?:at|by|around) |@ ?)"
_EVERY = "(?:every|each) "
_DAYS = rf"(?P<days>{WEEKDAY}s?(?:(?:, and | and |, ?| ?[/&] ?| ){WEEKDAY}s?)*)"
_SPOKEN = rf"(?:\d\d?|{'|'.join(COUNTING)}|twelve)"
_NTH = rf"(?P<nth>{'|'.join(NTH)}) (?P<days>{WEEKDAY}|day)"
_MERIDIEM = r" ?(?P<meridiem>[ap])(?:m|\.m\.?)"

# A phrase holds each kind once.
TIMES: Forms = (
    *COMING_DAYS,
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
    ("part", Needs.NOTHING, rf"(?:in the|at) {PART}"),
    ("part", Needs.THE_END, PART),
    ("zone", Needs.THE_END, r"(?P<zone>(?:utc|gmt)(?:[+-]\d\d?)?|ces?t|bst|jst|[ecmp][sd]t)"),
    ("zone", Needs.THE_END, r"(?P<zone>(?:africa|america|asia|atlantic|australia|europe|pacific)/[\w/-]+)"),
    ("zone", Needs.THE_END, r"(?<=[\dm] )(?P<city>(?:(?:new|los|hong|sao) )?[a-z]+) time"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?!second )(?:(?P<count>{NUMBER}) ?)?(?P<unit>{UNIT})"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}{PART}"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?:(?P<count>other) )?{_DAYS}"),
    ("repeat", Needs.NOTHING, rf"(?:{_EVERY})?(?P<range>{WEEKDAY}(?: to | ?- ?){WEEKDAY})"),
    ("repeat", Needs.NOTHING, rf"(?:on |^)(?=\w+days){_DAYS}"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}(?P<set>weekday|workday|working day|weekend)"),
    ("repeat", Needs.AN_EDGE, r"(?:on |at )?(?P<set>weekday|workday|weekend)s"),
    ("repeat", Needs.NOTHING, rf"(?:on )?(?:the )?{_NTH} of {_EVERY}month"),
    ("repeat", Needs.NOTHING, rf"{_EVERY}{_NTH} of the month"),
    ("repeat", Needs.NOTHING, rf"(?:{_EVERY}month|monthly) on the {_NTH}"),
    ("repeat", Needs.NOTHING, rf"(?:on )?(?:the )?{DAY} of {_EVERY}(?P<unit>month)"),
    (
        "repeat",
        Needs.THE_END,
        r"(?P<adverb>hourly|weekly|fortnightly|monthly|yearly|annually)",
    ),
    ("repeat", Needs.AN_EDGE, r"(?P<adverb>daily|everyday)"),
    ("end", Needs.NOTHING, rf"for (?:the next )?(?P<span>{NUMBER} (?:day|week|month|year)s?)"),
    ("end", Needs.NOTHING, r"until (?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"),
    ("end", Needs.NOTHING, rf"until {DAY} {MONTH}{YEAR}"),
    ("end", Needs.NOTHING, rf"until {MONTH} {DAY}{YEAR}"),
    ("end", Needs.NOTHING, rf"until (?P<days>{WEEKDAY})"),
)
