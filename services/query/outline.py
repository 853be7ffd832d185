"""The tables in few words, for every chat prompt. The text changes only when the owner's columns do."""

from collections.abc import Iterable
from datetime import date, timedelta

from services.core.table import DAYS, Column, Outline, is_short_name, quoted

MAX_LISTED_CHARACTERS, MAX_CHOICES = 520, 12
TABLES_HEADING = "Tables for query_life: "
RECENT = timedelta(days=7)


def listed_columns(outline: Outline) -> list[Column]:
    """The most used ones, as many as fit."""
    kept, room = [], MAX_LISTED_CHARACTERS
    for column in outline.columns.values():
        if column.listed and is_short_name(column.name) and (room := room - len(column.name.encode())) >= 0:
            kept.append(column)
    return kept


def choices_of(column: Column) -> list[str]:
    return sorted([choice for choice in column.choices if choice and is_short_name(choice)][:MAX_CHOICES])


def _names(columns: Iterable[Column]) -> str:
    def described(column: Column) -> str:
        name = column.name if column.name.isidentifier() else quoted(column.name)
        about = "|".join(choices_of(column)) or column.about
        return f"{name}[{about}]" if about and about != "0/1" else name

    return " ".join(map(described, columns))


def _table(name: str, outline: Outline, today: date) -> str:
    columns = listed_columns(outline)
    if name == DAYS:
        columns = [columns[0], *sorted(columns[1:])]
    parts = [_names(column for column in columns if column.about != "0/1")]
    if habits := _names(column for column in columns if column.about == "0/1"):
        parts.append(f"0/1: {habits}")
    if more := sum(column.listed for column in outline.columns.values()) - len(columns):
        parts.append(f"{more} more: guess or DESCRIBE")
    if outline.dates:
        first, last = outline.dates
        parts.append(f"from {first}" + f" to {last}" * (today - last > RECENT))
    return f"{name}({'; '.join(parts)})"


def describe_tables(tables: dict[str, Outline], today: date) -> str:
    listed = " ".join(_table(name, outline, today) for name, outline in sorted(tables.items()))
    return (
        f"{TABLES_HEADING}{listed}. A night is dated by waking, so habits precede date+1's."
        " Dates may be missing, today is partial. Last 7 days: date>today()-7."
    )
