import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest

from config import build_settings
from services.core.scheduler import Scheduler
from services.operations import backup
from tests.support.bot_process import Installation
from tests.support.fake_model import Reply

TABLE = "date,hrv\n2026-12-01,{}\n"


def hrv(installation):
    return installation.run("context", "--from", "2026-12-01", "--to", "2026-12-01").stdout


def import_hrv(installation, value):
    table = installation.folder / "table.csv"
    table.write_text(TABLE.format(value))
    installation.run("import", table)


@pytest.fixture
def saved(tmp_path):
    old = Installation(tmp_path / "old")
    import_hrv(old, 61)
    (old.home / ".env").write_text("OPENAI_API_KEY=sk-0123456789abcdef\n")
    (old.home / "triggers").mkdir()
    (old.home / "triggers" / "żółw.md").write_text("mine")
    old.run("backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def test_a_backup_moves_everything_to_a_new_machine(tmp_path, saved):
    new = Installation(tmp_path / "new")
    new.run("restore", saved)
    assert "61" in hrv(new)
    assert (new.home / "triggers" / "żółw.md").read_text() == "mine"
    assert "sk-0123456789abcdef" in (new.home / ".env").read_text()
    assert {
        stat.S_IMODE(path.stat().st_mode) for path in (saved, new.home / ".env", new.home / "dayward.db")
    } == {0o600}
    assert not any(name.startswith(("logs", "locks", "index")) for name in zipfile.ZipFile(saved).namelist())


def test_a_restore_keeps_the_settings_in_use_and_can_be_taken_back(tmp_path, saved):
    new = Installation(tmp_path / "new")
    import_hrv(new, 77)
    (new.home / ".env").write_text("BRIEFING_TIME=06:00\n")
    assert ".env.restored" in new.run("restore", saved).stdout
    assert "61" in hrv(new) and (new.home / ".env").read_text() == "BRIEFING_TIME=06:00\n"
    [before] = (new.home / "backups").iterdir()
    new.run("restore", before)
    assert "77" in hrv(new)


def test_a_damaged_database_is_set_aside_and_restored(tmp_path, saved):
    new = Installation(tmp_path / "new")
    new.home.mkdir()
    (new.home / "dayward.db").write_bytes(b"ruined" * 1000)
    assert "dayward restore" in new.run("jobs", check=False).stderr
    new.run("restore", saved)
    assert "61" in hrv(new)
    assert [path.read_bytes() for path in (new.home / "backups").glob("damaged-*/*.db")] == [b"ruined" * 1000]


def test_both_work_while_the_bot_runs(installation, telegram, model):
    def prompt_after(text):
        model.respond = lambda request: Reply(f"Heard {text}")
        telegram.say(text)
        telegram.wait_for(f"Heard {text}")
        return str(model.requests[-1].messages)

    installation.start()
    prompt_after("pears")
    installation.run("backup", "live.zip")
    prompt_after("quinces")
    installation.run("restore", "live.zip")
    telegram.wait_for("the backup that you restored")
    prompt = prompt_after("plums")
    assert "pears" in prompt and "quinces" not in prompt


def test_a_bad_backup_changes_nothing(tmp_path, saved):
    new = Installation(tmp_path / "new")
    import_hrv(new, 77)
    whole = saved.read_bytes()
    with zipfile.ZipFile(saved) as archive:
        with closing(sqlite3.connect(archive.extract("dayward.db", tmp_path))) as newer:
            newer.execute("PRAGMA user_version = 9999")
        middle = archive.getinfo("dayward.db").header_offset + 500
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.comment = backup.MARK
        archive.write(tmp_path / "dayward.db", "dayward.db")
    for content, complaint in [
        (whole[: len(whole) // 2], "cut short"),
        (whole[:middle] + bytes(40) + whole[middle + 40 :], "damaged"),
        ((tmp_path / "newer.zip").read_bytes(), "saved.zip was written by a newer Dayward"),
    ]:
        saved.write_bytes(content)
        assert complaint in new.run("restore", saved, check=False).stderr
    assert "77" in hrv(new) and not (new.home / backup.STAGED).exists()


def test_a_backup_never_replaces_another_kind_of_file(tmp_path):
    (tmp_path / "diary.md").write_text("mine")
    assert "not a backup" in Installation(tmp_path).run("backup", "diary.md", check=False).stderr
    assert "no folder disk" in Installation(tmp_path).run("backup", "disk/saved.zip", check=False).stderr
    assert (tmp_path / "diary.md").read_text() == "mine"


def test_a_card_in_a_backup_cannot_be_approved_again(owner, tmp_path):
    owner.app.db.execute(
        """INSERT INTO actions (channel, turn, tool, arguments, at, trust, state, result)
           VALUES ('telegram', 't', 'x', '{}', 0, 'owner', 'waiting', '')"""
    )
    backup.back_up(owner.app.settings, tmp_path / "saved.zip")
    backup.stage(owner.app.settings, tmp_path / "saved.zip")
    backup.put_in_place(owner.app.settings)
    assert owner.app.db.value("SELECT state FROM actions") == "expired"


async def test_nightly_backups_rotate(owner):
    owner.restart(BACKUPS_KEPT="2")
    app = owner.app
    services = app.settings, app.db, app.clock, app.outbox, app.outages, app.events
    app.scheduler = Scheduler(lambda: [app.job("backup")], *services)
    for _ in range(4):
        await owner.tick()
        owner.time.advance(days=1)
    names = sorted(path.name for path in (owner.app.settings.dayward_home / "backups").iterdir())
    assert names == ["nightly-2027-01-17.zip", "nightly-2027-01-18.zip"]
    assert build_settings({}).backups_kept == 7
