"""A measurement as it is typed: "ferritin 45 ng/mL", or "blood pressure 120/80"."""

import re
from typing import NamedTuple

from services.core import DaywardError, shorten
from services.core.factor_source import factor_name
from services.core.units import KNOWN_UNITS, unit_name
from services.factors.outcome_words import Sense, sense_of
from services.importing.numbers import meanings

MAX_CHARACTERS, MAX_NAME_CHARACTERS, MAX_NAME_WORDS = 120, 48, 6
WEIGHT, BLOOD_PRESSURE = "weight", "blood_pressure"
EXAMPLE = "Write a name, a number and its unit, as in: ferritin 45 ng/mL, or blood pressure 120/80."

_NUMBER = r"[-−]?\d[\d.,]{0,11}"
_MEASUREMENT = re.compile(
    rf"(?P<name>[^<>≤≥]+?)(?:\s*[:=]\s*|\s+)(?P<value>{_NUMBER})(?:\s*(?:/|over)\s*(?P<second>{_NUMBER}))?"
    r"(?:\s*(?P<unit>mm Hg|[^\s\d.,<>–-]\S{0,15})|\s+(?P<power>(?:[x×] ?)?10\S{0,3}/\S{1,6}))?",
    re.IGNORECASE,
)
_PRESSURE = re.compile(
    r"bp|rr|.*(pressure|druck|druk|tension|tensión|press[iã]o|presión|ciśnienie|давление).*"
)


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str
    """Empty if none was given."""


def _number(text: str) -> float:
    meant = meanings(text)
    if not meant or ("," in text and len(set(meant.values())) > 1):
        raise DaywardError(f"I cannot tell which number {text} is. Write it like 1200 or 1.2.")
    return meant.get(".", meant.get(",", 0))


def read_measurement(text: str) -> list[Measurement]:
    """A blood pressure is two."""
    text = " ".join(text.split()).removesuffix(".")
    unread = DaywardError(f"I cannot read “{shorten(text, 60)}” as one exact measurement. {EXAMPLE}")
    if len(text) > MAX_CHARACTERS or not (found := _MEASUREMENT.fullmatch(text)):
        raise unread
    name, unit = factor_name(found["name"]), found["unit"] or found["power"] or ""
    # "Weight 12 st 4 lb" must not become a measurement named "weight 12 st".
    inner_units = {unit_name(word) for word in re.findall(r"\s\d[\d.,]*\s?([^\s\d]+)", found["name"])}
    is_several = inner_units & KNOWN_UNITS or re.search(r"\d[/.,]\d", found["name"].partition(" ")[2])
    is_several = is_several or re.search(r"\b\d+[:'’′h]\d", text)  # as in 7:30 and 5'7"
    is_long = len(name) > MAX_NAME_CHARACTERS or name.count("_") >= MAX_NAME_WORDS
    if is_several or is_long or not any(map(str.isalpha, name)) or (unit and not unit_name(unit)):
        raise unread
    value = _number(found["value"])
    if not found["second"]:
        if name in ("bp", BLOOD_PRESSURE):
            raise DaywardError("A blood pressure has two numbers, as in: blood pressure 120/80.")
        return [Measurement(WEIGHT if sense_of(name) is Sense.WEIGHT else name, value, unit)]
    if not _PRESSURE.fullmatch(name):
        raise unread
    lower = _number(found["second"])
    if not (20 <= lower < value <= 300) or unit_name(unit) not in ("", "mmhg"):
        raise DaywardError(f"{value:g}/{lower:g} cannot be a blood pressure in mmHg.")
    return [
        Measurement(f"{BLOOD_PRESSURE}_systolic", value, "mmHg"),
        Measurement(f"{BLOOD_PRESSURE}_diastolic", lower, "mmHg"),
    ]
