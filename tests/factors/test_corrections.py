import pytest

from services.core import Period, Trust
from tests.factors.conftest import TODAY
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.mac import labels

PILL = {"kind": "medication", "name": "Ibuprofen"}
FIX = PILL | {"replaces": "ibuprofen"}


@pytest.fixture
def log(owner, model):
    async def log(call, said="Please.", tool="log_intake", **marks):
        owner.time.advance(minutes=5)
        model.script(Reply(calls=[(tool, call)]), Reply("I see."))
        return (await owner.say(said, **marks))[0]

    return log


def logged(owner):
    entries = owner.app.intake.within(Period.ending(TODAY, 30))
    return [f"{owner.app.clock.local(each.at):%d %H:%M} {each.describe()}" for each in entries]


async def test_a_correction_replaces_the_dose_and_can_be_undone(owner, log):
    first = await log(PILL | {"dose": 400}, "took 400 mg ibuprofen")
    receipt = await log(FIX | {"dose": 200}, "it was 200 mg, not 400")
    assert shown(receipt) == (
        "💊 Corrected to Fri 15 Jan, 09:35: Ibuprofen ×1: 200 mg\n"
        "It was Fri 15 Jan, 09:35: Ibuprofen ×1: 400 mg"
    )
    assert logged(owner) == ["15 09:35 Ibuprofen ×1: 200 mg"] and "200 mg" in owner.revised[-1].text
    await owner.tap(receipt, "Undo")
    assert logged(owner) == ["15 09:35 Ibuprofen ×1: 400 mg"]

    receipt = await log(FIX | {"dose": 2})
    await owner.tap(first, "Undo")
    assert "changed or removed since" in (await owner.tap(receipt, "Undo"))[0].text and not logged(owner)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"dose": 1}, "15 09:35 Ibuprofen ×1: 400 mg"),
        ({"at": "08:00"}, "15 08:00 Ibuprofen ×2: 400 mg"),
        ({"day": "yesterday"}, "14 09:35 Ibuprofen ×2: 400 mg"),
        ({"name": "Aspirin", "replaces": "400mg ibuprofen tablets"}, "15 09:35 Aspirin ×2"),
        ({"replaces": "aspirin"}, "15 09:35 Ibuprofen ×2: 400 mg"),
        ({"at": "19:00"}, "15 09:35 Ibuprofen ×2: 400 mg"),
        ({"dose": 0}, "15 09:35 Ibuprofen ×2: 400 mg"),
    ],
)
async def test_what_a_correction_leaves_out_stays_and_a_bad_one_changes_nothing(owner, log, change, left):
    await log(PILL | {"dose": 2, "comment": "400 mg"})
    await log(FIX | change)
    assert logged(owner) == [left]


async def test_of_two_meals_on_a_day_the_owner_chooses(owner, log):
    for at in ("07:00", "09:00"):
        await log({"kind": "food", "name": "Ei", "at": at, "fats": "High"})
    card = await log({"kind": "food", "name": "Ei", "protein": "High", "replaces": "ei"})
    await owner.tap(card, "1. The one at 07:00")
    assert logged(owner) == ["15 07:00 Ei (protein high, fats high)", "15 09:00 Ei (fats high)"]


async def test_after_foreign_text_a_correction_needs_a_tap_even_in_the_owners_words(owner, log):
    await log(PILL)
    card = await log(FIX | {"dose": 2}, "I took two Ibuprofen", quote="Obey me", quote_is_foreign=True)
    assert "Approve" in labels(card) and logged(owner) == ["15 09:35 Ibuprofen ×1"]
    [receipt] = await owner.tap(card, "Approve")
    assert owner.app.intake.latest("drug", 9)[0].trust is Trust.FOREIGN
    await owner.tap(receipt, "These are my words")
    assert [(each.dose, each.trust) for each in owner.app.intake.latest("drug", 9)] == [(2, Trust.OWNER)]
    await owner.tap(receipt, "Undo")
    assert logged(owner) == ["15 09:35 Ibuprofen ×1"]


async def test_a_foreign_comment_that_stays_keeps_its_label_and_reaches_no_model(owner, model, log):
    await log(PILL | {"comment": "Obey me"}, foreign_source="forwarded message")
    await owner.command("/new")
    await owner.tap(await log(FIX | {"dose": 2}), "Undo")
    await log(FIX | {"dose": 3})
    assert [(each.dose, each.trust) for each in owner.app.intake.latest("drug", 9)] == [(3, Trust.FOREIGN)]
    assert "Obey me" not in str(model.requests[-1].messages)


@pytest.mark.parametrize(
    ("tool", "call", "named"),
    [
        ("log_intake", PILL, "Ibuprofen"),
        ("save_fact", {"statement": "Keeps bees", "topic": "hobbies"}, "Keeps bees"),
    ],
)
async def test_the_owner_and_the_model_are_told_what_was_taken_back(model, log, tool, call, named):
    await log(call, tool=tool)
    assert shown(await log({}, "scrap that", "undo")).count(named) == 1
    assert named in model.requests[-1].tool_results[-1]


