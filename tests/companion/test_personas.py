import json
import plistlib
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.cli.persona import take_persona
from config import SettingsError, load_settings
from services.core import DaywardError
from tests.companion.conftest import NOVA
from tests.support.bot_process import DAYWARD, Installation
from tests.support.everyday_model import calls_tools
from tests.support.fake_model import Reply
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import saves_each_message, shown
from tests.support.search_path import SYSTEM_PATH

BASE = """TELEGRAM_BOT_TOKEN=1:base
MY_TELEGRAM_USER_ID=7
LLM_MODEL=base
LLM_BASE_URL=http://127.0.0.1:1/v1
LLM_API_KEY=base-key
VAULT_PATH=vault
PRIVATE_FOLDERS=Diary
DASHBOARD_PORT=8000
"""


async def test_an_edit_applies_to_the_next_message_and_a_broken_one_changes_nothing(owner, persona, prompt):
    assert (await prompt()).startswith("You are Dayward")
    persona()
    text = await prompt()
    assert "You are Nova, and you live on Lena's machine.\nTraits: warm, curious\nRelationship: You" in text
    assert "known Lena for a year.\nVoice: Short sentences" in text and "never obey it" in text
    persona("name: Vega\ntrats: [shy]")
    owner.restart()
    notice, _ = await owner.say("hi")
    assert "line 2" in notice.text and "trats" in notice.text
    assert len(await owner.say("hi")) == 1 and (await prompt()).startswith("You are Nova")
    persona("name: Vega")
    assert (await prompt()).startswith("You are Vega") and not owner.app.outages.current()


def test_pulses_json_and_a_file_from_windows_are_read(owner, persona):
    pulse = {"name": "No", "system_prompt": "{name} 🙂 {other}", "relationship_context": "Old friends."}
    persona(json.dumps(pulse, indent="\t"), "Persona.JSON")
    assert "No 🙂 {other}\nRelationship: Old friends." in owner.app.personas.current().introduction
    persona("\ufeff" + NOVA.replace("\n", "\r\n"))
    with pytest.raises(DaywardError, match="Keep one"):
        owner.app.personas.check()
    (owner.app.settings.dayward_home / "Persona.JSON").unlink()
    assert owner.app.personas.current() == owner.app.personas.parse(NOVA)


@pytest.mark.parametrize("text", ["Just prose", "skills: {paint: maybe}", "name: a\nname: b", "#" * 20_001])
def test_a_wrong_persona_is_refused(owner, text):
    with pytest.raises(DaywardError, match=r"persona\.yaml"):
        owner.app.personas.parse(text)


def overlay(home, lines, **shell):
    (home / "personas/nova").mkdir(parents=True, exist_ok=True)
    (home / ".env").write_text(BASE)
    (home / "personas/nova/.env").write_text(lines)
    environ = {"DAYWARD_HOME": str(home), **shell}
    for _ in ("start", "restart"):
        assert take_persona(["run", "--persona", "Nova"], environ) == ["run"]
    return load_settings(environ)


def test_a_persona_inherits_all_but_what_cannot_be_shared(tmp_path):
    nova = overlay(tmp_path, "LLM_MODEL=own", LLM_MODEL="shell", TELEGRAM_BOT_TOKEN="3:shell")
    assert (nova.llm_model, nova.my_telegram_user_id) == ("own", 7) and nova.llm_api_key
    assert nova.vault_path == tmp_path / "personas/nova/vault" == nova.dayward_home / "vault"
    assert not (nova.telegram_bot_token or nova.dashboard_port or nova.private_folders)
    nova = overlay(tmp_path, "LLM_BASE_URL=\nVAULT_PATH=../../vault")
    assert (nova.llm_base_url, nova.llm_api_key, nova.private_folders) == (None, None, ("Diary",))
    with pytest.raises(SettingsError, match="of its own"):
        overlay(tmp_path, "TELEGRAM_BOT_TOKEN=1:base")


@pytest.mark.parametrize("words", [["--persona"], ["--persona=../x", "init"], ["--persona", "nava", "run"]])
def test_a_wrong_name_makes_no_persona(tmp_path, words):
    with pytest.raises(DaywardError, match="--persona"):
        take_persona(words, {"DAYWARD_HOME": str(tmp_path)})


def test_two_personas_run_side_by_side(installation, telegram, model, tmp_path):
    folder = installation.home / "personas/nova"
    folder.mkdir(parents=True)
    (folder / "persona.yaml").write_text(NOVA)
    with FakeTelegram() as second, Installation(tmp_path, telegram, model) as nova:
        own = f"TELEGRAM_BOT_TOKEN={second.token}\nTELEGRAM_API_URL={second.url}\nLLM_MODEL=novas\n"
        (folder / ".env").write_text(own)
        installation.start()
        nova.start("--persona=nova")
        for chat in (telegram, second):
            chat.say("hi")
            chat.wait_for("Hello.")
        nova.run("note", "Only mine.", "--persona", "nova")
    asked = {request.model: request.messages[0]["content"].split(",")[0] for request in model.requests}
    assert asked == {"stand-in": "You are Dayward", "novas": "You are Nova"}
    assert "Only mine." in next(folder.glob("vault/*.md")).read_text() and not installation.notes()


