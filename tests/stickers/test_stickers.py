import pytest

from bot.terminal import Terminal
from services.core.outbox import File, Message
from tests.media.samples import picture
from tests.support.app import App
from tests.support.fake_model import Reply

PACK = """\
pack: cherry
title: Cherry the Bear
stickers:
  - file_id: {0}
    keywords: happy, smiling
    description: Cherry with rosy cheeks
  - file_id: {1}
    keywords: [tired, sleepy]
"""


@pytest.fixture
def published(telegram):
    return telegram.publish_stickers("bears", "😀😭😴👍", picture(kind="WEBP"))


def write_pack(phone, text, name="cherry.yaml"):
    phone.switch(stickers=True)
    phone.app.stickers.folder.mkdir(exist_ok=True)
    (phone.app.stickers.folder / name).write_text(text)


async def chosen(phone, model, mood):
    model.script(Reply(calls=[("send_sticker", {"mood": mood})]), Reply("There."))
    *stickers, _ = await phone.write("A sticker, please")
    return [sticker.params["sticker"] for sticker in stickers]


async def test_until_a_persona_turns_them_on_a_sticker_is_just_its_emoji(phone, model, telegram, published):
    telegram.send_sticker(published[1])
    assert [message.text for message in await phone.settle()] == ["Hello."]
    assert "]\n😭" in model.requests[-1].last_user_text
    assert "Stickers are off" in (await phone.write("/stickers bears"))[0].text
    assert "send_sticker" not in phone.app.gate.available()


async def test_a_forwarded_pack_is_added_previewed_matched_and_removed(phone, model, telegram, published):
    phone.switch(stickers=True)
    telegram.send_sticker(published[0])
    [offer] = await phone.settle()
    [added] = await phone.press(offer, "Add the pack")
    assert added.text == "Added Bears: 4 stickers."
    ids = [sticker["file_id"] for sticker in published]
    assert [message.params["sticker"] for message in await phone.press(added, "Preview")] == ids[:3]
    for mood, wanted in {"happy": 0, "so sad": 1, "😢": 1, "good night": 2, "👍🏽": 3}.items():
        assert await chosen(phone, model, mood) == [ids[wanted]]
    assert await chosen(phone, model, "spreadsheet") == []
    assert "sticker" not in {hit.kind for hit in await phone.app.index.find("happy cheerful")}

    model.script(Reply(calls=[("preview_sticker", {"mood": "sad"})]), Reply("A red square."))
    assert [message.method for message in await phone.write("Which one?")] == ["sendMessage"]
    assert len(model.requests[-2].pictures) == 1 and "A red square." in model.requests[-1].tool_results[0]

    assert "already" in (await phone.write("/stickers https://t.me/addstickers/Bears"))[0].text
    assert "no sticker pack" in (await phone.write("/stickers wolves"))[0].text
    await phone.press(added, "Remove")
    assert await chosen(phone, model, "happy") == []


async def test_an_edit_to_a_pack_applies_at_once_and_a_broken_one_is_named(phone, model, published):
    ids = [sticker["file_id"] for sticker in published]
    write_pack(phone, PACK.format(*ids))
    write_pack(phone, "stickers:\n  - keywords: sad\n", "broken.yml")
    assert await chosen(phone, model, "sleepy") == [ids[1]]
    write_pack(phone, PACK.format(*ids[2:]))
    assert await chosen(phone, model, "sleepy") == [ids[3]]
    [listing] = await phone.write("/stickers")
    assert "Cherry the Bear: 2 stickers" in listing.text
    assert "broken.yml, line 2: `file_id` is missing" in listing.text


async def test_the_terminal_names_a_sticker(phone, model, capsys):
    write_pack(phone, PACK.format("a", "b"))
    model.script(Reply(calls=[("send_sticker", {"mood": "happy"})]), Reply(""))
    await Terminal(App(phone.app.settings, "terminal")).hear("hi")
    assert capsys.readouterr().out.strip() == "(A sticker: happy)"


async def test_a_sticker_that_an_earlier_release_queued_is_sent(phone, published):
    file_id = published[0]["file_id"]
    phone.app.outbox.put(Message("😀", file=File("a.sticker", file_id.encode())))
    assert [message.params["sticker"] for message in await phone.settle()] == [file_id]


async def test_a_mood_in_other_words_waits_for_the_cold_model(phone, model, published):
    ids = [sticker["file_id"] for sticker in published]
    await phone.restart(EMBEDDING_MODEL=None).index.model.files.prepare()
    write_pack(phone, PACK.format(*ids))
    assert await chosen(phone, model, "joyful") == [ids[0]]
