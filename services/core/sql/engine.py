"""Keeps the child's tables up to date, reading only what a query needs and what has changed."""

import asyncio
import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import batched, chain, zip_longest
from typing import Any

from services.core.child import Worker
from services.core.clock import Clock
from services.core.database import Database
from services.core.errors import DaywardError, ForeignTextError, Unavailable
from services.core.history import ANY_FILE
from services.core.sql import child
from services.core.sql.syntax import SqlUsage
from services.core.table import DAYS, Column, Outline, QueryResult, Rows, Series, TableSource
from services.core.table_versions import TableVersions
from services.core.trust import Trust

MAX_SECONDS = 4.5
MAX_SQL_CHARACTERS, ROWS_AT_ONCE = 10_000, 1_000
STOPPED = "The query was stopped, as it took too much time or memory. Ask for less, or join on the date."

type Files = Mapping[str, Hashable]


@dataclass
class _Loaded:
    stamp: Hashable
    files: Files
    versions: dict[str, int]
    columns: dict[str, Column]
    remark: str
    series: Series


def _as_json(values: list[object]) -> bytes:
    return json.dumps(values, default=str, ensure_ascii=False).encode(errors="replace")


def _as_rows(series: Series, days: set[date]) -> Rows:
    named = [(column.name, values) for column, values in series.items()]
    by_day = {day: {name: values[day] for name, values in named if day in values} for day in sorted(days)}
    return Rows([{**row, "date": day} for day, row in by_day.items() if row], list(series))


def _changed_days(old: Series, new: Series) -> set[date]:
    changed = (column for column in new if new[column] is not old[column])
    return {day for column in changed for day, _ in new[column].items() ^ old[column].items()}


