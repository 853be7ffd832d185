"""garmin-grafana's CSV export: one file for each measurement."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import batched

from services.clock import Clock, instant
from services.errors import DaywardError
from services.health.garmin import fields, grafana
from services.health.garmin.days import Row
from services.health.history import HealthHistory, Origin
from services.importing.health_import import HealthImport
from services.importing.importer import Format, Progress
from services.importing.upload import Member

MOST_BYTES = 500 * 10**6
_ROWS_AT_ONCE = 20_000
_STRESS_INTERVAL = timedelta(minutes=3)
_TEXTS = {"measurement", "activityName", "activityType", "behavior"}
_NUMBERS = {
    *("totalSteps", "bodyBatteryAtWakeTime", "bodyBatteryHighestValue", "stressLevel", "SleepStageSeconds"),
    *("Activity_ID", "ActivityID", "elapsedDuration", "movingDuration", "status", "value"),
    *(fields.NIGHT | fields.NIGHT_EXTRAS | fields.DAY_EXTRAS | fields.ACTIVITY),
    *(name for names in [*fields.OCCASIONAL.values(), *fields.INTRADAY.values()] for name in names),
}
_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?"?measurement"?([,;\t])"?time\b', re.IGNORECASE)


def run(members: list[Member], progress: Progress, *, health: HealthHistory, clock: Clock) -> str:
    result = HealthImport(GRAFANA_EXPORT.title, Origin.GRAFANA_EXPORT, health)
    daily: dict[str, list[Row]] = defaultdict(list)
    stress: dict[int, float] = {}
    for member in members:
        progress(f"Reading {member.name}")
        for batch in batched(_rows(member), _ROWS_AT_ONCE, strict=False):
            measurement = batch[0]["measurement"]
            if measurement in grafana.DAILY:
                daily[measurement] += batch
            elif measurement == grafana.STRESS:
                grafana.add_stress(stress, batch)
            elif measurement in fields.INTRADAY:
                result.store(grafana.intraday(measurement, batch))
            else:
                break
    # The export does not say when the watch last synced, so its last day is whole only if stress shows it.
    ends = [instant(row["time"]) for name in ("DailyStats", "SleepSummary") for row in daily[name]]
    ends += [instant(max(stress)) + _STRESS_INTERVAL] if stress else []
    result.store(grafana.normalise(daily, stress, clock, max(ends, default=clock.now())))
    return result.report()


def _rows(member: Member) -> Iterator[Row]:
    header = _HEADER.match(member.head)
    assert header
    with member.parsing(MOST_BYTES) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        reader = csv.reader(text, delimiter=header[1].decode(), strict=True)
        names = ["measurement", "time", *next(reader)[2:]]
        for cells in reader:
            if any(cells):
                yield {
                    name: _value(name, cell.strip(), f"{member.name}, line {reader.line_num}")
                    for name, cell in zip(names, cells, strict=True)
                    if cell.strip() and (name in _NUMBERS or name in _TEXTS or name == "time")
                }


def _value(name: str, cell: str, place: str) -> str | float:
    if name in _TEXTS:
        return cell
    with suppress(ValueError):
        if name == "time":
            if (moment := datetime.fromisoformat(cell)).tzinfo:
                return int(moment.timestamp())
        elif math.isfinite(number := float(cell)):
            return number
    raise DaywardError(
        f"{place}: {name} '{cell[:40]}' is not as garmin-grafana writes it. Import the export as it came,"
        " without saving it in a spreadsheet."
    )


GRAFANA_EXPORT = Format(
    title="a garmin-grafana CSV export", recognises=lambda member: bool(_HEADER.match(member.head)), run=run
)
