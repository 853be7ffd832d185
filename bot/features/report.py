"""A page or two for the doctor."""

import asyncio
import json
from datetime import date
from itertools import batched
from typing import TypedDict

from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from services.core import DaywardError, Period, Trust, counted, literal, shorten
from services.core.child import in_child
from services.core.days import Look, read_period
from services.core.outbox import Button, File, Message
from services.core.wording import describe_period
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.intake.log import IntakeLog
from services.measurements.log import MeasurementLog
from services.memory.fact import Fact
from services.memory.store import Memory
from services.report.gathering import DIARY, OTHER_FIGURES, ReportSources
from services.report.printing import print_report
from services.report.tables import day_words

DEFAULT_PERIOD = "90 days"
FACTS_PER_PAGE = 6
STATE = "report"


class ReportChoices(TypedDict):
    """Of the latest /report."""

    key: str
    ends: list[str]
    tables: list[str]
    ticked: list[str]
    """Tables' titles and facts' handles."""
    page: int


def _period(choices: ReportChoices) -> Period:
    return Period(*map(date.fromisoformat, choices["ends"]))


class ReportFeature(Feature):
    def __init__(
        self, core: Core, health: HealthHistory, outcomes: Outcomes, intake: IntakeLog, memory: Memory
    ) -> None:
        self._db, self._clock, self._memory = core.db, core.clock, memory
        measurements = MeasurementLog(health, outcomes.roles, core.db, core.clock)
        self.report_sources = ReportSources(
            health, outcomes, intake, measurements, core.life_context, core.clock, core.settings.redact
        )
        commands: list[Command | Tap] = [
            Command("report", "A page for your doctor, as a PDF", self.offer_report, takes_text=True),
            Tap("report_tick", self.tick_part),
            Tap("report_page", self.turn_page),
            Tap("report_print", self.send_report),
        ]
        super().__init__(purpose=Purpose.FINDINGS, commands=commands)

    async def offer_report(self, call: Invocation) -> Message | str:
        period = read_period(call.text or DEFAULT_PERIOD, self._clock.today(), Look.BACK)
        titles = [table.title for table in await self.report_sources.tables(period)]
        if not (facts := await asyncio.to_thread(self._facts)) and not titles:
            return (
                f"Nothing is recorded for {describe_period(period.first, period.last, day_words)}. Try"
                " `/report last year`, or start with /checkin or /measure."
            )
        ticked = [title for title in titles if title not in (DIARY, OTHER_FIGURES)]
        ends = [str(period.first), str(period.last)]
        self._db.set_state(
            STATE, ReportChoices(key=call.key, ends=ends, tables=titles, ticked=ticked, page=0)
        )
        return self._chooser(self._choices(call.key), facts)

    async def tick_part(self, call: Invocation) -> None:
        key, name, on = json.loads(call.text)
        choices = self._choices(key)
        choices["ticked"] = [each for each in choices["ticked"] if each != name] + [name] * on
        await self._save(call, choices)

    async def turn_page(self, call: Invocation) -> None:
        key, page = json.loads(call.text)
        await self._save(call, self._choices(key) | {"page": page})

    async def send_report(self, call: Invocation) -> Message:
        choices = self._choices(call.text)
        period, ticked = _period(choices), choices["ticked"]
        facts = [it.statement for it in await asyncio.to_thread(self._facts) if it.handle in ticked]
        tables = [table for table in await self.report_sources.tables(period) if table.title in ticked]
        if not (facts or tables):
            raise DaywardError("Nothing is ticked, so the page would be empty. Tick something first.")
        not_chosen = [title.lower() for title in choices["tables"] if title not in ticked]
        printed = await in_child(print_report, self.report_sources.content(period, facts, tables, not_chosen))
        lines = [f"Your report, on {counted(printed.pages, 'page')}. Read it before you hand it over."]
        if changed := len(set(ticked) - set(choices["tables"])) - len(facts):
            lines.append(f"Left out, as changed since you ticked: {counted(changed, 'fact')}.")
        if printed.left_out:
            lines.append(f"Left out for lack of room: {printed.left_out}. Untick a part to make room.")
        if printed.unprintable:
            lines.append(
                f"⚠️ This computer has no font for {literal(shorten(' '.join(printed.unprintable), 60))},"
                " so the PDF has empty boxes there. Install a font such as Noto, and make it again."
            )
        return Message("\n\n".join(lines), file=File(f"health-report-{period.last}.pdf", printed.pdf))

    def _facts(self) -> list[Fact]:
        current = (fact for fact in self._memory.facts(for_model=False) if fact.is_current)
        return sorted(current, key=lambda fact: (fact.topic != "health", not fact.is_core))

    def _choices(self, key: str) -> ReportChoices:
        choices: ReportChoices | None = self._db.get_state(STATE)
        if not choices or choices["key"] != key:
            raise DaywardError("That belongs to an earlier /report. Use the latest, or send /report again.")
        return choices

    async def _save(self, call: Invocation, choices: ReportChoices) -> None:
        self._db.set_state(STATE, choices)
        facts = await asyncio.to_thread(self._facts)
        message = self._chooser(self._choices(choices["key"]), facts)  # Another tap may have come meanwhile.
        call.channel.outbox.revise(choices["key"], message.text, message.buttons)

    def _chooser(self, choices: ReportChoices, facts: list[Fact]) -> Message:
        key, period = choices["key"], _period(choices)

        def toggle(label: str, name: str) -> Button:
            on = name in choices["ticked"]
            return Button(
                f"{'✅' if on else '⬜'} {label}", "report_tick", json.dumps([key, name, not on]), True
            )

        pages = list(batched(enumerate(facts, 1), FACTS_PER_PAGE, strict=False)) or [()]
        page = choices["page"] % len(pages)
        lines = [
            f"**Report for your doctor**\n{describe_period(period.first, period.last, day_words)}",
            "\nTick what goes in. For another period, send `/report 180 days` or `/report March to May`.",
        ]
        if facts:
            count = sum(fact.handle in choices["ticked"] for fact in facts)
            lines.append(f"\n**Facts about you** ({count} of {len(facts)} ticked)")
            lines += [f"{number}. {literal(fact.statement)}" for number, fact in pages[page]]
        turns = {"‹ Earlier facts": page - 1, "More facts ›": page + 1}
        rows = (
            *batched((toggle(title, title) for title in choices["tables"]), 2, strict=False),
            *((toggle(f"{n}. {shorten(fact.statement, 32)}", fact.handle),) for n, fact in pages[page]),
            tuple(
                Button(label, "report_page", json.dumps([key, to]), True)
                for label, to in turns.items()
                if 0 <= to < len(pages)
            ),
            (Button("Make the PDF", "report_print", key, True),),
        )
        return Message("\n".join(lines), tuple(filter(None, rows)), Trust.FOREIGN, key=key)


setup = ReportFeature
