"""Sharing and editing the vault."""

from functools import cached_property

from bot.wiring.core import Core
from services.vault.git import VaultGit


class VaultWiring(Core):
    @cached_property
    def vault_git(self) -> VaultGit:
        return VaultGit(self.vault, self.db)
