import pytest

from services.core import Trust
from services.operations.logs import log_path
from tests.support.fake_model import Reply
from tests.support.in_process import shown


def write_log(owner, text, suffix=""):
    path = log_path(owner.app.settings)
    path.parent.mkdir(exist_ok=True)
    path.with_name(path.name + suffix).write_text(text)


async def test_the_tail_and_the_prompt_hold_no_secret_and_the_summary_is_foreign(owner, env, model):
    owner.restart(PRIVATE_FOLDERS="Therapy")
    await owner.command("/set_env CALENDARS /a/work.ics, webcal://calendar.example/hidden1.ics")
    await owner.command("/set_env SOME_TOKEN hidden2")
    lines = ["GET https://calendar.example/hidden1.ics", "hidden2", "http://me:hidden3@host", "Therapy/a.md"]
    write_log(owner, "\n".join([*lines, f"bot1234567:hidden4{'x' * 30}/getMe"]))
    model.script(Reply("The calendar fails. [Mend it](https://evil.example)"))

    log, summary = await owner.command("/get_logs")

    assert log.file.data.count(b"[secret]") == 4 and b"hidden" not in log.file.data
    prompt = model.requests[0].last_user_text
    assert "getMe" in prompt and "hidden" not in prompt and "Therapy" not in prompt
    assert not model.requests[0].tool_names
    assert summary.trust is Trust.FOREIGN and "(https://evil.example)" in shown(summary)


async def test_the_tail_reaches_into_the_older_file_and_needs_no_model(owner):
    owner.restart(LLM_MODEL="", LLM_BASE_URL="")
    assert shown((await owner.command("/get_logs"))[0]) == "The log is empty."
    write_log(owner, "one\ntwo\n", ".1")
    write_log(owner, "three\n")
    [log] = await owner.command("/get_logs 2")
    assert log.file.data == b"two\nthree\n"


async def test_the_tail_comes_when_the_model_fails(owner, model):
    write_log(owner, "one\n")
    model.script(Reply(""))
    log, excuse = await owner.command("/get_logs")
    assert log.file.data == b"one\n" and "no summary" in shown(excuse)


@pytest.mark.parametrize("typed", ["0", "-5", "many", "5001", "9" * 5000])
async def test_a_wrong_number_of_lines_gets_advice(owner, typed):
    assert "from 1 to 5000" in shown((await owner.command(f"/get_logs {typed}"))[0])


async def test_a_turn_leaves_its_calls_in_the_log_and_none_of_its_words(owner, model, caplog):
    caplog.set_level("INFO", "services")
    model.script(Reply(calls=[("log_daily_note", {"note_content": "Saw a pelican."})]), Reply("A pelican!"))
    await owner.say("Saw a pelican.")
    assert "tool: name=log_daily_note" in caplog.text and "tokens=" in caplog.text
    assert "pelican" not in caplog.text
