"""Runs commands and taps from the inbox, and turns their errors into replies."""

import asyncio
import difflib
import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from assistant.chat.conversation import SAVE_LABEL
from bot.command import Command, Handler, Invocation, Reply, Tap
from services.core import Database, explain, literal
from services.core.inbox import InboxState
from services.core.outbox import Button, Buttons, Message
from services.core.tasks import spawn

if TYPE_CHECKING:
    from bot.channel import Channel

COMMAND = re.compile(r"/(\w+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL | re.ASCII)
INNER_COMMAND = re.compile(
    r"(?=(^[ \t]*/\w+\s.{0,2000}"
    r"|(?<![\w/])/\w+(?:@\w+)?\s+(?:[a-z]+_\w+[\s=].{0,2000}|(?=\S{0,200}\d)\S{12,200})))",
    re.MULTILINE | re.IGNORECASE,
)
"""At a line's start, or before a setting's name or a key: "use /set_env to change it" is a sentence."""
SECRET_WITHIN = "That message holds a secret, so I have kept none of it. Delete it, and send the rest again."
MISTYPED = "There is no such command. I have not kept that message, as it may hold a secret. See /help."
DOUBLE_CLICK_SECONDS = 1
ANSWERED = "That has already been answered, or has changed since."
TOO_OLD = "That button is too old, or from before a restore, so I have done nothing."
UNUSED_TEXT = "That command takes no text, so I have not used what followed it."
SAVE_TEXT_ACTION = "save_text"


class Dispatcher:
    def __init__(
        self, channel: "Channel", declared: list[Command | Tap], names: set[str], db: Database
    ) -> None:
        self._channel, self._names, self._db = channel, names, db
        self._inbox, self._outbox, self._forms = channel.inbox, channel.outbox, channel.forms
        self._working: dict[int, asyncio.Task[bool]] = {}
        self._last_press = "", 0.0
        self._pressing: set[int | str] = set()
        self.commands = dict(sorted((each.name, each) for each in declared if isinstance(each, Command)))
        self.taps = {each.action: each for each in declared if isinstance(each, Tap)}

    def recover(self) -> None:
        for received in self._inbox.waiting(InboxState.WORKING):
            self._inbox.move(received.id, InboxState.NEW)

    def command(self, inbox_id: int, text: str) -> asyncio.Future[bool] | None:
        """Start the command; None if the text is not one. The future tells whether it worked."""
        command = self.find(text)
        return self.refuse(inbox_id, text) or (self.run(inbox_id, command, text) if command else None)

    def find(self, text: str) -> Command | None:
        match = COMMAND.fullmatch(text.strip())
        return self.commands.get(match[1].lower()) if match else None

    def refuse(self, inbox_id: int, text: str) -> asyncio.Future[bool] | None:
        """Answer a typed line that names no command of ours, or holds a secret out of place."""
        command, match = self.find(text), COMMAND.fullmatch(text.strip())
        if self.holds_secret(text):
            return None if command else self.wipe(inbox_id, MISTYPED)
        if self._forms.wants_secret:
            return None  # A password may look like a command.
        if self.holds_secret_anywhere(text):
            return self.wipe(inbox_id, SECRET_WITHIN)
        if command or not match or (match[2] and match[1].lower() not in self._names):
            return None  # "/etc was full" is a sentence.
        unknown = f"There is no /{literal(match[1])}, or its feature is not set up. /help lists the commands."
        return self.start(inbox_id, lambda _: Message(unknown, self._saving(inbox_id, match[2])), "")

    def _saving(self, inbox_id: int, unused: str | None) -> Buttons:
        """The button that keeps what the owner wrote after a command which could not use it."""
        return ((Button(SAVE_LABEL, SAVE_TEXT_ACTION, f"{inbox_id} {unused}"),),) if unused else ()

    def run(self, inbox_id: int, command: Command, text: str) -> asyncio.Future[bool]:
        argument = "".join(text.strip().split(maxsplit=1)[1:])
        if secret := self.holds_secret(text):
            self._inbox.erase(inbox_id)
        if argument and not command.takes_text:
            self._outbox.put(Message(UNUSED_TEXT, self._saving(inbox_id, None if secret else argument)))
        return self.start(inbox_id, command.run, argument, command.asks, not secret)

    def wipe(self, inbox_id: int, notice: str) -> asyncio.Future[bool]:
        self._inbox.erase(inbox_id)
        return self.start(inbox_id, lambda _: notice, "")

    def holds_secret(self, text: str) -> bool:
        """A slip in such a command's name must not turn its secret into a message for the model."""
        typed, argument = [*text.split(maxsplit=1), "", ""][:2]
        name = typed.lower().partition("@")[0][1:]
        if not typed.startswith("/") or not argument:
            return False
        meant = difflib.get_close_matches(name, self.commands, 1, 0.8)
        tells = self.commands[meant[0]].holds_secret if meant else None
        return bool(tells and tells(argument.strip()))

    def holds_secret_anywhere(self, text: str) -> bool:
        return any(self.holds_secret(each.strip()) for each in {text, *INNER_COMMAND.findall(text)})

    def asks(self, code: str) -> bool:
        """Whether the button opens a form."""
        pressed = self._outbox.pressed(code)
        tap = self.taps.get(pressed.button.action if pressed and pressed.button else code.partition(":")[0])
        return bool(tap and tap.asks)

    def press(self, inbox_id: int, code: str) -> bool:
        """Do what the stored message says of this button. False if it was answered or has changed."""
        pressed = self._outbox.pressed(code)
        if not pressed:
            self.answer(inbox_id, TOO_OLD)
            return True
        message_id, button = pressed
        received, (last_code, last_at) = self._inbox.get(inbox_id), self._last_press
        self._last_press = code, received.received_at.timestamp() if received else 0
        doubled = code == last_code and self._last_press[1] - last_at < DOUBLE_CLICK_SECONDS
        if not button or doubled or self._pressing & {code, message_id}:
            self.answer(inbox_id, None)
            return False
        tap = self.taps.get(button.action)
        once = bool(tap and tap.once)

        def finish(worked: asyncio.Future[bool]) -> None:
            self._pressing.discard(message_id if once else code)
            # Its handler may have given the message other buttons.
            if once and not worked.cancelled() and worked.result() and self._outbox.pressed(code) == pressed:
                self._outbox.set_buttons(message_id, ())

        worked = self.tap(inbox_id, button.action, button.argument)
        if worked.done():
            finish(worked)
        else:
            self._pressing.add(message_id if once else code)
            worked.add_done_callback(finish)
        return True

    def tap(self, inbox_id: int, action: str, argument: str) -> asyncio.Future[bool]:
        tap = self.taps.get(action) or Tap(action, lambda _: "This button no longer works.")
        return self.start(inbox_id, tap.run, argument, tap.asks)

    def answer(self, inbox_id: int, reply: Reply) -> None:
        """Queue the reply, if there is one, and be done with the update."""
        with self._db.transaction():
            if reply:
                self._outbox.put(Message(reply) if isinstance(reply, str) else reply)
            self._inbox.move(inbox_id, InboxState.DONE)

    async def settled(self) -> None:
        """Wait until every command has ended or is waiting for an answer."""
        await self._forms.settled(seconds=None)
        await asyncio.gather(*(task for key, task in self._working.items() if key != self._forms.open_id))

    def start(
        self, inbox_id: int, handler: Handler, text: str, asks: bool = False, replay: bool = True
    ) -> asyncio.Future[bool]:
        call = Invocation(text, self._channel, inbox_id)
        if inspect.iscoroutinefunction(handler):
            self._inbox.move(inbox_id, InboxState.WORKING if replay else InboxState.DONE)
            run = cast(Callable[[Invocation], Awaitable[Reply]], handler)
            work = self._forms.open(inbox_id, lambda ask: run(replace(call, ask=ask))) if asks else run(call)
            self._working[inbox_id] = task = spawn(self._finish(inbox_id, work))
            task.add_done_callback(lambda _: self._working.pop(inbox_id, None))
            return task
        worked = asyncio.get_running_loop().create_future()
        try:
            with self._db.transaction():
                self.answer(inbox_id, cast(Reply, handler(call)))
            worked.set_result(True)
        except Exception as error:
            worked.set_result(self.fail(inbox_id, error))
        return worked

    async def _finish(self, inbox_id: int, work: Awaitable[Reply]) -> bool:
        try:
            self.answer(inbox_id, await work)
        except Exception as error:
            return self.fail(inbox_id, error)
        return True

    def fail(self, inbox_id: int, error: Exception) -> bool:
        self.answer(inbox_id, f"⚠️ {literal(explain(error))}")
        return False
