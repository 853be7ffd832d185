"""Reading the life context, and sending it as a file."""

from datetime import date
from typing import Literal

from assistant.tool import Effect, Outcome, Skill, Tool
from config import Settings
from services.context import export as context_export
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


def sources_of(include: list[Part] | None) -> list[str]:
    return [*(include or ()), *["tasks"] * ("reminders" in (include or ()))]


def context_skill(life_context: LifeContextService) -> Skill:
    async def fetch_context(
        date_from: date | None = None,
        date_to: date | None = None,
        include: list[Part] | None = None,
        open_foreign: bool = False,
    ) -> Outcome:
        """Last 7 days by default. Last night has today's date."""
        period = life_context.period(date_from, date_to)
        context = await life_context.fetch(period, sources_of(include), UNDATED, open_foreign=open_foreign)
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

    tool = Tool(fetch_context, Effect.READ, "Reading your notes and health data", always_loaded=True)
    return Skill("context", [tool])


def export_skill(life_context: LifeContextService, settings: Settings) -> Skill:
    async def export_context(
        preset: context_export.Preset = "all",
        date_from: date | None = None,
        date_to: date | None = None,
        as_json: bool = False,
    ) -> Outcome:
        """Send the owner their notes, health and logs as a Markdown or JSON file; by default the last 7
        days."""
        period, sources = life_context.period(date_from, date_to), context_export.PRESETS[preset]
        message = await context_export.export_context(life_context, settings, period, sources, as_json)
        return Outcome(f"The file has been sent. {message.text}", file=message.file)

    tool = Tool(export_context, Effect.READ, "Exporting your data", keywords="download save dump document")
    return Skill("export_context", [tool])
