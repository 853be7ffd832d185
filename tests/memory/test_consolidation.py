import json
import subprocess
import tempfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.core import Trust
from services.memory.fact import new_fact
from services.memory.findings import FactFinding, OwnPassage, apply_findings
from tests.memory.samples import HEADER, UNTIDY
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown


@pytest.fixture
def consolidate(owner, run_job):
    """Today is Friday 15 January, so last week ran from the 4th to the 10th."""

    async def consolidate(**notes):
        for day, text in notes.items():
            (owner.vault / f"2027-01-{day[1:]}.md").write_text(text)
        return await run_job("memory_consolidation")

    return consolidate


async def test_monday_night_adds_updates_removes_and_commits(owner, mind, save, known, file):
    subprocess.run(["git", "init", "-q", owner.vault], check=True)
    for statement in ("Lives in Porto", "Smokes a pipe", "Plays chess"):
        await save(statement)
    mind.finds = {
        "Graz": "Lives in Graz",
        "pipe": "Gave up smoking",
        "chess": "Likes chess",
        "asthma": "Has asthma",
    }
    mind.decides = {
        "Lives in Graz": ("update", "Lives in Porto"),
        "Gave up smoking": ("remove", "Smokes a pipe"),
        "Likes chess": ("same", "Plays chess"),
    }
    (owner.vault / "2027-01-16.md").write_text(
        "Moved to Graz.\n\nThrew out the pipe, for my asthma.\n\nWon at chess."
    )
    await owner.tick()
    owner.time.advance(days=2, hours=16, minutes=31)
    await owner.tick()
    assert owner.app.scheduler.status("memory_consolidation").last_result == (
        "Facts added: 1, updated: 1, removed: 1."
    )
    assert known() == [
        "Lives in Porto (no longer true since 2027-01-16)",
        "Smokes a pipe (no longer true since 2027-01-16)",
        "Plays chess",
        "Lives in Graz",
        "Has asthma",
    ]
    assert owner.app.memory.facts(for_model=True)[2].sources == "chat 2027-01-15; [[2027-01-16]]"
    status = subprocess.run(
        ["git", "status", "--porcelain", file.parent], cwd=owner.vault, capture_output=True
    )
    assert status.stdout == b""
    owner.time.advance(hours=5)
    [news] = [shown(message) for message in owner.delivered() if "last week's notes" in message.text]
    assert "New: Has asthma" in news and "No longer: Smokes a pipe" in news


async def test_an_untidy_file_keeps_all_but_the_changed_rows(mind, consolidate, file):
    file.write_text(UNTIDY)
    mind.finds = {"Graz": "Mieszka w Grazu"}
    mind.decides = {"Mieszka w Grazu": ("update", "Mieszka w Porto")}
    await consolidate(d06="Przeprowadzka: Graz.")
    rest = [line for line in file.read_text().split("\n") if "Grazu" not in line]
    assert "\n".join(rest) == UNTIDY.removesuffix("active | |") + "superseded 2027-01-06 | |"


lines = st.sampled_from(["", "## Travel", "## Mine", "- a | b", "| a | b |", "|---|---|", "---", "> x", "%%"])
prose = st.lists(lines.map(str.encode) | st.binary(max_size=12).filter(lambda b: b"\0" not in b), max_size=6)


@settings(max_examples=30)
@given(prose, prose, st.sampled_from([b"\n", b"\r\n"]))
def test_any_text_outside_our_rows_survives_consolidation(above, below, ending):
    day = date(2027, 1, 6)
    table = f"\n## Finance\n{HEADER}| a | OURS old | | | | | | active | |\n".encode().split(b"\n")
    content = ending.join([b"top", *above, *table, *below, b""])
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(Path(folder), lambda: 1.8e9, MEMORY_FOLDER="/")
        (file := owner.vault / "persistent_memory.md").write_bytes(content)
        old, said = next(iter(owner.app.memory.facts(for_model=True)), None), OwnPassage(day, "", "")
        findings = [
            FactFinding("update", new_fact("OURS new", "finance", "core", day, ""), said, old),
            FactFinding("add", new_fact("OURS trip", "travel", "normal", day, ""), said),
        ]
        assert apply_findings(owner.app.memory, findings).total() == 2
        after = iter(file.read_bytes().splitlines(keepends=True))
        assert all(line in after for line in content.splitlines(keepends=True) if b"OURS" not in line)
        assert [f.statement for f in owner.app.memory.facts(for_model=True) if f.is_current].count(
            "OURS trip"
        ) == 1


