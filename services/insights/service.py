"""Feeds the engine from the stored history, and keeps its result until the data changes."""

import asyncio
import zlib
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from config import Settings
from services.charts.kinds import WithAndWithout
from services.core import Clock, Database, DaywardError, Period, Unavailable
from services.core.child import Worker, in_child
from services.core.factor_source import factor_name, has_words, spoken
from services.core.kept import Kept
from services.factors.outcome_words import NOTED
from services.factors.outcomes import Outcomes, days_of
from services.factors.service import Factors
from services.health.history import HealthHistory
from services.health.metrics import metric_named
from services.insights import work
from services.insights.intraday import Span, responses
from services.insights.results import (
    MIN_DAYS,
    BeforeAndAfter,
    Comparison,
    Difference,
    Estimate,
    Finding,
    NightlyAnalysis,
    PairedDay,
)
from services.insights.tables import Roles, Tables, arrange, values_named

HISTORY_DAYS = 5 * 366
_MAX_LAG, _SETTLED_AFTER = timedelta(days=3), timedelta(days=7)
_MAX_WAIT_SECONDS = 10
_AROUND = timedelta(days=180)


class Insights:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        clock: Clock,
        health: HealthHistory,
        factors: Factors,
        outcomes: Outcomes,
    ) -> None:
        self._db, self._clock, self._health = db, clock, health
        self._settings, self._factors, self._outcomes = settings, factors, outcomes
        self._fingerprints = Kept[tuple[int | None, int]](db)
        self._renewal: asyncio.Task[NightlyAnalysis | None] | None = None
        self._worker = Worker()

    def tables(self, period: Period | None = None) -> Tables:
        """By default the latest INSIGHTS_DAYS, and further back if the watch's figures ended. Blocking."""
        if not period:
            days = self._settings.insights_days
            recent = Period.ending(self._clock.today(), days)
            first = min(recent.first, self._health.span_of_latest(days).first)
            period = Period(first - _MAX_LAG, recent.last)
        tracked, shown = self._factors.table(period), self._outcomes.shown()
        outcomes = {outcome.metric.name: outcome.metric for outcome in shown}
        for day, values in days_of(shown, period).items():
            tracked.setdefault(day, {}).update(values)
        workouts = sorted({factor_name(activity.kind) for activity in self._health.activities(period)})
        roles = Roles(outcomes, workouts, self._health.watch_changes(period))
        return arrange(self._health.days(period), tracked, roles)

    async def current(self) -> NightlyAnalysis | None:
        """Analysed again if a day has passed or the data has changed. None with too few days to try."""
        today = self._clock.today()
        basis, signs = await asyncio.to_thread(self._fingerprint, today)
        if basis is None:
            self._store("insights", {})
        elif basis != self._db.get_state("insights", {}).get("basis"):
            await self.refresh()
        self._store("insights_checked", [str(today), signs])
        return self._stored()

    async def recent(self) -> NightlyAnalysis | None:
        """Like `current`, but quick: new days and changes in older notes wait for the nightly job."""
        day, signs = self._db.get_state("insights_checked", [None, None])
        if day and signs == await asyncio.to_thread(self._signs_of_change, date.fromisoformat(day)):
            return self._stored()
        if not self._renewal or self._renewal.done():
            self._renewal = asyncio.create_task(self.current())
        # A slow analysis goes on, so that a later call finds it done.
        if (await asyncio.wait([self._renewal], timeout=_MAX_WAIT_SECONDS))[1]:
            raise Unavailable("The changed data is still being analysed. Ask again in a minute.")
        return self._renewal.result()

    async def refresh(self, tables: Tables | None = None) -> NightlyAnalysis:
        tables, today = tables or await asyncio.to_thread(self.tables), self._clock.today()
        nightly = await in_child(work.nightly, tables, today)
        basis = await asyncio.to_thread(_basis, tables, today)
        self._db.set_state("insights", nightly.model_dump(mode="json") | {"basis": basis})
        signs = await asyncio.to_thread(self._signs_of_change, today)
        self._db.set_state("insights_checked", [str(today), signs])
        return nightly

    def told_in(self, period: Period) -> list[tuple[str, str, bool]]:
        """What was news then: each finding's factor and metric, and whether the metric rises."""
        query = "SELECT * FROM findings_told WHERE told_on BETWEEN ? AND ? ORDER BY told_on"
        rows = self._db.all(query, str(period.first), str(period.last))
        return [(row["factor"], row["metric"], bool(row["rising"])) for row in rows]

    def take_news(self, findings: list[Finding]) -> list[Finding]:
        """The firm findings that the owner has not been told, which now count as told."""
        news = []
        for finding in (finding for finding in findings if finding.firm):
            fresh = [
                self._db.execute(
                    "INSERT OR IGNORE INTO findings_told VALUES (?, ?, ?, ?)",
                    *(name, finding.metric, finding.effect > 0, str(self._clock.today())),
                ).rowcount
                for name in (finding.factor, *finding.twins)
            ]
            news += [finding] * all(fresh)
        return news

    async def pair(self, factor: str, metric: str) -> tuple[Tables, str, str]:
        """The tables, and the names that these two have in them."""
        tables = await asyncio.to_thread(self.tables)
        metrics = tables.roles.metrics
        outcome, wanted = metric_named(metric, metrics.values()).name, factor_name(factor)
        names = {factor_name(name): name for values in tables.factors.values() for name in values}
        names = {spelt.removesuffix(NOTED): name for spelt, name in names.items()} | names
        # The watch's figures and the owner's outcomes are factors for each other.
        others = {name for values in tables.metrics.values() for name in values if name in metrics}
        others = {
            name for name in others if (name in tables.roles.outcomes) != (outcome in tables.roles.outcomes)
        }
        labels = {factor_name(metrics[name].label): name for name in others}
        names |= {name: name for name in others}
        if (name := (labels | names).get(self._factors.edits.merges().get(wanted, wanted))) is None:
            known = ", ".join(sorted(names)) or "none yet"
            raise DaywardError(f"There is no factor named {factor!r}. The factors are: {known}.")
        return tables, name, outcome

    async def estimates(self, tables: Tables, factor: str, metric: str) -> list[Estimate]:
        return await self._in_worker(work.estimates, tables, factor, metric)

    async def compare(self, first: Period, second: Period) -> list[Comparison]:
        if first == second:
            raise DaywardError("The two periods are the same. Give two different ranges of days.")
        around = [Period(period.first - _AROUND, period.last + _AROUND) for period in (first, second)]
        whole = Period(min(it.first for it in around), max(it.last for it in around))
        tables = await asyncio.to_thread(self.tables, whole)
        return await self._in_worker(work.compare_periods, tables.within(*around), first, second)

    async def before_and_after(self, metric: str, start: date) -> BeforeAndAfter:
        if start > self._clock.today():
            raise DaywardError(f"{start} lies in the future. Give the day on which it began.")
        tables = await asyncio.to_thread(self.tables, Period(start - _AROUND, start + _AROUND))
        outcome = metric_named(metric, tables.roles.metrics.values())
        if not values_named(tables.metrics, outcome.name):
            raise DaywardError(f"{outcome.label} was not recorded around {start}. Check the date.")
        return await self._in_worker(work.before_and_after, tables, outcome.name, start)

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
        return len(found), await self._in_worker(work.mean_response, found) if found else None

    def paired_days(self, estimate: Estimate) -> list[PairedDay]:
        """The days on which both are known, oldest first, as recorded. Blocking."""
        tables, marked = self.tables(), set(estimate.days)
        factors = tables.metrics if estimate.factor in tables.roles.metrics else tables.factors
        pairs = []
        for day, figures in tables.metrics.items():
            earlier = day - timedelta(days=estimate.lag)
            if estimate.metric in figures and estimate.factor in factors.get(earlier, ()):
                amount, value = factors[earlier][estimate.factor], figures[estimate.metric]
                pairs.append(PairedDay(earlier, amount, day, value, earlier in marked))
        return pairs

    def chart(self, estimate: Estimate) -> WithAndWithout:
        """With nothing allowed for. Blocking."""
        groups: dict[bool, list[float]] = {True: [], False: []}
        for pair in self.paired_days(estimate):
            groups[pair.is_with].append(pair.value)
        name = f"{'higher ' * bool(estimate.step)}{spoken(estimate.factor)}"
        return WithAndWithout(estimate.outcome, name, groups[True], groups[False], "Each day as recorded.")

    async def _in_worker[*A, R](self, function: Callable[[*A], R], *arguments: *A) -> R:
        """It stays for a follow-up question, as loading its libraries takes longer than most of the work."""
        async with self._worker.reserved(self._settings.idle_seconds):
            return await self._worker.call(function, *arguments)

    def _fingerprint(self, today: date) -> tuple[int | None, int]:
        """The basis, or None with too few days, and the signs of change. Blocking."""

        def take() -> tuple[int | None, int]:
            signs, tables = self._signs_of_change(today), self.tables()
            return _basis(tables, today) if len(tables.metrics) >= MIN_DAYS else None, signs

        inputs = today, self._outcomes.tracked(), self._health.watch_choices()
        return self._fingerprints.get("current", inputs, take)

    def _store(self, key: str, value: object) -> None:
        """Only a change is written, as an open Health page asks every few seconds."""
        if value != self._db.get_state(key):
            self._db.set_state(key, value)

    def _stored(self) -> NightlyAnalysis | None:
        stored = self._db.get_state("insights")
        return NightlyAnalysis.model_validate(stored) if stored else None

    def _signs_of_change(self, day: date) -> int:
        """What is private, the owner's edits of factors, and imports of earlier days. Blocking."""
        edits = self._factors.edits
        edited = edits.merges(), sorted(edits.hidden()), edits.corrections()
        signs = self._settings.private_folders, edited, self._health.checksum_before(day - _SETTLED_AFTER)
        return zlib.crc32(repr((signs, self._settings.insights_days)).encode())


def _basis(tables: Tables, today: date) -> int:
    """Today's values are left out. They arrive all day, and one day hardly moves a result."""
    settled = [row for days in (tables.metrics, tables.factors) for row in days.items() if row[0] < today]
    # Row by row, as one call over all the years would let no other thread run.
    return zlib.crc32("".join([repr(part) for part in (today, *settled, tables.roles)]).encode())
