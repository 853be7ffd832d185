from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.core import DaywardError
from services.reminders.offers import offers_for
from services.reminders.phrases import read_phrase
from services.reminders.readings import readings
from services.reminders.resolve import UnclearTime, resolve
from services.reminders.translation import translate
from services.reminders.zones import find_zone

WARSAW = ZoneInfo("Europe/Warsaw")
WEDNESDAY = "2027-01-13T10:30+01:00"


def schedule(words, now=WEDNESDAY):
    return resolve(read_phrase(words), datetime.fromisoformat(now), WARSAW)


def offers(typed):
    return offers_for(readings(typed), datetime.fromisoformat(WEDNESDAY), WARSAW)


def local(each):
    return f"{each.due.astimezone(WARSAW):%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("typed", "due", "text"),
    [
        ("in 5 minutes: water the basil", "01-13 10:35", "water the basil"),
        ("call mum tomorrow at 9", "01-14 09:00", "call mum"),
        ("every weekday 8:00 pills", "01-14 08:00", "pills"),
        ("10 April at 08:00 renew 2 passports", "04-10 08:00", "renew 2 passports"),
        ("me to pay taxes next week", "01-18 09:00", "pay taxes"),
        ("me in half an hour to stretch", "01-13 11:00", "stretch"),
        ("dentist 5. 4. 2027 at 14:00", "04-05 14:00", "dentist"),
        ("5. 4. at 14:00 dentist", "04-05 14:00", "dentist"),
        ("dentist 5.4. 14:00", "04-05 14:00", "dentist"),
        ("dentist 5.4. 2pm", "04-05 14:00", "dentist"),
        ("dentist 5.4. 2.30 p.m.", "04-05 14:30", "dentist"),
        ("dentist 5.4., 14:00", "04-05 14:00", "dentist"),
        ("dentist 5.4. at noon", "04-05 12:00", "dentist"),
        ("install 3.13.1 at 14:00", "01-13 14:00", "install 3.13.1"),
        ("dentist Friday at 9", "01-15 09:00", "dentist"),
        ("dentist on Fri, 2:30pm.", "01-15 14:30", "dentist"),
        ("in 1h30m oven", "01-13 12:00", "oven"),
        ("in an hour and a half oven", "01-13 12:00", "oven"),
        ("in 2 hours and 15 minutes - oven", "01-13 12:45", "oven"),
        ("10m: tea", "01-13 10:40", "tea"),
        ("In  5\u00a0Minutes : Tea", "01-13 10:35", "Tea"),
        ("in 3 days at 14:00 post it", "01-16 14:00", "post it"),
        ("in 2 weeks call Ola", "01-27 10:30", "call Ola"),
        ("bins tonight", "01-13 21:00", "bins"),
        ("tonight at 8 bins", "01-13 20:00", "bins"),
        ("tonight at 1 eclipse", "01-14 01:00", "eclipse"),
        ("Friday at midnight tickets", "01-16 00:00", "tickets"),
        ("tomorrow evening: run", "01-14 18:00", "run"),
        ("tomorrow at 5 in the afternoon run", "01-14 17:00", "run"),
        ("tomorrow call mum at 9", "01-14 09:00", "call mum"),
        ("call mum tomorrow at 9 about the flat", "01-14 09:00", "call mum about the flat"),
        ("at 17:00 leave", "01-13 17:00", "leave"),
        ("08:00 leave", "01-14 08:00", "leave"),
        ("next Monday at noon lunch", "01-18 12:00", "lunch"),
        ("Tuesday next week at half past 9 call", "01-19 09:30", "call"),
        ("April 10th 7pm party", "04-10 19:00", "party"),
        ("rent on the 1st", "02-01 09:00", "rent"),
        ("2027-03-02 14:00 vet", "03-02 14:00", "vet"),
        ("vet on 25/2 at 14:00", "02-25 14:00", "vet"),
        ("25.02.2027 14:00 vet", "02-25 14:00", "vet"),
        ("25.02 14:00 vet", "02-25 14:00", "vet"),
        ("tomorrow 9am New York time call", "01-14 15:00", "call"),
        ("tomorrow at 15:00 UTC call", "01-14 16:00", "call"),
        ("daily pills at 8", "01-14 08:00", "daily pills"),
        ("every Monday 9:00 standup until 30 June", "01-18 09:00", "standup"),
        ("call a week from today", "01-20 10:30", "call"),
        ("on 10.4. at 9 vet", "04-10 09:00", "vet"),
        ("look at 3 flats tomorrow", "01-14 09:00", "look at 3 flats"),
        ("take 1/2 pill at 21:00", "01-13 21:00", "take 1/2 pill"),
        ("in 5 minutes check the 17:30 train", "01-13 10:35", "check the 17:30 train"),
        ("bake at 180 for 20 minutes in 1 hour", "01-13 11:30", "bake at 180 for 20 minutes"),
        ("tomorrow at 9 read John 3:16", "01-14 09:00", "read John 3:16"),
        ("in 3 working days at 9am chase", "01-18 09:00", "chase"),
        ("chase next business day", "01-14 09:00", "chase"),
        ("dentist Friday week at 3pm", "01-22 15:00", "dentist"),
        ("call 5pm in Tokyo time", "01-14 09:00", "call"),
        ("call at 5pm UTC+5:30", "01-13 12:30", "call"),
        ("5pm Berlin call", "01-13 17:00", "Berlin call"),
        ("tomorrow 9am Ohio time call", "01-14 15:00", "call"),
        ("call at 5pm Irish time", "01-13 18:00", "call"),
        ("5pm Polish time call", "01-13 17:00", "call"),
        ("5pm Greek lesson", "01-13 17:00", "Greek lesson"),
        ("meet at 5pm in Room 4", "01-13 17:00", "meet in Room 4"),
        ("15 minutes before 3pm call Bob", "01-13 14:45", "call Bob"),
        ("leave tomorrow half an hour before 15:00", "01-14 14:30", "leave"),
        ("an hour after noon on Friday: pills", "01-15 13:00", "pills"),
        ("7am Wake up", "01-14 07:00", "Wake up"),
        ("6pm turkey out", "01-13 18:00", "turkey out"),
        ("I need to call mum, can you remind me at 5pm please", "01-13 17:00", "I need to call mum"),
        ("call mum tomorrow at 9 remind me", "01-14 09:00", "call mum"),
        ("at 5pm call mum thanks", "01-13 17:00", "call mum"),
        ("at 5pm text Bob thanks", "01-13 17:00", "text Bob thanks"),
        ("ask Bob to remind me at 5pm", "01-13 17:00", "ask Bob to remind me"),
        ("last Sunday of March at 9:00: clocks", "03-28 09:00", "clocks"),
        ("pay rent end of month at 10:00", "01-31 10:00", "pay rent"),
        ("tomorrow 18.30 dinner", "01-14 18:30", "dinner"),
        ("7pm ET call with Bob", "01-14 01:00", "call with Bob"),
        ("call at 3pm London time tomorrow", "01-14 16:00", "call"),
        ("tomorrow at 9am (ET) call", "01-14 15:00", "call"),
        ("tomorrow at 9 weekly review", "01-14 09:00", "weekly review"),
        ("tomorrow at 9pm night cream", "01-14 21:00", "night cream"),
        ("tomorrow at 7 morning run", "01-14 07:00", "morning run"),
        ("at 8pm story time", "01-13 20:00", "story time"),
        ("remind me to call mum tmrw at noon pls", "01-14 12:00", "call mum"),
        ("can you remind me to buy milk at 5pm today?", "01-13 17:00", "buy milk"),
        ("quarter to 8 tomorrow leave", "01-14 07:45", "leave"),
        ("call Bob around 8ish tonight", "01-13 20:00", "call Bob"),
        ("this time next week call", "01-20 10:30", "call"),
        ("Saturday morning run at 7", "01-16 07:00", "morning run"),
        ("PT: exercises tomorrow at 5pm", "01-14 17:00", "PT: exercises"),
        ("tomorrow Eve party at 3pm", "01-14 15:00", "Eve party"),
        ("call Bob 6p", "01-13 18:00", "call Bob"),
        ("call tomorrow at ten thirty", "01-14 10:30", "call"),
        ("send report by EOD Friday", "01-15 17:00", "send report"),
        ("call the plumber first thing Monday morning", "01-18 09:00", "call the plumber"),
        ("call a week from Friday", "01-22 09:00", "call"),
        ("pack 2 days before 10 April", "04-08 09:00", "pack"),
        ("on the 15th of next month at 10am pay", "02-15 10:00", "pay"),
        ("next month pay rent on the 15th", "02-15 09:00", "pay rent"),
        ("next week call Ann on Tuesday", "01-19 09:00", "call Ann"),
        ("Sunday 6pm plan next week", "01-17 18:00", "plan next week"),
        ("turn the heating on tomorrow at 5pm", "01-14 17:00", "turn the heating on"),
        ("turn the heating on Friday at 5pm", "01-15 17:00", "turn the heating on"),
        ("update Monday.com tomorrow at 10am", "01-14 10:00", "update Monday.com"),
        ("book a table for 7 tomorrow at 11am", "01-14 11:00", "book a table for 7"),
        ("buy the Sunday paper on Sunday at 8am", "01-17 08:00", "buy the Sunday paper"),
        ("May's birthday on 3 June", "06-03 09:00", "May's birthday"),
        ("buy gift for Friday tomorrow at 9", "01-14 09:00", "buy gift for Friday"),
        ("rent a car for 3 days on Friday", "01-15 09:00", "rent a car for 3 days"),
        ('watch "28 Days Later" tonight', "01-13 21:00", 'watch "28 Days Later"'),
        ("tomorrow book a table for Friday at 19:00", "01-14 09:00", "book a table for Friday at 19:00"),
        ("send weekly report Friday at 9", "01-15 09:00", "send weekly report"),
        ("Monday's slides tomorrow at 8", "01-14 08:00", "Monday's slides"),
        ("buy sun cream at 11", "01-13 11:00", "buy sun cream"),
        ("buy 2 marmalades on Friday", "01-15 09:00", "buy 2 marmalades"),
        ("tomorrow at 9: move Friday at 10 to 11", "01-14 09:00", "move Friday at 10 to 11"),
        ("open https://example.org/a in 5 min", "01-13 10:35", "open https://example.org/a"),
        ("tomorrow at 9 buy:\nmilk\n2 eggs", "01-14 09:00", "buy:\nmilk\n2 eggs"),
    ],
)
def test_the_time_is_told_from_the_text(typed, due, text):
    found = offers(typed)
    [(when, rest)] = found.texts.items()
    assert (local(when), when.rule, rest, found.question) == (
        due,
        when.rule if "every" in typed or "daily" in typed else None,
        text,
        None,
    )


