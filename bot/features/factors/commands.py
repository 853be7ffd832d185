"""Seeing factors with the words behind them, and merging, hiding and correcting them."""

import asyncio
import re
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched

from bot.command import Command, Invocation, Tap
from bot.questions import ask_until_valid
from config import Settings
from services.core import Clock, DaywardError, short_hash
from services.core.day_words import Needs, find_pieces
from services.core.days import MAX_CHARACTERS, Look, day_phrase, read_day
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.factors import report
from services.factors.service import Factor, Factors
from services.health.readings import BEDTIME
from services.health.table_numbers import meanings

MAX_BUTTONS = 12
UNKNOWN, AS_RECORDED = "Unknown", "As recorded"
HINT = "`/factors wine` shows one factor, and `/factors 2027-01-15` one day with the words behind it."


def _handle(name: str) -> str:
    """A button has room for 64 bytes, which a name may exceed."""
    return short_hash(name, 12)


async def _by_handle(handle: str, factors: Factors) -> Factor:
    for name, factor in (await asyncio.to_thread(factors.all)).items():
        if _handle(name) == handle:
            return factor
    raise DaywardError("That factor has been merged or is gone. /factors lists the present ones.")


def _split_off_day(text: str) -> tuple[str, str]:
    """A factor may be called "sun" or "friday", so such a word alone is no day here."""
    for word in re.finditer(r"\S+", text[:MAX_CHARACTERS]):
        rest = text[word.start() :]
        is_sure = any(piece.needs is Needs.NOTHING for piece in find_pieces(rest))
        if (is_sure and day_phrase(rest)) or re.fullmatch(r"\d[\d./-]{5,}", rest):
            return text[: word.start()].strip(), rest
    return text, ""


def _card(factor: Factor) -> Message:
    labels = {"correct_factor": "Correct a day", "merge_factor": "Merge or rename"}
    labels |= {"unhide_factor": "Show again"} if factor.hidden else {"hide_factor": "Hide"}
    labels |= {"split_factor": "Undo merges"} if factor.merged else {}
    buttons = (Button(label, action, _handle(factor.name)) for action, label in labels.items())
    return Message(report.details(factor), tuple(batched(buttons, 2, strict=False)))


@dataclass
class FactorCommands:
    factors: Factors
    settings: Settings
    clock: Clock

    async def show(self, call: Invocation) -> Message | str:
        name, when = _split_off_day(call.text)
        if when:
            day = read_day(when, self.clock.today(), Look.BACK)
            if name:
                return report.on_day(await asyncio.to_thread(self.factors.find, name), day)
            return report.recorded_on((await asyncio.to_thread(self.factors.all)).values(), day)
        if call.text:
            return _card(*await asyncio.to_thread(self.factors.find, call.text))
        ranked = report.by_use((await asyncio.to_thread(self.factors.all)).values())
        buttons = (Button(spoken(each.name), "factor", _handle(each.name)) for each in ranked[:MAX_BUTTONS])
        rows = list(batched(buttons, 3, strict=False))
        rows += [(Button("Find habits in older notes", "backfill"),)] if self.settings.llm_model else []
        return Message(report.overview(ranked) + f"\n\n{HINT}" * bool(ranked), tuple(rows))

    async def show_one(self, call: Invocation) -> Message:
        return _card(await _by_handle(call.text, self.factors))

    async def correct(self, call: Invocation) -> str:
        factor = await _by_handle(call.text, self.factors)
        recent = [str(self.clock.today() - timedelta(days=back)) for back in range(3)]
        day = await ask_until_valid(
            call.ask,
            "Which day? Tap or type it.",
            lambda text: read_day(text, self.clock.today(), Look.BACK),
            recent,
        )

        def apply(answer: str) -> str:
            if answer.casefold() == AS_RECORDED.casefold():
                for name in (factor.name, *factor.merged):
                    self.factors.edits.uncorrect(name, day)
                return f"{report.title(factor.name)} on {day} follows your records again."
            values: set[float | None] = {*meanings(answer).values()}
            if answer.casefold() == UNKNOWN.casefold():
                values = {None}
            elif time := factor.name == BEDTIME and re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)", answer):
                values = {int(time[1]) + int(time[2]) / 60}
            if len(values) != 1:
                raise DaywardError("Tap an answer, or write a number such as 2 or 0.5.")
            self.factors.correct(factor, day, value := values.pop())
            return report.corrected(factor, day, value)

        question = f"{report.on_day([factor], day)}\n\nWhat is right? You can also type the value."
        return await ask_until_valid(
            call.ask, question, apply, [*["Yes", "No"] * (not factor.scale), UNKNOWN, AS_RECORDED]
        )

    async def merge(self, call: Invocation) -> str:
        factor = await _by_handle(call.text, self.factors)
        into = await call.ask(
            f"What should {report.title(factor.name)} count as? Type another factor, or a new name."
        )
        return report.merged(*await asyncio.to_thread(self.factors.merge, factor.name, into))

    async def split(self, call: Invocation) -> str:
        factor = await _by_handle(call.text, self.factors)
        for name in factor.merged:
            self.factors.edits.unmerge(name)
        return f"Nothing is merged into {report.title(factor.name)} any more."

    async def hide(self, call: Invocation) -> Message:
        self.factors.edits.set_hidden(name := (await _by_handle(call.text, self.factors)).name, True)
        return Message(report.hiding(name, True), ((Button("Show again", "unhide_factor", call.text),),))

    async def unhide(self, call: Invocation) -> str:
        self.factors.edits.set_hidden(name := (await _by_handle(call.text, self.factors)).name, False)
        return report.hiding(name, False)

    def commands(self) -> list[Command | Tap]:
        return [
            Command("factors", "See, merge and correct your habits", self.show, takes_text=True),
            Tap("factor", self.show_one),
            Tap("correct_factor", self.correct, asks=True),
            Tap("merge_factor", self.merge, asks=True),
            Tap("split_factor", self.split),
            Tap("hide_factor", self.hide),
            Tap("unhide_factor", self.unhide),
        ]
