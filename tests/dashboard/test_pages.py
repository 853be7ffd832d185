import re
from datetime import date

import pytest

from bot.dashboard.pages.feed import in_words
from bot.dashboard.view import to_html
from bot.features.charts.panel import Panel
from services.charts.kinds import Line
from services.core import Period
from services.health.history import Origin
from services.health.metrics import METRICS
from services.memory.fact import new_fact

PAGES = ["/", "/waiting", "/chat", "/health", "/memory", "/jobs", "/usage", "/connections"]
SECRET = "sk_live<&>_1234567890"


def remember(app, statement):
    fact = new_fact(statement, "health", "normal", app.clock.today(), "test")
    app.memory.edit(lambda edit: edit.add(fact), for_model=False)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**a _b_** `<c>`", "<b>a <i>b</i></b> <code>&lt;c&gt;</code>"),
        ("<script>x</script>", "&lt;script&gt;x&lt;/script&gt;"),
        ("> a\n\nb\n\n```\nc\n```\n\nd", "<blockquote>a</blockquote>\nb\n\n<pre>c</pre>\nd"),
        ("[go](javascript:x)", "go (javascript:x)"),
        (
            "[bank](https://other.example/)",
            '<a href="https://other.example/" target="_blank" rel="noreferrer">bank</a> (other.example)',
        ),
    ],
)
def test_markdown_becomes_only_the_tags_that_we_write(markdown, html):
    assert to_html(markdown, str) == html


def test_a_missing_day_is_a_gap_in_the_line():
    values = {date(2027, 1, day): value for day, value in [(1, 40), (2, 60), (5, 50)]}
    panel = Panel(Line(METRICS["hrv"], values, None), Period(date(2027, 1, 1), date(2027, 1, 5)))
    assert panel.daily == "M0.00 100.0h0L25.00 0.0M100.00 50.0h0"


def test_decades_share_columns_and_keep_their_extremes_and_gaps():
    period = Period.ending(date(2027, 1, 1), 7301)
    values = {day: 50 + n % 3 for n, day in enumerate(period.days()) if not 2000 <= n < 2030}
    panel = Panel(Line(METRICS["hrv"], values | {period.days()[3653]: 150}, None), period)
    assert "L50.04 0.0" in panel.daily and panel.daily.count("M") == 2 and panel.daily.count("L") < 1500
    assert panel.readings.count("|") == 7300


async def test_a_page_is_worked_out_and_sent_again_only_after_a_change(served, owner, monkeypatch):
    async def asked_again():
        return await served.http.get("/health", headers={"If-None-Match": tag})

    health, days = owner.app.health, Period.ending(date(2027, 1, 14), 10).days()
    health.save(Origin.TABLE, {day: {"hrv": 50} for day in days})
    await served.text("/health")
    tag = (await served.http.get("/health")).headers["ETag"]
    with monkeypatch.context() as patch:
        patch.setattr(health, "_read", None)
        assert (await asked_again()).status_code == 304
    health.save(Origin.TABLE, {days[-1]: {"hrv": 61}})
    assert re.search(">61<.*Usual 47–53", (await asked_again()).text, re.S)
    health.announce_watch(days[-1])
    assert "No usual range yet" in (await asked_again()).text


async def test_every_page_opens_while_the_vault_is_away(served, owner, tmp_path):
    owner.app.health.save(Origin.TABLE, {date(2027, 1, 14): {"hrv": 50}})
    owner.vault.rename(tmp_path / "unmounted")
    pages = {path: await served.text(path) for path in [*PAGES, "/year"]}
    assert "HRV by day" in pages["/health"]
    assert [path for path in pages if "Connect its disk" in pages[path]] == ["/health", "/memory"]


async def test_secrets_and_private_folders_do_not_show(served, owner):
    (owner.vault / "Diary").mkdir()
    await served.restart(LLM_API_KEY=SECRET, PRIVATE_FOLDERS="Diary")
    remember(owner.app, f"My key is {SECRET}")
    fault = f"Diary/Therapy notes.md could not be read with {SECRET}"
    owner.app.outages.report("vault", fault, None)
    owner.app.events.record("job", name="vault_sync", failed=True, by_hand=False, result=fault)
    await served.say(f"Is {SECRET} safe?")
    everything = "".join([await served.text(path) for path in PAGES])
    assert "[private] could not be read with [secret]" in everything and "My key is [secret]" in everything
    assert "1234567890" not in everything and "Therapy" not in everything

    await served.restart(MEMORY_FOLDER="Diary")
    remember(owner.app, "Sees a therapist")
    assert "therapist" not in await served.text("/memory")


async def test_the_feed_leaves_out_only_the_routine_runs_of_frequent_jobs(served, owner):
    owner.app.scheduler.statuses()
    for name, result, failed in [
        ("morning_briefing", "daily run", False),
        ("vault_sync", "routine run", False),
        ("vault_sync", "broken run", True),
    ]:
        owner.app.events.record("job", name=name, failed=failed, by_hand=False, result=result)
    feed = await served.text("/")
    assert "daily run" in feed and "broken run" in feed and "routine run" not in feed
    assert "routine run" in await served.text("/?show=jobs")


