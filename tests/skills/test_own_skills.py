import re
import subprocess

import pytest

from assistant.tools.skills import own as own_skills
from assistant.turn import Turn, read_prompt
from bot.channel import Channel
from bot.feature import Feature
from tests.support.fake_model import Reply
from tests.support.in_process import shown

EXAMPLE = re.search(r"```python\n(.*?)```", read_prompt("skill_guide"), re.DOTALL)[1]
COUNT = ("days_until", {"year": 2027, "month": 2, "day": 1})


@pytest.fixture
def folder(owner):
    owner.app.own_skills.folder.mkdir()
    return owner.app.own_skills.folder


@pytest.fixture
def dev(owner, folder):
    owner.restart(DEV_TICKS="true")


def git(folder, *arguments):
    identity = ("-c", "user.name=Owner", "-c", "user.email=owner@localhost")
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True).strip()


def draft(source=EXAMPLE, name="countdown"):
    return "draft_change", {"kind": "skill", "name": name, "source": source, "reason": "You often ask."}


@pytest.mark.parametrize("saved", [EXAMPLE, "\ufeff" + EXAMPLE.replace("\n", "\r\n")])
async def test_a_file_is_loaded_changed_switched_off_and_removed(owner, model, folder, use, switch, saved):
    find = ("search_tools", {"query": "countdown to a date"})
    (folder / "._countdown.py").write_bytes(b"\0\5")
    (folder / "countdown.py").write_text(saved)
    [found], _ = await use(find)
    [counted], sent = await use(COUNT)
    assert "days_until" in found and counted == "17 days" and not sent

    more = 'keywords="countdown", prompt_line="Count gladly.", max_rounds=25)'
    (folder / "countdown.py").write_text(re.sub("keywords=.*", more, EXAMPLE.replace('} days"', '} sleeps"')))
    await owner.app.own_skills.refresh()
    model.script(*[Reply(calls=[("days_until", COUNT[1] | {"day": day})]) for day in range(1, 21)])
    assert (await owner.say("Count them all."))[-1].text == "Hello."
    assert model.requests[-1].tool_results[-1] == "36 sleeps"
    assert "Count gladly." in model.requests[-1].messages[0]["content"]

    switch(countdown="off")
    assert "not found" in (await use(COUNT))[0][0]
    assert "Count gladly." not in model.requests[-1].messages[0]["content"]
    (folder / "countdown.py").unlink()
    await use(find)
    assert "days_until" not in owner.app.gate.tools


@pytest.mark.parametrize(
    ("name", "source", "advice"),
    [
        ("bad", "x = 1\ndef f(:", "Line 2: SyntaxError"),
        ("bad", "\nimport absent_library", "Line 2: ModuleNotFoundError"),
        ("bad", "raise SystemExit(3)", "SystemExit"),
        ("bad", "import time; time.sleep(3)", "took over"),
        ("bad", "from assistant.tool import Tool", "declares no Tool"),
        ("bad", EXAMPLE.replace("days_until", "web_search"), "already a tool named web_search"),
        ("bad", EXAMPLE.replace("async ", ""), "async def"),
        ("bad", EXAMPLE.replace("clock: Clock", "clok: Clock"), "clok, which is not a service"),
        ("bad", EXAMPLE.replace("year: int", "year"), "a type"),
        ("bad", EXAMPLE.replace("Effect.READ", "'read'"), "an Effect"),
        ("bad", EXAMPLE.encode("utf-16"), "UTF-8"),
        ("timeout", EXAMPLE, "built-in skill"),
        ("countdown copy", EXAMPLE, "letters, digits"),
    ],
    ids=range(13),
)
async def test_a_broken_file_is_reported_once_and_skipped(owner, folder, monkeypatch, name, source, advice):
    monkeypatch.setattr(own_skills, "LOAD_SECONDS", 1)
    (folder / f"{name}.py").write_bytes(source if isinstance(source, bytes) else source.encode())
    (folder / "good.py").write_text(EXAMPLE.replace("days_until", "days_left"))
    await owner.app.recover()
    [notice] = owner.delivered()
    assert f"{name}.py is skipped" in shown(notice) and advice in shown(notice)
    assert list(owner.app.own_skills.tools) == ["good"]
    [listing] = await owner.command("/skills")
    assert advice in shown(listing) and "Your own: good" in shown(listing)
    (folder / f"{name}.py").unlink()
    await owner.restart().recover()
    assert not owner.app.outages.current()


