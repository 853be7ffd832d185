import asyncio
import html
from datetime import date
from typing import Any, Literal

from assistant.tool import Effect, Outcome, Tool
from services.factors import report
from services.factors.service import Factors


async def list_factors(factor: str | None = None, day: date | None = None, *, factors: Factors) -> Outcome:
    """List the habits that the statistics use. Given a factor, a day or both, show the words behind them."""
    if factor:
        [found] = await asyncio.to_thread(factors.find, factor)
        return Outcome(html.unescape(report.on_day([found], day) if day else report.details(found)))
    known = (await asyncio.to_thread(factors.all)).values()
    return Outcome(html.unescape(report.recorded_on(known, day) if day else report.overview(known)))


async def merge_factors(factor: str, into: str, *, factors: Factors) -> Outcome:
    """Count one factor as another from now on and in the past, such as beer as alcohol. `into` may be new."""
    name, target = await asyncio.to_thread(factors.merge, factor, into)
    return Outcome("Merged.", receipt=report.merged(name, target), undo=name)


async def unmerge(name: str, *, factors: Factors) -> str:
    factors.edits.unmerge(name)
    return f"{report.title(name)} is a factor of its own again."


async def hide_factor(factor: str, hidden: bool = True, *, factors: Factors) -> Outcome:
    """Leave a factor out of the statistics or, with hidden=false, take it back in."""
    [found] = await asyncio.to_thread(factors.find, factor)
    factors.edits.set_hidden(found.name, hidden)
    return Outcome("Done.", receipt=report.hiding(found.name, hidden), undo=[found.name, found.hidden])


async def restore_hiding(before: tuple[str, bool], *, factors: Factors) -> str:
    factors.edits.set_hidden(*before)
    return report.hiding(*before)


async def correct_factor(
    factor: str, day: date, value: float | Literal["unknown"], *, factors: Factors
) -> Outcome:
    """Set a factor's value on one day: 1 for yes, 0 for no, an amount, or "unknown"."""
    [found] = await asyncio.to_thread(factors.find, factor)
    earlier, before = factors.edits.corrections(), {"name": found.name, "day": str(day)}
    factors.correct(found, day, number := None if value == "unknown" else value)
    undo = before | ({"value": earlier[found.name, day]} if (found.name, day) in earlier else {})
    return Outcome("Corrected.", receipt=report.corrected(found, day, number), undo=undo)


async def restore_day(before: dict[str, Any], *, factors: Factors) -> str:
    name, day = before["name"], date.fromisoformat(before["day"])
    if "value" in before:
        factors.edits.correct(name, day, before["value"])
    else:
        factors.edits.uncorrect(name, day)
    return f"{report.title(name)} on {day} is as it was."


LIST_FACTORS = Tool(
    run=list_factors,
    effect=Effect.READ,
    activity="Looking at your habits",
    keywords="habit tracked how often last time quote evidence",
)
MERGE_FACTORS = Tool(
    run=merge_factors,
    effect=Effect.CHANGE,
    activity="Merging two factors",
    keywords="habit rename combine join same duplicate",
    undo=unmerge,
)
HIDE_FACTOR = Tool(
    run=hide_factor,
    effect=Effect.CHANGE,
    activity="Hiding or showing a factor",
    keywords="habit ignore exclude unhide stop tracking",
    undo=restore_hiding,
)
CORRECT_FACTOR = Tool(
    run=correct_factor,
    effect=Effect.CHANGE,
    activity="Correcting a factor",
    keywords="habit wrong fix mistake did not",
    undo=restore_day,
)