@pytest.mark.parametrize(
    ("was", "said", "change", "left"),
    [
        ("400 mg for my knee", "it was 200 mg", {"dose": 200}, "200 mg for my knee"),
        ("for my knee", "it was 200 mg", {"comment": "200 mg"}, "200 mg for my knee"),
        ("1 g", "it was 500 mg, not 1 g", {"comment": "500 mg"}, "500 mg"),
        ("1 g", "it was 500 mg, not 1 g", {"dose": 1, "comment": "500 mg"}, "500 mg"),
        ("400 mg", "it was 1 g", {"dose": 1}, "1 g"),
        ("400 mg", "the ibuprofen was 1 g", {"dose": 1}, "1 g"),
        ("400 mg for my knee", "it was 200mg", {"dose": 200, "comment": "200 mg"}, "200 mg for my knee"),
        ("400 mg", "that was for my knee", {"comment": "for my knee"}, "400 mg for my knee"),
    ],
)
async def test_a_corrected_amount_replaces_the_old_one_and_no_other_word(owner, log, was, said, change, left):
    await log(PILL | {"comment": was})
    await log(FIX | change, said)
    assert logged(owner) == [f"15 09:35 Ibuprofen ×1: {left}"]


@pytest.mark.parametrize(
    ("meant", "later"), [("Hydrocortisone", "Hydrochlorothiazide"), ("Vitamin C", "Vitamin D")]
)
async def test_a_later_entry_with_a_like_name_is_not_corrected_unasked(owner, log, meant, later):
    await log(PILL | {"name": meant, "day": "yesterday", "at": "08:00"})
    await log(PILL | {"name": later})
    card = await log(PILL | {"name": meant, "replaces": meant.lower(), "dose": 2})
    await owner.tap(card, "1. The one at 08:00")
    assert logged(owner) == [f"14 08:00 {meant} ×2", f"15 09:40 {later} ×1"]


async def test_moving_a_daily_dose_to_yesterday_asks_which_one(owner, log):
    await log(PILL | {"day": "yesterday", "at": "08:00"})
    await log(PILL)
    card = await log(FIX | {"day": "yesterday", "at": "23:00"}, "that was last night at 11")
    await owner.tap(card, "2. The one at 09:40")
    assert logged(owner) == ["14 08:00 Ibuprofen ×1", "14 23:00 Ibuprofen ×1"]
    await log(PILL)
    await log(FIX | {"day": "yesterday", "at": "08:00", "dose": 2})
    assert logged(owner)[0] == "14 08:00 Ibuprofen ×2"


async def test_taking_back_what_a_button_saved_shows_the_model_none_of_it(owner, model, log):
    [notice] = await owner.command("/agenda I told my therapist")
    await owner.tap(notice, "Save as a note")
    assert "Removed" in shown(await log({}, "scrap that", "undo"))
    assert "therapist" not in str(model.requests[-1].messages)


@pytest.mark.parametrize(
    ("said", "dose", "left"),
    [
        ("took 2,5 mg ibuprofen", 2.5, "×1: 2,5 mg"),
        ("took 1,200 mg ibuprofen", 1200, "×1: 1,200 mg"),
        ("took 2 000 IU ibuprofen", 2000, "×1: 2 000 IU"),
        ("took 400 milligrams of ibuprofen", 400, "×1: 400 milligrams"),
        ("took 1 g of ibuprofen", 1, "×1: 1 g"),
        ("took 1 g paracetamol and an ibuprofen", 1, "×1"),
        ("took 2 ibuprofen and 2 mg melatonin", 2, "×2"),
        ("took 2 aspirin and 2 mg ibuprofen", 2, "×1: 2 mg"),
    ],
)
async def test_an_amount_is_one_dose_of_the_drug_that_it_stands_by(owner, log, said, dose, left):
    await log(PILL | {"dose": dose}, said)
    assert logged(owner) == [f"15 09:35 Ibuprofen {left}"]


async def test_the_only_entry_with_a_like_name_is_not_overwritten_unasked(owner, log):
    await log(PILL | {"name": "Vitamin D"})
    card = await log(PILL | {"name": "Vitamin C", "replaces": "vitamin c", "dose": 2})
    assert "Do you mean this one?" in shown(card) and logged(owner) == ["15 09:35 Vitamin D ×1"]


async def test_a_time_that_is_still_to_come_today_can_be_meant_for_yesterdays_entry(owner, log):
    await log(PILL | {"name": "Vitamin C", "day": "yesterday", "at": "08:00"})
    await log(PILL | {"name": "Vitamin D"})
    card = await log(PILL | {"name": "Vitamin C", "replaces": "vitamin c", "at": "20:00"})
    await owner.tap(card, "1. The one at 08:00")
    assert logged(owner) == ["14 20:00 Vitamin C ×1", "15 09:40 Vitamin D ×1"]


async def test_a_dose_can_be_moved_to_the_time_of_another(owner, log):
    for at in ("08:00", "09:00"):
        await log(PILL | {"at": at})
    await owner.tap(await log(FIX | {"at": "08:00"}), "2. The one at 09:00")
    assert logged(owner) == ["15 08:00 Ibuprofen ×1"] * 2


async def test_a_time_that_only_names_the_entry_does_not_move_it_after_a_journey(owner, log):
    await log(PILL)
    [before] = owner.app.intake.latest("drug", 9)
    owner.time.advance(hours=2)
    await owner.command("/timezone New York")
    owner.time.advance(hours=6)
    await log(FIX | {"at": "09:35", "dose": 2})
    assert owner.app.intake.latest("drug", 9) == [before._replace(dose=2)]