async def test_a_job_is_run_by_the_bot(served, owner):
    await served.http.post("/jobs/run?name=housekeeping")
    await owner.app.scheduler.run_wanted()
    assert "Ran today at 09:30" in await served.text("/jobs")


async def test_a_button_changes_the_one_fact_that_it_shows_or_nothing(served, owner):
    memory = owner.app.memory
    remember(owner.app, "Lives in Porto")
    memory.edit(lambda edit: edit.retire("Lives in Porto", owner.app.clock.today()), for_model=False)
    remember(owner.app, "Lives in Porto")
    _, forget_current, correct_old, forget_old = await served.buttons("/memory")
    await served.http.post(correct_old, data={"text": "Lives in Braga"})
    assert [fact.statement for fact in memory.shown()] == ["Lives in Braga", "Lives in Porto"]
    assert (await served.http.post(forget_old)).status_code == 400
    await served.http.post(forget_current)
    assert [fact.dated for fact in memory.shown()] == ["Lives in Braga (no longer true since 2027-01-15)"]


async def test_the_owners_ratings_are_drawn_with_no_watch(served, owner):
    for day, mood in ((13, 2), (14, 5)):
        (owner.vault / f"2027-01-{day}.md").write_text(f"---\nmood: {mood}\nheadache: {mood == 2}\n---\n")
    for page in [await served.text("/"), await served.text("/health")]:
        assert "Mood by day" in page and "Average 3.5" in page and "On 1 of 2 known days" in page
        assert "Connect a watch" not in page


async def test_a_warning_is_not_shown_as_a_failed_check(served, owner):
    (owner.vault / "Meetings").mkdir()
    (owner.vault / "Meetings/2026-12-01.md").write_text("Agenda")
    page = await served.check("Dated notes")
    assert "Warning: Not counted" in page and "Failed" not in page


async def test_memory_is_searched_as_in_telegram_and_has_pages(served, owner):
    memory, today = owner.app.memory, owner.app.clock.today()
    facts = [new_fact(f"Fed cats in {1900 + n}", "health", "normal", today, "test") for n in range(60)]
    memory.edit(lambda edit: list(map(edit.add, facts)), for_model=False)
    with (owner.vault / memory.path).open("a") as file:
        file.write("\n- The cat came from the UK\n")
    by_hand = await served.text("/memory?q=uk")
    assert "The cat came from the UK" in by_hand and "hx-post" not in by_hand
    assert "The cat came from the UK" in (await owner.command("/memory uk"))[0].text
    first = await served.text("/memory?q=cat")
    second = await served.text(re.search('rel="next" href="(.*?)"', first)[1].replace("&amp;", "&"))
    assert [page.count("<summary>") for page in (first, second)] == [50, 11]
    assert len(set(re.findall(r"Fed cats in \d+", first + second))) == 60
    assert "Page 2 of 2" in await served.text("/memory?q=cat&page=9")


@pytest.mark.parametrize(
    ("logged", "words"),
    [
        (
            '{"note_content": "Caf\\u00e9", "tags": ["a", "b"], "day": null}',
            "Note content: Café · Tags: a, b",
        ),
        (
            '{"items": [{"n": 0, "hot": true}, {"n": 2}], "text": "cut sh',
            "Items: N: 0, Hot: yes; N: 2 · Text: cut sh",
        ),
        ('I will look. {"query": "tea"}{"query": "more"}', "I will look. Query: tea"),
        ('```json\n[{"send": false}]\n```', "Send: no"),
        ("{}", ""),
        ("Sets are {1, 2}, and [this] is a link", "Sets are {1, 2}, and [this] is a link"),
    ],
)
def test_the_feed_puts_json_into_words(logged, words):
    assert in_words(logged) == words


async def test_a_jobs_message_counts_as_sent_only_once_it_is(served, owner):
    outbox, scheduler = owner.app.outbox, owner.app.scheduler
    await scheduler.run_to_end("housekeeping")
    owner.time.advance(minutes=1)
    page = await served.text("/jobs")
    assert "Its message is queued" in page and "1 message is queued" in page and "tag good" not in page
    outbox.park(outbox.next_due())
    page = await served.text("/jobs")
    assert 'tag bad">Not sent<' in page and "Telegram refused 1 message" in await served.text("/")
    outbox.unpark()
    owner.delivered()
    page = await served.text("/jobs")
    assert "Its message was sent" in page and 'tag good">Done' in page and "queued" not in page


async def test_a_briefing_that_is_held_back_or_expires_says_so(owner):
    app = owner.restart(LLM_MODEL="", LLM_BASE_URL="", BRIEFING_CHART="false")
    app.scheduler.statuses()
    app.outbox.set_quiet(True)
    app.db.execute("UPDATE jobs SET due_at = 0 WHERE name = 'morning_briefing'")
    await owner.tick()

    def result():
        return app.scheduler.status("morning_briefing").facts(app.clock)["Last result"]

    assert result().endswith("Its message is held back while I keep quiet.")
    owner.time.advance(days=1)
    assert result().endswith("Its message expired unsent.")