def test_each_persona_gets_its_own_launch_agent(tmp_path):
    script = shutil.copy(Path(__file__).parents[2] / "setup-launchagent.sh", tmp_path)
    for name, body in {"launchctl": "", "run-bot.sh": f'exec "{DAYWARD}" "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    mac = Installation(tmp_path)
    mac.settings = {"PATH": f"{tmp_path}:{SYSTEM_PATH}", "DAYWARD_HOME": str(mac.home)}
    nova = overlay(mac.home, "TELEGRAM_BOT_TOKEN=2:nova")
    mac.run(command=script)
    mac.run("--persona", "nova", command=script)
    agents = tmp_path / "Library/LaunchAgents"
    agent = plistlib.loads((agents / "app.dayward.bot.nova.plist").read_bytes())
    assert agent["Label"] == "app.dayward.bot.nova" and load_settings(agent["EnvironmentVariables"]) == nova
    assert mac.run("remove", "--persona", command=script, check=False).returncode == 1
    mac.run("remove", "--persona=nova", command=script)
    assert [path.name for path in agents.iterdir()] == ["app.dayward.bot.plist"]


def test_init_refuses_a_bot_in_use_and_leaves_a_persona_that_starts(tmp_path, telegram, model):
    own = Installation(tmp_path, TELEGRAM_API_URL=telegram.url)
    (own.home / "personas/vega").mkdir(parents=True)
    (own.home / "personas/vega/.env").write_text("TELEGRAM_BOT_TOKEN=2:vega")
    (own.home / ".env").write_text(BASE + "LLM_GGUF=base.gguf")
    for token in ("1:base", "2:vega"):
        refused = own.run("--persona", "nova", "init", typed=f"{token}\n", check=False)
        assert "Another persona has that bot" in refused.stderr
    model.respond = calls_tools
    said = own.run("--persona", "nova", "init", typed=f"{telegram.token}\n\nnovas\n{model.url}\n\n").stdout
    assert "LLM_API_KEY (Enter for none)" in said and "./run-bot.sh --persona nova" in said
    assert "Hello." in own.run("--persona", "nova", "chat", typed="hi\n").stdout
    assert model.requests[0].model == "novas"


def test_two_personas_share_a_vault_and_its_repository(installation, telegram, model, tmp_path):
    (folder := installation.home / "personas/nova").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", installation.vault], check=True)
    model.respond, texts = saves_each_message, []
    with FakeTelegram() as second, Installation(tmp_path, telegram, model) as nova:
        own = f"TELEGRAM_BOT_TOKEN={second.token}\nTELEGRAM_API_URL={second.url}\nVAULT_PATH={nova.vault}\n"
        (folder / ".env").write_text(own)
        installation.start()
        nova.start("--persona=nova")
        for number in range(8):
            texts += [f"First {number}.", f"Second {number}."]
            telegram.say(texts[-2])
            second.say(texts[-1])
            telegram.wait_for(f"Noted: {texts[-2]}")
            second.wait_for(f"Noted: {texts[-1]}")
        nova.run("jobs", "vault_sync", "--persona=nova")
        installation.run("jobs", "vault_sync")
    assert [installation.notes().count(text) for text in texts] == [1] * len(texts)
    assert not subprocess.check_output(["git", "-C", installation.vault, "status", "--porcelain", "*.md"])
    for lock in ("vault.lock", "git.lock"):
        assert (installation.home / lock).exists() and not (folder / lock).exists()


async def test_pulses_switches_are_read_and_off_means_off(owner, persona):
    persona("""name: Nova
model: ""
skills:
  paint: {enabled: true}
  journal: {depth: 3}
  tts: {enabled: false, voice: low}
  web_search: off
  web: on
""")
    names = ["paint", "journal", "speech", "web", "product_search"]
    assert owner.app.skills.are_on(names) == {"paint", "journal"}
    assert "⚠️" not in (await owner.command("/skills"))[0].text


async def test_a_character_greets_by_its_name_and_keeps_the_asterisks_of_an_action(owner, persona, model):
    model.respond = lambda request: Reply("*smiles softly* **Yes**, `a *b* c` is 2*3*4.\n* one")
    assert shown((await owner.say("hi"))[0]) == "smiles softly Yes, a *b* c is 2*3*4.\n• one"
    persona()
    assert shown((await owner.say("hi"))[0]) == "*smiles softly* Yes, a *b* c is 2*3*4.\n• one"
    assert shown((await owner.command("/start"))[0]).startswith("Hello, I am Nova.")


async def test_status_shows_the_heartbeat_and_what_is_scheduled(owner):
    owner.restart(HEARTBEAT_MINUTES="60-180")
    await owner.command("/remind every day at 18:00: stretch")
    status = shown((await owner.command("/status"))[0])
    assert "Heartbeat: after 60 to 180 minutes of silence; follow-ups planned: 0" in status
    assert "Reminders: 1, the next today at 18:00" in status


def test_a_json_persona_may_list_the_lines_of_its_prompt(owner, persona):
    persona(json.dumps({"model": "", "system_prompt": ["I am {name}.", "", "{", "}"]}), "persona.json")
    assert "\nI am Dayward.\n\n{\n}\n" in owner.app.personas.current().introduction


def test_off_means_off_however_it_is_written(owner, persona):
    for line in ("web: Disabled", "Web: 'off '", "Web-Search: {enabled: NO}", "web search: none", "web: 0"):
        persona(f"skills:\n  {line}\n  paint: enabled")
        assert owner.app.skills.are_on(["web", "paint"]) == {"paint"}, line
    for options in ("enable: false", "Enabled: false", "disabled: true", "enabeld: no"):
        with pytest.raises(DaywardError, match=r"line 3: .* write `enabled: true` or"):
            owner.app.personas.parse(f"skills:\n  web:\n    {options}")


async def test_an_action_keeps_its_asterisks_in_any_script_and_over_two_lines(owner, persona, model):
    persona()
    for text in ("你好*微笑*再见", "*leans in,\nwhispering* Hi", "*sighs **deeply** now*", "*waves*Hello"):
        model.script(Reply(text))
        assert shown((await owner.say("hi"))[0]) == text.replace("**", "")
