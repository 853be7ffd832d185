"""Commands that ask questions. One form is open at a time, and its answers survive a restart."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import batched

from bot.command import Ask, Reply
from services.core import Clock, Database, DaywardError
from services.core.inbox import Inbox, InboxState, Received
from services.core.outbox import Button, Message, Outbox

TIMEOUT = timedelta(minutes=10)
FIRST_POLL_SECONDS = 30
SETTLE_SECONDS = 1
TIMED_OUT = "That question is closed, as it got no answer in time. What you send now is an ordinary message."


class _Closed(BaseException):
    """A BaseException, so that the command's own error handling does not catch it."""


@dataclass
class _Form:
    id: int
    answers: list[str]
    """The answers before the first secret one, which a replay can use."""
    deadline: float | None
    """When the open question times out."""
    position: int = 0
    choices: Sequence[str] = ()
    secret: bool = False
    file: bool = False
    pending: asyncio.Future[str] | None = None
    closed: str | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Forms:
    def __init__(self, db: Database, clock: Clock, inbox: Inbox, outbox: Outbox) -> None:
        self._db, self._clock, self._inbox, self._outbox = db, clock, inbox, outbox
        self._form: _Form | None = None

    def open(self, inbox_id: int, command: Callable[[Ask], Awaitable[Reply]]) -> Awaitable[Reply]:
        self.close("The earlier question is closed.")
        stored = self._db.get_state(self._key)
        answers, deadline = stored[1:] if stored and stored[0] == inbox_id else ([], None)
        self._form = _Form(inbox_id, answers, deadline)
        return self._run(self._form, command)

    def close(self, farewell: str) -> bool:
        """End the form at its present or next question. False if none is waiting for an answer."""
        form, self._form = self._form, None
        if form:
            form.closed = farewell
        if not form or not form.pending or form.pending.done():
            return False
        form.pending.set_exception(_Closed(farewell))
        return True

    async def settled(self, seconds: float | None = SETTLE_SECONDS) -> None:
        """Let the form reach its next question, so that an answer sent ahead finds it."""
        if form := self._form:
            with suppress(TimeoutError):
                await asyncio.wait_for(form.settled.wait(), seconds)
            form.settled.set()

    @property
    def open_id(self) -> int | None:
        return self._form.id if self._form else None

    @property
    def wants_secret(self) -> bool:
        return bool(self._form and self._form.pending and self._form.secret)

    @property
    def wants_file(self) -> bool:
        return bool(self._form and self._form.pending and self._form.file)

    def take(self, received: Received, text: str) -> bool:
        """Use the text as the answer, if a question was open when it was sent."""
        form = self._asking
        if not form or not form.deadline:
            return False
        if received.sent_at.timestamp() > form.deadline:
            self.close(TIMED_OUT)
            return False
        if form.secret:
            self._inbox.erase(received.id)
        with self._db.transaction():
            self._inbox.move(received.id, InboxState.DONE)
            self._accept(form, text.strip())
        return True

    def choose(self, argument: str) -> None:
        form, (form_id, position, choice) = self._asking, map(int, argument.split(":"))
        if not form or (form.id, form.position) != (form_id, position):
            raise DaywardError("That question is closed.")
        self._accept(form, form.choices[choice])

    @property
    def _asking(self) -> _Form | None:
        form = self._form
        return form if form and form.pending and not form.pending.done() else None

    @property
    def _key(self) -> str:
        return f"form:{self._outbox.channel}"

    def _accept(self, form: _Form, answer: str) -> None:
        assert form.pending
        if not form.secret and form.position == len(form.answers):
            form.answers.append(answer)
        form.deadline = None
        self._save(form)
        form.settled.clear()
        form.pending.set_result(answer)

    def _save(self, form: _Form) -> None:
        # Past a secret, a replay starts again from that question.
        replayable = form.position <= len(form.answers)
        self._db.set_state(self._key, [form.id, form.answers, form.deadline if replayable else None])

    async def _run(self, form: _Form, command: Callable[[Ask], Awaitable[Reply]]) -> Reply:
        async def ask(
            question: str, choices: Sequence[str] = (), secret: bool = False, file: bool = False
        ) -> str:
            try:
                if form.position < len(form.answers):
                    return form.answers[form.position]
                return await self._ask(form, question, choices, secret, file)
            finally:
                form.position += 1

        try:
            return await command(ask)
        except _Closed as farewell:
            return str(farewell)
        finally:
            form.settled.set()
            if self._form is form:
                self._form = None

    async def _ask(self, form: _Form, question: str, choices: Sequence[str], secret: bool, file: bool) -> str:
        if form.closed:
            raise _Closed(form.closed)
        form.choices, form.secret, form.file = choices, secret or file, file
        form.pending = asyncio.get_running_loop().create_future()
        if not form.deadline:
            form.deadline = (self._clock.now() + TIMEOUT).timestamp()
            buttons = [
                Button(label, "answer", f"{form.id}:{form.position}:{n}") for n, label in enumerate(choices)
            ]
            per_row = 3 if all(len(label) <= 10 for label in choices) else 1
            with self._db.transaction():
                self._save(form)
                self._outbox.put(Message(question, tuple(batched(buttons, per_row, strict=False))))
        form.settled.set()
        try:
            # An answer that was sent in time may still be waiting at Telegram after a restart.
            seconds = max(form.deadline - self._clock.now().timestamp(), FIRST_POLL_SECONDS)
            return await asyncio.wait_for(form.pending, seconds)
        except TimeoutError:
            raise _Closed(TIMED_OUT) from None
        finally:
            form.pending = None
