import asyncio
import os
from datetime import date, timedelta

import pytest

from services.core import Unavailable
from services.core.scheduler import Cause, NotYet, Occurrence
from services.importing import folder as folders
from services.vault import icloud
from tests.importing.support import EVER
from tests.support.in_process import Owner, shown


@pytest.fixture
def drop(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SETTLE_SECONDS", 0.01)
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def owner(tmp_path, driven_time, drop):
    return Owner(tmp_path, driven_time, IMPORT_FOLDER=str(drop))


def night(day):
    return f"date,hrv\n2027-01-{day},5{day % 10}\n"


async def test_a_file_is_imported_once_and_stays_undone(owner, drop):
    (drop / "days.csv").write_text(night(10))
    (drop / "days.csv.part").write_text(night(11))
    await owner.app.import_folder.look()
    [report] = owner.delivered()
    await owner.tap(report, "Undo this import")
    os.utime(drop / "days.csv", (1, 1))
    (drop / "days 2.csv").write_text(night(10))
    assert await owner.restart().import_folder.look() == []
    assert (owner.app.health.days(EVER), owner.delivered()) == ({}, [])


async def test_a_half_written_file_waits(owner, drop, monkeypatch):
    folder, path = owner.app.import_folder, drop / "days.csv"
    path.write_text(night(10)[:-2])
    find = folder._new
    monkeypatch.setattr(folder, "_new", lambda: (find(), path.write_text(night(10)))[0])
    assert await folder.look() == []
    monkeypatch.setattr(folder, "_new", find)
    (drop / "export.zip").write_bytes(b"PK\x03\x04 and no more")
    assert len(await folder.look()) == len(owner.delivered()) == 1
    monkeypatch.setattr(folders, "PATIENCE_SECONDS", 0)
    await folder.look()
    await folder.look()
    assert [shown(it) for it in owner.delivered()] == [
        "⚠️ Not imported from the folder. export.zip is a damaged or incomplete zip. Download it again."
    ]


async def test_a_placeholder_is_fetched_unless_its_file_was_imported(owner, drop, monkeypatch):
    monkeypatch.setattr(icloud, "fetch", (fetched := []).append)
    (stub := drop / ".days.csv.icloud").write_text("plist")
    assert (await owner.app.import_folder.look(), fetched) == ([], [drop / "days.csv"])
    stub.unlink()
    (drop / "days.csv").write_text(night(10))
    await owner.app.import_folder.look()
    (drop / "days.csv").rename(stub)
    await owner.app.import_folder.look()
    assert len(fetched) == 1


async def test_one_faulty_file_does_not_hold_up_the_others_of_its_subfolder(owner, drop):
    (drop / "phone").mkdir()
    for name, text in {"a.csv": night(10), "b.csv": "date,hrv\nsoon 1,4\n", "c.csv": night(12)}.items():
        (drop / "phone" / name).write_text(text)
    await owner.app.import_folder.look()
    assert [day.day for day in owner.app.health.days(EVER)] == [10, 12]


async def test_daily_drops_are_a_live_source_for_the_briefing_and_are_reported_once(owner, drop):
    app = owner.app
    for day in (13, 14):
        (drop / f"{day}.csv").write_text(night(day))
        await app.import_folder.look()
    assert len(owner.delivered()) == 1
    [section] = next(feature for feature in app.features if hasattr(feature, "health")).briefing
    occurrence = Occurrence(app.clock.now() - timedelta(minutes=1), Cause.SCHEDULE)
    assert isinstance(await section(occurrence), NotYet)
    (drop / "15.csv").write_text(night(15))
    assert "HRV **55 ms**" in (await section(occurrence)).text


async def test_the_running_bot_sees_a_file_arrive(owner, drop):
    watching = asyncio.create_task(owner.app.job("import_folder_watcher").run())
    try:
        async with asyncio.timeout(30):
            while not owner.app.health.days(EVER):
                await asyncio.sleep(0.5)
                (drop / "days.csv").write_text(night(10))
    finally:
        watching.cancel()
    assert list(owner.app.health.days(EVER)) == [date(2027, 1, 10)]


async def test_a_missing_folder_is_named(owner, drop):
    drop.rmdir()
    with pytest.raises(Unavailable, match=r"IMPORT_FOLDER .* Create it"):
        await owner.app.import_folder.look()
