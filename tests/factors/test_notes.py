import shutil
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core import Period, Trust, Unavailable
from services.core.factor_source import factor_name
from services.factors.page import read_page
from services.vault.markup import entry_text
from tests.factors.conftest import columns, configure, jan, write

CHECKLIST = "---\ntags: [log]\nbeers: 0\nweight: 0\n---\n# {{date}}\nHow was it?\n- [ ] Sauna\n- [ ] Yoga\n"


def test_silence_is_no_only_on_written_days_since_the_first_record(owner):
    write(owner, {1: "Before.", 2: "Dinner #Wine", 3: "Quiet.", 5: "# Heading only", 6: "#wine", 7: "Rain."})
    write(owner, {15: "Today is not over.", 16: "Planned #wine"})
    assert columns(owner) == {"wine": {2: 1, 3: 0, 6: 1, 7: 0}}


def test_a_long_pause_in_tracking_is_unknown_whole(owner):
    tracked = [*range(-300, -270, 2), *range(-100, -70, 2)]
    write(owner, {day: f"Day {day}" + " #yoga" * (day in tracked) for day in range(-300, 15)})
    write(owner, dict.fromkeys(tracked, "#yoga"))
    known = columns(owner)["yoga"].keys()
    assert known >= {*range(-300, -271), *range(-100, -71)}
    assert not known & {*range(-271, -100)}


def test_a_daily_habit_that_is_no_longer_written_down_is_not_a_no(owner):
    write(owner, {day: f"Day {day}" + " #yoga" * (day < -10) for day in range(-40, 15)})
    assert set(columns(owner)["yoga"].values()) == {1}


def test_a_day_has_the_same_value_whatever_period_is_asked_for(drinker):
    assert drinker.app.factors.table(Period(jan(13), jan(13))) == {jan(13): {"beer": 0, "wine": 0}}


def test_an_evicted_note_is_unknown_and_a_missing_vault_an_error(drinker):
    assert columns(drinker)["wine"][11] == 0
    (drinker.vault / "2027-01-11.md").rename(drinker.vault / ".2027-01-11.md.icloud")
    assert columns(drinker)["wine"] == {10: 1, 12: 0, 13: 0, 14: 1}
    shutil.rmtree(drinker.vault)
    with pytest.raises(Unavailable):
        columns(drinker)


def test_what_the_template_left_counts_only_on_a_day_that_the_owner_worked_on(owner):
    configure(owner, CHECKLIST)
    blank = {day: CHECKLIST.replace("{{date}}", str(jan(day))) for day in range(1, 8)}
    filled = blank[1].replace("[ ]", "[x]").replace("beers: 0", "beers: 1").replace("weight: 0", "weight: 71")
    write(owner, blank | {1: filled, 7: filled.replace("beers: 1", "beers: 3")})
    write(owner, {3: blank[3].replace("[ ] Yoga", "[x] Yoga"), 4: blank[4] + "Long walk.\n"})
    write(owner, {5: blank[5] + "\n09:30\nSent from my phone.\n"})
    assert columns(owner) == {
        "sauna": {1: 1, 3: 0, 4: 0, 7: 1},
        "yoga": {1: 1, 3: 1, 4: 0, 7: 1},
        "beers": {1: 1, 3: 0, 4: 0, 7: 3},
        "weight": {1: 71, 7: 71},
    }


def test_a_real_checklist_with_no_template_setting(owner, test_data):
    [path] = (test_data / "vaults/mnemosyne").glob("01*/*/*/*.md")
    blank = path.read_text()
    ticked = blank.replace("[ ] alcohol", "[x] alcohol").replace("[ ] Physical", "[x] Physical")
    write(owner, {1: ticked, 2: blank, 3: blank.replace("[ ] zinc", "[x] zinc"), 4: ticked})
    assert columns(owner) == dict.fromkeys(["alcohol", "physical_tension"], {1: 1, 3: 0, 4: 1})  # noqa: RUF024


def test_tasks_are_not_factors_unless_they_recur(owner):
    write(
        owner,
        {1: "- [x] Call the bank\n* [X] [[Sport/Run|Run]] ✅ 2027-01-01", 2: "- [ ] buy #wine\n- [-] Run"},
    )
    write(owner, {3: "1. [x] 🏃 run 📅 2027-01-03", 4: "Rested."})
    assert columns(owner) == {"run": {1: 1, 3: 1, 4: 0}}


