"""Daylio's CSV: a row for each entry, with a mood, activities, scales and a note."""

import html
import re
from datetime import date, datetime

from services.core import counted
from services.diaries.days import LogKind
from services.diaries.export import NOON, DiaryFile, RatingScale, clock_time, items_of, number_of, table_app
from services.factors.outcome_words import Sense, sense_of
from services.importing.format import ImportRun, Question
from services.importing.notes import DiaryEntry
from services.importing.records import tidy_cell
from services.importing.table import Shape, Table

SHAPE = Shape("full_date", ["mood", "activities"])
MOODS = {"awful": 1, "bad": 2, "meh": 3, "good": 4, "rad": 5}
_SCALE = re.compile(r"(.+): +(-?[\d.,:]+)(?: ?/ ?(\d+))? ?(.*)")
_MARKDOWN = {
    r"<br ?/?>|</(?:p|div|ul|ol)>": "\n",
    r"<li>": "\n- ",
    r"<(b|strong)>(\s*)([^\n<]*?[^\s<])(\s*)</\1>": r"\2**\3**\4",
    r"<(i|em)>(\s*)([^\n<]*?[^\s<])(\s*)</\1>": r"\2*\3*\4",
    r"</?(?:b|strong|i|em|u|p|div|ul|ol|li|span|font)(?: \w+=[^<>]*)?>": "",
}


def _read_table(table: Table, run: ImportRun) -> DiaryFile:
    found, days = DiaryFile(), table.dates("full_date")
    found.values = {day: {} for day in days.values()}
    _add_moods(found, days, table.texts("mood"), run)
    for line, cell in table.texts("activities").items():
        for activity in items_of(cell):
            found.add(days[line], LogKind.HABIT, activity, 1)
    for line, cell in table.texts("scales").items():
        for scale in items_of(cell):
            _add_scale(found, days[line], tidy_cell(scale), run)
    times, titles, notes = (table.texts(name) for name in ("time", "note_title", "note"))
    for line in sorted(titles.keys() | notes.keys(), reverse=True):
        if not (at := clock_time(times[line]) if line in times else NOON):
            raise table.fault(line, "time", "is no time of day. Write it as 22:30")
        title = f"**{_markdown(titles[line])}**\n" if line in titles else ""
        found.entries.append(
            DiaryEntry(datetime.combine(days[line], at), title + _markdown(notes.get(line, "")))
        )
    return found


def _add_moods(found: DiaryFile, days: dict[int, date], cells: dict[int, str], run: ImportRun) -> None:
    moods = {line: tidy_cell(cell).casefold() for line, cell in cells.items()}
    ranks = {mood: MOODS.get(mood) or _ask_rank(mood, run) for mood in sorted(set(moods.values()))}
    # The mean of a day's other moods would be a wrong figure.
    if unranked := {days[line] for line, mood in moods.items() if not ranks[mood]}:
        run.pass_over(f"the mood of {counted(len(unranked), 'day')}, until your own moods are ranked")
    for line, mood in moods.items():
        if days[line] not in unranked:
            found.add(days[line], LogKind.RATING, "mood", ranks[mood], RatingScale(1, 5, True))


def _ask_rank(mood: str, run: ImportRun) -> int:
    text = f"How good is your mood “{mood}”, from 1 (awful) to 5 (rad)?"
    return int(run.ask(Question(f"mood {mood}", text, [str(rank) for rank in MOODS.values()])) or 0)


def _add_scale(found: DiaryFile, day: date, text: str, run: ImportRun) -> None:
    """As in "Sleep Quality: 8/10 points" or "Sleep Time: 7:30"."""
    if not (match := _SCALE.fullmatch(text)) or (value := number_of(match[2])) is None:
        return run.pass_over(f"the scale {text.partition(':')[0][:40]}, which is no number")
    name, amount, top, unit = match.groups()
    if not top:
        return found.add(day, LogKind.RATING, f"{name} {'hours' if ':' in amount else unit}", value)
    sense = sense_of(name)
    return found.add(
        day, LogKind.RATING, name, value, sense and RatingScale(1, int(top), sense is not Sense.SYMPTOM)
    )


def _markdown(note: str) -> str:
    """Daylio writes its formatting as HTML. Whatever else looks like a tag is the owner's text."""
    for pattern, replacement in _MARKDOWN.items():
        note = re.sub(pattern, replacement, note)
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), note).strip()


DAYLIO = table_app("Daylio", SHAPE, _read_table, ignored=("date", "weekday"))
