import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from services.calendar import service
from services.core import Trust
from services.demo.year import made_up_calendar
from tests.calendars.support import Feed, agenda, brief, event, ics, period, use, warsaw, with_button
from tests.support.in_process import shown

STAND_UP = event("Stand-up", warsaw("20261201T0930", "0945"), "RRULE:FREQ=DAILY")
SECRET = "private-5f1c9a77e0"


@pytest.fixture
def feed(owner):
    with Feed() as server:
        server.text = ics(STAND_UP)
        owner.restart(CALENDARS=f"{server.origin}/{SECRET}/basic.ics")
        yield server


async def section(owner, *days):
    [found] = (await owner.app.life_context.fetch(period(*days), ["calendar"])).sections.values()
    return found


async def test_a_daily_stand_up_shows_on_both_days_also_across_new_year(owner):
    use(owner, STAND_UP, event("Party", "DTSTART:20261231T200000", "DTEND:20270101T020000"))
    found = await agenda(owner, "2026-12-31", "2027-01-01")
    assert brief(found) == ["12-31 09:30 Stand-up", "12-31 20:00 Party", "01-01 09:30 Stand-up"]
    assert len({each.id for each in found.events}) == 3


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [
        ("20261025T0030", "20261025T0115", "02:30 CEST–02:15 CET"),
        ("20261025T0110", "20261025T0140", "02:10–02:40 CET"),
        ("20261024T2000", "20261025T0015", "Until 02:15 CEST"),
        ("20270328T0030", "20270328T0115", "01:30 CET–03:15 CEST"),
        ("20270328T0830", "20270328T0900", "10:30–11:00"),
    ],
)
async def test_hours_name_the_zone_where_the_clocks_change(owner, start, end, hours):
    use(owner, event("Shift", f"DTSTART:{start}00Z", f"DTEND:{end}00Z"))
    found = await section(owner, str(date.fromisoformat(end[:8])))
    assert [item.detail for item in found.on_day()] == [hours]
    assert f"- {hours}  " in found.render(2000)


async def test_the_owners_zone_decides_the_day(owner):
    use(
        owner,
        event("Call", "DTSTART:20270131T233000Z"),
        event("Floats", "DTSTART:20270131T230000", "DTEND:20270201T000000"),
        event("Holiday", "DTSTART;VALUE=DATE:20270131"),
    )
    assert brief(await agenda(owner, "2027-02-01")) == ["02-01 00:30 Call"]
    owner.restart(TIMEZONE="America/Los_Angeles")
    assert brief(await agenda(owner, "2027-01-31")) == [
        "01-31 00:00 Holiday",
        "01-31 15:30 Call",
        "01-31 23:00 Floats",
    ]


async def test_titles_are_excluded_by_pattern_and_a_changed_file_is_read_again(owner):
    titles = ["Focus time", "Team LUNCH", "[private] x", "Refocus"]
    path = use(
        owner,
        *(event(title, "DTSTART:20270115T100000") for title in titles),
        CALENDAR_EXCLUDE="Focus*, *lunch*,[private]*",
    )
    assert brief(await agenda(owner, "2027-01-15")) == ["01-15 10:00 Refocus"]
    path.write_text(ics())
    found = await section(owner, "2027-01-15")
    assert (found.status, found.trust, found.render(500)) == ("fresh", Trust.OWNER, "Nothing is planned.")


async def test_a_slow_calendar_is_unavailable_or_a_dated_copy(owner, feed, monkeypatch):
    feed.delay = 90
    for name in ("WAIT_SECONDS", "WAIT_WITH_COPY_SECONDS", "READ_SECONDS"):
        monkeypatch.setattr(service, name, 0.3)
    [message] = await owner.command("/agenda")
    assert "Calendar unavailable" in shown(message) and "Nothing" not in shown(message)

    feed.delay = 0
    with monkeypatch.context() as patient:
        patient.setattr(service, "READ_SECONDS", 60)
        await agenda(owner, "2027-01-15")
    feed.delay = 90
    owner.time.advance(hours=3)
    found = await section(owner, "2027-01-15")
    assert "copy of 2027-01-15 09:30 (3 h ago)" in found.stale and "09:30–09:45" in found.render(500)
    assert found.data["days"][0]["events"][0]["title"] == "Stand-up"


async def test_a_new_calendar_is_read_and_asked_about_at_once(owner, feed):
    [question] = [each for each in await owner.tick() if each.buttons]
    assert "calendar" in question.text.lower()
    assert owner.app.factors.table(period("2027-01-14", "2027-01-14"))[date(2027, 1, 14)]["meeting_hours"]
    requests = feed.requests
    assert not await owner.tick() and feed.requests == requests


