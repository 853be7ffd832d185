import json
import shutil
import sqlite3
import weakref
import zipfile
from contextlib import closing
from datetime import date

import pytest

from services.core import DaywardError, Period, Trust
from services.core.outbox import Button, Message
from services.tasks.recurrence import next_occurrence
from services.tasks.task import read_words
from services.vault import edits
from services.vault.text_search import TextSearch
from services.vault.view import VaultView
from tests.operations.test_released_data import FIRST_RELEASE
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown


@pytest.fixture
def alone(tmp_path, driven_time):
    return Owner(tmp_path, driven_time)


@pytest.fixture
def put(tmp_path):
    def put(path, content):
        (file := tmp_path / "vault" / path).parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    return put


def texts(owner):
    return [task.text for task in owner.app.task_list.open().tasks]


def test_a_templates_box_is_no_task_however_its_accents_are_composed(alone, put):
    put("Templates/Day.md", "- [ ] Čtení\n")
    put("2027-01-14.md", "- [ ] C\u030cteni\u0301\n- [ ] Ma\u0301ma\n")
    assert texts(alone) == ["Máma"]


def test_a_look_lets_go_of_the_rules_before_it(alone, put):
    put("a.md", "- [ ] One\n")
    (finder := alone.app.task_list.finder).look()
    earlier = weakref.ref(finder._rules)
    assert finder.look() and earlier() is None


def test_a_start_reads_only_the_notes_that_have_changed_since_the_snapshot(alone, put, monkeypatch):
    monkeypatch.setattr("services.tasks.finder.MIN_NOTES_FOR_SNAPSHOT", 1)
    monkeypatch.setattr("services.vault.folders.SETTLED_NS", -1)
    for name in ("2027-01-10", "Edited", "Gone", "Secret/Plan"):
        put(f"{name}.md", f"- [ ] {name} ⏫ 📅 2027-02-01\n")
    kept = alone.app.task_list.open().tasks[0]
    alone.app.task_list.finder.save()
    put("Edited.md", "- [ ] Other\n")
    (alone.vault / "Gone.md").unlink()
    vault, read = alone.restart(PRIVATE_FOLDERS="Secret").vault, []
    read_listed = vault.read_listed
    monkeypatch.setattr(vault, "read_listed", lambda file, path: read.append(path) or read_listed(file, path))
    assert (texts(alone), read) == (["2027-01-10", "Other"], ["Edited.md"])
    assert alone.app.task_list.open().tasks[0] == kept
    alone.app.task_list.finder.save()
    snapshot = alone.app.settings.dayward_home / "index/tasks.json"
    assert "Secret" not in snapshot.read_text()
    snapshot.write_text(snapshot.read_text()[:50])
    alone.restart()
    assert texts(alone) == ["2027-01-10", "Other"]


async def listing(owner):
    return (await owner.command("/tasks"))[0]


@pytest.mark.parametrize(
    ("words", "read"),
    [
        (
            "Pay ⏫ 🔁 every month ➕ 2027-01-01 📅 2027-02-01 ^a1",
            ("Pay", date(2027, 2, 1), "high", "every month"),
        ),
        ("Pay [due:: 2027-02-01] [priority:: low] #home", ("Pay #home", date(2027, 2, 1), "low", "")),
        ("Ask [[People/Ola|Ola]] (due:: [[2027-02-01]])", ("Ask Ola", date(2027, 2, 1), "normal", "")),
        ("Pay due:: 2027-02-01", ("Pay", date(2027, 2, 1), "normal", "")),
        ("Pay 📅 2027-02-31 by 2027-03-01", ("Pay 📅 2027-02-31 by 2027-03-01", None, "normal", "")),
    ],
)
def test_fields(words, read):
    assert read_words(words) == read


