import json

import pytest

from tests.factors.conftest import columns, configure, jan, write
from tests.support.in_process import shown


def labels(message):
    return [[button.label for button in row] for row in message.buttons]


async def answer(owner, card, name, value):
    """Returns the card as it now reads."""
    [button] = [
        button
        for row in card.buttons
        for button in row
        if button.action == "checkin_answer" and json.loads(button.argument)[3::2] == [name, value]
    ]
    owner.app.dispatcher.tap(owner._store(""), button.action, button.argument)
    assert await owner.answers() == []
    return owner.revised[-1]


@pytest.fixture
def tracker(owner):
    owner.app.checkins.track("mood")
    owner.app.checkins.track("headache")
    return owner


async def test_a_newcomer_chooses_by_button_and_by_name_and_rates_the_day_with_no_model(owner, model):
    [chooser] = await owner.command("/checkin")
    await owner.tap(chooser, "Mood")
    await owner.tap(owner.revised[-1], "Something else")
    [refusal] = await owner.reply("Week")
    assert "means something else" in refusal.text
    await owner.reply("Restless legs")
    [added] = await owner.reply("None to severe")
    assert {"✓ Mood", "✓ Restless legs"} <= {label for row in labels(owner.revised[-1]) for label in row}

    [card] = await owner.tap(added, "Check in now")
    assert labels(card) == [
        ["Mood (5 is best)"],
        ["1", "2", "3", "4", "5"],
        ["Restless legs"],
        ["None", "Mild", "Moderate", "Severe"],
        ["Yesterday", "What to track"],
    ]
    card = await answer(owner, await answer(owner, card, "mood", 1), "restless_legs", 1)
    assert shown(card) == "Check-in for Friday 15 January\nMood 1 · Restless legs mild\n✅ All in."
    assert owner.note() == "---\nmood: 1\nrestless_legs: 1\n---\n"
    metrics = owner.app.outcomes.metrics()
    assert [(it.kind, it.high, it.higher_is_better) for it in metrics.values()] == [
        ("rating", 5, True),
        ("rating", 3, False),
    ]
    assert not model.requests


async def test_an_answer_changes_nothing_but_its_own_property(tracker):
    tracker.app.checkins.track("stress_rating")
    note = "\ufeff---\r\n# mine\r\nMood:\r\nStress:\r\nplace:   'home'\r\n---\r\nText  \r\n"
    write(tracker, {15: note})
    [card] = await tracker.command("/checkin")
    for name, value in [("mood", 2), ("mood", 4), ("stress_rating", 3), ("headache", 0)]:
        card = await answer(tracker, card, name, value)
    expected = (
        note.replace("Mood:", "Mood: 4")
        .replace("Stress:", "Stress: 3")
        .replace("'\r\n", "'\r\nheadache: false\r\n")
    )
    assert (tracker.vault / "2027-01-15.md").read_bytes() == expected.encode()
    assert columns(tracker) == {"mood": {15: 4}, "stress_rating": {15: 3}, "headache": {15: 0}}


async def test_it_skips_what_the_note_says_but_not_a_silent_no(tracker):
    write(tracker, {13: "#headache", 14: "---\nmood: 2\n---\nDull.", 15: "Ouch #headache"})
    [card] = await tracker.command("/checkin")
    assert "Headache yes" in shown(card)
    assert labels(card)[0] == ["Mood (5 is best)"]
    assert len(card.buttons) == 3
    await tracker.tap(card, "Yesterday")
    assert labels(tracker.revised[-1]) == [["Headache: yes", "No"], ["Today", "Change", "What to track"]]
    await tracker.tap(tracker.revised[-1], "Change")
    assert ["1", "✓ 2", "3", "4", "5"] in labels(tracker.revised[-1])


async def test_a_templates_default_is_asked_for_and_counts_once_it_is_tapped(tracker):
    configure(tracker, "---\nmood: 3\nheadache: false\n---\n# {{date}}\n")
    [card] = await tracker.command("/checkin yesterday")
    card = await answer(tracker, card, "headache", 0)
    assert tracker.note("2027-01-14") == "---\nmood: 3\nheadache: false\n---\n# 2027-01-14\n"
    assert shown(card).endswith("\nHeadache no")
    assert columns(tracker) == {"headache": {14: 0}}


