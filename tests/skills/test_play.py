import io

import pytest
from PIL import Image, ImageColor

from services.core import DaywardError, Trust
from services.garden.plants import SPECIES
from services.paint import canvas
from tests.support.fake_model import Reply
from tests.support.in_process import shown


@pytest.fixture(autouse=True)
def playful(switch):
    switch(garden="on", paint="on")


def colours(file):
    return {colour for _, colour in Image.open(io.BytesIO(file.data)).getcolors(100_000)}


def test_plants_grow_faster_with_care_or_company_and_wilt_without(owner):
    garden = owner.app.garden
    for number, topic in enumerate(("work", "travel", "health", "people", "people")):
        garden.plant(f"Memory {number}", topic, Trust.OWNER)
    for _ in range(5):
        owner.time.advance(days=1)
        garden.tend([garden.get(2), garden.get(2), garden.get(3)], "watered")
        garden.tend([garden.get(3)], "recalled")
    assert [plant.growth for plant in garden.plants()] == [5, 10, 12, 7.5, 7.5]
    owner.time.advance(days=2)
    assert [plant.emoji for plant in garden.plants()] == ["🌿", "🌺", "🌼", "🌹", "🌹"]
    owner.time.advance(days=1)
    assert [plant.wilted for plant in garden.plants()] == [True, False, False, True, True]
    owner.time.advance(days=400)
    garden.tend(garden.plants(), "watered")
    assert [plant.emoji for plant in garden.plants()] == ["🌿", "🌺", "🌼", "🌹", "🌹"]


async def test_a_memory_is_planted_once_shown_pruned_and_put_back(owner, use):
    plant = ("tend_garden", {"action": "plant", "memory": "Our *first* [walk](x)", "topic": "people"})
    await use(plant)
    await use(plant)
    owner.time.advance(days=30)
    [wilted] = await owner.command("/garden")
    assert shown(wilted) == "🥀 No. 1, rose, wilted: Our *first* [walk](x)"
    await owner.tap(wilted, "Water all")
    owner.time.advance(days=1)
    [bloom] = await owner.command("/garden")
    assert ImageColor.getrgb(SPECIES["people"].colour) in colours(bloom.file) and "in bloom" in bloom.text
    assert "planted 2027-01-15" in shown((await owner.command("/garden 1"))[0])
    assert "no plant No. 2" in shown((await owner.command("/garden 2"))[0])
    _, [receipt] = await use(("prune_plant", {"plant": 1}))
    assert "Nothing is planted" in shown((await owner.command("/garden"))[0])
    await owner.tap(receipt, "Undo")
    assert [plant.stage for plant in owner.app.garden.plants()] == ["in bloom"]


def test_a_full_garden_says_so(owner):
    for number in range(96):
        owner.app.garden.plant(f"Memory {number}", "work", Trust.OWNER)
    with pytest.raises(DaywardError, match="full"):
        owner.app.garden.plant("One more", "work", Trust.OWNER)


async def test_a_painting_takes_many_rounds_survives_a_restart_and_is_sent_once(owner, model, use):
    strokes = [("paint", {"colour": "red", "rows": [n], "columns": [n]}) for n in range(1, 15)]
    model.script(*(Reply(calls=[call]) for call in [("paint", {"background": "sky"}), *strokes]))
    assert [message.text for message in await owner.say("Paint.")] == ["Hello."]
    owner.restart()
    (*_, grid, _), [sent] = await use(
        ("paint", {"lines": ["Gray * 15, yellow"], "first_row": 15}),
        ("paint", {"colour": "green", "rows": [16]}),
        ("view_painting", {}),
        ("finish_painting", {"title": "../A *kite*"}),
    )
    assert grid.splitlines()[1::13] == ["🩵🟥" + "🩵" * 14, "🩶" * 15 + "🟨"]
    picture = Image.open(io.BytesIO(sent.file.data))
    assert picture.size == (768, 768) and len(colours(sent.file)) == 5 and shown(sent) == "🎨 ../A *kite*"
    assert picture.getpixel((767, 14 * 48)) == ImageColor.getrgb(canvas.PALETTE["yellow"][1])
    [kept] = (owner.app.settings.dayward_home / "paintings").iterdir()
    assert kept.name.startswith("2027-01-15-A-kite") and kept.read_bytes() == sent.file.data


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (("paint", {"lines": ["red*16", "red*15"]}), "Row 2 has 15 cells"),
        (("paint", {"lines": ["mauve*16"]}), "use only red"),
        (("paint", {"lines": ["red*16"] * 17}), "1 to 16"),
        (("paint", {"colour": "red", "rows": [1, 0]}), "1 to 16"),
    ],
)
async def test_a_wrong_stroke_paints_nothing(owner, use, call, advice):
    assert advice in (await use(call))[0][0]
    assert canvas.current(owner.app.db) == [["white"] * 16] * 16