@pytest.mark.parametrize("day", ["5.4.27", "2027/04/05", "05-04-2027", "Freitag", "v sobotu", "завтра"])
def test_a_day_that_is_not_read_is_not_taken_for_today(day):
    assert f'"{day.split()[-1]}" belongs to the time' in offers(f"dentist {day} 14:00").question


@pytest.mark.parametrize(
    "typed", ["dentist 5.4 at 14:00", "dentist 5.4. in the morning", "5.4. dentist 2pm", "dentist (5.4.) 2pm"]
)
def test_nor_is_a_dotted_date(typed):
    assert '"5.4' in offers(typed).question


@pytest.mark.parametrize("typed", ["tomorrow 19h yoga", "friday 9h dentist", "19h call mum"])
def test_an_hour_with_an_h_is_not_passed_over(typed):
    assert 'h" belongs to the time' in offers(typed).question


@pytest.mark.parametrize("typed", ["buy 12 eggs", "meet at 5 Baker Street", "pay 10.50 to May"])
def test_numbers_and_names_alone_are_no_time(typed):
    assert [(each.text, each.phrase) for each in readings(typed)] == [(typed, {})]


@pytest.mark.parametrize(
    "typed",
    [
        "every full moon howl at 21:00",
        "wendesday at 5pm call",
        "tomorrow after lunch call Bob",
        "tomorrow at 25:00 call",
        "tomorrow at 9 30 call",
        "in 1h 20 laundry",
        "10 to 8 tonight call",
        "tomorrow 2-4pm workshop",
        "tomorrow 3 eggs",
        "submit before Friday",
        "every Monday cook for 5 days",
        "5pm: call Bob tomorrow",
        "10 min before the 3pm meeting prepare",
        "tomorrow at 9 for 3 days pills",
        "Friday 13th at 9 party",
        "March 3 '28 passport",
        "call at 5pm his time",
        "call at 5pm UTC+9:30",
        "Mon 9am and Thu 5pm gym",
        "tomorrow 9am Springfield time call",
        "call Bob at 5pm in Springfield",
        "5pm tomorrow in Łódź call",
        "Friday at 5pm call Bob Springfield time",
        "Friday 2 hours before 1am leave",
        "1 hour 15 minutes before 3pm leave",
        "2 hours and 15 minutes before 3pm leave",
        "walk for 15 minutes before 3pm",
        "Friday in 3 working days chase",
        "call Bob Friday to confirm dinner tomorrow",
        "every 2 hours on weekdays drink",
        "pills twice a day at 8",
        "every day at 9 except holidays run",
    ],
)
def test_a_time_that_is_only_partly_understood_is_not_set(typed):
    with suppress(DaywardError):
        assert offers(typed).question


