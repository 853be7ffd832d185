"""Finding a time zone by the names that people use, and moving the owner to it."""

import re
import unicodedata
from collections import Counter
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from services.core import Clock, DaywardError, literal, weekday_name
from services.core.day_words import MONTHS

_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_ALSO_CALLED = {
    "UTC": ("utc", "gmt"),
    "Europe/London": ("bst", "uk", "england", "scotland"),
    "Europe/Berlin": ("cet", "cest", "central european", "germany"),
    "Europe/Madrid": ("spain", "barcelona"),
    "Europe/Athens": ("eet", "eest"),
    "Europe/Moscow": ("msk",),
    "Australia/Sydney": ("aest", "aedt", "aet"),
    "Australia/Perth": ("awst",),
    "Pacific/Auckland": ("nzst", "nzdt", "nzt", "nz", "new zealand"),
    "Asia/Singapore": ("sgt",),
    "Asia/Hong_Kong": ("hkt",),
    "Asia/Seoul": ("kst", "korea"),
    "Asia/Tokyo": ("jst", "japan"),
    "Asia/Kolkata": ("ist", "india", "delhi", "new delhi", "mumbai", "bangalore", "utc+5:30", "gmt+5:30"),
    "Asia/Shanghai": ("china", "beijing"),
    "America/New_York": (
        "et",
        "est",
        "edt",
        "eastern",
        "us eastern",
        "east coast",
        "ny",
        "nyc",
        "boston",
        "miami",
        "atlanta",
        "washington dc",
    ),
    "America/Chicago": ("ct", "cst", "cdt", "central", "dallas", "houston"),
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
    ),
}
# Without Washington, which is two places, and the states that two zones share about evenly.
_US_STATES = {
    "America/New_York": "connecticut delaware florida indiana maine maryland massachusetts michigan"
    " new_hampshire new_jersey north_carolina ohio pennsylvania rhode_island south_carolina vermont virginia"
    " west_virginia",
    "America/Chicago": "alabama arkansas illinois iowa kansas louisiana minnesota mississippi missouri"
    " nebraska north_dakota oklahoma texas wisconsin",
    "America/Denver": "colorado montana new_mexico utah wyoming",
    "America/Phoenix": "arizona",
    "America/Los_Angeles": "california nevada oregon",
    "America/Anchorage": "alaska",
    "Pacific/Honolulu": "hawaii",
}
_NATIONALITIES = {
    "austrian": "Europe/Vienna",
    "belgian": "Europe/Brussels",
    "british": "Europe/London",
    "chinese": "Asia/Shanghai",
    "czech": "Europe/Prague",
    "danish": "Europe/Copenhagen",
    "dutch": "Europe/Amsterdam",
    "english": "Europe/London",
    "finnish": "Europe/Helsinki",
    "french": "Europe/Paris",
    "german": "Europe/Berlin",
    "greek": "Europe/Athens",
    "indian": "Asia/Kolkata",
    "irish": "Europe/Dublin",
    "israeli": "Asia/Jerusalem",
    "italian": "Europe/Rome",
    "japanese": "Asia/Tokyo",
    "korean": "Asia/Seoul",
    "norwegian": "Europe/Oslo",
    "polish": "Europe/Warsaw",
    "portuguese": "Europe/Lisbon",
    "spanish": "Europe/Madrid",
    "swedish": "Europe/Stockholm",
    "swiss": "Europe/Zurich",
    "thai": "Asia/Bangkok",
    "turkish": "Europe/Istanbul",
    "ukrainian": "Europe/Kyiv",
}
"""A zone in "Polish time", but not in "5pm French lesson"."""
_IN_A_NAME = re.compile(r",? ?\(?in (?:the )?(?P<name>[^\W\d]+)\b(?! \d)")
_PLACE = re.compile(r"(?i),? ?\(?(?:in (?:the )?)?(?P<name>[^\W\d]+(?: [^\W\d]+){0,2})(?![\w'’-])")
_COMMON_WORDS = re.compile(
    r"(?i)wake|christmas|easter|center|reunion|midway|oral|central|eastern|mountain|la"
    rf"|[cemp]t|(?-i:turkey|jersey|china)|{'|'.join(_NATIONALITIES)}"
)
WHAT_MOVES = (
    "Routines, quiet hours, the briefing and the note's day follow it. Single reminders keep their instant."
)


@cache
def _by_name() -> dict[str, str]:
    keys = [key for key in files("tzdata").joinpath("zones").read_text().split() if key.startswith(_REGIONS)]
    # Old aliases such as Australia/West would pass for cities.
    keys = [key for key in keys if not re.fullmatch(r"Australia/(North|South|West|Victoria)", key)]
    names = {_plain(name): key for key in keys for name in (key, key.rpartition("/")[2])}
    names |= {_plain(name): key for key, states in _US_STATES.items() for name in states.split()}
    names |= {name: key for key, others in _ALSO_CALLED.items() for name in others}
    return _by_country() | names | _NATIONALITIES


def _by_country() -> dict[str, str]:
    """Of the countries that have one zone."""

    def rows(name: str) -> list[list[str]]:
        lines = files("tzdata").joinpath("zoneinfo", name).read_text("utf-8").splitlines()
        return [line.split("\t") for line in lines if not line.startswith("#")]

    countries, zones = {row[0]: row[1] for row in rows("iso3166.tab")}, rows("zone.tab")
    counts = Counter(row[0] for row in zones)
    return {_plain(countries[row[0]]): row[2] for row in zones if counts[row[0]] == 1}


def _plain(name: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return " ".join("".join(letters).lower().replace("_", " ").split())


def is_zone(name: str) -> bool:
    return _plain(name) in _by_name()


def leading_place(text: str) -> str | None:
    """The place that these words open with, as "in New York" and "Berlin call" do."""
    if not (found := _PLACE.match(text)):
        return None
    words = found["name"].split()
    names = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    name = next(filter(is_zone, names), None)
    return name if name and (name == "LA" or not _COMMON_WORDS.fullmatch(name)) else None


def possible_place(text: str) -> str | None:
    """The name that may be a place, if these words open as "in Springfield" does. "In Room 4" is none."""
    name = found["name"] if (found := _IN_A_NAME.match(text)) else ""
    return name if name[:1].isupper() and name.lower() not in (*_NATIONALITIES, *MONTHS) else None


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
