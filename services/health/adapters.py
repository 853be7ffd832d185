"""What the health history adds to the life context, the factors and the briefing."""

import asyncio
from contextlib import suppress
from datetime import date, timedelta

from config import Settings
from services.core import Clock, Period, Unavailable, literal
from services.core.briefing import BriefingSection, Paragraph
from services.core.factor_source import FactorSource, Mark, Record, factor_name, waking_day
from services.core.scheduler import NotYet, Occurrence
from services.core.section import ContextSource, Section
from services.core.wording import describe_day, describe_span
from services.health.figures import has_last_night, morning_figures
from services.health.history import HealthHistory
from services.health.summary import Summary
from services.health.sync import HealthSync
from services.importing.folder import ImportFolder

OLD_SYNC = timedelta(hours=3)
LATE_HOUR = 20
CHECK_EVERY = timedelta(minutes=5)


def _section(
    period: Period, health: HealthHistory, sync: HealthSync, clock: Clock, failure: str | None
) -> Section:
    summary, latest = Summary.of(health, period), health.latest(clock.today())
    if latest is None and summary.empty:
        empty = f"{sync.names} holds no health data yet." if sync.configured else "No watch is connected."
        return Section(data=summary.as_json(), unavailable=failure or empty)
    causes = filter(None, [failure, _behind(period, latest, sync, clock)])
    return Section(data=summary.as_json(), render=summary.render, stale=" ".join(causes) or None)


def _behind(period: Period, latest: date | None, sync: HealthSync, clock: Clock) -> str | None:
    """How old the newest data is, if that is old and the period reaches beyond it."""
    if synced_at := sync.watch_synced_at:
        age, local = clock.now() - synced_at, clock.local(synced_at)
        if age > OLD_SYNC and period.last >= local.date():
            return f"The watch last synced {describe_span(age)} ago, at {local:%F %H:%M}."
    elif latest and latest < min(period.last, clock.today()):
        return f"The latest figures are from {describe_day(latest, clock.today())}."
    return None


def health_context(health: HealthHistory, health_sync: HealthSync, clock: Clock) -> ContextSource:
    """Nights and days from the local health history, refreshed first."""

    async def load(period: Period, open_foreign: bool) -> Section:
        failure = await health_sync.try_refresh(period)
        return await asyncio.to_thread(_section, period, health, health_sync, clock, failure)

    return ContextSource(name="health", title="Health", load=load)


def health_factors(health: HealthHistory) -> FactorSource:
    """Bedtime, the watch's lifestyle journal and the owner's own columns in an imported table."""

    def read(period: Period) -> list[Record]:
        days = health.factors(period).items()
        marks = (
            Mark(day, name, value, "Health data") for day, values in days for name, value in values.items()
        )
        return [Record(marks, measured=True)]

    return FactorSource(read=read)


def workout_factors(health: HealthHistory, clock: Clock) -> FactorSource:
    """Workouts that the watch recorded: any, each kind, and late ones."""

    def read(period: Period) -> list[Record]:
        marks, late, untimed = list[Mark](), list[Mark](), set()
        for activity in health.activities(period):
            start, end = clock.local(activity.start), clock.local(activity.end)
            # An activity's own name may come from someone else's course or workout, so only its kind is used.
            names, is_timed = ["workout", factor_name(activity.kind)], not activity.is_untimed(clock)
            evidence = (
                f"Recorded{f' at {start:%H:%M}' * is_timed}: {activity.kind}, {activity.minutes:.0f} min"
            )
            if not is_timed:
                untimed.add(activity.day)
            elif end.hour >= LATE_HOUR or waking_day(end) < end.date():
                late.append(Mark(activity.day, "late_workout", 1, evidence))
            marks += [Mark(activity.day, name, 1, evidence) for name in dict.fromkeys(names)]
        if not marks:
            return []
        worn = {day for day, figures in health.days(period).items() if figures.get("steps")}
        watched = worn | {mark.day for mark in marks}
        return [Record(marks, watched), Record(late, watched - untimed)]

    return FactorSource(read=read)


def health_briefing(
    health: HealthHistory, sync: HealthSync, folder: ImportFolder, settings: Settings, clock: Clock
) -> BriefingSection:
    """Last night's figures, for which the briefing waits."""

    async def section(occurrence: Occurrence) -> Paragraph | NotYet:
        now, today, warning = clock.now(), clock.today(), ""
        try:
            await sync.refresh(max_age=timedelta(minutes=1))
        except Unavailable as error:
            warning = f"\n\n⚠️ The figures may be out of date. {literal(str(error))}"
        with suppress(Unavailable):  # which the folder's own job reports
            await folder.look()
        deadline = occurrence.at + timedelta(minutes=settings.briefing_wait_minutes)
        if (
            not occurrence.by_hand
            and (sync.configured or (folder.is_live and has_last_night(health, today - timedelta(days=1))))
            and now < deadline
            and not has_last_night(health, today)
        ):
            return NotYet("the watch to sync", min(now + CHECK_EVERY, deadline))
        figures = morning_figures(health, today, clock.local(), sync.watch_synced_at)
        return Paragraph((figures + warning).strip(), for_model=figures)

    return section
