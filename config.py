"""Typed, frozen settings: read once, from the environment and then from `.env`."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from datetime import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)


class SettingsError(Exception):
    """A wrong setting, described in one line."""


class Hours(NamedTuple):
    """A daily span, which may cross midnight."""

    start: time
    end: time

    def covers(self, moment: time) -> bool:
        if self.start <= self.end:
            return self.start <= moment < self.end
        return moment >= self.start or moment < self.end


def _time_of_day(value: str) -> time:
    match = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(?::00)?", value.strip())
    if not match:
        raise ValueError("write a 24-hour time such as 07:30")
    return time(int(match[1]), int(match[2]))


def _hours(value: str) -> Hours:
    if value.lower() == "off":
        return Hours(time(0), time(0))
    ends = re.split("[-–]", value)
    if len(ends) != 2:
        raise ValueError("write two times such as 22:00-07:00, or off")
    return Hours(*map(_time_of_day, ends))


def _digits(value: object) -> object:
    if isinstance(value, str) and re.search(r"\d[.,]\d", value):  # 500.000 would pass as 500
        raise ValueError("write digits alone, such as 500000")
    return value


def _minutes(value: str) -> tuple[int, int] | None:
    if value.lower() in ("off", "0"):
        return None
    match = re.fullmatch(r"(\d{1,5})(?:\s*[-–]\s*(\d{1,5}))?", value)
    if not match or not 5 <= int(match[1]) <= int(match[2] or match[1]):
        raise ValueError("write 5 or more minutes such as 90, a range such as 60-180, or off")
    return int(match[1]), int(match[2] or match[1])


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("write a zone name such as Europe/Warsaw") from None


def _machine_zone() -> str:
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address that starts with http:// or https://")
    return value.rstrip("/")


def _bot_token(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"\d+:[\w-]+", token.get_secret_value(), re.ASCII):
        raise ValueError("paste the whole token from @BotFather, which looks like 123456:ABC-xyz")
    return token


def _vault_folder(value: str) -> str:
    if value.strip().startswith("~") or ".." in Path(value.strip()).parts:
        raise ValueError("name a folder inside the vault, such as Journal/Private")
    return value.strip().strip("/")


UNSHARED = object()
"""Marks a setting that two personas cannot share, so that one never inherits it."""
Url = Annotated[str, AfterValidator(_url)]
BotToken = Annotated[SecretStr, AfterValidator(_bot_token)]
VaultFolder = Annotated[str, AfterValidator(_vault_folder)]
VaultFolders = Annotated[
    tuple[VaultFolder, ...], BeforeValidator(lambda text: [part for part in text.split(",") if part.strip()])
]


def _setting(default: Any, description: str) -> Any:
    return Field(default, description=description, validate_default=default is not None)


def listed(setting: str | None) -> list[str]:
    """The parts between a setting's commas, each once."""
    return list(dict.fromkeys(part.strip() for part in (setting or "").split(",") if part.strip()))


