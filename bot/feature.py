"""Every way in which a feature can add to the assistant."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assistant.prompting import Pause, PromptSource
from assistant.tool import Skill
from bot.checks import Check
from bot.command import Command, Purpose, Tap
from bot.dashboard_part import DashboardPart
from bot.welcome_step import WelcomeStep
from services.core.briefing import BriefingSection
from services.core.clock_jumps import Mender
from services.core.corpus import Corpus
from services.core.factor_source import FactorSource
from services.core.outbox import Button, Message
from services.core.scheduler import Daemon, Job
from services.core.section import ContextSource
from services.core.table import TableSource
from services.importing.format import Format

if TYPE_CHECKING:
    import telegram
    from telegram.ext import BaseHandler

type UpdateHandler = BaseHandler[telegram.Update, Any, Any]
type FileSender = Callable[..., Awaitable[telegram.Message]]
"""Given the bot, the chat's id, the `File`, and the library's options as keywords."""


@dataclass(frozen=True, kw_only=True)
class TelegramPart:
    """What a feature adds to Telegram alone."""

    handlers: Sequence[UpdateHandler] = ()
    """For messages that are no command, answer or secret. The first that matches takes the message."""
    workers: Sequence[Callable[["telegram.Bot", int], Awaitable[None]]] = ()
    """Given the bot and the owner's id. They run for as long as the bot does."""
    file_senders: Sequence[tuple[tuple[str, ...], FileSender]] = ()
    """By how a file's name ends. The message's text is then sent only if Telegram refuses the file."""
    prose_buttons: Callable[[str, Message], Sequence[Button]] = lambda outbox_id, message: ()


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What a `setup` returns. A feature with services of its own is a subclass, which is its `setup`."""

    skills: Sequence[Skill] = ()
    commands: Sequence[Command | Tap] = ()
    absent_commands: Sequence[str] = ()
    """Of a feature that builds no commands until it is configured: their names."""
    purpose: Purpose = Purpose.OTHER
    """Where /help lists its commands."""
    welcome: Sequence[WelcomeStep] = ()
    status_lines: Callable[[], dict[str, str]] = dict
    """Its lines in /status: plain text, by label."""
    jobs: Sequence[Job | Daemon] = ()
    read_jobs: Callable[[], Sequence[Job]] = tuple
    """For jobs that the owner's files declare."""
    context: Sequence[ContextSource] = ()
    day: Sequence[ContextSource] = ()
    """The sources whose `on_day` the dashboard's Day page shows."""
    tables: Sequence[TableSource] = ()
    corpora: Sequence[Corpus] = ()
    vault_watchers: Sequence[Callable[[Collection[str]], None]] = ()
    """In the running bot, they are told which notes have changed; of none, if any file may have."""
    factor_sources: Sequence[FactorSource] = ()
    formats: Callable[[], Sequence[Format]] = tuple
    """Called when a file is first imported, so that it can put off loading the readers."""
    briefing: Sequence[BriefingSection] = ()
    event_sources: Sequence[str] = ()
    """What it emits workflow events for, such as "jira"."""
    prompt: Sequence[PromptSource] = ()
    pause: Callable[[], Pause | None] = lambda: None
    dashboard: Callable[[], DashboardPart] | None = None
    """Called only when the dashboard is served, so that it can put off importing FastAPI."""
    checks: Sequence[Check] = ()
    read_checks: Callable[[], Sequence[Check]] = tuple
    """For checks that come and go while the bot runs."""
    after_clock_jump: Sequence[Mender] = ()
    telegram: Callable[[], TelegramPart] = TelegramPart
    """Only the running bot calls it, so import the library in there."""
    is_busy: Callable[[], bool] = lambda: False
    """Whether it has work, now or in a moment, that a silent restart would disturb."""
    recovery: Sequence[Callable[[], Awaitable[None]]] = ()
    """Runs at a start, before the channel takes up what a kill left unfinished."""
