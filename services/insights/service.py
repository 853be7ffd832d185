"""Feeds the engine from the stored history, and keeps its latest result."""

import asyncio
import zlib
from datetime import date, timedelta
from functools import partial

from config import Settings
from services.charts.kinds import WithAndWithout
from services.core import Clock, Database, DaywardError, Period
from services.core.child import in_child
from services.core.factor_source import factor_name, has_words, spoken
from services.factors.service import Factors
from services.health.history import Days, HealthHistory
from services.insights import work
from services.insights.intraday import Span, responses
from services.insights.results import Comparison, Difference, Estimate, Finding, NightlyAnalysis

HISTORY_DAYS = 5 * 366
_MAX_LAG, _SETTLED_AFTER = timedelta(days=3), timedelta(days=7)
_AROUND_PERIODS = timedelta(days=180)


class Insights:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, health: HealthHistory, factors: Factors
    ) -> None:
        self._settings = settings
        self._db, self._clock, self._health, self._factors = db, clock, health, factors

    def tables(self) -> tuple[Days, Days]:
        """The metrics and the factors. Blocking."""
        span = self._health.span_of_latest(HISTORY_DAYS)
        history = Period(span.first - _MAX_LAG, span.last)
        return self._health.days(history), self._factors.table(history)

    def latest(self) -> NightlyAnalysis | None:
        """The stored analysis, or None if anything has changed other than new days arriving."""
        stored = self._db.get_state("insights")
        holds = stored and stored["basis"] == self._basis(date.fromisoformat(stored["day"]))
        return NightlyAnalysis.model_validate(stored) if holds else None

    async def refresh(self) -> NightlyAnalysis:
        today = self._clock.today()
        basis, tables = self._basis(today), await asyncio.to_thread(self.tables)
        nightly = await in_child(work.nightly, *tables, today)
        self._db.set_state("insights", nightly.model_dump(mode="json") | {"basis": basis})
        return nightly

    def take_news(self, findings: list[Finding]) -> list[Finding]:
        """The firm findings that the owner has not been told, which now count as told."""
        news = []
        for finding in (finding for finding in findings if finding.firm):
            fresh = [
                self._db.execute(
                    "INSERT OR IGNORE INTO findings_told VALUES (?, ?, ?)",
                    *(name, finding.metric, finding.effect > 0),
                ).rowcount
                for name in (finding.factor, *finding.twins)
            ]
            news += [finding] * all(fresh)
        return news

    async def estimates(self, factor: str, metric: str) -> list[Estimate]:
        metrics, factors = await asyncio.to_thread(self.tables)
        names = {factor_name(name): name for values in factors.values() for name in values}
        wanted = factor_name(factor)
        if (name := names.get(self._factors.edits.merges().get(wanted, wanted))) is None:
            known = ", ".join(sorted(names)) or "none yet"
            raise DaywardError(f"There is no factor named {factor!r}. The factors are: {known}.")
        return await in_child(work.estimates, metrics, factors, name, metric)

    async def compare(self, first: Period, second: Period) -> list[Comparison]:
        if first == second:
            raise DaywardError("The two periods are the same. Give two different ranges of days.")
        metrics: Days = {}
        for period in (first, second):
            around = Period(period.first - _AROUND_PERIODS, period.last + _AROUND_PERIODS)
            metrics |= await asyncio.to_thread(self._health.days, around)
        return await in_child(work.compare_periods, metrics, first, second)

    def occurrences(self, event: str) -> list[Span]:
        """The recorded activities whose kind or name holds these words. Blocking."""
        return [
            (activity.start, activity.end)
            for activity in self._health.activities(Period.ending(self._clock.today(), HISTORY_DAYS))
            if has_words(activity.kind, event) or has_words(activity.name, event)
        ]

    async def response(self, spans: list[Span], series: str, *, after: bool) -> tuple[int, Difference | None]:
        """How many occurrences could be measured, and their mean response."""
        read = partial(self._health.samples, series)
        found = await asyncio.to_thread(responses, spans, read, self._clock, after=after)
        return len(found), await in_child(work.mean_response, found) if found else None

    def chart(self, estimate: Estimate) -> WithAndWithout:
        """The days as recorded, with nothing allowed for. Blocking."""
        metrics, factors = self.tables()
        marked = set(estimate.days)
        groups: dict[bool, list[float]] = {True: [], False: []}
        for day, figures in metrics.items():
            earlier = day - timedelta(days=estimate.lag)
            if estimate.metric in figures and estimate.factor in factors.get(earlier, ()):
                groups[earlier in marked].append(figures[estimate.metric])
        name = f"{'higher ' * bool(estimate.step)}{spoken(estimate.factor)}"
        return WithAndWithout(estimate.metric, name, groups[True], groups[False], "Each day as recorded.")

    def _basis(self, day: date) -> int:
        """Changes with what is private, with the owner's edits of factors, and with an import."""
        edits = self._factors.edits
        parts = (
            self._settings.private_folders,
            edits.merges(),
            sorted(edits.hidden()),
            edits.corrections(),
            self._health.size_before(day - _SETTLED_AFTER),
        )
        return zlib.crc32(repr(parts).encode())
