from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.core import DaywardError
from services.reminders.phrases import read_phrase, split
from services.reminders.resolve import UnclearTime, resolve
from services.reminders.translation import translate
from services.reminders.zones import find_zone

WARSAW = ZoneInfo("Europe/Warsaw")
WEDNESDAY = "2027-01-13T10:30+01:00"


def schedule(words, now=WEDNESDAY):
    return resolve(read_phrase(words), datetime.fromisoformat(now), WARSAW)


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
        ("daily pills at 8", "01-14 08:00", "pills"),
        ("every Monday 9:00 standup until 30 June", "01-18 09:00", "standup"),
        ("call a week from today", "01-20 10:30", "call"),
        ("on 10.4. at 9 vet", "04-10 09:00", "vet"),
        ("tomorrow 3 eggs", "01-14 09:00", "3 eggs"),
        ("look at 3 flats tomorrow", "01-14 09:00", "look at 3 flats"),
        ("take 1/2 pill at 21:00", "01-13 21:00", "take 1/2 pill"),
        ("in 5 minutes check the 17:30 train", "01-13 10:35", "check the 17:30 train"),
        ("bake at 180 for 20 minutes in 1 hour", "01-13 11:30", "bake at 180 for 20 minutes"),
        ("read John 3:16 tomorrow at 9", "01-14 09:00", "read John 3:16"),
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
    when, rest = split(typed)
    assert (local(schedule(when)), rest) == (due, text)


@pytest.mark.parametrize(
    "typed", ["buy 12 eggs", "meet at 5 Baker Street", "pay 10.50 to May", "sat nav update"]
)
def test_numbers_and_names_alone_are_no_time(typed):
    assert split(typed) == ("", typed)


@pytest.mark.parametrize(
    "typed",
    [
        "every day at 8:00 and 20:00 pills",
        "every second Tuesday at 9 bins",
        "every full moon howl at 21:00",
        "pack 2 days before 10 April",
        "call a week from Friday",
        "call on Monday and Tuesday at 9",
        "call tomorrow at ten thirty",
        "pills twice a day at 8",
        "every 2 hours from 9 to 17 drink",
        "every day at 9 except Sunday run",
    ],
)
def test_a_time_that_is_only_partly_understood_is_refused(typed):
    with pytest.raises(DaywardError, match="not sure"):
        split(typed)


@pytest.mark.parametrize(
    ("words", "wording", "first_times"),
    [
        ("daily 07:15", "every day at 07:15", "01-14 07:15, 01-15 07:15, 01-16 07:15"),
        ("every evening", "every day at 18:00", "01-13 18:00, 01-14 18:00, 01-15 18:00"),
        ("mon-fri 8:00", "every weekday at 08:00", "01-14 08:00, 01-15 08:00, 01-18 08:00"),
        ("every Mon and Thu 7pm", "every Monday, Thursday at 19:00", "01-14 19:00, 01-18 19:00, 01-21 19:00"),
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
    "words", ["31 February", "at 25:00", "every 0 days", "every 5 seconds", "in 99999 years"]
)
def test_an_impossible_time_is_refused(words):
    with pytest.raises(DaywardError):
        schedule(words)


WORDS = """in at on every next this until for 0 1 5 9 13 31 8:00 24:00 7pm 1.5 4/5 half an other hours days
month years weekday Friday mon April tomorrow tonight noon midnight morning UTC daily week last of : , tea"""


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
def test_any_words_give_a_time_that_is_not_past_or_a_clear_refusal(typed):
    try:
        when, _ = split(typed)
        found = [schedule(when)] if read_phrase(when) else []
    except UnclearTime as unclear:
        assert (found := unclear.offers)
    except DaywardError:
        return
    assert all(each.due >= datetime.fromisoformat(WEDNESDAY) for each in found)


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
