"""Loop Habit Tracker's zip: Checkmarks.csv has a column for each habit, and Habits.csv their types."""

import re
from datetime import date, datetime

from services.core import DaywardError
from services.core.factor_source import factor_name
from services.diaries.days import LogKind
from services.diaries.export import NOON, DiaryApp, DiaryFile, number_of
from services.importing.format import ImportRun, Question
from services.importing.notes import DiaryEntry
from services.importing.records import heading_name, naming, records
from services.importing.table import MAX_TABLE_BYTES, Shape, Table, open_table
from services.importing.upload import Member

UNKNOWN, NO, NOT_DUE, YES, SKIPPED = -1, 0, 1, 2, 3
CODES = {"UNKNOWN": UNKNOWN, "NO": NO, "YES_AUTO": NOT_DUE, "YES_MANUAL": YES, "SKIP": SKIPPED}
"""Older versions write the numbers. Any higher one is an amount, in thousandths."""
DAYS = Shape("date")
ONE_HABIT = Shape("date", ["value"])
HABITS = Shape("position", ["name"], any_of=("frequencynumerator", "numrepetitions"))
UNTICKED = Question(
    "unticked",
    "Some of your Loop habits are ticked, but seldom or never crossed out. Is a day without a tick a no?",
    ("no", "unknown"),
)
_WORDS = re.compile(rb"\bYES_(?:MANUAL|AUTO)\b")
_NUMBERS = re.compile(rb"[^\n]*,\r?\n(?:[\d-]{10},(?:(?:-1|\d+),)+\r?\n)+")


def recognises(member: Member) -> bool:
    if HABITS.fits(member):
        return True
    if not DAYS.fits(member):
        return False
    head = member.head
    if member.name.casefold().startswith("scores"):
        return bool(re.search(rb"[01][.,]\d{4}\b", head)) and not re.search(
            rb"[,;\t][2-9]\d*[,;\t\r\n]", head
        )
    is_old = b",-1," in head and _NUMBERS.fullmatch(head[: head.rfind(b"\n") + 1])
    return member.name.casefold().startswith("checkmarks") or bool(_WORDS.search(head) or is_old)


def read(members: list[Member], run: ImportRun) -> list[DiaryFile]:
    habits = [habit for member in filter(HABITS.fits, members) for habit in _habits(member)]
    marks = [it for it in members if not (HABITS.fits(it) or it.name.casefold().startswith("scores"))]
    if not (whole := [member for member in marks if not ONE_HABIT.fits(member)]):
        raise DaywardError(
            f"{members[0].name} is only a part of Loop's export. Import the whole zip, or the Checkmarks.csv"
            " that has a column for each habit."
        )
    files = []
    for member in whole:
        with open_table(member, DAYS, run) as table:
            files.append(_read_table(table, habits, run))
    # Each habit's folder repeats its column, with the notes.
    names = {int(it["position"]): it["name"] for it in habits if it["position"].isdecimal()}
    files.append(notes := DiaryFile())
    for member in filter(ONE_HABIT.fits, marks):
        position, _, name = member.folder.partition(" ")
        name = names.get(int(position), name) if position.isdecimal() else "Loop"
        if b"notes" in member.head.partition(b"\n")[0].lower():
            with open_table(member, ONE_HABIT, run) as table:
                table.ignore("value")
                days = table.dates("date") if (texts := table.texts("notes")) else {}
                for line, text in texts.items():
                    notes.entries.append(DiaryEntry(datetime.combine(days[line], NOON), f"{name}: {text}"))
    return files


def _habits(member: Member) -> list[dict[str, str]]:
    header = HABITS.header(member)
    assert header
    delimiter, header_line, names = header
    with member.open(MAX_TABLE_BYTES) as file, naming(member.name):
        rows = records(file.read().decode("utf-8-sig", "replace"), delimiter)
        habits = [dict(zip(names, row, strict=False)) for line, row in rows if line > header_line]
    return [habit for habit in habits if habit.get("name") and "position" in habit]


def _read_table(table: Table, habits: list[dict[str, str]], run: ImportRun) -> DiaryFile:
    _mend_headings(table.names, [habit["name"] for habit in habits])
    numeric = {heading_name(habit["name"]) for habit in habits if habit.get("type") == "NUMERICAL"}
    found, days = DiaryFile(only={*map(factor_name, table.names)}), table.dates("date")
    for name in (name for name in table.names if name not in ("", "date")):
        if "\ufffd" in name:
            raise DaywardError(
                "its headings are not UTF-8 text. In your spreadsheet, save it as 'CSV UTF-8'."
            )
        codes = {days[line]: _code(name, line, text) for line, text in table.texts(name).items()}
        if name in numeric or max(codes.values(), default=0) > SKIPPED:
            values = {
                day: code / 1000 * (code > SKIPPED)
                for day, code in codes.items()
                if code not in (UNKNOWN, SKIPPED)
            }
        else:
            values = _ticks(codes, run)
        for day, value in values.items():
            found.add(day, LogKind.ANSWER, name, value)
        if not values:
            run.pass_over(f"the habit {name}, which was never answered")
    return found


def _code(name: str, line: int, text: str) -> float:
    code = CODES[word] if (word := text.upper()) in CODES else number_of(text, whole=True)
    if code is None or code % 1 or code < UNKNOWN:
        raise DaywardError(f"line {line}: {name} '{text[:40]}' is not as Loop writes it. Export it again.")
    return code


def _ticks(codes: dict[date, float], run: ImportRun) -> dict[date, float]:
    values = {day: float(code == YES) for day, code in codes.items() if code in (NO, NOT_DUE, YES)}
    # Unless its question marks are turned on, Loop shows an unanswered day as a cross.
    if values:
        first, last = min(values), max(values)
        open_days = [day for day, code in codes.items() if code == UNKNOWN and first < day < last]
        if len(open_days) > [*codes.values()].count(NO) and run.ask(UNTICKED) == "no":
            values |= dict.fromkeys(open_days, 0.0)
    return values


def _mend_headings(headings: list[str], habits: list[str]) -> None:
    """Loop does not quote a name that has commas, and lets two habits have one name."""
    for habit in habits:
        parts = [heading_name(part) for part in habit.split(",")]
        for at in range(len(headings)):
            if len(parts) > 1 and headings[at : at + len(parts)] == parts:
                headings[at : at + len(parts)] = [heading_name(habit)]
    for at, heading in reversed([*enumerate(headings)]):
        if heading and (earlier := headings[:at].count(heading)):
            headings[at] = f"{heading}_{earlier + 1}"


LOOP = DiaryApp("Loop", recognises, read)