@pytest.mark.parametrize(
    ("last_line", "result"),
    [
        ("return Outcome(day.isoformat())", "2027-02-01"),
        ("return 'text'", 'Error: when in mine.py must return Outcome("some text").'),
        ("1 / 0", "Error: The skill mine.py failed. Line 6: ZeroDivisionError: division by zero."),
        ("raise SystemExit(2)", "Error: The skill mine.py failed. Line 6: SystemExit: 2."),
    ],
)
async def test_a_call_that_goes_wrong_names_the_fault(owner, folder, use, last_line, result):
    (folder / "mine.py").write_text(f"""from __future__ import annotations
from datetime import date
from assistant.tool import Effect, Outcome, Tool
async def when(day: date) -> Outcome:
    "Say when."
    {last_line}
WHEN = Tool(run=when, effect=Effect.ADD, activity="Saying")""")
    await owner.app.recover()
    assert (await use(("when", {"day": "2027-02-01"})))[0] == [result]


async def test_a_skill_may_define_dataclasses_and_models(owner, folder, use):
    (folder / "mine.py").write_text("""from __future__ import annotations
from dataclasses import dataclass
from datetime import date
from pydantic import BaseModel
from assistant.tool import Effect, Outcome, Tool
class Trip(BaseModel):
    stop: Stop
@dataclass
class Stop:
    day: date
async def when(day: str) -> Outcome:
    "Say when."
    return Outcome(f"{Trip(stop={'day': day}).stop.day:%B}")
WHEN = Tool(run=when, effect=Effect.ADD, activity="Saying")""")
    await owner.app.recover()
    assert (await use(("when", {"day": "2027-02-01"})))[0] == ["February"]


# Every import and name here was in the manual of a release.
RELEASED = '''
from datetime import date

from assistant.tool import Effect, Outcome, Plan, Tool
from services.clock import Clock
from services.errors import DaywardError, QuotesOthers
from services.trust import Trust


async def plan(cups: int, *, turn, settings) -> Plan:
    if cups < 1:
        raise DaywardError("Count at least one cup.")
    if cups > 50:
        raise QuotesOthers("The tea shop says no.")
    return Plan({"cups": cups, "day": "2027-01-14"})


async def count_tea(cups: int, day: date, *, action, clock: Clock, db, notes, health, memory) -> Outcome:
    """Count cups of tea."""
    db.set_state("tea", db.get_state("tea", 0) + cups)
    return Outcome(f"{cups} cups, {(clock.today() - day).days} day ago", Trust.OWNER, "Counted.", cups)


async def uncount(cups: int, *, db, outbox) -> str:
    db.set_state("tea", db.get_state("tea", 0) - cups)
    return f"Taken back in {outbox.channel}."


TEA = Tool(run=count_tea, prepare=plan, undo=uncount, effect=Effect.ADD, activity="Counting", max_rounds=12)
'''


async def test_a_skill_written_for_a_release_keeps_working(owner, folder, use):
    (folder / "tea.py").write_text(RELEASED)
    await owner.app.recover()
    assert "Count at least one cup." in (await use(("count_tea", {"cups": 0})))[0][0]
    assert (await use(("count_tea", {"cups": 2})))[0] == ["2 cups, 1 day ago"]
    assert owner.app.db.get_state("tea") == 2
    receipt = await owner.app.gate.take_back(owner.app.db.value("SELECT max(id) FROM actions"))
    assert f"Taken back in {owner.app.outbox.channel}." in receipt.text
    assert owner.app.db.get_state("tea") == 0


@pytest.mark.parametrize(
    ("parameters", "result", "expected"),
    [
        ("channel: str, *, outbox", "f'{channel} {outbox.channel}'", "news dashboard"),
        ("channel: str, **others", "channel", "news"),
        ("topic: str = '', *, channel", "channel.outbox.channel", "dashboard"),
    ],
)
async def test_a_skill_names_its_parameters_freely_and_gets_the_turns_channel(
    owner, folder, parameters, result, expected
):
    (folder / "mine.py").write_text(f"""from assistant.tool import Effect, Outcome, Tool
async def latest({parameters}) -> Outcome:
    "The latest post."
    return Outcome({result})
LATEST = Tool(run=latest, effect=Effect.READ, activity="Reading")""")
    await owner.app.recover()
    gate = Channel(owner.app, "dashboard").gate
    arguments = '{"channel": "news"}' if parameters.startswith("channel") else "{}"
    outcome = await gate.call(Turn("turn", owner.app.clock.now()), "latest", arguments)
    assert outcome.text == expected


async def test_without_dev_ticks_nothing_can_be_drafted(owner, use):
    assert "not found" in (await use(draft()))[0][0]
    assert "dev_tick" not in {job.name for job in owner.app.jobs()}


