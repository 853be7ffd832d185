"""The persona file: who the assistant is, and which skills it has. It is read again for every message."""

import re
from datetime import timedelta
from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from services.core import Database, DaywardError
from services.core.outages import Outages
from services.core.outbox import Urgency
from services.core.yaml_file import parse_yaml

MAX_CHARACTERS = 20_000
FILE_NAMES = ("persona.yaml", "persona.yml", "persona.json")
_PLACEHOLDER = re.compile(r"\{(name|user_name)\}")
_CODE_OR_ACTION = re.compile(r"(`+)(?s:.*?)\1|(?<![*\w\\/])\*(?P<action>[^\s*][^*`\n]*)(?<!\s)\*(?![*\w])")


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

    @field_validator("skills", mode="before")
    @classmethod
    def _switches(cls, skills: object) -> object:
        """Pulse writes `NAME: {enabled: true}`, beside options that do not apply here."""
        if not isinstance(skills, dict):
            return skills
        given = {name: it.get("enabled") if isinstance(it, dict) else it for name, it in skills.items()}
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
        try:
            with files[0].open(encoding="utf-8-sig") as file:
                return file.read(MAX_CHARACTERS + 1)
        except UnicodeDecodeError:
            raise DaywardError(f"Save {files[0].name} as UTF-8.") from None
        except OSError as error:
            raise DaywardError(f"{files[0].name} cannot be read: {error.strerror}.") from None
