"""Where the vault keeps its daily notes and how a new one begins, from Obsidian's own settings."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import Any

from services.core import DaywardError, Unavailable
from services.vault.files import Evicted, Vault
from services.vault.moment import ENGLISH, Names, format_moment, shift
from services.vault.names import folded, nfc
from services.vault.splice import line_ending
from services.vault.templater import run_templater

_CORE = ".obsidian/daily-notes.json"
_PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
_APP = ".obsidian/app.json"
TEMPLATER = "templater-obsidian"
MEMORY_FILE = "persistent_memory.md"
MNEMOSYNE_FOLDER = "01 management/10 process/0 daily"
_ISO_DAY = "YYYY-MM-DD"
_VARIABLE = re.compile(
    r"{{\s*(title|date|time|yesterday|tomorrow)\s*(?:([+-]\d{1,3})([yqmwdhs]))?\s*(?::(.+?))?}}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DailyNoteLayout:
    folder: str = ""
    format: str = _ISO_DAY
    template: str = ""
    date_format: str = _ISO_DAY
    time_format: str = "HH:mm"
    former_folder: str | None = None
    """Where the notes went before the setting that is now in charge."""
    names: Names = ENGLISH

    def path(self, day: date) -> str:
        if self.format == _ISO_DAY:  # The usual one, in a tenth of the time.
            name = day.isoformat()
        else:
            name = format_moment(datetime.combine(day, time.min, UTC), self.format, self.names)
        return "/".join(filter(None, f"{self.folder}/{name.removesuffix('.md')}.md".split("/")))

    def day_of(self, path: str) -> date | None:
        """The day whose note has this path, whatever its letter case."""
        depth, folder = self._shape
        if path.count("/") != depth or not (wanted := folded(path)).startswith(folder):
            return None
        return next((day for year in self._years_in(path) if (day := _days(self, year).get(wanted))), None)

    @cached_property
    def _shape(self) -> tuple[int, str]:
        """What all days' paths share. It spares a note such as Inbox/1999.md the list of that year's."""
        return os.path.normpath(self.path(date(2001, 9, 26))).count("/"), folded(self.folder.strip("."))

    def has_folder(self, path: str) -> bool:
        """Whether some day's note lies under this path."""
        inside = f"{folded(path)}/"
        return any(
            note.startswith(inside) for year in {2001, *self._years_in(path)} for note in _days(self, year)
        )

    def _years_in(self, path: str) -> list[int]:
        if re.search("YYYY|gggg|GGGG", self.format):
            return sorted({int(year) for year in re.findall(r"(?=((?:19|2[01])[0-9]{2}))", path)})
        return sorted({2000 + int(year) for year in re.findall(r"(?=([0-9]{2}))", path)})

    def possible(self, days: Sequence[date], names: Iterable[str]) -> Sequence[date]:
        """The days that can have a note, if the folder holds these names. Spares a search of empty years."""
        if len(days) <= 366:
            return days
        if "2001" not in format_moment(datetime(2001, 9, 26, tzinfo=UTC), self.format).split("/")[0]:
            return days
        named = {int(year) for year in re.findall(r"(?=([0-9]{4}))", " ".join(names))}
        years = {year + step for year in named for step in (-1, 0, 1)}  # A week can belong to the next year.
        return [day for day in days if day.year in years]

    def fill(self, template: str, now: datetime) -> str:
        """The text of a note that is made from the template at this local time."""
        title = self.path(now.date()).rpartition("/")[2].removesuffix(".md")

        def value(variable: re.Match[str]) -> str:
            name, amount, unit, pattern = variable[1].lower(), *variable.groups()[1:]
            if name == "title":
                return title
            moment = shift(now, {"yesterday": -1, "tomorrow": 1}.get(name, 0), "d")
            usual = {"date": self.date_format, "time": self.time_format}.get(name, self.format)
            moment = shift(moment, int(amount), unit) if amount else moment
            return format_moment(moment, pattern.strip() if pattern else usual, self.names)

        text = run_templater(_VARIABLE.sub(value, re.sub(r"\r\n?", "\n", template)), now, title, self.names)
        return text.replace("\n", line_ending(template.encode()))


