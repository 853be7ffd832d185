"""A spreadsheet's cells as numbers, in whichever spelling they were saved."""

import re
from collections.abc import Iterable

from services.health.metrics import Metric

_MISSING = re.compile(r"[-–—?.]*|n/?a|n\.a\.|nan|null|none|unknown|no data|\\n|#[\w/]+[!?]?")
_YES = "yes y true x ✓ ✔ ✅ ☑ ja wahr waar oui vrai sí si sì sim verdadero vero verdadeiro tak prawda да"
_NO = "no n false ✗ ✘ ❌ ☐ nein nee nej falsch onwaar non faux não falso nie fałsz нет"
_ANSWERS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_CLOCK_DURATION = re.compile(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d))?(?: ?h)?")
_WORD_DURATION = re.compile(
    r"(?:(\d{1,2}) ?h(?:ours?|rs?)? ?|(?=\d+ ?m))(?:(\d{1,4}) ?(?:m|mins?|minutes)?)?"
)
_WITH_UNIT = re.compile(r"-?([$€£¥]) ?-?\d[\d.,' ]*|[+−-]?\d[\d.,' ]{0,20}?([%$€£¥]|°?[^\W\d_]{1,12})")
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2}})*(?:[{group} '’]\d{{3}})+)"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d{{1,2}})?"
    )
    for mark, group in ((".", ","), (",", "."))
}

type Meanings = dict[str, float]
"""What a cell means with a decimal point, and with a decimal comma. Either may be impossible."""


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.casefold()))


def meanings(text: str, metric: Metric | None = None) -> Meanings:
    """For a metric's cell or, without a metric, a factor's."""
    text = text.casefold().replace("−", "-").rstrip("\ufe0f")
    if len(text) > 40:
        return {}
    if metric is None and text in _ANSWERS:
        return dict.fromkeys(_NUMBERS, _ANSWERS[text])
    if metric and metric.unit == "h":
        if match := _CLOCK_DURATION.fullmatch(text) or _WORD_DURATION.fullmatch(text):
            hours = sum(int(part or 0) / 60**place for place, part in enumerate(match.groups()))
            return dict.fromkeys(_NUMBERS, round(hours, 4))
        text = re.sub(r"h(ours?|rs?)$", "h", text)
    text = text.removesuffix(metric.unit or "%").strip() if metric else text
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # negatives as accountants write them
    return {
        mark: float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text)
    }


def without_unit(texts: dict[int, str]) -> dict[int, str]:
    """A factor's cells without the unit or currency, if those that have one all have the same."""
    units = {
        line: match[1] or match[2] for line, text in texts.items() if (match := _WITH_UNIT.fullmatch(text))
    }
    if len(set(units.values())) != 1:
        return texts
    return texts | {line: re.sub(f" ?{re.escape(unit)} ?", "", texts[line]) for line, unit in units.items()}


def decimal_mark(cells: Iterable[Meanings]) -> str | None:
    """The mark on which all the cells that can be read in only one way agree."""
    marks = {mark for cell in cells if len(cell) == 1 for mark in cell}
    return marks.pop() if len(marks) == 1 else None