@pytest.mark.parametrize(
    ("typed", "both"),
    [
        ("tomorrow at 9 night cream", ["01-14 09:00 night cream", "01-14 21:00 night cream"]),
        ("Friday at 4pm weekly review", ["01-15 16:00 weekly review", "01-15 16:00 review"]),
        ("Friday at 5pm call Bob London time", ["01-15 17:00 call Bob London time", "01-15 18:00 call Bob"]),
        ("tomorrow 9am CT scan", ["01-14 09:00 CT scan", "01-14 16:00 scan"]),
        (
            "at 5pm confirm the visit on Friday",
            ["01-13 17:00 confirm the visit on Friday", "01-15 17:00 confirm the visit"],
        ),
        ("Friday: call mum at 5pm", ["01-15 09:00 call mum at 5pm", "01-15 17:00 call mum"]),
        (
            "call Bob at 5pm in New York",
            ["01-13 17:00 call Bob in New York", "01-13 23:00 call Bob in New York"],
        ),
        ("call at 5pm in Ohio", ["01-13 17:00 call in Ohio", "01-13 23:00 call in Ohio"]),
        ("5pm Ireland call", ["01-13 17:00 Ireland call", "01-13 18:00 Ireland call"]),
        ("Friday week dentist", ["01-15 09:00 week dentist", "01-22 09:00 dentist"]),
        ("Mon 9am and Thu 5pm gym", ["01-14 17:00 gym", "01-14 17:00 gym"]),
        ("every second Tuesday at 9 bins", ["01-19 09:00 bins", "02-09 09:00 bins"]),
        ("Monday, Wednesday at 9am gym", ["01-18 09:00 gym", "01-18 09:00 gym"]),
    ],
)
def test_two_readings_are_both_offered(typed, both):
    found = offers(typed)
    assert found.question and [f"{local(when)} {text}" for when, text in found.texts.items()] == both


