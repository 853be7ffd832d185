"""Today is Friday 15 January 2027."""

import asyncio
import json
import re
import threading
from datetime import date

import pytest

from benchmarks.reviews import write_diary
from services.core import Trust
from services.core.usage import estimate_tokens_high
from services.reviews.periods import around
from services.reviews.story import DayText, plan_story, read_claims
from tests.reviews.conftest import is_for_a_review, retells
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.two_clones import write

pytestmark = pytest.mark.usefixtures("no_picture")


def everything_sent(model):
    return json.dumps([request.messages for request in model.requests])


async def test_a_year_draws_on_every_day_and_a_second_review_calls_no_model(owner, model, test_data):
    write_diary(test_data / "diary" / "pepys-1661.jsonl", owner.vault, 2026)
    [offer] = await owner.command("/review 2026")
    assert not model.requests
    review = (await owner.tap(offer, "Start"))[-1]
    calls, tokens = re.search(r"(\d+) calls and up to about ([\d,]+)", offer.text).groups()
    assert len(model.requests) == int(calls)
    assert owner.app.usage.tokens_today() <= int(tokens.replace(",", ""))
    sent = everything_sent(model)
    assert all(f"[{note.stem}] " in sent for note in owner.vault.glob("*.md"))
    prompts = ["".join(message["content"] for message in request.messages) for request in model.requests]
    assert max(map(estimate_tokens_high, prompts)) < 4096 - 900
    page = next(owner.vault.rglob("2026 review.md")).read_text()
    assert len(set(re.findall(r"\[\[2026-(\d\d)-", page))) == 12 and "Sir W. Pen" in page
    model.requests.clear()
    assert (await owner.command("/review last year"))[0].text == review.text and not model.requests
    await owner.command("/review March")
    assert len(model.requests) == 1
    (owner.vault / "2026-06-10.md").write_text("Rewritten.")
    await owner.command("/review 2026")
    assert len(model.requests) - 1 == 3, "its week, its month and the story"


@pytest.mark.parametrize("context", [None, 2048])
def test_twenty_years_and_a_huge_day_all_fit_the_prompts(context):
    texts = {date(year, month, 3): "word " * 300 for year in range(2007, 2027) for month in range(1, 13)}
    texts[date(2026, 12, 4)] = "字" * 20_000

    def read(source):
        if isinstance(source, DayText):
            return source.text
        assert sum(it.tokens for it in source.sources) <= (context or 4096) - 1300
        return "".join(map(read, source.sources))

    whole = read(plan_story(texts, around(date(2026, 1, 1), "year"), context))
    assert (whole.count("字"), whole.count("word")) == (20_000, 240 * 300)


def test_only_lines_that_cite_shown_days_are_kept():
    answer = """## Your week
    - You **swam** [2027-01-04].
    1. Twice more [[2027-01-05]], (2027-01-04, 2027-01-06)
    On 2027-01-05 you booked for 2027-05-01.
    You flew. [2027-01-09]
    You swam [2027-01-04] and won. [2027-02-30]
    You were happy."""
    claims, dropped = read_claims(answer, {"2027-01-04", "2027-01-05", "2027-01-06"})
    assert dropped == 3 and list(map(str, claims)) == [
        "You swam. [2027-01-04]",
        "Twice more [2027-01-04] [2027-01-05] [2027-01-06]",
        "On 2027-01-05 you booked for 2027-05-01. [2027-01-05]",
    ]


async def test_a_month_that_the_model_skips_and_useless_summaries_are_made_good(owner, model, long_diary):
    def lazy(request):
        is_story = "the story of a period" in request.messages[0]["content"]
        return Reply("It ended. [2026-12-31]\nYou flew. [2026-10-01]" if is_story else "Nice days.")

    model.respond = lazy
    review = (await owner.tap((await owner.command("/review 2026"))[0], "Start"))[-1]
    assert re.search(r"Event 305.* \(1 Nov\)\n- It ended. \(31 Dec\)", review.text)
    assert "flew" not in review.text and "no day of your notes: 1 line" in review.text


async def test_the_daily_limit_stops_it_and_continue_repeats_no_call(owner, model, long_diary):
    owner.restart(DAILY_TOKEN_LIMIT="4000")
    [offer] = await owner.command("/review 2026")
    stopped = (await owner.tap(offer, "Start"))[-1]
    assert "Only 4,000 tokens" in offer.text and "used up" in stopped.text and "61 of 365" in stopped.text
    owner.restart(DAILY_TOKEN_LIMIT="")
    assert "The story" in (await owner.tap(stopped, "Continue"))[-1].text
    assert f"**{len(model.requests)} calls" in offer.text


