"""Changing the saved settings."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from bot.command import Command, Invocation, Reply, Tap
from config import SETTING_NAMES
from services.core import DaywardError, literal
from services.core.outbox import Button, Message
from services.operations.env_file import EnvFile, SettingChange, is_secret
from services.operations.secrets import WaitingChanges

RISKS = {
    "MY_TELEGRAM_USER_ID": "That account becomes my owner, with all your notes. Any other is locked out.",
    "TELEGRAM_BOT_TOKEN": "I will answer as that bot. A wrong token can be mended only at the machine.",
    "TELEGRAM_API_URL": "My token and all our messages go to that server, which can then speak as you.",
    "DAYWARD_HOME": "I will use that folder's data, and leave today's behind.",
}
ADDRESS_RISK = "That server gets the key or password that goes with it, and whatever I send there."
# A phone turns straight quotes into curly ones.
QUOTED = re.compile(r"""["“„](.*)["”“]|['‘](.*)['’]""", re.DOTALL)


def _split(text: str) -> tuple[str, str]:
    """Both NAME VALUE and NAME=VALUE."""
    name, value = [*re.split(r"\s*=\s*|\s+", text, maxsplit=1), ""][:2]
    quoted = QUOTED.fullmatch(value)
    return name, (quoted[1] or quoted[2] or "") if quoted else value


def holds_secret(text: str) -> bool:
    name, value = _split(text)
    if value:
        return is_secret(name.upper(), value)
    # A lone word that is no setting's name may be a value.
    return name.upper() not in SETTING_NAMES and not re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)+", name)


def _shown(name: str, value: str) -> str:
    if not is_secret(name, value):
        return literal(value)
    if name in SETTING_NAMES and name.endswith("_URL"):
        return f"a private address at {literal(urlsplit(value).hostname or '')}"
    return f"a secret of {len(value):,} characters"


@dataclass
class SettingChangeCommands:
    env_file: EnvFile
    waiting_changes: WaitingChanges

    async def set_env(self, call: Invocation) -> Reply:
        typed, value = _split(call.text)
        name = self.env_file.name(typed)
        if not value:
            # Even a plain setting may be answered with a secret, such as an address with a password.
            value = await call.ask(
                f"Send the value of {literal(name)}. I will delete your message.", secret=True
            )
        return self._propose(SettingChange(name, value))

    async def set_env_file(self, call: Invocation) -> Reply:
        typed, value = _split(call.text)
        name = self.env_file.name(typed)
        if value:
            raise DaywardError(f"Send /set_env_file {name} alone, and then the file.")
        question = f"Send a text file that holds the value of {literal(name)}. I will delete your message."
        return self._propose(SettingChange(name, await call.ask(question, file=True)))

    def unset_env(self, call: Invocation) -> Reply:
        return self._propose(SettingChange(self.env_file.name(call.text), None))

    def approve(self, call: Invocation) -> str:
        return self._write(self.waiting_changes.take(call.text))

    def reject(self, call: Invocation) -> str:
        return f"{literal(self.waiting_changes.take(call.text).name)} stays as it is."

    def _propose(self, change: SettingChange) -> Reply:
        name = change.name
        risk = RISKS.get(name, ADDRESS_RISK if name in SETTING_NAMES and name.endswith("_URL") else None)
        if not risk:
            return self._write(change)
        self.env_file.validate(change)
        ticket = self.waiting_changes.hold(change)
        buttons = (Button("Approve", "approve_setting", ticket), Button("Reject", "reject_setting", ticket))
        if change.value is None:
            return Message(f"Remove {name}, so that its default applies?", (buttons,))
        return Message(f"Set {name} to {_shown(name, change.value)}?\n\n{risk}", (buttons,))

    def _write(self, change: SettingChange) -> str:
        self.env_file.write(change)
        name = change.name
        done = "is removed" if change.value is None else f"is set to {_shown(name, change.value)}"
        if fault := self.env_file.fault():
            sequel = f"⚠️ I would still not start. {literal(fault)}"
        elif self.env_file.override(name):
            sequel = (
                "⚠️ My environment sets it too, and overrides the file. This counts once you remove it there."
            )
        elif name in SETTING_NAMES:
            sequel = "/restart puts it to use."
        else:
            sequel = "It is not a setting of mine."
        return f"✅ {literal(name)} {done}.\n\n{sequel}"

    def commands(self) -> list[Command | Tap]:
        return [
            Command(
                "set_env",
                "Change a setting: NAME VALUE",
                self.set_env,
                holds_secret=holds_secret,
                takes_text=True,
                asks=True,
            ),
            Command(
                "set_env_file",
                "Set a setting from a file: NAME",
                self.set_env_file,
                holds_secret=holds_secret,
                takes_file=True,
                takes_text=True,
                asks=True,
            ),
            Command(
                "unset_env",
                "Remove a setting: NAME",
                self.unset_env,
                holds_secret=holds_secret,
                takes_text=True,
            ),
            Tap("approve_setting", self.approve, once=True),
            Tap("reject_setting", self.reject, once=True),
        ]