class Settings(BaseModel):
    """Each field is the setting of the same name in capitals; `.env.example` is generated from here."""

    model_config = ConfigDict(frozen=True)

    # Folders and time
    dayward_home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("dayward"),
        description="The data folder; by default the platform's.",
    )
    dayward_env_file: Path = Field(
        default_factory=lambda settings: settings["dayward_home"] / ".env",
        description="Where settings are kept; by default `.env` in the data folder. Environment only.",
    )
    dayward_base_env_file: Path | None = _setting(None, "The settings to inherit. `--persona` sets it.")
    dayward_cache: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("dayward"),
        description="Where prepared local models are kept; by default the platform's cache folder.",
    )
    timezone: Annotated[str, AfterValidator(_zone)] = Field(
        default_factory=_machine_zone,
        description="Your home zone, such as Europe/Warsaw; by default the machine's.",
    )

    # Telegram
    telegram_bot_token: Annotated[BotToken | None, UNSHARED] = _setting(
        None, "The bot's token, from @BotFather."
    )
    my_telegram_user_id: Annotated[int, Field(gt=0)] | None = _setting(
        None, "Your numeric Telegram id. Nobody else reaches the bot."
    )
    telegram_api_url: Url = _setting(
        "https://api.telegram.org", "The root of the Bot API server, without `/bot`."
    )

    # The language model
    llm_model: str | None = _setting(
        None, "The model, as `provider/name`; see docs/models.md. Unset: notes only."
    )
    llm_base_url: Url | None = _setting(
        None, "Any Chat Completions server (Ollama, llama.cpp). LLM_MODEL is then passed as it is."
    )
    llm_api_key: SecretStr | None = _setting(None, "The key for LLM_BASE_URL, if it needs one.")
    llm_fallback_model: str | None = _setting(None, "The model to try when the first one fails.")
    llm_background_model: str | None = _setting(None, "A cheaper model for background work.")
    llm_vision_model: str | None = _setting(None, "The model for pictures, if the first one cannot see.")
    llm_gguf: Path | None = _setting(None, "A GGUF file to serve with llama-server, as the model `local`.")
    llm_gguf_projector: Path | None = _setting(None, "That model's projector file, for pictures.")
    llama_server_args: str | None = _setting(None, "Further arguments for llama-server.")
    llm_tool_calls: Annotated[Literal["native", "guided"], BeforeValidator(str.lower)] | None = _setting(
        None, "`native`, or `guided` for a small model. By default `native`, but `guided` for LLM_GGUF."
    )
    llm_context_tokens: Annotated[int, Field(ge=1024)] | None = _setting(
        None, "The size of the model's context; by default llama.cpp and Ollama are asked for it."
    )
    llm_timeout_seconds: Annotated[float, Field(gt=0)] = _setting(120, "How long a model may stay silent.")
    daily_token_limit: Annotated[int, Field(ge=0), BeforeValidator(_digits)] = _setting(
        500_000, "Tokens a day, over all model calls. 0 removes the limit."
    )

    # Providers
    openai_api_key: SecretStr | None = _setting(None, "The key for `openai/` models.")
    anthropic_api_key: SecretStr | None = _setting(None, "The key for `anthropic/` models.")
    gemini_api_key: SecretStr | None = _setting(None, "The key for `gemini/` models.")
    google_api_key: SecretStr | None = _setting(None, "Used when GEMINI_API_KEY is unset.")
    openrouter_api_key: SecretStr | None = _setting(None, "The key for `openrouter/` models.")
    deepseek_api_key: SecretStr | None = _setting(None, "The key for `deepseek/` models.")
    mistral_api_key: SecretStr | None = _setting(None, "The key for `mistral/` models.")
    openai_base_url: Url = _setting("https://api.openai.com/v1", "Where `openai/` models are reached.")
    anthropic_base_url: Url = _setting("https://api.anthropic.com", "Where `anthropic/` models are reached.")
    gemini_base_url: Url = _setting(
        "https://generativelanguage.googleapis.com/v1beta/openai", "Where `gemini/` models are reached."
    )
    openrouter_base_url: Url = _setting(
        "https://openrouter.ai/api/v1", "Where `openrouter/` models are reached."
    )
    deepseek_base_url: Url = _setting("https://api.deepseek.com", "Where `deepseek/` models are reached.")
    mistral_base_url: Url = _setting("https://api.mistral.ai/v1", "Where `mistral/` models are reached.")

    # The vault
    vault_path: Annotated[Path, UNSHARED] = Field(
        default_factory=lambda settings: settings["dayward_home"] / "vault",
        description="Your Obsidian vault; by default a new one in the data folder.",
    )
    private_folders: VaultFolders = _setting("", "Vault folders that no model sees, separated by commas.")
    daily_notes_folder: VaultFolder | None = _setting(
        None, "The folder of daily notes; by default the one that the vault's own settings name."
    )
    old_daily_notes_folders: VaultFolders = _setting(
        "", "Further vault folders whose dated notes are your diary, separated by commas."
    )
    tasks_note: VaultFolder = _setting("Tasks.md", "The note in the vault to which new tasks are added.")
    memory_folder: VaultFolder = _setting(
        "30 AI Assistant/memory", "The vault folder in which the assistant keeps its own logs."
    )

    # Health
    import_folder: Annotated[Path | None, UNSHARED] = _setting(
        None, "A folder, such as one in iCloud Drive, from which exports are imported as they arrive."
    )
    influxdb_url: Url | None = _setting(None, "garmin-grafana's InfluxDB, such as http://localhost:8086.")
    influxdb_database: str = _setting("GarminStats", "Its database.")
    influxdb_username: str | None = _setting(None, "Its user, if it asks for one.")
    influxdb_password: SecretStr | None = _setting(None, "That user's password.")
    garmin_personal_api_key: SecretStr | None = _setting(
        None, "A key for Garmin's Personal API. /connect_garmin stores one for you."
    )
    garmin_personal_api_base_url: Url = _setting(
        "https://personal.connectapi.garmin.com", "Where that API is reached."
    )

    # Weather
    weather_archive_url: Url = _setting(
        "https://archive-api.open-meteo.com", "Where past weather is fetched, once /weather names a town."
    )
    weather_forecast_url: Url = _setting("https://api.open-meteo.com", "The same for the latest days.")

    # Calendars
    calendars: SecretStr | None = _setting(
        None, "ICS files, and ICS or webcal addresses, separated by commas. A private address is a secret."
    )
    caldav_url: Url | None = _setting(None, "A CalDAV server, such as https://caldav.icloud.com.")
    caldav_username: str | None = _setting(None, "Your account there.")
    caldav_password: SecretStr | None = _setting(None, "Its password; for iCloud, an app-specific one.")
    apple_calendar: bool = _setting(True, "On a Mac, whether to read Apple Calendar and Reminders.")
    calendar_exclude: str | None = _setting(
        None, "Titles to leave out, as patterns separated by commas, such as `Focus*,*lunch*`."
    )

    # The work twin
    matrix_url: Annotated[Url | None, UNSHARED] = _setting(
        None, "Your Matrix homeserver. Turns the work twin on."
    )
    matrix_access_token: SecretStr | None = _setting(None, "An access token of your own Matrix account.")

    # Work knowledge
    jira_url: Url | None = _setting(None, "Your Jira site, such as https://example.atlassian.net.")
    jira_email: str | None = _setting(None, "Your account on Jira Cloud; unset for a personal access token.")
    jira_api_token: SecretStr | None = _setting(None, "Its API token.")
    jira_projects: str | None = _setting(None, "The keys of the projects to follow, separated by commas.")
    confluence_url: Url | None = _setting(
        None, "Your Confluence, such as https://example.atlassian.net/wiki."
    )
    confluence_email: str | None = _setting(None, "Your account there; by default JIRA_EMAIL.")
    confluence_api_token: SecretStr | None = _setting(None, "Its API token.")
    confluence_spaces: str | None = _setting(None, "The keys of the spaces to follow, separated by commas.")
    gitlab_url: Url = _setting("https://gitlab.com", "Your GitLab.")
    gitlab_token: SecretStr | None = _setting(None, "A personal access token for it.")
    gitlab_projects: str | None = _setting(None, "Projects such as `group/name`, separated by commas.")
    code_repositories: str | None = _setting(None, "Local git repositories to search, separated by commas.")

    # The dashboard, upkeep and shopping
    dashboard_port: Annotated[int | None, Field(gt=0, lt=65536), UNSHARED] = _setting(
        None, "Turns the dashboard on, at this port of 127.0.0.1."
    )
    backups_kept: Annotated[int, Field(ge=0)] = _setting(7, "Nightly backups to keep. 0 turns them off.")
    shopping_country: str | None = _setting(
        None, "The two-letter country for product search; by default that of your time zone."
    )
    auto_update: Annotated[bool, UNSHARED] = _setting(
        False, "Whether a checkout updates itself from git each night."
    )

    # The briefing and notices
    briefing_time: Annotated[time, BeforeValidator(_time_of_day)] = _setting(
        "07:00", "When the morning briefing is due."
    )
    briefing_chart: bool = _setting(True, "Whether the briefing carries a chart of the last four weeks.")
    briefing_wait_minutes: Annotated[int, Field(ge=0, le=600)] = _setting(
        120, "How long the briefing waits for the watch to sync."
    )
    checkin_time: Annotated[time, BeforeValidator(_time_of_day)] = _setting(
        "21:00", "When the evening check-in comes, once you have switched it on under /checkin."
    )
    insights_time: Annotated[time, BeforeValidator(_time_of_day)] | None = _setting(
        None, "When the statistics look for new findings; by default an hour after the briefing."
    )
    insights_days: Annotated[int, Field(ge=60, le=3660)] = _setting(1830, "How many days they analyse.")
    scheduled_reviews: bool = _setting(True, "Whether a review of each week and month is sent and saved.")
    quiet_hours: Annotated[Hours, BeforeValidator(_hours)] = _setting(
        "22:00-07:00", "When notices that you did not ask for are held back, or `off`."
    )

    # The companion
    heartbeat_minutes: Annotated[tuple[int, int] | None, BeforeValidator(_minutes)] = _setting(
        "off", "The silence before the assistant considers writing, such as `90` or `60-180`, or `off`."
    )
    heartbeat_at_start: bool = _setting(False, "Whether it also does so when the bot starts.")
    heartbeat_free_thinking: bool = _setting(False, "Whether it asks the model even if nothing has changed.")
    heartbeat_daily_messages: Annotated[int, Field(ge=0)] = _setting(3, "The most it may send in a day.")
    dev_ticks: bool = _setting(False, "Whether the companion may draft skills and persona changes.")

    # Speech
    whisper_model: str = _setting(
        "openai/whisper-small", "A faster-whisper size, a folder, or a Whisper checkpoint on the model hub."
    )
    whisper_language: str | None = _setting(None, "A language code such as `pl`; by default it is detected.")
    piper_voice: str = _setting("en_US-ljspeech-medium", "The Piper voice that reads aloud, or its file.")
    speech_base_url: Url | None = _setting(None, "An OpenAI-compatible speech endpoint, in place of Piper.")
    speech_api_key: SecretStr | None = _setting(None, "Its key, if it needs one.")
    speech_model: str | None = _setting(None, "Its model; by default the server chooses.")
    speech_voice: str = _setting("alloy", "Its voice, which may be one that you cloned there.")
    speech_instructions: str | None = _setting(None, "A description of the voice, for that endpoint.")

    # Search
    embedding_model: str = _setting(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "The sentence-transformers model for search by meaning, or `off` to search by words alone.",
    )
    archive_summaries: Annotated[int, Field(ge=0), BeforeValidator(_digits)] = _setting(
        0, "How many imported conversations the model summarises each night, the newest first."
    )
    keep_loaded_minutes: Annotated[float, Field(gt=0, le=525_600)] = _setting(
        5, "Idle minutes after which the search and speech models, and other large things, leave memory."
    )

    @model_validator(mode="before")
    @classmethod
    def _local_model_by_default(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"llm_model": "local"} | values if values.get("llm_gguf") else values

    def lock_path(self, name: str) -> Path:
        return self.dayward_home / "locks" / name

    @property
    def idle_seconds(self) -> float:
        return 60 * self.keep_loaded_minutes

    @property
    def base_home(self) -> Path:
        """The data folder that holds all personas. They may share a vault, so its locks are here."""
        is_persona = self.dayward_base_env_file and self.dayward_home.parent.name == "personas"
        return self.dayward_home.parent.parent if is_persona else self.dayward_home

    def redact(self, text: str) -> str:
        """The text with every configured secret masked."""
        for secret in _secrets_of(self):
            text = text.replace(secret, "[secret]")
        return text


