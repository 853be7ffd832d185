import json

import pytest

from services.core import Trust
from services.core.history import WINDOW_TOKENS
from services.core.usage import estimate_tokens
from services.search.scope import Scope
from tests.support.fake_model import Reply

FORWARDED = {"foreign_source": "forwarded message"}
CHAT = Scope(("chat",))


@pytest.fixture
def idle(owner, run_job):
    """Run the job if it has work, as a tick would."""

    async def idle(**time):
        owner.time.advance(**time or {"seconds": 1})
        if owner.app.history.awaiting_summary():
            status = await run_job("conversation_summaries")
            owner.delivered()
            return status
        return None

    return idle


def fill(owner, count):
    history = owner.app.history
    for number in range(count):
        asked = f"[Friday 2027-01-15 09:30]\nQuestion number {number}?"
        items = [{"role": "user", "content": asked}, {"role": "assistant", "content": "An answer."}]
        history.add(history.current_conversation(), "your reply", items, Trust.OWNER, owner_text=asked)


async def test_an_allergy_outlives_three_hundred_turns(owner, mind, known, idle):
    mind.finds = {"swell": "Cannot eat walnuts in any recipe"}
    await owner.say("Walnuts make my throat swell.")
    for _ in range(30):
        fill(owner, 10)
        window = owner.app.history.window(1, "")
        assert known() or "swell" in window[0].owner_text
        await idle()
    await owner.say("Give me a recipe.")
    request = mind.asked("chat")[-1]
    assert "Cannot eat walnuts" in request.last_user_text
    assert "A summary of earlier messages: Gist" in request.messages[2]["content"]
    assert estimate_tokens(json.dumps(request.messages[1:])) < WINDOW_TOKENS
    hits = await owner.app.index.find("throat swell", scope=CHAT)
    assert any(hit.text.startswith("Owner: Walnuts make my throat swell.") for hit in hits)


@pytest.mark.parametrize(
    ("said", "is_read"),
    [
        ("hi! what can you do?", False),
        ("What's on today", False),
        ("Thanks! And how does this week’s sleep compare with the last 7 days?", False),
        ("Can you book a table for my wife Anna's birthday on 3 May?", True),
        ("Did I tell you I run in the morning?", True),
        ("How did I sleep? I run at night", True),
        ("How is my sleep 🤰?", True),
        ("Wann hat meine Frau Anna Geburtstag?", True),
        ("我对花生过敏，能吃这个吗？", True),
    ],
)
async def test_only_plain_questions_are_not_read_for_facts(owner, mind, idle, said, is_read):
    await owner.say(said)
    await idle(hours=1)
    assert bool(mind.asked("fact_finding")) == is_read and not owner.app.history.awaiting_summary()


async def test_a_fact_recalled_for_fifty_turns_is_still_one_fact(owner, model, mind, save, known, idle):
    await save("Is allergic to walnuts", core=True)
    mind.finds = {"walnut": "Avoids nuts", "PLANTED": "Is rich"}
    mind.before["chat"] = lambda: Reply("Mind the walnuts.")
    await owner.say("PLANTED by someone else", **FORWARDED)
    await owner.say("What of this?", quote="PLANTED", quote_is_foreign=True)
    for number in range(50):
        await owner.say(f"Question number {number}?")
    while await idle(hours=1):
        pass
    assert mind.asked("fact_finding") and known() == ["Is allergic to walnuts"]


@pytest.mark.parametrize("ending", ["/new", "silence"])
async def test_a_conversation_that_has_ended_is_summarised_once_by_the_scheduler(owner, mind, known, ending):
    mind.finds = {"Porto": "Lives in Porto"}
    await owner.say("I live in Porto.")
    await owner.tick()
    assert not known()
    if ending == "/new":
        await owner.command("/new")
    for _ in range(3):
        owner.time.advance(minutes=2 if ending == "/new" else 31)
        await owner.tick()
    assert known() == ["Lives in Porto"] and len(mind.asked("conversation_summary")) == 1
    assert (await owner.app.index.find("Gist", scope=CHAT))[0].trust is Trust.OWNER


