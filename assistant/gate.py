"""Every tool call passes here. The gate decides whether it needs a tap, and runs it at most once."""

import asyncio
import json
import sqlite3
from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel

from assistant.tool import Action, Effect, Outcome, Tool, gist
from assistant.turn import Turn
from services.clock import Clock, instant
from services.database import Database
from services.errors import DaywardError, explain
from services.events import EventLog
from services.markdown import literal
from services.outbox import Button, Message, Outbox
from services.plugins import Provider
from services.tasks import spawn
from services.trust import Trust

CARD_LIFETIME = timedelta(hours=1)
KEPT_FOR = timedelta(days=365)
WAITING = "Not done yet: the owner has been sent a card to approve it. Do not call this again."
UNKNOWN = "It was cut short, and may or may not have happened. Do not call this again."


def needs_tap(effect: Effect, label: Trust) -> bool:
    return effect is Effect.OUTWARD or (effect is Effect.CHANGE and label is Trust.FOREIGN)


@dataclass(frozen=True)
class PastCall:
    id: int
    tool: str
    arguments: str
    result: str
    trust: Trust
    done: bool


class Gate:
    def __init__(
        self,
        tools: list[Tool],
        db: Database,
        clock: Clock,
        outbox: Outbox,
        events: EventLog,
        provider: Provider,
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self._db, self._clock, self._outbox = db, clock, outbox
        self._events, self._provider, self._channel = events, provider, outbox.channel
        self._acting = asyncio.Lock()

    async def call(self, turn: Turn, name: str, arguments: str, *, again: bool = False) -> Outcome:
        """Run the tool, or park it behind a card. Raises DaywardError if it is refused or fails.

        A call that the turn has made before only gets its earlier result, unless `again` is set.
        """
        tool = self.tools[name]
        values = tool.parse(arguments)
        self._events.record("tool", name=name, turn=turn.key, label=turn.label, arguments=arguments)
        if tool.effect is Effect.READ:
            outcome = await self._provider.call(tool.run, *dict(values).values(), turn=turn)
            if outcome.file:
                self._outbox.put(Message("", file=outcome.file))
        else:
            outcome = await self._act(turn, tool, values, again)
        turn.read(outcome.trust)
        return outcome

    def past_calls(self, turn: Turn) -> list[PastCall]:
        """The effects that this turn already has, from before a kill, a failure or /retry."""
        rows = self._db.all(
            "SELECT * FROM actions WHERE turn = ? AND state != 'failed' ORDER BY id", turn.key
        )
        return [
            PastCall(
                row["id"],
                row["tool"],
                row["arguments"],
                row["result"],
                Trust.of(row["trust"], row["result_trust"]),
                row["state"] == "done",
            )
            for row in rows
        ]

    async def settle(self) -> None:
        """Wait for the action under way, which cancelling its turn does not stop."""
        async with self._acting:
            pass

    async def recover(self) -> None:
        """Deal with the actions that a kill cut short."""
        for row in self._db.all(
            "SELECT * FROM actions WHERE state = 'running' AND channel = ?", self._channel
        ):
            tool = self.tools.get(row["tool"])
            if tool and tool.resumable:
                await self._execute_and_tell(row["id"])
                continue
            with self._db.transaction():
                self._move(row["id"], "running", "unknown", UNKNOWN)
                doubt = "⚠️ I was stopped in the middle of this. Please check whether it happened:"
                self._outbox.put(Message(f"{doubt}\n\n{self._describe(row)}", trust=Trust(row["trust"])))

    async def approve(self, action_id: int) -> None:
        with self._db.transaction(durable=True):
            row = self._row(action_id)
            if row["state"] == "waiting" and row["expires_at"] < self._clock.now().timestamp():
                raise DaywardError("This request has expired, and nothing was done. Ask me again.")
            if not self._move(action_id, "waiting", "running", UNKNOWN):
                raise DaywardError("This request has already been answered.")
        await self._execute_and_tell(action_id)

    def reject(self, action_id: int) -> None:
        if not self._move(action_id, "waiting", "rejected", "The owner rejected this. Nothing was done."):
            raise DaywardError("This request has already been answered.")
        self._outbox.put(Message("Rejected. Nothing was done.", label="rejection"))

    async def undo(self, action_id: int) -> None:
        async with self._acting:
            row = self._row(action_id)
            tool = self.tools.get(row["tool"])
            if row["state"] != "done" or not tool or not tool.undo:
                raise DaywardError("This has already been undone.")
            line = await self._provider.call(tool.undo, json.loads(row["undo"]))
            with self._db.transaction():
                self._move(action_id, "done", "undone", "Done, and then undone by the owner.")
                self._outbox.put(Message(f"↩️ {line}", label="undo"))

    def prune(self) -> int:
        return self._db.execute(
            "DELETE FROM actions WHERE at < ?", (self._clock.now() - KEPT_FOR).timestamp()
        ).rowcount

    async def _act(self, turn: Turn, tool: Tool, values: BaseModel, again: bool) -> Outcome:
        frozen, label = values.model_dump_json(exclude_defaults=True), turn.label
        identity = tool.identity(frozen)
        for past in () if again else self.past_calls(turn):
            if past.tool == tool.name and tool.identity(past.arguments) == identity:
                return Outcome(past.result, past.trust)
        if label is Trust.FOREIGN and tool.effect is Effect.ADD and tool.text_argument:
            # A whole message of the owner's stays theirs, as they sent it and with nothing of the model's.
            for message in turn.owner_messages:
                if gist(message) == identity:
                    frozen, label = json.dumps({tool.text_argument: message}), Trust.OWNER
        parked = needs_tap(tool.effect, label)
        with self._db.transaction(durable=not tool.resumable):
            action_id = self._db.value(
                """INSERT INTO actions (channel, turn, tool, arguments, at, trust, state, expires_at, result)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                self._channel,
                turn.key,
                tool.name,
                frozen,
                turn.at.timestamp(),
                label,
                "waiting" if parked else "running",
                (self._clock.now() + CARD_LIFETIME).timestamp(),
                WAITING if parked else UNKNOWN,
            )
            if parked:
                buttons = (
                    Button("Approve", "approve", str(action_id)),
                    Button("Reject", "reject", str(action_id)),
                )
                card = f"🔐 This needs your approval.\n\n{self._describe(self._row(action_id))}"
                self._outbox.put(Message(card, (buttons,), label))
                return Outcome(WAITING)
        # Shielded, so that /cancel leaves no effect half done or without its receipt.
        outcome = await asyncio.shield(spawn(self._execute(action_id)))
        if isinstance(outcome, DaywardError):
            raise outcome
        return outcome

    async def _execute_and_tell(self, action_id: int) -> None:
        """For an action that no turn is waiting for, so that no model will report it."""
        outcome = await self._execute(action_id, label="receipt")
        if isinstance(outcome, DaywardError):
            self._outbox.put(
                Message(f"⚠️ {literal(str(outcome))}", trust=Trust.FOREIGN, label="failed action")
            )

    async def _execute(self, action_id: int, label: str | None = None) -> Outcome | DaywardError:
        async with self._acting:
            row = self._row(action_id)
            action = Action(f"action:{action_id}", instant(row["at"]), Trust(row["trust"]))
            try:
                tool = self.tools[row["tool"]]
                outcome = await self._provider.call(
                    tool.run, *dict(tool.parse(row["arguments"])).values(), action=action
                )
            except Exception as error:
                failure = DaywardError(explain(error))
                self._move(action_id, "running", "failed", str(failure))
                return failure
            with self._db.transaction():
                self._move(action_id, "running", "done", outcome.text)
                self._db.execute(
                    "UPDATE actions SET undo = ?, result_trust = ? WHERE id = ?",
                    json.dumps(outcome.undo),
                    outcome.trust,
                    action_id,
                )
                buttons = ((Button("Undo", "undo", str(action_id)),),) if tool.undo else ()
                receipt = outcome.receipt or f"✅ {self._describe(row)}"
                self._outbox.put(
                    Message(receipt, buttons, Trust.of(action.trust, outcome.trust), label, file=outcome.file)
                )
            return outcome

    def _describe(self, row: sqlite3.Row) -> str:
        """The action with every one of its frozen arguments, none shortened."""
        tool = self.tools.get(row["tool"])
        lines = [f"**{literal(tool.activity if tool else row['tool'])}**"]
        for name, value in json.loads(row["arguments"]).items():
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"_{literal(name.replace('_', ' '))}:_ {literal(shown)}")
        return "\n".join(lines)

    def _row(self, action_id: int) -> sqlite3.Row:
        row = self._db.one("SELECT * FROM actions WHERE id = ? AND channel = ?", action_id, self._channel)
        if not row:
            raise DaywardError("This button is too old to use.")
        return row

    def _move(self, action_id: int, before: str, after: str, result: str) -> bool:
        moved = self._db.execute(
            "UPDATE actions SET state = ?, result = ? WHERE id = ? AND state = ?",
            after,
            result,
            action_id,
            before,
        ).rowcount
        if moved:
            self._events.record("action", id=action_id, state=after)
        return moved > 0
