"""The composition root. Tools, commands, jobs and sources ask for its services by name."""

from bot.wiring.alerts import AlertsWiring
from bot.wiring.calendars import CalendarsWiring
from bot.wiring.insights import InsightsWiring
from bot.wiring.mac import MacWiring
from bot.wiring.memory import MemoryWiring
from bot.wiring.operations import OperationsWiring
from bot.wiring.outside import OutsideWiring
from bot.wiring.reminders import RemindersWiring
from bot.wiring.vault import VaultWiring


class App(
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