@lru_cache(maxsize=8)
def _secrets_of(settings: Settings) -> list[str]:
    found = []
    for name, value in settings:
        if isinstance(value, SecretStr):
            secret = value.get_secret_value()
        else:
            secret = (urlsplit(value).password or "") if value and name.endswith("_url") else ""
        parts = [part for part in secret.split(",") if "://" in part] if name == "calendars" else [secret]
        # Local servers take keys such as "anything", and masking those would rewrite the diary.
        found += [
            each.strip() for each in parts if len(each) >= 8 and not re.fullmatch(r"[A-Za-z -]{,15}", each)
        ]
    return found


SETTING_NAMES = tuple(name.upper() for name in Settings.model_fields)
_PATH_NAMES = tuple(
    name.upper() for name, field in Settings.model_fields.items() if field.annotation in (Path, Path | None)
)


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    given = _tidy(environ, relative_to=Path.cwd())
    home = Path(given.get("DAYWARD_HOME") or platformdirs.user_data_path("dayward"))
    env_file = Path(given.get("DAYWARD_ENV_FILE") or home / ".env")
    written = _read_env_file(env_file)
    values = _tidy(written, relative_to=env_file.parent) | given
    if base_file := values.get("DAYWARD_BASE_ENV_FILE"):
        base = _tidy(_read_env_file(Path(base_file)), relative_to=Path(base_file).parent)
        if values.get("TELEGRAM_BOT_TOKEN", "") == base.get("TELEGRAM_BOT_TOKEN"):
            raise SettingsError(f"{env_file}: a persona needs a TELEGRAM_BOT_TOKEN of its own.")
        values = {name: base[name] for name in base.keys() - not_inherited(written)} | values
    return build_settings(values | {"DAYWARD_ENV_FILE": str(env_file)})


