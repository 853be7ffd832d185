from datetime import time
from pathlib import Path

import pytest

from config import SettingsError, load_settings
from services.core import Database, DaywardError
from services.operations.env_file import save_settings


def load(tmp_path, content, **environment):
    (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings({"DAYWARD_HOME": str(tmp_path), **environment})


def test_the_environment_wins_over_the_file_and_blanks_count_as_unset(tmp_path):
    settings = load(tmp_path, "LLM_MODEL=a\nTIMEZONE=Asia/Tokyo\nLLM_BASE_URL=\n", LLM_MODEL="b", TIMEZONE="")
    assert (settings.llm_model, settings.timezone, settings.llm_base_url) == ("b", "Asia/Tokyo", None)


def test_a_file_as_editors_save_it_reads_like_a_clean_one(tmp_path):
    text = '\ufeffexport BRIEFING_TIME = 6:45 #a\r\n\r\nprivate_folders="Diary/, A/B"\r\nVAULT_PATH=my notes'
    settings = load(tmp_path, text)
    assert (settings.briefing_time, settings.private_folders) == (time(6, 45), ("Diary", "A/B"))
    assert settings.vault_path == tmp_path / "my notes"


@pytest.mark.parametrize(
    ("written", "folders"), [('"Journal #1,B" #mine', ("Journal #1", "B")), ("A,B # mine", ("A", "B"))]
)
def test_private_folders_may_hold_a_number_sign_or_have_a_comment(tmp_path, written, folders):
    assert load(tmp_path, f"PRIVATE_FOLDERS={written}").private_folders == folders


def test_the_example_file_is_valid_with_every_line_switched_on(tmp_path):
    example = (Path(__file__).parent.parent / ".env.example").read_text()
    switched_on = "\n".join(line[1:] for line in example.splitlines() if line[1:2].isupper())
    assert load(tmp_path, switched_on) == load(tmp_path, example)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("TIMEZONE=Warsaw", "TIMEZONE is wrong: write a zone name"),
        ("MY_TELEGRAM_USER_ID=@me", "MY_TELEGRAM_USER_ID is wrong"),
        ("TELEGRAM_BOT_TOKEN=secret-half", "TELEGRAM_BOT_TOKEN is wrong: paste the whole token"),
        ("INFLUXDB_URL=localhost:8086", "starts with http"),
        ("DAILY_TOKEN_LIMIT=500.000", "write digits alone"),
        ("ARCHIVE_SUMMARIES=1.000", "write digits alone"),
        ("QUIET_HOURS=10pm", "22:00-07:00"),
        ("\n\nPRIVATE_FOLDER=Diary", "line 3: there is no PRIVATE_FOLDER; did you mean PRIVATE_FOLDERS"),
        ("PRIVATE_FOLDERS=“Diary”", "straight quotes"),
        ("PRIVATE_FOLDERS=Journal #1,Therapy", "line 1: this # begins a comment"),
        ("LLM_MODEL: x", "line 1: write NAME=value"),
        ("LLM_MODEL=x".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_setting_gets_one_clear_line(tmp_path, content, message):
    with pytest.raises(SettingsError, match=message) as error:
        load(tmp_path, content)
    assert "\n" not in str(error.value) and "secret-half" not in str(error.value)


def test_a_saved_secret_reads_back_unchanged_and_only_for_its_owner(tmp_path):
    secret = "a'b\"c ${HOME} #d\\e"
    save_settings(load(tmp_path, "# mine\nLLM_MODEL=kept"), {"LLM_API_KEY": secret})
    settings = load_settings({"DAYWARD_HOME": str(tmp_path)})
    assert (settings.llm_api_key.get_secret_value(), settings.llm_model) == (secret, "kept")
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert settings.redact(f"key {secret}") == "key [secret]"


def test_a_database_from_a_newer_version_is_refused(db):
    db.execute("PRAGMA user_version = 9999")
    with pytest.raises(DaywardError, match="newer Dayward"):
        Database(db.path)
