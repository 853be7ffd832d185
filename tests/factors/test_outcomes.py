import json

import pytest

from benchmarks import extraction
from services.core import Period
from services.factors.outcomes import as_outcome, obvious_outcome
from services.health.daily_table import import_daily_table
from tests.factors.conftest import TODAY, by_chat, columns, jan, write
from tests.factors.test_habits import extract, sent, texts
from tests.support.fake_model import Reply
from tests.support.in_process import shown

FEELINGS = {
    "splitting headache since lunch": {"name": "headache", "severity": "severe"},
    "no headache today": {"name": "headache", "present": False},
    "headache 7/10": {"name": "headache", "rating": 7, "out_of": 10},
    "some headache": {"name": "headache"},
    "restless legs last night": {"name": "restless legs", "days_ago": 1},
    "mood 4/5": {"name": "mood", "kind": "wellbeing", "rating": 4, "out_of": 5},
    "mood two out of five": {"name": "mood", "kind": "wellbeing", "rating": 2, "out_of": 5},
    "mood 4/10": {"name": "mood", "kind": "wellbeing", "rating": 4, "out_of": 10},
    "felt great": {"name": "mood", "kind": "wellbeing", "rating": 5, "out_of": 5},
    "long day": {"name": "headache", "quote": "my head hurt"},
}


def finds_feelings(request):
    feelings = [
        {"passage": it["passage"], "quote": quote, "days_ago": 0, "kind": "symptom", "present": True} | parts
        for it in sent(request)["passages"]
        for quote, parts in FEELINGS.items()
        if quote in it["text"].lower()
    ]
    return Reply(json.dumps({"mentions": [], "feelings": feelings}))


@pytest.fixture
def read(owner, model):
    model.respond = finds_feelings

    async def run(notes):
        write(owner, notes)
        owner.app.habits.set_backfilling(True)
        await extract(owner)

    return run


def properties(**columns):
    days = range(1, 1 + max(map(len, columns.values())))
    lines = {day: [f"{name}: {values[day - 1]}\n" for name, values in columns.items()] for day in days}
    return {day: f"---\n{''.join(lines[day])}---\n" for day in days}


def described(owner):
    return {
        name: (it.kind, it.low, it.high, it.higher_is_better)
        for name, it in owner.app.outcomes.metrics().items()
    }


@pytest.mark.parametrize(
    ("name", "higher_is_better"),
    [
        *((name, True) for name in ("mood", "energy_level", "stimmung", "nastrój", "настроение", "気分")),
        *((name, False) for name in ("knee_pain", "headaches", "kopfschmerzen", "ból_głowy", "mal_de_tête")),
        *((name, False) for name in ("dolor_de_cabeza", "頭痛", "pain_0_10", "головная_боль")),
    ],
)
def test_obvious_outcomes_are_known_in_many_languages(name, higher_is_better):
    assert obvious_outcome(name, [2, 4]).higher_is_better is higher_is_better


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("energy_drink", [2]),
        ("pain_killer", [1]),
        ("pain_au_chocolat", [1]),
        ("energy", [2400]),
        ("mood", [0, 1]),
        ("weights", [0, 1]),
    ],
)
def test_what_only_sounds_like_one_is_not(name, values):
    assert obvious_outcome(name, values) is None


def test_properties_in_words_and_fractions_are_ratings_and_a_blank_is_unknown(owner):
    write(
        owner,
        properties(
            mood=["4/5", "", "2/5"],
            headache=["mild", "none", "Severe"],
            knee=["mild", "none", "moderate"],
            nausea=["mild", "", "severe"],
            energy=["low", "high", "medium"],
            stress=[2, 7, 3],
            weight=["80 kg", "81 kg", ""],
        ),
    )
    assert columns(owner) == {
        "mood": {1: 4, 3: 2},
        "headache": {1: 1, 2: 0, 3: 3},
        "knee": {1: 1, 2: 0, 3: 2},
        "nausea": {1: 1, 3: 3},
        "energy": {1: 2, 2: 4, 3: 3},
        "stress_rating": {1: 2, 2: 7, 3: 3},
        "weight": {1: 80, 2: 81},
    }
    assert described(owner) == {
        "mood": ("rating", 1, 5, True),
        "headache": ("rating", 0, 3, False),
        "nausea": ("rating", 0, 3, False),
        "energy": ("rating", 1, 5, True),
        "stress_rating": ("rating", 1, 10, False),
        "weight": ("figure", 80, 81, None),
    }


