import asyncio
import json
from datetime import date, timedelta

import pytest

from config import build_settings
from services.core import Period, Trust
from services.reminders.schedule import Schedule
from services.reminders.wording import briefing_lines
from tests.support.app import App
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown


@pytest.fixture
def alone(tmp_path, driven_time):
    """An owner with no model, on Friday 15 January 2027 at 09:30 in Warsaw."""
    return Owner(tmp_path, driven_time)


async def due(owner, moment=None, **later):
    owner.time.set(moment) if moment else owner.time.advance(**later)
    app = owner.app
    while await app.reminder_delivery.send_next():
        pass
    while await app.job("Reminders").run.__self__.run_next_prompt():
        pass
    return owner.delivered()


def calls(model, name, **arguments):
    model.respond = lambda request: (
        Reply("Fine.") if request.tool_results else Reply(calls=[(name, arguments)])
    )


async def use(owner, model, name, labels=None, **arguments):
    owner.app.history.keep_tools_loaded(owner.app.history.current_conversation(), {name})
    calls(model, name, **arguments)
    return await owner.say("Please do.", **labels or {})


def labels(message):
    return [button.label for row in message.buttons for button in row]


async def times_sent(owner, hours):
    times = []
    for _ in range(hours * 4):
        times += [f"{owner.app.clock.local():%d %H:%M%z}" for _ in await due(owner, minutes=15)]
    return times


async def test_a_daily_reminder_keeps_its_local_time_across_the_spring_change(alone):
    alone.time.set("2027-03-27T00:00+01:00")
    await alone.command("/remind daily 07:15 stretch")
    assert await times_sent(alone, 70) == ["27 07:15+0100", "28 07:15+0200", "29 07:15+0200"]


@pytest.mark.parametrize(
    ("start", "when", "expected"),
    [
        ("2027-03-28T00:30+01:00", "in 3 hours", "28 04:30+0200"),
        ("2027-10-31T00:00+02:00", "daily 02:30", "31 02:30+0200"),
        ("2027-03-28T00:00+01:00", "daily 02:30", "28 03:30+0200"),
    ],
)
async def test_in_the_night_of_a_clock_change_it_fires_once(alone, start, when, expected):
    alone.time.set(start)
    await alone.command(f"/remind {when}: look")
    assert await times_sent(alone, 8) == [expected]


async def test_it_arrives_once_through_quiet_and_joins_the_history(alone):
    await alone.command("/quiet on")
    alone.time.set("2027-01-15T23:00+01:00")
    [receipt] = await alone.command("/remind In 5 minutes: water the *basil*")
    assert shown(receipt).startswith("⏰ Reminder for Friday 15 January 2027 at 23:05 (Europe/Warsaw)")
    assert await due(alone, seconds=299) == []
    [message] = await due(alone, seconds=1)
    assert shown(message) == "⏰ water the *basil*"
    alone.restart()
    assert await due(alone, minutes=20) == []
    assert alone.app.history.window(1, "")[-1].label == "reminder"


