import json
from datetime import timedelta

import pytest

from assistant.turn import Turn
from services.core import Trust
from services.core.database import MIGRATIONS
from tests.support.in_process import shown
from tests.support.two_clones import git, write

TODAY = "2027-01-15.md"
FIRST = "09:30\nTook a painkiller\n"
WALK = "Walked to the lake with Anna and her dog"


@pytest.fixture
def add(owner):
    write(owner.vault, {"Other.md": "Run the tests before a release, and then again.\n"})
    return lambda key, text, days_ago=0: owner.app.notes.append(
        key, text, owner.app.clock.now() - timedelta(days_ago)
    )


@pytest.fixture
def look(owner):
    async def look():
        await owner.app.scheduler.run_to_end("vault_sync")
        return [message for message in owner.delivered() if "vanished" in message.text]

    return look


@pytest.mark.parametrize("text", [WALK, "Took a painkiller", "Took", "Run", "🎉"])
async def test_a_stale_copy_is_noticed_once_and_only_a_tap_puts_the_entry_back(owner, add, look, text):
    add("yesterday", text, days_ago=1)
    add("a", "Took a painkiller")
    add("b", text)
    assert await look() == []
    write(owner.vault, {TODAY: FIRST})
    [notice] = await look()
    assert f"{TODAY} at 09:30\n{text}\n" in shown(notice)
    assert await look() == []
    assert (owner.vault / TODAY).read_text() == FIRST
    [answer] = await owner.tap(notice, "Put it back")
    assert "Put back" in answer.text
    assert owner.app.vanished_entries.put_back(notice.buttons[0][0].argument).startswith("Nothing")
    assert (owner.vault / TODAY).read_text() == f"{FIRST}\n09:30\n{text}\n"


@pytest.mark.parametrize(
    "files",
    [
        {TODAY: f"{FIRST}\n09:30\nSomething else altogether\n"},
        {TODAY: f"## Outings\n- Walked to the big lake with [[Anna]] and Rex, her dog\n\n{FIRST}"},
        {TODAY: f"{FIRST}\n08:00\n{WALK}\n".replace("\n", "\r\n")},
        {TODAY: FIRST, "People/Anna.md": f"- {WALK}.\n"},
        {TODAY: FIRST, "2027-01-14.md": f"09:30\n{WALK}\n"},
    ],
)
async def test_an_entry_that_was_edited_or_moved_is_not_missed(owner, add, look, files):
    add("a", "Took a painkiller")
    add("b", WALK)
    write(owner.vault, files)
    assert await look() == []


async def test_nor_is_one_that_was_undone_or_removed_by_a_tool_or_cannot_be_read(owner, add, look):
    add("a", "Took a painkiller")
    add("b", WALK)
    owner.app.notes.remove(add("c", "Tea").key)
    edit = {"action": "edit", "path": TODAY, "old_text": f"09:30\n{WALK}", "new_text": ""}
    await owner.app.gate.call(Turn("t", owner.app.clock.now(), True), "change_note", json.dumps(edit))
    assert await look() == []
    (owner.vault / TODAY).rename(owner.vault / f".{TODAY}.icloud")
    assert await look() == []


async def test_an_old_entry_is_the_owners_to_delete(owner, add, look):
    add("a", WALK)
    owner.time.advance(days=4)
    await look()
    (owner.vault / TODAY).unlink()
    assert await look() == []


async def test_only_what_is_still_missing_goes_back_and_it_keeps_its_label(owner, add, look):
    add("a", "Took a painkiller")
    owner.app.notes.append("b", "Pay me", owner.app.clock.now(), trust=Trust.FOREIGN)
    (owner.vault / TODAY).unlink()
    [notice] = await look()
    assert notice.trust is Trust.FOREIGN
    write(owner.vault, {TODAY: FIRST})
    await owner.tap(notice, "Put them back")
    assert (owner.vault / TODAY).read_text() == f"{FIRST}\n09:30 %%foreign%%\n> Pay me\n"