async def test_a_tables_severity_words_are_grades(owner, tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("date,Headache,wine\n2027-01-01,none,no\n2027-01-02,Severe,yes\n2027-01-03,,no\n")
    import_daily_table(path, owner.app.health, True)
    assert columns(owner)["headache"] == {1: 0, 2: 3}
    assert described(owner) == {"headache": ("rating", 0, 3, False)}


async def test_one_tap_changes_a_role_a_scale_or_a_direction_and_outranks_an_import(owner):
    write(owner, properties(knee=[0, 4, 2]))
    [card] = await owner.command("/factors knee")
    await owner.tap(card, "Make it an outcome")
    await owner.tap(owner.revised[-1], "Less is better")
    [refusal] = await owner.tap(owner.revised[-1], "1–5")
    assert "from 0 to 4" in refusal.text
    await owner.tap(owner.revised[-1], "0–10")
    owner.app.outcomes.declare("knee", 0, 4, True)
    assert described(owner) == {"knee": ("rating", 0, 10, False)}
    assert "An outcome (0–10, lower is better)" in shown(owner.revised[-1])
    assert shown((await owner.command("/factors"))[0]).startswith("Outcomes\n")
    await owner.tap(owner.revised[-1], "Yes or no")
    assert [day["knee"] for day in owner.app.outcomes.days(Period(jan(1), TODAY)).values()] == [0, 1, 1]
    await owner.tap(owner.revised[-1], "Make it a factor")
    assert described(owner) == {}


async def test_a_symptom_in_prose_has_its_quote_and_a_silent_day_is_a_no(owner, read):
    await read(
        {
            1: "Calm.",
            2: "Splitting headache since lunch.",
            3: "Calm.",
            5: "Long day.",
            6: "No headache today.",
            7: "Headache 7/10. Restless legs last night.",
        }
    )
    assert columns(owner) == {"headache": {2: 1, 3: 0, 6: 0, 7: 1}, "restless_legs": {6: 1, 7: 0}}
    assert described(owner) == dict.fromkeys(("headache", "restless_legs"), ("yes_no", 0, 1, False))
    assert "yes · Splitting headache since lunch" in shown((await owner.command("/factors 2027-01-02"))[0])


async def test_a_rating_in_prose_needs_its_number_and_its_scale(owner, read):
    await read(
        {
            1: "Mood 4/5.",
            2: "Felt great.",
            3: "Mood two out of five.",
            4: "Mood 4/10.",
            5: "---\nmood: 3\n---\nMood 4/5.",
        }
    )
    assert columns(owner) == {"mood": {1: 4, 3: 2, 5: 3}}


async def test_prose_joins_a_severity_where_it_says_how_bad(owner, read):
    await read(
        {
            1: "Some headache.",
            2: "---\nheadache: moderate\n---\nHm.",
            3: "Splitting headache since lunch.",
            4: "No headache today.",
            5: "Calm.",
        }
    )
    assert columns(owner) == {
        "headache": {2: 2, 3: 3, 4: 0},
        "headache_at_all": {1: 1, 2: 1, 3: 1, 4: 0, 5: 0},
    }


async def test_notes_read_for_habits_alone_are_sent_again_only_when_asked(owner, model, read):
    await read({13: "Calm.", 14: "Calmer."})
    owner.app.db.execute("UPDATE habit_passages SET read_for = 1")  # as the migration leaves them
    write(owner, {15: "Restless legs last night."})
    await extract(owner)
    owner.time.advance(days=2)
    write(owner, {16: "Calm again."})
    await extract(owner)
    assert texts(model)[1:] == [["Restless legs last night."], ["Calm again."]]
    assert sent(model.requests[-1])["known_feelings"] == ["restless_legs"]
    assert len(owner.app.habits.unread()) == 2
    await read({})
    assert texts(model)[-1] == ["Calmer.", "Calm."]


async def test_with_no_watch_the_briefing_the_context_and_charts_show_the_owners_ratings(owner, model):
    owner.app.scheduler.statuses()
    model.respond = lambda request: Reply("Fine.")
    await owner.app.scheduler.run_to_end("morning_briefing")
    assert "/checkin" in owner.delivered()[0].text
    write(owner, properties(mood=[3, 4] * 6 + [3, 2], headache=["no"] * 12 + ["yes"] * 2))
    await owner.app.scheduler.run_to_end("morning_briefing")
    [briefing] = owner.delivered()
    assert "Mood 2 of 5 (usual 3)" in shown(briefing)
    assert "Headache (on 1 of the 13 known days before)" in shown(briefing)
    assert briefing.file
    assert "No health data" not in briefing.text + model.requests[-1].last_user_text
    assert "2027-01-14 Thu|yes|2" in model.requests[-1].last_user_text
    chart, _ = await by_chat(owner, model, "trend_chart", {"metrics": ["Mood", "hrv"]})
    assert chart.file
    assert "mood: 14 days, average 3.4, 2 to 4; hrv: no figures" in model.requests[-1].tool_results[-1]


async def test_the_context_follows_an_edited_note_and_a_changed_role(owner):
    async def days():
        context = await owner.app.life_context.fetch(Period(jan(1), TODAY), ["outcomes"])
        return context.as_json()["outcomes"]["days"]

    for mood in (2, 4):
        write(owner, properties(mood=[mood]))
        assert await days() == await days() == [{"date": "2027-01-01", "mood": mood}]
    owner.app.outcomes.roles.choose("mood", {"is_outcome": False})
    assert await days() == []


async def test_the_benchmark_counts_hits_misses_and_false_finds(tmp_path, model, capsys):
    model.respond = finds_feelings
    path = tmp_path / "passages.yaml"
    path.write_text("""
known: [wine, mood]
passages:
  - {date: 2024-01-10, text: "Mood 4/5 after wine.", habits: [{name: wine}],
     symptoms: [{name: mood, rating: 4}]}
  - {date: 2024-01-10, text: "Anna has some headache."}
  - {date: 2024-01-12, text: "Restless legs last night.",
     symptoms: [{name: rls, also: [restless leg], day: 2024-01-11}]}
""")
    await extraction.main(path, model.settings)
    assert capsys.readouterr().out.endswith(
        "habits: precision 0/0 (0%), recall 0/1 (0%)\nsymptoms: precision 2/3 (67%), recall 2/2 (100%)\n"
    )
    assert (sent(*model.requests)["known_habits"], sent(*model.requests)["known_feelings"]) == (
        ["wine"],
        ["mood"],
    )


@pytest.mark.parametrize(
    ("name", "worded"),
    [("weight_kg", "Weight 72.4 kg"), ("ferritin_ug_l", "Ferritin 72.4 µg/L"), ("grip", "Grip 72.4")],
)
def test_a_measurements_unit_follows_its_figure(name, worded):
    metric = as_outcome(name, [72.4, 73.1], {"scale": "figure"})
    assert f"{metric.label} {metric.format(72.4)}" == worded
