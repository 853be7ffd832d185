import asyncio

from bot.command import Tap
from services.vault.vanished import PUT_BACK_ACTION, VanishedEntries


async def put_back(notice: str, *, vanished_entries: VanishedEntries) -> str:
    return await asyncio.to_thread(vanished_entries.put_back, notice)


PUT_BACK = Tap(action=PUT_BACK_ACTION, run=put_back, once=True)
