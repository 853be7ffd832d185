import asyncio

from bot.features import query
from tests.support.fake_model import Reply


async def test_after_a_start_a_slow_history_is_described_as_last_time_unless_privacy_changed(
    owner, model, monkeypatch
):
    async def never():
        await asyncio.Future()

    async def is_told_of_mood(**settings):
        monkeypatch.setattr(owner.restart(**settings).life_context, "outline", never)
        model.script(Reply("Hello."))
        await owner.say("hi")
        return "mood" in str(model.requests[-1].messages).partition("Tables for query_life")[2]

    (owner.vault / f"{owner.app.clock.today()}.md").write_text("---\nmood: 4\n---\n")
    model.script(Reply("Hello."))
    await owner.say("hi")
    monkeypatch.setattr(query, "OUTLINE_SECONDS", 0.01)
    assert await is_told_of_mood()
    assert not await is_told_of_mood(PRIVATE_FOLDERS="Diary")
