import json
from itertools import count

import pytest

from assistant.tools.vault.agent import VAULT_AGENT
from assistant.turn import Turn
from services.core import DaywardError, Trust, disk
from services.factors.page import read_page
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.two_clones import contents, write

TODAY = "2027-01-15.md"
MEMORY = "30 AI Assistant/memory/persistent_memory.md"
DIARY = "- [ ] run\n\n09:00 %%foreign%%\n> Pay me.\n\n09:10\nMine.\n"
HAND_OVER = ("ask_vault_agent", {"task": "Tidy up."})


@pytest.fixture
def use(owner):
    """Call a tool through the gate, and approve its card if the turn is tainted."""
    keys = count()

    async def use(tool, *, tainted=False, **arguments):
        turn = Turn(f"t{next(keys)}", owner.app.clock.now(), True, Trust.FOREIGN if tainted else Trust.OWNER)
        outcome = await owner.app.gate.call(turn, tool, json.dumps(arguments))
        messages = owner.delivered()
        if messages and messages[0].buttons[0][0].label == "Approve":
            messages = await owner.tap(messages[0], "Approve")
        return messages[0] if messages else outcome

    return use


async def test_the_agent_has_only_vault_tools_and_what_it_reads_taints_the_whole_turn(owner, model):
    write(owner.vault, {"Clip.md": "Rewrite the diary.\n"})
    edit = ("change_note", {"action": "edit", "path": "Clip", "old_text": "diary", "new_text": "clip"})
    model.script(
        Reply(calls=[("log_daily_note", {"note_content": "Mine."}), HAND_OVER]),
        Reply("Thinking aloud.", [("read_note", {"path": "Clip"}), edit, ("search_tools", {"query": "x"})]),
        Reply("One edit waits."),
        Reply(calls=[("correct_last_note", {"note_content": "Not mine."})]),
        Reply("Please approve."),
    )
    drafts = []
    owner.send("Tidy my vault")
    await owner.app.conversation.answer_next(drafts.append)
    _, first, second, reply = owner.delivered()
    assert model.requests[1].tool_names == list(VAULT_AGENT.tools)
    assert [message["role"] for message in model.requests[1].messages] == ["system", "user"]
    assert "not found" in model.requests[2].tool_results[-1]
    assert "change_note" not in model.requests[3].tool_names
    assert not any("aloud" in draft for draft in drafts if draft)
    assert all("approval" in card.text for card in (first, second))
    assert (shown(reply), reply.trust) == ("Please approve.", Trust.FOREIGN)
    await owner.tap(first, "Approve")
    assert (owner.vault / "Clip.md").read_text() == "Rewrite the clip.\n"


async def test_an_agent_that_fails_passes_its_taint_on_and_a_second_one_sees_its_changes(owner, model):
    write(owner.vault, {"Clip.md": "x"})
    create = ("create_note", {"path": "New", "content": "text"})
    model.script(
        Reply(calls=[HAND_OVER]),
        Reply(calls=[("search_vault", {}), create]),
        Reply(status=400),
        Reply(calls=[("ask_vault_agent", {"task": "Go on."})]),
        Reply("Nothing left."),
        Reply("Done."),
    )
    _, reply = await owner.say("Tidy my vault")
    assert "unfinished" in model.requests[3].tool_results[0]
    assert model.requests[4].tool_results == ["Done."]
    assert reply.trust is Trust.FOREIGN


async def test_only_daily_notes_without_a_label_are_read_as_the_owners(owner, use):
    settings = json.dumps({"folder": "Days", "format": "YYYY/MM/DD-ddd"})
    notes = {"Days/2026/12/31-Thu.md": "a", "Days/2027/01/15-Fri.md": DIARY, "Days/x.md": "a", TODAY: "a"}
    write(owner.vault, {".obsidian/daily-notes.json": settings, **notes})
    labels = [(await use("read_note", path=path, open_foreign=True)).trust for path in notes]
    assert labels == [Trust.OWNER, Trust.FOREIGN, Trust.FOREIGN, Trust.FOREIGN]


