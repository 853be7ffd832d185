"""The services that every feature stands on."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property

import assistant.tools
import bot.features
import scheduled_tasks
import services
from assistant.gate import Gate
from assistant.runner import TurnRunner
from assistant.tool import Tool
from bot.checks import Check, core_checks
from bot.command import Command, Tap
from bot.dispatch import Dispatcher
from bot.forms import Forms
from bot.wiring.notebook import Notebook
from config import Settings
from services.core.events import EventLog
from services.core.history import History
from services.core.inbox import Inbox
from services.core.life_context import LifeContextService
from services.core.outages import Outages
from services.core.outbox import Outbox
from services.core.scheduler import Job, Scheduler
from services.core.section import Source
from services.core.tasks import Foreground
from services.core.usage import Usage
from services.health.history import HealthHistory
from services.plugins import Provider, discover
from services.speech.transcriber import Transcriber
from services.vault.ai_log import AiLog


class Core(Notebook):
    """Cheap services are built at once, and those that load plug-ins on first use."""

    def __init__(
        self, settings: Settings, channel: str, time_source: Callable[[], float] = time.time
    ) -> None:
        super().__init__(settings, time_source)
        self.provider = Provider(self)
        db, clock = self.db, self.clock
        if channel == "telegram":
            clock.remember_zone()
        self.started_at = clock.now()
        self.events = EventLog(settings, db, clock)
        self.usage = Usage(db, clock, settings.daily_token_limit)
        self.history = History(db, clock, self.vault)
        self.inbox = Inbox(db, clock, self.history, channel)
        self.outbox = Outbox(settings, db, clock, self.history, channel)
        self.outages = Outages(settings, db, clock, self.outbox)
        self.forms = Forms(db, clock, self.inbox, self.outbox)
        self.foreground = Foreground()
        self.ai_log = AiLog(self.vault, db, clock)
        self.health = HealthHistory(db, clock)
        self.transcriber = Transcriber(settings)

    @cached_property
    def life_context(self) -> LifeContextService:
        return LifeContextService(discover(services, Source, self.settings), self.clock, self.provider)

    @cached_property
    def gate(self) -> Gate:
        tools = discover(assistant.tools, Tool, self.settings)
        return Gate(tools, self.db, self.clock, self.outbox, self.events, self.provider)

    @cached_property
    def runner(self) -> TurnRunner:
        return TurnRunner(self.settings, self.gate, self.usage, self.events, self.outages)

    def jobs(self) -> list[Job]:
        return discover(scheduled_tasks, Job, self.settings)

    @cached_property
    def scheduler(self) -> Scheduler:
        return Scheduler(
            self.jobs(),
            self.settings,
            self.db,
            self.clock,
            self.outbox,
            self.outages,
            self.events,
            self.provider,
        )

    @cached_property
    def dispatcher(self) -> Dispatcher:
        commands, taps = (
            discover(bot.features, Command, self.settings),
            discover(bot.features, Tap, self.settings),
        )
        return Dispatcher(commands, taps, self.db, self.inbox, self.outbox, self.forms, self.provider)

    async def recover(self) -> None:
        """Pick up what a kill left unfinished on this channel."""
        self.dispatcher.recover()
        await self.gate.recover()

    def checks(self) -> Iterator[Check]:
        """What `dayward doctor` tries. Each part of the wiring adds its own."""
        return core_checks(self)
