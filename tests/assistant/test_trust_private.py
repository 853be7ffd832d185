"""What was read from a folder is withdrawn once that folder is private."""

import json

import pytest

from services.core.outbox import Message
from tests.support.fake_model import Reply

SECRET = "The biopsy found a zebrafish."


def prompts(model, since):
    return json.dumps([request.messages for request in model.requests[since:]])


@pytest.mark.parametrize("paths_recorded", [True, False])
async def test_it_is_gone_from_prompts_summaries_stubs_and_search(owner, model, paths_recorded):
    (owner.vault / "Health").mkdir()
    (owner.vault / "Health" / "Results.md").write_text(SECRET)
    model.script(Reply("Penguins waddle."))
    await owner.say("Hello")
    model.script(Reply(calls=[("read_note", {"path": "Health/Results.md"})]), Reply(SECRET))
    await owner.say("Read it to me")
    model.script(Reply(f"As I said: {SECRET}"))
    await owner.say("Again")
    owner.time.advance(hours=1)
    model.respond = lambda request: Reply(SECRET if SECRET in request.last_user_text else "{}")
    await owner.app.scheduler.run_to_end("conversation_summaries")
    owner.app.outbox.put(Message(f"Good morning. {SECRET}", label="morning briefing"))
    owner.delivered()
    assert "chat" in {hit.kind for hit in await owner.app.index.find("zebrafish")}
    if not paths_recorded:
        owner.app.db.execute("""UPDATE history SET paths = '["*"]'""")  # as the migration leaves old rows

    app, before = owner.restart(PRIVATE_FOLDERS="Health"), len(model.requests)
    refs = [ref for (ref,) in app.db.all("SELECT id FROM history")]
    calls = [("open_stub", {"ref": ref}) for ref in refs] + [("semantic_search", {"query": "biopsy"})]
    model.script(Reply(calls=calls), Reply("Otters swim."))
    await owner.say("What did we talk about?")
    app.db.execute("UPDATE history SET summarised = 0 WHERE summary_from IS NULL")
    owner.time.advance(hours=1)
    await app.scheduler.run_to_end("conversation_summaries")
    assert "zebrafish" not in prompts(model, before) and "Read it to me" in prompts(model, before)
    assert ("Penguins" in prompts(model, before)) == paths_recorded
    assert await app.index.find("zebrafish") == [] and await app.index.find("otters")

    assert SECRET in owner.restart(PRIVATE_FOLDERS="").history.exchange(2).as_text()


async def test_a_reply_that_drew_on_recall_is_withheld_once_that_note_moves_there(owner, model):
    (owner.vault / "Health").mkdir()
    app = owner.restart(PRIVATE_FOLDERS="Health")
    app.notes.append("key", SECRET, app.clock.now())
    await app.index.refresh()
    model.script(Reply(SECRET))
    await owner.say("biopsy found")
    assert "zebrafish" in model.requests[-1].last_user_text
    (owner.vault / "2027-01-15.md").rename(owner.vault / "Health" / "2027-01-15.md")
    await owner.say("hi")
    assert "zebrafish" not in prompts(model, -1)
