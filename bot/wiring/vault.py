"""Sharing and editing the vault."""

from collections.abc import Iterator
from functools import cached_property

from bot.checks import Check, in_thread
from bot.wiring.core import Core
from services.vault.changes import Changes
from services.vault.conflicts import Conflicts
from services.vault.shelf import Shelf
from services.vault.sync import VaultSync
from services.vault.vanished import VanishedEntries


class VaultWiring(Core):
    @cached_property
    def vault_sync(self) -> VaultSync:
        return VaultSync(self.vault, self.vault_git, self.notes, Conflicts(self.db, self.clock, self.outbox))

    @cached_property
    def vault_changes(self) -> Changes:
        return Changes(self.vault, self.db, self.clock)

    @cached_property
    def vanished_entries(self) -> VanishedEntries:
        return VanishedEntries(self.vault, self.notes, self.vault_git, self.db, self.clock, self.outbox)

    @property
    def shelf(self) -> Shelf:
        """A new one for each tool call, as it remembers the files that it has seen."""
        return Shelf(self.vault, self.notes)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Git", in_thread(self.vault_git.check))
