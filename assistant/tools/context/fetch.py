from dataclasses import dataclass
from datetime import date
from typing import Literal

from assistant.tool import Effect, Outcome, Skill, Tool
from services.core import Trust
from services.core.life_context import LifeContextService

BUDGET_CHARACTERS = 6_000
WEEK_CHARACTERS = 3_000
UNDATED = ("findings", "memory")
PLANS = {"calendar", "reminders"}
MAX_SHOWN_DAYS = 31
SHOWN = "(The owner has just been sent this with every title. Do not list it again or open it.)"
NOT_SHOWN = (
    "(Including only calendar or reminders sends the owner the hidden titles. Set open_foreign only if you"
    " must read them yourself.)"
)

Part = Literal["health", "notes", "calendar", "reminders", "intake", "findings", "memory"]


@dataclass
class ContextTools:
    life_context: LifeContextService

    async def fetch_context(
        self,
        date_from: date | None = None,
        date_to: date | None = None,
        include: list[Part] | None = None,
        open_foreign: bool = False,
    ) -> Outcome:
        """Read some days of their life, by default the last 7. Last night has today's date."""
        period = self.life_context.period(date_from, date_to)
        context = await self.life_context.fetch(period, include or (), UNDATED, open_foreign=open_foreign)
        days = (period.last - period.first).days
        parts = [context.as_markdown(BUDGET_CHARACTERS if include or days >= 7 else WEEK_CHARACTERS)]
        stubbed = [section.for_owner for section in context.sections.values() if section.for_owner]
        about_plans = bool(include) and set(include or ()) <= PLANS and days <= MAX_SHOWN_DAYS
        shown = "\n\n".join(in_full() for in_full in stubbed if about_plans)
        if stubbed:
            parts.append(SHOWN if shown else NOT_SHOWN)
        if not include:
            parts.append(
                f"(Left out: {' and '.join(UNDATED)}. Name a part in `include` to get it, or more of it.)"
            )
        return Outcome(
            "\n\n".join(parts), context.trust, shown or None, receipt_trust=Trust.FOREIGN, paths=context.paths
        )

    def skill(self) -> Skill:
        tool = Tool(self.fetch_context, Effect.READ, "Reading your notes and health data", always_loaded=True)
        return Skill("context", [tool])
