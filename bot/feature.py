"""Every way in which a feature can add to the assistant."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from assistant.prompting import Pause, PromptSource
from assistant.tool import Skill
from bot.checks import Check
from bot.command import Command, Tap
from bot.dashboard_part import DashboardPart
from services.core.briefing import BriefingSection
from services.core.clock_jumps import Mender
from services.core.corpus import Corpus
from services.core.factor_source import FactorSource
from services.core.scheduler import Daemon, Job
from services.core.section import ContextSource
from services.importing.importer import Format


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What a `setup` returns. One with services that later features and skills may use is a subclass."""

    skills: Sequence[Skill] = ()
    commands: Sequence[Command | Tap] = ()
    jobs: Sequence[Job | Daemon] = ()
    read_jobs: Callable[[], Sequence[Job]] = tuple
    """For jobs that the owner's files declare."""
    context: Sequence[ContextSource] = ()
    corpora: Sequence[Corpus] = ()
    factor_sources: Sequence[FactorSource] = ()
    formats: Sequence[Format] = ()
    briefing: Sequence[BriefingSection] = ()
    prompt: Sequence[PromptSource] = ()
    pause: Callable[[], Pause | None] = lambda: None
    dashboard: Callable[[], DashboardPart] | None = None
    """Called only when the dashboard is served, so that it can put off importing FastAPI."""
    checks: Sequence[Check] = ()
    after_clock_jump: Sequence[Mender] = ()
    recovery: Sequence[Callable[[], Awaitable[None]]] = ()
    """Runs at a start, before the channel takes up what a kill left unfinished."""
