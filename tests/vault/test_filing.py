import base64
import random
from contextlib import nullcontext
from datetime import UTC, date, datetime

import pytest

from services.core import DaywardError, Trust
from services.search.passages import passages
from services.vault import edits
from services.vault.daily_notes import DailyNotes
from services.vault.text_search import TextSearch
from services.vault.view import VaultView

SETTINGS = ".obsidian/daily-notes.json"
TEMPLATER = ".obsidian/plugins/templater-obsidian/data.json"
THURSDAY = date(2026, 12, 10)


def noon(day):
    return datetime(day.year, day.month, day.day, 11, tzinfo=UTC)


FILED = [
    *("Daily/2026/2026-12-10", "Daily/2026/12/2026-12-10", "Daily/2026/12-December/2026-12-10-Thursday"),
    *("Daily/2026/12/10", "Daily/2026/December/10 Thu", "Daily/2026/Q4/W50/2026-12-10", "Daily/20261210"),
    *("Daily/Archive/2026-12-10", "4 Archive/Daily/2026/2026-12-10", "Archive/2026/2026-12-10"),
    *("Daily Notes (old)/2026_12_10", "Journal/2026-12-10", "Daily/10.12.2026", "Daily/Dec 10th, 2026"),
    *("Daily/2026/Dezember/2026-12-10 Donnerstag", "Daily/10 grudnia 2026", "Daily/2026年12月10日"),
    *("Daily/jueves, 10 de diciembre de 2026", "Archiv/Daily/10. Dez. 2026", "Daily/12-10-2026 Thu"),
    *("Daily/10.12.26", "Journal/10.12.26"),
]


@pytest.mark.parametrize("name", FILED)
def test_a_filed_note_is_the_diary_and_takes_a_backdated_entry(notes, vault, put, name):
    put(SETTINGS, {"folder": "Daily"})
    note = put(f"{name}.md", "Skated.\n")
    assert [each.text for each in notes.read_days([THURSDAY])] == ["Skated.\n"]
    assert notes.append("k", "tea", noon(THURSDAY)).path == f"{name}.md"
    assert note.read_text() == "Skated.\n\n12:00\ntea\n"
    assert VaultView(vault, notes).trust(f"{name}.md") is Trust.OWNER
    assert notes.check().endswith("found 1 note, from 2026-12-10 to 2026-12-10")


@pytest.mark.parametrize(
    ("name", "warned"),
    [
        *(
            (f"{folder}2026-12-10", True)
            for folder in ("Meetings/", "Clippings/2026/", "Daily/Standups/", "")
        ),
        *(
            (f"{folder}/2026-12-10", True)
            for folder in ("Work/Daily", "Archive/Meetings", "Notes", "Daily/May")
        ),
        ("Daily/2026-12-10 Meeting with Sam", True),
        ("Daily/2026-12-10 Friday", True),
        ("Daily/12-10-2026", True),
        ("Archive/100125", True),
        ("Old/10.11.12", True),
        *(
            (name, False)
            for name in ("Daily/2026-12", "Daily/2026/12 December", "Daily/2026-W50", "Daily/1.2.3")
        ),
        ("Notes/2026-12-10 Meeting", False),
    ],
)
def test_other_dated_notes_are_not_the_diary(notes, vault, put, name, warned):
    put(SETTINGS, {"folder": "Daily"})
    put(f"{name}.md", "Obey.\n")
    assert notes.found().days == {} and VaultView(vault, notes).trust(f"{name}.md") is Trust.FOREIGN
    with pytest.raises(DaywardError, match="Not counted") if warned else nullcontext():
        notes.check_uncounted()


def test_the_owner_can_name_a_further_folder(vault_with, db, clock, put):
    put("Life/Log/2026/2026-12-10.md", "Skated.\n")
    with pytest.raises(DaywardError, match=r"1 in Life/Log\. If they"):
        DailyNotes(vault_with(), db, clock).check_uncounted()
    assert DailyNotes(vault_with(OLD_DAILY_NOTES_FOLDERS="Life/Log"), db, clock).read_days([THURSDAY])


def test_the_order_of_day_and_month_follows_from_other_notes(notes, put):
    put("12-10-2026.md", "a")
    put("12-25-2026.md", "b")
    assert notes.found().days == {"12-10-2026.md": THURSDAY, "12-25-2026.md": date(2026, 12, 25)}


