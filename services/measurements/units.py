"""Units that differ by a factor alone. From mg/dL to mmol/L depends on the substance, so those stay apart."""

import re
import unicodedata

from services.core.factor_source import factor_name

_SIZES: tuple[dict[str, float], ...] = (
    {"kg": 1, "g": 0.001, "lb": 0.45359237, "st": 6.35029318},
    {"cm": 1, "m": 100, "mm": 0.1, "in": 2.54},
    {"mmhg": 1, "kpa": 7.50062},
    {"g_dl": 1e10, "g_l": 1e9, "mg_dl": 1e7, "mg_l": 1e6, "ug_ml": 1e6, "ug_dl": 1e4}
    | {"ug_l": 1e3, "ng_ml": 1e3, "ng_dl": 10, "ng_l": 1, "pg_ml": 1},
    {"mmol_l": 1e9, "umol_l": 1e6, "nmol_l": 1e3, "pmol_l": 1},
    {"u_l": 1, "iu_l": 1, "miu_ml": 1, "mu_l": 1e-3, "miu_l": 1e-3, "uiu_ml": 1e-3},
)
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
KNOWN_UNITS = {unit for sizes in _SIZES for unit in sizes} | {"c", "f", "percent", "bpm", "ft", "h"}


def unit_name(text: str) -> str:
    """As it ends a measurement's name: ng/mL is ng_ml, and µg/L is ug_l."""
    text = re.sub("μ|mc(?=g)", "u", unicodedata.normalize("NFKC", text).casefold())
    name = factor_name(text.replace("%", " percent") if text[:1] != "/" else f"per {text}")
    return _SPELLINGS.get(name, name)


def converted(value: float, unit: str, into: str) -> float | None:
    if unit == into:
        return value
    if {unit, into} == {"c", "f"}:
        return round(value * 1.8 + 32 if into == "f" else (value - 32) / 1.8, 2)
    for sizes in _SIZES:
        if unit in sizes and into in sizes:
            return float(f"{value * sizes[unit] / sizes[into]:.4g}")
    return None
