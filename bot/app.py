"""The composition root. Tools, commands, jobs and sources ask for its services by name."""

from bot.wiring.alerts import AlertsWiring
from bot.wiring.archive import ArchiveWiring
from bot.wiring.calendars import CalendarsWiring
from bot.wiring.companion import CompanionWiring
from bot.wiring.dashboard import DashboardWiring
from bot.wiring.insights import InsightsWiring
from bot.wiring.mac import MacWiring
from bot.wiring.media import MediaWiring
from bot.wiring.memory import MemoryWiring
from bot.wiring.operations import OperationsWiring
from bot.wiring.outside import OutsideWiring
from bot.wiring.reminders import RemindersWiring
from bot.wiring.skills import SkillsWiring
from bot.wiring.twin import TwinWiring
from bot.wiring.vault import VaultWiring
from bot.wiring.work import WorkWiring


class App(
    DashboardWiring,
    TwinWiring,
    WorkWiring,
    ArchiveWiring,
    MediaWiring,
    CompanionWiring,
    SkillsWiring,
    VaultWiring,
    MemoryWiring,
    InsightsWiring,
    AlertsWiring,
    RemindersWiring,
    CalendarsWiring,
    MacWiring,
    OutsideWiring,
    OperationsWiring,
):
    pass