async def test_a_late_tap_goes_to_the_day_that_the_message_shows(tracker):
    tracker.time.set("2027-01-16T00:30+01:00")
    [card] = await tracker.command("/checkin")
    tracker.time.advance(hours=9)
    tracker.restart()
    await answer(tracker, card, "mood", 5)
    assert columns(tracker) == {"mood": {15: 5}}


async def test_a_second_tap_counts_before_the_message_has_been_redrawn(tracker):
    tracker.app.dispatcher.command(tracker._store("/checkin"), "/checkin")
    await tracker.app.dispatcher.settled()
    codes = {label: code for row in tracker.app.outbox.next_due().keyboard for label, code in row}
    for label in ("4", "Headache: yes", "Yesterday"):
        assert tracker.app.dispatcher.press(tracker._store(""), codes[label])
        await tracker.answers()
    assert not tracker.app.dispatcher.press(tracker._store(""), codes["1"])
    assert columns(tracker) == {"mood": {15: 4}, "headache": {15: 1}}


async def test_broken_properties_are_left_alone_and_the_owner_is_told(tracker):
    write(tracker, {15: "---\nmood: [\n---\n"})
    [card] = await tracker.command("/checkin")
    [error] = await tracker.tap(card, "4")
    assert "frontmatter" in error.text
    assert tracker.note() == "---\nmood: [\n---\n"


async def test_answers_in_a_private_note_are_shown_but_never_analysed(tracker):
    configure(tracker, folder="Diary")
    write(tracker, {}, "Diary")
    tracker.restart(PRIVATE_FOLDERS="Diary")
    [card] = await tracker.command("/checkin")
    card = await answer(tracker, card, "mood", 2)
    assert "Mood 2" in shown(card)
    assert "private" in card.text
    assert card.label is None
    assert columns(tracker) == {}


async def evenings(owner, days):
    """The check-ins that come, by their day of January."""
    cards = {}
    for day in days:
        owner.time.set(f"{jan(day)}T21:00:30+01:00")
        for card in await owner.tick():
            cards[day] = card
    return cards


async def test_the_evening_check_in_is_optional_and_backs_off_until_it_is_answered(tracker, monkeypatch):
    job = tracker.app.job("evening_checkin")
    monkeypatch.setattr(type(tracker.app.scheduler), "_jobs", {job.name: job})
    tracker.app.scheduler.statuses()
    assert not await evenings(tracker, [15])
    [chooser] = await tracker.tap((await tracker.command("/checkin"))[0], "What to track")
    await tracker.tap(chooser, "Ask me each evening at 21:00")
    cards = await evenings(tracker, range(16, 34))
    assert list(cards) == [16, 17, 18, 20, 24, 32]
    await answer(tracker, cards[32], "mood", 3)
    write(tracker, {35: "---\nmood: 3\nheadache: no\n---\n"})
    assert list(await evenings(tracker, range(34, 37))) == [34, 36]


async def test_a_new_check_in_opens_while_the_vault_is_out_of_reach(tracker):
    tracker.vault.rename(tracker.vault.with_name("away"))
    tracker.restart()
    [card] = await tracker.command("/checkin")
    assert ["1", "2", "3", "4", "5"] in labels(card)
    await tracker.tap(card, "4")
    [again] = await tracker.command("/checkin")
    assert "Mood 4" in shown(again) and labels(again)[0] == ["Headache: yes", "No"]


async def test_a_tap_waits_for_a_vault_that_is_out_of_reach(tracker):
    [card] = await tracker.command("/checkin")
    away = tracker.vault.rename(tracker.vault.with_name("away"))
    for label in ("2", "Headache: yes", "4"):
        [kept] = await tracker.tap(card, label)
    assert shown(kept).startswith("Mood 4 is kept until")
    tracker.restart()
    await tracker.tick()
    away.rename(tracker.vault)
    tracker.time.advance(minutes=16)
    await tracker.tick()
    assert tracker.note().startswith("---\nheadache: true\nmood: 4\n---\n")
    assert not tracker.app.checkins.waiting()
