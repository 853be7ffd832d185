from codecs import BOM_UTF16_LE

from services.core import DaywardError
from services.health.daily_table import import_daily_table
from services.health.history import HealthHistory
from services.health.imports.storing import HEALTH_TABLES
from services.health.table_layout import MAX_BYTES
from services.importing.format import Format, ImportRun
from services.importing.table import Shape
from services.importing.upload import Member


def recognises(member: Member) -> bool:
    """Lenient, because the table's reader can say what is wrong with a file."""
    if member.name.lower().endswith((".csv", ".tsv")):
        return True
    if member.name.lower().endswith((".md", ".markdown")):
        return False
    head = member.head.lower()
    if head.startswith(BOM_UTF16_LE):  # a spreadsheet's "Unicode text", of which the reader says so
        return b"\t\0" in head
    return b"date" in head and b"\0" not in head and not head.lstrip().startswith((b"<", b"{", b"[", b"%pdf"))


def daily_table_format(health: HealthHistory) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        tables = [member for member in members if member.name.lower().endswith((".csv", ".tsv"))] or members
        tables = [*filter(Shape("date").fits, tables)] or tables
        if len(tables) > 1:
            raise DaywardError(
                f"Several files could be a daily table, such as {tables[0].name} and {tables[1].name}."
                " Import one at a time."
            )
        run.passed_over += [member.name for member in members if member not in tables]
        with tables[0].on_disk(MAX_BYTES) as path:
            return import_daily_table(path, health, run.asked)

    return Format(
        title="a daily table (CSV with a 'date' column)",
        recognises=recognises,
        run=read,
        tables=HEALTH_TABLES,
        last_resort=True,
    )
