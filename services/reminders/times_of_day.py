"""The words for a time of day, and which times they can mean."""

import re
from datetime import date, datetime, time, timedelta
from itertools import pairwise, product

from services.core import DaywardError
from services.core.day_words import COUNTING, NUMBER, amounts, number

HOURS_OF = {"morning": 9, "afternoon": 15, "evening": 18, "night": 21}
LAST_UNSURE_HOUR = 6
MAX_TIMES = 8
_NAMED = {r"(?<!after)noon|midday|lunch ?time": 12, "midnight": 0, r"eod|cob|end of|close of": 17}

_HOUR = rf"(?:2[0-4]|[01]?\d|{'|'.join(COUNTING)}|twelve)"
_SPOKEN_MINUTES = r"(?:(?:twenty|thirty|forty|fifty)(?:[ -]five)?|fifteen|ten)"
_MINUTES = rf"(?::[0-5]\d(?::[0-5]\d)?|[.h][0-5]\d|[ -]{_SPOKEN_MINUTES}(?! ?(?:min|sec)))"
_HALF = r"(?: ?[ap](?:m|\.m\.?))"
_PART = r"(?: (?:in the (?:morning|afternoon|evening)|at night))"
_SHIFT = rf"(?:half|(?:a )?quarter|five|{_SPOKEN_MINUTES}|[12]?[05])(?: min(?:ute)?s)?"
_AFTERWORD = r"(?: ?-?ish| sharp| on the dot| or so)"

NAMED_CLOCK = (
    r"(?:(?:12(?::00)? ?)?(?:noon|midday|midnight)|lunch ?time|eod|cob|close of business"
    rf"|(?:the )?end of (?:the )?(?:work(?:ing)? ?)?day){_AFTERWORD}?"
)
SURE_CLOCK = (
    rf"(?:(?:{_SHIFT}[ -]past|(?:a )?quarter (?:to|till?|after)) {_HOUR}{_HALF}?"
    rf"|(?:twenty[ -]five|twenty|ten|five) to {_HOUR}{_HALF}"
    rf"|{_HOUR}(?:{_MINUTES}|[0-5]\d)?{_HALF}|{_HOUR}(?::[0-5]\d)?(?-i:p)|\d\d?:[0-5]\d(?-i:a)"
    rf"|{_HOUR} ?o['’ ]?clock{_HALF}?|{_HOUR}{_MINUTES}?(?= ?-?ish)){_AFTERWORD}?{_PART}?"
)
DIGITAL_CLOCK = rf"(?:2[0-4]|[01]?\d)(?::[0-5]\d(?::[0-5]\d)?(?: ?h(?:rs)?)?|h[0-5]\d){_AFTERWORD}?{_PART}?"
BARE_CLOCK = (
    rf"(?:(?:[01]\d|2[0-3])[0-5]\d(?: ?h(?:rs|ours)?)?|{_HOUR}(?:{_MINUTES}"
    rf"|(?-i:[ah]))?){_AFTERWORD}?{_PART}?"
)
CLOCK_AFTER_AT = (
    rf"(?:(?:half|{_SHIFT} to) {_HOUR}{_HALF}?|\d\d? [0-5]\d{_HALF}|[1-9][03]0(?<![12]00)){_PART}?"
)
"""Words that are a time only after "at"."""
CLOCK = rf"(?:{SURE_CLOCK}|{NAMED_CLOCK}|{DIGITAL_CLOCK}|{BARE_CLOCK})"
OFFSET = rf"(?:half an hour|{NUMBER} ?(?:min(?:ute)?|h(?:ou)?r)s?) (?:before|after) "
AND = r"(?:,? (?:and|&|\+) (?:then |again )?|, ?| ?/ ?)(?:at )?"

_PARTS_OF_A_CLOCK = re.compile(
    rf"(?:(?P<shift>{_SHIFT})[ -](?P<way>past|after|to|till?) |(?P<british>half ))?"
    rf"(?P<hour>\d\d?(?=\d\d(?!\d))|{_HOUR})(?:[:.h -]?(?P<minute>\d\d"
    rf"|{_SPOKEN_MINUTES}))?(?::(?P<second>\d\d))?"
    r"(?: ?o.?clock)?(?: ?(?P<half>[ap](?!t)|h))?"
)


def possible_times(words: str, part: str | None = None, either_half: bool = False) -> list[time]:
    """An hour from 1 to 6 that nothing places has two readings; with `either_half`, any hour has."""
    if offset := re.match(OFFSET, words):
        return [_moved(at, offset[0]) for at in possible_times(words[offset.end() :], part, either_half)]
    if (named := next((hour for name, hour in _NAMED.items() if re.search(name, words)), None)) is not None:
        return [time(named)]
    if not (said := _PARTS_OF_A_CLOCK.match(words)):
        raise DaywardError("There is no such time.")
    hour, half = int(number(said["hour"])), said["half"]
    part = next((name for name in HOURS_OF if name in words), part)
    if half in ("a", "p") and hour <= 12:
        hours = [hour % 12 + 12 * (half == "p")]
    elif half or hour > 12 or hour == 0 or (said["hour"].startswith("0") and not part):
        hours = [hour % 24]
    elif part == "night":
        hours = [hour % 12 + 12 * (hour % 12 >= LAST_UNSURE_HOUR)]
    elif hour == 12:
        hours = [12, 0] if part in ("morning", "evening") else [12]
    elif part:
        hours = [hour + 12 * (part != "morning")]
    else:
        hours = [hour, hour + 12] if either_half or hour <= LAST_UNSURE_HOUR else [hour]
    shift = re.sub(r"^a | min\w+", "", said["shift"] or said["british"] or "0").strip()
    minutes = {"half": 30, "quarter": 15}.get(shift) or number(shift)
    minutes *= -1 if (said["way"] or "").startswith("t") else 1
    past = timedelta(minutes=minutes + number(said["minute"] or "0"), seconds=int(said["second"] or 0))
    return [(datetime.combine(date(2000, 1, 2), time(hour)) + past).time() for hour in hours]


def _moved(at: time, offset: str) -> time:
    span, way = offset.rsplit(maxsplit=1)
    start = datetime.combine(date(2000, 1, 2), at)
    moved = start + timedelta(**amounts(span)) * (-1 if way == "before" else 1)
    if moved.date() != start.date():
        raise DaywardError("That crosses midnight, so its day is unclear. Give one time, such as 23:45.")
    return moved.time()


def possible_series(
    clocks: list[str], part: str | None = None, either_half: bool = False
) -> list[tuple[time, ...]]:
    """People list times in the day's order, which tells that "9 and 5" ends in the afternoon."""
    if len(clocks) > MAX_TIMES:
        raise DaywardError(f"Give {MAX_TIMES} times at most, or an interval such as every hour from 9 to 17.")
    shares_pm = len(clocks) > 1 and bool(re.search(r"\d ?p", clocks[-1]))
    usual = list(product(*(possible_times(each, part, either_half or shares_pm) for each in clocks)))
    every = list(product(*(possible_times(each, part, True) for each in clocks)))
    in_order = [times for times in every if all(one < other for one, other in pairwise(times))]
    return [times for times in usual if times in in_order] or in_order[:1] or usual
