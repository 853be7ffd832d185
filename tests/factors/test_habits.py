import json
from datetime import UTC, datetime, timedelta

import pytest

from services.core import Trust
from services.factors.habits import Mention
from services.factors.page import DiaryPassage
from services.health.readings import Readings
from tests.factors.conftest import columns, configure, jan, write
from tests.support.fake_model import Reply
from tests.support.in_process import shown

PHRASES = {
    "two beers last night": ("beer", True, 1),
    "a beer tonight": ("beer", True, 0),
    "no beer today": ("beer", False, 0),
    "wine with dinner": ("wine", True, 0),
}


def sent(request):
    return json.loads(request.last_user_text)


def finds_phrases(request):
    mentions = [
        {
            "passage": passage["passage"],
            "quote": quote,
            "habit": habit,
            "happened": happened,
            "days_ago": back,
        }
        for passage in sent(request)["passages"]
        for quote, (habit, happened, back) in PHRASES.items()
        if quote in passage["text"].lower()
    ]
    return Reply(json.dumps({"mentions": mentions}))


@pytest.fixture(autouse=True)
def reader(model):
    model.respond = finds_phrases


async def extract(owner):
    owner.app.scheduler.statuses()
    status = await owner.app.scheduler.run_to_end("habit_extraction")
    return status, owner.delivered()


def texts(model):
    return [[passage["text"] for passage in sent(request)["passages"]] for request in model.requests]


async def test_last_night_is_yesterday_and_the_quote_is_kept(owner):
    write(owner, {13: "Dull day.", 14: "08:00\nTwo beers last night. #beer\n\n19:00\nTired."})
    await extract(owner)
    assert columns(owner) == {"beer": {13: 1, 14: 0}}
    [day] = await owner.command("/factors 2027-01-13")
    assert "beer: yes · Two beers last night" in shown(day)


async def test_each_paragraph_is_sent_once_and_nothing_new_costs_nothing(owner, model):
    configure(owner, "# {{date}}\nHow was it?\n- [ ] Yoga\n")
    await extract(owner)
    now = owner.app.clock.now()
    owner.app.notes.append("1", "Wine with dinner.", now, ["food"])
    owner.app.notes.append("2", "A beer tonight, says the advert.", now, trust=Trust.FOREIGN)
    await extract(owner)
    owner.restart()
    await extract(owner)
    owner.app.notes.append("3", "A beer tonight.", now)
    await extract(owner)
    assert texts(model) == [["Wine with dinner."], ["A beer tonight."]]
    assert sent(model.requests[1])["known_habits"] == ["wine"]
    owner.app.notes.remove("1")
    assert columns(owner) == {"beer": {15: 1}}


async def test_an_unread_note_is_unknown_and_so_is_the_evening_before_it(owner):
    owner.time.advance(days=-3)
    write(owner, {10: "A beer tonight.", 11: "Quiet.", 12: "Rain."})
    await extract(owner)
    owner.time.advance(days=3)
    write(owner, {13: "Two beers last night."})
    assert columns(owner) == {"beer": {10: 1, 11: 0}}
    await extract(owner)
    assert columns(owner) == {"beer": {10: 1, 11: 0, 12: 1, 13: 0}}
    (owner.vault / "2027-01-13.md").rename(owner.vault / ".2027-01-13.md.icloud")
    assert columns(owner) == {"beer": {10: 1, 11: 0}}


async def test_a_quote_that_is_not_in_the_text_gives_neither_yes_nor_no(owner, model):
    write(owner, {13: "A beer,  tonight!", 14: "Had a lager."})
    claims = [(2, "a beer tonight", "Beer"), (1, "drank beer", "beer"), (1, "", "gin"), (9, "lager", "lager")]
    mentions = [
        {"passage": number, "quote": quote, "habit": habit, "happened": True, "days_ago": 0}
        for number, quote, habit in claims
    ]
    model.script(Reply(json.dumps({"mentions": mentions})))
    await extract(owner)
    assert columns(owner) == {"beer": {13: 1}}


@pytest.mark.parametrize(
    ("small_hours", "days_ago", "weekday", "expected"),
    [
        (False, 0, None, 9),
        (False, 1, None, 8),
        (True, 0, None, 8),
        (True, 1, None, 8),
        (False, 0, "tuesday", 5),
        (False, 0, "saturday", 9),
        (False, -1, None, None),
        (False, 10**12, None, None),
    ],
)
def test_code_works_out_the_date(small_hours, days_ago, weekday, expected):
    mention = Mention(passage=1, quote="", habit="", happened=True, days_ago=days_ago, weekday=weekday)
    assert mention.day(DiaryPassage(jan(9), jan(9 - small_hours), "", "")) == (expected and jan(expected))