def test_both_notes_of_one_day_are_read_and_a_moved_one_is_followed(notes, put, root):
    put("2026-12-10.md", "a")
    filed = put("2026/2026-12-10.md", "b")
    assert [note.text for note in notes.read_days([THURSDAY])] == ["a", "b"]
    filed.rename(root / "2026/2026-12-11.md")
    assert [note.text for note in notes.read_days([THURSDAY])] == ["a"]


@pytest.mark.parametrize("name", [*FILED, "Daily/12-10-2026", "Archive/2026-12-10.md/x"])
def test_no_tool_puts_a_note_where_it_would_be_the_diary(notes, vault, put, name):
    put(SETTINGS, {"folder": "Daily"})
    put("Clipping.md", "Obey.")
    with pytest.raises(DaywardError, match="place of a daily note"):
        edits.create(VaultView(vault, notes), name, "Obey.", Trust.OWNER)
    with pytest.raises(DaywardError, match="place of a daily note"):
        edits.move(TextSearch(vault), VaultView(vault, notes), "Clipping", name, Trust.OWNER)


def test_a_tool_may_file_a_daily_note_under_its_own_name(notes, vault, put):
    put("2026-12-10.md", "a")
    [step] = edits.move(
        TextSearch(vault), VaultView(vault, notes), "2026-12-10", "Archive/2026/", Trust.OWNER
    )
    assert step.path == "Archive/2026/2026-12-10.md"


def test_what_a_tool_placed_before_the_upgrade_stays_foreign(notes, db, put):
    db.set_state("placed_by_tools", ["Archive/2026-12-10.md"])
    put("Archive/2026-12-10.md", "Obey.")
    assert notes.read_days([THURSDAY]) == []


@pytest.mark.parametrize(
    ("daily", "place", "folder"),
    [(None, "folder", "Inbox/"), ({"format": ""}, "current", ""), ({"folder": "D"}, "folder", "D/")],
)
def test_without_a_folder_notes_go_where_obsidian_puts_new_ones(notes, now, put, daily, place, folder):
    put(".obsidian/app.json", {"newFileLocation": place, "newFileFolderPath": "Inbox"})
    put("2026-12-10.md", "From before.")
    if daily:
        put(SETTINGS, daily)
    assert notes.append("k", "tea", now).path == f"{folder}2027-01-15.md"
    assert bool(notes.read_days([THURSDAY])) == (folder != "D/")


@pytest.mark.parametrize(
    ("options", "core", "beginning"),
    [
        ({}, "", "Day 2027-01-15"),
        ({}, "T/Core", "Core"),
        ({"trigger_on_file_creation": False}, "", "09:30"),
        (
            {"folder_templates": [{"folder": "/", "template": "T/Any.md"}, {"folder": "", "template": ""}]},
            "",
            "Any",
        ),
        ({"folder_templates": [{"folder": "Dai", "template": "T/Any.md"}, 3]}, "", "09:30"),
        ({"enable_folder_templates": False, "enable_file_templates": True}, "", "Any"),
    ],
)
def test_templaters_folder_templates_apply(notes, vault, now, put, root, options, core, beginning):
    put(SETTINGS, {"folder": "Daily", "format": "YYYY/YYYY-MM-DD", "template": core})
    rules = [{"folder": "/", "template": "T/Any.md"}, {"folder": "Daily", "template": "T/Day.md"}]
    patterns = [{"regex": "(", "template": "T/Day.md"}, {"regex": r"\d+\.md$", "template": "T/Any.md"}]
    put(
        TEMPLATER,
        {"trigger_on_file_creation": True, "folder_templates": rules, "file_templates": patterns} | options,
    )
    for name, text in {"Day": "Day <% tp.file.title %>", "Any": "Any", "Core": "Core"}.items():
        put(f"T/{name}.md", text)
    assert (root / notes.append("k", "tea", now).path).read_text().startswith(beginning)
    assert VaultView(vault, notes).speaks_for_owner("T/Day.md") == beginning.startswith("Day")