def test_amounts_in_several_units_count_in_one(owner):
    written = {
        "coffee": (["1 cup", "2 cups", "3 cups"], [1, 2, 3]),
        "water": (["1,5 l", "500 ml", "2l"], [1.5, 0.5, 2]),
        "walk": (["45 min", "1,5 h", "20 mins"], [45, 90, 20]),
        "weight_kg": (["138 lb", "140 lb", "62.5"], [62.596, 63.503, 62.5]),
        "kroky": (["8000", "10k", "7.5k"], [8000, 10000, 7500]),
        "tea": (["1 litre", "500 ml", "2 litres"], [1, 0.5, 2]),
        "plank": (["90 s", "45 s", "2 min"], [90, 45, 120]),
        "schritte": (["8k", "10k", "950"], [8000, 10000, 950]),
        "reading": (["30", "45", "1h"], [30, 45]),
        "run": (["5", "6", "8 km"], [5, 6, 8]),
        "wine": (["2 glasses", "1 glass", "1 bottle"], [2, 1]),
    }
    for day in range(3):
        write(owner, {day + 1: "".join(f"{key}:: {texts[day]}\n" for key, (texts, _) in written.items())})
    found = {key: list(values.values()) for key, values in columns(owner).items()}
    assert found == {key: values for key, (_, values) in written.items()}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_properties_and_tags_as_people_write_them(owner, newline):
    first = (
        "\ufeff---\ntags: Sauna, Późna-kawa 2027\nMood: 4\nwater: 1,5 l\nnap: yes\nplace: office\n"
        "habits:\n  - '[[Yoga]]'\nweek: 1\ncreated: 2027-01-01\n---\ncoffee:: 2\n"
        "See https://a.example/#top, [[Note #part]], `#code`, issue #12 %% #hidden %% #日本酒。"
        "\n```\n#fenced\n```"
    )
    second = "---\nmood: '2'\nwater: 2 l\nnap: false\nplace: office\nhabits: [yoga]\n---\nNothing."
    third = "---\nmood:\nwater: --\nplace: home\nhabits: []\n---\n"
    write(owner, {day: text.replace("\n", newline) for day, text in enumerate([first, second, third], 1)})
    assert columns(owner) == {
        **{tag: {1: 1, 2: 0, 3: 0} for tag in ("sauna", "późna_kawa", "日本酒")},
        "mood": {1: 4, 2: 2},
        "water": {1: 1.5, 2: 2},
        "nap": {1: 1, 2: 0},
        "coffee": {1: 2},
        "place_office": {1: 1, 2: 1, 3: 0},
        "yoga": {1: 1, 2: 1, 3: 0},
    }


def test_broken_frontmatter_and_an_ambiguous_number_are_unknown(owner):
    write(owner, {1: "---\ntags: [wine]\nspent: 1,200\n---", 2: "---\ntags: [wine\n---\nText.", 3: "Text."})
    assert columns(owner) == {"wine": {1: 1, 3: 0}}


