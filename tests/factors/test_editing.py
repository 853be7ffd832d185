from datetime import UTC, datetime, timedelta

from services.health.readings import Activity, Readings
from tests.factors.conftest import by_chat, columns, jan, write
from tests.support.in_process import shown


async def test_the_list_leads_to_the_words_behind_each_day(drinker):
    [overview] = await drinker.command("/factors")
    assert "wine: 2 of 5 known days" in shown(overview)
    [card] = await drinker.tap(overview, "wine")
    assert "Sun 2027-01-10: yes · A glass with dinner #wine" in shown(card)
    [silent] = await drinker.command("/factors Wine 2027-01-11")
    assert "wine: no, as you were tracking it" in shown(silent)
    [typo] = await drinker.command("/factors wime")
    assert "Did you mean wine?" in shown(typo)


async def test_merging_splitting_and_hiding(drinker):
    before = columns(drinker)
    for name, into in (("beer", "Alcohol"), ("wine", "beer")):
        [card] = await drinker.command(f"/factors {name}")
        await drinker.tap(card, "Merge or rename")
        await drinker.reply(into)
    assert columns(drinker) == {"alcohol": {10: 1, 11: 0, 12: 1, 13: 0, 14: 1}}

    [card] = await drinker.command("/factors wine")
    await drinker.tap(card, "Merge or rename")
    [circular] = await drinker.reply("beer")
    assert "Give another name" in shown(circular)
    [hidden] = await drinker.tap(card, "Hide")
    assert columns(drinker) == {}
    await drinker.tap(hidden, "Show again")
    await drinker.tap(card, "Undo merges")
    assert columns(drinker) == before


async def test_correcting_a_day_and_taking_that_back(drinker):
    [card] = await drinker.command("/factors wine")
    for answer, expected in (("No", 0), ("2,5", 2.5), ("Unknown", None), ("As recorded", 1)):
        await drinker.tap(card, "Correct a day")
        [again] = await drinker.reply("10/01/27")
        assert "YYYY-MM-DD" in shown(again)
        [question] = await drinker.reply("2027-01-10")
        assert "A glass with dinner" in shown(question)
        await drinker.reply(answer)
        assert columns(drinker)["wine"].get(10) == expected


async def test_a_long_name_fits_on_a_button(owner):
    write(owner, {1: f"#{'ж' * 70}"})
    [overview] = await owner.command("/factors")
    [card] = await owner.tap(overview, "ж" * 70)
    buttons = [button for message in (overview, card) for row in message.buttons for button in row]
    assert all(len(f"{button.action}:{button.argument}".encode()) <= 64 for button in buttons)


async def test_each_change_by_chat_can_be_undone(drinker, model):
    before = columns(drinker)
    for tool, arguments, wine in (
        ("change_factor", {"action": "merge", "factor": "beer", "into": "wine"}, before["wine"] | {12: 1}),
        ("change_factor", {"action": "hide", "factor": "wine"}, None),
        (
            "change_factor",
            {"action": "correct", "factor": "wine", "day": "2027-01-09", "value": 1},
            before["wine"] | {9: 1},
        ),
    ):
        receipt, _ = await by_chat(drinker, model, tool, arguments)
        assert columns(drinker).get("wine") == wine
        await drinker.tap(receipt, "Undo")
        assert columns(drinker) == before
    await by_chat(drinker, model, "list_factors", {"day": "2027-01-12"})
    assert "Pub quiz #beer" in model.requests[-1].tool_results[-1]


async def test_a_forwarded_message_cannot_change_a_factor(drinker, model):
    card, _ = await by_chat(
        drinker,
        model,
        "change_factor",
        {"action": "hide", "factor": "wine"},
        foreign_source="forwarded message",
    )
    assert "needs your approval" in shown(card)
    assert "wine" in columns(drinker)


def test_a_yes_in_any_source_outweighs_a_no_in_another(drinker):
    drinker.app.health.save("table", {}, {jan(9): {"wine": 0}, jan(10): {"wine": 0}, jan(11): {"wine": 1}})
    assert columns(drinker)["wine"] == {9: 0, 10: 1, 11: 1, 12: 0, 13: 0, 14: 1}


def test_no_workout_is_a_no_only_while_the_watch_was_worn(owner):
    def run(day, hour):
        start = datetime(2027, 1, day, hour, tzinfo=UTC)
        return Activity(start, start + timedelta(hours=1), "Someone's course", "running", jan(day))

    worn = {jan(day): {"steps": 5000} for day in (1, 2, 3, 5)}
    owner.app.health.store("garmin", Readings(days=worn, activities=[run(2, 19), run(5, 7)]))
    assert columns(owner) == {
        "workout": {2: 1, 3: 0, 5: 1},
        "running": {2: 1, 3: 0, 5: 1},
        "late_workout": {2: 1, 3: 0, 5: 0},
    }
