"""A spreadsheet's cells as numbers, in whichever spelling they were saved."""

import re
from collections import Counter
from collections.abc import Iterable
from math import inf

from services.core.units import size_in, unit_name

_MISSING = re.compile(r"[-–—?.]*|n/?a|n\.a\.|nan|null|none|unknown|no data|\\n|#[\w/]+[!?]?")
_TICKS = "✓✔✅☑"
_YES = "yes y true x ja wahr waar oui vrai sí si sì sim verdadero vero verdadeiro tak prawda да"
_NO = "no n false ✗ ✘ ❌ ☐ nein nee nej falsch onwaar non faux não falso nie fałsz нет"
_ANSWERS = dict.fromkeys([*_YES.split(), *_TICKS], 1.0) | dict.fromkeys(_NO.split(), 0.0)
_CLOCK_DURATION = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?h| ?([ap])\.?m\.?)?")
_LAP_TIME = re.compile(r"([0-5]?\d):([0-5]\d[.,]\d+)")
_WORD_DURATION = re.compile(
    r"(?:(\d{1,2}) ?h(?:ours?|rs?)? ?|(?=\d+ ?m))(?:(\d{1,4}) ?(?:m|mins?|minutes)?)?"
)
_WITH_UNIT = re.compile(r"-?([$€£¥]) ?-?\d[\d.,' ]*|[+−-]?\d[\d.,' ]{0,20}?([%$€£¥]|°?[^\W\d_]{1,12})")
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:\d*|(?!.*e)[1-9]\d{{0,2}}(?:[{group} '’]\d{{2}})*(?:[{group} '’]\d{{3}})+)"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d{{1,2}})?"
    )
    for mark, group in ((".", ","), (",", "."))
}

type Meanings = dict[str, float]
"""What a cell means with a decimal point, and with a decimal comma. Either may be impossible."""


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.casefold()))


def meanings(text: str, unit: str | None = None) -> Meanings:
    """For the cell of a metric with this unit or, without one, of a factor."""
    text = text.casefold().replace("−", "-").rstrip("\ufe0f")
    if len(text) > 40:
        return {}
    if unit is None and text in _ANSWERS:
        return dict.fromkeys(_NUMBERS, _ANSWERS[text])
    if unit == "h":
        if not text.endswith(("am", "pm")) and (hours := hours_of(text)) is not None:
            return dict.fromkeys(_NUMBERS, round(hours, 4))
        text = re.sub(r"h(ours?|rs?)$", "h", text)
    text = text.removesuffix(unit or "%").strip() if unit is not None else text
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # negatives as accountants write them
    return {
        mark: float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text)
    }


def is_figure(text: str) -> bool:
    """A number, with or without a unit, a duration, or a yes or no."""
    return bool(meanings(text) or meanings(text, "h") or _WITH_UNIT.fullmatch(text))


def crosses_as_no[K](texts: dict[K, str]) -> dict[K, str]:
    """An x ticks a box, except in a column that has real ticks."""
    if not any(text.startswith(tuple(_TICKS)) for text in texts.values()):
        return texts
    return {key: "no" if text in ("x", "X") else text for key, text in texts.items()}


def hours_of(text: str) -> float | None:
    """Of 7h 30min or 7:30:00, also as a spreadsheet shows a duration: 12:30:00 AM, or 30:00.0."""
    text = text.casefold().replace(",", ".")
    if match := _LAP_TIME.fullmatch(text):
        return int(match[1]) / 60 + float(match[2]) / 3600
    if not (match := _CLOCK_DURATION.fullmatch(text) or _WORD_DURATION.fullmatch(text)):
        return None
    hours = sum(float(part or 0) / 60**place for place, part in enumerate(match.groups()[:3]))
    return hours % 12 + 12 * (half == "p") if (half := "".join(filter(None, match.groups()[3:]))) else hours


def without_unit[K](name: str, texts: dict[K, str], *, strict: bool = False) -> dict[K, str]:
    """A column's cells as bare numbers, in the unit that ends its name or else in their commonest.

    A cell that cannot be put into that unit stays as it is. Unless `strict`, a unit that we do not know
    may be the name's in another language.
    """
    uses = Counter(texts.values())
    written = {text: match[1] or match[2] for text in uses if (match := _WITH_UNIT.fullmatch(text))}
    if not written:
        return texts
    names = {unit: unit_name(unit) or unit for unit in set(written.values())}
    units = Counter[str]()
    for text, unit in written.items():
        units[names[unit]] += uses[text]
    plain = [number for text in uses for number in [_size(text)] * uses[text] if number > 0]
    [(commonest, _)], named = units.most_common(1), name.rpartition("_")[2]
    into, low, high = commonest, -inf, inf
    if size_in(commonest, named) or (strict and size_in(named, named) and named != "hr"):  # as in avg_hr
        into = named
    elif commonest == "k" and max(plain, default=0) >= 500:
        into = ""  # Beside 8000, 10k is thousands.
    elif size_in(into, into) and len(plain) > units.total():
        # Most cells name no unit, so a number far from theirs is in another: 1h beside 30 and 45.
        low, high = min(plain) / 2, max(plain) * 2
    bare = {}
    for text, unit in written.items():
        number, own = re.sub(f" ?{re.escape(unit)} ?", "", text), names[unit]
        size = 1000 if (own, into) == ("k", "") else size_in(own, into)
        if own == into or size == 1 or (not size and _is_one_word(own, into)):
            bare[text] = number
        elif size and len(values := set(meanings(number).values())) == 1:
            # With no decimal mark, which would count as the column's own.
            bare[text] = f"{round(values.pop() * size * 1000)}e-3"
    bare = {text: number for text, number in bare.items() if low <= _size(number) <= high}
    return {key: bare.get(text, text) for key, text in texts.items()}


def _size(text: str) -> float:
    """The larger of its meanings, or 0 for what is no number."""
    return 0 if text.casefold() in _ANSWERS else max(meanings(text).values(), default=0)


def _is_one_word(first: str, second: str) -> bool:
    """As cup and cups are, or pivo and piva."""
    stem = max(3, len(first) - 2, len(second) - 2)
    return first[:stem] == second[:stem]


def decimal_mark(cells: Iterable[Meanings]) -> str | None:
    """The mark on which all the cells that can be read in only one way agree."""
    marks = {mark for cell in cells if len(cell) == 1 for mark in cell}
    return marks.pop() if len(marks) == 1 else None