async def test_an_aborted_rebase_is_noticed_and_one_under_way_is_not(owner, add, look):
    def commit(files):
        write(owner.vault, files)
        git(owner.vault, "add", ".")
        git(owner.vault, "commit", "-m", "By hand")

    git(owner.vault, "init", "-b", "main")
    commit({TODAY: "Morning\n"})
    add("a", "Took a painkiller")
    await look()
    git(owner.vault, "-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD~")
    assert (owner.vault / TODAY).read_text() == "Morning\n"
    add("b", WALK)
    assert await look() == []
    git(owner.vault, "rebase", "--abort")
    [notice] = await look()
    await owner.tap(notice, "Put it back")
    assert (owner.vault / TODAY).read_text() == f"Morning\n\n{FIRST}\n09:30\n{WALK}\n"


async def test_an_older_line_does_not_pass_for_an_edit(owner, add, look):
    by_hand = "- Took 20 mg ibuprofen before breakfast\n"
    write(owner.vault, {TODAY: by_hand})
    add("a", "Took 40 mg ibuprofen")
    write(owner.vault, {TODAY: by_hand})
    [notice] = await look()
    assert await look() == []  # The tap may come much later.
    await owner.tap(notice, "Put it back")
    assert owner.note() == f"{by_hand}\n09:30\nTook 40 mg ibuprofen\n"
    write(owner.vault, {TODAY: f"{by_hand}- Took 40 mg of ibuprofen\n"})
    assert await look() == []


async def test_nor_does_the_line_of_an_earlier_entry_that_was_moved_to_another_time(owner, add, look):
    for key, text in enumerate([f"{WALK} Rex", "Tea", WALK]):
        add(str(key), text)
    assert await look() == []
    write(owner.vault, {TODAY: f"08:00\n{WALK} Rex\n\n09:30\nTea\n"})
    [notice] = await look()
    assert f"at 09:30\n{WALK}\n" in shown(notice)


def test_what_is_stored_for_an_entry_does_not_grow_with_the_note_and_goes_when_the_watch_ends(owner, add):
    for number in range(20):
        add(str(number), f"{WALK} {number}")
    stored = "SELECT sum(json_array_length(lines)) FROM vault_versions"
    assert owner.app.db.value(stored) == 40
    owner.app.db.execute("UPDATE vault_entries SET watched_until = NULL")
    owner.app.vanished_entries.look()
    assert owner.app.db.value(stored) is None


@pytest.mark.parametrize(
    "corrected", ["Took 40 mg at breakfast", "Took 20 mg", "Took 20 mg at breakfast, late"]
)
async def test_a_reverted_correction_goes_back_in_its_place(owner, add, look, corrected):
    add("a", "Took 20 mg at breakfast")
    add("b", WALK)
    stale = owner.note()
    owner.time.advance(days=4)
    await look()
    owner.app.notes.replace("a", corrected, Trust.OWNER)
    right = owner.note()
    assert await look() == []
    write(owner.vault, {TODAY: stale})
    [notice] = await look()
    assert corrected in shown(notice)
    await owner.tap(notice, "Put it back")
    assert owner.note() == right
    owner.app.notes.replace("a", "Took 20 mg at breakfast", Trust.OWNER)
    assert await look() == []


async def test_an_entry_from_before_the_upgrade_is_watched_as_well(owner, add, look):
    by_hand = "- Took 20 mg ibuprofen before breakfast"
    write(owner.vault, {TODAY: by_hand})
    add("a", "Took 40 mg ibuprofen")
    owner.app.db._connection.executescript(f"""
        DROP TABLE vault_versions; DROP INDEX vault_entries_by_day;
        ALTER TABLE vault_entries DROP COLUMN written_among;
        ALTER TABLE vault_entries ADD COLUMN lookalikes DEFAULT '{json.dumps([by_hand])}';
        {(MIGRATIONS / "053_note_versions.sql").read_text()}
    """)
    write(owner.vault, {TODAY: by_hand})
    assert len(await look()) == 1
