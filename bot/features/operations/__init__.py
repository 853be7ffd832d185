"""Running the bot from the phone: settings, logs, jobs, backups and updates."""

from dataclasses import dataclass

from assistant.models.providers import configured_endpoints
from assistant.tools.operations import timezone_skill
from bot.core import Core
from bot.feature import Feature
from bot.features.operations.jobs import JobCommands
from bot.features.operations.logs import LogCommands
from bot.features.operations.quiet import QUIET_COMMANDS
from bot.features.operations.restart import RestartCommands
from bot.features.operations.setting_changes import SettingChangeCommands
from bot.features.operations.settings import SettingsCommands
from bot.features.operations.status import StatusCommands
from bot.features.operations.timezone import TimezoneCommands
from bot.features.operations.usage import UsageCommands
from scheduled_tasks.operations import backup_job, housekeeping_job, update_job
from services.health.history import HealthHistory
from services.operations.env_file import EnvFile
from services.operations.restart import Restarter
from services.operations.secrets import Reveals, WaitingChanges
from services.operations.update import CHECKOUT, Updater


@dataclass(frozen=True, kw_only=True)
class OperationsFeature(Feature):
    env_file: EnvFile
    reveals: Reveals
    restarter: Restarter


def setup(core: Core, health: HealthHistory) -> OperationsFeature:
    env_file, restarter = EnvFile(core.settings, configured_endpoints), Restarter(core.db, core.outbox)
    waiting_changes, reveals = WaitingChanges(core.clock), Reveals()
    updater = Updater(CHECKOUT, core.settings, core.db, env_file)
    return OperationsFeature(
        env_file=env_file,
        reveals=reveals,
        restarter=restarter,
        skills=[timezone_skill(core.clock)],
        commands=[
            *JobCommands(core.scheduler, core.clock).commands(),
            *LogCommands(core.settings, env_file, core.clock).commands(),
            *QUIET_COMMANDS,
            *RestartCommands(core.settings, env_file, restarter).commands(),
            *SettingChangeCommands(env_file, waiting_changes).commands(),
            *SettingsCommands(env_file, reveals).commands(),
            *StatusCommands(
                core.settings, core.clock, core.started_at, core.usage, health, core.scheduler, core.outages
            ).commands(),
            *TimezoneCommands(core.clock).commands(),
            *UsageCommands(core.usage, core.clock).commands(),
        ],
        jobs=[
            backup_job(core.settings, core.clock),
            housekeeping_job(core.settings, core.channel.inbox, core.outbox, core.events, core.channel.gate),
            update_job(updater, restarter),
        ],
    )
