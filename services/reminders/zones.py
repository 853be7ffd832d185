"""Finding a time zone by the names that people use, and moving the owner to it."""

import re
import unicodedata
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from services.core import Clock, DaywardError, literal, weekday_name

_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_ALSO_CALLED = {
    "UTC": ("utc", "gmt"),
    "Europe/London": ("bst", "uk", "british"),
    "Europe/Berlin": ("cet", "cest", "central european", "german", "germany"),
    "Europe/Athens": ("eet", "eest"),
    "Europe/Moscow": ("msk",),
    "Australia/Sydney": ("aest", "aedt", "aet"),
    "Australia/Perth": ("awst",),
    "Pacific/Auckland": ("nzst", "nzdt", "nzt", "nz", "new zealand"),
    "Asia/Singapore": ("sgt",),
    "Asia/Hong_Kong": ("hkt",),
    "Asia/Seoul": ("kst", "korea"),
    "Asia/Tokyo": ("jst", "japan"),
    "Asia/Kolkata": ("ist", "india", "delhi", "new delhi", "mumbai"),
    "Asia/Shanghai": ("china", "beijing"),
    "America/New_York": ("et", "est", "edt", "eastern", "us eastern", "east coast", "ny", "nyc", "boston"),
    "America/Chicago": ("ct", "cst", "cdt", "central"),
    "America/Denver": ("mt", "mst", "mdt", "mountain"),
    "America/Los_Angeles": (
        "pt",
        "pst",
        "pdt",
        "pacific",
        "west coast",
        "la",
        "sf",
        "san francisco",
        "seattle",
        "california",
    ),
}
WHAT_MOVES = (
    "Routines, quiet hours, the briefing and the note's day follow it. Single reminders keep their instant."
)


@cache
def _by_name() -> dict[str, str]:
    keys = [key for key in files("tzdata").joinpath("zones").read_text().split() if key.startswith(_REGIONS)]
    # Old aliases such as Australia/West would pass for cities.
    keys = [key for key in keys if not re.fullmatch(r"Australia/(North|South|West|Victoria)", key)]
    names = {_plain(name): key for key in keys for name in (key, key.rpartition("/")[2])}
    return names | {name: key for key, others in _ALSO_CALLED.items() for name in others}


def _plain(name: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return " ".join("".join(letters).lower().replace("_", " ").split())


def is_zone(name: str) -> bool:
    return _plain(name) in _by_name()


def find_zone(name: str) -> ZoneInfo:
    plain = _plain(name)
    if key := _by_name().get(plain):
        return ZoneInfo(key)
    if (offset := re.fullmatch(r"(?:utc|gmt) ?([+-]\d\d?)", plain)) and -12 <= int(offset[1]) <= 14:
        return ZoneInfo(f"Etc/GMT{-int(offset[1]):+}")  # the database counts these westwards
    close = [_by_name()[each] for each in get_close_matches(plain[:60], _by_name(), 1, 0.8)]
    advice = (
        f"Did you mean {close[0]}?" if close else "Name its main city, such as Tokyo or America/New_York."
    )
    raise DaywardError(f'I know no time zone called "{name[:60]}". {advice}')


def zone_name(zone: ZoneInfo) -> str:
    return f"UTC{-int(zone.key[7:]):+}" if re.fullmatch(r"Etc/GMT[+-]\d+", zone.key) else zone.key


def time_in(zone: ZoneInfo, clock: Clock) -> str:
    there = clock.now().astimezone(zone)
    return f"{literal(zone_name(zone))}, where it is {weekday_name(there)} {there:%H:%M}"


def move(zone: ZoneInfo, since: datetime, clock: Clock) -> str:
    clock.move_to(zone, since)
    back = " Send /timezone home when you are back." * (zone != clock.home)
    return f"🌍 Your time zone is now {time_in(zone, clock)}.\n{WHAT_MOVES}{back}"