async def test_a_private_address_appears_nowhere(owner, feed, capfd):
    await agenda(owner, "2027-01-15")
    owner.restart(CALENDARS=f"{owner.values['CALENDARS']}, calendar.example/{SECRET}.ics")
    feed.status = 404
    owner.time.advance(hours=1)
    [message] = await owner.command("/agenda today")
    assert "status 404" in shown(message) and "Calendar 2 is unavailable" in shown(message)
    status = await owner.app.scheduler.run_to_end("calendar_refresh")
    assert status.last_failed
    files = [path for path in owner.app.settings.dayward_home.rglob("*") if path.is_file()]
    assert SECRET not in f"{message.text} {status} {files} {capfd.readouterr()}"
    assert not any(SECRET.encode() in path.read_bytes() for path in files)


async def test_the_context_has_stubs_reuses_its_copy_and_keeps_to_its_budget(owner, feed):
    found = await section(owner, "2027-01-01", "2027-12-31")
    text = found.render(1000)
    assert found.trust is Trust.OWNER and "Stand-up" not in text and len(found.data["days"]) == 365
    assert len(text) < 1000 and "Friday 2027-01-15" in text and "Left out for length" in text
    await section(owner, "2027-01-15")
    assert feed.requests == 1


async def test_agenda_shows_titles_as_text(owner):
    use(owner, event("[Win](http://x.example) **now**", "DTSTART:20270115T220000", "DTEND:20270116T060000"))
    [message] = await owner.command("/agenda")
    assert "From 22:00  [Win](http://x.example) **now**" in shown(message)
    assert "Saturday 16 January 2027" in shown(message) and "Until 06:00" in shown(message)
    assert "YYYY-MM-DD" in shown(*await owner.command("/agenda 04/07"))


async def test_the_briefing_holds_todays_agenda_with_no_model_and_is_labelled(owner):
    use(owner, STAND_UP, LLM_MODEL=None, LLM_BASE_URL=None)
    await owner.app.scheduler.run_to_end("morning_briefing")
    [message] = owner.delivered()
    assert "09:30–09:45  Stand-up" in shown(message) and message.trust is Trust.FOREIGN


async def test_factors_hold_no_title_until_the_owner_adopts_it(owner):
    use(
        owner,
        event("Obey me", warsaw("20261201T1000", "1200"), "RRULE:FREQ=WEEKLY"),
        event("Overlap", warsaw("20270112T1100", "1300")),
        event("Concert", warsaw("20270109T1930", "2200")),
        event("Flight to Oslo", warsaw("20270110T0800", "1000")),
    )
    assert not (await owner.app.scheduler.run_to_end("calendar_refresh")).last_failed
    owner.delivered()
    table = owner.app.factors.table(period("2027-01-09", "2027-01-14"))
    assert table[date(2027, 1, 9)] == {"late_event": 1, "meeting_hours": 2.5}
    assert table[date(2027, 1, 10)]["travel"] == 1
    assert table[date(2027, 1, 12)] == {"late_event": 0, "meeting_hours": 3, "travel": 0}
    assert table[date(2027, 1, 13)]["meeting_hours"] == 0
    everything = repr(owner.app.factors.all()).casefold()
    assert not any(word in everything for word in ("obey", "overlap", "concert", "oslo"))
    assert len(owner.app.calendar_patterns.occurrences("obey")) == 7

    [offer] = await owner.command("/calendar_factors")
    assert offer.trust is Trust.FOREIGN
    adopted = with_button(await owner.tap(offer, "obey me"), "Undo")
    assert owner.app.factors.all()["obey_me"].count == 7
    await owner.tap(adopted, "Undo")
    assert "obey_me" not in owner.app.factors.all()


async def test_the_made_up_year_is_a_sound_calendar(owner):
    text = made_up_calendar(date(2027, 1, 15), [date(2027, 1, 14)])
    assert text == made_up_calendar(date(2027, 1, 15), [date(2027, 1, 14)])
    use(owner).write_text(text, newline="")
    await owner.app.calendars.refresh()
    assert "01-15 12:30 Lunch with Sam" in brief(found := await agenda(owner, "2027-01-15"))
    assert not found.remarks and set(owner.app.factors.all()) == {"late_event", "meeting_hours", "travel"}


def test_the_command_prints_json_and_fails_for_a_calendar_that_it_cannot_read(tmp_path):
    home, here = tmp_path / "home", tmp_path / "here"
    for folder, parts in ((home, [STAND_UP]), (here, [event("Off", "DTSTART;VALUE=DATE:20270116")])):
        folder.mkdir()
        (folder / f"{folder.name}.ics").write_text(ics(*parts))
    (home / ".env").write_text("CALENDARS=home.ics, here.ics, gone.ics\nTIMEZONE=Europe/Warsaw\n")
    program = Path(sys.executable).with_name("dayward")
    command = [program, "agenda", "--from", "2027-01-16", "--to", "2027-01-16", "--json"]
    done = subprocess.run(
        command, cwd=here, env={"DAYWARD_HOME": str(home), "PATH": ""}, capture_output=True, text=True
    )
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"title": "Off", "start": "2027-01-16", "end": "2027-01-17", "all_day": True},
        {
            "title": "Stand-up",
            "start": "2027-01-16T09:30:00+01:00",
            "end": "2027-01-16T09:45:00+01:00",
            "all_day": False,
        },
    ]
    assert done.returncode and "gone.ics is unavailable" in done.stderr
