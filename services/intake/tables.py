"""Meals and doses, for queries."""

from datetime import date

from services.core import Clock, Period, Trust
from services.core.table import DATE, OWN, Column, Rows, TableSource
from services.intake.log import IntakeLog


def intake_table(intake: IntakeLog, clock: Clock) -> TableSource:
    def read() -> Rows:
        return Rows(
            {
                "date": (at := clock.local(entry.at)).date(),
                "time": at.time(),
                "own": entry.trust is Trust.OWNER,
            }
            | {"kind": entry.kind, "name": entry.name, "dose": entry.dose}
            for entry in intake.within(Period(date(1971, 1, 1), clock.today()))
        )

    kind, name = Column("kind", "VARCHAR", choices=("food", "drug")), Column("name", "VARCHAR", foreign=True)
    columns = [DATE, Column("time", "TIME"), kind, name, Column("dose"), OWN]
    return TableSource(table="intake", columns=columns, read=read)
