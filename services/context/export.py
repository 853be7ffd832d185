"""The life context as a file, to keep or to hand to another model."""

import asyncio
import json
import sys
from collections.abc import Collection
from typing import Literal

from config import Settings
from services.core import Period, literal
from services.core.life_context import LifeContext, LifeContextService
from services.core.outbox import File, Message

Preset = Literal["all", "daily", "notes", "insights"]

PRESETS: dict[str, tuple[str, ...]] = {
    "all": (),
    "daily": ("health", "intake", "notes"),
    "notes": ("notes",),
    "insights": ("findings", "health"),
}


async def export_context(
    life_context: LifeContextService,
    settings: Settings,
    period: Period,
    sources: Collection[str],
    as_json: bool,
) -> Message:
    """Whole, however long. Private folders and the settings' secrets stay out."""
    context = await life_context.fetch(period, sources, open_foreign=True)
    text = await asyncio.to_thread(lambda: settings.redact(_text(context, as_json)))
    name = f"context_{period.first}_{period.last}.{'json' if as_json else 'md'}"
    lines = [f"📦 {', '.join(source.title for source in context.sections)}: {period.first} to {period.last}."]
    for source, section in context.sections.items():
        if cause := section.unavailable or section.stale:
            lines.append(f"⚠️ {source.title}: {literal(cause)}")
    return Message("\n".join(lines), file=File(name, text.encode(errors="replace")))


def _text(context: LifeContext, as_json: bool) -> str:
    if as_json:
        return json.dumps(context.as_json(), ensure_ascii=False, indent=1)
    return context.as_markdown(sys.maxsize)
