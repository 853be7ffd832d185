from dataclasses import dataclass

from assistant.tool import Effect, Outcome, Skill, Tool
from services.core import DaywardError
from services.core.history import History


@dataclass
class StubTools:
    history: History

    async def open_stub(self, ref: int) -> Outcome:
        """Read the earlier messages that a [Stub] stands for. Use it only when the owner refers to them."""
        exchange = self.history.exchange(ref) if 0 < ref < 2**63 else None
        if not exchange:
            raise DaywardError(f"There is no ref {ref}.")
        lines = [
            f"{item.get('role', 'tool')}: {text}"
            for item in exchange.items
            if (text := item.get("content") or item.get("output"))
        ]
        return Outcome("\n\n".join(lines), exchange.trust, paths=exchange.paths)

    def skill(self) -> Skill:
        tool = Tool(self.open_stub, Effect.READ, "Rereading an earlier message", keywords="briefing history")
        return Skill("stubs", [tool], default="always")