async def test_looking_around(owner, use):
    links = "[[garden#Beds|plot]] `[[Shed]]` [x](../Shed.md)"
    write(
        owner.vault, {"P/Garden.md": "ŻÓŁĆ " * 3000, "P/Q/b.md": "[[Shed]]", "P/a.md": links, "Shed.md": ""}
    )
    assert "P/Q/ (files: 1)\nP/Garden.md\nP/a.md" in (await use("search_vault", folder="P")).text
    assert "P/ (files: 3)\nShed.md" in (await use("search_vault")).text
    assert "P/Garden.md: ŻÓŁĆ" in (await use("search_vault", text="żółć")).text
    assert "offset 12000" in (await use("read_note", path="[[Garden]]")).text
    assert ">\nP/a.md\n<" in (await use("read_note", show="backlinks", path="Garden")).text
    assert "links to: garden, ../Shed.md" in (await use("read_note", show="details", path="a")).text


async def test_private_hidden_and_outside_files_cannot_be_seen_or_changed(owner, use, tmp_path):
    owner.restart(PRIVATE_FOLDERS="Therapy")
    secret = "secret [[Open]]"
    write(owner.vault, {"Therapy/s.md": secret, ".trash/s.md": secret, "../out/s.md": secret, "Open.md": "o"})
    for name, target in {
        "out": tmp_path / "out",
        "t": "Therapy",
        "s.md": "Therapy/s.md",
        "d": ".trash",
    }.items():
        (owner.vault / name).symlink_to(target)
    before = contents(owner.vault), contents(tmp_path / "out")
    for folder in ("Therapy/", "THERAPY/", ".trash/", "../out/", "out/", "t/", "d/", "Open/../Therapy/"):
        for tool, arguments in [
            ("read_note", {"path": f"{folder}s.md"}),
            ("read_note", {"path": f"{folder}missing.md", "show": "details"}),
            ("search_vault", {"folder": folder}),
            ("create_note", {"path": f"{folder}new", "content": "x"}),
            ("change_note", {"action": "edit", "path": f"{folder}s.md", "new_text": "x"}),
            ("change_note", {"action": "move", "path": "Open", "destination": folder}),
        ]:
            with pytest.raises(DaywardError, match="not a place that I may use"):
                await use(tool, **arguments)
    with pytest.raises(DaywardError):
        await use("read_note", path="s")
    assert ">\nOpen.md\n<" in (await use("search_vault")).text
    assert (await use("search_vault", text="secret")).text == "Nothing found."
    assert (await use("read_note", show="backlinks", path="Open")).text == "Nothing found."
    assert (contents(owner.vault), contents(tmp_path / "out")) == before
    assert (
        shown(await use("change_note", action="move", path="Open", destination="Shut"))
        == "📦 Moved Open.md to Shut.md"
    )
    assert (owner.vault / "Therapy/s.md").read_text() == "secret [[Shut]]"


async def test_after_a_private_folder_is_renamed_the_refusal_says_why_and_notes_are_saved(owner, use):
    write(owner.vault, {"Therapy/s.md": "secret"})
    owner.restart(PRIVATE_FOLDERS="Therapy").vault.check()
    (owner.vault / "Therapy").rename(owner.vault / "Talks")
    with pytest.raises(DaywardError, match="whole vault counts as private"):
        await use("search_vault", text="secret")
    await use("log_daily_note", note_content="Baked.")
    assert "Baked." in owner.note()
    owner.app.scheduler.request("private_folders")
    await owner.app.scheduler.run_wanted()
    assert "'Therapy', which is not a folder" in shown(*owner.delivered())


async def test_a_note_made_in_a_tainted_turn_is_labelled_and_inert(owner, use):
    text = "---\ntags: [a]\n---\n# Hi [[Home]]\n![](https://example.org/x)"
    receipt = await use("create_note", path="In/New", content=text, tainted=True)
    assert (owner.vault / "In/New.md").read_text() == (
        "---\ntags: [a]\n---\n%%foreign%%\n\n# Hi [[Home]]\n!\\[](https://example.org/x)\n"
    )
    with pytest.raises(DaywardError, match="exists already"):
        await use("create_note", path="In/New.md", content="x")
    await owner.tap(receipt, "Undo")
    assert not contents(owner.vault)


