"""Every tool call passes here. The gate holds it if the owner has a say, and runs it at most once."""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from sqlite3 import Row
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from assistant.actions import STORED_AS_FOREIGN, UNKNOWN, Actions, PastCall, offer_claim, undo_button
from assistant.countdown import Countdown
from assistant.own_words import gist, holds
from assistant.policy import MAX_FOREIGN_ADDITIONS, Verdict, holds_url, judge
from assistant.skills import Skills
from assistant.tool import Action, Effect, Outcome, Plan, Tool, TurnChannel, keyword_parameters
from assistant.turn import Turn
from config import Settings
from services.core import (
    Clock,
    Database,
    DaywardError,
    ForeignTextError,
    Trust,
    explain,
    instant,
    literal,
    shorten,
)
from services.core.events import EventLog
from services.core.outbox import Message, Urgency
from services.core.tasks import spawn

RESULT_CHARACTERS = 3000
ANSWERED = "This request has already been answered."
REJECTED = "The owner rejected this. Nothing was done."


def _is_repeat(turn: Turn, tool: Tool, request: str, same: list[PastCall]) -> bool:
    """`same` holds the turn's earlier calls for the same thing. A message sent twice is added twice."""
    text = tool.text_of(request)
    if text in turn.owner_messages and all(tool.text_of(c.arguments) in turn.owner_messages for c in same):
        return sum(tool.text_of(call.arguments) == text for call in same) >= turn.owner_messages.count(text)
    return len(same) >= _times_said(turn, text)


def _times_said(turn: Turn, text: str) -> int:
    said = Counter(gist(message) for message in turn.owner_messages if holds(message, text))
    return max(said.values(), default=1)


