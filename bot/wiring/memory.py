"""Facts and weekly summaries."""

from collections.abc import Iterator
from functools import cached_property, partial

from bot.checks import Check, in_thread
from bot.wiring.search import SearchWiring
from scheduled_tasks.memory.learning import Learner
from services.memory.store import Memory
from services.memory.weeks import Weeks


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

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Memory", in_thread(self.memory.check))
