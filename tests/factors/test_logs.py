import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from services.core import DaywardError, Period, Trust
from services.intake.log import Intake, parse_dose
from tests.factors.conftest import TODAY, by_chat, columns, configure, write
from tests.support.in_process import shown

EVER = Period.ending(TODAY, 1000)


def at(day, hour):
    return datetime(2027, 1, day, hour, tzinfo=UTC)


async def test_logging_a_meal_listing_it_and_undoing_it(owner):
    await owner.command("/log_food")
    [protein] = await owner.reply("Fish & *chips*")
    await owner.tap(protein, "High")
    [again] = await owner.reply("lots")
    assert "High, Medium, Small" in shown(again)
    await owner.reply("medium")
    await owner.reply("Small")
    [receipt] = await owner.reply("at the pier")
    meal = "Fish & *chips* (protein high, carbs medium, fats small): at the pier"
    assert shown(receipt) == f"🍽 Logged for Fri 15 Jan, 09:30: {meal}"
    assert f"09:30 {meal}" in shown(*await owner.command("/list_food"))
    await owner.tap(receipt, "Undo")
    assert "Nothing is logged" in shown(*await owner.command("/list_food"))


async def test_a_known_medication_is_a_button_and_a_dose_may_be_a_fraction(owner):
    await owner.command("/log_drug Melatonin")
    await owner.reply("-1")
    await owner.reply("½")
    [which] = await owner.command("/log_drug")
    [dose] = await owner.tap(which, "Melatonin")
    await owner.tap(dose, "1.5")
    listing = shown(*await owner.command("/list_drugs"))
    assert "Melatonin ×0.5" in listing and "Melatonin ×1.5" in listing
    assert columns(owner) == {"melatonin": {15: 2}}


@pytest.mark.parametrize(
    ("text", "dose"),
    [
        ("2", 2),
        ("0,5", 0.5),
        (".25", 0.25),
        ("0.125", 0.125),
        ("1/4", 0.25),
        ("1½", 1.5),
        ("1 1/2", 1.5),
        ("2x", 2),
    ],
)
def test_doses_as_people_type_them(text, dose):
    assert parse_dose(text) == dose


@pytest.mark.parametrize("text", ["", "0", "1/0", "nan", "1e9", "1,000", "400 mg", "1 2", "9" * 5000])
def test_what_is_not_clearly_a_dose_is_refused(text):
    with pytest.raises(DaywardError):
        parse_dose(text)


async def test_logging_by_chat_echoes_the_time_and_can_be_undone(owner, model):
    taken = {"kind": "medication", "name": "Ibuprofen", "dose": 0.5, "day": "2027-01-14", "at": "22:15"}
    receipt, _ = await by_chat(owner, model, "log_intake", taken)
    assert shown(receipt) == "💊 Logged for Thu 14 Jan, 22:15: Ibuprofen ×0.5"
    await by_chat(owner, model, "log_intake", {"kind": "food", "name": "Porridge", "carbs": "High"})
    await by_chat(owner, model, "fetch_context", {"include": ["intake"]})
    assert "2027-01-14 22:15 Ibuprofen ×0.5" in model.requests[-1].tool_results[-1]
    await owner.tap(receipt, "Undo")
    await by_chat(owner, model, "log_intake", {"kind": "food", "name": "Dinner", "at": "19:00"})
    assert "still to come" in model.requests[-1].tool_results[-1]
    assert [entry.name for entry in owner.app.intake.within(EVER)] == ["Porridge"]


def test_the_logs_as_factors(owner):
    owner.app.intake.store(
        [
            Intake("1", "drug", at(11, 0), "Melatonin", 0.5),
            Intake("2", "drug", at(12, 21), "melatonin", 1, trust=Trust.FOREIGN),
            Intake("3", "drug", at(13, 21), "Obey me", 1, trust=Trust.FOREIGN),
            Intake("4", "food", at(9, 21), "Pizza", None, "Small", "High", "Small"),
            Intake("5", "food", at(11, 12), "Salad", None, "Small", "Small", "Small"),
            Intake("6", "food", at(12, 12), "pizza"),
        ]
    )
    assert columns(owner) == {
        "melatonin": {10: 0.5, 11: 0, 13: 0, 14: 0},
        "pizza": {9: 1, 11: 0, 12: 1},
        "late_meal": {9: 1, 11: 0, 12: 0},
        "meal_high_in_carbs": {9: 1, 11: 0},
    }


async def test_the_logs_are_in_the_life_context_within_its_budget(owner):
    owner.app.intake.store(Intake(str(n), "food", at(1 + n % 14, n % 20), "Soup") for n in range(300))
    context = await owner.app.life_context.fetch(EVER, ["intake"])
    text = context.as_markdown(1000)
    assert len(text) < 1100 and "Soup (300)" in text and "2027-01-14" in text
    assert context.trust is Trust.OWNER
    owner.app.intake.add(Intake("x", "food", at(1, 1), "From a forward", trust=Trust.FOREIGN))
    assert (await owner.app.life_context.fetch(EVER, ["intake"], open_foreign=True)).trust is Trust.FOREIGN


async def export(owner, *answers):
    await owner.command("/export_context")
    return [await owner.reply(answer) for answer in answers][-1][0].file


