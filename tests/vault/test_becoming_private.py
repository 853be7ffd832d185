"""What was drawn from a note is withheld once the note is private, however that came about."""

import pytest

from tests.support.fake_model import Reply
from tests.support.in_process import Owner
from tests.support.two_clones import write


@pytest.mark.parametrize(
    ("target", "withheld"), [("Therapy/s.md", True), ("Therapy/Renamed.md", True), ("Public.md", False)]
)
async def test_a_note_that_was_read_and_then_moved(tmp_path, driven_time, model, target, withheld):
    (tmp_path / "vault" / "Therapy").mkdir(parents=True)
    owner = Owner(tmp_path, driven_time, model, PRIVATE_FOLDERS="Therapy")
    write(owner.vault, {"s.md": "Zebrafish"})
    model.script(Reply(calls=[("read_note", {"path": "s.md"})]), Reply("It says Zebrafish."), Reply("Hi."))
    await owner.say("Read s")
    assert "chat" in {hit.kind for hit in await owner.app.index.find("zebrafish")}
    owner.time.advance(minutes=1)
    (owner.vault / "s.md").rename(owner.vault / target)
    assert bool(await owner.app.index.find("zebrafish")) != withheld
    await owner.say("hello")
    assert ("Zebrafish" in str(model.requests[-1].messages)) != withheld


@pytest.mark.parametrize("moved", [False, True])
async def test_an_earlier_releases_weekly_page_is_as_private_as_its_sources(
    tmp_path, driven_time, model, moved
):
    owner = Owner(tmp_path, driven_time, model, DAILY_NOTES_FOLDER="Days")
    write(owner.vault, {"Days/2027-01-05.md": "Saw a fish.\n", "Therapy/Other.md": "Hm.\n"})
    app = owner.restart(PRIVATE_FOLDERS="Therapy")
    page = f"{app.settings.memory_folder}/2027-W01_memory.md"
    write(owner.vault, {page: "# AI Weekly Reflection\n\nZebrafish\n\n**Sources:** [[Days/2027-01-05]]\n"})
    assert await app.index.find("zebrafish")
    if moved:
        (owner.vault / "Days/2027-01-05.md").rename(owner.vault / "Therapy/2027-01-05.md")
    else:
        app = owner.restart(PRIVATE_FOLDERS="Days")
    assert await app.index.find("zebrafish") == []
    model.script(Reply(calls=[("read_note", {"path": page})]), Reply("No."))
    await owner.say("Read that week")
    assert "not a place that I may use" in str(model.requests[-1].tool_results)