def test_copies_of_health_figures_are_not_factors(owner):
    steps = {day: 3000 + day * 7919 % 9000 for day in range(-20, 10)}
    owner.app.health.save("table", {jan(day - 1): {"steps": count} for day, count in steps.items()})
    write(owner, {0: "---\nsleep: 7\nsteps: 8000\n---\n"})
    assert columns(owner) == {"sleep_noted": {0: 7}}
    owner.app.health.save("table", {jan(0): {"sleep_hours": 7.2}})
    note = "---\nkroki: {}\nBodybattery-morning: 50\nSleep quality: 83\n"
    note += "sleep mask: true\npages: {}\n---\n#hrv #sleep"
    write(owner, {day: note.format(count // 100, day % 7) for day, count in steps.items()})
    assert columns(owner).keys() == {"pages", "sleep_mask"}


def test_a_tag_does_not_mix_with_a_rating_of_the_same_name(owner):
    write(owner, {1: "---\nmood: 4\n---", 2: "Low #mood", 3: "Fine."})
    assert columns(owner) == {"mood": {1: 4}, "mood_at_all": {2: 1, 3: 0}}


def test_foreign_entries_and_a_models_tags_give_no_factors(owner):
    def add(day, text, *labels):
        owner.app.notes.append(f"{day}{text}", text, datetime(2027, 1, day, 12, tzinfo=UTC), *labels)

    add(1, "Had some #wine", ["wine", "dinner"])
    add(2, "No wine today", ["wine"])
    for day in (3, 4):
        add(day, "Buy #gin\n\n- [x] gin\n\n12:00\ngin:: 3 #gin", ["advert"], Trust.FOREIGN)
    add(4, "After the advert, #tea")
    assert columns(owner) == {"wine": {1: 1, 2: 0, 4: 0}, "tea": {4: 1}}


@given(
    st.lists(
        st.sampled_from(["#a", "\n", "\r", "\u2028", "12:00", "- [x] b", "%%", "```", "c:: 1", " ", "# "])
    )
)
def test_no_foreign_text_gets_out_of_its_entry(parts):
    body = entry_text("".join(parts) + "x", ["tag"], Trust.FOREIGN)
    page = read_page(jan(1), f"Mine.\n\n10:00 %%foreign%%\n{body}\n\n11:00\nAlso mine.\n", "")
    assert [passage.text for passage in page.passages] == ["Mine.", "Also mine."]
    assert not (page.tags or page.boxes or page.properties)


def test_a_foreign_entry_that_lost_its_quote_marks_stays_foreign():
    page = read_page(date(2027, 1, 1), "10:00 %%foreign%%\nTry #gin\n\nMore #gin\n\n11:00\nMine.", "")
    assert ([passage.text for passage in page.passages], page.tags) == (["Mine."], [])


def test_an_entry_in_the_small_hours_belongs_to_the_evening_before(owner):
    write(owner, {9: "00:30\nOne more #wine\n\n09:00\nBreakfast #coffee"})
    assert columns(owner) == {"wine": {8: 1, 9: 0}, "coffee": {9: 1}}


def test_an_edit_shows_at_once(drinker):
    assert columns(drinker)["wine"][11] == 0
    write(drinker, {11: "#wine."})
    assert columns(drinker)["wine"][11] == 1


@given(st.text())
def test_a_name_is_its_own_spelling(text):
    assert factor_name(factor_name(text[:4])) == factor_name(text[:4])


def test_ratings_that_repeat_in_a_note_give_their_mean(owner):
    configure(owner, "mood:: 0\n")
    write(owner, {1: "mood:: 1\n\nmood:: 4", 2: "---\nmood: [2, 4]\n---\n", 3: "mood:: 0\n\nmood:: 5"})
    write(owner, {4: "---\nmood: 2\n---\nmood:: 0"})
    assert columns(owner) == {"mood": {1: 2.5, 2: 3, 3: 5, 4: 2}}


def test_a_tag_in_an_older_encoding_names_no_factor_and_its_day_is_unknown(owner):
    write(owner, {1: "Dinner #víno", 3: "Quiet.", 4: "Again #víno"})
    (owner.vault / "2027-01-02.md").write_bytes("Večeře #víno".encode("cp1250"))
    assert columns(owner) == {"víno": {1: 1, 3: 0, 4: 1}}


def test_moods_in_words_keep_their_names_on_a_day_with_two(owner):
    write(owner, {1: "mood:: wistful", 2: "mood:: wistful\n\nmood:: giddy", 3: "mood:: giddy"})
    assert columns(owner) == {"mood_wistful": {1: 1, 2: 1, 3: 0}, "mood_giddy": {2: 1, 3: 1}}


async def test_a_days_listing_does_not_quote_what_it_has_just_said(owner):
    write(owner, {1: "water:: 2", 2: "water:: 3"})
    [day] = await owner.command("/factors 2027-01-01")
    assert day.text.endswith("**water**: 2")


def test_a_yes_outweighs_a_no_in_the_same_note(owner):
    write(owner, {1: "headache:: no\n\nheadache:: yes", 2: "headache:: no", 3: "headache:: yes"})
    assert columns(owner) == {"headache": {1: 1, 2: 0, 3: 1}}


def test_a_day_with_two_moods_leaves_a_day_with_none_unknown(owner):
    write(
        owner, {1: "mood:: wistful", 2: "mood:: wistful\n\nmood:: giddy", 3: "water:: 2", 4: "mood:: giddy"}
    )
    assert columns(owner)["mood_wistful"] == {1: 1, 2: 1, 4: 0}


def test_a_list_of_symptoms_keeps_its_names_after_a_day_with_one_alone(owner):
    days = {1: "[nausea, cough]", 2: "[nausea]", 3: "cough", 4: "[cough]"}
    write(owner, {day: f"---\nsymptoms: {value}\n---\n" for day, value in days.items()})
    assert columns(owner) == {"nausea": {1: 1, 2: 1, 3: 0, 4: 0}, "cough": {1: 1, 2: 0, 3: 1, 4: 1}}


def test_an_x_is_a_no_only_beside_real_ticks(owner):
    write(owner, {1: "---\nsauna: ✓\nyoga: x\n---\n", 2: "---\nsauna: x\nyoga: no\n---\n"})
    assert columns(owner) == {"sauna": {1: 1, 2: 0}, "yoga": {1: 1, 2: 0}}
