"""What is known about the owner, as a part of the life context."""

import asyncio
from dataclasses import asdict

from services.core import Period
from services.core.section import ContextSource, Section
from services.memory.store import Memory
from services.memory.wording import outline

_MAX_CHARACTERS = 2_500


def memory_context(memory: Memory) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        """What is true now, and what was still true when the period began."""
        facts = await asyncio.to_thread(memory.facts, for_model=True)
        held = [fact for fact in facts if fact.is_current or fact.until >= str(period.first)]
        return Section(
            data={"facts": [asdict(fact) for fact in held]},
            render=lambda budget: outline(held, min(budget, _MAX_CHARACTERS)),
        )

    return ContextSource(name="memory", title="Facts about the owner", load=load)