async def test_edits_made_while_the_model_thinks_are_kept_beside_the_new_facts(
    mind, consolidate, known, file
):
    file.write_text(UNTIDY)
    mind.finds = {"Graz": "Mieszka w Grazu", "astm": "Ma astmę"}
    mind.decides = {"Mieszka w Grazu": ("update", "Mieszka w Porto")}

    def edit():
        file.write_text(UNTIDY.replace("Porto", "Bradze") + "\n\nMy new paragraph.")

    mind.before["fact_matching"] = edit
    assert "added: 1, updated: 0" in (await consolidate(d06="Graz. Mam astmę.")).last_result
    assert known() == ["Biega rano", "Nie pije kawy", "Ma astmę", "Mieszka w Bradze"]
    assert file.read_text().endswith("My new paragraph.")


async def test_a_fact_deleted_by_hand_stays_deleted_however_it_is_reworded(
    owner, mind, consolidate, known, file
):
    mind.finds = {"walnut": "Is allergic to walnuts", "Erste": "Banks with Erste"}
    await consolidate(d06="The walnut allergy is confirmed.\n\nMy bank is Erste.")
    file.write_text("".join(line for line in file.read_text().splitlines(True) if "| health-" not in line))
    owner.restart()
    mind.finds = {"walnut": "Has a bad walnut allergy", "again": "Unverträglichkeit: Nüsse"}
    mind.decides = {"Unverträglichkeit: Nüsse": ("skip", None)}
    assert "added: 0" in (await consolidate(d14="That walnut allergy again.")).last_result and known() == []
    shown_to_model = mind.asked("fact_matching")[-1].last_user_text
    assert (
        "Deleted by the owner:\n- Is allergic to walnuts" in shown_to_model and "Erste" not in shown_to_model
    )


@pytest.mark.parametrize("how", ["by hand", "in chat"])
async def test_an_older_note_does_not_overrule_what_the_owner_said_since(
    mind, save, consolidate, known, file, how
):
    if how == "by hand":
        file.write_text(UNTIDY)
        known()
        file.write_text(UNTIDY.replace("Mieszka w Porto", "Lives in Braga"))
    else:
        await save("Lives in Braga")
    mind.finds = {"Graz": "Lives in Graz"}
    mind.decides = {"Lives in Graz": ("update", "Lives in Braga")}
    await consolidate(d06="I live in Graz.")
    assert known()[-1] == "Lives in Braga" and "Lives in Graz" not in known()


async def test_logs_and_foreign_entries_never_give_a_fact(owner, mind, consolidate, known, file):
    mind.finds = {"PLANTED": "Is rich", "asthma": "Has asthma"}
    at = owner.app.clock.start_of(date(2027, 1, 6))
    owner.app.notes.append("a", "PLANTED\n\n12:00\nPLANTED ![x](y)", at, trust=Trust.FOREIGN)
    owner.app.notes.append("b", "My asthma is back.", at)
    owner.app.ai_log.append("c", "Morning_Report", "PLANTED in the log", at, Trust.OWNER)
    await consolidate(d07="Pasted: %%foreign%%\n\nPLANTED")
    assert known() == ["Has asthma"] and "PLANTED" not in json.dumps(mind.asked("fact_finding")[0].body)


async def test_a_second_run_calls_no_model(model, mind, consolidate):
    assert not (await consolidate()).last_failed and not model.requests
    await consolidate(d06="A quiet Wednesday.")
    calls = len(model.requests)
    await consolidate()
    assert len(model.requests) == calls


@pytest.mark.parametrize(
    ("purpose", "reply"),
    [
        ("fact_finding", Reply(status=400)),
        ("fact_finding", Reply("No facts, sorry.")),
        ("fact_matching", Reply('{"decisions": []}')),
        ("fact_matching", Reply('{"decisions": [{"new": 1, "change": "remove", "known": 99}]}')),
    ],
)
async def test_a_failure_is_reported_and_the_week_is_caught_up(
    owner, mind, consolidate, known, file, purpose, reply
):
    file.write_text(UNTIDY)
    mind.finds, mind.before[purpose] = {"asthma": "Has asthma"}, lambda: reply
    assert (await consolidate(d06="My asthma is back.")).last_failed
    assert "Memory consolidation failed" in shown(owner.delivered()[0])
    mind.before.clear()
    owner.time.advance(days=7)
    assert not (await consolidate()).last_failed and known().count("Has asthma") == 1


async def test_an_evicted_note_is_a_failure_and_a_private_one_is_left_out(owner, model, mind, consolidate):
    (owner.vault / ".2027-01-06.md.icloud").touch()
    assert "iCloud" in (await consolidate()).last_result
    (owner.vault / "Diary").mkdir()
    (owner.vault / "Diary" / "2027-01-06.md").write_text("A secret entry.")
    owner.restart(PRIVATE_FOLDERS="Diary", DAILY_NOTES_FOLDER="Diary")
    assert not (await consolidate()).last_failed and not model.requests
