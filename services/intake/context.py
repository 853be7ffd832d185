"""The food and medication logs as a part of the life context."""

import asyncio
from functools import partial
from typing import Any

from services.core import STUB, Clock, Period, Trust
from services.core.section import ContextSource, Section
from services.intake.log import IntakeLog


def _section(period: Period, intake: IntakeLog, clock: Clock, open_foreign: bool) -> Section:
    entries = intake.within(period)
    days: dict[str, dict[str, Any]] = {}
    for entry in entries:
        local = clock.local(entry.at).isoformat()
        day = days.setdefault(local[:10], {"date": local[:10], "food": [], "drugs": []})
        log, amounts = ("food", entry.macros) if entry.kind == "food" else ("drugs", {"dose": entry.dose})
        day[log].append({"time": local[11:16], "name": entry.name, **amounts, "comment": entry.comment})
    if not open_foreign:
        entries = [
            each._replace(name=STUB, comment="", trust=Trust.OWNER) if each.trust is Trust.FOREIGN else each
            for each in entries
        ]
    return Section(
        data={"days": list(days.values())},
        render=partial(intake.summary, entries),
        trust=Trust.of(*(entry.trust for entry in entries)),
    )


def intake_context(intake: IntakeLog, clock: Clock) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        return await asyncio.to_thread(_section, period, intake, clock, open_foreign)

    return ContextSource(name="intake", title="Food and medication", load=load)
