"""What a model reads of the made-up year."""

import json
from datetime import timedelta

import pytest

from assistant.turn import Turn
from bot.cli.demo import made_up_app


@pytest.fixture
def fetch(tmp_path, driven_time):
    app = made_up_app(str(tmp_path), False, driven_time)

    async def fetch(first, last=0, **more):
        days = (str(app.clock.today() - timedelta(days=ago)) for ago in (first, last))
        arguments = dict(zip(("date_from", "date_to"), days, strict=True)) | more
        turn = Turn("asked", app.clock.now(), by_owner=True)
        return (await app.channel.gate.call(turn, "fetch_context", json.dumps(arguments))).text

    return fetch


async def test_last_night_is_named_and_the_same_in_every_range_that_reaches_it(fetch):
    texts = [await fetch(*days, include=["health"]) for days in ((0, 0), (1, 1), (6, 0), (300, 0))]
    [line] = {line for text in texts for line in text.splitlines() if line.startswith("Last night")}
    assert line.startswith("Last night (2027-01-15): Sleep ") and all(line in text for text in texts)
    assert len(texts[0]) < 600 and "Last night" not in await fetch(9, 3)


async def test_a_long_range_is_bounded_and_says_what_it_left_out(fetch):
    week, year = await fetch(6), await fetch(364)
    assert len(week) < 3_200 and "Left out: findings and memory" in week
    assert len(year) < 6_500 and "Left out for length" in year and "Too long to list each day" in year
