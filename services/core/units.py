"""Units that differ by a factor alone. From mg/dL to mmol/L depends on the substance, so those stay apart."""

import re
import unicodedata

from services.core.factor_source import factor_name

_WRITTEN_SIZES: tuple[dict[str, float], ...] = (
    {"kg": 1, "g": 0.001, "lb": 0.45359237, "st": 6.35029318},
    {"cm": 1, "m": 100, "mm": 0.1, "in": 2.54},
    {"mmHg": 1, "kPa": 7.50062},
    {"g/dL": 1e10, "g/L": 1e9, "mg/dL": 1e7, "mg/L": 1e6, "µg/mL": 1e6, "µg/dL": 1e4}
    | {"µg/L": 1e3, "ng/mL": 1e3, "ng/dL": 10, "ng/L": 1, "pg/mL": 1},
    {"mmol/L": 1e9, "µmol/L": 1e6, "nmol/L": 1e3, "pmol/L": 1},
    {"U/L": 1, "IU/L": 1, "mIU/mL": 1, "mU/L": 1e-3, "mIU/L": 1e-3, "µIU/mL": 1e-3},
    {"bpm": 1},
)
_EVERYDAY_SIZES: tuple[dict[str, float], ...] = (
    dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1)
    | dict.fromkeys(("mi", "mile", "miles"), 1609.344)
    | dict.fromkeys(("km", "k", "kms", "kilometer", "kilometers", "kilometre", "kilometres"), 1000)
    | dict.fromkeys(("yd", "yds", "yard", "yards"), 0.9144)
    | {"ft": 0.3048, "feet": 0.3048},
    dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1)
    | dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1 / 60)
    | dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60),
    {"ml": 1, "cl": 10, "dl": 100} | dict.fromkeys(("l", "liter", "liters", "litre", "litres"), 1000),
    {"mg": 1, "ug": 0.001} | dict.fromkeys(("g", "gram", "grams"), 1000),
    {"kcal": 1, "cal": 1, "calories": 1, "kj": 1 / 4.184},
)
"""For the amounts in one column. They do not join measurements, where the unit is a part of the name."""
_SPELLINGS = {
    **dict.fromkeys(("lbs", "pound", "pounds"), "lb"),
    **dict.fromkeys(("kgs", "kilo", "kilos", "kilograms"), "kg"),
    "stone": "st",
    "inch": "in",
    "inches": "in",
    "mm_hg": "mmhg",
    "celsius": "c",
    "fahrenheit": "f",
}


def unit_name(text: str) -> str:
    """As it ends a measurement's name: ng/mL is ng_ml, and µg/L is ug_l."""
    text = re.sub("μ|mc(?=g)", "u", unicodedata.normalize("NFKC", text).casefold())
    name = factor_name(text.replace("%", " percent") if text[:1] != "/" else f"per {text}")
    return _SPELLINGS.get(name, name)


_SIZES = [{unit_name(unit): size for unit, size in sizes.items()} for sizes in _WRITTEN_SIZES]
_WRITTEN = {unit_name(unit): unit for sizes in _WRITTEN_SIZES for unit in sizes}
KNOWN_UNITS = {*_WRITTEN, "c", "f", "percent", "ft", "h"}
_ALSO_WORDS = {"g", "m", "in", "st"}


def split_unit(name: str) -> tuple[str, str]:
    """ferritin_ng_ml is ferritin and ng/mL, but check_in has no unit."""
    for unit, written in _WRITTEN.items():
        if unit not in _ALSO_WORDS and name.endswith(f"_{unit}"):
            return name.removesuffix(f"_{unit}"), written
    return name, ""


def size_in(unit: str, into: str) -> float | None:
    """How many of `into` make one `unit`, if both measure the same thing."""
    tables = (sizes for sizes in (*_SIZES, *_EVERYDAY_SIZES) if unit in sizes and into in sizes)
    return next((sizes[unit] / sizes[into] for sizes in tables), None)


def converted(value: float, unit: str, into: str) -> float | None:
    if unit == into:
        return value
    if {unit, into} == {"c", "f"}:
        return round(value * 1.8 + 32 if into == "f" else (value - 32) / 1.8, 2)
    for sizes in _SIZES:
        if unit in sizes and into in sizes:
            return float(f"{value * sizes[unit] / sizes[into]:.4g}")
    return None
