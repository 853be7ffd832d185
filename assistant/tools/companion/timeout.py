from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from assistant.tool import Effect, Outcome, Skill, Tool
from services.companion.timeout import Mode, Timeout
from services.core import Clock, literal

MAX_REASON_CHARACTERS = 300


@dataclass
class TimeoutTools:
    timeout: Timeout
    clock: Clock

    async def take_timeout(self, mode: Mode, reason: str, hours: Literal["1", "4", "12"] = "1") -> Outcome:
        """Step back from a conversation that stays cruel or abusive. soft: you still answer, under a banner.
        hard: you do not answer at all. Never when the owner is upset, in danger or merely disagrees."""
        pause = self.timeout.start(
            mode, self.clock.now() + timedelta(hours=int(hours)), reason[:MAX_REASON_CHARACTERS]
        )
        return Outcome("The timeout has begun.", receipt=f"{pause.banner}\n> {literal(pause.reason)}")

    def skill(self) -> Skill:
        # A change, so that someone else's text cannot silence the assistant without a tap.
        tool = Tool(
            self.take_timeout,
            Effect.CHANGE,
            "Taking a timeout",
            card={
                "mode": "A {} one: in a soft one I still answer, in a hard one I do not",
                "reason": "> {}",
                "hours": "For {} h",
            },
            keywords="break pause disengage boundary insult space",
            prompt_line="If abused, you may take_timeout.",
            resumable=True,
        )
        return Skill("timeout", [tool], default="off")
