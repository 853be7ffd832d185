"""What the bot runs in the child process. The bot imports this too, so it imports little."""

import os
import threading
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from services.core.errors import DaywardError
from services.core.sql.syntax import SqlUsage
from services.core.table import Column, QueryResult
from services.core.trust import Trust

if TYPE_CHECKING:
    from services.core.sql.store import TableStore

MAX_BYTES = 420 * 2**20
"""Below 512 MiB by what a query can take between two looks."""
SECONDS_BETWEEN_LOOKS = 0.005


@cache
def _store() -> "TableStore":
    from services.core.sql.store import TableStore

    return TableStore()


def start() -> int:
    """A new number means a new child, which holds no tables."""
    _store()
    return os.getpid()


def usage(sql: str) -> SqlUsage:
    return _store().usage(sql)


def load(
    table: str,
    source: int,
    columns: Sequence[Column],
    batches: list[list[bytes]],
    paths: Collection[str] | None,
) -> None:
    _store().load(table, source, columns, batches, paths)


def query(sql: str, now: datetime, max_rows: int) -> QueryResult | tuple[str, Trust]:
    """Or an error with its label. DuckDB's own limit misses long strings and lists, so memory is watched."""
    import psutil

    done, process = threading.Event(), psutil.Process()

    def watch() -> None:
        while not done.wait(SECONDS_BETWEEN_LOOKS):
            if process.memory_info().rss > MAX_BYTES:
                os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        return _store().query(sql, now, max_rows)
    except DaywardError as error:
        return str(error), error.trust
    finally:
        done.set()
