"""Facts, and the conversation that recalls them."""

from functools import cached_property

from assistant.conversation import Conversation
from bot.wiring.search import SearchWiring


class MemoryWiring(SearchWiring):
    @cached_property
    def conversation(self) -> Conversation:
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
        )
