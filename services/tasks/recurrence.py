"""The next occurrence of a recurring task, which the Tasks plug-in adds only when it does the ticking."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta, weekday

from services.core import DaywardError
from services.core.day_words import WEEKDAYS
from services.tasks.task import FIELD, field_date, field_name

_DAY_NAME = "|".join(WEEKDAYS)
_RULE = re.compile(
    rf"""every (?:[ ](?:(?P<count>[1-9]\d{{0,2}})[ ])?(?P<unit>day|week|month|year)s?)?
    (?: (?:[ ]on)? (?P<weekdays>[ ]weekday|(?:,?[ ](?:and[ ])?(?:{_DAY_NAME}))+)
      | [ ]on[ ]the[ ](?:(?P<nth>[1-9]|1\d|2[0-8])(?:st|nd|rd|th)|(?P<last>last))
        (?:[ ](?P<named>{_DAY_NAME}))?
    )? (?P<when_done>[ ]when[ ]done)?""",
    re.VERBOSE,
)
_MOVED = ("due", "scheduled", "start")
_DROPPED = ("created", "completion", "cancelled", "id", "dependson", "block")


def next_occurrence(line: str, rule: str, today: date) -> str:
    """The line with its dates moved on, and without what belongs to this occurrence alone."""
    dates = {field_name(field): field_date(field[0]) for field in FIELD.finditer(line)}
    anchor = next(filter(None, map(dates.get, _MOVED)), today)
    parts = _RULE.fullmatch(rule)
    if not (parts and (following := _after(today if parts["when_done"] else anchor, parts))):
        raise DaywardError(
            f"I cannot work out “{rule}”, and ticking it here would end it. Tick it in Obsidian."
        )
    step = following - anchor

    def moved(field: re.Match[str]) -> str:
        if field_name(field) in _MOVED and (day := field_date(field[0])):
            return field[0].replace(str(day), str(day + step))
        return "" if field_name(field) in _DROPPED else field[0]

    return FIELD.sub(moved, line).rstrip()


def _after(day: date, rule: re.Match[str]) -> date | None:
    count, unit = int(rule["count"] or 1), rule["unit"]
    if rule["weekdays"]:
        wanted = [at for at, name in enumerate(WEEKDAYS) if name in rule["weekdays"]] or list(range(5))
        later = [at for at in wanted if at > day.weekday()] or [wanted[0] + 7 * count]
        return day + timedelta(days=later[0] - day.weekday()) if unit in (None, "week") else None
    if rule["nth"] or rule["last"]:
        nth = int(rule["nth"] or -1)
        if unit != "month" or (rule["named"] and nth > 4):
            return None
        place = relativedelta(day=31 if rule["last"] else nth)
        if rule["named"]:
            place = relativedelta(
                day=31 if rule["last"] else 1, weekday=weekday(WEEKDAYS.index(rule["named"]), nth)
            )
        return day + place if day + place > day else day + relativedelta(months=count) + place
    months, days = {"month": 1, "year": 12}.get(unit, 0), {"day": 1, "week": 7}.get(unit, 0)
    return day + relativedelta(months=months * count, days=days * count) if unit else None
