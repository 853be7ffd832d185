"""The composition root. Tools, commands, jobs and sources ask for its services by name."""

from bot.wiring.alerts import AlertsWiring
from bot.wiring.insights import InsightsWiring
from bot.wiring.memory import MemoryWiring
from bot.wiring.vault import VaultWiring


class App(VaultWiring, MemoryWiring, InsightsWiring, AlertsWiring):
    pass
