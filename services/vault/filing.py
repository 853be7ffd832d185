"""Daily notes that are not where today's settings put them: in year folders, an archive, an older format.

A note is the diary's if its name is only a date, and its folders say only "diary", "archive" or a date.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from services.vault.folders import Folder
from services.vault.languages import WORD, Languages
from services.vault.layout import DailyNoteLayout
from services.vault.names import folded

_DIARY = re.compile(
    r"dail(?:y|ies)(?:notes?)?|journals?|diar(?:y|ies|ios?)|diário|tagebuch|tagesnotizen|dziennik|dagboek"
    r"|dagbo[kg]|deník|дневник|щоденник|日记|日記|일기"
)
_ARCHIVE = re.compile(r"z*ar(?:chi[vwe]|quiv|kiv)\w*|архи\w+|архів|归档|old|older|alt|past|previous|earlier")
_IN_FOLDERS = {"note", "notes", "notizen", "my", "z", "zz", "zzz", "x", "entries"}
_IN_NAMES = {"de", "del", "of", "the", "den", "г", "р", "note"}
_WEEK_OR_QUARTER = re.compile(r"(?<![^\W\d_])(?:q|k?w|week ?)\d\d?")
_AFTER_NUMBER = re.compile(r"(?<=\d)(?:[年月日년월일]|(?:st|nd|rd|th|er|ste|de|e|º|ª|-?го|-?е)(?![^\W\d_]))")
_NUMBER = re.compile(r"[0-9]+")
_ISO_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d", re.ASCII)
_ORDERS = ("YMD", "DMY", "MDY")


@lru_cache(maxsize=1024)
def _parts(name: str) -> tuple[list[str], list[str]]:
    """Its numbers and its words."""
    name = _AFTER_NUMBER.sub(" ", name)
    return _NUMBER.findall(name), WORD.findall(name)


def _day(order: str, numbers: list[str]) -> date | None:
    year, month, day = (numbers[order.index(letter)] for letter in "YMD")
    if len(year) == 4 or len(year) == len(month) == len(day) == 2:
        with suppress(ValueError):
            found = date(int(year if len(year) == 4 else f"20{year}"), int(month), int(day))
            if 1900 <= found.year < 2200 and len(month) <= 2 and len(day) <= 2:
                return found
    return None


def _candidates(numbers: list[str], above: list[str]) -> Iterator[tuple[str, date | None]]:
    """Each day that a name's numbers may mean, with its order. "name" and "folder" need the month's name."""
    if len(numbers) == 1 and len(whole := numbers[0]) in (6, 8):
        for order in _ORDERS:
            first, second = (len(whole) - 4, len(whole) - 2) if order == "YMD" else (2, 4)
            yield order, _day(order, [whole[:first], whole[first:second], whole[second:]])
    elif len(numbers) == 3:
        yield from ((order, _day(order, numbers)) for order in _ORDERS)
    elif 0 < len(numbers) < 3 and max(map(len, numbers)) <= 4:
        own, years = ([each for each in group if len(each) == 4] for group in (numbers, above))
        small = [each for each in numbers if len(each) <= 2]
        if not (small and (year := (own or years)[-1:])):
            return
        if len(small) == 2:
            yield from ((order, _day(order, [*small, *year])) for order in ("DMY", "MDY"))
        elif not own and len(above[-1]) <= 2:
            yield "YMD", _day("YMD", [*year, above[-1], *small])
        else:
            for month in range(1, 13):
                # "2026-12 December" and "2026/12 December" are the month's own note.
                is_day = int(small[0]) != month or (own and numbers[0] != own[0])
                day = _day("YMD", [*year, str(month), *small])
                yield from [("name", day)] * bool(is_day) + [("folder", day)] * (not own)


@dataclass(frozen=True)
class FilingRules:
    """The rules, which look at a path alone."""

    layout: DailyNoteLayout
    homes: tuple[str, ...]
    """Folders that hold the diary or used to, folded."""
    languages: Languages

    def readings(self, path: str) -> dict[str, date]:
        """The days that the path may stand for, by the order of their numbers. None outside the diary."""
        folder = folded(path).rpartition("/")[0]
        is_diary, other_words = _place(folder, self.homes)
        days = self.dates_in(path, other_words) if is_diary else {}
        if days and not any(str(day.year) in path for day in days.values()):
            # "Archive/100125" may be an invoice, and "10.11.12" a version.
            is_home = any(home and f"{folder}/".startswith(f"{home}/") for home in self.homes)
            return days if is_home or any(map(_DIARY.fullmatch, _parts(folder)[1])) else {}
        return days

    def dates_in(self, path: str, folder_words: frozenset[str] = frozenset()) -> dict[str, date]:
        """If the name is only a date. The folder's words must name its month."""
        folder, _, name = folded(path).rpartition("/")
        if name == (name := name.removesuffix(".md")):
            return {}
        if _ISO_DAY.fullmatch(name) and not folder_words:
            return {"YMD": day} if (day := _day("YMD", name.split("-"))) else {}
        numbers, all_words = _parts(name)
        words = {word for word in all_words if word not in _IN_NAMES and not _DIARY.fullmatch(word)}
        if len(words) > 4:
            return {}

        def is_named(order: str, day: date) -> bool:
            needed = {"name": words, "folder": folder_words}.get(order)
            return any(
                folder_words <= (month := language.words("MMMM", day))
                and words - month <= language.words("dddd", day)
                and (needed is None or needed & month)
                for language in self.languages
            )

        above = _parts(_WEEK_OR_QUARTER.sub("", folder))[0]
        days = [(order, day) for order, day in _candidates(numbers, above) if day]
        # Not "Ju" for both June and July, but English before any other language.
        return {order: day for order, day in reversed(days) if is_named(order, day)}

    def may_lead_to_notes(self, folder: str) -> bool:
        folder = folded(folder)
        if any(f"{home}/".startswith(f"{folder}/") for home in self.homes):
            return True
        is_diary, other_words = _place(folder, self.homes)
        if other_words and "/" not in folder and not re.search(r"\d", folder):
            return is_diary and self.layout.format.startswith("MMM")
        return len(other_words) <= is_diary

    def days_of(self, paths: list[str]) -> tuple[dict[str, date], bool]:
        """Whether 03-04-2026 is in March or April follows from the other names of its shape.

        The flag tells whether any name was in such doubt.
        """
        found: dict[str, date] = {}
        shapes: defaultdict[str, dict[str, dict[str, date]]] = defaultdict(dict)
        for path in paths:
            readings = self.readings(path)
            if ("YMD" not in readings or len(readings) > 1) and (day := self.layout.day_of(path)):
                found[path] = day
            elif readings:
                shapes[_NUMBER.sub("0", WORD.sub("", path.rpartition("/")[2]))][path] = readings
        usual = "".join(dict.fromkeys(re.findall("[YMD]", self.layout.format.rpartition("/")[2])))
        for shape, notes in shapes.items():
            votes = Counter(order for readings in notes.values() for order in readings)
            habit = "DMY" if "0.0" in shape else usual
            for path, readings in notes.items():
                rank = {order: (votes[order], order == habit) for order in readings}
                best = {day for order, day in readings.items() if rank[order] == max(rank.values())}
                if len(best) == 1:
                    found[path] = best.pop()
        return found, any(len(readings) > 1 for notes in shapes.values() for readings in notes.values())


@lru_cache(maxsize=1024)
def _place(folder: str, homes: tuple[str, ...]) -> tuple[bool, frozenset[str]]:
    """Whether anything marks the folder as the diary's, and its words that only a month could explain."""
    inside = [home for home in homes if not home or f"{folder}/".startswith(f"{home}/")]
    words = set(_parts(_WEEK_OR_QUARTER.sub("", folder.removeprefix(max(inside, key=len, default=""))))[1])
    marks = {word for word in words if _DIARY.fullmatch(word) or _ARCHIVE.fullmatch(word)}
    # An archive may repeat the diary's own folders, as Archive/Log does for Log.
    repeated = {word for home in homes for word in _parts(home)[1]} if marks else set()
    others = words - marks - repeated - (_IN_FOLDERS if marks else set())
    return bool(inside or marks), frozenset(others)


def dated_names(folders: list[Folder]) -> list[str]:
    """The notes that could be the diary's, in order."""
    return sorted(
        path for folder in folders for path in folder.notes if _NUMBER.search(path, path.rfind("/"))
    )
