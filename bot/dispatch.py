"""Runs commands and taps from the inbox, and turns their errors into replies."""

import asyncio
import inspect
import re
from typing import cast

from bot.command import Command, Handler, Reply, Tap
from services.database import Database
from services.errors import explain
from services.inbox import Inbox, State
from services.markdown import literal
from services.outbox import Message, Outbox
from services.plugins import Provider
from services.tasks import spawn

COMMAND = re.compile(r"/(\w+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL | re.ASCII)


class Dispatcher:
    def __init__(
        self,
        commands: list[Command],
        taps: list[Tap],
        db: Database,
        inbox: Inbox,
        outbox: Outbox,
        provider: Provider,
    ) -> None:
        self.commands = {
            command.name: command for command in sorted(commands, key=lambda command: command.name)
        }
        self.taps = {tap.action: tap for tap in taps}
        self._db, self._inbox, self._outbox, self._provider = db, inbox, outbox, provider

    def recover(self) -> None:
        for received in self._inbox.waiting(State.WORKING):
            self._inbox.move(received.id, State.NEW)

    def command(self, inbox_id: int, text: str) -> asyncio.Future[bool] | None:
        """Start the command; None if the text is not one. The future tells whether it worked."""
        match = COMMAND.fullmatch(text.strip())
        if not match:
            return None
        command = self.commands.get(match[1].lower())
        unknown = f"There is no /{literal(match[1])}. /help lists the commands."
        return self._start(inbox_id, command.run if command else lambda _: unknown, match[2] or "")

    def tap(self, inbox_id: int, action: str, argument: str) -> asyncio.Future[bool]:
        tap = self.taps.get(action)
        return self._start(inbox_id, tap.run if tap else lambda _: "This button no longer works.", argument)

    def answer(self, inbox_id: int, reply: Reply) -> None:
        """Queue the reply, if there is one, and be done with the update."""
        with self._db.transaction():
            if reply:
                self._outbox.put(Message(reply) if isinstance(reply, str) else reply)
            self._inbox.move(inbox_id, State.DONE)

    def _start(self, inbox_id: int, handler: Handler, argument: str) -> asyncio.Future[bool]:
        if inspect.iscoroutinefunction(handler):
            self._inbox.move(inbox_id, State.WORKING)
            return spawn(self._finish(inbox_id, handler, argument))
        worked = asyncio.get_running_loop().create_future()
        try:
            with self._db.transaction():
                self.answer(inbox_id, cast(Reply, self._provider.call(handler, argument)))
            worked.set_result(True)
        except Exception as error:
            worked.set_result(self._refuse(inbox_id, error))
        return worked

    async def _finish(self, inbox_id: int, handler: Handler, argument: str) -> bool:
        try:
            self.answer(inbox_id, await cast(asyncio.Future[Reply], self._provider.call(handler, argument)))
        except Exception as error:
            return self._refuse(inbox_id, error)
        return True

    def _refuse(self, inbox_id: int, error: Exception) -> bool:
        self.answer(inbox_id, f"⚠️ {literal(explain(error))}")
        return False