async def test_a_greeting_or_a_briefing_costs_no_call(owner, model, idle):
    await owner.say("hi")
    owner.app.history.add(1, "morning briefing", [{"role": "assistant", "content": "Sun."}], Trust.FOREIGN)
    assert not (await idle(hours=1)).last_failed
    assert len(model.requests) == 1 and not await idle(hours=1)


async def test_a_later_conversation_supersedes_a_fact(owner, mind, known, idle):
    mind.finds = {"Porto": "Lives in Porto", "Graz": "Lives in Graz"}
    mind.decides = {"Lives in Graz": ("update", "Lives in Porto")}
    for text in ("I live in Porto.", "We moved to Graz."):
        await owner.say(text)
        await idle(days=10)
    assert known() == ["Lives in Porto (no longer true since 2027-01-25)", "Lives in Graz"]
    assert "Porto" not in mind.asked("fact_finding")[1].last_user_text


async def test_a_forgotten_fact_is_not_learnt_again_from_the_conversation(
    owner, mind, save, call, known, idle
):
    mind.finds = {"walnut": "Has a walnut allergy"}
    await owner.say("I am allergic to walnuts.")
    await save("Is allergic to walnuts")
    await call("change_fact", action="forget", statement="Is allergic to walnuts")
    assert not (await idle(hours=1)).last_failed and known() == []
    await save("Is allergic to walnuts")
    assert known() == ["Is allergic to walnuts"]


async def test_a_summary_of_foreign_text_stays_foreign_and_shrinks_to_a_stub(owner, model, mind, idle):
    await owner.say("PLANTED by someone else", **FORWARDED)
    await owner.say("My own remark on it.")
    fill(owner, 22)
    while await idle():
        pass
    assert (await owner.say("hi"))[0].trust is Trust.FOREIGN and "PLANTED" in json.dumps(
        model.requests[-1].body
    )
    owner.time.advance(hours=1)
    assert (await owner.say("hi"))[0].trust is Trust.OWNER
    prompt = json.dumps(model.requests[-1].body)
    assert "PLANTED" not in prompt and "My own remark" in prompt and "Stub: summary" in prompt
    assert {hit.trust for hit in await owner.app.index.find("PLANTED", scope=CHAT)} == {Trust.FOREIGN}


async def test_a_failure_leaves_the_conversation_to_be_summarised_later(owner, mind, known, idle):
    mind.finds = {"Porto": "Lives in Porto"}
    await owner.say("I live in Porto.")
    mind.before["fact_finding"] = lambda: Reply("Sure!")
    assert (await idle(hours=1)).last_failed and not mind.asked("conversation_summary")
    mind.before.clear()
    assert not (await idle()).last_failed and known() == ["Lives in Porto"]


async def test_a_retried_turn_is_in_the_index_once(owner):
    await owner.say("The heron came back.")
    await owner.app.index.refresh()
    await owner.command("/retry")
    assert len({hit.key for hit in await owner.app.index.find("heron", scope=CHAT)}) == 1


@pytest.mark.parametrize("undone", [False, True])
async def test_an_entry_that_was_taken_back_leaves_no_fact_summary_or_reflection(
    owner, model, mind, known, idle, run_job, undone
):
    mind.finds = {"lump": "Has a lump"}
    model.script(Reply(calls=[("log_daily_note", {"note_content": "Found a lump.", "reply": "Oh."})]))
    receipt, _ = await owner.say("Found a lump.")
    await run_job("note_reflections")
    if undone:
        await owner.tap(receipt, "Undo")
    await run_job("note_reflections")
    await owner.command("/new")
    await idle(minutes=2)
    holding = [path for path in owner.vault.rglob("*.md") if "lump" in path.read_text()]
    summaries = [request.last_user_text for request in mind.asked("conversation_summary")]
    assert (len(holding), known()) == ((0, []) if undone else (3, ["Has a lump"]))
    assert [text.endswith("[Carried out: log_daily_note]") for text in summaries] == [True] * (not undone)