class Gate:
    def __init__(
        self,
        channel: TurnChannel,
        skills: Skills,
        settings: Settings,
        db: Database,
        clock: Clock,
        events: EventLog,
    ) -> None:
        self._channel, self._skills, self._settings = channel, skills, settings
        self._db, self._clock, self._outbox, self._events = db, clock, channel.outbox, events
        self.actions = Actions(db, clock, channel.outbox, events)
        self.countdown = Countdown(self.actions, db, clock)
        self._acting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def tools(self) -> dict[str, Tool]:
        return self._skills.tools

    def available(self) -> dict[str, Tool]:
        """The tools whose skill is on."""
        return self._skills.available()

    def parse(self, turn: Turn, tool: Tool, arguments: str) -> BaseModel:
        return tool.parse(arguments, self._clock.local(turn.at).date())

    async def call(self, turn: Turn, name: str, arguments: str, *, again: bool = False) -> Outcome:
        """Run the tool, or hold it for the owner. Raises DaywardError if it is refused or fails.

        A call that the turn has made before only gets its earlier result, unless `again` is set.
        """
        tool = self._usable(name)
        values = self.parse(turn, tool, arguments)
        self._events.record("tool", name=name, turn=turn.key, label=turn.label, arguments=arguments)
        try:
            outcome = await self._call(turn, tool, values, again)
        except DaywardError as error:
            turn.read(Trust.FOREIGN if tool.declaration else error.trust)
            raise
        turn.read(outcome.trust)
        turn.paths.update(outcome.paths)
        turn.inputs += [*outcome.links, *([outcome.text] if tool.effect is Effect.FETCH else [])]
        return outcome

    def past_calls(self, turn: Turn) -> list[PastCall]:
        """The effects that this turn already has, from before a kill, a failure or /retry."""
        return self.actions.of_turn(turn)

    async def settle(self) -> None:
        """For a cancelled turn: stop what is counting down, and wait for the actions under way."""
        self.cancel_countdowns()
        for lock in list(self._acting.values()):
            async with lock:
                pass

    def cancel_countdowns(self) -> bool:
        """Whether there were any. The owner is told of each."""
        rows = self.countdown.under_way()
        for row in rows:
            self.reject(row["id"])
        return bool(rows)

    async def recover(self) -> None:
        """Deal with the actions that a kill cut short."""
        for row in self.countdown.under_way():
            self.countdown.start_over(row)
        for row in self.actions.in_state("running"):
            tool = self.tools.get(row["tool"])
            if tool and tool.resumable:
                await self._execute_and_tell(row["id"])
                continue
            with self._db.transaction():
                self.actions.move(row["id"], "running", "unknown", UNKNOWN)
                doubt = "⚠️ I was stopped in the middle of this. Please check whether it happened:"
                self.actions.show(row["id"], doubt)

    async def release_due(self) -> None:
        """Run what has counted down to its end without a Cancel."""
        with self._db.transaction(durable=True):
            due = [row["id"] for row in self.countdown.under_way() if self.countdown.has_run_out(row)]
            for action_id in due:
                self.actions.move(action_id, "counting", "running", UNKNOWN)
        for action_id in due:
            await self._execute_and_tell(action_id)

    async def approve(self, action_id: int, choice: int | None = None) -> None:
        self.actions.expire()
        with self._db.transaction(durable=True):
            row = self.actions.get(action_id)
            if row["state"] == "expired":
                raise DaywardError("This request has expired, and nothing was done. Ask me again.")
            if row["state"] != "waiting":
                raise DaywardError(ANSWERED)
            self._usable(row["tool"])
            card, chosen = row["card"], {}
            if choice is not None:
                label, chosen = list(json.loads(row["choices"]).items())[choice]
                card += f"\n\nYou chose: {literal(label)}"
            arguments = json.dumps(json.loads(row["arguments"]) | chosen, ensure_ascii=False)
            self.actions.move(action_id, "waiting", "running", UNKNOWN, arguments=arguments, card=card)
        await self._execute_and_tell(action_id)

    def reject(self, action_id: int) -> None:
        with self._db.transaction(durable=True):
            self._outbox.put(self._reject(action_id))

    async def undo(self, action_id: int) -> None:
        await self._undo(action_id, self._outbox.put)

    async def claim(self, action_id: int) -> None:
        """Relabel what was stored as foreign, as the owner has said that it is theirs."""
        async with self._turn_to_act(action_id):
            row = self.actions.get(action_id)
            tool = self.tools.get(row["tool"])
            if row["state"] != "done" or not tool or not tool.claim:
                raise DaywardError("This has been undone.")
            await self._invoke(tool, tool.claim, json.loads(row["undo"]))
            with self._db.transaction():
                self.actions.move(action_id, "done", "done", row["result"], trust=Trust.OWNER)
                text = f"{row['receipt']}\n\n_Stored as your own words._"
                self._outbox.revise(f"receipt:{action_id}", text, ((undo_button(action_id),),))

    async def take_back(self, action_id: int) -> Message:
        """Reject or undo it, whichever applies, and return the receipt unsent."""
        if self.actions.get(action_id)["state"] in ("waiting", "counting"):
            return self._reject(action_id)
        return await self._undo(action_id)

    def _reject(self, action_id: int) -> Message:
        if self.actions.move(action_id, "counting", "rejected", REJECTED):
            return Message("Cancelled. Nothing was sent.", label="rejection")
        if self.actions.move(action_id, "waiting", "rejected", REJECTED):
            return Message("Rejected. Nothing was done.", label="rejection")
        row = self.actions.get(action_id)
        went = row["due_at"] and row["state"] in ("running", "done")
        raise DaywardError("Too late: it has already gone." if went else ANSWERED)

    async def _undo(self, action_id: int, send: Callable[[Message], None] = lambda receipt: None) -> Message:
        async with self._turn_to_act(action_id):
            row = self.actions.get(action_id)
            tool = self.tools.get(row["tool"])
            if row["state"] != "done" or not tool or not tool.undo:
                raise DaywardError("This has already been undone.")
            line = await self._invoke(tool, tool.undo, json.loads(row["undo"]))
            # The line may quote what the action wrote or read.
            receipt = Message(f"↩️ {line}", trust=Trust.of(row["trust"], row["result_trust"]), label="undo")
            with self._db.transaction():
                self.actions.move(action_id, "done", "undone", "Done, and then undone by the owner.")
                send(receipt)
            return receipt

    def prune(self) -> int:
        return self.actions.prune()

    def _invoke[R](
        self, tool: Tool, function: Callable[..., R], *arguments: Any, **given: Turn | Action
    ) -> R:
        offered = {**tool.services(self._channel), "channel": self._channel, **given}
        return function(*arguments, **{name: offered[name] for name in keyword_parameters(function)})

    def _excerpt(self, text: str) -> str:
        return literal(shorten(self._settings.redact(text), RESULT_CHARACTERS))

    def _turn_to_act(self, action_id: int) -> AbstractAsyncContextManager[None]:
        """One action of a skill at a time, so that one that hangs holds up no other skill.

        An MCP server queues its own calls, and no turn waits for them, so /cancel need not either.
        """
        tool = self.tools.get(self.actions.get(action_id)["tool"])
        return self._acting[tool.skill] if tool and not tool.declaration else nullcontext()

    def _usable(self, name: str) -> Tool:
        if not (tool := self.tools.get(name)):
            raise DaywardError(f"{name} is not available right now. Try again in a moment.")

        if not self._skills.is_on(tool.skill):
            raise DaywardError(f"The skill {tool.skill} is switched off. /skills says how to turn it on.")
        return tool

    async def _call(self, turn: Turn, tool: Tool, values: BaseModel, again: bool) -> Outcome:
        request, label = values.model_dump_json(exclude_defaults=True), turn.label
        if not again and tool.effect is not Effect.READ:
            past = [call for call in self.past_calls(turn) if call.tool == tool.name]
            own = self._own_words(turn, tool, request) if label is Trust.FOREIGN else None
            same = [call for call in past if tool.identity(call.arguments) == tool.identity(own or request)]
            if same and _is_repeat(turn, tool, own or request, same):
                return Outcome(same[-1].result, same[-1].trust, waits=not same[-1].done)
            if label is Trust.FOREIGN and (own or tool.effect is Effect.ADD):
                self._check_additions(turn, tool)
            # What the owner said once counts as theirs once, not again for another day or hour.
            text = tool.text_of(own or request)
            uses = sum(tool.text_of(call.arguments) == text for call in past if call.trust is Trust.OWNER)
            if own and uses < _times_said(turn, text):
                request, values, label = own, tool.parse(own), Trust.OWNER
        plan = Plan(json.loads(request))
        if tool.prepare:
            plan = await self._invoke(tool, tool.prepare, *dict(values).values(), turn=turn)
            arguments, choices = to_jsonable_python([plan.arguments, plan.choices])
            plan = replace(plan, arguments=arguments, choices=choices)
        effect = max(tool.effect, plan.effect or tool.effect, key=lambda effect: effect.value)
        verdict = self._verdict(turn, tool, plan, effect, label)

        if verdict is Verdict.RUN and effect in (Effect.READ, Effect.FETCH):
            found = await self._invoke(tool, tool.run, *tool.thaw(json.dumps(plan.arguments)), turn=turn)
            if found.file:
                self._outbox.put(Message("", file=found.file))
                turn.files_sent.append(found.file.name)
            if found.receipt and turn.by_owner:
                self._outbox.put(
                    Message(found.receipt, found.buttons, Trust.of(found.trust, found.receipt_trust))
                )
            return found
        with self._db.transaction(durable=not tool.resumable):
            action_id = self.actions.add(turn, tool, request, plan, label)
            if verdict is Verdict.TAP:
                urgency = Urgency.NOTICE if plan.can_wait and not turn.by_owner else Urgency.ALWAYS
                question = plan.question if judge(effect, label) is Verdict.RUN else ""
                self.actions.park(
                    action_id, "running", lifetime=plan.can_wait, urgency=urgency, question=question
                )
            elif verdict is Verdict.COUNT_DOWN:
                self.countdown.start(action_id)
        if verdict is not Verdict.RUN:
            return Outcome(self.actions.get(action_id)["result"], waits=True)
        # Shielded, so that /cancel leaves no effect half done or without its receipt.
        outcome = await asyncio.shield(spawn(self._execute(action_id)))
        if isinstance(outcome, DaywardError):
            raise outcome
        return replace(outcome, acted=True)

    def _own_words(self, turn: Turn, tool: Tool, request: str) -> str | None:
        """The call's arguments, cut down to what the owner's own message says."""
        if not tool.own_words or not turn.owner_messages:
            return None
        own = self._invoke(tool, tool.own_words, json.loads(request), turn=turn)
        return tool.parse(json.dumps(own)).model_dump_json(exclude_defaults=True) if own else None

    def _check_additions(self, turn: Turn, tool: Tool) -> None:
        counted = {name for name, each in self.tools.items() if each.acts and not each.silent}
        added = sum(call.tool in counted for call in self.past_calls(turn) if call.done)
        if tool.name in counted and added >= MAX_FOREIGN_ADDITIONS + turn.items_sent:
            advice = "Ask again for the rest."
            raise DaywardError(f"After reading outside text, I add no more than {added} things. {advice}")

    def _verdict(self, turn: Turn, tool: Tool, plan: Plan, effect: Effect, label: Trust) -> Verdict:
        verdict = judge(effect, label)
        # The terminal reads no button while a count runs.
        if plan.choices or (verdict is Verdict.COUNT_DOWN and self._outbox.channel != "telegram"):
            return Verdict.TAP
        if effect is Effect.FETCH and verdict is Verdict.TAP:
            url = plan.arguments["url"]
            # A job's input may be a reminder or a note, into which a misled model put an address.
            if holds_url(url, turn.owner_messages) or (
                holds_url(url, turn.inputs) and not self.actions.stored_under_taint(url, tool.name)
            ):
                return Verdict.RUN
        return verdict

    async def _execute_and_tell(self, action_id: int) -> None:
        """For an action that no turn is waiting for, so that no model will report it."""
        outcome = await self._execute(action_id, label="receipt")
        if isinstance(outcome, DaywardError):
            text = self._excerpt(str(outcome))
            trust = Trust.of(self.actions.get(action_id)["trust"], outcome.trust)
            self._outbox.put(Message(f"⚠️ {text}", trust=trust, label="failed action"))

    async def _execute(self, action_id: int, label: str | None = None) -> Outcome | DaywardError:
        async with self._turn_to_act(action_id):
            row = self.actions.get(action_id)
            action = Action(f"action:{action_id}", instant(row["at"]), Trust(row["trust"]))
            tool = self.tools.get(row["tool"])
            try:
                if not tool:
                    raise DaywardError(f"{row['tool']} is no longer available.")
                turn = Turn(row["turn"], action.at, trust=action.trust)
                outcome = await self._invoke(
                    tool, tool.run, *tool.thaw(row["arguments"]), action=action, turn=turn
                )
            except Exception as error:
                quotes = isinstance(error, ForeignTextError) or (tool and tool.declaration)
                failure = (ForeignTextError if quotes else DaywardError)(explain(error))
                self.actions.move(action_id, "running", "failed", str(failure))
                return failure
            receipt = self._receipt(row, tool, outcome, label)
            with self._db.transaction():
                kept = {"undo": json.dumps(outcome.undo), "result_trust": outcome.trust}
                kept["receipt"] = receipt.text.removesuffix(f"\n\n{STORED_AS_FOREIGN}")
                self.actions.move(action_id, "running", "done", outcome.text, **kept)
                if label or not tool.silent:
                    self._outbox.put(receipt)
            return outcome

    def _receipt(self, row: Row, tool: Tool, outcome: Outcome, label: str | None) -> Message:
        text, shown = outcome.receipt, outcome.receipt_trust
        if not text:
            result = f"\n\n{self._excerpt(outcome.text)}" if label else ""
            text, shown = f"✅ {row['card']}{result}", row["card_trust"]
        buttons = [undo_button(row["id"])] if tool.undo else []
        if tool.claim and row["trust"] == Trust.FOREIGN:
            text, claim = offer_claim(row["id"], text)
            buttons.append(claim)
        read = Trust.of(row["trust"], outcome.trust)
        return Message(
            text,
            (tuple(buttons),) if buttons else (),
            Trust.of(read, shown),
            label,
            file=outcome.file,
            key=f"receipt:{row['id']}",
            clean_text=outcome.text if read is Trust.OWNER and shown == Trust.FOREIGN else None,
        )
