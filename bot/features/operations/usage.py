from dataclasses import dataclass
from datetime import timedelta

from bot.command import Command, Invocation, Tap
from services.core import Clock, counted
from services.core.usage import TokenUsage, Usage


def _block(title: str, spending: list[TokenUsage]) -> str:
    lines = [f"**{title}: {sum(spent.tokens for spent in spending):,} tokens**"]
    for spent in spending:
        cached = f" ({spent.cached_tokens:,} cached)" if spent.cached_tokens else ""
        calls = counted(spent.calls, "call", grouped=True)
        lines.append(
            f"- {spent.purpose}: {spent.input_tokens:,} in{cached}, {spent.output_tokens:,} out, {calls}"
        )
    return "\n".join(lines)


@dataclass
class UsageCommands:
    usage: Usage
    clock: Clock

    def show_usage(self, _: Invocation) -> str:
        today = self.clock.today()
        limit = (
            f"The daily limit is {self.usage.daily_limit:,}."
            if self.usage.daily_limit
            else "There is no daily limit."
        )
        month = self.usage.since(today - timedelta(days=29))
        return "\n\n".join([_block("Today", self.usage.since(today)), _block("Last 30 days", month), limit])

    def commands(self) -> list[Command | Tap]:
        return [Command("usage", "Tokens used, by purpose", self.show_usage)]
