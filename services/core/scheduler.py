"""Runs jobs at stored due times: once per occurrence, never overlapping, with one catch-up after downtime."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from zoneinfo import ZoneInfo

from cronsim import CronSim

from config import Settings
from services.core.clock import LONG_JUMP, Clock, instant
from services.core.clock_jumps import TOLERANCE_SECONDS, ClockJumps, Mender
from services.core.database import Database
from services.core.declared import Declared
from services.core.errors import DaywardError, explain
from services.core.events import EventLog
from services.core.locks import Busy, file_lock, is_locked
from services.core.markdown import literal
from services.core.outages import Outages
from services.core.outbox import Fate, Message, Outbox, Urgency, noting_messages
from services.core.tasks import spawn
from services.core.wording import describe_moment

RUN_TIME_LIMIT = timedelta(hours=1)
REST_AFTER_FAULT = timedelta(minutes=5)


class Cause(Enum):
    SCHEDULE = auto()
    WORK = auto()
    HAND = auto()


@dataclass(frozen=True)
class Occurrence:
    at: datetime
    cause: Cause

    @property
    def by_hand(self) -> bool:
        return self.cause is Cause.HAND

    @property
    def urgency(self) -> Urgency:
        return Urgency.ALWAYS if self.by_hand else Urgency.NOTICE


@dataclass(frozen=True)
class Done:
    summary: str
    message: Message | None = None


@dataclass(frozen=True)
class NotYet:
    """Run the same occurrence again later."""

    waiting_for: str
    until: datetime


@dataclass(frozen=True)
class Job(Declared):
    name: str
    title: str
    description: str
    _: KW_ONLY
    cron: str
    run: Callable[[Occurrence], Awaitable[Done | NotYet]]
    """A killed run is started again, so its effects must be safe to repeat."""
    has_work: Callable[[], bool] | None = None
    """A cheap check that starts the job between its due times, unless its last run failed."""
    tell_after: timedelta = timedelta(0)
    """How long it may keep failing before the owner hears of it."""
    rest_after_failure: timedelta = timedelta(0)
    """For a frequent job whose failed runs cost something."""
    needs_true_date: bool = False
    """Its work cannot be taken back, so it waits for a day after the clock has jumped far ahead."""


@dataclass(frozen=True)
class Daemon(Declared):
    """Runs for the life of the bot, such as a file watcher, and is started again if it fails."""

    name: str
    run: Callable[[], Awaitable[None]]
    early: bool = False
    """Starts before the messages that waited through the start are answered."""


@dataclass(frozen=True)
class JobStatus:
    job: Job = field(compare=False)
    schedule: str
    next_run: datetime
    waiting_for: str | None
    last_run: datetime | None
    last_failed: bool
    last_result: str | None
    last_message: Fate | None
    """Of what the last run had to say."""
    is_running: bool
    is_requested: bool

    def facts(self, clock: Clock) -> dict[str, str]:
        waiting = f", waiting for {self.waiting_for}" if self.waiting_for else ""
        last = "not run yet"
        if self.last_run:
            verdict = ", failed" if self.last_failed else ""
            last = f"{describe_moment(self.last_run, clock)}{verdict}. {self.last_result}"
            last += f" Its message {self.last_message}." if self.last_message else ""
        now = {"Now": "running" if self.is_running else "about to run"}
        return {
            **(now if self.is_running or self.is_requested else {}),
            "Schedule": self.schedule,
            "Next run": describe_moment(self.next_run, clock) + waiting,
            "Last result": last,
        }


class Scheduler:
    def __init__(
        self,
        jobs: Callable[[], list[Job]],
        settings: Settings,
        db: Database,
        clock: Clock,
        outbox: Outbox,
        outages: Outages,
        events: EventLog,
        menders: Callable[[], list[Mender]] = list,
    ) -> None:
        self._settings, self._db, self._clock, self._outbox = settings, db, clock, outbox
        self._outages, self._events, self._declared, self._menders = outages, events, jobs, menders
        self._running: set[str] = set()
        self._resting: dict[str, datetime] = {}
        self._jumps: ClockJumps | None = None

    @cached_property
    def _jobs(self) -> dict[str, Job]:
        return {job.name: job for job in sorted(self._declared(), key=lambda job: job.title)}

    async def serve(self) -> None:
        import aiocron

        # aiocron's clock stops while the machine sleeps, so it only ticks; due times use the wall clock.
        ticker = aiocron.crontab("* * * * * *", func=self.tick, tz=UTC)
        try:
            await asyncio.Future()
        finally:
            ticker.stop()

    def tick(self, *, timed: bool = True) -> list[asyncio.Task[None]]:
        """Start the jobs that are asked for or have work and, if `timed`, those that are due."""
        if timed:
            with suppress(sqlite3.OperationalError):  # each job meets that fault itself, and rests
                self._follow_the_clock()
        now, started = self._clock.now(), []
        rows = {row["name"]: row for row in self._db.all("SELECT * FROM jobs")}
        for job in self._jobs.values():
            if job.name in self._running or self._resting.get(job.name, now) > now:
                continue
            row = rows.get(job.name) or self._row(job)
            row = self._replanned(job, row) if timed else row
            if row["requested_by"] == self._outbox.channel:
                occurrence = Occurrence(now, Cause.HAND)
            elif job.needs_true_date and now - self._clock.surely_past() > LONG_JUMP:
                continue
            elif timed and row["due_at"] <= now.timestamp():
                occurrence = Occurrence(self._latest_occurrence(job, now), Cause.SCHEDULE)
            elif job.has_work and not row["last_failed"] and job.has_work():
                occurrence = Occurrence(now, Cause.WORK)
            else:
                continue
            self._running.add(job.name)
            started.append(spawn(self._run_in_turn(job, occurrence)))
        return started

    def _follow_the_clock(self) -> None:
        is_first = not self._jumps
        self._jumps = self._jumps or ClockJumps(self._db, self._clock, self._outbox, self._menders())
        went_back = self._jumps.look()
        if went_back or (is_first and not self._jumps.is_behind):
            now = self._clock.now()
            self._resting.clear()
            # At a start, a due time counts as wrong only if no back-off or change of zone explains it.
            furthest = now if went_back else now + LONG_JUMP
            for job in self._jobs.values():
                if self._row(job)["due_at"] > self._next_occurrence(job, furthest).timestamp():
                    self._set_due(job, self._next_occurrence(job, now))

    async def run_wanted(self) -> None:
        """For the command line, which leaves timed runs to the bot."""
        await asyncio.gather(*self.tick(timed=False))

    def request(self, name: str) -> bool:
        """Have the next tick run the job by hand. False if that is already asked for or under way."""
        self._row(self.job(name))
        requesting = "UPDATE jobs SET requested_by = ?1 WHERE name = ?2 AND requested_by IS NOT ?1"
        return self._db.execute(requesting, self._outbox.channel, name).rowcount > 0

    async def run_to_end(self, name: str) -> JobStatus:
        """Run the job by hand in this process, once any run of it elsewhere has ended."""
        self._row(job := self.job(name))
        while True:
            try:
                await self._run(job, Occurrence(self._clock.now(), Cause.HAND))
                return self.status(name)
            except Busy:
                await asyncio.sleep(0.2)

    def job(self, name: str) -> Job:
        if name not in self._jobs:
            raise DaywardError(f"There is no job named {name}. The jobs are: {', '.join(self._jobs)}.")
        return self._jobs[name]

    def statuses(self) -> list[JobStatus]:
        return [self.status(name) for name in self._jobs]

    def status(self, name: str) -> JobStatus:
        job = self.job(name)
        row, lock = self._row(job), self._settings.lock_path(f"job-{name}")
        return JobStatus(
            job=job,
            schedule=CronSim(row["cron"], self._clock.now()).explain() + f" ({row['zone']})",
            next_run=instant(row["due_at"]),
            waiting_for=row["waiting_for"],
            last_run=instant(row["last_run_at"]) if row["last_run_at"] else None,
            last_failed=bool(row["last_failed"]),
            last_result=row["last_result"],
            last_message=self._outbox.fate(self._db.get_state(f"job messages:{name}", [])),
            is_running=name in self._running or (lock.exists() and is_locked(lock)),
            is_requested=row["requested_by"] == self._outbox.channel,
        )

    def under_way(self) -> tuple[list[str], list[str]]:
        """The names of the jobs that run in this process, and of those that are asked for."""
        requested = self._db.all("SELECT name FROM jobs WHERE requested_by NOT NULL")
        return sorted(self._running), [name for (name,) in requested]

    async def _run_in_turn(self, job: Job, occurrence: Occurrence) -> None:
        try:
            with suppress(Busy):
                await self._run(job, occurrence)
        except Exception:
            # Its result could not be stored (a full disk, say), so it is still due.
            self._resting[job.name] = self._clock.now() + REST_AFTER_FAULT
            raise
        finally:
            self._running.discard(job.name)

    async def _run(self, job: Job, occurrence: Occurrence) -> None:
        # A job that could record nothing must not start, as it may spend tokens that go uncounted.
        self._db.execute("UPDATE jobs SET runs = runs + 1 WHERE name = ?", job.name)
        lock = self._settings.lock_path(f"job-{job.name}")
        with file_lock(lock, if_busy=f"{job.title} is running."), noting_messages() as messages:
            try:
                async with asyncio.timeout(RUN_TIME_LIMIT.total_seconds()):
                    result, failed = await job.run(occurrence), False
            except Exception as error:
                result, failed = Done(self._settings.redact(explain(error))), True
            # One transaction, so that a kill can neither lose the job's message nor send it twice.
            with self._db.transaction():
                if (occurrence.at - self._clock.now()).total_seconds() > TOLERANCE_SECONDS:
                    return  # the clock went back meanwhile, so this run was for a time that has not come
                if isinstance(result, NotYet):
                    self._set_due(job, result.until, result.waiting_for)
                    return
                if occurrence.cause is Cause.SCHEDULE:
                    rest = job.rest_after_failure if failed else timedelta(0)
                    self._set_due(job, self._next_occurrence(job, self._clock.now() + rest))
                self._record(job, occurrence, result, failed)
                self._db.set_state(f"job messages:{job.name}", messages)

    def _record(self, job: Job, occurrence: Occurrence, result: Done, failed: bool) -> None:
        query = """UPDATE jobs SET last_run_at = ?, last_failed = ?, last_result = ?,
                   requested_by = nullif(requested_by, ?) WHERE name = ?"""
        asked_on = self._outbox.channel if occurrence.by_hand else None
        self._db.execute(query, self._clock.now().timestamp(), failed, result.summary, asked_on, job.name)
        self._events.record(
            "job", name=job.name, failed=failed, by_hand=occurrence.by_hand, result=result.summary
        )
        report = f"{job.title} failed: {result.summary}" if failed else f"{job.title}: {result.summary}"
        if failed:
            self._outages.report(f"job:{job.name}", report, None if occurrence.by_hand else job.tell_after)
        else:
            self._outages.clear(f"job:{job.name}")
        if occurrence.by_hand:
            message = result.message or Message(f"{'⚠️' if failed else '✅'} {literal(report)}")
            self._outbox.put(replace(message, urgency=Urgency.ALWAYS))
        elif result.message:
            self._outbox.put(result.message)

    def _row(self, job: Job) -> sqlite3.Row:
        if row := self._db.one("SELECT * FROM jobs WHERE name = ?", job.name):
            return row
        first = self._next_occurrence(job, self._clock.now()).timestamp()
        query = "INSERT OR IGNORE INTO jobs (name, cron, zone, due_at) VALUES (?, ?, ?, ?)"
        self._db.execute(query, job.name, *self._plan(job), first)
        return self._row(job)

    def _plan(self, job: Job) -> tuple[str, str]:
        return job.cron, self._clock.zone().key

    def _replanned(self, job: Job, row: sqlite3.Row) -> sqlite3.Row:
        """After a change of schedule or zone, a daily job is neither skipped nor repeated on its day."""
        if (row["cron"], row["zone"]) == self._plan(job):
            return row
        owed_on = instant(row["due_at"]).astimezone(ZoneInfo(row["zone"])).date()
        day = min(owed_on, self._clock.today() + timedelta(days=1))
        start = datetime(day.year, day.month, day.day, tzinfo=self._clock.zone()).astimezone(UTC)
        self._db.execute("UPDATE jobs SET cron = ?, zone = ? WHERE name = ?", *self._plan(job), job.name)
        self._set_due(job, self._next_occurrence(job, start - timedelta(seconds=1)))
        return self._row(job)

    def _set_due(self, job: Job, due_at: datetime, waiting_for: str | None = None) -> None:
        query = "UPDATE jobs SET due_at = ?, waiting_for = ? WHERE name = ?"
        self._db.execute(query, due_at.timestamp(), waiting_for, job.name)

    def _next_occurrence(self, job: Job, after: datetime) -> datetime:
        # Inside autumn's repeated hour CronSim can offer an instant that is past, so compare in UTC.
        times = CronSim(job.cron, after.astimezone(self._clock.zone()))
        return next(moment.astimezone(UTC) for moment in times if moment.timestamp() > after.timestamp())

    def _latest_occurrence(self, job: Job, now: datetime) -> datetime:
        """Of the occurrences missed during downtime, only this one is run."""
        times = CronSim(job.cron, self._clock.local(now + timedelta(hours=2)), reverse=True)
        return next(moment.astimezone(UTC) for moment in times if moment.timestamp() <= now.timestamp())
