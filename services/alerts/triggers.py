"""Trigger files: a few `name: value` lines between two `---` lines, and then a prompt.

The lines are not read as YAML, in which a cron line that starts with `*` is an error.
"""

import difflib
import hashlib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cronsim import CronSim, CronSimError

from services.core import DaywardError

LONGEST_BYTES = 20_000
SUFFIXES = (".md", ".txt", ".rtf")
"""TextEdit saves the last unless told not to, and its owner should hear why that does not work."""
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Trigger:
    name: str
    """Its job's too."""
    title: str
    cron: str = ""
    prompt: str = ""
    enabled: bool = True
    looks_at: tuple[str, ...] = ("health", "notes")
    """Context sources. The model is asked only when one of them has something new."""
    also_reads: tuple[str, ...] = ()
    days_back: int = 2
    days_ahead: int = 0


class TriggerFiles:
    """The shipped files, and the owner's, whose lines and prompt replace those of a file of the same name."""

    def __init__(self, shipped: Path, own: Path, sources: Collection[str]) -> None:
        self._shipped, self.folder = shipped, own
        self._readers: dict[str, Callable[[str], object]] = {
            "title": lambda value: value[:60],
            "cron": _cron,
            "enabled": _switch,
            "looks_at": lambda value: _sources(value, sources, needed=True),
            "also_reads": lambda value: _sources(value, sources, needed=False),
            "days_back": _days,
            "days_ahead": _days,
        }

    def read(self) -> tuple[dict[str, Trigger], list[str]]:
        """The triggers by name, and a line for each broken file."""
        triggers: dict[str, Trigger] = {}
        faults = []
        for path in (
            path for folder in (self._shipped, self.folder) for path in sorted(folder.glob("[!.~]*"))
        ):
            if path.suffix.lower() not in SUFFIXES:
                continue
            stem = path.name.partition(".")[0]
            name = _job_name(stem)
            # Taken out first: a broken file may have been meant to switch the shipped one off.
            base = triggers.pop(name, Trigger(name, re.sub("[_-]", " ", stem).capitalize()))
            try:
                triggers[name] = self._parse(_text_of(path), base)
            except DaywardError as fault:
                faults.append(f"{path}, {fault}")
        return triggers, faults

    def check(self) -> str:
        triggers, faults = self.read()
        if faults:
            raise DaywardError(" ".join(faults))
        return f"{sum(trigger.enabled for trigger in triggers.values())} on; your own go in {self.folder}"

    def _parse(self, text: str, base: Trigger) -> Trigger:
        lines = text.splitlines()
        rules = [number for number, line in enumerate(lines, 1) if re.fullmatch(r"\s*(-{3,}|—-?)\s*", line)]
        if len(rules) < 2 or "".join(lines[: rules[0] - 1]).strip():
            raise DaywardError(
                "line 1: start the file, in plain text, with settings between two lines of ---."
            )
        given: dict[str, Any] = {}
        for number in range(rules[0] + 1, rules[1]):
            if line := re.sub(r"(^|\s)#(\s.*|$)|^\s*#.*", "", lines[number - 1]).strip():
                try:
                    key, value = self._setting(line)
                    if key in given:
                        raise ValueError(f"{key} is given twice; keep one")
                except ValueError as advice:
                    raise DaywardError(f"line {number}: {advice}.") from None
                given[key] = value
        trigger = replace(base, prompt="\n".join(lines[rules[1] :]).strip() or base.prompt, **given)
        if not trigger.cron:
            raise DaywardError(f"line {rules[1]}: above this line, add one such as cron: 30 8 * * *")
        if not trigger.prompt:
            raise DaywardError(f"line {rules[1]}: below this line, write what to look for.")
        return trigger

    def _setting(self, line: str) -> tuple[str, object]:
        written, _, value = (part.strip() for part in line.partition(":"))
        key = re.sub(r"[\s-]+", "_", written.lower())
        if key not in self._readers:
            raise ValueError(f"write name: value on one line, with a name out of {', '.join(self._readers)}")
        if not value:
            raise ValueError(f"write the value of {key} on the same line")
        return key, self._readers[key](re.sub(r"""^["'“„‘](.+)["'”“’]$""", r"\1", value))


def _job_name(stem: str) -> str:
    """Short enough for a Telegram button's data, in any alphabet."""
    slug = re.sub(r"[\s_-]+", "_", stem.strip().lower())
    plain = re.fullmatch(r"\w{1,32}", slug, re.ASCII)
    return f"trigger_{slug if plain else hashlib.sha256(slug.encode()).hexdigest()[:12]}"


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > LONGEST_BYTES:
            raise DaywardError(f"line 1: shorten the file to {LONGEST_BYTES:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DaywardError(
            f"line {error.object[: error.start].count(10) + 1}: save the file as UTF-8."
        ) from None
    except OSError as error:
        raise DaywardError(f"line 1: the file cannot be read ({error.strerror}).") from None


def _cron(value: str) -> str:
    fields = value.split()
    try:
        if len(fields) == 5 and next(CronSim(" ".join(fields), datetime(2000, 1, 1, tzinfo=UTC)), None):
            return " ".join(fields)
    except CronSimError:
        pass
    raise ValueError("write cron as minute, hour, day, month and weekday, such as 30 8 * * 1-5")


def _switch(value: str) -> bool:
    if value.lower() not in _SWITCH:
        raise ValueError("write true or false")
    return _SWITCH[value.lower()]


def _days(value: str) -> int:
    if not value.isdecimal() or int(value) > 90:
        raise ValueError("write a whole number of days from 0 to 90")
    return int(value)


def _sources(value: str, known: Collection[str], *, needed: bool) -> tuple[str, ...]:
    """A source that is not set up is passed over, unless its name looks like a slip or it is the only one."""
    names = re.findall(r"\w+", value.lower())
    kept = tuple(name for name in names if name in known)
    slips = [name for name in names if name not in known and difflib.get_close_matches(name, known, 1, 0.75)]
    if slips or (needed and not kept):
        raise ValueError(f"there is no source {', '.join(slips or names)}; choose from {', '.join(known)}")
    return kept
