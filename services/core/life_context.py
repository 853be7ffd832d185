"""Joins every source's view of a range of days into one life context."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from services.core.clock import Clock
from services.core.errors import DaywardError, explain
from services.core.period import Period
from services.core.section import ContextSource, Section
from services.core.sql.engine import QueryEngine
from services.core.table import Outline, QueryResult
from services.core.trust import Trust
from services.core.wording import exact_date

SOURCE_SECONDS = 20
HEAD_START_SECONDS = 0.1
"""Threads that run at once slow each other by half, so only a slow source is not waited for."""
MAX_ROWS = 10_000


@dataclass(frozen=True)
class LifeContext:
    period: Period
    sections: dict[ContextSource, Section]

    @property
    def trust(self) -> Trust:
        return Trust.of(*(section.trust for section in self.sections.values()))

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(path for section in self.sections.values() for path in section.paths)

    def as_json(self) -> dict[str, Any]:
        joined: dict[str, Any] = {"from": self.period.first.isoformat(), "to": self.period.last.isoformat()}
        for source, section in self.sections.items():
            cause = section.unavailable or section.stale
            joined[source.name] = {"status": section.status, "cause": cause, "days": []} | section.data
        return joined

    def as_markdown(self, budget: int) -> str:
        """About `budget` characters at most. What a short section leaves over goes to the longer ones."""
        texts = {}
        # Each is rendered once, those with the least data first.
        by_size = sorted(self.sections, key=lambda source: len(self.sections[source].data.get("days", ())))
        for position, source in enumerate(by_size):
            share = budget // (len(by_size) - position)
            texts[source] = _describe(source, self.sections[source], share)
            budget -= min(share, len(texts[source]))
        heading = f"# {exact_date(self.period.first)} to {exact_date(self.period.last)}"
        return "\n\n".join([heading, *(texts[source] for source in self.sections)])


def _describe(source: ContextSource, section: Section, budget: int) -> str:
    if section.unavailable:
        return f"## {source.title}\nUnavailable: {section.unavailable}"
    warning = f"May be out of date: {section.stale}\n" if section.stale else ""
    return f"## {source.title}\n{warning}{section.render(budget)}"


class LifeContextService:
    def __init__(self, sources: Callable[[], list[ContextSource]], tables: QueryEngine, clock: Clock) -> None:
        self._declared, self._tables, self._clock = sources, tables, clock

    @cached_property
    def _sources(self) -> dict[str, ContextSource]:
        return {source.name: source for source in sorted(self._declared(), key=lambda source: source.name)}

    def names(self) -> list[str]:
        return list(self._sources)

    def period(self, first: date | None, last: date | None) -> Period:
        """Without an end it runs to today, and without a start it is a week long."""
        last = last or max(self._clock.today(), first or date.min)
        return Period(first, last) if first else Period.ending(last, 7)

    async def fetch(
        self,
        period: Period,
        include: Collection[str] = (),
        without: Collection[str] = (),
        open_foreign: bool = False,
    ) -> LifeContext:
        """Load the named sources, or all but `without`. Private folders are left out.

        Foreign entries are stubs, unless `open_foreign`.
        """
        if unknown := set(include) - self._sources.keys():
            raise DaywardError(
                f"There is no source named {min(unknown)}. Choose from: {', '.join(self._sources)}."
            )
        wanted = include or self._sources.keys() - without
        sources = [source for name, source in self._sources.items() if name in wanted]
        loads = {}
        async with asyncio.TaskGroup() as group:
            for source in sources:
                loads[source] = group.create_task(self.load(source, period, open_foreign))
                await asyncio.wait([loads[source]], timeout=HEAD_START_SECONDS)
        return LifeContext(period, {source: load.result() for source, load in loads.items()})

    async def query(self, sql: str, max_rows: int = MAX_ROWS) -> QueryResult:
        """Run one SELECT over the features' tables. Private folders are left out."""
        return await self._tables.query(sql, max_rows)

    async def outline(self) -> dict[str, Outline]:
        """The tables, with this owner's columns. It needs no DuckDB."""
        return await self._tables.outline()

    async def load(self, source: ContextSource, period: Period, open_foreign: bool) -> Section:
        """A source that fails or takes too long is unavailable, with the cause."""
        try:
            async with asyncio.timeout(SOURCE_SECONDS):
                return await source.load(period, open_foreign)
        except TimeoutError:
            return Section(unavailable=f"It did not answer within {SOURCE_SECONDS} seconds.")
        except Exception as error:
            return Section(unavailable=explain(error))