@lru_cache(maxsize=64)
def _days(layout: DailyNoteLayout, year: int) -> dict[str, date]:
    """By path. A week can belong to the year before or after, so the year is taken generously."""
    days = (date(year, 1, 1) + timedelta(days=step) for step in range(-7, 373))
    return {folded(os.path.normpath(layout.path(day))): day for day in days}


def read_layout(
    vault: Vault, fallback: DailyNoteLayout | None, today: date
) -> tuple[DailyNoteLayout, str | None]:
    """The layout and what is wrong with the settings, in which case it is `fallback` or the default."""
    vault.reach()
    try:
        layout = _usable(vault, _configured(vault))
        return replace(layout, template=layout.template or _templater_choice(vault, layout.path(today))), None
    except Evicted:
        raise
    except DaywardError as error:
        try:
            return _usable(vault, fallback or _default(vault)), str(error)
        except Unavailable:
            raise
        except DaywardError:
            return DailyNoteLayout(), str(error)


def read_template(vault: Vault, layout: DailyNoteLayout, kind: str = "daily") -> tuple[str, str | None]:
    """The template, or no text and what is wrong."""
    if not layout.template:
        return "", None
    path = layout.template.removesuffix(".md") + ".md"
    try:
        text = vault.read_text(path)
    except Evicted:
        raise
    except DaywardError as error:
        return "", f"The {kind}-note template is unusable: {error}"
    if text is None:
        return "", f"The {kind}-note template {path} is missing. Choose it again in Obsidian's settings."
    return text, None


def _usable(vault: Vault, layout: DailyNoteLayout) -> DailyNoteLayout:
    if vault.settings.daily_notes_folder is not None:
        layout = replace(layout, folder=nfc(vault.settings.daily_notes_folder))
    sample = layout.path(date(2001, 9, 26))
    try:
        if any(len(part.encode()) > 255 for part in sample.split("/")):
            raise DaywardError("the name is too long.")
        vault.resolve(sample)
    except Unavailable:
        raise
    except DaywardError as error:
        raise DaywardError(f"Correct the folder or format of daily notes: {error}") from None
    return layout


def _default(vault: Vault) -> DailyNoteLayout:
    return DailyNoteLayout(MNEMOSYNE_FOLDER if (vault.root / MNEMOSYNE_FOLDER).is_dir() else "")


def _configured(vault: Vault) -> DailyNoteLayout:
    if periodic := periodic_layout(vault, "day", _ISO_DAY):
        former = _texts(_CORE, optional_settings(vault, _CORE), "folder")[0] or None
        return replace(periodic, former_folder=former)
    folder, pattern, template = _texts(_CORE, _load(vault, _CORE, dict) or {}, "folder", "format", "template")
    layout = _default(vault)
    if folder or pattern or template:
        dates, times = _template_formats(vault) if template else (layout.date_format, layout.time_format)
        layout = DailyNoteLayout(folder, pattern or _ISO_DAY, template, dates, times)
    if not layout.folder and vault.settings.daily_notes_folder is None:
        # Without a folder of their own, Obsidian puts daily notes where it puts any new note.
        place, inbox = _texts(_APP, _load(vault, _APP, dict) or {}, "newFileLocation", "newFileFolderPath")
        if place == "folder" and inbox:
            return replace(layout, folder=inbox, former_folder="")
    return layout