@pytest.mark.parametrize(
    ("typed", "only"),
    [("stop at 7 11 get milk at 6pm", "01-13 18:00"), ("tomorrow 7.30 in the evening movie", "01-14 19:30")],
)
def test_no_button_passes_over_a_clear_time_of_day(typed, only):
    found = offers(typed)
    assert found.question and list(map(local, found.texts)) == [only]


@pytest.mark.parametrize(
    ("words", "wording", "first_times"),
    [
        ("daily 07:15", "every day at 07:15", "01-14 07:15, 01-15 07:15, 01-16 07:15"),
        ("every evening", "every day at 18:00", "01-13 18:00, 01-14 18:00, 01-15 18:00"),
        ("mon-fri 8:00", "every weekday at 08:00", "01-14 08:00, 01-15 08:00, 01-18 08:00"),
        ("every Mon and Thu 7pm", "every Monday, Thursday at 19:00", "01-14 19:00, 01-18 19:00, 01-21 19:00"),
        (
            "every Monday at 7 and Thursday at 6pm",
            "every Monday at 07:00 and every Thursday at 18:00",
            "01-14 18:00, 01-18 07:00, 01-21 18:00",
        ),
        ("every other Monday", "every 2 weeks on Monday at 09:00", "01-18 09:00, 02-01 09:00, 02-15 09:00"),
        ("weekly on Wednesday 9:00", "every Wednesday at 09:00", "01-20 09:00, 01-27 09:00, 02-03 09:00"),
        ("every week at 9", "every Wednesday at 09:00", "01-20 09:00, 01-27 09:00, 02-03 09:00"),
        ("monthly on the 31st", "every month on day 31 at 09:00", "01-31 09:00, 02-28 09:00, 03-31 09:00"),
        ("1st of every month", "every month on day 1 at 09:00", "02-01 09:00, 03-01 09:00, 04-01 09:00"),
        (
            "last Friday of every month",
            "every month on the last Friday at 09:00",
            "01-29 09:00, 02-26 09:00, 03-26 09:00",
        ),
        (
            "yearly on 29 February",
            "every year on 29 February at 09:00",
            "02-29 09:00, 02-28 09:00, 02-28 09:00",
        ),
        (
            "fortnightly on Monday",
            "every 2 weeks on Monday at 09:00",
            "01-18 09:00, 02-01 09:00, 02-15 09:00",
        ),
        ("Mondays at 9:00", "every Monday at 09:00", "01-18 09:00, 01-25 09:00, 02-01 09:00"),
        (
            "Every day at 08:00 and 20:30",
            "every day at 08:00 and 20:30",
            "01-13 20:30, 01-14 08:00, 01-14 20:30",
        ),
        ("twice a day at 9 and 5", "every day at 09:00 and 17:00", "01-13 17:00, 01-14 09:00, 01-14 17:00"),
        (
            "last working day of each month",
            "every month on the last working day at 09:00",
            "01-29 09:00, 02-26 09:00, 03-31 09:00",
        ),
        (
            "at the end of every month",
            "every month on the last day at 09:00",
            "01-31 09:00, 02-28 09:00, 03-31 09:00",
        ),
        (
            "1st and 15th of every month",
            "every month on day 1, day 15 at 09:00",
            "01-15 09:00, 02-01 09:00, 02-15 09:00",
        ),
        (
            "every 4 hours between 9 and 17",
            "every day, every 4 hours from 09:00 to 17:00",
            "01-13 13:00, 01-13 17:00, 01-14 09:00",
        ),
        ("every 3 months", "every 3 months on day 13 at 09:00", "04-13 09:00, 07-13 09:00, 10-13 09:00"),
        (
            "every other Tuesday starting 26 Jan",
            "every 2 weeks on Tuesday at 09:00",
            "01-26 09:00, 02-09 09:00, 02-23 09:00",
        ),
        (
            "weekdays except Thursday until Monday",
            "every Monday, Tuesday, Wednesday, Friday at 09:00 until 18 January 2027",
            "01-15 09:00, 01-18 09:00",
        ),
        ("every hour until 1pm", "every hour until 13 January 2027 at 13:00", "01-13 11:30, 01-13 12:30"),
        ("every Friday at midnight", "every Saturday at 00:00", "01-16 00:00, 01-23 00:00, 01-30 00:00"),
        (
            "every Monday 9am ET",
            "every Monday at 09:00 America/New_York",
            "01-18 15:00, 01-25 15:00, 02-01 15:00",
        ),
        (
            "FREQ=MONTHLY;BYDAY=2TU,-1FR;BYHOUR=18",
            "every month on the second Tuesday, the last Friday at 18:00",
            "01-29 18:00, 02-09 18:00, 02-26 18:00",
        ),
        (
            "RRULE:FREQ=DAILY;COUNT=2;BYHOUR=8",
            "every day at 08:00 until 15 January 2027 at 08:00",
            "01-14 08:00, 01-15 08:00",
        ),
        (
            "FREQ=HOURLY;INTERVAL=2;BYHOUR=9,10,11,12",
            "every day at 09:00 and 11:00",
            "01-13 11:00, 01-14 09:00, 01-14 11:00",
        ),
        (
            "DTSTART;TZID=Europe/London:20270201T070000\nRRULE:FREQ=WEEKLY;INTERVAL=3",
            "every 3 weeks on Monday at 07:00 Europe/London",
            "02-01 08:00, 02-22 08:00, 03-15 08:00",
        ),
        ("every 8 hours", "every 8 hours", "01-13 18:30, 01-14 02:30, 01-14 10:30"),
        ("every 8 hours at 14:00", "every 8 hours", "01-13 14:00, 01-13 22:00, 01-14 06:00"),
        ("daily 8:00 for 2 days", "every day at 08:00 until 15 January 2027", "01-14 08:00, 01-15 08:00"),
    ],
)
def test_routines(words, wording, first_times):
    routine = schedule(words)
    times = [local(each) for each, _ in zip(routine.occurrences(), range(3), strict=False)]
    assert (routine.wording, ", ".join(times)) == (wording, first_times)


