import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from config import load_settings
from services.operations.env_file import SettingChange
from tests.support.in_process import shown

SECRET = "key-4f9a7c1e22b8d6"


def saved(env):
    return load_settings({"DAYWARD_ENV_FILE": str(env)})


async def answer(owner, command):
    [message] = await owner.command(command)
    return shown(message)


def stored(owner):
    return b"".join(path.read_bytes() for path in owner.app.db.path.parent.glob("dayward.db*"))


@pytest.mark.parametrize(
    "typed",
    ["BRIEFING_TIME 06:45", "briefing_time=06:45", "BRIEFING_TIME = “06:45”", "BRIEFING_TIME\n'06:45'"],
)
async def test_a_setting_is_saved_however_it_is_typed(owner, env, typed):
    assert "BRIEFING_TIME is set to 06:45" in await answer(owner, f"/set_env {typed}")
    assert f"{saved(env).briefing_time:%H:%M}" == "06:45"
    assert await answer(owner, "/read_env BRIEFING_TIME") == "BRIEFING_TIME = 06:45"
    assert env.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("/set_env TIMEZONE Mars/Olympus", "zone name"),
        ("/set_env PRIVATE_FOLDER Diary", "did you mean PRIVATE_FOLDERS"),
        ("/set_env VAULT_PATH /no/such/vault", "folder that exists"),
        ("/set_env DAYWARD_ENV_FILE /tmp/other", "only from the environment"),
        ("/set_env PRIVATE_FOLDERS Diary\nTherapy", "one line"),
        ('/set_env TIMEZONE ""', "Send the value"),
        ("/set_env", "name"),
        ("/unset_env LLM_MODEL", "LLM_MODEL is not set"),
        ("/unset_env QUIET_HOURS", "is not set in"),
    ],
)
async def test_what_would_not_start_is_not_written(owner, env, command, advice):
    before = env.read_bytes()
    assert advice in await answer(owner, command)
    assert env.read_bytes() == before


async def test_a_model_is_refused_until_its_key_is_there(owner, env):
    env.write_text("")
    assert "needs ANTHROPIC_API_KEY" in await answer(owner, "/set_env LLM_MODEL anthropic/some-model")
    await owner.command(f"/set_env ANTHROPIC_API_KEY {SECRET}")
    await owner.command("/set_env LLM_MODEL anthropic/some-model")
    assert saved(env).llm_model == "anthropic/some-model"
    assert "needs ANTHROPIC_API_KEY" in await answer(owner, "/unset_env ANTHROPIC_API_KEY")


async def test_an_override_is_named_and_hides_no_wrong_value(owner, env, monkeypatch):
    monkeypatch.setenv("TIMEZONE", "Asia/Tokyo")
    assert "zone name" in await answer(owner, "/set_env TIMEZONE Nowhere")
    assert "overrides the file" in await answer(owner, "/set_env TIMEZONE Europe/Paris")
    assert "Asia/Tokyo\n\nIt comes from my environment" in await answer(owner, "/read_env TIMEZONE")
    assert "Europe/Paris (overridden by the environment)" in await answer(owner, "/list_env")


@pytest.mark.parametrize(
    "typed",
    [
        f"/set_env OPENAI_API_KEY {SECRET}",
        f"/set_env@dayward_bot CALENDARS=webcal://calendar.example/{SECRET}.ics",
        f"/set_env SOME_TOKEN {SECRET}",
        f"/set_env INFLUXDB_URL http://me:{SECRET}@localhost:8086",
        f"/set_env INFLUXDB_URL http://me:{SECRET}/x@localhost",
        f"/set_env TELEGRAM_BOT_TOKEN {SECRET}",
        f"/set_env {SECRET}",
        f"/setenv OPENAI_API_KEY {SECRET}",
        f"/set-env OPENAI_API_KEY {SECRET}",
        f"/set_env_file OPENAI_API_KEY {SECRET}",
    ],
)
async def test_a_secret_leaves_no_trace_whether_or_not_it_is_accepted(owner, env, model, typed):
    assert await owner.command(typed)
    assert SECRET not in await answer(owner, "/list_env")
    assert SECRET.encode() not in stored(owner).lower()
    assert not model.requests


