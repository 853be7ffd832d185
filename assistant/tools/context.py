from datetime import date
from typing import Literal

from assistant.tool import Effect, Outcome, Tool
from services.life_context.service import LifeContextService

BUDGET_CHARACTERS = 6_000

Part = Literal["health", "notes", "calendar", "reminders", "intake", "findings", "memory"]


async def fetch_context(
    date_from: date | None = None,
    date_to: date | None = None,
    include: list[Part] | None = None,
    *,
    life_context: LifeContextService,
) -> Outcome:
    """Read some days of their life, by default the last 7. Last night has today's date."""
    context = await life_context.fetch(life_context.period(date_from, date_to), include or ())
    return Outcome(context.as_markdown(BUDGET_CHARACTERS), context.trust)


FETCH_CONTEXT = Tool(
    run=fetch_context, effect=Effect.READ, activity="Reading your notes and health data", always_loaded=True
)