async def test_a_draft_runs_only_once_its_diff_is_approved(owner, model, dev, folder, use, tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n# ``` **plain**\n{EXAMPLE}"
    owner.time.advance(hours=14)
    lesson = ("note_lesson", {"lesson": "Keep it short."})
    model.script(Reply(calls=[draft(source), draft(name="second"), lesson]), Reply("Drafted."))
    await owner.app.scheduler.run_to_end("dev_tick")
    assert "already waiting" in model.requests[-1].tool_results[1]
    assert not [message for message in owner.delivered() if message.buttons]  # quiet hours
    owner.time.advance(days=2, hours=10)
    [card] = owner.delivered()
    assert all(f"+{line}" in shown(card).splitlines() for line in source.splitlines())
    branch = git(folder, "branch", "--list", "draft/*")
    assert branch in shown(card) and git(folder, "show", f"{branch}:countdown.py") == source.strip()

    await owner.restart().recover()
    assert "still waiting" in (await owner.app.scheduler.run_to_end("dev_tick")).last_result
    assert "not found" in (await use(("search_tools", {"query": "days_until"}), COUNT))[0][1]
    assert not (tmp_path / "ran").exists() and not list(folder.glob("*.py"))

    [receipt] = await owner.tap(card, "Approve")
    assert (await use(COUNT))[0] == ["14 days"] and (tmp_path / "ran").exists()
    assert git(folder, "show", "HEAD:countdown.py") == source.strip()
    assert "already been answered" in shown((await owner.tap(card, "Approve"))[0])

    await owner.app.scheduler.run_to_end("dev_tick")
    assert "Keep it short." in model.requests[-1].last_user_text
    assert "countdown.py, done" in model.requests[-1].last_user_text
    await owner.tap(receipt, "Undo")
    assert "days_until" not in owner.app.gate.tools and git(folder, "ls-files") == ""


@pytest.mark.parametrize("then", ["branch moves", "branch goes", "file is edited", "rejected", "expired"])
async def test_approval_is_of_the_change_that_was_shown(owner, dev, folder, use, tmp_path, then):
    (folder / "countdown.py").write_text(kept := EXAMPLE)
    _, [card] = await use(draft(EXAMPLE.replace('} days"', '} sleeps"')))
    assert '-    return Outcome(f"' in shown(card) and "import Clock" not in shown(card)
    branch = git(folder, "branch", "--list", "draft/*")
    match then:
        case "branch moves":
            git(folder, "worktree", "add", "--quiet", tmp_path / "copy", branch)
            (tmp_path / "copy" / "countdown.py").write_text("print('other')\n")
            git(tmp_path / "copy", "commit", "-am", "Swap it")
        case "branch goes":
            git(folder, "branch", "-D", branch)
        case "file is edited":
            (folder / "countdown.py").write_text(kept := f"{EXAMPLE}# mine\n")
        case "rejected":
            await owner.tap(card, "Reject")
        case "expired":
            owner.time.advance(days=8)
    [answer] = await owner.tap(card, "Approve")
    assert re.search("nothing was (installed|done)|already been answered", shown(answer))
    assert (folder / "countdown.py").read_text() == kept


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (draft("def f(:"), "Line 1: SyntaxError"),
        (draft("x = 1"), "declares no Tool"),
        (draft(name="../config"), "letters, digits"),
        (draft(name="notes"), "built-in"),
        (draft(EXAMPLE + "#" * 12_000), "12,000"),
        (draft(EXAMPLE + "# a comment\rprint(1)"), "invisible"),
        (draft(EXAMPLE + "# \u202e"), "invisible"),
        (("draft_change", {"kind": "persona", "source": "nam: Nova", "reason": "."}), "`nam`"),
    ],
    ids=range(8),
)
async def test_a_faulty_draft_never_reaches_the_owner(dev, folder, use, call, advice):
    [result], sent = await use(call)
    assert advice in result and not sent and not list(folder.iterdir())


async def test_a_persona_change_applies_after_the_tap_and_can_be_undone(owner, model, dev, use):
    owner.app.personas.path.write_text("name: Nova\n")
    _, [card] = await use(
        ("draft_change", {"kind": "persona", "source": "name: Vega", "reason": "Brighter."})
    )
    assert "-name: Nova\n+name: Vega" in shown(card) and owner.app.personas.current().name == "Nova"
    [receipt] = await owner.tap(card, "Approve")
    await owner.say("hi")
    assert "You are Vega" in model.requests[-1].messages[0]["content"]
    await owner.tap(receipt, "Undo")
    assert owner.app.personas.path.read_text() == "name: Nova\n"


async def test_a_dev_tick_calls_the_model_only_after_a_conversation(owner, model, dev):
    async def calls_in_a_day():
        owner.time.advance(days=1)
        model.requests.clear()
        await owner.tick()
        return sum("draft_change" in request.tool_names for request in model.requests)

    assert [await calls_in_a_day(), await calls_in_a_day()] == [0, 0]
    await owner.say("hi")
    assert [await calls_in_a_day(), await calls_in_a_day()] == [1, 0]


def test_no_handler_hides_a_later_features_service(owner):
    features = owner.app.features
    services = {name for feature in features for name in vars(feature).keys() - vars(Feature()).keys()}
    assert not services & {name for feature in features for name in vars(type(feature))}
