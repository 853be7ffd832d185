"""Operating the bot from the phone."""

from functools import cached_property

from assistant.models.providers import configured_endpoints
from bot.wiring.core import Core
from services.operations.env_file import EnvFile
from services.operations.restart import Restarter
from services.operations.secrets import Reveals, WaitingChanges
from services.operations.update import CHECKOUT, Updater


class OperationsWiring(Core):
    @cached_property
    def env_file(self) -> EnvFile:
        return EnvFile(self.settings, configured_endpoints)

    @cached_property
    def waiting_changes(self) -> WaitingChanges:
        return WaitingChanges(self.clock)

    @cached_property
    def reveals(self) -> Reveals:
        return Reveals()

    @cached_property
    def restarter(self) -> Restarter:
        return Restarter(self.db, self.outbox)

    @cached_property
    def updater(self) -> Updater:
        return Updater(CHECKOUT, self.settings, self.db, self.env_file)
