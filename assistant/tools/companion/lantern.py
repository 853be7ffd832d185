"""The companion's lantern: its state of mind, which every prompt shows."""

from dataclasses import dataclass

from assistant.tool import Action, Effect, Outcome, Skill, Tool
from services.companion.lantern import Lantern
from services.core import Trust, literal


@dataclass
class LanternTools:
    lantern: Lantern

    async def set_lantern(
        self,
        mood: str = "",
        mode: str = "",
        focus: str = "",
        note: str = "",
        open_thread: str = "",
        *,
        action: Action,
    ) -> Outcome:
        """Set your lantern, your own present state of mind, which later prompts show you. A few words each.
        With nothing given, it is dimmed."""
        parts = {"mode": mode, "mood": mood, "focus": focus, "note": note, "open thread": open_thread}
        text = "; ".join(f"{name}: {' '.join(part.split())}" for name, part in parts.items() if part.strip())
        self.lantern.set(action.key, text, action.trust)
        aside = " Prompts will not show this, as outside text was read." * (action.trust is Trust.FOREIGN)
        return Outcome(f"Done.{aside}", receipt=f"🏮 {literal(text) or 'Dimmed.'}", undo=action.key)

    async def read_lantern(self) -> Outcome:
        """Read your lantern: your own mood and focus, as you last set them."""
        text, trust = self.lantern.read(foreign_too=True)
        return Outcome(text or "The lantern is not lit.", trust)

    async def take_back(self, key: str) -> str:
        self.lantern.take_back(key)
        return "The lantern is as it was."

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.set_lantern,
                Effect.ADD,
                "Setting my lantern",
                keywords="light feeling companion dim clear off reset",
                prompt_line="You have a journal and a lantern (your mood) of your own.",
                undo=self.take_back,
                resumable=True,
            ),
            Tool(self.read_lantern, Effect.READ, "Reading my lantern", keywords="feeling"),
        ]
        return Skill("lantern", tools)