@pytest.mark.parametrize(
    ("words", "now", "utc"),
    [
        ("in 3 hours", "2027-03-28T00:30+01:00", "2027-03-28T02:30"),
        ("in 1 day", "2027-03-27T12:00+01:00", "2027-03-28T10:00"),
        ("10 April at 08:00", WEDNESDAY, "2027-04-10T06:00"),
        ("5 January", WEDNESDAY, "2028-01-05T08:00"),
        ("2027-10-31T02:30:00+01:00", WEDNESDAY, "2027-10-31T01:30"),
        ("2027-02-01T08:00:00Z", WEDNESDAY, "2027-02-01T08:00"),
        ("2027-02-01 08:00", WEDNESDAY, "2027-02-01T07:00"),
    ],
)
def test_the_rules_of_the_zone_on_that_date_apply(words, now, utc):
    assert f"{schedule(words, now).due:%Y-%m-%dT%H:%M}" == utc


@pytest.mark.parametrize(
    ("words", "now", "offers"),
    [
        ("today at 17:00", "2027-01-13T18:00+01:00", ["01-14 17:00"]),
        ("at 9", "2027-01-13T18:00+01:00", ["01-13 21:00", "01-14 09:00"]),
        ("tomorrow at 5", WEDNESDAY, ["01-14 05:00", "01-14 17:00"]),
        ("tomorrow at 9", "2027-01-13T00:30+01:00", ["01-13 09:00", "01-14 09:00"]),
        ("next Friday", WEDNESDAY, ["01-15 09:00", "01-22 09:00"]),
        ("4/5", WEDNESDAY, ["04-05 09:00", "05-04 09:00"]),
        ("Friday 10 April", WEDNESDAY, ["04-09 09:00", "04-10 09:00"]),
        ("31 October 02:30", WEDNESDAY, ["10-31 02:30", "10-31 02:30"]),
        ("28 March 02:30", WEDNESDAY, ["03-28 01:30", "03-28 03:30"]),
    ],
)
def test_a_past_or_ambiguous_time_is_refused_with_offers(words, now, offers):
    with pytest.raises(UnclearTime) as refusal:
        schedule(words, now)
    assert [local(offer) for offer in refusal.value.offers] == offers