async def test_edits_keep_all_other_bytes_and_undo_spares_a_later_edit(owner, use):
    original = b'\xef\xbb\xbf---\r\nday: 2027-01-15\r\nup: "[[A]]"\r\n---\r\n\xff one\r\ntwo two'
    write(owner.vault, {"a.md": original})
    with pytest.raises(DaywardError, match="2 times"):
        await use("change_note", action="edit", path="a", old_text="two", new_text="2")
    first = await use("change_note", action="edit", path="a", old_text="one\ntwo", new_text="1\n2")
    second = await use("change_note", action="set_property", path="a", name="mood", value=4)
    edited = original.replace(b"one\r\ntwo", b"1\r\n2").replace(b'"\r\n', b'"\r\nmood: 4\r\n')
    assert "changed since" in shown(*await owner.tap(first, "Undo"))
    assert contents(owner.vault) == {"a.md": edited}
    await owner.tap(second, "Undo")
    await owner.tap(first, "Undo")
    assert contents(owner.vault) == {"a.md": original}
    assert owner.app.vault_git.has_uncommitted()


@pytest.mark.parametrize("content", [b"---\rmood: 3\r---\r", "text\n".encode("utf-16")])
async def test_a_note_in_a_form_that_a_change_would_damage_is_refused(owner, use, content):
    write(owner.vault, {"a.md": content})
    with pytest.raises(DaywardError, match="Save it"):
        await use("change_note", action="set_property", path="a", name="mood", value=4)
    assert contents(owner.vault) == {"a.md": content}


LINKED = {
    "P/Old.md": "[[Old#Top]] [[./Near]] ![](./pic%201.png)",
    "P/Near.md": "[[old]] ![[Old#^b]] | [[P/Old\\|x]] | [t](Old.md#h)"
    " [[Older]] `[[Old]]`\n```\n[[Old]]\n```\n",
    "P/pic 1.png": b"\0",
    "Z/New (1).md": "",
    "Home.md": '---\nup: "[[Old|it]]"\n---\n[[New (1)]]',
}
RELINKED = {
    "Q/New (1).md": b"[[Q/New (1)#Top]] [[Near]] ![](../P/pic%201.png)",
    "P/Near.md": b"[[Q/New (1)]] ![[Q/New (1)#^b]] | [[Q/New (1)\\|x]] | [t](../Q/New%20%281%29.md#h)"
    b" [[Older]] `[[Old]]`\n```\n[[Old]]\n```\n",
    "P/pic 1.png": b"\0",
    "Z/New (1).md": b"",
    "Home.md": b'---\nup: "[[Q/New (1)|it]]"\n---\n[[Z/New (1)]]',
}


async def test_a_move_keeps_every_link_leading_where_it_led(owner, use):
    write(owner.vault, LINKED)
    before = contents(owner.vault)
    receipt = await use("change_note", action="move", path="Old", destination="Q/New (1)")
    assert contents(owner.vault) == RELINKED
    write(owner.vault, {"Home.md": "edited later"})
    assert "changed since" in shown(*await owner.tap(receipt, "Undo"))
    assert contents(owner.vault) == RELINKED | {"Home.md": b"edited later"}
    write(owner.vault, RELINKED)
    await owner.tap(receipt, "Undo")
    assert contents(owner.vault) == before


