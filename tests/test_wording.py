import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from services.core import Clock, wording

ROOT = Path(__file__).parents[1]
DAY = date(2026, 9, 8)


def test_dates():
    assert wording.short_date(DAY) == "Tue 8 Sep"
    assert wording.short_date(DAY, weekday=False, year=True) == "8 Sep 2026"
    assert wording.long_date(DAY) == "Tuesday 8 September 2026"
    assert wording.exact_date(DAY, short=True) == "Tue 2026-09-08"
    assert wording.describe_period(DAY, DAY) == "Tuesday 8 September 2026"
    assert wording.describe_period(DAY, date(2026, 10, 1), wording.short_date) == "Tue 8 Sep to Thu 1 Oct"
    assert [wording.describe_day(DAY, DAY + timedelta(days=age)) for age in (0, 1, 180, 181)] == [
        "Tue 8 Sep, today",
        "Tue 8 Sep, yesterday",
        "Tue 8 Sep, 180 days ago",
        "Tue 8 Sep 2026, 181 days ago",
    ]


def test_one_instant_has_the_date_and_time_of_each_zone():
    instant = datetime(2027, 1, 3, 20, tzinfo=UTC)
    moments = [instant.astimezone(ZoneInfo(zone)) for zone in ("Pacific/Auckland", "Europe/Prague")]
    assert [*map(wording.short_date, moments)] == ["Mon 4 Jan", "Sun 3 Jan"]
    assert [*map(wording.exact_date, moments)] == ["Monday 2027-01-04 09:00", "Sunday 2027-01-03 21:00"]


def test_a_moment_keeps_its_own_zone_and_its_calendar_year():
    moment = datetime(2027, 1, 1, 0, 5, tzinfo=ZoneInfo("Asia/Tokyo"))
    assert wording.exact_date(moment) == "Friday 2027-01-01 00:05"


def test_near_moments_are_named_by_the_owners_day(db):
    now = datetime(2026, 9, 8, 23, 30, tzinfo=UTC)
    clock = Clock(db, "Europe/Warsaw", now.timestamp)
    moments = [wording.describe_moment(now + timedelta(hours=hours), clock) for hours in (-2, 0, 24, 48)]
    assert moments == ["yesterday at 23:30", "today at 01:30", "tomorrow at 01:30", "Fri 11 Sep at 01:30"]


def test_spans_counts_and_lists():
    spans = [wording.describe_span(timedelta(minutes=minutes)) for minutes in (-5, 89, 90, 2880)]
    assert spans == ["under a minute", "89 min", "2 h", "2 days"]
    assert [wording.counted(count, "day") for count in (0, 1, 1826)] == ["0 days", "1 day", "1826 days"]
    assert wording.counted(1826, "activity", "activities", grouped=True) == "1,826 activities"
    assert [wording.describe_list(items) for items in ("", "a", "ab", "abc")] == [
        "",
        "a",
        "a and b",
        "a, b and c",
    ]


def test_help_and_note_do_not_load_babel(tmp_path):
    env = {"DAYWARD_HOME": str(tmp_path), "HOME": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}
    for arguments in (["--help"], ["note", "Slept well"]):
        command = [Path(sys.executable).with_name("dayward"), *arguments]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        assert "services.core" in done.stderr and " babel" not in done.stderr


def test_no_other_source_names_days_or_months_or_makes_plurals():
    """strftime's names follow the machine's locale."""
    inline = re.compile(r"""(?:\{[^{}]*:[^{}]*|strftime\(.*)%[-^]?[aAbBcpxX]|['"]s['"] \* """)
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for folder in ("assistant", "bot", "scheduled_tasks", "services")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html")
        for line in path.read_text(encoding="utf-8").splitlines()
        if inline.search(line)
    ]
    assert not found, "Use services/core/wording.py"