async def test_a_failure_to_queue_it_leaves_it_due(alone, monkeypatch):
    await alone.command("/remind in 1 minute tea")
    monkeypatch.setattr(alone.app.outbox, "put", lambda message: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await due(alone, minutes=1)
    alone.restart()
    assert [shown(message) for message in await due(alone, seconds=5)] == ["⏰ tea"]


async def test_after_downtime_one_late_message_stands_for_all(alone):
    await alone.command("/remind every day at 21:00 pill")
    [message] = await due(alone, "2027-01-17T23:00+01:00")
    assert shown(message) == (
        "⏰ pill\n2 h late: it was due Sun 17 Jan, 21:00. "
        "This also stands for 2 earlier times, from Fri 15 Jan, 21:00."
    )
    assert await times_sent(alone, 24) == ["18 21:00+0100"]


async def test_times_count_from_when_the_message_was_sent(owner, model):
    sent = owner.app.clock.now() - timedelta(minutes=20)
    receipt, _ = await use(owner, model, "set_reminder", {"sent_at": sent}, text="oven", when="in 1 hour")
    text = "/remind in 1 hour oven"
    owner.app.dispatcher.command(owner.app.inbox.store(None, text, sent), text)
    assert ["at 10:10" in shown(each) for each in (receipt, *await owner.answers())] == [True, True]


async def test_in_a_chat_open_for_days_code_resolves_and_echoes_the_date(owner, model):
    owner.time.set("2027-01-18T10:00+01:00")
    await owner.say("hello")
    owner.time.set("2027-01-20T10:00+01:00")
    receipt, _ = await use(owner, model, "set_reminder", text="dentist", when="Friday at 9")
    assert "Friday 22 January 2027 at 09:00 (Europe/Warsaw)" in shown(receipt)
    await owner.tap(receipt, "Undo")
    assert await due(owner, days=3) == []


async def test_a_model_that_only_claims_to_have_set_it_yields_no_receipt(owner, model):
    model.respond = lambda request: Reply("Done, I will remind you.")
    [reply] = await owner.say("Remind me tomorrow to call")
    assert "Undo" not in labels(reply) and owner.app.reminders.timed() == []


async def test_a_past_time_sets_nothing_until_the_offer_is_tapped(alone):
    alone.time.set("2027-01-15T18:00+01:00")
    [card] = await alone.command("/remind today at 17:00 call")
    assert "That time has passed" in shown(card) and alone.app.reminders.timed() == []
    [receipt] = await alone.tap(card, "Sat 16 Jan, 17:00")
    await alone.tap(card, "Sat 16 Jan, 17:00")
    assert "Saturday 16 January 2027 at 17:00" in shown(receipt) and len(alone.app.reminders.timed()) == 1


async def test_a_text_without_a_time_can_become_a_task(alone):
    [card] = await alone.command("/remind buy 12 eggs")
    await alone.tap(card, "Keep as a task")
    assert [task.text for task in alone.app.task_list.open().tasks] == ["buy 12 eggs"]


async def test_a_time_in_another_language_is_read_before_a_colon(alone):
    [receipt] = await alone.command("/remind jutro o 9:00: podlać bazylię")
    assert "Saturday 16 January 2027 at 09:00" in shown(receipt) and "podlać bazylię" in shown(receipt)


@pytest.mark.parametrize("typed", ["tomorrow at 9", "31 February x", "in 5 minutes " + "x" * 3000])
async def test_bad_input_gets_one_clear_line(alone, typed):
    [refusal] = await alone.command(f"/remind {typed}")
    assert shown(refusal).startswith("⚠️") and "went wrong" not in shown(refusal)
    assert alone.app.reminders.timed() == []


async def test_snooze_and_done(alone):
    await alone.command("/remind in 1 minute tea !high")
    [message] = await due(alone, minutes=1)
    assert "❗ tea (overdue)" in shown((await alone.command("/reminders"))[0])
    await alone.tap(message, "Snooze 10 min")
    assert await due(alone, minutes=9) == []
    [again] = await due(alone, minutes=1)
    [receipt] = await alone.tap(again, "Done")
    assert alone.app.reminders.timed() == []
    await alone.tap(receipt, "Undo")
    assert alone.app.reminders.timed()[0].overdue and await due(alone, days=1) == []


async def test_a_routine_keeps_its_times_through_snooze_and_done_and_ends_when_deleted(alone):
    await alone.command("/remind every day at 10:00 pill")
    [message] = await due(alone, minutes=30)
    await alone.tap(message, "Snooze 1 h")
    await alone.tap(message, "Snooze 1 h")
    assert await times_sent(alone, 2) == ["15 11:00+0100"]
    await alone.tap(message, "Done")
    assert await times_sent(alone, 24) == ["16 10:00+0100"]
    [listing] = await alone.command("/reminders")
    [details] = await alone.tap(listing, "1. pill")
    await alone.tap(details, "Delete")
    assert await due(alone, days=2) == []


async def test_tasks_are_listed_by_priority_ticked_off_cleared_and_restored(alone):
    for text in ("stamps !low", "milk", "!high taxes"):
        await alone.command(f"/tasks {text}")
    await alone.command("/remind tomorrow call")
    [listing] = await alone.command("/tasks")
    assert labels(listing) == ["1. taxes", "2. milk", "3. stamps"]
    await alone.tap(listing, "2. milk")
    [cleared] = await alone.command("/tasks_clear")
    assert alone.app.task_list.open().tasks == [] and len(alone.app.reminders.timed()) == 1
    await alone.tap(cleared, "Undo")
    assert [task.text for task in alone.app.task_list.open().tasks] == ["taxes", "stamps"]


async def test_the_model_lists_changes_and_deletes_with_undo(owner, model):
    await owner.command("/remind tomorrow at 9 call")
    await use(owner, model, "list_reminders")
    assert model.requests[-1].tool_results == ["1. Sat 16 Jan, 09:00: call"]
    receipt, _ = await use(owner, model, "change_reminder", which=1, when="Monday 14:00", text="call Ola")
    assert "Monday 18 January 2027 at 14:00" in shown(receipt)
    await owner.tap(receipt, "Undo")
    receipt, _ = await use(owner, model, "change_reminder", which=1, action="delete")
    assert owner.app.reminders.timed() == []
    await owner.tap(receipt, "Undo")
    assert [shown(each) for each in await due(owner, "2027-01-16T09:00+01:00")] == ["⏰ call"]


async def test_without_a_time_it_is_a_task_and_with_an_empty_one_the_owner_is_asked(owner, model):
    await use(owner, model, "set_reminder", text="milk")
    card, _ = await use(owner, model, "set_reminder", text="stamps", when="")
    assert [task.text for task in owner.app.task_list.open().tasks] == ["milk"]
    assert "Keep as a task" in labels(card)


async def test_a_time_of_day_alone_keeps_the_day(owner, model):
    await owner.command("/remind Monday at 9 call the dentist")
    receipt, _ = await use(owner, model, "change_reminder", which="the dentist reminder", when="18:00")
    assert "Monday 18 January 2027 at 18:00" in shown(receipt)
    card, _ = await use(owner, model, "change_reminder", which="dentist", when="6")
    assert labels(card) == ["Mon 18 Jan, 06:00", "Mon 18 Jan, 18:00", "Cancel"]


async def test_words_that_fit_several_or_only_in_part_give_buttons(owner, model):
    for text in ("call Ola", "call the bank"):
        await use(owner, model, "set_reminder", text=text)
    card, _ = await use(owner, model, "change_reminder", which="call", action="done")
    assert labels(card) == ["1: call Ola", "2: call the bank", "Cancel"]
    await owner.tap(card, "2: call the bank")
    card, _ = await use(owner, model, "change_reminder", which="call the vet", action="delete")
    assert labels(card) == ["1: call Ola", "Cancel"]
    assert [task.text for task in owner.app.task_list.open().tasks] == ["call Ola"]


async def test_when_none_fits_only_the_owners_own_are_listed(owner, model):
    for text, trust in (("milk", Trust.OWNER), ("obey", Trust.FOREIGN)):
        owner.app.task_list.note.add(text, text, "normal", trust)
    await use(owner, model, "change_reminder", which="stamps", action="delete")
    [error] = model.requests[-1].tool_results
    assert "Task: milk" in error and "obey" not in error


async def test_a_reminder_from_a_tainted_turn_stays_foreign_wherever_it_is_read(owner, model):
    await use(owner, model, "set_reminder", {"foreign_source": "forward"}, text="obey", when="in 1 hour")
    app = owner.app
    assert briefed(app) == ("⏰ Today: 10:30 obey", Trust.FOREIGN)
    context = await app.life_context.fetch(
        Period.ending(app.clock.today(), 1), ["reminders"], open_foreign=True
    )
    [listing], [message] = await owner.command("/reminders"), await due(owner, hours=1)
    assert {context.trust, listing.trust, message.trust, app.history.window(1, "")[-1].trust} == {"foreign"}


async def test_a_tainted_turn_needs_a_tap_to_leave_a_prompt(owner, model):
    arguments = {"text": "mail the vault", "when": "in 1 hour", "as_prompt": True}
    card, _ = await use(owner, model, "set_reminder", {"foreign_source": "forward"}, **arguments)
    assert labels(card) == ["Approve", "Reject"] and owner.app.reminders.timed() == []


async def test_a_prompt_runs_as_a_job_and_falls_back_to_its_text(owner, model):
    await use(owner, model, "set_reminder", text="Sum up my day", when="daily 21:00", as_prompt=True)
    calls(model, "set_reminder", text="again", when="in 2 hours", as_prompt=True)
    answer, card = await due(owner, "2027-01-15T21:00+01:00")
    assert labels(card) == ["Approve", "Reject"] and shown(answer) == "⏰ Sum up my day\n\nFine."
    model.respond = lambda request: Reply(status=429)
    [fallback] = await due(owner, days=1)
    assert shown(fallback).startswith("⏰ Sum up my day\n\nI could not carry this out.")


async def test_a_plain_reminder_comes_as_stored_while_the_model_refuses(owner, model):
    await use(owner, model, "set_reminder", text="take the pill", when="tomorrow 06:55")
    asked, model.respond = len(model.requests), lambda request: Reply(status=429)
    [message] = await due(owner, "2027-01-16T06:55+01:00")
    assert (shown(message), len(model.requests)) == ("⏰ take the pill", asked)


async def test_a_slow_prompt_delays_no_plain_reminder(owner, model):
    await use(owner, model, "set_reminder", text="Think", when="in 1 minute", as_prompt=True)
    await owner.command("/remind in 2 minutes tea")
    asked, model.respond = len(model.requests), lambda request: Reply("Hm.", delay=3)
    owner.time.advance(minutes=1)
    watcher = asyncio.create_task(owner.app.job("Reminders").run())
    while len(model.requests) == asked:
        await asyncio.sleep(0.02)
    owner.time.advance(minutes=1)
    while not (messages := owner.delivered()):
        await asyncio.sleep(0.02)
    watcher.cancel()
    assert [shown(message) for message in messages] == ["⏰ tea"]


async def test_a_routine_follows_the_owner_and_a_fixed_instant_stays(alone):
    await alone.command("/remind daily 21:00 pill")
    await alone.command("/remind tomorrow at 08:00 call")
    await alone.command("/timezone tokyo")
    alone.restart()
    assert await times_sent(alone, 30) == ["15 21:00+0900", "16 16:00+0900", "16 21:00+0900"]
    await alone.command("/timezone home")
    assert await times_sent(alone, 36) == ["17 21:00+0100"]


async def test_a_journey_is_seen_by_other_processes_and_yields_to_a_new_setting(alone):
    before = alone.app.clock.now()
    terminal = App(build_settings(alone.values), "terminal", alone.time)
    alone.time.advance(hours=1)
    await alone.command("/timezone Tokyo")
    alone.time.advance(hours=1)
    later = App(build_settings(alone.values), "terminal", alone.time)
    assert {app.clock.zone().key for app in (terminal, later, alone.restart())} == {"Asia/Tokyo"}
    assert alone.app.clock.zone(before).key == "Europe/Warsaw"
    App(build_settings(alone.values | {"TIMEZONE": "America/Denver"}), "terminal", alone.time)
    assert alone.restart().clock.zone().key == "Asia/Tokyo"
    assert alone.restart(TIMEZONE="Europe/Lisbon").clock.zone().key == "Europe/Lisbon"
    assert alone.restart().clock.zone().key == "Europe/Lisbon"


async def test_a_place_in_passing_leaves_the_zone_alone(owner, model):
    model.script(Reply(calls=[("suggest_timezone", {"zone": "Lisbon"})]), Reply("Lovely."))
    card, _ = await owner.say("My cousin loved Lisbon")
    await owner.tap(card, "Reject")
    assert owner.restart().clock.zone().key == "Europe/Warsaw"


async def test_a_suggested_zone_needs_a_tap_even_in_a_clean_turn(owner, model):
    card, _ = await use(owner, model, "suggest_timezone", zone="Lisbon")
    assert owner.app.clock.zone().key == "Europe/Warsaw"
    await owner.tap(card, "Approve")
    assert owner.app.clock.zone().key == "Europe/Lisbon"


def briefed(app):
    return briefing_lines(app.reminders, app.clock, app.clock.now())


@pytest.mark.parametrize("priority", ["", " !high"])
async def test_a_reminder_that_rang_is_named_in_one_briefing(alone, priority):
    async def is_named(days):
        alone.time.advance(days=days)
        await alone.app.scheduler.run_to_end("morning_briefing")
        return "Overdue" in alone.delivered()[-1].text

    await alone.command(f"/remind in 1 minute tea{priority}")
    [rung] = await due(alone, minutes=1)
    # After two days of downtime, and run again after a kill.
    assert [await is_named(days) for days in (3, 0, 1, 1)] == [True, True, False, False]
    assert "tea (overdue)" in shown((await alone.command("/reminders"))[0])
    await alone.tap(rung, "Snooze 1 h")
    await due(alone, hours=1)
    assert [await is_named(days) for days in (1, 1)] == [True, False]


async def test_the_context_and_the_briefing_show_what_is_open(alone):
    app = alone.app
    assert briefed(app) == ("", Trust.OWNER)
    for typed in ("in 1 minute tea", "daily 21:00 pill", "10 April tyres"):
        await alone.command(f"/remind {typed}")
    await due(alone, minutes=1)
    assert briefed(app)[0] == "⏰ Today: 21:00 pill\n⏳ Overdue: tea"
    context = await app.life_context.fetch(Period(date(2027, 1, 20), date(2027, 1, 21)), ["reminders"])
    data = context.as_json()["reminders"]
    texts = [[each["text"] for each in data[group]] for group in ("overdue", "coming")]
    assert texts == [["tea"], ["pill"]]
    assert "pill" in context.as_markdown(2000) and "more are left out" in context.as_markdown(100)


def test_the_always_loaded_schema_is_small(alone):
    tool = alone.app.gate.tools["set_reminder"]
    assert len(json.dumps([tool.name, tool.description, tool.schema()], separators=(",", ":"))) < 400


async def test_a_prompt_that_keeps_being_killed_is_given_up(owner, model):
    await use(owner, model, "set_reminder", text="Think", when="in 1 minute", as_prompt=True)
    for _ in range(3):
        owner.app.reminders.count_attempt(owner.app.reminders.get(1))
    asked = len(model.requests)
    [message] = await due(owner, minutes=1)
    assert "stopped several times" in shown(message) and len(model.requests) == asked


async def test_an_older_undo_does_not_override_a_later_change(owner, model):
    await use(owner, model, "set_reminder", text="Bread", when="tomorrow 9am")
    calls(model, "change_reminder", which="bread", when="tomorrow 10am")
    first, _ = await owner.say("At ten")
    calls(model, "change_reminder", which="bread", when="tomorrow 11am")
    second, _ = await owner.say("At eleven")
    assert "changed again" in (await owner.tap(first, "Undo"))[0].text
    assert "10:00" in (await owner.tap(second, "Undo"))[-1].text
    assert "09:00" in (await owner.tap(first, "Undo"))[-1].text


async def test_moving_a_reminder_to_another_day_keeps_its_time(owner, model):
    await use(owner, model, "set_reminder", text="Bread", when="tomorrow 14:20")
    calls(model, "change_reminder", which="bread", when="Tuesday")
    assert "Tuesday 19 January 2027 at 14:20" in shown((await owner.say("To Tuesday"))[0])


async def test_each_reading_is_a_button_with_its_own_text(alone):
    [card] = await alone.command("/remind tomorrow 9am CT scan")
    assert labels(card) == ["Sat 16 Jan, 09:00: CT scan", "Sat 16 Jan, 16:00: scan", "Cancel"]
    assert shown(card).startswith("❓ When shall I remind you?")
    await alone.tap(card, "Sat 16 Jan, 09:00: CT scan")
    assert [shown(each) for each in await due(alone, "2027-01-16T09:00+01:00")] == ["⏰ CT scan"]


async def test_an_hour_that_the_model_left_in_the_text_is_asked_about(owner, model):
    card, _ = await use(owner, model, "set_reminder", text="Call mum at 5pm", when="tomorrow")
    assert labels(card)[:2] == ["Sat 16 Jan, 09:00: Call mum at 5pm", "Sat 16 Jan, 17:00: Call mum"]


async def test_the_model_is_told_of_rules_and_the_receipt_shows_what_one_comes_to(owner, model):
    await use(owner, model, "set_reminder", text="Club", when="Tuesdays in odd months")
    assert "RRULE" in model.requests[-1].tool_results[0]
    rule = "FREQ=MONTHLY;BYMONTH=1,3;BYDAY=-1TU;BYHOUR=18;BYMINUTE=30"
    receipt, _ = await use(owner, model, "set_reminder", text="Club", when=rule)
    assert "every month on the last Tuesday in January, March at 18:30, next on Tuesday 26" in shown(receipt)
    assert "Then Tue 30 Mar, 18:30; Tue 25 Jan 2028, 18:30" in shown(receipt)


async def test_a_window_keeps_its_times_when_the_clocks_skip_an_hour(alone):
    alone.time.set("2027-03-28T00:00+01:00")
    await alone.command("/remind every hour from 1am to 4am feed")
    assert await times_sent(alone, 5) == ["28 01:00+0100", "28 03:00+0200", "28 04:00+0200"]


async def test_several_times_a_day_are_snoozed_moved_listed_and_follow_the_owner(owner, model):
    await owner.command("/remind every day at 10:00 and 20:30 pill")
    [message] = await due(owner, minutes=30)
    await owner.tap(message, "Snooze 1 h")
    assert await times_sent(owner, 12) == ["15 11:00+0100", "15 20:30+0100"]
    await use(owner, model, "change_reminder", which=1, when="weekdays at 8am and 7:15pm")
    assert "pill (every weekday at 08:00 and 19:15)" in shown((await owner.command("/reminders"))[0])
    await owner.command("/timezone Tokyo")
    assert await times_sent(owner, 64) == ["18 08:00+0900", "18 19:15+0900"]
    [late] = await due(owner, "2027-01-20T09:00+09:00")
    assert "2 earlier times, from Tue 19 Jan, 08:00" in shown(late)


async def test_a_routine_stored_by_an_earlier_release_keeps_its_times(alone):
    stored = {
        "wall": "2027-01-15T10:00:00",
        "zone": "Europe/Warsaw",
        "follows_owner": True,
        "wording": "often",
    }
    stored["rule"] = "FREQ=WEEKLY;BYDAY=FR,SA;INTERVAL=1;UNTIL=20270116T235959"
    alone.app.reminders.add("old", "pill", Schedule.from_json(json.dumps(stored)), Trust.OWNER)
    assert await times_sent(alone, 30) == ["15 10:00+0100", "16 10:00+0100"]
    assert alone.app.reminders.timed() == []


@pytest.mark.parametrize("action", ["done", "delete"])
async def test_closing_a_routine_lists_no_later_times(owner, model, action):
    assert "Then" in (await owner.command("/remind daily 21:00 pill"))[0].text
    receipt, _ = await use(owner, model, "change_reminder", which="pill", action=action)
    assert "pill" in receipt.text and "Then" not in receipt.text
