"""The persona file: who the assistant is, and which skills it has. It is read again for every message."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from services.database import Database
from services.errors import DaywardError
from services.outages import Outages
from services.outbox import Urgency

LONGEST = 20_000
FILE_NAMES = ("persona.yaml", "persona.yml", "persona.json")
PULSE_NAMES = {"system_prompt": "prompt", "relationship_context": "relationship"}
_PLACEHOLDER = re.compile(r"\{(name|user_name)\}")


@dataclass(frozen=True)
class Persona:
    name: str = "Dayward"
    user_name: str = ""
    prompt: str = ""
    traits: tuple[str, ...] = ()
    relationship: str = ""
    voice_notes: str = ""
    skills: dict[str, bool] = field(default_factory=dict)
    """A skill's name to on or off. One that is not named keeps its default."""

    @property
    def introduction(self) -> str:
        """What a prompt opens with."""
        owner = f"{self.user_name}, the owner" if self.user_name else "one person, the owner"
        parts = {
            "": self.prompt,
            "Traits: ": ", ".join(self.traits),
            "Relationship: ": self.relationship,
            "Voice: ": self.voice_notes or "warm, plain and brief.",
        }
        text = "\n".join(f"{title}{part.strip()}" for title, part in parts.items() if part)
        values = {"name": self.name, "user_name": self.user_name or "the owner"}
        filled = _PLACEHOLDER.sub(lambda found: values[found[1]], text)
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
            cause = f"{self.path}: {fault} Until then I stay as I was."
            self._outages.report("persona", cause, timedelta(0), Urgency.ALWAYS)
            return self.parse(self._db.get_state("persona", ""))

    def check(self) -> str:
        try:
            return f"{self.parse(self._read()).name}; the file for it is {self.path}"
        except DaywardError as fault:
            raise DaywardError(f"{self.path}: {fault}") from None

    @staticmethod
    def parse(text: str) -> Persona:
        """YAML or JSON. Raises DaywardError."""
        if len(text) > LONGEST:
            raise DaywardError(f"Shorten the persona to {LONGEST:,} characters.")
        if not (text := text.removeprefix("\ufeff")).strip():
            return Persona()
        if not isinstance(loaded := _load(text) or {}, dict):
            raise DaywardError("Write the persona as lines such as name: Nova.")
        given = _unique((_field_name(key), value) for key, value in loaded.items())
        if isinstance(traits := given.get("traits"), str):
            given["traits"] = [trait.strip() for trait in traits.split(",") if trait.strip()]
        try:
            return TypeAdapter(Persona).validate_python({key: value for key, value in given.items() if value})
        except ValidationError as error:
            fault = error.errors()[0]
            advice = {"skills": "lines such as garden: on", "traits": "a list of words"}
            wanted = advice.get(str(fault["loc"][0]), "text, in quotes if it starts with { or [")
            raise DaywardError(f"Write {fault['loc'][0]} as {wanted}.") from None

    def _files(self) -> list[Path]:
        return [path for name in FILE_NAMES if (path := self._folder / name).exists()]

    def _read(self) -> str:
        if len(files := self._files()) > 1:
            raise DaywardError(f"There is also a {files[1].name}. Keep one of them.")
        if not files:
            return ""
        try:
            with files[0].open(encoding="utf-8-sig") as file:
                return file.read(LONGEST + 1)
        except UnicodeDecodeError:
            raise DaywardError("Save the file as UTF-8.") from None
        except OSError as error:
            raise DaywardError(f"The file cannot be read ({error.strerror}).") from None


def _load(text: str) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        """Every value stays text, so that the name No is not false."""

        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
            return _unique(self.construct_pairs(node, deep))  # type: ignore[no-untyped-call]

    try:
        if text.lstrip().startswith("{"):
            return json.loads(text, object_pairs_hook=_unique)
        return yaml.load(text, Loader)
    except json.JSONDecodeError as error:
        raise DaywardError(f"Mend the JSON in line {error.lineno}: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Indent with spaces, and quote text that holds a colon or starts with a brace."
        raise DaywardError(f"Mend the YAML in line {line}: {error.problem}. {advice}") from None
    except (yaml.YAMLError, RecursionError):
        raise DaywardError("Save the persona as plain YAML or JSON.") from None


def _unique(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    found = {}
    for key, value in pairs:
        if not isinstance(key, str):
            raise DaywardError("Put quotes around text that starts with a brace.")
        if key in found:
            raise DaywardError(f"{key} is given twice. Keep one.")
        found[key] = value
    return found


def _field_name(key: str) -> str:
    name, known = re.sub(r"[\s-]+", "_", key.strip().lower()), list(Persona.__dataclass_fields__)
    if (name := PULSE_NAMES.get(name, name)) not in known:
        meant = ", ".join(get_close_matches(name, known, 1) or known)
        raise DaywardError(f"A persona has no {key[:40]}. Write {meant}.")
    return name
