"""The rules that a phrase can mean, for a reminder that comes more than once."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from services.core import DaywardError
from services.core.day_words import WEEKDAY, Phrase, amounts, is_exact, number, unit, weekdays
from services.core.days import Look, day_phrase, later_by, month_number, possible_ends
from services.reminders.phrases import ordinal
from services.reminders.rules import WORKING_DAYS, End, Rule
from services.reminders.vocabulary import ORDINAL, THROUGH, WORKING_DAY

_PERIODS = {"da": (1, "day"), "ev": (1, "day"), "ni": (1, "day"), "we": (1, "week"), "wk": (1, "week")}
_PERIODS |= {"fo": (2, "week"), "bi": (2, "week"), "mo": (1, "month"), "qu": (3, "month")}
_PERIODS |= dict.fromkeys(("ye", "yr", "an"), (1, "year"))
_MINUTES = {"seconds": 1 / 60, "minutes": 1, "hours": 60, "days": 24 * 60}
UNCLEAR_DAYS = "I cannot tell on which days that repeats."


def count_of(word: str) -> float:
    if word == "other" or word.startswith("alternat"):
        return 2
    return ordinal(word) if re.fullmatch(ORDINAL, word) else number(word)


def minutes_apart(said: dict[str, str]) -> float:
    counts = (
        amounts(said["span"])
        if "span" in said
        else {unit(said.get("unit", "h")): count_of(said.get("count", "1"))}
    )
    return sum(count * _MINUTES.get(name, 0) for name, count in counts.items())


def weekdays_of(words: str) -> tuple[int, ...]:
    days = set(weekdays(words))
    days.update(
        WORKING_DAYS * bool(re.search(f"{WORKING_DAY}|weeknight", words)), (5, 6) * ("weekend" in words)
    )
    for ends in re.findall(rf"{WEEKDAY}s?{THROUGH}{WEEKDAY}", words):
        first, last = weekdays(ends)
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))


def nth_rule(said: dict[str, str]) -> Rule:
    """For "the last Friday", "the first working day" or "the end" of a month, a quarter or a year."""
    words = re.split(" (?:and|&) ", said.get("nth", "first" if said.get("edge", "end") != "end" else "last"))
    places = tuple(
        -1 if word in ("last", "final") else -2 if re.search("last|penu", word) else ordinal(word)
        for word in words
    )
    rule, days = Rule("month"), said.get("days", "day")
    period = said.get("period") or said.get("one")
    if month := said.get("each_month") or said.get("month"):
        rule = Rule("year", months=(month_number(month),))
    elif period in ("quarter", "year"):
        months = (3, 6, 9, 12) if places[0] < 0 else (1, 4, 7, 10)
        rule = (
            Rule("month", months=months)
            if period == "quarter"
            else Rule("year", months=(12 if places[0] < 0 else 1,))
        )
    if days == "day":
        return replace(rule, days=places)
    if weekdays_of(days) == WORKING_DAYS:
        return replace(rule, weekdays=WORKING_DAYS, places=places)
    if max(places) > 5:
        raise DaywardError("A month has five of each weekday at most.")
    return replace(rule, nth_weekdays=tuple((place, weekdays(days)[0]) for place in places))


def possible_rules(phrase: Phrase, start: date) -> list[Rule]:
    """Without their times. `start` gives the weekday or the date if the phrase names none."""
    repeat, named, dated = (phrase.get(kind, {}) for kind in ("repeat", "weekday", "day"))
    size, period = _PERIODS.get((repeat.get("unit") or repeat.get("adverb", ""))[:2], (1, None))
    counts = {
        count_of(said["count"]) for kind, said in phrase.items() if "count" in said and kind != "interval"
    }
    count = size * max(counts, default=1)
    if count % 1 or count < 1 or len(counts) > 1:
        raise DaywardError("A reminder can repeat by whole days, weeks, months or years.")
    dates = re.findall(f"{ORDINAL}|last", dated.get("dates", ""))
    days = tuple(-1 if each == "last" else ordinal(each) for each in dates)
    is_date = (
        bool(dated) and "near" not in dated and (period in ("month", "year") or "every" in dated or days)
    )
    if "nth" in phrase:
        rule = nth_rule(phrase["nth"])
    elif is_date or period in ("month", "year"):
        yearly = period == "year" or (not period and "month" in dated)
        days = days or (int(dated.get("day", start.day)),)
        rule = Rule("year" if yearly else "month", days=days, months=(start.month,) * yearly, shortens=True)
        if named or max(days) > 31:
            raise DaywardError(UNCLEAR_DAYS)
    elif named or period == "week":
        rule = Rule("week", weekdays=weekdays_of(named.get("days", "")) or (start.weekday(),))
    else:
        rule = Rule("day")
    if period not in (None, rule.unit) and (period, count, rule.unit) != ("day", 1, "week"):
        raise DaywardError(UNCLEAR_DAYS)
    if "except" in phrase:
        left = set(rule.weekdays or range(7)) - set(weekdays_of(phrase["except"]["days"]))
        if not left or not (rule.unit == "week" or (rule.unit, count) == ("day", 1)):
            raise DaywardError(UNCLEAR_DAYS)
        rule = Rule("week", weekdays=tuple(sorted(left)))
    rules = [replace(rule, interval=int(count))]
    if named.get("count") in ("second", "2nd") and len(rule.weekdays) == 1:
        rules.append(Rule("month", nth_weekdays=((2, rule.weekdays[0]),)))
    return rules


def check_frequency(phrase: Phrase, rule: Rule) -> None:
    """ "Twice a day" needs its two times, and "twice a week" its two days."""
    if not (words := phrase.get("repeat", {}).get("times")):
        return
    count = {"once": 1, "twice": 2}.get(words) or number(re.sub(r" times| ?x$", "", words))
    if count != len(rule.times) * max(
        len(rule.weekdays) if "day" not in str(phrase["repeat"]).replace("daily", "day") else 1,
        len(rule.days),
        1,
    ):
        raise DaywardError(
            'Name each time, as in "twice a day at 8:00 and 20:00" or "every Monday and Thursday".'
        )


def window_times(opens: time, closes: time, step: int) -> tuple[time, ...]:
    """Both ends count. It may close on the next day."""
    start = datetime.combine(date(2000, 1, 1), opens)
    minutes = (datetime.combine(start, closes) - start).seconds // 60
    return tuple((start + timedelta(minutes=past)).time() for past in range(0, minutes + 1, step))


def working_days_later(span: str, day: date) -> date:
    for _ in range((later_by(span, day) - day).days):
        day += timedelta(days={4: 3, 5: 2}.get(day.weekday(), 1))
    return day


def end_of(day: date) -> End:
    return End(datetime.combine(day, time(23, 59, 59)))


def end_after(said: dict[str, str], first: datetime, began: datetime, real_time: bool) -> End:
    """For an end that is a length or a count."""
    if "times" in said:
        return End(count=int(number(said["times"])))
    if "rest" in said:
        period = day_phrase("today" if said["rest"] == "day" else f"this {said['rest']}") or {}
        return end_of(possible_ends(period, began.date(), Look.AHEAD)[0][1])
    span = said.get("span") or f"1 {said['one']}"
    if is_exact(span) or (real_time and amounts(span).keys() <= {"days", "weeks"}):
        return End((began + timedelta(**amounts(span))).replace(tzinfo=None))
    return end_of(later_by(span, first.date()) - timedelta(days=1))
