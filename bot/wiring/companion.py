"""Personas, the heartbeat, the journal and the lantern, and the conversation that they colour."""

from collections.abc import Iterator
from functools import cached_property

from assistant.chat.conversation import Conversation
from assistant.companion import Companion
from assistant.tools.memory.recall import Recall
from bot.checks import Check, in_thread
from bot.wiring.memory import MemoryWiring
from bot.wiring.skills import SkillsWiring
from bot.wiring.vault import VaultWiring
from services.companion.heartbeat import Heartbeat
from services.companion.journal import CompanionJournal
from services.companion.lantern import Lantern
from services.companion.persona import Personas
from services.companion.timeout import Timeout
from services.search.chat_corpus import keys_of


class CompanionWiring(SkillsWiring, VaultWiring, MemoryWiring):
    @cached_property
    def personas(self) -> Personas:
        return Personas(self.settings.dayward_home, self.db, self.outages)

    @cached_property
    def journal(self) -> CompanionJournal:
        return CompanionJournal(self.vault, self.vault_changes, self.clock)

    @cached_property
    def lantern(self) -> Lantern:
        return Lantern(self.db, self.clock)

    @cached_property
    def timeout(self) -> Timeout:
        return Timeout(self.db, self.clock)

    @cached_property
    def heartbeat(self) -> Heartbeat:
        return Heartbeat(self.settings, self.db, self.clock, self.outbox, self.timeout)

    @cached_property
    def companion(self) -> Companion:
        return Companion(self.settings, self.personas, self.skills, self.journal, self.lantern, self.timeout)

    @cached_property
    def conversation(self) -> Conversation:
        self.history.on_change = lambda ref: self.index.changed("chat", *keys_of(ref))
        return Conversation(
            self.settings,
            self.db,
            self.clock,
            self.inbox,
            self.outbox,
            self.history,
            self.gate,
            self.runner,
            self.foreground,
            Recall(self.memory, self.index),
            self.companion,
        )

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Persona", in_thread(self.personas.check))
