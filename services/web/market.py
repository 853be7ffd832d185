"""The country in which the owner shops."""

from dataclasses import dataclass
from datetime import date
from importlib.resources import files

from services.core import DaywardError


@dataclass(frozen=True)
class Market:
    code: str
    country: str
    currency: str
    region: str
    """As search engines name it, such as pl-pl."""


def find_market(code: str | None, zone: str, today: date) -> Market:
    """For a two-letter country code, or else for the country of the time zone. This loads babel."""
    from babel import Locale
    from babel.core import get_global
    from babel.languages import get_official_languages
    from babel.numbers import get_territory_currencies

    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text()
    rows = (line.split("\t") for line in table.splitlines())
    listed = next((row[0] for row in rows if row[2:3] == [zone]), None)
    renamed = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone))
    code = (code or listed or renamed or "").upper().replace("UK", "GB")
    currencies = get_territory_currencies(code, today)
    if not currencies:
        raise DaywardError(
            "A country is needed as two letters, such as PL or US. For shopping, set SHOPPING_COUNTRY."
        )
    language = next(iter(get_official_languages(code, de_facto=True)), "en").partition("_")[0]
    region = f"{code.lower().replace('gb', 'uk')}-{language}"
    return Market(code, Locale("en").territories[code], currencies[0], region)