class QueryEngine:
    def __init__(
        self, sources: Callable[[], list[TableSource]], db: Database, clock: Clock, idle_seconds: float
    ) -> None:
        self._declared, self._clock, self._versions = sources, clock, TableVersions(db)
        self._worker, self._child_id, self._idle_seconds = Worker(), 0, idle_seconds
        self._loaded: dict[int, _Loaded] = {}
        self._outlines: dict[int, tuple[object, Outline]] = {}
        self._outlining = asyncio.Lock()

    @cached_property
    def _sources(self) -> dict[int, TableSource]:
        return dict(enumerate(self._declared()))

    async def outline(self) -> dict[str, Outline]:
        async with self._outlining:
            return await asyncio.to_thread(self._outline)

    async def query(self, sql: str, max_rows: int) -> QueryResult:
        if len(sql) > MAX_SQL_CHARACTERS:
            raise DaywardError(f"A query may have {MAX_SQL_CHARACTERS:,} characters at most.")
        sql = sql.encode(errors="replace").decode()
        async with self._worker.reserved(self._idle_seconds):
            if (child_id := await self._worker.call(child.start)) != self._child_id:
                self._child_id, self._loaded = child_id, {}
            usage = await self._limited(child.usage, sql)
            needed = self._sources_of(usage)
            named = self._named_among(needed, usage)
            result = await self._run(sql, max_rows, named)
            if not isinstance(result, QueryResult) and named != needed:  # It may name a new column.
                result = await self._run(sql, max_rows, needed)
        if not isinstance(result, QueryResult):
            raise (ForeignTextError if result[1] is Trust.FOREIGN else DaywardError)(result[0])
        sources = [self._sources[number] for number in needed]
        quotes_files = any(it.files is not dict or it.read_series for it in sources) and any(
            isinstance(value, str | list | dict) for row in result.rows for value in row
        )
        return replace(result, paths=(ANY_FILE,) * quotes_files)

    async def _run(self, sql: str, max_rows: int, sources: list[int]) -> QueryResult | tuple[str, Trust]:
        list_files, remarks = cache(lambda files: files()), []  # Sources may share their files.
        for number in sources:
            source = self._sources[number]
            remarks.append(await source.refresh() if source.refresh else "")
            if change := await asyncio.to_thread(self._read_change, number, list_files):
                loaded, batches, paths = change
                self._loaded.pop(number, None)
                columns = list(loaded.columns.values())
                await self._worker.call(child.load, source.table, number, columns, batches, paths)
                self._loaded[number] = loaded
            remarks.append(self._loaded[number].remark)
        result = await self._limited(child.query, sql, self._clock.local().replace(tzinfo=None), max_rows)
        return (
            replace(result, remarks=(*result.remarks, *filter(None, remarks)))
            if isinstance(result, QueryResult)
            else result
        )

    async def _limited[*A, R](self, function: Callable[[*A], R], *arguments: *A) -> R:
        try:
            async with asyncio.timeout(MAX_SECONDS):
                return await self._worker.call(function, *arguments)
        except (TimeoutError, Unavailable):
            raise DaywardError(STOPPED) from None

    def _sources_of(self, usage: SqlUsage) -> list[int]:
        tables = list(dict.fromkeys(source.table for source in self._sources.values()))
        if unknown := usage.tables - usage.defined - set(tables):
            near = get_close_matches(min(unknown), tables, len(tables), 0)
            raise DaywardError(f"There is no table {min(unknown)}. There are: {', '.join(near)}.")
        return [number for number, source in self._sources.items() if source.table in usage.tables]

    def _named_among(self, sources: list[int], usage: SqlUsage) -> list[int]:
        """A new note may change any habit, which is slow to work out. A query on sleep need not wait."""
        joined = [number for number in sources if self._sources[number].table == DAYS]
        if usage.whole_rows or not all(number in self._loaded for number in joined):
            return sources
        named = [number for number in joined if self._loaded[number].columns.keys() & usage.names - {"date"}]
        return [number for number in sources if not named or number in named or number not in joined]

    def _read_change(
        self, number: int, list_files: Callable[[Callable[[], Files]], Files]
    ) -> tuple[_Loaded, list[list[bytes]], list[str] | None] | None:
        """What will then be loaded, the rows as JSON, and the files whose rows they replace, if not all."""
        source, old, paths = self._sources[number], self._loaded.get(number), None
        series: Series = {}
        versions: dict[str, int] = {}
        try:
            stamp, files = (self._clock.today(), source.stamp()), list_files(source.files)
            if old and (old.stamp != stamp or old.versions != self._versions.of(old.versions)):
                old = None
            if source.read_series:
                series = source.read_series()
                if old and list(old.series) == list(series):
                    if not (days := _changed_days(old.series, series)):
                        old.series = series
                        return None
                    found, paths = _as_rows(series, days), list(map(str, days))
                else:
                    found = self._read(number, series)
            elif old and old.files == files:
                return None
            elif source.read_files:
                # After a remark, all are read again: only that tells whether it still holds.
                if old and not old.remark:
                    paths = list({path for path, _ in old.files.items() ^ files.items()})
                found = source.read_files(files.keys() & paths if paths else files)
            else:
                with self._versions.of_tables_read() as versions:
                    found = self._read(number)
        except Unavailable as error:
            if source.table != DAYS:
                raise
            stamp, files, versions, found = (
                None,
                {},
                {},
                Rows((), remark=f"Some columns are missing. {error}"),
            )
        columns = {column.name: column for column in (*source.columns, *found.columns)}
        encoded = [
            [_as_json([row.get(name) for row in rows]) for name in columns]
            for rows in batched(found.rows, ROWS_AT_ONCE, strict=False)
        ]
        return _Loaded(stamp, files, versions, columns, found.remark, series), encoded, paths

    def _read(self, number: int, series: Series | None = None) -> Rows:
        """Also keeps its outline."""
        source = self._sources[number]
        key = self._outline_key(source)
        if source.read_series:
            series = source.read_series() if series is None else series
            found = _as_rows(series, set[date]().union(*series.values()))
        else:
            assert source.read
            found = source.read()
        rows: list[Any] = list(found.rows)
        if source.columns_follow:
            dates: list[date] = [row["date"] for row in rows]
            columns = {column.name: column for column in found.columns}
            self._outlines[number] = key, Outline(columns, (min(dates), max(dates)) if dates else None)
        return found._replace(rows=rows)

    def _outline_key(self, source: TableSource) -> object:
        return self._clock.today(), self._versions.of(source.columns_follow)

    def _outline(self) -> dict[str, Outline]:
        tables: dict[str, Outline] = {}
        for number, source in self._sources.items():
            key, own = self._outlines.get(number, (None, Outline({})))
            if source.columns_follow and key != self._outline_key(source):
                try:
                    self._read(number)
                    own = self._outlines[number][1]
                except DaywardError:
                    own = Outline({})
            before = tables.get(source.table, Outline({}))
            dates = [*(before.dates or ()), *(own.dates or ())]
            added = {column.name: column for column in source.columns} | own.columns
            # In turns, so that one source with many columns does not crowd another's out of the prompt.
            in_turns = chain.from_iterable(zip_longest(before.columns.items(), added.items()))
            columns = dict(filter(None, in_turns))
            tables[source.table] = Outline(columns, (min(dates), max(dates)) if dates else None)
        return tables
