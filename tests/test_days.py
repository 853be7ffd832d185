"""One grammar, wherever a day is typed. Today is Friday 15 January 2027."""

import asyncio
import json
from datetime import date

import pytest

from assistant.turn import Turn
from bot.cli import reports as context_command
from bot.cli.note import parse_moment
from services.core import DaywardError, Period
from services.core.days import Look, read_day, read_period
from tests.support.in_process import shown

TODAY = date(2027, 1, 15)


async def call(owner, tool, **arguments):
    turn = Turn("turn", owner.app.clock.now(), by_owner=True)
    return await owner.app.gate.call(turn, tool, json.dumps(arguments))


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("8 Mar 2027", "2027-03-08", "2027-03-08"),
        ("march 8th, 2027", "2027-03-08", "2027-03-08"),
        ("2027-03-08", "2027-03-08", "2027-03-08"),
        ("8.3.2027", "2027-03-08", "2027-03-08"),
        ("25/3/27", "2027-03-25", "2027-03-25"),
        ("Feb 2027", "2027-02-01", "2027-02-28"),
        ("yesterday", "2027-01-14", "2027-01-14"),
        ("3 days ago", "2027-01-12", "2027-01-12"),
        ("last Friday", "2027-01-08", "2027-01-08"),
        ("last week", "2027-01-04", "2027-01-10"),
    ],
)
async def test_the_same_words_mean_the_same_days_everywhere(owner, monkeypatch, capsys, words, first, last):
    for day in ("2027-01-01", first, "2027-04-30"):
        (owner.vault / f"{day}.md").write_text(f"Dentist, visit {day.replace('-', 'x')}.")
    visit = f"visit {first.replace('-', 'x')}"

    await call(owner, "set_reminder", text="Floss", when=words)
    [receipt] = owner.delivered()
    day = date.fromisoformat(first)
    assert (f"{day.day} {day:%B}" if day > TODAY else "That time has passed") in shown(receipt)

    assert (await owner.app.index.find(f"dentist {words}", 3))[0].path == f"{first}.md"

    await owner.command("/export_context")
    sent = [await owner.reply(answer) for answer in ("Notes", words, "Markdown")][-1][0]
    assert sent.file.name == f"context_{first}_{last}.md"

    fetched = (await call(owner, "fetch_context", date_from=words, date_to=words)).text
    assert (
        visit in fetched
        and fetched == (await call(owner, "fetch_context", date_from=first, date_to=last)).text
    )

    def printed(*ends):
        context_command.context(*ends)
        return capsys.readouterr().out

    monkeypatch.setattr(context_command, "open_app", lambda: owner.app)
    output = await asyncio.to_thread(printed, words, words)
    assert visit in output and output == await asyncio.to_thread(printed, first, last)


async def test_an_ambiguous_date_is_answered_with_its_readings(owner):
    readings = "can mean Thursday 4 March 2027 or Saturday 3 April 2027"
    assert readings in shown(*await owner.command("/factors wine 03/04/2027"))
    with pytest.raises(DaywardError, match=readings):
        await call(owner, "fetch_context", date_from="03/04/2027")
    with pytest.raises(DaywardError, match="Monday 11 January 2027 or Monday 18 January 2027"):
        await call(owner, "fetch_context", date_from="Monday")
    with pytest.raises(DaywardError, match="more than one day"):
        await call(owner, "log_daily_note", note_content="Swam", day="last week")


@pytest.mark.parametrize(
    ("words", "back", "ahead"),
    [
        ("Friday", "2027-01-15", "2027-01-15"),
        ("Mon", "2027-01-11", "2027-01-18"),
        ("8 March", "2026-03-08", "2027-03-08"),
        ("29 Feb", "2024-02-29", "2028-02-29"),
        ("the 31st", "2026-12-31", "2027-01-31"),
        ("Tuesday last week", "2027-01-05", "2027-01-05"),
        ("20270102", "2027-01-02", "2027-01-02"),
        ("March", "2026-03-01 2026-03-31", "2027-03-01 2027-03-31"),
        ("next January", "2028-01-01 2028-01-31", "2028-01-01 2028-01-31"),
        ("This month", "2027-01-01 2027-01-15", "2027-01-01 2027-01-31"),
        ("last weekend", "2027-01-09 2027-01-10", "2027-01-09 2027-01-10"),
        ("7 days", "2027-01-09 2027-01-15", "2027-01-15 2027-01-21"),
        ("last 7 days", "2027-01-09 2027-01-15", "2027-01-09 2027-01-15"),
        ("2026", "2026-01-01 2026-12-31", "2026-01-01 2026-12-31"),
        ("2025 to 2026", "2025-01-01 2026-12-31", "2025-01-01 2026-12-31"),
        ("my week", "2027-01-11 2027-01-15", "2027-01-11 2027-01-17"),
        ("Year", "2027-01-01 2027-01-15", "2027-01-01 2027-12-31"),
        ("6 months", "2026-07-16 2027-01-15", "2027-01-15 2027-07-14"),
        ("past 2 weeks", "2027-01-02 2027-01-15", "2027-01-02 2027-01-15"),
        ("1 Jun to 14 Jun 2025", "2025-06-01 2025-06-14", "2025-06-01 2025-06-14"),
        ("Dec to Feb 2025", "2024-12-01 2025-02-28", "2024-12-01 2025-02-28"),
        ("today Sunday", "2027-01-15 2027-01-17", "2027-01-15 2027-01-17"),
        ("15 Jan to 20 Jan", "2027-01-15 2027-01-20", "2027-01-15 2027-01-20"),
    ],
)
def test_the_caller_says_where_to_look(words, back, ahead):
    for look, expected in ((Look.BACK, back), (Look.AHEAD, ahead)):
        days = [date.fromisoformat(day) for day in expected.split()]
        assert read_period(words, TODAY, look) == Period(days[0], days[-1])


@pytest.mark.parametrize(
    "words",
    ["", "soon", "31 February", "2027-13", "in 3 hours", "99999 years ago", "Monday 8 Jan 2027", "today x"],
)
def test_what_is_no_certain_day_is_refused(words):
    with pytest.raises(DaywardError):
        read_day(words, TODAY, Look.BACK)


def test_a_note_takes_a_day_before_its_time(clock):
    assert f"{clock.local(parse_moment('last Friday at 18:30', clock)):%F %R}" == "2027-01-08 18:30"
