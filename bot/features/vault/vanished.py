import asyncio
from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from services.vault.vanished import PUT_BACK_ACTION, VanishedEntries


@dataclass
class VanishedEntryCommands:
    vanished_entries: VanishedEntries

    async def put_back(self, call: Invocation) -> str:
        return await asyncio.to_thread(self.vanished_entries.put_back, call.text)

    def commands(self) -> list[Command | Tap]:
        return [Tap(PUT_BACK_ACTION, self.put_back, once=True)]
