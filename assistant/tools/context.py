from datetime import date
from typing import Literal

from assistant.tool import Effect, Outcome, Tool
from services.life_context.service import LifeContextService

BUDGET_CHARACTERS = 6_000
WEEK_CHARACTERS = 3_000
UNDATED = ("findings", "memory")

Part = Literal["health", "notes", "calendar", "reminders", "intake", "findings", "memory"]


async def fetch_context(
    date_from: date | None = None,
    date_to: date | None = None,
    include: list[Part] | None = None,
    *,
    life_context: LifeContextService,
) -> Outcome:
    """Read some days of their life, by default the last 7. Last night has today's date."""
    period = life_context.period(date_from, date_to)
    context = await life_context.fetch(period, include or (), UNDATED)
    if include:
        return Outcome(context.as_markdown(BUDGET_CHARACTERS), context.trust)
    budget = WEEK_CHARACTERS if (period.last - period.first).days < 7 else BUDGET_CHARACTERS
    left_out = f"(Left out: {' and '.join(UNDATED)}. Name a part in `include` to get it, or more of it.)"
    return Outcome(f"{context.as_markdown(budget)}\n\n{left_out}", context.trust)


FETCH_CONTEXT = Tool(
    run=fetch_context, effect=Effect.READ, activity="Reading your notes and health data", always_loaded=True
)