@pytest.mark.parametrize(
    "words",
    [
        "31 February",
        "every 0 days",
        "every 5 seconds",
        "in 99999 years",
        "in a day and a half",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=SECONDLY",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=YEARLY;BYWEEKNO=3",
        "FREQ=WEEKLY;BYDAY=2TU",
        "FREQ=DAILY;UNTIL=20200101",
        "FREQ=DAILY;BYHOUR=24",
        "FREQ=MINUTELY;BYMONTH=2",
    ],
)
def test_an_impossible_time_is_refused(words):
    with pytest.raises(DaywardError):
        schedule(words)


WORDS = """in at on every next this until for 0 1 5 9 13 31 8:00 24:00 7pm 1.5 4/5 half an other hours days
month years weekday Friday mon April tomorrow tonight noon midnight morning UTC daily week last of : , tea
and between from to starting end first working except twice a before 15th Mondays night ET time weekly"""


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
def test_any_words_give_a_time_that_is_not_past_or_a_clear_refusal(typed):
    try:
        found = offers(typed).texts
    except DaywardError:
        return
    assert found and all(each.due >= datetime.fromisoformat(WEDNESDAY) for each in found)


@pytest.mark.parametrize(
    ("words", "due"),
    [("jutro o 9", "01-14 09:00"), ("heute 17:00", "01-13 17:00"), ("через 2 часа", "01-13 12:30")],
)
def test_other_languages_are_read_through_english(words, due):
    assert local(schedule(translate(words))) == due


def test_zones_are_found_by_city_and_offsets_count_eastwards():
    assert [find_zone(name).key for name in ("são paulo", "asia/tokyo")] == [
        "America/Sao_Paulo",
        "Asia/Tokyo",
    ]
    assert f"{datetime(2027, 1, 1, tzinfo=find_zone('UTC+2')):%z}" == "+0200"
    with pytest.raises(DaywardError, match="Did you mean Asia/Tokyo"):
        find_zone("Tokio")