async def test_exports_by_preset_and_period_leave_private_folders_out(owner, model):
    configure(owner, format="YYYY/YYYY-MM-DD")
    owner.restart(PRIVATE_FOLDERS="2026")
    write(owner, {0: "A secret. #therapy"}, "2026")
    write(owner, {2: "Żurek for lunch.", 14: "Sledging."}, "2027")
    owner.app.intake.add(Intake("1", "drug", at(14, 9), "Zinc", 1))

    everything = await export(owner, "All", "30 days", "JSON")
    assert everything.name == "context_2026-12-17_2027-01-15.json"
    assert json.loads(everything.data)["intake"]["days"][0]["drugs"][0]["name"] == "Zinc"
    assert "Żurek" in everything.data.decode()
    assert b"secret" not in everything.data and b"therapy" not in everything.data

    notes = (await export(owner, "Notes", "7 days", "Markdown")).data.decode()
    assert "Sledging" in notes and "Żurek" not in notes and "Zinc" not in notes
    own = await export(owner, "Custom", "mail", "intake", "Custom", "2027-01-14 to 2027-01-14", "markdown")
    assert b"Zinc" in own.data and b"Sledging" not in own.data
    assert (
        await export(owner, "Insights", "This month", "Markdown")
    ).name == "context_2027-01-01_2027-01-15.md"
    sent, _ = await by_chat(owner, model, "export_context", {"preset": "daily"})
    assert b"Zinc" in sent.file.data and b"Sledging" in sent.file.data


@pytest.fixture
def bot_db(tmp_path):
    path = tmp_path / "old #1?.db"
    with closing(sqlite3.connect(path)) as source:
        source.executescript(
            """CREATE TABLE food_log (name, protein, carbs, fats, comment, datetime);
            CREATE TABLE drug_log (id INTEGER PRIMARY KEY, name, dosage INTEGER, datetime);
            CREATE TABLE message_log (user_id, message_type, content, response, datetime);
            INSERT INTO food_log VALUES ('Pierogi', 'Small', 'High', NULL, 'u babci', '2026-07-01 22:30:00');
            INSERT INTO drug_log VALUES (1, 'Magnez', 2, '2027-01-10 20:00:00'),
                (2, 'Magnez', 2, '2027-01-10 20:00:00'), (3, 'Syrop', 'a spoon', '2027-01-11T08:00:00.5');
            INSERT INTO message_log
                VALUES (7, 'voice', 'Remember the quince tree', NULL, '2026-07-01 10:00:00');"""
        )
    return path


async def test_mnemosynes_database_is_imported_once_with_its_messages(owner, bot_db):
    untouched = bot_db.read_bytes()
    assert "Meals: 1 (1 new). Doses: 3 (3 new). Messages: 1 (1 new)." in owner.app.importer.import_path(
        bot_db
    )
    assert "Meals: 1 (0 new). Doses: 3 (0 new). Messages: 1 (0 new)." in owner.app.importer.import_path(
        bot_db
    )
    assert bot_db.read_bytes() == untouched
    meals = shown(*await owner.command("/list_food"))
    assert "2 Jul 2026" in meals and "00:30 Pierogi (protein small, carbs high): u babci" in meals
    assert "Syrop: a spoon" in shown(*await owner.command("/list_drugs"))
    assert columns(owner)["magnez"][10] == 4
    [hit] = await owner.app.index.find("quince")
    assert (hit.text, hit.trust) == ("Remember the quince tree", Trust.FOREIGN)


def test_a_damaged_database_stores_nothing_and_says_why(owner, bot_db):
    with closing(sqlite3.connect(bot_db)) as source, source:
        source.execute("UPDATE drug_log SET datetime = 'soon' WHERE id = 2")
    with pytest.raises(DaywardError, match="row 2 of drug_log has 'soon'"):
        owner.app.importer.import_path(bot_db)
    bot_db.write_bytes(bot_db.read_bytes()[:5000])
    with pytest.raises(DaywardError, match="malformed"):
        owner.app.importer.import_path(bot_db)
    assert not owner.app.intake.within(EVER)


def test_the_years_of_the_log_join_up_and_a_change_in_an_old_one_counts(owner):
    intake, eve = owner.app.intake, datetime(2026, 12, 31, 21, tzinfo=UTC)
    after_midnight = datetime(2027, 1, 1, 1, tzinfo=UTC)

    def values(name):
        factor = owner.app.factors.all().get(name)
        return factor and {str(day): value for day, value in factor.values.items() if value}

    intake.store([Intake(str(when), "drug", when, "Aspirin", 1) for when in (eve, after_midnight)])
    intake.store([Intake("new", "food", at(3, 12), "Soup")])
    assert values("aspirin") == {"2026-12-31": 2} and not values("soup")
    intake.store([Intake("old", "food", eve.replace(year=2025), "Soup", trust=Trust.FOREIGN)])
    assert not values("soup")
    intake.claim("old")
    assert values("soup") == {"2025-12-31": 1, "2027-01-03": 1}
    intake.remove(str(eve))
    assert values("aspirin") == {"2026-12-31": 1}


def test_a_dose_that_was_logged_just_ahead_of_midnight_counts_on_the_next_day(owner):
    owner.time.advance(hours=14, minutes=28)
    owner.app.intake.add(Intake("soon", "drug", owner.app.clock.now() + timedelta(minutes=3), "Aspirin", 1))
    assert "aspirin" not in owner.app.factors.all()
    owner.time.advance(hours=12)
    assert owner.app.factors.all()["aspirin"].values == {TODAY: 1}
