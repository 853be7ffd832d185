import asyncio
import html
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from assistant.tool import Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import given
from services.core import Trust
from services.factors import report
from services.factors.service import Factors

Value = float | Literal["unknown"]


async def plan_change(
    factor: str,
    action: Literal["correct", "merge", "hide", "show"],
    day: date | None = None,
    value: Value | None = None,
    into: str | None = None,
) -> Plan:
    if action == "correct":
        change: dict[str, Any] = {"day": given(day, "day"), "value": given(value, "value")}
    else:
        change = {"into": given(into, "into")} if action == "merge" else {"hidden": action == "hide"}
    return Plan({"factor": factor} | change, card_trust=Trust.OWNER)


@dataclass
class FactorTools:
    factors: Factors

    async def list_factors(self, factor: str | None = None, day: date | None = None) -> Outcome:
        """List the habits that the statistics use. Given a factor, a day or both, show the words behind
        them."""
        if factor:
            [found] = await asyncio.to_thread(self.factors.find, factor)
            return Outcome(html.unescape(report.on_day([found], day) if day else report.details(found)))
        known = (await asyncio.to_thread(self.factors.all)).values()
        return Outcome(html.unescape(report.recorded_on(known, day) if day else report.overview(known)))

    async def change_factor(
        self,
        factor: str,
        day: date | None = None,
        value: Value = "unknown",
        into: str | None = None,
        hidden: bool = True,
    ) -> Outcome:
        """Change a habit that the statistics use. correct: set its `value` on a `day` to 1 for yes, 0 for no,
        an amount or "unknown". merge: always count it as `into`, which may be new, such as beer as alcohol.
        hide or show: leave it out, or take it back in."""
        if day:
            return await self._correct(factor, day, value)
        return await (self._hide(factor, hidden) if into is None else self._merge(factor, into))

    async def change_back(self, before: str | list[Any] | dict[str, Any]) -> str:
        """Takes the name that was merged, a name and whether it was hidden, or a day's earlier value."""
        if isinstance(before, str):
            self.factors.edits.unmerge(before)
            return f"{report.title(before)} is a factor of its own again."
        if isinstance(before, list):
            self.factors.edits.set_hidden(*before)
            return report.hiding(*before)
        name, day = before["name"], date.fromisoformat(before["day"])
        if "value" in before:
            self.factors.edits.correct(name, day, before["value"])
        else:
            self.factors.edits.uncorrect(name, day)
        return f"{report.title(name)} on {day} is as it was."

    async def _merge(self, factor: str, into: str) -> Outcome:
        name, target = await asyncio.to_thread(self.factors.merge, factor, into)
        return Outcome("Merged.", receipt=report.merged(name, target), undo=name)

    async def _hide(self, factor: str, hidden: bool) -> Outcome:
        [found] = await asyncio.to_thread(self.factors.find, factor)
        self.factors.edits.set_hidden(found.name, hidden)
        return Outcome("Done.", receipt=report.hiding(found.name, hidden), undo=[found.name, found.hidden])

    async def _correct(self, factor: str, day: date, value: Value) -> Outcome:
        [found] = await asyncio.to_thread(self.factors.find, factor)
        earlier, before = self.factors.edits.corrections(), {"name": found.name, "day": str(day)}
        self.factors.correct(found, day, number := None if value == "unknown" else value)
        undo = before | ({"value": earlier[found.name, day]} if (found.name, day) in earlier else {})
        return Outcome("Corrected.", receipt=report.corrected(found, day, number), undo=undo)

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.list_factors,
                Effect.READ,
                "Looking at your habits",
                keywords="habit tracked how often last time quote evidence",
            ),
            Tool(
                self.change_factor,
                Effect.CHANGE,
                "Changing a factor",
                prepare=plan_change,
                card={
                    "factor": "> {}",
                    "day": "On {}",
                    "value": "Set it to {}",
                    "into": "Always count it as {}",
                    "hidden": "Left out of the statistics: {}",
                },
                keywords="habit rename combine same duplicate ignore exclude unhide stop tracking wrong"
                " mistake did not",
                undo=self.change_back,
            ),
        ]
        return Skill("factors", tools)
