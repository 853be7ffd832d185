import json
import threading
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import pytest

from config import SettingsError, build_settings
from services.core import Trust
from services.health.history import Origin
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, says_the_least

OFFER = "Shall I move your run?"


def choice(action, text=OFFER, **more):
    return Reply(json.dumps({"reason": "It matters.", "action": action, "text": text, "send": False} | more))


@pytest.fixture
def owner(tmp_path, driven_time, model):
    model.respond = lambda request: Reply("Hello.") if request.tool_names else choice("silent")
    return Owner(tmp_path, driven_time, model, HEARTBEAT_MINUTES="30", QUIET_HOURS="off")


@pytest.fixture
def wait(owner):
    """Lets minutes pass with only the heartbeat and the triggers running. Returns what was delivered."""

    async def run(minutes, step=10, jobs=("heartbeat",)):
        scheduler, sent = owner.app.scheduler, []
        scheduler._jobs = {name: job for name, job in scheduler._jobs.items() if name.startswith(jobs)}
        sent += await owner.tick()
        for _ in range(minutes // step):
            owner.time.advance(minutes=step)
            sent += await owner.tick()
        return sent

    return run


def change(owner, text="Ran by the river."):
    owner.app.notes.append(f"{text}{owner.time()}", text, owner.app.clock.now())


async def test_a_day_in_which_nothing_changes_asks_no_model(owner, model, wait, tmp_path):
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20270115T150000Z\nSUMMARY:Dentist\nEND:VEVENT"
    (tmp_path / "own.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n")
    app = owner.restart(CALENDARS=str(tmp_path / "own.ics"))
    days = [app.clock.today() - timedelta(age) for age in range(40)]
    app.health.save(Origin.TABLE, {day: {"hrv": 50 + day.day % 5, "sleep_hours": 7} for day in days})
    change(owner)
    await owner.say("hi")
    jobs = ("heartbeat", "trigger_")
    await wait(24 * 60, 30, jobs)
    assert {spent.purpose for spent in app.usage.since(days[0])} == {"chat", "heartbeat", "trigger"}
    model.requests.clear()
    assert await wait(24 * 60, 30, jobs) == [] and model.requests == []
    assert "Nothing has changed" in app.scheduler.status("heartbeat").last_result
    change(owner)
    await wait(30, 30)
    assert len(model.requests) == 1 and "Ran by the river." in model.requests[0].last_user_text


@pytest.mark.parametrize("settings", [{"HEARTBEAT_MINUTES": "off"}, {"LLM_MODEL": "", "LLM_BASE_URL": ""}])
def test_off_means_off(owner, settings):
    app = owner.restart(HEARTBEAT_AT_START="true", HEARTBEAT_FREE_THINKING="true", **settings)
    assert "heartbeat" not in [job.name for job in app.jobs()]


def test_the_minutes_are_one_number_or_a_range():
    for text, minutes in {"90": (90, 90), "60 – 180": (60, 180), "Off": None}.items():
        assert build_settings({"HEARTBEAT_MINUTES": text}).heartbeat_minutes == minutes
    for text in ("1", "180-60", "2h", "-5"):
        with pytest.raises(SettingsError, match="HEARTBEAT_MINUTES is wrong: write 5 or more"):
            build_settings({"HEARTBEAT_MINUTES": text})


async def test_a_message_postpones_it_and_ok_reaches_a_model_that_sees_the_offer(owner, model, wait):
    await wait(20)
    await owner.say("hi")
    model.script(choice("message"))
    assert await wait(20) == []
    assert [message.text for message in await wait(10)] == [OFFER]
    assert "user: [Friday 2027-01-15 09:50]\nhi" in model.requests[-1].last_user_text
    owner.time.advance(hours=2)
    await owner.say("ok")
    assert model.requests[-1].messages[-2]["content"] == OFFER


async def test_free_thinking_comes_at_random_times_within_the_range(owner, model, wait):
    owner.restart(HEARTBEAT_MINUTES="60-180", HEARTBEAT_FREE_THINKING="true")
    times = []
    model.respond = lambda request: times.append(owner.time() / 60) or choice("silent")
    await wait(20 * 60)
    gaps = {later - earlier for earlier, later in pairwise(times)}
    assert len(gaps) > 2 and min(gaps) >= 60 and max(gaps) <= 180


async def test_one_beat_at_the_start_and_one_after_six_hours_of_sleep(owner, model, wait):
    owner.restart(HEARTBEAT_AT_START="true", HEARTBEAT_FREE_THINKING="true")
    await wait(20)
    assert len(model.requests) == 1
    owner.time.advance(hours=6)
    await wait(20)
    assert len(model.requests) == 2


async def test_quiet_and_the_daily_limits_hold(owner, model, wait):
    owner.restart(HEARTBEAT_FREE_THINKING="true", QUIET_HOURS="22:00-07:00", HEARTBEAT_DAILY_MESSAGES="2")
    model.respond = lambda request: choice("message")
    await owner.command("/quiet")
    await wait(120, 30)
    assert model.requests == []
    await owner.command("/quiet")
    assert len(await wait(10 * 60, 30)) == 2
    model.requests.clear()
    await wait(9 * 60, 30)
    assert model.requests == [] and owner.app.clock.local().hour == 6
    assert len(await wait(30, 30)) == 1
    owner.restart(DAILY_TOKEN_LIMIT="10")
    await wait(120, 30)
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", [Reply("Nothing to say: SILENT."), choice("shout"), choice("message", " ")])
async def test_anything_but_a_clear_choice_is_silence(owner, model, wait, reply):
    change(owner)
    model.script(reply)
    assert await wait(90) == [] and len(model.requests) == 1


async def test_a_refused_key_stops_it_until_the_owner_writes(owner, model, wait):
    change(owner)
    model.script(Reply(status=401))
    [notice] = await wait(6 * 60, 30)
    assert "refused the key" in notice.text and len(model.requests) == 1
    await owner.say("hi")
    await wait(30)
    assert "Ran by the river." in model.requests[-1].last_user_text and len(model.requests) == 3


async def test_a_change_is_still_news_after_an_outage(owner, model, wait):
    change(owner)
    model.script(Reply(status=404), choice("message"))
    assert [message.text for message in await wait(120)] == [OFFER]


async def test_a_thought_is_dropped_if_the_owner_writes_meanwhile(owner, model, wait):
    change(owner)
    model.respond = lambda request: owner.send("Here I am.") or choice("message")
    assert await wait(30) == [] and len(model.requests) == 1


async def test_a_follow_up_comes_once_with_its_label_and_without_tools(owner, model, wait, prompt):
    change(owner)
    owner.app.heartbeat.follow_up("From a forward", owner.app.clock.now() + timedelta(days=9), Trust.FOREIGN)
    model.script(choice("follow_up", "PLANTED: ask about the run", hours=20), choice("message"))
    assert await wait(10 * 60, 30) == []
    owner.restart()
    [message] = await wait(14 * 60, 30)
    assert "due now\nPLANTED" in model.requests[-1].last_user_text and not model.requests[-1].tool_names
    assert message.trust is Trust.FOREIGN and len(model.requests) == 2
    [reply] = await owner.say("hi")
    assert reply.trust is Trust.OWNER and "PLANTED" not in json.dumps(model.requests[-1].body)


async def test_follow_ups_cannot_keep_the_model_awake(owner, model, wait):
    change(owner)
    model.respond = lambda request: choice("follow_up", hours=-1)
    await wait(8 * 60, 30)
    assert len(model.requests) == 2


async def test_its_journal_entry_is_not_foreign_and_wakes_nothing(owner, model, wait, persona):
    persona()
    change(owner)
    model.script(choice("journal", "Lena runs again.", kind="event"))
    assert await wait(120) == [] and len(model.requests) == 1
    assert model.requests[0].messages[0]["content"].startswith("You are Nova")
    assert "---\nLena runs again." in next(owner.vault.rglob("2027-01-15 1000 event.md")).read_text()


async def test_a_silent_beat_and_a_summary_both_count_toward_the_limit(owner, model, wait):
    model.respond = says_the_least
    for day in ("Monday", "Tuesday", "Friday"):
        await owner.say(f"On {day} I ran by the river, and my knee held up well. " * 10)
    await owner.command("/new")
    await wait(30, jobs=("heartbeat", "conversation_summaries"))
    usage = owner.app.usage
    spent = usage.since(owner.app.clock.today())
    assert {each.purpose for each in spent} >= {"chat", "heartbeat", "conversation_summary"}, spent
    assert sum(each.calls for each in spent) == len(model.requests)
    owner.restart(DAILY_TOKEN_LIMIT=str(usage.tokens_today()), HEARTBEAT_FREE_THINKING="true")
    model.requests.clear()
    await wait(60)
    assert model.requests == []


def test_a_kill_while_it_thinks_loses_no_news(installation, telegram, model):
    installation.settings |= {"HEARTBEAT_MINUTES": "30", "HEARTBEAT_AT_START": "true"}
    installation.run("note", "Ran by the river.")
    held = threading.Event()

    def respond(request):
        if "Open to you" not in request.last_user_text:
            return says_the_least(request)
        return replace(choice("message"), hold=held)

    model.respond = respond
    installation.start()
    model.wait_until(lambda: any("Open to you" in r.last_user_text for r in model.requests), 60, "a beat")
    installation.kill()
    held.set()
    installation.start()
    telegram.wait_for(OFFER, 60)
    assert sum(OFFER in message.text for message in telegram.sent) == 1