def _templater_choice(vault: Vault, path: str) -> str:
    """The template that Templater gives a new, empty note: its nearest folder's, or its pattern's."""
    options = plugin_settings(vault, TEMPLATER)
    mode = options.get("trigger_on_file_creation_mode")
    if mode == "none" or (not mode and options.get("trigger_on_file_creation") is False):
        return ""

    def rules(kind: str, key: str) -> list[list[str]]:
        listed = options.get(kind)
        with suppress(DaywardError):
            each = listed if isinstance(listed, list) else []
            found = (
                _texts("", rule, key, "template") for rule in each if isinstance(rule, dict) and rule.get(key)
            )
            return [rule for rule in found if rule[1]]
        return []

    if mode == "folder" or (not mode and options.get("enable_folder_templates") is not False):
        above = [
            rule
            for rule in rules("folder_templates", "folder")
            if f"/{path}".startswith(f"/{rule[0]}/".replace("//", "/"))
        ]
        if above:
            return max(above, key=lambda rule: len(rule[0]))[1]
    if mode == "regex" or (not mode and options.get("enable_file_templates")):
        for pattern, template in rules("file_templates", "regex"):
            with suppress(re.error):
                if re.search(pattern, path):
                    return template
    return ""


def optional_settings(vault: Vault, path: str) -> dict[str, Any]:
    """Of a file that is no reason to move or hold up a note if it is broken."""
    try:
        return _load(vault, path, dict) or {}
    except Evicted:
        raise
    except DaywardError:
        return {}


def plugin_settings(vault: Vault, plugin: str) -> dict[str, Any]:
    """Empty unless it is installed and switched on."""
    return optional_settings(vault, f".obsidian/plugins/{plugin}/data.json") if _is_on(vault, plugin) else {}


def _is_on(vault: Vault, plugin: str) -> bool:
    if not (vault.root / ".obsidian/plugins" / plugin).is_dir():
        return False
    switched_on = _load(vault, ".obsidian/community-plugins.json", list)
    return switched_on is None or plugin in switched_on


def _template_formats(vault: Vault) -> tuple[str, str]:
    path = ".obsidian/templates.json"
    try:
        dates, times = _texts(path, _load(vault, path, dict) or {}, "dateFormat", "timeFormat")
    except DaywardError:  # These only word {{date}} and {{time}}: no reason to move or delay a note.
        dates = times = ""
    return dates or DailyNoteLayout.date_format, times or DailyNoteLayout.time_format


def periodic_layout(vault: Vault, unit: str, usual_format: str) -> DailyNoteLayout | None:
    """Of the Periodic Notes plug-in's notes for a day, week, month or year, if it is in charge of them."""
    if not _is_on(vault, "periodic-notes"):
        return None
    match _load(vault, _PERIODIC, dict) or {}:
        case {"calendarSets": [_, *_] as sets, **rest}:
            sets = [each for each in sets if isinstance(each, dict)]
            active = [each for each in sets if each.get("id") == rest.get("activeCalendarSet")] or sets
            chosen = active[0].get(unit) if active else None
        case options:
            chosen = options.get("daily" if unit == "day" else f"{unit}ly")
    if not (isinstance(chosen, dict) and chosen.get("enabled")):
        return None
    folder, pattern, template, path = _texts(
        _PERIODIC, chosen, "folder", "format", "template", "templatePath"
    )
    pattern = pattern or usual_format
    return DailyNoteLayout(folder, pattern, template or path, date_format=pattern)


def _load[T](vault: Vault, path: str, kind: type[T]) -> T | None:
    if (content := vault.read(path)) is None:
        return None
    try:
        if isinstance(value := json.loads(content), kind):
            return value
    except (ValueError, RecursionError):
        pass
    raise _broken(path)


def _texts(path: str, values: dict[str, Any], *names: str) -> list[str]:
    texts = [values.get(name) or "" for name in names]
    if not all(isinstance(text, str) and not re.search("[\ud800-\udfff]", text) for text in texts):
        raise _broken(path)
    return [nfc(text).strip().strip("/") for text in texts]


def _broken(path: str) -> DaywardError:
    return DaywardError(f"{path} is not a valid settings file. Save those settings again in Obsidian.")
