"""Reading the saved settings."""

from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from config import SETTING_NAMES, Settings
from services.core import DaywardError, literal
from services.core.outbox import Button, File, Message
from services.operations.env_file import EnvFile, is_secret
from services.operations.secrets import Reveals

MAX_SHOWN_CHARACTERS = 1_500


def _file(name: str, value: str) -> File:
    return File(f"{name}.txt", value.encode())


@dataclass
class SettingsCommands:
    env_file: EnvFile
    reveals: Reveals

    def list_env(self, _: Invocation) -> str:
        lines, saved = [], self.env_file.lines()
        for number, name, value in saved:
            shown = "(blank)" if not value else "••••••" if is_secret(name, value) else value[:80]
            remark = " (overridden by the environment)" if self.env_file.override(name) else ""
            remark += "" if name in SETTING_NAMES else " (not a setting of mine)"
            lines.append(literal(f"Line {number}: {name} = {shown}{remark}"))
        parts = [f"**{literal(str(self.env_file.path))}**", "\n".join(lines) or "Nothing is saved there."]
        if given := [name for name in SETTING_NAMES if self.env_file.override(name)]:
            parts.append(f"Set by the environment: {', '.join(given)}.")
        if fault := self.env_file.fault():
            parts.append(f"⚠️ I would not start with these. {literal(fault)}")
        return "\n\n".join(parts)

    def read_env(self, call: Invocation) -> Message:
        return self._read(self.env_file.name(call.text), as_file=False)

    def read_env_file(self, call: Invocation) -> Message:
        return self._read(self.env_file.name(call.text), as_file=True)

    def reveal(self, call: Invocation) -> None:
        form, _, name = call.text.partition(":")
        if call.channel.outbox.channel != "telegram":
            raise DaywardError(f"At this machine, read it in {self.env_file.path}.")
        if not (value := self._value(name)):
            raise DaywardError(f"{name} is no longer set.")
        self.reveals.put_nowait(_file(name, value) if form == "file" else (name, value))

    def _read(self, name: str, as_file: bool) -> Message:
        value = self._value(name)
        if not value:
            about = Settings.model_fields.get(name.lower())
            meaning = f" {about.description}" if about else ""
            if about and not about.default_factory and about.default not in (None, ""):
                meaning += f" The default is {about.default}."
            return Message(f"{literal(name)} is not set.{meaning}")
        source = (
            "\n\nIt comes from my environment, which overrides the file."
            if self.env_file.override(name)
            else ""
        )
        as_file = as_file or len(value) > MAX_SHOWN_CHARACTERS
        if is_secret(name, value):
            button = Button("Reveal", "reveal", f"{'file' if as_file else 'text'}:{name}")
            warning = "Revealing it sends it through Telegram, and I delete it a minute later."
            return Message(f"{literal(name)} = ••••••{source}\n\n{warning}", ((button,),))
        if as_file:
            return Message(source.strip(), file=_file(name, value))
        return Message(literal(f"{name} = {value}") + source)

    def _value(self, name: str) -> str:
        return self.env_file.override(name) or self.env_file.saved(name)

    def commands(self) -> list[Command | Tap]:
        return [
            Command("list_env", "List the saved settings", self.list_env),
            Command("read_env", "Show a setting: NAME", self.read_env, takes_text=True),
            Command("read_env_file", "Send a setting as a file: NAME", self.read_env_file, takes_text=True),
            Tap("reveal", self.reveal, once=True),
        ]
