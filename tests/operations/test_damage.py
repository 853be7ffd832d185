import zipfile

import pytest

from services.core import Database, DaywardError
from services.core.database import DATABASE
from services.operations import backup
from tests.support.damage import zero_page
from tests.support.in_process import saves_each_message

HARMS = {
    "page": lambda path: zero_page(path, "inbox"),
    "header": lambda path: path.write_bytes(b"?" * 100 + path.read_bytes()[100:]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
}


def nightly(owner, day=15):
    target = backup.folder_of_backups(owner.app.settings) / f"nightly-2020-01-{day}.zip"
    backup.back_up(owner.app.settings, target)
    return target


def restore(owner, source, only=None):
    owner.app.db.close()
    backup.stage(owner.app.settings, source, only)
    report = backup.put_in_place(owner.app.settings)
    owner.restart()
    return report


def repair(owner):
    return restore(owner, backup.latest_sound(owner.app.settings), DATABASE)


@pytest.mark.parametrize(("harm", "while_running"), [("page", False), ("emptied", False), ("deleted", True)])
def test_damage_is_told_and_messages_wait_for_the_repair(installation, telegram, model, harm, while_running):
    model.respond = saves_each_message
    installation.run("backup", installation.home / "backups" / "nightly-2020-01-01.zip")
    installation.start()
    telegram.ask("/remind in 2 days: Mend the shelf", "Mend the shelf")
    telegram.ask("Pears.", "Noted")
    if not while_running:
        installation.kill()
    HARMS[harm](installation.home / DATABASE)
    if not while_running:
        installation.start()
    notice = telegram.wait_for("My database is")
    assert "nightly-2020-01-01.zip" in notice.text
    telegram.ask("Quinces.", "Kept.")
    installation.kill()
    installation.start()
    telegram.ask("Plums.", "Kept.")
    telegram.tap(notice, "Repair")
    telegram.wait_until(lambda: "Plums." in installation.notes(), 60, "the kept messages")
    assert (
        "Mend the shelf" in telegram.ask("/reminders", lambda sent: "reminders" in sent.text.lower()).text
    ) == (harm != "emptied")
    assert [installation.notes().count(word) for word in ("Pears.", "Quinces.", "Plums.")] == [1, 1, 1]
    assert list(installation.home.glob("backups/damaged-*/dayward.db*"))


@pytest.mark.parametrize("harm", HARMS)
async def test_a_damaged_database_never_replaces_a_backup(owner, harm):
    good = nightly(owner)
    before = good.read_bytes()
    owner.app.db.close()
    HARMS[harm](owner.app.db.path)
    with pytest.raises(DaywardError, match="no backup was made"):
        nightly(owner)
    assert good.read_bytes() == before
    if harm != "page":
        with pytest.raises(DaywardError, match="dayward restore"):
            Database(owner.app.db.path)


def test_a_backup_of_a_damaged_database_is_refused_and_passed_over(owner):
    good = nightly(owner)
    owner.app.db.close()
    zero_page(owner.app.db.path, "reminders")
    with zipfile.ZipFile(bad := good.with_name("nightly-2020-01-16.zip"), "w") as archive:
        archive.comment = backup.MARK
        archive.write(owner.app.db.path, DATABASE)
    with pytest.raises(DaywardError, match="holds a damaged database"):
        backup.stage(owner.app.settings, bad)
    assert backup.latest_sound(owner.app.settings) == good


@pytest.mark.parametrize("has_backup", [True, False])
async def test_a_garbled_header_loses_nothing(owner, has_backup):
    if has_backup:
        nightly(owner)
    await owner.command("/remind in 2 days: Mend the shelf")
    owner.app.db.close()
    HARMS["header"](path := owner.app.db.path)
    damaged = path.read_bytes()
    assert "nothing is lost" in repair(owner)
    assert [each.text for each in owner.app.reminders.timed()] == ["Mend the shelf"]
    assert [kept.read_bytes() for kept in path.parent.glob("backups/damaged-*/*.db")] == [damaged]


@pytest.mark.parametrize(
    ("table", "row"),
    [("events", "(?1, 0, '', ?2)"), ("state", "(?1, ?2)"), ("habit_mentions", "(?1, '', '', 0, ?2)")],
)
@pytest.mark.parametrize("lost", [50, 150])
def test_a_repair_loses_only_rows_that_are_neither_readable_nor_backed_up(owner, table, row, lost):
    def add(numbers):
        rows = [(number + 1000, f"row {number:03} {'x' * 900}") for number in numbers]
        owner.app.db.execute_many(f"INSERT INTO {table} VALUES {row}", rows)

    add(range(100))
    nightly(owner)
    add(range(100, 200))
    owner.app.db.close()
    zero_page(owner.app.db.path, table, f"row {lost:03}".encode())
    unreadable = {n for n in range(100, 200) if f"row {n:03}".encode() not in owner.app.db.path.read_bytes()}
    repair(owner)
    texts = [str(each[-1]) for each in owner.app.db.all(f"SELECT * FROM {table}")]
    found = sorted(int(text[4:7]) for text in texts if text.startswith("row"))
    assert found == sorted(set(range(200)) - unreadable) and len(unreadable) < 5


@pytest.mark.parametrize("present", ["sound", "emptied"])
@pytest.mark.parametrize("written_since", [True, False])
def test_an_entry_that_waited_in_the_backup_is_written_once(owner, present, written_since):
    owner.vault.rmdir()
    for key in ("one", "two"):
        assert owner.app.notes.append(key, "Tea.", owner.app.clock.now()).waiting
    saved = nightly(owner)
    owner.vault.mkdir()
    if written_since:
        owner.app.notes.flush()
    owner.app.db.close()
    if present != "sound":
        HARMS[present](owner.app.db.path)
    restore(owner, saved)
    owner.app.notes.flush()
    assert owner.note().count("Tea.") == 2


async def test_going_back_repeats_nothing_and_drops_nothing_that_waits(owner, model):
    model.respond = saves_each_message
    await owner.command("/remind in 10 minutes: bread")
    owner.send("Pears.")
    saved = nightly(owner)
    await owner.answers()
    owner.time.advance(hours=1)
    assert await owner.app.reminder_delivery.send_next()
    owner.send("Quinces.")
    restore(owner, saved)
    await owner.answers()
    assert [owner.note().count(word) for word in ("Pears.", "Quinces.")] == [1, 1]
    assert not await owner.app.reminder_delivery.send_next()


def test_the_default_vault_is_backed_up_and_newer_notes_outlast_a_restore(owner):
    home = owner.restart(VAULT_PATH=None).settings.dayward_home
    (vault := home / "vault").mkdir(exist_ok=True)
    for name in ("lost.md", "grown.md", "edited.md", "emptied.md", "table.db"):
        (vault / name).write_text("old")
    saved = nightly(owner)
    (vault / "lost.md").unlink()
    later = {"grown.md": "old and new", "edited.md": "new", "new.md": "new"}
    for name, text in (later | {"emptied.md": ""}).items():
        (vault / name).write_text(text)
    restore(owner, saved)
    old = dict.fromkeys(("lost.md", "emptied.md", "table.db"), "old")
    assert {path.name: path.read_text() for path in vault.iterdir()} == later | old
    assert {path.name: path.read_text() for path in (home / "vault.restored").iterdir()} == {
        "edited.md": "old"
    }


def test_the_command_line_repairs_for_a_bot_that_waits(installation, telegram):
    installation.run("note", "Tea.")
    assert "Nothing is damaged" in installation.run("restore", check=False).stderr
    zero_page(installation.home / DATABASE, "garden_care")
    installation.start()
    telegram.wait_for("no sound backup")
    assert "Repaired dayward.db" in installation.run("restore").stdout
    telegram.wait_for("is repaired")
