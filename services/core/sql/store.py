"""The tables in DuckDB's memory. Only the child process imports this."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from typing import Any

import duckdb

from services.core.errors import DaywardError, ForeignTextError
from services.core.sql.basis import DayCounter
from services.core.sql.syntax import ONLY_SELECT, PIVOT_NEEDS_IN, Node, SqlUsage, checked_usage
from services.core.table import DAYS, Basis, Column, QueryResult, is_short_name, quoted
from services.core.trust import Trust

MAX_RESULT_CHARACTERS, MAX_ERROR_CHARACTERS = 20_000_000, 400
TOO_BIG = "The query needs too much memory. Ask for less, or join on the date."
_SETTINGS = """
    SET threads = 1; SET memory_limit = '256MiB'; SET temp_directory = '';
    SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
    SET allow_community_extensions = false; SET allow_persistent_secrets = false;
    SET python_enable_replacements = false; SET enable_progress_bar = false; SET TimeZone = 'UTC';
    SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true;
"""
_COLLECTING = {"string_agg", "list", "array_agg", "group_concat", "listagg"}
"""They show values beside a figure, and so say nothing of the days that it rests on."""
_UNKNOWN_COLUMN = re.compile(r'(?:Referenced column|does not have a column named) "([^"]+)"')


class TableStore:
    def __init__(self) -> None:
        self._db = duckdb.connect()
        self._db.execute(f"{_SETTINGS} CREATE SCHEMA stored")
        self._sources: dict[str, dict[int, Sequence[Column]]] = {}
        listed = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
        self._aggregates = {name for (name,) in self._db.execute(listed).fetchall()} - _COLLECTING

    def usage(self, sql: str) -> SqlUsage:
        return checked_usage(self._parse(sql))

    def load(
        self,
        table: str,
        source: int,
        columns: Sequence[Column],
        batches: Iterable[list[bytes]],
        paths: Collection[str] | None,
    ) -> None:
        """Replace a source's rows, or those with these paths, which in `days` are dates.

        A batch has a JSON list for each column.
        """
        stored = f"stored.source_{source}"
        if paths is None:
            listed = ", ".join(f"{quoted(column.name)} {column.type}" for column in columns)
            self._db.execute(f"CREATE OR REPLACE TABLE {stored} ({listed})")
            self._sources.setdefault(table, {})[source] = columns
            self._db.execute(f"CREATE OR REPLACE VIEW {table} AS {self._joined(table)}")
        else:
            key = "date::VARCHAR" if table == DAYS else "path"
            self._db.execute(f"DELETE FROM {stored} WHERE {key} IN (SELECT unnest(?))", [list(paths)])
        # Read as rows, JSON with 300 columns takes DuckDB a gigabyte.
        lists = ", ".join(f"""unnest(from_json(?, '["{column.type}"]'))""" for column in columns)
        for batch in batches:
            self._db.execute(f"INSERT INTO {stored} SELECT {lists}", [values.decode() for values in batch])

    def query(self, sql: str, now: datetime, max_rows: int) -> QueryResult:
        """The result is foreign if it would differ without the others' text that the query exposes."""
        tree = self._parse(sql)
        usage = checked_usage(tree)
        self._set_time(now)
        answer = self._answer(sql, tree, usage, max_rows)
        is_foreign = False
        if views := self._without_foreign_text(usage):
            try:
                for table, view in views.items():
                    self._db.execute(f"CREATE TEMP VIEW {table} AS {view}")
                is_foreign = repr(self._answer(sql, tree, usage, max_rows, False)) != repr(
                    answer if isinstance(answer, str) else replace(answer, basis=None)
                )
            finally:
                for table in views:
                    self._db.execute(f"DROP VIEW IF EXISTS temp.{table}")
        long_names = {name for name in self._columns(usage.tables) if not is_short_name(name)} - usage.names
        if long_names and not is_foreign:
            shown = repr(answer)
            is_foreign = any(name in shown for name in long_names)
        if isinstance(answer, str):
            raise (ForeignTextError if is_foreign else DaywardError)(answer)
        columns = self._columns(usage.tables)
        growing = [name for name in sorted(usage.names) if name in columns and columns[name].grows]
        if growing and answer.basis and answer.basis.last == now.date():
            answer = replace(answer, remarks=(f"Today counts with its {' and '.join(growing)} so far.",))
        return replace(answer, trust=Trust.FOREIGN if is_foreign else Trust.OWNER)

    def _parse(self, sql: str) -> Node:
        parsed = json.loads(self._value("SELECT json_serialize_sql(?)", sql))
        if parsed["error"] and parsed["error_type"] == "parser":
            raise DaywardError(parsed["error_message"][:MAX_ERROR_CHARACTERS])
        if parsed["error"] and re.search(r"(?i)\bpivot(?:_wider)?\b", sql):
            raise DaywardError(PIVOT_NEEDS_IN)  # DuckDB would first create a type of its values.
        if parsed["error"] or len(parsed["statements"]) != 1:
            raise DaywardError(ONLY_SELECT)
        return dict(parsed["statements"][0]["node"])

    def _value(self, sql: str, *values: object) -> Any:
        return self._db.execute(sql, values).fetchall()[0][0]

    def _set_time(self, now: datetime) -> None:
        """The owner's wall clock, in place of the machine's."""
        day, moment = f"DATE '{now:%Y-%m-%d}'", f"TIMESTAMP '{now:%Y-%m-%d %H:%M:%S}'"
        values = dict.fromkeys(("now", "get_current_timestamp", "current_localtimestamp"), moment)
        values |= dict.fromkeys(("get_current_time", "current_localtime"), f"TIME '{now:%H:%M:%S}'")
        for name, value in (values | {"today": day, "current_date": day}).items():
            self._db.execute(f"CREATE OR REPLACE MACRO {quoted(name)}() AS {value}")

    def _joined(self, table: str) -> str:
        sources = sorted(self._sources[table].items())
        if table != DAYS:
            return " UNION ALL BY NAME ".join(f"FROM stored.source_{number}" for number, _ in sources)
        holders: dict[str, list[str]] = {}
        for number, columns in sources:
            for column in columns:
                holders.setdefault(column.name, []).append(f"source_{number}.{quoted(column.name)}")
        listed = ", ".join(f"coalesce({', '.join(each)}) AS {quoted(name)}" for name, each in holders.items())
        first, *others = (f"stored.source_{number}" for number, _ in sources)
        return f"SELECT {listed} FROM {first}" + "".join(f" FULL JOIN {it} USING (date)" for it in others)

    def _columns(self, tables: Iterable[str]) -> dict[str, Column]:
        sources = (columns for table in tables for columns in self._sources.get(table, {}).values())
        return {column.name: column for columns in sources for column in columns}

    def _without_foreign_text(self, usage: SqlUsage) -> dict[str, str]:
        """A view in place of each table that has some, in a column that the query exposes."""
        views = {}
        for table in usage.tables:
            hidden = ", ".join(
                f"CASE WHEN own THEN {quoted(name)} END AS {quoted(name)}"
                for name, column in self._columns([table]).items()
                if column.foreign and (usage.whole_rows or name in usage.exposed)
            )
            if hidden and self._value(f"SELECT count(*) FROM {table} WHERE own IS NOT TRUE"):
                views[table] = f"SELECT * REPLACE ({hidden}) FROM memory.main.{table}"
        return views

    def _answer(
        self, sql: str, tree: Node, usage: SqlUsage, max_rows: int, with_basis: bool = True
    ) -> QueryResult | str:
        """Or what is wrong, which can quote a value too."""
        try:
            self._db.execute("BEGIN TRANSACTION READ ONLY")
            cursor = self._db.execute(sql)
            rows: list[tuple[Any, ...]] = []
            columns, room = [each[0] for each in cursor.description], MAX_RESULT_CHARACTERS
            while (row := cursor.fetchone()) and len(rows) < max_rows and (room := room - len(str(row))) > 0:
                rows.append(row)
            cursor.abort()
            total = self._db.sql(sql).shape[0] if row else len(rows)
        except duckdb.OutOfMemoryException:
            return TOO_BIG
        except duckdb.Error as error:
            return self._explained(str(error), usage)
        finally:
            self._db.rollback()
        return QueryResult(columns, rows, total, self._basis(tree) if with_basis and rows else None)

    def _explained(self, error: str, usage: SqlUsage) -> str:
        if not (unknown := _UNKNOWN_COLUMN.search(error)):
            return error.partition("\n\nLINE")[0][:MAX_ERROR_CHARACTERS]
        wrong, known = unknown[1].lower(), sorted(self._columns(usage.tables))
        near = sorted((name for name in known if wrong in name or name in wrong.split("_")), key=len)[:5]
        near += get_close_matches(wrong, known, 5, 0.4)
        advice = (
            f"Nearest: {', '.join(dict.fromkeys(near))}." if near else "DESCRIBE lists a table's columns."
        )
        return f"There is no column {unknown[1]} there. {advice}"

    def _basis(self, tree: Node) -> Basis | None:
        with suppress(duckdb.Error):
            if counting := DayCounter(tree, self._aggregates, self._as_sql).sql():
                (days, first, last), *figures = self._db.execute(counting).fetchall()
                return Basis(days, first, last, min(each[0] for each in figures)) if days else None
        return None

    def _as_sql(self, select: Node) -> str | None:
        with suppress(duckdb.Error):
            statement = json.dumps({"error": False, "statements": [{"node": select}]})
            sql: str = self._value("SELECT json_deserialize_sql(?)", statement)
            self._db.execute(f"DESCRIBE {sql}").fetchall()
            return sql
        return None