async def test_wine_on_friday_meets_the_night_that_began_after_midnight(owner):
    owner.restart(TIMEZONE="Europe/Athens", DAYWARD_HOME=str(owner.vault.parent / "athens"))
    friday, saturday = jan(8), jan(9)
    owner.time.advance(days=-6)
    owner.app.notes.append("1", "Wine with dinner.", datetime(2027, 1, 8, 19, tzinfo=UTC))
    night = Readings(days={saturday: {"hrv": 38}})
    night.add_bedtime(saturday, owner.app.clock.local(datetime(2027, 1, 8, 22, 40, tzinfo=UTC)))
    owner.app.health.store("garmin", night)
    await extract(owner)
    period = owner.app.life_context.period(friday, saturday)
    assert owner.app.factors.table(period) == {
        friday: {"wine": 1, "bedtime": pytest.approx(24 + 40 / 60, abs=0.01)}
    }
    assert owner.app.health.days(period) == {friday + timedelta(days=1): {"hrv": 38}}
    [day] = await owner.command("/factors bedtime 2027-01-08")
    assert "bedtime: 00:40" in shown(day)
    await owner.tap(*await owner.command("/factors bedtime"), "Correct a day")
    await owner.reply("yesterday")
    await owner.reply("01:30")
    assert owner.app.factors.table(period)[friday]["bedtime"] == 25.5


async def test_backfill_waits_for_the_owner_and_leaves_half_the_tokens(owner, model):
    owner.restart(DAILY_TOKEN_LIMIT="16000")
    write(owner, dict.fromkeys(range(1, 9), f"A beer tonight. {'La ' * 1200}"))
    await extract(owner)
    assert not model.requests

    [overview] = await owner.command("/factors")
    [offer] = await owner.tap(overview, "Find habits in older notes")
    assert "8, back to 2027-01-01" in shown(offer)
    await owner.tap(offer, "Start")
    await extract(owner)
    assert 0 < owner.app.usage.tokens_today() <= 8_000
    assert 8 in columns(owner)["beer"] and 1 not in columns(owner)["beer"]

    write(owner, {15: "Wine with dinner."})
    await extract(owner)
    assert texts(model)[-1] == ["Wine with dinner."]
    for _ in range(4):
        owner.time.advance(days=1)
        if "through your older notes" in shown((await extract(owner))[1][-1]):
            break
    assert not owner.app.habits.backfilling
    assert columns(owner)["beer"] == dict.fromkeys(range(1, 9), 1) | {15: 0}
    assert sum(map(len, texts(model))) == 9


async def test_a_paragraph_that_the_model_chokes_on_is_given_up_alone(owner, model):
    write(owner, {13: f"A beer tonight. {'La ' * 400}", 14: "Indigestible."})
    model.respond = lambda request: (
        Reply("I cannot.") if "Indigestible" in request.last_user_text else finds_phrases(request)
    )
    failed = [(await extract(owner))[0].last_failed for _ in range(5)]
    assert (failed, len(model.requests)) == ([True, True, True, False, False], 4)
    assert columns(owner) == {"beer": {13: 1}}


async def test_an_outage_gives_nothing_up(owner, model):
    write(owner, {14: "A beer tonight."})
    model.respond = lambda request: Reply(status=401)
    for _ in range(4):
        await extract(owner)
    model.respond = finds_phrases
    await extract(owner)
    assert columns(owner) == {"beer": {14: 1}}


async def test_nothing_from_a_private_folder_reaches_a_model_even_if_it_was_read_before(owner, model):
    configure(owner, format="YYYY/YYYY-MM-DD")
    write(owner, {-1: "Wine with dinner. #therapy"}, "2026")
    owner.app.habits.set_backfilling(True)
    await extract(owner)
    assert columns(owner).keys() == {"wine", "therapy"}

    owner.restart(PRIVATE_FOLDERS="2026")
    write(owner, {0: "A secret. #divorce"}, "2026")
    write(owner, {14: "A beer tonight."}, "2027")
    owner.app.habits.set_backfilling(True)
    await extract(owner)
    assert sent(model.requests[-1]) == {
        "known_habits": [],
        "known_feelings": [],
        "passages": [{"passage": 1, "text": "A beer tonight."}],
    }
    assert columns(owner).keys() == {"beer"}
