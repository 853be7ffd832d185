"""Takes the steps of workflow runs. Each is a gated call in a turn of its own, and no model takes part."""

import asyncio
import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from assistant.gate import Gate
from assistant.tool import Effect, Tool
from assistant.turn import Turn
from config import Settings
from services.core import Clock, Database, DaywardError, Trust, explain, literal, shorten
from services.core.outages import Outages
from services.core.outbox import Button, Message, Outbox, Urgency
from services.workflows.definition import END, Workflow, WorkflowState, fill
from services.workflows.loading import LoadedWorkflows, is_off, load_workflows
from services.workflows.runs import Workflows

MAX_STEPS = 20
MAX_QUOTE_CHARACTERS = 1500
NOTICE_LIFETIME = timedelta(days=3)
WITHDRAWN = "Withdrawn: the message was deleted. Nothing was done."


class StepResult(NamedTuple):
    outcome: str
    text: str = ""


@dataclass
class WorkflowEngine:
    workflows: Workflows
    gate: Gate
    settings: Settings
    db: Database
    clock: Clock
    outbox: Outbox
    outages: Outages
    sources: Callable[[], list[str]]

    async def load(self) -> LoadedWorkflows:
        """The files as they are now."""
        return await asyncio.to_thread(load_workflows, self.settings, dict(self.gate.tools), self.sources())

    async def check(self) -> str:
        loaded = await self.load()
        if loaded.faults:
            raise DaywardError(" ".join(loaded.faults))
        return ", ".join(loaded.workflows) or "None is on"

    async def advance(self) -> bool:
        """Start what events call for, and take a step in each run. False if there was nothing to do."""
        if moved := self.workflows.has_events:
            loaded = await self.load()
            if loaded.faults:
                self.outages.report(
                    "workflows", f"A workflow is off. {' '.join(loaded.faults)}", timedelta(0)
                )
            else:
                self.outages.clear("workflows")
            self.workflows.start_matching(loaded.workflows)
        for run in self.workflows.under_way(lambda name: is_off(self.settings, name)):
            moved |= not self._is_cancelled(run) and await self._step(run)
        return moved

    def erase(self, keys: list[str]) -> None:
        """For deleted messages: their runs end, and only what has been done with them stays."""
        with self.db.transaction():
            for run_id in self.workflows.forget(keys):
                turns = f"workflow:{run_id}:*"
                self.db.execute("DELETE FROM events WHERE detail ->> 'turn' GLOB ?", turns)
                query = """UPDATE actions SET request = '{}', arguments = '{}', card = ?1, result = ?1,
                           state = iif(state = 'waiting', 'expired', state)
                           WHERE turn GLOB ?2 AND state IN ('waiting', 'rejected', 'expired') RETURNING id"""
                for (action_id,) in self.db.all(query, WITHDRAWN, turns):
                    self.outbox.revise(f"action:{action_id}", WITHDRAWN)

    async def _step(self, run: sqlite3.Row) -> bool:
        workflow, variables = Workflow.model_validate_json(run["definition"]), json.loads(run["variables"])
        state = workflow.state(run["state"])
        turn = Turn(f"workflow:{run['id']}:{run['step']}", self.clock.now(), trust=Trust.FOREIGN)
        result = self._result_in_gate(turn) or await self._perform(run, state, variables, turn)
        if self._is_cancelled(run):  # While the step ran.
            self.erase([run["key"]])
            return True
        if result is None or result.outcome == run["status"] == "waiting":
            return False
        if result.outcome == "waiting":
            self.workflows.record(run, "waiting", f"{state.tool} needs your approval", status="waiting")
            return True
        target = {
            "done": state.next or workflow.after(state),
            "skipped": workflow.after(state),
            "failed": state.failed,
            "rejected": state.rejected,
        }.get(result.outcome)
        with self.db.transaction():
            if run["status"] == "waiting" and result.outcome in ("done", "failed"):
                self.workflows.record(run, "approved")
            if target is None or run["step"] >= MAX_STEPS:
                self._stop(run, result)
                return True
            if state.say and result.outcome == "done":
                self._tell(fill(state.say, variables, self._quote))
            variables[state.name] = "" if result.outcome == "skipped" else result.text
            onward = {"status": "done"} if target == END else {"status": "running", "state": target}
            self.workflows.record(
                run, *result, step=run["step"] + 1, variables=json.dumps(variables), **onward
            )
        return True

    async def _perform(
        self, run: sqlite3.Row, state: WorkflowState, variables: dict[str, Any], turn: Turn
    ) -> StepResult | None:
        """None while the step must wait for the owner's quiet to end."""
        if run["step"] >= MAX_STEPS:
            return StepResult("failed", f"It reached the limit of {MAX_STEPS} steps.")
        if not state.applies(variables):
            return StepResult("skipped", "Its conditions do not hold.")
        if state.say:
            return StepResult("done", fill(state.say, variables))
        if not (tool := self.gate.available().get(state.tool or "")):
            return StepResult("skipped" if state.optional else "failed", f"{state.tool} is not available.")
        # A card would ring at night, and be out of date by morning.
        if tool.effect not in (Effect.READ, Effect.ADD) and self.outbox.holds_notices:
            return None
        try:
            outcome = await self.gate.call(turn, tool.name, _as_json(fill(state.arguments, variables), tool))
        except Exception as error:
            return StepResult("failed", explain(error))
        return self._result_in_gate(turn) or StepResult("done", outcome.text)

    def _is_cancelled(self, run: sqlite3.Row) -> bool:
        return bool(self.workflows.get(run["id"])["status"] == "cancelled")

    def _result_in_gate(self, turn: Turn) -> StepResult | None:
        """The gate stores a call before it acts, so after a kill the step is looked up and not repeated."""
        action = self.db.one("SELECT * FROM actions WHERE turn = ? ORDER BY id DESC LIMIT 1", turn.key)
        if not action:
            return None
        match action["state"]:
            case "done" | "undone":
                return StepResult("done", action["result"])
            case "rejected":
                return StepResult("rejected")
            case "failed":
                return StepResult("failed", action["result"])
            case "unknown":
                return StepResult("failed", "It was cut short. Check whether it happened.")
            case "waiting" if action["expires_at"] < self.clock.surely_past().timestamp():
                return StepResult("expired", "Its card was not answered in time.")
        return StepResult("waiting")

    def _stop(self, run: sqlite3.Row, result: StepResult) -> None:
        self.workflows.record(run, *result, status=result.outcome)
        if result.outcome != "rejected":
            again = (
                (Button("Try again", "workflow_retry", str(run["id"])),) if run["step"] < MAX_STEPS else ()
            )
            where = literal(f"Workflow {run['workflow']} stopped at {run['state']}")
            trail = Button("Audit trail", "workflow_run", str(run["id"]))
            self._tell(f"⚠️ {where}. {self._quote(result.text)}", ((*again, trail),))

    def _quote(self, text: str) -> str:
        text = self.settings.redact(text)
        return literal(shorten(text, MAX_QUOTE_CHARACTERS))

    def _tell(self, text: str, buttons: tuple[tuple[Button, ...], ...] = ()) -> None:
        expires_at = self.clock.now() + NOTICE_LIFETIME
        self.outbox.put(Message(text, buttons, Trust.FOREIGN, "workflow", Urgency.NOTICE, expires_at))


def _as_json(arguments: dict[str, Any], tool: Tool) -> str:
    """A file holds only text, and an MCP server would not convert it. An empty value is left out."""
    properties = tool.schema().get("properties", {})
    for name, value in arguments.items():
        kind = properties.get(name, {}).get("type")
        if isinstance(value, str) and kind in ("integer", "number", "boolean"):
            with suppress(ValueError):
                arguments[name] = json.loads({"yes": "true", "no": "false"}.get(value, value))
    return json.dumps({name: value for name, value in arguments.items() if value != ""}, ensure_ascii=False)
