import io

import pytest
from PIL import Image, ImageColor

from services.paint import canvas
from tests.support.fake_model import Reply
from tests.support.in_process import shown


@pytest.fixture(autouse=True)
def switched_on(switch):
    switch(paint="on")


def colours(file):
    return {colour for _, colour in Image.open(io.BytesIO(file.data)).getcolors(100_000)}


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
