"""The persona file: who the assistant is, and which skills it has. It is read again for every message."""

import re
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from services.core import Database, DaywardError
from services.core.outages import Outages
from services.core.outbox import Urgency
from services.core.yaml_file import WrongValue, parse_yaml, read_text

MAX_CHARACTERS = 20_000
FILE_NAMES = ("persona.yaml", "persona.yml", "persona.json")
_PLACEHOLDER = re.compile(r"\{(name|user_name)\}")
# Chinese and Japanese put no space beside an action, so only ASCII counts as the inside of a word.
_CODE_OR_ACTION = re.compile(
    r"""(`+)(?s:.*?)\1
      | (?<![*\w\\/]) \*
        (?P<action> [^\s*] (?: [^*`\n] | \n(?!\n) | \*\*[^*\n]+\*\* )* ) (?<!\s) \* (?![*\w])""",
    re.ASCII | re.VERBOSE,
)
_SWITCHES = {
    **dict.fromkeys(["on", "yes", "y", "true", "t", "1", "enabled", "enable"], True),
    **dict.fromkeys(["off", "no", "n", "false", "f", "0", "disabled", "disable", "none"], False),
}


def _switch(name: str, written: object) -> bool | None:
    """Pulse writes `NAME: {enabled: true}`, beside options that do not apply here."""
    if isinstance(written, dict):
        # A misspelt `enabled` must not pass for such an option, and leave the skill on.
        for key in written.keys() - {"enabled"}:
            if get_close_matches(key.lower(), ["enabled", "disabled"], cutoff=0.8):
                raise WrongValue("write `enabled: true` or `enabled: false`", name, key)
        if (written := written.get("enabled")) is None:
            return None
    if (switch := _SWITCHES.get(str(written).strip().lower())) is None:
        raise WrongValue("write on or off", name)
    return switch


class Persona(BaseModel):
    """The fields' aliases are the names that Pulse's persona files use."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True)

    name: str = Field(default="Dayward", min_length=1)
    user_name: str = ""
    prompt: str = Field(default="", validation_alias=AliasChoices("prompt", "system_prompt"))
    traits: list[str] = []
    relationship: str = Field(
        default="", validation_alias=AliasChoices("relationship", "relationship_context")
    )
    voice_notes: str = ""
    skills: dict[str, bool] = {}
    """A skill's name to on or off. One that is not named keeps its default."""
    model: str = ""
    """Pulse's files have it. It is not used, as LLM_MODEL chooses the model."""

    @field_validator("prompt", "relationship", "voice_notes", mode="before")
    @classmethod
    def _joined(cls, text: object) -> object:
        """JSON has no blocks of text, so Pulse's files list the lines."""
        if isinstance(text, list) and all(isinstance(line, str) for line in text):
            return "\n".join(text)
        return text

    @field_validator("skills", mode="before")
    @classmethod
    def _switches(cls, skills: object) -> object:
        if not isinstance(skills, dict):
            return skills
        given = {name: _switch(name, written) for name, written in skills.items()}
        return {name: switch for name, switch in given.items() if switch is not None}

    @field_validator("traits", mode="before")
    @classmethod
    def _listed(cls, traits: object) -> object:
        return traits.split(",") if isinstance(traits, str) else traits

    def with_actions_kept(self, markdown: str) -> str:
        """A character's *smiles softly* is an action, so its asterisks stay. Bold and code are untouched."""
        if not (self.prompt or self.traits or self.relationship or self.voice_notes):
            return markdown
        return _CODE_OR_ACTION.sub(
            lambda it: f"&#42;{it['action']}&#42;" if it["action"] else it[0], markdown
        )

    @property
    def introduction(self) -> str:
        """What a prompt opens with."""
        parts = {
            "": self.prompt,
            "Traits: ": ", ".join(filter(None, self.traits)),
            "Relationship: ": self.relationship,
            "Voice: ": self.voice_notes or "warm, plain and brief.",
        }
        text = "\n".join(title + part for title, part in parts.items() if part)
        values = {"name": self.name, "user_name": self.user_name or "the owner"}
        filled = _PLACEHOLDER.sub(lambda found: values[found[1]], text)
        owner = f"{self.user_name or 'one person'}, the owner"
        return f"You are {self.name}, the personal assistant of {owner}.\n{filled}"


class Personas:
    def __init__(self, folder: Path, db: Database, outages: Outages) -> None:
        self._folder, self._db, self._outages = folder, db, outages
        self._known: tuple[str, Persona] | None = None

    @property
    def path(self) -> Path:
        """The file, which need not exist."""
        return next(iter(self._files()), self._folder / FILE_NAMES[0])

    def current(self) -> Persona:
        """While the file is broken, the last good one stays, and the owner is told once."""
        try:
            text = self._read()
            if not self._known or self._known[0] != text:
                self._known = text, self.parse(text)
                if text != self._db.get_state("persona", ""):
                    self._db.set_state("persona", text)
                self._outages.clear("persona")
            return self._known[1]
        except DaywardError as fault:
            self._known = None
            self._outages.report(
                "persona", f"{fault} Until then I stay as I was.", timedelta(0), Urgency.ALWAYS
            )
            return self.parse(self._db.get_state("persona", ""))

    def check(self) -> str:
        return f"{self.parse(self._read()).name}; the file for it is {self.path}"

    def parse(self, text: str) -> Persona:
        """YAML or JSON. Raises DaywardError."""
        if len(text) > MAX_CHARACTERS:
            raise DaywardError(f"Shorten {self.path.name} to {MAX_CHARACTERS:,} characters.")
        return parse_yaml(text, self.path.name, Persona) if text else Persona()

    def _files(self) -> list[Path]:
        return sorted(path for path in self._folder.iterdir() if path.name.lower() in FILE_NAMES)

    def _read(self) -> str:
        if not (files := self._files()):
            return ""
        if len(files) > 1:
            raise DaywardError(f"There is both a {files[0].name} and a {files[1].name}. Keep one.")
        return read_text(files[0], files[0].name)
