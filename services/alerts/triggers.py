"""Trigger files: YAML settings between two `---` lines, and then a prompt."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from services.core import DaywardError, short_hash
from services.core.yaml_file import parse_yaml, read_text

MAX_FILE_BYTES = 20_000
SUFFIXES = (".md", ".txt", ".rtf")
"""TextEdit saves .rtf by default. It is listed so that the owner hears why it does not work."""


class _FrontMatter(BaseModel, frozen=True, extra="forbid", defer_build=True):
    title: str = ""
    cron: str = ""
    enabled: bool = True
    looks_at: tuple[str, ...] = ("health", "notes")
    """Context sources. The model is asked only when one of them has something new."""
    also_reads: tuple[str, ...] = ()
    days_back: int = Field(default=2, ge=0, le=90)
    days_ahead: int = Field(default=0, ge=0, le=90)

    @field_validator("title")
    @staticmethod
    def _short(title: str) -> str:
        return title[:60]

    @field_validator("cron")
    @staticmethod
    def _five_fields(cron: str) -> str:
        cron = " ".join(cron.split())
        with suppress(CronSimError):
            if cron.count(" ") == 4 and next(CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)), None):
                return cron
        raise ValueError("write cron as minute, hour, day, month and weekday, such as 30 8 * * 1-5")

    @field_validator("looks_at", "also_reads", mode="before")
    @staticmethod
    def _sources(value: object, info: ValidationInfo) -> list[str]:
        """One that is not set up is passed over, unless its name looks like a slip or it is the only one."""
        names, known = re.findall(r"\w+", str(value).lower()), info.context or ()
        kept = [name for name in names if name in known]
        slips = [name for name in names if name not in known and get_close_matches(name, known, 1, 0.75)]
        if slips or (info.field_name == "looks_at" and not kept):
            raise ValueError(
                f"there is no source {', '.join(slips or names)}; choose from {', '.join(known)}"
            )
        return kept


class AlertTrigger(_FrontMatter, frozen=True):
    name: str
    """Also the name of its job."""
    prompt: str = ""


SHIPPED = Path(__file__).with_name("shipped")


class TriggerFiles:
    """The shipped files, and the owner's, whose lines and prompt replace those of a file of the same name."""

    def __init__(self, own: Path, sources: Callable[[], Collection[str]]) -> None:
        self.folder, self._known_sources = own, sources

    def read(self) -> tuple[dict[str, AlertTrigger], list[str]]:
        """The triggers by name, and a line for each broken file."""
        triggers: dict[str, AlertTrigger] = {}
        faults = []
        for path in (path for folder in (SHIPPED, self.folder) for path in sorted(folder.glob("[!.~]*"))):
            if path.suffix.lower() not in SUFFIXES:
                continue
            stem = path.name.partition(".")[0]
            name = _job_name(stem)
            # Taken out first: a broken file may have been meant to switch the shipped one off.
            base = triggers.pop(name, AlertTrigger(name=name, title=re.sub("[_-]", " ", stem).capitalize()))
            try:
                triggers[name] = self._parse(path, base)
            except DaywardError as fault:
                faults.append(str(fault))
        return triggers, faults

    def check(self) -> str:
        triggers, faults = self.read()
        if faults:
            raise DaywardError(" ".join(faults))
        return f"{sum(trigger.enabled for trigger in triggers.values())} on; your own go in {self.folder}"

    def _parse(self, path: Path, base: AlertTrigger) -> AlertTrigger:
        def fault(line: int, advice: str) -> DaywardError:
            return DaywardError(f"{path}, line {line}: {advice}")

        lines = read_text(path, str(path), MAX_FILE_BYTES).splitlines()
        rules = [number for number, line in enumerate(lines, 1) if re.fullmatch(r"\s*(-{3,}|—-?)\s*", line)]
        if len(rules) < 2 or "".join(lines[: rules[0] - 1]).strip():
            raise fault(1, "start the file, in plain text, with settings between two lines of ---.")
        front = "\n" * rules[0] + "\n".join(map(_as_yaml, lines[rules[0] : rules[1] - 1]))
        given = parse_yaml(front, str(path), _FrontMatter, self._known_sources()).model_dump(
            exclude_unset=True
        )
        prompt = "\n".join(lines[rules[1] :]).strip() or base.prompt
        trigger = base.model_copy(update=given | {"prompt": prompt})
        if not trigger.cron:
            raise fault(rules[1], "above this line, add one such as cron: 30 8 * * *")
        if not trigger.prompt:
            raise fault(rules[1], "below this line, write what to look for.")
        return trigger


def _as_yaml(line: str) -> str:
    """The value in quotes, as YAML refuses a bare `*/5 * * * *` or a title with a colon."""
    name, colon, value = (part.strip() for part in re.sub(r"\s#(\s.*|$)|^\s*#.*", "", line).partition(":"))
    if not colon:
        return name
    value = re.sub(r"""^["'“„‘](.+)["'”“’]$""", r"\1", value)
    return f"{re.sub(r'[\s-]+', '_', name.lower())}: {value and json.dumps(value)}"


def _job_name(stem: str) -> str:
    """Short enough for a Telegram button's data, in any alphabet."""
    slug = re.sub(r"[\s_-]+", "_", stem.strip().lower())
    plain = re.fullmatch(r"\w{1,32}", slug, re.ASCII)
    return f"trigger_{slug if plain else short_hash(slug, 12)}"
