"""The stored history of a period as a file. Blocking."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from statistics import fmean, median
from typing import Any

from services.core import DaywardError, Period, literal, weekday_name
from services.core.outbox import File
from services.health.history import HealthHistory
from services.health.metrics import METRICS
from services.health.readings import Days
from services.health.samples import SERIES
from services.health.summary import Summary, by_name, describe_value

ZIPPED_FROM_BYTES = 10 * 10**6
MAX_BYTES = 49 * 10**6
"""Telegram takes no larger file from a bot."""

type Writer = Callable[[Summary, HealthHistory], Iterator[str]]


def export(health: HealthHistory, period: Period, form: str) -> File:
    """`form` is one of FORMS."""
    summary = Summary.of(health, period)
    if summary.empty:
        raise DaywardError(f"I have no health data from {period.first} to {period.last}.")
    ending, write = FORMS[form]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"health_{period.first}_{period.last}{ending}"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(write(summary, health))
        if path.stat().st_size < ZIPPED_FROM_BYTES:
            return File(path.name, path.read_bytes())
        with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, path.name)
    if packed.tell() > MAX_BYTES:
        raise DaywardError("That is too much for one file in Telegram. Export a few years at a time.")
    return File(f"{path.stem}.zip", packed.getvalue())


def _markdown(summary: Summary, _: HealthHistory) -> Iterator[str]:
    yield f"# Health, {summary.period.first} to {summary.period.last}\n\n"
    yield "A night has the date of waking. An empty cell is unknown, not zero.\n"
    statistics = _statistics(summary.days)
    overview = [
        [name, METRICS[name].unit, *(f"{it:g}" for it in row.values())] for name, row in statistics.items()
    ]
    yield from _table("Overview", ["figure", "unit", "days", "mean", "median", "lowest", "highest"], overview)
    yield from _daily("Days", summary.days)
    yield from _daily("Only part of the day", summary.partial)
    activities = [
        [
            f"{summary.clock.local(it.start):%F %H:%M}",
            it.name,
            it.kind,
            f"{it.minutes:.0f}",
            ", ".join(f"{name} {value:g}" for name, value in it.figures.items()),
        ]
        for it in summary.activities
    ]
    yield from _table("Activities", ["start", "name", "kind", "minutes", "figures"], activities)
    yield from _daily("Factors", summary.factors)
    yield from _daily("Further figures", summary.extras)


def _daily(title: str, days: Days) -> Iterator[str]:
    names = list(by_name(days))
    rows = [
        [
            f"{day} {weekday_name(day, short=True)}",
            *(describe_value(name, round(values[name], 2)) if name in values else "" for name in names),
        ]
        for day, values in days.items()
    ]
    return _table(title, ["date", *names], rows)


def _table(title: str, headings: list[str], rows: list[list[str]]) -> Iterator[str]:
    if rows:
        head, *body = (f"| {' | '.join(map(literal, cells))} |\n" for cells in [headings, *rows])
        yield from (f"\n## {title}\n\n", head, f"|{'---|' * len(headings)}\n", *body)


def _statistics(days: Days) -> dict[str, dict[str, float]]:
    return {
        name: {"days": len(values)}
        | {
            label: round(measure(values), 2)
            for label, measure in (("mean", fmean), ("median", median), ("lowest", min), ("highest", max))
        }
        for name, values in by_name(days).items()
    }


def _document(summary: Summary) -> dict[str, Any]:
    return {"from": str(summary.period.first), "to": str(summary.period.last), **summary.as_json()}


def _aggregated(summary: Summary, _: HealthHistory) -> Iterator[str]:
    document = _document(summary) | {"overview": _statistics(summary.days) | _statistics(summary.extras)}
    return json.JSONEncoder(ensure_ascii=False, indent=1).iterencode(document)


def _raw(summary: Summary, health: HealthHistory) -> Iterator[str]:
    """A day of samples at a time, as years of them would not fit in memory."""
    yield json.dumps(_document(summary), ensure_ascii=False).removesuffix("}") + ', "samples": ['
    separator = "\n"
    for day in summary.period.days():
        start, end = health.clock.start_of(day), health.clock.start_of(day + timedelta(days=1))
        for series in SERIES:
            if samples := health.samples(series, start, end):
                values = [[f"{moment.isoformat()[:19]}Z", value] for moment, value in samples]
                yield separator + json.dumps({"date": str(day), "series": series, "values": values})
                separator = ",\n"
    yield "\n]}\n"


FORMS: dict[str, tuple[str, Writer]] = {
    "Markdown": (".md", _markdown),
    "Aggregated JSON": (".json", _aggregated),
    "Raw JSON": ("_raw.json", _raw),
}
