import json
import random

import pytest
from PIL import Image

from services.documents.reading import MAX_SIDE_PIXELS
from tests.media.samples import opened, picture
from tests.support.fake_model import Reply


def colours(request):
    return [max(range(3), key=opened(each).getpixel((0, 0)).__getitem__) for each in request.pictures]


@pytest.mark.parametrize("provider", ["own server", "openai", "anthropic", "gemini", "openrouter"])
async def test_an_album_is_one_turn_with_all_its_pictures(phone, telegram, model, provider):
    if provider != "own server":
        address = model.origin if provider == "anthropic" else model.url
        keys = {
            f"{provider.upper()}_API_KEY": "key-for-the-stand-in",
            f"{provider.upper()}_BASE_URL": address,
        }
        phone.restart(LLM_MODEL=f"{provider}/sees", LLM_BASE_URL="", **keys)
    telegram.send_media("photo", picture("red"), media_group_id="9", caption="Which is best?")
    for colour in ("lime", "blue"):
        telegram.send_media("photo", picture(colour), media_group_id="9")
    await phone.route()
    await phone.open_next()
    phone.time.advance(seconds=10)
    assert not await phone.app.conversation.answer_next()
    assert [message.text for message in await phone.settle()] == ["Hello."]
    [request] = model.requests
    assert colours(request) == [0, 1, 2]
    assert "with picture 1; with picture 2; with picture 3]\nWhich is best?" in request.last_user_text


async def test_only_a_turn_with_pictures_goes_to_the_vision_model(phone, telegram, model):
    phone.restart(LLM_VISION_MODEL="sees")
    telegram.send_media("photo", picture("blue"))
    await phone.settle()
    model.script(Reply(calls=[("look_at_picture", {"ref": 1, "question": "Colour?"})]), Reply("Blue."))
    await phone.write("What colour was it?")
    seen = [(request.model, colours(request)) for request in model.requests]
    assert seen == [("sees", [2]), ("stand-in", []), ("sees", [2]), ("stand-in", [])]
    assert "Blue." in model.requests[-1].tool_results[0]


async def test_a_model_gets_a_small_upright_copy_and_the_database_gets_none(phone, model, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Camera maker"
    noise = Image.frombytes("L", (3200, 1600), random.Random(1).randbytes(3200 * 1600))
    noise.save(path := tmp_path / "large.jpg", exif=exif)
    model.respond = lambda request: Reply("Noise.", usage=False)
    await phone.upload("IMG_1.JPG", path.read_bytes())
    [sent] = model.requests[-1].pictures
    assert opened(sent).size == (MAX_SIDE_PIXELS // 2, MAX_SIDE_PIXELS) and b"Camera maker" not in sent
    assert len(sent) > 200_000
    for table in ("history", "inbox", "events"):
        assert len(str([tuple(row) for row in phone.app.db.all(f"SELECT * FROM {table}")])) < 3_000
    assert phone.app.usage.since(phone.app.clock.today())[0].tokens < 3_000


async def test_a_clear_ground_turns_white(phone, model):
    await phone.upload("logo.png", picture((0, 0, 0, 0), kind="PNG", mode="RGBA"))
    assert opened(model.requests[-1].pictures[0]).getpixel((0, 0)) == (255, 255, 255)


async def test_without_an_answer_a_photo_and_its_caption_go_into_the_vault(phone, telegram, model):
    (phone.vault / ".obsidian").mkdir()
    (phone.vault / ".obsidian" / "app.json").write_text(json.dumps({"attachmentFolderPath": "Media"}))
    model.respond = lambda request: (
        Reply("No images here", status=400) if request.pictures else Reply("Hello.")
    )
    telegram.send_media("photo", picture(), caption="Our new door.")
    receipt, *_, verdict = await phone.settle()
    assert "LLM_VISION_MODEL" in verdict.text
    assert (phone.vault / "Media" / "2027-01-15 picture 1.jpg").read_bytes() == picture()
    assert "\n![[2027-01-15 picture 1.jpg]]" in phone.note() and "\nOur new door." in phone.note()
    assert "%%foreign%%" not in phone.note()

    await phone.write("/retry")
    assert phone.note().count("![[") == phone.note().count("door") == 1
    assert [message.text for message in await phone.write("hi")] == ["Hello."]
    await phone.press(receipt, "Undo")
    assert not list((phone.vault / "Media").iterdir()) and "![[" not in phone.note()


def test_the_real_bot_with_no_model_files_an_album(installation, telegram):
    installation.settings |= {"LLM_MODEL": "", "LLM_BASE_URL": ""}
    for colour in ("red", "blue"):
        telegram.send_media("photo", picture(colour), media_group_id="9")
    installation.start()
    telegram.wait_for("saved as a note", timeout=90)
    assert installation.notes().count("![[") == len(list(installation.vault.rglob("*.jpg"))) == 2
