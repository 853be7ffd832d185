"""Facts, and the conversation that recalls them."""

from collections.abc import Iterator
from functools import cached_property, partial

from assistant.conversation import Conversation
from assistant.learning import Learner
from assistant.recall import Recall
from bot.checks import Check, in_thread
from bot.wiring.search import SearchWiring
from services.memory.store import Memory
from services.memory.weeks import Weeks
from services.search.corpora.chat import keys_of


class MemoryWiring(SearchWiring):
    @cached_property
    def memory(self) -> Memory:
        return Memory(self.vault, self.db, self.clock, partial(self.index.changed, "fact"))

    @cached_property
    def weeks(self) -> Weeks:
        return Weeks(self.vault, self.notes, self.db)

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.memory, self.db, self.runner)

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
        )

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Memory", in_thread(self.memory.check))
