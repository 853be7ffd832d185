"""What makes a prompt the companion's: its persona, pinned identity, lantern and skills."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assistant.skills import Skills
from assistant.turn import Profile
from config import Settings
from services.companion.journal import CompanionJournal
from services.companion.lantern import Lantern
from services.companion.persona import Personas
from services.companion.timeout import Timeout
from services.core import DaywardError

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class Companion:
    settings: Settings
    personas: Personas
    skills: Skills
    journal: CompanionJournal
    lantern: Lantern
    timeout: Timeout

    async def dress(self, profile: Profile, known: Sequence[str] = ()) -> Profile:
        """The profile with all that seldom changes, which belongs at the start, where it is cached."""
        lines = self.skills.prompt_lines() if profile.tools is None else []
        return replace(
            profile,
            opening=self.settings.redact(self.personas.current().introduction),
            closing=self.settings.redact("\n".join([*lines, *await self._pinned(), *known])),
            round_cap=self.skills.round_cap,
        )

    def state(self) -> list[str]:
        """What changes from turn to turn, for the prompt's end."""
        lantern = self.lantern.read()[0] if self.skills.is_on("lantern") else ""
        timeout = "You are in a timeout: be brief, but help if it matters." if self.timeout.current() else ""
        return [f"[{line}]" for line in (lantern, timeout) if line]

    async def _pinned(self) -> list[str]:
        if not self.skills.is_on("journal"):
            return []
        try:
            return await asyncio.wait_for(asyncio.to_thread(self.journal.pinned), PATIENCE_SECONDS)
        except (DaywardError, TimeoutError) as error:
            log.warning("The pinned journal is left out: %s", str(error) or "too slow")
            return []
