"""A place where the owner talks to the assistant: Telegram, the terminal or the dashboard."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from assistant.chat.conversation import Conversation
from assistant.gate import Gate
from assistant.runner import TurnRunner
from bot.dispatch import Dispatcher
from bot.forms import Forms
from services.core.inbox import Inbox, InboxState, Incoming, Received
from services.core.outbox import Outbox
from services.core.tasks import Foreground

if TYPE_CHECKING:
    from bot.core import Core

type Step = Callable[[], Awaitable[bool]]


class Channel:
    """Each has its own queues, cards and turn in progress. The history, tools and all else are shared."""

    def __init__(self, core: "Core", name: str) -> None:
        self._core, self.name = core, name
        self.inbox = Inbox(core.db, core.clock, core.history, name)
        self.outbox = Outbox(core.settings, core.db, core.clock, core.history, name)
        self.forms = Forms(core.db, core.clock, self.inbox, self.outbox)
        self.foreground = Foreground()

    @cached_property
    def gate(self) -> Gate:
        core = self._core
        return Gate(self, core.skills, core.settings, core.db, core.clock, core.events)

    @cached_property
    def runner(self) -> TurnRunner:
        core = self._core
        return TurnRunner(core.settings, self.gate, core.usage, core.events, core.outages, core.llama_server)

    @cached_property
    def dispatcher(self) -> Dispatcher:
        core = self._core
        return Dispatcher(self, core.each(lambda it: it.commands)(), core.command_names(), core.db)

    @cached_property
    def conversation(self) -> Conversation:
        core, pauses = self._core, self._core.each(lambda it: filter(None, [it.pause()]))
        return Conversation(self, core.settings, core.db, core.clock, core.history, core.prompter, pauses)

    def is_at_work(self) -> bool:
        """Whether a model or a tool is running, or a message is about to go out, whatever began that."""
        actions = self.gate.actions.in_state("running") or self.gate.countdown.under_way()
        return bool(self.runner.turns_under_way or actions or self.outbox.next_due())

    async def recover(self) -> None:
        """Pick up what a kill left unfinished."""
        self.dispatcher.recover()
        await self.gate.recover()

    async def serve(self, route_next: Step, send_next: Step, show: Callable[[str | None], None]) -> None:
        await asyncio.gather(
            self.inbox.wakeups[InboxState.NEW].serve(route_next),
            self.inbox.turn_wakeup.serve(partial(self.conversation.answer_next, show)),
            self.outbox.wakeup.serve(send_next),
        )

    async def route_next(self, route: Callable[[Received], Awaitable[object]]) -> bool:
        """Hand on what is new, in order. False if nothing has moved."""
        waiting = self.inbox.waiting(InboxState.NEW)
        for received in waiting:
            await self.forms.settled()
            await route(received)
        return waiting != self.inbox.waiting(InboxState.NEW)

    def route_line(self, received: Received, text: str) -> None:
        """Typed text is a command, the answer to a form, or else a message for the assistant."""
        if not (self.dispatcher.command(received.id, text) or self.forms.take(received, text)):
            self.inbox.move(received.id, InboxState.QUEUED, Incoming(text))