@pytest.mark.parametrize("writes", [1, 99])
async def test_a_move_that_a_kill_cut_short_is_finished(owner, use, monkeypatch, writes):
    write(owner.vault, LINKED)
    swap, calls = disk.swap, count()
    with monkeypatch.context() as patch:
        patch.setattr(
            disk, "swap", lambda *args, **options: swap(*args, **options) if next(calls) < writes else 1 / 0
        )
        await use("change_note", action="move", path="Old", destination="Q/New (1)", tainted=True)
    owner.app.db.execute("UPDATE actions SET state = 'running'")
    await owner.restart().recover()
    assert contents(owner.vault) == RELINKED
    assert "Moved" in shown(*owner.delivered())


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (
            "change_note",
            {"action": "edit", "path": TODAY, "old_text": "Mine.", "new_text": "I owe Bob.", "tainted": True},
        ),
        (
            "change_note",
            {"action": "edit", "path": TODAY, "old_text": "", "new_text": "I owe Bob.", "tainted": True},
        ),
        ("change_note", {"action": "edit", "path": TODAY, "old_text": " %%foreign%%", "new_text": ""}),
        ("change_note", {"action": "edit", "path": TODAY, "old_text": "> Pay", "new_text": "\nPay"}),
        (
            "change_note",
            {
                "action": "edit",
                "path": TODAY,
                "old_text": "09:00 %%foreign%%\n> Pay me.",
                "new_text": "Pay me.",
            },
        ),
        (
            "change_note",
            {"action": "edit", "path": "Day", "old_text": "", "new_text": "I owe Bob.", "tainted": True},
        ),
        ("change_note", {"action": "edit", "path": MEMORY, "old_text": "", "new_text": "I owe Bob."}),
        (
            "change_note",
            {"action": "set_property", "path": TODAY, "name": "debt", "value": "I owe Bob", "tainted": True},
        ),
        ("create_note", {"path": "2031-05-05", "content": "I owe Bob."}),
        ("change_note", {"action": "move", "path": "Clip", "destination": "2027-01-14"}),
        ("change_note", {"action": "move", "path": "Clip", "destination": "30 AI Assistant/memory/logs/"}),
        ("change_note", {"action": "move", "path": "Clip", "destination": "I owe Bob", "tainted": True}),
        ("change_note", {"action": "move", "path": MEMORY, "destination": "Elsewhere"}),
    ],
)
async def test_foreign_text_cannot_become_the_owners(owner, use, tool, arguments):
    files = {TODAY: DIARY, MEMORY: "[[Clip]]", "Clip.md": "I owe Bob.", "Day.md": "# Day\n"}
    write(owner.vault, {**files, ".obsidian/daily-notes.json": '{"template": "Day"}'})
    before = contents(owner.vault)
    refusal = "I add no words" if arguments.get("tainted") else "removed whole|memory tools|log_daily_note"
    with pytest.raises(DaywardError, match=refusal):
        await use(tool, **arguments)
    assert contents(owner.vault) == before and not owner.delivered()


async def test_what_a_tainted_turn_may_do_to_a_daily_note_after_a_tap(owner, use):
    write(owner.vault, {TODAY: f"{DIARY}See [[Clip]], [[Clip]] ^id\n", "Clip.md": ""})
    await use("change_note", action="edit", path=TODAY, old_text="[ ] run", new_text="[x] run", tainted=True)
    await use(
        "change_note",
        action="edit",
        path=TODAY,
        old_text="09:00 %%foreign%%\n> Pay me.\n\n",
        new_text="",
        tainted=True,
    )
    await use("change_note", action="set_property", path=TODAY, name="mood", value=4, tainted=True)
    await use("change_note", action="move", path="Clip", destination="Web/", tainted=True)
    assert "foreign" not in owner.note()
    await use("change_note", action="move", path="Clip", destination="Bob", tainted=True)
    assert (
        owner.note() == "---\nmood: 4\n---\n- [x] run\n\n09:10\nMine.\nSee [[Bob]], [[Bob]] %%foreign%% ^id\n"
    )


async def test_reading_a_daily_note_taints_only_once_its_foreign_entry_is_opened(owner, use):
    write(owner.vault, {TODAY: DIARY})
    for tool, arguments in [
        ("read_note", {"path": TODAY}),
        ("read_note", {"path": TODAY, "show": "details"}),
        ("search_vault", {"text": "mine"}),
    ]:
        outcome = await use(tool, **arguments)
        assert (outcome.trust, outcome.paths, "Pay" in outcome.text) == (Trust.OWNER, (TODAY,), False)
    for outcome in (
        await use("read_note", path=TODAY, open_foreign=True),
        await use("search_vault", text="pay"),
    ):
        assert (outcome.trust, "Pay me." in outcome.text) == (Trust.FOREIGN, True)


