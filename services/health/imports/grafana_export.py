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

from services.core import Clock, DaywardError, instant
from services.health.garmin import fields, grafana
from services.health.garmin.days import Row
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, HealthImport
from services.importing.format import Format, ImportRun
from services.importing.upload import Member, parsing

TITLE = "a garmin-grafana CSV export"
MAX_BYTES = 500 * 10**6
_ROWS_AT_ONCE = 20_000
_STRESS_INTERVAL = timedelta(minutes=3)
_TEXTS = {"measurement", "activityName", "activityType", "behavior", "Device"}
_NUMBERS = {
    *("totalSteps", "bodyBatteryAtWakeTime", "bodyBatteryHighestValue", "stressLevel", "SleepStageSeconds"),
    *("ActivityID", "elapsedDuration", "movingDuration", "status", "value"),
    *(fields.NIGHT | fields.NIGHT_EXTRAS | fields.DAY_EXTRAS | fields.ACTIVITY),
}.union(*fields.OCCASIONAL.values(), *fields.INTRADAY.values())
_KEYS = {"measurement", "time"}


def _folded(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


_COLUMNS = {_folded(name): name for name in _KEYS | _TEXTS | _NUMBERS}


def _delimiter(member: Member) -> str | None:
    """None unless the first line is the header of a measurement."""
    line = member.head.partition(b"\n")[0].decode(errors="replace")
    if "measurement" not in line.casefold():
        return None
    return next((mark for mark in ",;\t" if set(map(_folded, line.split(mark))) >= _KEYS), None)


def _rows(member: Member) -> Iterator[Row]:
    with member.open(MAX_BYTES) as file, parsing(member.name):
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        reader = csv.reader(text, delimiter=_delimiter(member) or ",", skipinitialspace=True, strict=True)
        names = [_COLUMNS.get(_folded(heading)) for heading in next(reader)]
        for cells in reader:
            if "".join(cells).strip():
                yield {
                    name: _value(name, cell.strip(), f"{member.name}, line {reader.line_num}")
                    for name, cell in zip(names, cells, strict=True)
                    if name and (cell.strip() or name in _KEYS)
                }


def _value(name: str, cell: str, place: str) -> str | float:
    if name in _TEXTS and cell:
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


def grafana_export_format(health: HealthHistory, clock: Clock) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        result = HealthImport(TITLE, Origin.GRAFANA_EXPORT, health)
        daily: dict[str, list[Row]] = defaultdict(list)
        stress: dict[int, float] = {}
        for member in members:
            run.progress(f"Reading {member.name}")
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
        # The export does not say when the watch last synced, so its last day is whole only if stress shows
        # it.
        ends = [instant(row["time"]) for name in ("DailyStats", "SleepSummary") for row in daily[name]]
        ends += [instant(max(stress)) + _STRESS_INTERVAL] if stress else []
        result.store(grafana.normalise(daily, stress, clock, max(ends, default=clock.now())))
        return result.report()

    return Format(
        title=TITLE, recognises=lambda member: bool(_delimiter(member)), run=read, tables=HEALTH_TABLES
    )
