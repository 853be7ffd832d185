"""All that it takes to write a note. `dayward note` builds no more, so that it starts quickly."""

import time
from collections.abc import Callable

from config import Settings
from services.core import Clock, Database
from services.core.database import DATABASE
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.git import VaultGit


class NoteServices:
    def __init__(self, settings: Settings, time_source: Callable[[], float] = time.time) -> None:
        self.settings = settings
        self.db = Database(settings.dayward_home / DATABASE)
        self.clock = Clock(self.db, settings.timezone, time_source)
        self.vault = Vault(settings)
        self.notes = DailyNotes(self.vault, self.db, self.clock)
        self.vault_git = VaultGit(self.vault, self.db)
