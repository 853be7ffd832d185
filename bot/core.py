"""The services that every feature stands on. They learn of the features only through `Feature`."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cache

from assistant.prompting import Prompter
from assistant.skills import Skills
from bot.channel import Channel
from bot.command import Command, Purpose
from bot.doctor.core_checks import core_checks
from bot.doctor.doctor import Doctor
from bot.feature import Feature, TelegramPart
from bot.note_services import NoteServices
from config import Settings
from services.charts.drawing import ChartDrawer
from services.core.declared import Declared
from services.core.events import EventLog
from services.core.history import History
from services.core.life_context import LifeContextService
from services.core.outages import Outages
from services.core.persona import Personas
from services.core.scheduler import Job, Scheduler
from services.core.sql.engine import QueryEngine
from services.core.usage import Usage
from services.importing.importer import Importer
from services.local_model.server import LlamaServer
from services.operations.renewal import Renewal
from services.operations.restart import Restarter
from services.search.chat_corpus import keys_of
from services.search.index import Index
from services.speech.transcriber import Transcriber
from services.vault.ai_log import AiLog


class Core(NoteServices):
    def __init__(
        self,
        settings: Settings,
        channel: str,
        time_source: Callable[[], float],
        set_up: Callable[["Core"], list[Feature]],
    ) -> None:
        super().__init__(settings, time_source)
        db, clock = self.db, self.clock
        if channel == "telegram":
            clock.remember_zone()
        self.started_at = clock.now()
        self.warm = asyncio.Event()
        """Set once the bot has answered the messages that waited through its start."""
        self.events = EventLog(settings, db, clock)
        self.usage = Usage(db, clock, settings.daily_token_limit)
        self.history = History(db, clock, self.vault, lambda ref: self.index.changed("chat", *keys_of(ref)))
        self.channel = Channel(self, channel)
        """This process's own, through which jobs and notices go."""
        self.outbox = self.channel.outbox
        self.outages = Outages(settings, db, clock, self.outbox)
        self.restarter = Restarter(db, self.outbox)
        self.ai_log = AiLog(self.vault, db, clock)
        self.transcriber = Transcriber(settings)
        self.chart_drawer = ChartDrawer(settings.idle_seconds)
        self.llama_server = LlamaServer(settings)
        self.personas = Personas(settings.dayward_home, db, self.outages)
        self.skills = Skills(self.each(lambda it: it.skills), self.personas, settings)
        self.prompter = Prompter(settings, self.personas, self.skills, self.each(lambda it: it.prompt))
        self.index = Index(self.each(lambda it: it.corpora), settings, self.vault, clock, self.outages)
        tables = QueryEngine(self.each(lambda it: it.tables), db, clock, settings.idle_seconds)
        self.life_context = LifeContextService(self.each(lambda it: it.context), tables, clock)
        self.importer = Importer(cache(self.each(lambda it: it.formats())), db, clock)
        self.jobs = self.each(lambda it: [job for job in (*it.jobs, *it.read_jobs()) if isinstance(job, Job)])
        menders = self.each(lambda it: it.after_clock_jump)
        self.scheduler = Scheduler(
            self.jobs, settings, db, clock, self.outbox, self.outages, self.events, menders
        )
        checks = self.each(lambda it: [*it.checks, *it.read_checks()])
        self.doctor = Doctor(lambda: [*core_checks(self), *checks()], settings, clock)
        self.renewal = Renewal(settings, db, clock, self._is_at_work, self.restarter)
        self.features = set_up(self)

    def each[T](self, part: Callable[[Feature], Iterable[T]]) -> Callable[[], list[T]]:
        """Gathers what the features add of one kind, as far as it is configured. Call it after set-up."""
        return lambda: [
            added
            for feature in self.features
            for added in part(feature)
            if not isinstance(added, Declared) or added.when(self.settings)
        ]

    def feature[F: Feature](self, kind: type[F]) -> F:
        return next(feature for feature in self.features if isinstance(feature, kind))

    def commands_by_purpose(self) -> dict[Purpose, list[Command]]:
        """Those that are configured; in each group, those of daily use first."""
        groups: dict[Purpose, list[Command]] = {purpose: [] for purpose in Purpose}
        for feature in self.features:
            for command in feature.commands:
                if isinstance(command, Command) and command.when(self.settings):
                    groups[command.purpose or feature.purpose].append(command)
        return {key: sorted(group, key=lambda it: not it.in_menu) for key, group in groups.items() if group}

    def command_names(self) -> set[str]:
        """Whether or not they are configured."""
        built = {it.name for feature in self.features for it in feature.commands if isinstance(it, Command)}
        return built.union(self.each(lambda it: it.absent_commands)())

    def telegram_parts(self) -> list[TelegramPart]:
        return [feature.telegram() for feature in self.features]

    def _is_at_work(self) -> bool:
        under_way = self.scheduler.under_way()[0] or self.doctor.under_way
        return bool(under_way) or self.channel.is_at_work() or any(it.is_busy() for it in self.features)

    async def recover(self) -> None:
        for step in self.each(lambda it: it.recovery)():
            await step()
        await self.channel.recover()
