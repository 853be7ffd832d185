from datetime import date

from assistant.tool import Effect, Outcome, Tool
from services.life_context.service import LifeContextService

BUDGET_CHARACTERS = 12_000


async def fetch_context(
    date_from: date | None = None,
    date_to: date | None = None,
    include: list[str] | None = None,
    *,
    life_context: LifeContextService,
) -> Outcome:
    """Read the owner's days, both ends included; by default the last 7. A night carries the date of waking.
    `include` narrows it: health, notes, calendar, reminders, intake, findings, memory."""
    context = await life_context.fetch(life_context.period(date_from, date_to), include or ())
    return Outcome(context.as_markdown(BUDGET_CHARACTERS), context.trust)


FETCH_CONTEXT = Tool(
    run=fetch_context, effect=Effect.READ, activity="Reading your notes and health data", always_loaded=True
)
