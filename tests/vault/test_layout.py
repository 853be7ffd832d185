import shutil
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core import DaywardError
from services.vault.daily_notes import DailyNotes
from services.vault.layout import DailyNoteLayout
from services.vault.moment import format_moment

SETTINGS = ".obsidian/daily-notes.json"
PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
MORNING = datetime.fromisoformat("2027-01-15T09:30+01:00")


@pytest.mark.parametrize(
    ("day", "pattern", "expected"),
    [
        ("2027-01-02", "gggg-[W]ww GGGG-[W]WW", "2027-W01 2026-W53"),
        ("2026-12-27", "gggg-w e E", "2027-1 0 7"),
        ("2027-03-22", "dddd, MMMM Do YY [Q]Q DDDD", "Monday, March 22nd 27 Q1 081"),
        ("2027-03-11", r"Do MMM dd \D [YYYY] YYYY年M月D日", "11th Mar Th D YYYY 2027年3月11日"),
        ("2027-03-01T00:05", "LL, h:mm a", "March 1, 2027, 12:05 am"),
    ],
)
def test_moment_formats(day, pattern, expected):
    assert format_moment(datetime.fromisoformat(day), pattern) == expected


def test_path_and_text_are_those_that_obsidian_would_make(notes, now, put, root):
    put(SETTINGS, {"folder": "/Journal/", "format": "YYYY/MM/DD-ddd", "template": "T/Day"})
    put("T/Day.md", "\ufeff# {{title}}\r\n{{date}} {{TIME}} {{date+1M:MMM D}} {{yesterday}} {{other}}\r\n")
    assert notes.append("k", "tea", now).path == "Journal/2027/01/15-Fri.md"
    assert (root / "Journal/2027/01/15-Fri.md").read_bytes() == (
        b"# 15-Fri\r\n2027-01-15 09:30 Feb 15 2027/01/14-Thu {{other}}\r\n\r\n09:30\r\ntea\r\n"
    )
    assert "Journal/2027/01/15-Fri.md; found 1 note" in notes.check()


@pytest.mark.parametrize(
    ("plugin", "switched_on", "folder"),
    [
        ({"daily": {"enabled": True, "folder": "P"}}, ["periodic-notes"], "P"),
        ({"daily": {"enabled": True, "folder": "P"}}, [], "Core"),
        ({"daily": {"enabled": False, "folder": "P"}}, ["periodic-notes"], "Core"),
        (
            {
                "activeCalendarSet": "b",
                "calendarSets": [{"id": name, "day": {"enabled": True, "folder": name}} for name in "ab"],
            },
            ["periodic-notes"],
            "b",
        ),
    ],
)
def test_periodic_notes_wins_when_it_is_on(notes, now, put, plugin, switched_on, folder):
    put(SETTINGS, {"folder": "Core"})
    put(PERIODIC, plugin)
    put(".obsidian/community-plugins.json", switched_on)
    assert notes.append("k", "tea", now).path == f"{folder}/2027-01-15.md"


def test_the_setting_overrides_the_folder_only(vault_with, db, clock, now, put):
    put(SETTINGS, {"folder": "../out", "format": "YYYYMMDD"})
    notes = DailyNotes(vault_with(DAILY_NOTES_FOLDER="Mine"), db, clock)
    assert notes.append("k", "tea", now).path == "Mine/20270115.md"


@pytest.mark.parametrize(
    "broken",
    [
        *("", "{", "[]", b"\xff{}", {"folder": 3}, {"folder": "../out"}, {"format": "[../]YYYY"}),
        *({"folder": "a\0"}, {"folder": "\ud800"}, {"folder": "x" * 300}, {"folder": ".git"}),
        *({"folder": "link"}, {"template": "Gone"}, {"template": "../out/t"}, {"template": "x" * 300}),
    ],
)
def test_broken_settings_stop_no_note_and_are_reported(notes, now, put, today, root, tmp_path, broken):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/t.md").write_text("outside")
    (root / "link").symlink_to(tmp_path / "out")
    put(SETTINGS, broken)
    assert notes.append("k", "tea", now).waiting is None
    assert today.read_text() == "09:30\ntea\n"
    with pytest.raises(DaywardError, match=r"today's note goes to 2027-01-15\.md"):
        notes.check()