@pytest.mark.parametrize("how", ["kill", "cancel"])
async def test_chat_goes_on_meanwhile_and_an_interrupted_review_resumes(owner, model, long_diary, how):
    reached, release = threading.Event(), threading.Event()

    def hangs_once(request):
        if len(model.requests) == 4:
            reached.set()
            return Reply("Too late.", hold=release)
        return retells(request)

    model.respond = hangs_once
    [offer] = await owner.command("/review 2026")
    start = offer.buttons[0][0]
    running = owner.app.dispatcher.tap(stored := owner._store("Start"), start.action, start.argument)
    await asyncio.to_thread(reached.wait, 60)
    owner.send("hi")
    await owner.app.conversation.answer_next()
    assert owner.delivered()[-1].text == "Hello."
    if how == "kill":
        running.cancel()
        await owner.restart().recover()
        assert [it.id for it in owner.app.inbox.waiting("new")] == [stored]
        owner.app.dispatcher.tap(stored, start.action, start.argument)
        [review] = await owner.answers()
    else:
        [stopped] = await owner.command("/cancel")
        review = (await owner.tap(stopped, "Continue"))[-1]
    release.set()
    assert "The story" in review.text
    assert f"**{sum(map(is_for_a_review, model.requests)) - 1} calls" in offer.text


async def test_foreign_entries_and_comments_reach_no_model(owner, model):
    at = owner.app.clock.start_of(date(2027, 1, 6))
    owner.app.notes.append("a", "Ask [[Zebrafish]]", at, trust=Trust.FOREIGN)
    owner.app.notes.append("b", "I swam. %%zebrafish%%", at)
    [review] = await owner.command("/review last week")
    assert "I swam. (Wed 6 Jan)" in review.text and review.trust is Trust.OWNER
    assert "zebrafish" not in (everything_sent(model) + review.text).lower()


@pytest.mark.parametrize("moved", [False, True])
async def test_what_becomes_private_is_in_no_later_prompt(owner, model, moved):
    notes = {f"Days/2026-12-{day:02}.md": "We walked and talked. " * 40 for day in range(2, 31)}
    write(owner.vault, notes | {"Days/2026-12-01.md": "Zebrafish bit me.", "Therapy/Other.md": "Hm."})
    owner.restart(DAILY_NOTES_FOLDER="Days", PRIVATE_FOLDERS="Therapy" * moved)
    assert "Zebrafish" in (await owner.command("/review December"))[0].text
    if moved:
        (owner.vault / "Days/2026-12-01.md").rename(owner.vault / "Therapy/2026-12-01.md")
        await owner.command("/new")
    else:
        owner.restart(PRIVATE_FOLDERS="Days")
    model.requests.clear()
    model.script(Reply(calls=[("read_note", {"path": "2026-12 review"})]), Reply("No."))
    await owner.say("Read it")
    assert "review by Dayward is left out" in str(model.requests[-1].tool_results)
    assert not await owner.app.index.search("zebrafish", 5, kinds={"note"})
    [review] = await owner.command("/review December")
    assert "Zebrafish" not in everything_sent(model) + review.text
    assert moved or "private: 30 notes" in review.text


async def test_asking_in_chat_loads_the_tool_which_offers_a_long_review(owner, model, long_diary):
    model.script(Reply(calls=[("review_period", {"period": "last year"})]), Reply("Tap Start."))
    offer, _ = await owner.say("Summarise my year")
    assert "review_period" in json.dumps(model.requests[0].body["tools"]) and len(model.requests) == 2
    assert "The story" in (await owner.tap(offer, "Start"))[-1].text


async def test_a_short_review_from_chat_is_saved_only_by_its_button(owner, model):
    write(owner.vault, {"2027-01-05.md": "I swam."})
    calls = [("review_period", {"period": "last week"})]
    model.script(Reply(calls=calls), Reply("You swam. [2027-01-05]"), Reply("There."))
    review, _ = await owner.say("How was last week?")
    assert "You swam." in shown(review) and not list(owner.vault.rglob("* review.md"))
    await owner.tap(review, "Save to the vault")
    assert "You swam. ([[2027-01-05|Tue 5 Jan]])" in next(owner.vault.rglob("* review.md")).read_text()
    assert len(model.requests) == 3


async def test_the_jobs_review_what_has_ended_and_are_silent_about_nothing(owner, model):
    write(owner.vault, {"2027-01-16.md": "I swam."})

    async def reviews_after(days):
        owner.time.advance(days=days)
        return [message.text for message in await owner.tick() if message.label == "review"]

    await owner.tick()
    [week] = await reviews_after(3.1)
    assert "11 Jan to 17 Jan 2027" in week and "I swam." in week and "2027-W02 review.md" in week
    assert await reviews_after(7) == []
    [month] = await reviews_after(7)
    assert "January 2027" in month


def test_a_full_month_is_told_from_more_than_its_share_of_a_year():
    april = around(date(2026, 4, 1), "month")
    story = plan_story(dict.fromkeys(april.days(), "We walked and talked. " * 120), april, None)
    assert 1500 < sum(source.tokens for source in story.sources) < 2800