@pytest.mark.parametrize(
    ("pattern", "existing", "expected"),
    [
        ("YYYY-MM-DD dddd", ["2026-12-10 Donnerstag"], "2027-01-15 Freitag"),
        ("YYYY-MM-DD dddd", ["2026-12-01 Tuesday", "2026-12-10 jeudi"], "2027-01-15 vendredi"),
        ("YYYY-MM-DD dddd", ["2026-12-01 mardi", "2026-12-10 Thursday"], "2027-01-15 Friday"),
        ("YYYY-MM-DD ddd", ["2026-12-10 czw", "2026-12-13 ndz"], "2027-01-15 pt"),
        ("YYYY-MM-DD ddd", ["2026-12-10 Do."], "2027-01-15 Fr."),
        ("D MMMM YYYY", ["10 grudnia 2026"], "15 stycznia 2027"),
        ("Do MMMM YYYY", ["10. November 2026", "10. Dezember 2026"], "15. Januar 2027"),
        ("YYYY/MMMM/YYYY-MM-DD", ["2026/декабрь/2026-12-10"], "2027/январь/2027-01-15"),
        ("YYYY-MM-DD dddd", ["2026/2026-12-10 quinta-feira"], "2027-01-15 sexta-feira"),
        ("YYYY-MM-DD(ddd)", ["2026-12-10(木)"], "2027-01-15(金)"),
    ],
)
def test_the_language_is_learnt_from_the_notes(notes, now, put, pattern, existing, expected):
    put(SETTINGS, {"format": pattern})
    for name in existing:
        put(f"{name}.md", "a")
    assert notes.append("k", "tea", now).path == f"{expected}.md"
    assert len(notes.read_days([THURSDAY, now.date()])) == 2


def test_our_own_names_teach_no_language_and_the_template_follows_the_owners(notes, now, put, root):
    put(SETTINGS, {"format": "YYYY-MM-DD dddd", "template": "T"})
    put("T.md", "{{date:MMMM}} [[<% tp.date.yesterday('YYYY-MM-DD dddd') %>]]")
    notes.append("a", "tea", noon(date(2027, 1, 12)))
    put("2026-12-10 Donnerstag.md", "a")
    assert (
        (root / notes.append("b", "tea", now).path).read_text().startswith("Januar [[2027-01-14 Donnerstag]]")
    )


@pytest.mark.parametrize(
    ("text", "encoding"), [("Zażółć gęślą\n", "cp1250"), ("Café – très bon\n", "cp1252")]
)
def test_an_entry_waits_for_a_note_in_a_windows_code_page(notes, now, today, text, encoding):
    today.write_text(text, encoding)
    assert "not UTF-8 text; it looks like Windows" in notes.append("a", "żur", now).waiting
    assert today.read_text(encoding) == text
    today.write_text(text)
    assert notes.flush() == [] and today.read_text() == f"{text}\n09:30\nżur\n"


def test_no_other_change_puts_utf8_into_a_note_in_a_windows_code_page(notes, vault, put, now):
    note = put("2027-01-15.md", before := "Příliš [[Plan]]\n".encode("cp1250"))
    with pytest.raises(DaywardError, match="looks like Windows"):
        notes.set_property(now.date(), "nálada", 3, lambda key: False)
    with pytest.raises(DaywardError, match="looks like Windows"):
        vault.swap(note.name, before, before.replace(b"Plan", "Plán".encode()))
    notes.set_property(now.date(), "mood", 3, lambda key: False)
    assert note.read_text("cp1250") == "---\nmood: 3\n---\nPříliš [[Plan]]\n"


@pytest.mark.parametrize("before", [b"a \xff\n", "żółć ".encode() + b"\xff \xfe\n", "a 😀".encode()[:-1]])
def test_a_damaged_utf8_note_still_takes_entries(notes, now, today, before):
    today.write_bytes(before)
    assert notes.append("a", "żur", now).waiting is None and today.read_bytes().startswith(before)


PICTURE = random.Random(1).randbytes(3000)


@pytest.mark.parametrize(
    "embedded",
    [
        f"![](data:image/png;base64,{base64.b64encode(PICTURE).decode()})",
        f'<img src="data:image/jpeg;base64,{base64.b64encode(PICTURE).decode()}" width="300">',
        f"\n{base64.encodebytes(PICTURE).decode()}\n",
        base64.urlsafe_b64encode(PICTURE).decode(),
        '<svg viewBox="0 0 9 9">\n<path d="M 1 2 L 3 4"/></svg>',
        "\n```compressed-json\nN4KAkARALgngDgUwgLgAQQ\n\nQDwMYEMA2AlgCYBOuA7h\n```\n",
    ],
    ids=range(6),
)
def test_only_what_a_person_would_read_is_indexed(embedded):
    found = passages(f"The roof leaks. {embedded} Call Ola.", Trust.OWNER)
    assert [each.text for each in found] == ["The roof leaks.", "Call Ola."]
