import asyncio

from telegram import Bot

from bot.telegram import drafts
from bot.telegram.drafts import StreamedDrafts


async def test_frames_keep_their_distance_also_across_turns(telegram, monkeypatch):
    assert 30 / drafts.FRAME_SECONDS < 40
    monkeypatch.setattr(drafts, "FRAME_SECONDS", 0.25)
    monkeypatch.setattr(drafts, "FIRST_FRAME_SECONDS", 0)
    preview = StreamedDrafts(Bot(telegram.token, base_url=f"{telegram.url}/bot"), telegram.owner_id)
    loop = asyncio.get_running_loop()
    started = loop.time()
    for word in range(100):
        preview.show(None if word % 5 == 4 else "word " * (word % 5))
        await asyncio.sleep(0.01)
    preview.show(None)
    frames = [call for call in telegram.calls if call.method in ("sendMessageDraft", "sendChatAction")]
    assert 0 < len(frames) <= (loop.time() - started) / 0.25 + 1
