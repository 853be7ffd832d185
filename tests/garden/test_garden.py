import pytest
from PIL import ImageColor

from services.core import DaywardError, Trust
from services.garden.plants import SPECIES
from tests.skills.test_paint import colours
from tests.support.in_process import shown


@pytest.fixture(autouse=True)
def switched_on(switch):
    switch(garden="on")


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