def test_while_settings_are_broken_notes_go_where_they_went_before(notes, now, put):
    put(SETTINGS, {"folder": "Private"})
    notes.append("a", "tea", now)
    put(SETTINGS, '{"fold')
    assert notes.append("b", "tea", now + timedelta(days=1)).path == "Private/2027-01-16.md"


def test_evicted_settings_are_not_taken_for_none(notes, now, put):
    put(".obsidian/.daily-notes.json.icloud", "")
    assert "iCloud" in notes.append("k", "tea", now).waiting


def test_a_folder_is_found_in_either_unicode_form(notes, now, put):
    put(SETTINGS, {"folder": "Caf\u00e9"})
    note = put("Cafe\u0301/2027-01-15.md", "x\n")
    notes.append("k", "tea", now)
    assert note.read_text() == notes.read_days([date(2027, 1, 15)])[0].text == "x\n\n09:30\ntea\n"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("<% tp.file.title %> <%tp.date.now()%><% tp.file.cursor(1) %>", "2027-01-15 2027-01-15"),
        ("<% tp.date.yesterday('D') %> <% tp.date.tomorrow(\"Do\") -%>\n!", "14 16th!"),
        ('<% tp.date.now("D", -7, tp.file.title, "YYYY-MM-DD") %> <% tp.date.now("MMM", "P-1M") %>', "8 Dec"),
        ("<% moment(tp.file.title, 'YYYY-MM-DD').add(1, 'weeks').format('D') %>", "22"),
        ('a\n<%* await x() -%>\n<%+ tp.file.title %> <% tp.date.now("D", 0, "2020-01-01") %> <% open', None),
        (
            "---\nq: [<% tp.web.daily_quote() %>, b]\nday: <% tp.file.title %>\n---\n",
            "---\n# q: [<% tp.web.daily_quote() %>, b]\nday: 2027-01-15\n---\n",
        ),
        (
            "---\n<%*\nlet a: 1\n%>\n<% key %>:\n  - child\nb: 1\n---\n",
            "---\n# <%*\n# let a: 1\n# %>\n# <% key %>:\n#   - child\nb: 1\n---\n",
        ),
        ("---\rq: <% x %>\r---\r", "---\r# q: <% x %>\r---\r"),
        ("<%* x() -%>\n---\na: 1\n---\ntext", "---\na: 1\n---\n<%* x() -%>\ntext"),
    ],
)
def test_templater_dates_are_evaluated_and_other_code_is_kept_harmlessly(template, expected):
    assert DailyNoteLayout().fill(template, MORNING) == (expected or template)


PIECES = ["<%", "%>", "-%>", "{{", "}}", "date", "+999y", "-999y", ":", "tp.date.now(", "'D',", "9" * 12, ")"]


@given(st.lists(st.sampled_from([*PIECES, "---\n", "\0", "\\", "[", "x"]), max_size=14).map("".join))
def test_no_template_is_an_error(template):
    assert DailyNoteLayout().fill(f"{template} end", MORNING).count("end") == 1


@pytest.mark.parametrize(
    ("name", "path", "beginning"),
    [
        ("kepano", "Daily/2027-01-15.md", "---\ntags:\n  - daily\n---\n## Notes\n\n![[Daily.base]]\n\n09:30"),
        ("mnemosyne", "01 management/10 process/0 daily/2027-01-15.md", "09:30"),
        (
            "cyanvoxel",
            "06 - Daily/20270115.md",
            "---\ndate: 2027-01-15T09:30\ntags:\n  - Daily\ncssclasses:\n  - daily\n  - friday\n---\n"
            "# DAILY NOTE\n## Friday, January 15th, 2027\n",
        ),
    ],
)
def test_public_vaults(test_data, notes, now, root, name, path, beginning):
    shutil.copytree(test_data / "vaults" / name, root, dirs_exist_ok=True)
    assert notes.check().startswith(f"Today's note goes to {path}; found ")
    assert notes.check_uncounted().startswith("none")
    notes.append("k", "tea", now)
    assert (root / path).read_text().startswith(beginning)