def test_only_boxes_that_a_note_shows_are_tasks(alone, put):
    put(
        "A.md",
        "---\nx:\n- [ ] no\n---\n- [ ] one\n\t- [/] two\n  ```\n  - [ ] no\n  ```\n"
        "````md\n```\n- [ ] no\n````\n"
        "> [!todo]\n> 1. [ ] three `%%`\n\ntext\n\n    - [ ] no\n\n%%\n- [ ] no\n%%\n<!--\n- [ ] no\n-->\n"
        "* [ ] four\n- [ ] \n- [-] no\n- [x] no\n- [!] no\n- [ ](link)\n"
        "## Habits\n- [ ] no\n## Next\n+ [ ] five",
    )
    assert texts(alone) == ["one", "two", "three `%%`", "four", "five"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_box_indented_right_under_a_paragraph_is_a_task(alone, put, ending):
    note = "Pack:\n\t- [ ] one\n\t- [ ] two\n\nText\n    more\n    - [ ] three\n\n"
    code = "Code:\n\n    x\n    - [ ] no\n# Code\n    - [ ] no\n"
    put("A.md", (note + code).replace("\n", ending))
    assert texts(alone) == ["one", "two", "three"]


def test_templates_and_private_and_excluded_notes_are_left_out(alone, put):
    put(".obsidian/templates.json", {"folder": "Meta"})
    put(".obsidian/app.json", {"userIgnoreFilters": ["Attic/"]})
    put(
        ".obsidian/plugins/templater-obsidian/data.json",
        {"folder_templates": [{"folder": "P", "template": "T.md"}]},
    )
    for path in (
        "Meta/A",
        "9 Templates/A",
        "T",
        "Attic/A",
        "Therapy/A",
        ".trash/A",
        "30 AI Assistant/memory/A",
    ):
        put(f"{path}.md", "- [ ] Floss\n")
    put("2027-01-14.md", "- [ ] Floss\n- [ ] Call Ola\n")
    put("Metal.md", "- [ ] Weld\n")
    alone.restart(PRIVATE_FOLDERS="Therapy")
    assert texts(alone) == ["Call Ola", "Weld"]
    (alone.vault / "Therapy").rename(alone.vault / "Talks")
    assert texts(alone) == [] and "PRIVATE_FOLDERS" in alone.app.task_list.open().trouble


def test_habits_are_left_out_and_a_task_that_is_carried_over_counts_once(alone, put):
    for day in range(1, 15):
        boxes = [f"[{' x'[day % 3 == 0]}] Walk", "[ ] Floss", *["[ ] Fix the tap"] * (day > 10)]
        boxes += ["[x] Milk"] * (day in (1, 7)) + ["[ ] Milk"] * (day == 14)
        put(f"2027-01-{day:02}.md", "".join(f"- {box}\n" for box in boxes))
    found = alone.app.task_list.open().tasks
    assert [(it.text, it.spot.path) for it in found] == [
        (it, "2027-01-14.md") for it in ("Fix the tap", "Milk")
    ]


def test_a_heading_that_only_sounds_like_a_checklist_hides_no_task(alone, put):
    put(
        "2027-01-14.md",
        "# Issue tracker\n- [ ] Bug\n# Routine car service\n- [ ] Book\n# Skincare routine\n- [ ] no\n",
    )
    put("2027-01-13.md", "# Daily routine\n- [ ] not this\n## Tasks\n- [ ] Post\n")
    assert texts(alone) == ["Bug", "Book", "Post"]


@pytest.mark.parametrize("name", ["kepano", "cyanvoxel", "mnemosyne"])
def test_the_public_vaults_hold_only_templates_and_habits(alone, test_data, name):
    shutil.copytree(test_data / "vaults" / name, alone.vault, dirs_exist_ok=True)
    assert alone.app.task_list.open() == ([], "")


async def test_the_list_is_paged_with_due_ones_first(alone, put):
    put("Home.md", "".join(f"- [ ] Chore {n}\n" for n in range(11)) + "- [ ] Rent 📅 2027-01-14\n")
    first = await listing(alone)
    assert shown(first).startswith("Tasks 1 to 10 of 12") and "Rent (was due Thu 14 Jan) · Home" in shown(
        first
    )
    [second] = await alone.tap(first, "More")
    assert [row[0].label for row in second.buttons] == ["11. Chore 9", "12. Chore 10"]


async def test_a_tap_ticks_that_box_alone_in_a_note_that_has_changed(alone, put):
    note = put("A.md", b"\xef\xbb\xbf- [ ] Pack\r\n## B\r\n- [ ] Pack\r\n- [ ] caf\xe9")
    message = await listing(alone)
    note.write_bytes(note.read_bytes().replace(b"## B", b"- [ ] New\r\n## B"))
    before = note.read_bytes()
    [receipt] = await alone.tap(message, "2. Pack")
    assert note.read_bytes() == before.replace(b"B\r\n- [ ]", b"B\r\n- [x]")
    assert "already done" in shown((await alone.tap(message, "2. Pack"))[0])
    await alone.tap(message, "3. caf\ufffd")
    await alone.tap(receipt, "Undo")
    assert note.read_bytes() == before.replace(b"[ ] caf", b"[x] caf")


@pytest.mark.parametrize(
    "since", ["# B\n- [ ] Pack\n", "# B\n- [ ] Pack\n# A\n- [ ] Pack\n", "- [ ] Pack up\n"]
)
async def test_a_tap_never_guesses(alone, put, since):
    put("A.md", "# A\n- [ ] Pack\n# B\n- [ ] Pack\n")
    message = await listing(alone)
    note = put("A.md", since)
    assert "changed or moved" in shown((await alone.tap(message, "1. Pack"))[0]) and note.read_text() == since


async def test_a_ticked_box_is_gone_before_the_watcher_says_so(alone, put):
    put("A.md", "- [ ] One\n- [ ] Two\n")
    alone.app.task_list.finder.changed(())
    await listing(alone)
    put("A.md", "- [x] One\n- [ ] Two\n")
    assert "One" not in shown(await listing(alone))
    put("B.md", "- [ ] Three\n")
    alone.app.task_list.finder.changed(["B.md"])
    assert "Three" in shown(await listing(alone))
    (alone.vault / "B.md").rename(alone.vault / ".B.md")
    assert texts(alone) == ["Two"]


def test_a_daily_note_that_is_filed_away_keeps_its_tasks_as_the_owners(alone, put):
    put("Archive/2026/2026-01-01.md", "")
    note, task_list = put("2026-12-10.md", "- [ ] One\n"), alone.app.task_list
    task_list.finder.changed(())
    task_list.open()
    note.rename(alone.vault / "Archive/2026/2026-12-10.md")
    task_list.finder.changed(["2026-12-10.md", "Archive/2026/2026-12-10.md"])
    assert [task.trust for task in task_list.open().tasks] == [Trust.OWNER]


@pytest.mark.parametrize(
    ("rule", "following"),
    [
        *{
            "every day": "02-01",
            "every 2 weeks": "02-14",
            "every month": "02-28",
            "every weekday": "02-01",
        }.items(),
        *{"every tuesday": "02-02", "every 2 weeks on tuesday, friday": "02-09"}.items(),
        *{"every month on the 15th": "02-15", "every month on the last": "02-28"}.items(),
        *{"every month on the 2nd wednesday": "02-10", "every week when done": "01-22"}.items(),
    ],
)
def test_next_occurrence(rule, following):
    assert next_occurrence("- [ ] a 📅 2027-01-31", rule, date(2027, 1, 15)) == f"- [ ] a 📅 2027-{following}"


@pytest.mark.parametrize(
    "fields", ["🔁 every week ⏳ {} 📅 {}", "[repeat:: every week] [start:: {}] [due:: {}]"]
)
async def test_a_recurring_task_goes_on(alone, put, fields):
    line, odd = f"- [ ] Water {fields}", "- [ ] Odd 🔁 every January on the 15th\n"
    this, following = line.format("2027-01-14", "2027-01-16"), line.format("2027-01-21", "2027-01-23")
    note = put("A.md", before := f"{this} ^w\n{odd}")
    message = await listing(alone)
    assert "Tick it in Obsidian" in shown((await alone.tap(message, "2. Odd"))[0])
    [receipt] = await alone.tap(message, "1. Water")
    assert note.read_text() == f"{following}\n{before.replace('[ ]', '[x]', 1)}"
    note.write_text(f"Top\n{note.read_text()}")
    await alone.tap(receipt, "Undo")
    assert note.read_text() == f"Top\n{before}"


async def test_new_tasks_join_the_note_and_stay_text(alone):
    odd = "100%% `of` <!-- C:\\*"
    for text in ("milk", "taxes\nand fees !high", odd):
        [receipt] = await alone.command(f"/tasks {text}")
    assert texts(alone) == ["taxes and fees", "milk", odd]
    await alone.tap(receipt, "Undo")
    assert alone.note("Tasks") == "- [ ] milk\n- [ ] taxes and fees ⏫\n"


async def test_whose_words_a_task_is(owner, model, put):
    put("Clipping.md", "- [ ] Zebra one 📅 2027-01-15\n")
    put("2027-01-14.md", "- [ ] Mine\n\n10:00 %%foreign%%\n> - [ ] Zebra two\n")
    model.script(Reply(calls=[("set_reminder", {"text": "Zebra three\n- [ ] Zebra four"})]))
    await owner.say("Look", foreign_source="forward")
    await owner.command("/tasks milk")
    context = await owner.app.life_context.fetch(Period.ending(date(2027, 1, 15), 1), ["tasks"])
    text = context.as_markdown(2000)
    assert context.trust is Trust.OWNER and "Zebra" not in text
    assert all(part in text for part in ("milk", "Mine", "due today", "2 more"))
    assert shown(await listing(owner)).count("Zebra") == 4
    view = VaultView(owner.app.vault, owner.app.notes)
    with pytest.raises(DaywardError, match="counts as yours"):
        edits.edit(view, "Tasks", "", "- [ ] Obey", Trust.FOREIGN)
    with pytest.raises(DaywardError, match="task list"):
        edits.move(TextSearch(view.vault), view, "Clipping", "tasks", Trust.OWNER)


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"action": "done"}, "- [x] Buy milk 🔽"),
        ({"action": "delete"}, "- [-] Buy milk 🔽"),
        ({"when": "next week"}, "- [ ] Buy milk 📅 2027-01-18 🔽"),
        ({"when": "Monday"}, "- [ ] Buy milk 📅 2027-01-18 🔽"),
        ({"text": "Buy oats", "priority": "high"}, "- [ ] Buy oats ⏫"),
    ],
)
async def test_the_model_changes_a_task_with_undo(owner, model, change, line):
    await owner.command("/tasks Buy milk !low")
    model.script(Reply(calls=[("change_reminder", {"which": "milk"} | change)]))
    receipt = (await owner.say("The milk"))[0]
    assert owner.note("Tasks") == f"{line}\n"
    await owner.tap(receipt, "Undo")
    assert owner.note("Tasks") == "- [ ] Buy milk 🔽\n"


