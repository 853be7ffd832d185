"""What the companion adds to a prompt: its pinned identity, its lantern and a timeout."""

import asyncio
import logging
from dataclasses import dataclass

from assistant.prompting import Prompter, PromptLines
from assistant.turn import Turn
from services.companion.journal import CompanionJournal
from services.companion.lantern import Lantern
from services.companion.timeout import Timeout
from services.core import DaywardError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 1


@dataclass(frozen=True)
class Companion:
    prompter: Prompter
    journal: CompanionJournal
    lantern: Lantern
    timeout: Timeout

    async def prompt_lines(self, turn: Turn, message: str) -> PromptLines:
        return PromptLines(await self.pinned(), self.state())

    def state(self) -> list[str]:
        """What changes from turn to turn, for the prompt's end."""
        lantern = self.lantern.read()[0] if self.prompter.skills.is_on("lantern") else ""
        timeout = "You are in a timeout: be brief, but help if it matters." if self.timeout.current() else ""
        return [f"[{line}]" for line in (lantern, timeout) if line]

    async def pinned(self) -> list[str]:
        if not self.prompter.skills.is_on("journal"):
            return []
        try:
            return await asyncio.wait_for(asyncio.to_thread(self.journal.pinned), TIMEOUT_SECONDS)
        except (DaywardError, TimeoutError) as error:
            log.warning("The pinned journal is left out: %s", str(error) or "too slow")
            return []
