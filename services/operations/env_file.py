"""Reading and changing the saved settings. Nothing is written that the next start would refuse."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import set_key, unset_key

from config import SETTING_NAMES, Settings, SettingsError, env_lines, load_settings
from services.core import DaywardError

MAX_VALUE_CHARACTERS = 64_000
# A name has to fit into a button's 64 bytes.
_NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,49}")
_PLAIN_NAMES = frozenset(
    name.upper() for name, about in Settings.model_fields.items() if "SecretStr" not in str(about.annotation)
)


def is_secret(name: str, value: str) -> bool:
    """Unknown names count, and so does an address with a password or a query, or several pasted lines."""
    return name not in _PLAIN_NAMES or "\n" in value or (name.endswith("_URL") and bool({*"@?"} & {*value}))


def save_settings(settings: Settings, values: Mapping[str, str | None]) -> None:
    """Write them to the `.env` file, which only its owner may then read. None removes a setting."""
    path = settings.dayward_env_file.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.chmod(0o600)
    for name, value in values.items():
        spellings = {key for _, key, _ in env_lines(path) if key and key.upper() == name}
        for key in spellings or {name}:
            if value is not None:
                set_key(path, key, value)
            elif spellings:
                unset_key(path, key)


class SavedSettings:
    """The settings' files as they were when this process read them."""

    def __init__(self, settings: Settings) -> None:
        self._paths = [path for path in (settings.dayward_base_env_file, settings.dayward_env_file) if path]
        self._at_start = self._read()

    def changed(self) -> list[str]:
        """The names of those that a restart would change."""
        now = self._read()
        return [
            name
            for name in SETTING_NAMES
            if now.get(name, "") != self._at_start.get(name, "") and not os.environ.get(name, "").strip()
        ]

    def _read(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for path in self._paths:
            with suppress(SettingsError):
                values |= {key.upper(): (value or "").strip() for _, key, value in env_lines(path) if key}
        return values


def restart_advice(changed: list[str]) -> str:
    """Empty if no setting has changed."""
    advice = "The bot uses the earlier settings until it restarts: send it /restart."
    return f"Changed since the bot started: {', '.join(changed)}. {advice}" if changed else ""


@dataclass(frozen=True)
class SettingChange:
    name: str
    value: str | None = field(repr=False)
    """None removes the line."""


class EnvFile:
    def __init__(self, settings: Settings, check: Callable[[Settings], object]) -> None:
        """`check` raises DaywardError for settings that are each right, but do not work together."""
        self._settings, self._check = settings, check
        self.path = settings.dayward_env_file

    def lines(self) -> list[tuple[int, str, str]]:
        """Number, name and value of each readable line, even if the file as a whole is refused."""
        try:
            return [
                (n, key.upper(), value) for n, key, value in env_lines(self.path) if key and value is not None
            ]
        except SettingsError as error:
            raise DaywardError(str(error)) from None

    def saved(self, name: str) -> str:
        return {key: value for _, key, value in self.lines()}.get(name, "")

    def override(self, name: str) -> str:
        """The value in the process's environment, which wins over the file."""
        return os.environ.get(name, "").strip() if name in SETTING_NAMES else ""

    def name(self, typed: str) -> str:
        """What is refused is not repeated, as it may be a secret that was sent without its name."""
        name = typed.upper()
        if _NAME.fullmatch(name) and (name == typed or name in SETTING_NAMES or self.saved(name)):
            return name
        raise DaywardError("Start with the setting's name, in capitals, such as BRIEFING_TIME.")

    def fault(self) -> str | None:
        """Why the bot would not start with what is saved now."""
        return self._fault(self.path, os.environ)

    def validate(self, change: SettingChange) -> None:
        """Try the change on a copy of the file."""
        name, value = change.name, change.value
        if not self.saved(name) and value is None:
            raise DaywardError(f"{name} is not set in {self.path}.")
        if refusal := _refusal(change):
            raise DaywardError(f"Nothing is changed. {refusal}")
        # A value that is overridden today must still be right on the day that it counts.
        environ = {key: given for key, given in os.environ.items() if key != name or value is None}
        with tempfile.TemporaryDirectory(dir=self._settings.dayward_home) as folder:
            copy = Path(folder, ".env")
            with suppress(FileNotFoundError):
                shutil.copyfile(self.path, copy)
            save_settings(self._settings.model_copy(update={"dayward_env_file": copy}), {name: value})
            fault = self._fault(copy, environ)
        # A file with several faults can be mended only one at a time.
        about_it = re.compile(rf"\b{name}\b", re.IGNORECASE).search
        if fault and (about_it(fault) or not about_it(self.fault() or "")):
            raise DaywardError(f"Nothing is changed. {fault.replace(str(copy), str(self.path))}")

    def write(self, change: SettingChange) -> None:
        self.validate(change)
        save_settings(self._settings, {change.name: change.value})

    def secrets(self) -> list[str]:
        """The secret values now in the file or the environment, those under unknown names included."""
        values = [(name, value) for _, name, value in self.lines()]
        values += [(name, self.override(name)) for name in SETTING_NAMES]
        return [value for name, value in values if value and is_secret(name, value)]

    def _fault(self, path: Path, environ: Mapping[str, str]) -> str | None:
        try:
            settings = load_settings({**environ, "DAYWARD_ENV_FILE": str(path)})
            self._check(settings)
        except SettingsError as error:
            # The address parser quotes the part that it cannot read, which may be a password.
            return re.sub(r"(_URL is wrong:).*'.*", r"\1 that address cannot be read.", str(error))
        except DaywardError as error:
            return str(error)
        for name in ("telegram_bot_token", "my_telegram_user_id"):
            if getattr(self._settings, name) and not getattr(settings, name):
                return f"I cannot run without {name.upper()}."
        return None


def _refusal(change: SettingChange) -> str | None:
    name, value = change.name, change.value
    if value is None:
        return None
    if name == "DAYWARD_ENV_FILE":
        return f"{name} is read only from the environment."
    if not value:
        return f"The value is empty. /unset_env {name} removes the setting."
    if len(value) > MAX_VALUE_CHARACTERS or "\0" in value:
        return f"A value is plain text of at most {MAX_VALUE_CHARACTERS:,} characters."
    if "\n" in value and name in SETTING_NAMES:
        return f"{name} takes one line. Send one setting at a time, with commas between the items of a list."
    if name == "VAULT_PATH" and not (value.startswith(("/", "~/")) and Path(value).expanduser().is_dir()):
        return f"{name} must be the full path of a folder that exists."
    return None