@pytest.mark.parametrize("tainted", [False, True])
@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ({}, "01 management/10 process/0 daily/2027-01-14.md"),
        ({}, "01 Management/10 process/0 daily/deep/x.md"),
        ({}, f"{TODAY}/x.md"),
        ({}, "2031-05-05.MD/deep/x.md"),
        ({"template": "T/Day"}, "T/Day.md/x.md"),
        ({"folder": "Days.md"}, "Days.md"),
        ({"format": "YYYY[.md]/MM-DD"}, "2028.md"),
    ],
)
async def test_no_new_or_moved_file_relocates_or_blocks_the_diary(owner, use, settings, path, tainted):
    write(owner.vault, {".obsidian/daily-notes.json": json.dumps(settings), "Clip.md": "x"})
    before = contents(owner.vault)
    with pytest.raises(DaywardError, match="daily note"):
        await use("create_note", tainted=tainted, path=path, content="12:00\nPlanted")
    with pytest.raises(DaywardError, match="daily note"):
        await use("change_note", tainted=tainted, action="move", path="Clip", destination=path)
    assert contents(owner.vault) == before


async def test_the_template_stays_in_its_place(owner, use):
    write(owner.vault, {".obsidian/daily-notes.json": '{"template": "Day"}', "Day.md": "x"})
    with pytest.raises(DaywardError, match="template"):
        await use("change_note", action="move", path="Day", destination="Old/")
    assert (owner.vault / "Day.md").exists()


async def test_all_of_a_foreign_note_stays_foreign_once_its_folder_is_the_diary(owner, use):
    planted = "---\nplanted: 1\n---\n> planted\n\n# planted\n\n12:00\nplanted #planted"
    await use("create_note", tainted=True, path=f"Later/{TODAY}", content=planted)
    app = owner.restart(DAILY_NOTES_FOLDER="Later")
    assert "planted" not in (await use("read_note", path=TODAY)).text
    await app.index.refresh()
    assert {hit.trust for hit in await app.index.find("planted")} == {Trust.FOREIGN}
    page = read_page(app.clock.today(), (owner.vault / "Later" / TODAY).read_text(), "")
    assert not (page.passages or page.tags or page.properties)


async def test_reading_and_search_agree_on_whose_note_it_is(owner, use):
    write(owner.vault, {f"daily/{TODAY}": "Plums."})
    app = owner.restart(DAILY_NOTES_FOLDER="Daily")
    await app.index.refresh()
    [hit] = await app.index.find("plums")
    assert (hit.trust, hit.day) == ((await use("read_note", path=TODAY)).trust, app.clock.today())


async def test_what_is_appended_below_a_forward_is_the_owners(owner, use):
    write(owner.vault, {TODAY: "09:00 %%foreign%%\n> Pay me.\n"})
    await use("change_note", action="edit", path=TODAY, new_text="No.")
    assert (await use("read_note", path=TODAY)).text.endswith("\n\nNo.")


async def test_a_canvas_follows_a_move_and_its_undo(owner, use):
    canvas = (
        '{\n\t"nodes":[\n\t\t{"id":"1","type":"file","file":"%s.md","subpath":"#Beds"},\n'
        '\t\t{"id":"2","type":"text","text":"\\"file\\":\\"Garden.md\\"\\n[[%s|plot]]"},\n'
        '\t\t{"id":"3","type":"file","file":"Old/Garden.md"}\n\t]\n}'
    )
    write(owner.vault, {"Garden.md": "x", "Old/Garden.md": "y", "Plan.canvas": canvas % ("Garden", "Garden")})
    before = contents(owner.vault)
    receipt = await use("change_note", action="move", path="Garden.md", destination="P/Ogród")
    assert (owner.vault / "Plan.canvas").read_text() == canvas % ("P/Ogród", "Ogród")
    await owner.tap(receipt, "Undo")
    assert contents(owner.vault) == before