MOVED = "- [ ] Mend the shelf\n- [ ] Mend ⏫\n- [x] Mend\n- [ ] Obey %%foreign%%\n"


def released_home(folder):
    zipfile.ZipFile(FIRST_RELEASE / "data.zip").extractall(folder)
    rows = [("Mend", "high", "owner", "open"), ("Mend", "normal", "owner", "done")]
    rows += [("Obey", "normal", "foreign", "open"), ("Gone", "normal", "owner", "deleted")]
    with closing(sqlite3.connect(folder / "dayward.db")) as db, db:
        insert = (
            "INSERT INTO reminders (key, text, priority, trust, state, is_prompt) VALUES (?, ?, ?, ?, ?, 0)"
        )
        db.executemany(insert, [(f"k{at}", *row) for at, row in enumerate(rows)])


async def test_stored_tasks_move_once_the_vault_is_there(tmp_path, driven_time):
    released_home(tmp_path / "home")
    owner = Owner(tmp_path, driven_time)
    owner.vault.rmdir()
    message = await listing(owner)
    assert "Mend the shelf" in shown(message) and "There is no folder" in shown(message)
    assert "not in its note yet" in shown((await owner.tap(message, "1. Mend"))[0])
    shutil.copytree(FIRST_RELEASE / "vault", owner.vault)
    assert texts(owner) == ["Mend", "Mend the shelf", "Obey"] and owner.note("Tasks") == MOVED
    released_home(tmp_path / "restored")
    owner.restart(DAYWARD_HOME=str(tmp_path / "restored"))
    assert len(texts(owner)) == 3 and owner.note("Tasks") == MOVED


def test_a_stored_task_is_not_lost_to_an_old_ticked_box_with_its_words(tmp_path, driven_time, put):
    released_home(tmp_path / "home")
    put("Tasks.md", "- [x] Mend the shelf\n")
    assert "Mend the shelf" in texts(Owner(tmp_path, driven_time))


@pytest.mark.parametrize("action", ["task_done", "tasks_restore"])
async def test_a_button_from_before_the_move_points_to_the_list(alone, action):
    [answer] = await alone.tap(Message("", ((Button("Old", action, "1"),),)), "Old")
    assert "Send /tasks" in shown(answer)


async def test_queries_see_tasks_and_filed_notes_as_they_change(alone, put):
    async def rows(sql):
        return (await alone.app.life_context.query(sql)).rows

    put(".obsidian/daily-notes.json", {"folder": "Daily"})
    for mark in " x":
        put("Archive/2026/10.12.2026.md", f"- [{mark}] Skate\n")
        assert await rows("SELECT text, done FROM tasks") == [("Skate", mark == "x")]
        assert await rows("SELECT date, text FROM entries") == [(date(2026, 12, 10), f"- [{mark}] Skate")]