def not_inherited(own: Collection[str]) -> set[str]:
    """By a persona whose file has these names. A key stays with its server, and a folder with its vault."""
    key = ["LLM_API_KEY"] * ("LLM_BASE_URL" in own)
    unshared = (name.upper() for name, field in Settings.model_fields.items() if UNSHARED in field.metadata)
    return {*own, *unshared, *key, *["PRIVATE_FOLDERS"] * ("VAULT_PATH" not in own)}


def build_settings(values: Mapping[str, str]) -> Settings:
    try:
        return Settings.model_validate({name.lower(): value for name, value in values.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        advice = fault["msg"].removeprefix("Value error, ")
        raise SettingsError(f"{str(fault['loc'][0]).upper()} is wrong: {advice}.") from None


def _tidy(values: Mapping[str, str], relative_to: Path) -> dict[str, str]:
    """Our settings alone, without blank ones, and with absolute paths."""
    kept = {name: value for name in SETTING_NAMES if (value := values.get(name, "").strip())}
    for name in kept.keys() & _PATH_NAMES:
        kept[name] = str(relative_to / os.path.expanduser(kept[name]))  # noqa: PTH111 - never raises
    return kept


def env_lines(path: Path) -> list[tuple[int, str | None, str | None]]:
    """Number, name and value of each line but comments. What cannot be made out is None."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            bindings = list(parse_stream(file))
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    lines = []
    for key, value, (text, first_line), unparsed in bindings:
        line = first_line + text[: len(text) - len(text.lstrip())].count("\n")
        # `Journal #1,Therapy` would be read as `Journal`, and leave the others open.
        if re.search(rf"(?i)PRIVATE_FOLDERS\s*=\s*{re.escape(value or '')}\s+#\S", text) and key:
            raise SettingsError(f"{path}, line {line}: this # begins a comment. Put the folders in quotes.")
        if key or unparsed:
            lines.append((line, key, value))
    return lines


def _read_env_file(path: Path) -> dict[str, str]:
    values: dict[str, str] = {}
    for line, key, value in env_lines(path):
        if key is None or value is None or "\0" in value:
            raise SettingsError(f"{path}, line {line}: write NAME=value, with any quotes closed.")
        name = key.upper()
        # A misspelt PRIVATE_FOLDERS that was passed over would send private notes to a model.
        if name not in SETTING_NAMES and (near := difflib.get_close_matches(name, SETTING_NAMES, 1, 0.9)):
            raise SettingsError(f"{path}, line {line}: there is no {key}; did you mean {near[0]}?")
        if value.startswith(("“", "„", "‘")):
            raise SettingsError(f'{path}, line {line}: use straight quotes (") around the value of {name}.')
        if name in SETTING_NAMES and values.get(name, "") not in ("", value):
            raise SettingsError(f"{path}, line {line}: {name} is set a second time. Keep one line for it.")
        values[name] = value
    return values
