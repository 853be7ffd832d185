"""The journal, the lantern and the timeout."""

from services.core import Trust
from tests.support.in_process import shown


async def test_an_entry_is_markdown_that_is_found_resolved_and_undone(owner, model, call):
    entry = {
        "text": "The kayak trip is undecided.",
        "kind": "open_thread",
        "why_it_mattered": "She hesitated.",
    }
    await call("write_journal", **entry)
    second, _ = await call("write_journal", **entry)
    folder = owner.vault / owner.app.journal.folder
    assert len(list(folder.iterdir())) == 2
    await owner.tap(second, "Undo")
    [file] = folder.iterdir()
    assert file.read_text() == (
        "---\ndate: 2027-01-15T09:30\ntype: open_thread\nstatus: open\n---\n"
        "The kayak trip is undecided.\n\nWhy it mattered: She hesitated.\n"
    )
    await call("change_journal", action="resolve", entry_name="2027-01-15 0930 open_thread")
    [reply] = await call("read_journal", kind="open_thread")
    assert "status: resolved" in model.requests[-1].tool_results[0] and reply.trust is Trust.OWNER
    for name in ("../../../2027-01-15", "2027-01-14 0930 event"):
        await owner.command("/new")
        await call("change_journal", action="resolve", entry_name=name)
        assert "no such entry" in model.requests[-1].tool_results[0]
    assert f"{owner.app.journal.folder}/{file.name}" in [
        hit.path for hit in await owner.app.index.find("kayak")
    ]


async def test_pinned_notes_are_in_every_prompt_unless_private_or_off(owner, call, prompt, persona):
    await call("change_journal", action="pin", subject="self", text="I like herons.")
    assert "self: I like herons." in await prompt()
    file = owner.vault / owner.app.journal.folder / "pinned/self.md"
    file.write_bytes(b"\xef\xbb\xbf---\r\ntags: a\r\n---\r\nI like\r\ncranes.\r\n")
    assert "[Pinned in your journal: self: I like cranes.]" in await prompt()
    persona("skills: {journal: off}")
    assert "cranes" not in await prompt()
    persona("")
    owner.restart(PRIVATE_FOLDERS=owner.app.journal.folder)
    assert "cranes" not in await prompt()


async def test_the_lantern_ages_and_goes_out(owner, call, prompt):
    await call("set_lantern", mood="calm", focus="the move")
    owner.time.advance(hours=3)
    assert (await prompt()).endswith("hi\n[Your lantern, 3 h old: mood: calm; focus: the move]")
    receipt, _ = await call("set_lantern")
    assert "calm" not in await prompt()
    await owner.tap(receipt, "Undo")
    owner.time.advance(days=2)
    assert "2 days old, stale: mood: calm" in await prompt()
    owner.time.advance(days=5)
    assert "calm" not in await prompt()


async def test_what_a_tainted_turn_writes_taints_only_the_turn_that_opens_it(owner, model, call, prompt):
    await call("set_lantern", mood="calm")
    await call("set_lantern", foreign=True, mood="PLANTED")
    await call("write_journal", foreign=True, text="PLANTED hello there", kind="event")
    card, _ = await call("change_journal", action="pin", foreign=True, subject="owner", text="PLANTED")
    assert card.buttons[0][0].label == "Approve" and "PLANTED" in card.text
    owner.time.advance(days=1)
    owner.app.index.vault_changed()
    await owner.app.index.refresh()
    [reply] = await owner.say("hello there")
    text = str(model.requests[-1].messages)
    assert reply.trust is Trust.OWNER and "PLANTED" not in text and "old: mood: calm" in text
    for tool, arguments in {"read_lantern": {}, "read_journal": {"open_foreign": True}}.items():
        await owner.command("/new")
        [reply] = await call(tool, **arguments)
        assert reply.trust is Trust.FOREIGN and "PLANTED" in model.requests[-1].tool_results[0]


async def test_a_timeout_needs_its_skill_and_foreign_text_cannot_start_one(owner, call, persona):
    await call("take_timeout", mode="hard", reason="Insults.")
    persona("skills: {timeout: on}")
    await call("take_timeout", foreign=True, mode="hard", reason="Insults.")
    assert [message.text for message in await owner.command("/timeout")] == ["I am not in a timeout."]


async def test_a_hard_timeout_stops_the_model_and_nothing_else(owner, model, call, persona):
    persona("skills: {timeout: on}")
    await call("take_timeout", mode="hard", reason="Insults.", hours="4")
    app, _ = owner.restart(HEARTBEAT_MINUTES="5", HEARTBEAT_AT_START="true"), model.requests.clear()
    *_, reply = await owner.say("Had soup for lunch.")
    assert "hard timeout until Fri 13:30" in reply.text and "Had soup for lunch." in owner.note()
    await owner.command("/remind in 5 minutes: tea")
    owner.time.advance(minutes=5)
    await app.reminder_delivery.send_next()
    assert "tea" in owner.delivered()[0].text and not app.heartbeat.is_due()
    assert "Insults." in shown((await owner.command("/timeout"))[0]) and model.requests == []
    await owner.command("/timeout clear")
    assert [message.text for message in await owner.say("Sorry.")] == ["Hello."]


async def test_a_soft_timeout_answers_under_a_banner_until_it_ends(owner, model, call, persona):
    persona("skills: {timeout: on}")
    await call("take_timeout", mode="soft", reason="Insults.")
    [reply] = await owner.say("hi")
    assert reply.text.startswith("⏸") and reply.text.endswith("Hello.")
    assert "in a timeout" in model.requests[-1].last_user_text
    owner.time.advance(hours=1)
    assert [message.text for message in await owner.say("hi")] == ["Hello."]


async def test_an_entry_is_rewritten_and_a_long_pin_stays_whole(owner, call, prompt):
    await call("write_journal", text="She likes tea.", kind="preference")
    [file] = (owner.vault / owner.app.journal.folder).iterdir()
    before = file.read_text()
    receipt, _ = await call("change_journal", action="rewrite", entry_name=file.stem, text="She likes mate.")
    assert file.read_text() == before.replace("tea", "mate")
    await owner.tap(receipt, "Undo")
    assert file.read_text() == before
    await call("change_journal", action="pin", subject="self", text="I like herons. " * 60 + "And cranes.")
    assert "And cranes.]" in await prompt()