async def test_a_value_can_be_sent_after_its_name(owner, env):
    await owner.command("/set_env OPENAI_API_KEY")
    await owner.reply(SECRET)
    assert saved(env).openai_api_key.get_secret_value() == SECRET
    assert SECRET.encode() not in stored(owner)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MY_TELEGRAM_USER_ID", "77"),
        ("TELEGRAM_BOT_TOKEN", f"77:{SECRET}"),
        ("TELEGRAM_API_URL", "http://localhost:8081"),
        ("OPENAI_BASE_URL", "http://localhost:8082"),
        ("CALDAV_URL", "http://localhost:8083"),
    ],
)
async def test_who_the_owner_is_and_where_keys_go_takes_a_tap(owner, env, name, value):
    [card] = await owner.command(f"/set_env {name} {value}")
    assert "stays as it is" in shown((await owner.tap(card, "Reject"))[0])
    await owner.tap(card, "Approve")
    assert name not in env.read_text()

    [card] = await owner.command(f"/set_env {name} {value}")
    await owner.tap(card, "Approve")
    assert owner.app.env_file.saved(name) == value
    assert SECRET.encode() not in stored(owner)


@pytest.mark.parametrize("lapse", ["time", "restart"])
async def test_a_waiting_change_lapses(owner, env, lapse):
    [card] = await owner.command("/set_env MY_TELEGRAM_USER_ID 77")
    owner.time.advance(minutes=11) if lapse == "time" else owner.restart()
    assert "no longer waiting" in shown((await owner.tap(card, "Approve"))[0])
    assert saved(env).my_telegram_user_id is None


async def test_the_bot_cannot_be_left_without_its_owner(owner, env):
    env.write_text("MY_TELEGRAM_USER_ID=77\n")
    owner.restart(MY_TELEGRAM_USER_ID="77")
    assert "cannot run without" in await answer(owner, "/unset_env MY_TELEGRAM_USER_ID")


async def test_a_retired_name_harms_nothing_and_is_pointed_out(owner, env):
    env.write_text("# mine\n\nOLD_FEATURE=on\n")
    assert "Line 3: OLD_FEATURE = •••••• (not a setting of mine)" in await answer(owner, "/list_env")
    assert owner.app.env_file.fault() is None


async def test_a_broken_file_stops_a_restart_and_can_be_mended_from_the_phone(owner, env):
    env.write_text("PRIVATE_FOLDER=Diary\nTIMEZONE=Nowhere\n")
    refusal = await answer(owner, "/restart")
    assert "not restarting" in refusal and "line 1: there is no PRIVATE_FOLDER" in refusal
    assert owner.app.db.get_state("restart") is None
    assert "still not start. TIMEZONE is wrong" in await answer(owner, "/unset_env PRIVATE_FOLDER")
    assert "Nothing is changed" in await answer(owner, "/set_env TIMEZONE Elsewhere")
    await owner.command("/set_env TIMEZONE Europe/Paris")
    assert owner.app.env_file.fault() is None


@pytest.mark.parametrize(
    "line", ["\ufeffTIMEZONE=Asia/Tokyo\r\n", "timezone = Asia/Tokyo\n", "export TIMEZONE='Asia/Tokyo'\n"]
)
async def test_a_hand_edited_line_is_replaced_and_the_rest_stays(owner, env, line):
    env.write_bytes(f"{line}# żółć\nQUIET_HOURS=off # why not".encode())
    await owner.command("/set_env TIMEZONE Europe/Paris")
    assert saved(env).timezone == "Europe/Paris"
    assert env.read_text().endswith("# żółć\nQUIET_HOURS=off # why not")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.text("a'\"\\$#{} \n=ż😀", min_size=1))
def test_any_value_is_read_back_as_it_was_written(owner, env, value):
    owner.app.env_file.write(SettingChange("SOME_JSON", value))
    assert owner.app.env_file.saved("SOME_JSON") == value
    assert "SOME_JSON" not in os.environ
