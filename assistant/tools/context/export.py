from dataclasses import dataclass
from datetime import date

from assistant.tool import Effect, Outcome, Skill, Tool
from config import Settings
from services.context import export as context_export
from services.core.life_context import LifeContextService


@dataclass
class ExportTools:
    life_context: LifeContextService
    settings: Settings

    async def export_context(
        self,
        preset: context_export.Preset = "all",
        date_from: date | None = None,
        date_to: date | None = None,
        as_json: bool = False,
    ) -> Outcome:
        """Send the owner their notes, health and logs as a Markdown or JSON file; by default the last 7
        days."""
        period, sources = self.life_context.period(date_from, date_to), context_export.PRESETS[preset]
        message = await context_export.export_context(
            self.life_context, self.settings, period, sources, as_json
        )
        return Outcome(f"The file has been sent. {message.text}", file=message.file)

    def skill(self) -> Skill:
        tool = Tool(
            self.export_context, Effect.READ, "Exporting your data", keywords="download save dump document"
        )
        return Skill("export_context", [tool])
