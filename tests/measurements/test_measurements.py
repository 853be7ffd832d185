import pytest

from services.core import Period
from services.factors.outcomes import as_outcome
from services.health.readings import Readings
from tests.factors.conftest import TODAY, by_chat, jan
from tests.support.in_process import shown


def extras(owner):
    return owner.app.health.extras(Period.ending(TODAY, 400))


BLOOD_PRESSURE = {"blood_pressure_systolic_mmhg": 120, "blood_pressure_diastolic_mmhg": 80}


@pytest.mark.parametrize(
    ("text", "day", "stored"),
    [
        ("BP 120/80", 15, BLOOD_PRESSURE),
        ("blood pressure 120 over 80 mm Hg yesterday", 14, BLOOD_PRESSURE),
        ("Ferritin: 45 ng/mL on 3 January", 3, {"ferritin_ng_ml": 45}),
        (
            "2027-01-03: vitamin B12 450 pg/mL; HbA1c 5,4%",
            3,
            {"vitamin_b12_pg_ml": 450, "hba1c_percent": 5.4},
        ),
        (
            "25-OH vitamin D 30 µg/L\nWBC 5.2 10^9/L, INR 1.025",
            15,
            {"25_oh_vitamin_d_ug_l": 30, "wbc_10_9_l": 5.2, "inr": 1.025},
        ),
        ("CA 125 20 U/mL", 15, {"ca_125_u_ml": 20}),
        ("Gewicht 176lbs", 15, {"weight_kg": 79.83}),
        ("temperature 37 °C; temperature 100.4 °F", 15, {"temperature_c": 37.5}),
    ],
)
async def test_a_typed_measurement_is_stored_with_its_unit_and_can_be_undone(owner, text, day, stored):
    [receipt] = await owner.command(f"/measure {text}")
    assert extras(owner) == {jan(day): stored}
    await owner.tap(receipt, "Undo")
    assert extras(owner) == {}


@pytest.mark.parametrize(
    "text",
    [
        *("ferritin", "45 ng/mL", "CRP <5 mg/L", "CRP < 5 mg/L", "platelets 1,200", "weight 80", "bp 80/120"),
        *("bp 120", "weight 12 st 4 lb", "bp 120/80 pulse 60", "glucose 70-99 mg/dL", "hrv 50", "mood 4/5"),
        *("ferritin 45 ng/mL; nonsense", "2030-01-01: ferritin 45 ng/mL", "iron 1.2.3"),
        *("nap 1:30", "nap 1h30", "height 5'7\""),
    ],
)
async def test_what_is_unclear_is_refused_whole(owner, text):
    [reply] = await owner.command(f"/measure {text}")
    assert reply.text.startswith("⚠️")
    assert "Something went wrong" not in reply.text
    assert extras(owner) == {}


async def test_a_bare_weight_in_the_receipts_unit_is_not_taken_for_pounds(owner):
    await owner.command("/measure 1 Jan: weight 176 lb")
    await owner.command("/measure 2 Jan: weight 80")
    assert extras(owner)[jan(2)] == {"weight_kg": 80}


async def test_units_are_converted_or_kept_apart_and_a_bare_number_is_in_the_last_one(owner):
    await owner.command("/measure 1 Jan: glucose 90 mg/dL; weight 176 lb")
    [converted] = await owner.command("/measure 2 Jan: glucose 1 g/L; weight 178")
    assert "Weight 80.74 kg (from 178 lb)" in shown(converted)
    [apart] = await owner.command("/measure 3 Jan: glucose 5.1 mmol/L")
    assert "apart" in apart.text
    assert extras(owner) == {
        jan(1): {"glucose_mg_dl": 90, "weight_kg": 79.83},
        jan(2): {"glucose_mg_dl": 100, "weight_kg": 80.74},
        jan(3): {"glucose_mmol_l": 5.1},
    }
    assert "Glucose 100 mg/dL, 2 Jan 2027" in shown((await owner.command("/measure"))[0])


async def test_a_typed_weight_joins_the_scales_as_an_outcome_and_undo_brings_theirs_back(owner):
    owner.app.health.store("garmin", Readings(extras={jan(14): {"weight_kg": 81}, TODAY: {"weight_kg": 82}}))
    [receipt] = await owner.command("/measure weight 80 kg")
    assert owner.app.outcomes.days(Period(jan(1), TODAY)) == {
        jan(14): {"weight_kg": 81},
        TODAY: {"weight_kg": 80},
    }
    await owner.tap(receipt, "Undo")
    assert extras(owner)[TODAY] == {"weight_kg": 82}


async def test_one_said_in_chat_is_stored_at_once(owner, model):
    [receipt, _] = await by_chat(
        owner, model, "log_measurements", {"measurements": ["blood pressure 120/80"]}
    )
    assert extras(owner) == {TODAY: BLOOD_PRESSURE}
    await owner.tap(receipt, "Undo")
    assert extras(owner) == {}


async def test_a_lab_report_is_stored_only_after_a_tap_and_just_as_its_card_shows(owner, model):
    await owner.command("/measure 1 Jan: iron 80 µg/dL")
    results = {"measurements": ["Ferritin 45 ng/mL", "Iron 0.9 mg/L"], "day": "2027-01-10"}
    [card, _] = await by_chat(owner, model, "log_measurements", results, foreign_source="forwarded message")
    assert "10 January 2027" in shown(card)
    assert "Ferritin 45 ng/mL" in shown(card)
    assert "Iron 90 µg/dL (from 0.9 mg/L)" in shown(card)
    assert jan(10) not in extras(owner)
    owner.restart()
    await owner.tap(card, "Approve")
    assert extras(owner)[jan(10)] == {"ferritin_ng_ml": 45, "iron_ug_dl": 90}


@pytest.mark.parametrize(
    ("name", "label", "unit"),
    [
        ("creatinine_umol_l", "Creatinine", "µmol/L"),
        ("tsh_miu_l", "Tsh", "mIU/L"),
        ("glucose_mg_dl", "Glucose", "mg/dL"),
        ("check_in", "Check in", ""),
        ("vitamin_c", "Vitamin c", ""),
    ],
)
def test_a_figure_shows_the_unit_that_ends_its_name(name, label, unit):
    metric = as_outcome(name, [70, 80])
    assert (metric.label, metric.unit) == (label, unit)
