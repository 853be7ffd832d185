"""What a release stored opens whole. The files in released/ are never changed; each release adds its own."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from assistant.turn import Turn
from services.core.history import WITHHELD
from tests.support.bot_process import Installation
from tests.support.features import has
from tests.support.in_process import Owner, shown

RELEASES = Path(__file__).parent / "released"
FIRST_RELEASE = RELEASES / "0.1.0"
COMMANDS = {
    "/reminders": "Pay taxes",
    "/tasks": "Mend the shelf",
    "/list_food": "Żurek",
    "/list_drugs": "Magnesium",
    "/memory": "Is allergic to walnuts",
    "/timezone": "Asia/Tokyo",
    "/factors": "wine",
}
TOOLS = [
    ("fetch_context", '{"date_from": "2027-01-14", "date_to": "2027-01-15"}', ["47", "Swam in the lake."]),
    ("search_archive", '{"query": "starter"}', ["How wet should a starter be?"]),
    ("read_document", '{"ref": 1}', ["The rent is 900."]),
    ("read_document", "{}", ["lease.txt"]),
    *[("view_garden", "{}", ["The first swim"])] * has("garden"),
    ("read_lantern", "{}", ["calm"]),
]
# Each release's folder is the one before it, upgraded and used further.
ADDED = {
    "0.1.0": {},
    "0.2.0": {
        "/tasks": "1. Return the library books\n2. Mend the shelf",
        "/measure": "Ferritin 45 ng/mL, 14 Jan 2027",
        "/reminders": "Send the invoice (every month on the last working day at 10:00)",
        "/memory cello": "Plays the cello",
        "/factors": "mood: measured on 21 known days",
        "/factors sauna": "10 of 20 known days",
        "/review 5 Dec 2026": "5.2 km",
    },
}


@pytest.mark.parametrize("release", ADDED)
@pytest.mark.parametrize("way", ["as a data folder", "as a backup"])
async def test_a_release_opens_whole(tmp_path, driven_time, model, way, release):
    shutil.copytree(RELEASES / release / "vault", tmp_path / "vault")
    if way == "as a backup":
        Installation(tmp_path).run("restore", RELEASES / release / "data.zip")
    else:
        zipfile.ZipFile(RELEASES / release / "data.zip").extractall(tmp_path / "home")
    owner = Owner(tmp_path, driven_time, model)
    for command, stored in [*COMMANDS.items(), *ADDED[release].items()]:
        assert stored in shown((await owner.command(command))[0])
    for tool, arguments, stored in TOOLS:
        outcome = await owner.app.gate.call(Turn(tool, owner.app.clock.now(), by_owner=True), tool, arguments)
        assert all(text in outcome.text for text in stored), outcome.text
    await owner.say("hi")
    assert all(text in str(model.requests[-1].messages) for text in ("Nova", "freezing", "goosebumps"))


async def test_its_replies_are_withheld_once_a_folder_is_private(tmp_path, driven_time, model):
    shutil.copytree(FIRST_RELEASE / "vault", tmp_path / "vault")
    (tmp_path / "vault" / "Therapy").mkdir()
    zipfile.ZipFile(FIRST_RELEASE / "data.zip").extractall(tmp_path / "home")
    owner = Owner(tmp_path, driven_time, model)
    assert "Swam in the lake" in str(owner.app.history.exchange(1).items)
    owner.restart(PRIVATE_FOLDERS="Therapy")
    await owner.say("hi")
    prompt = str(model.requests[-1].messages)
    assert WITHHELD in prompt and "it was freezing" in prompt and "89a379481" not in prompt
    assert "Swam in the lake" not in str(owner.app.history.exchange(1).items)


def test_a_data_folder_of_a_newer_release_is_refused_and_left_alone(tmp_path):
    installation = Installation(tmp_path)
    zipfile.ZipFile(FIRST_RELEASE / "data.zip").extractall(installation.home)
    with closing(sqlite3.connect(database := installation.home / "dayward.db")) as db:
        db.execute("PRAGMA user_version = 9999")
    before = database.read_bytes()
    assert "written by a newer Dayward" in installation.run("note", "Tea.", check=False).stderr
    assert (database.read_bytes(), installation.notes()) == (before, "")
