"""The events that wait for a workflow, the runs that they started, and each run's audit trail."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from config import Settings
from services.core import Clock, Database, DaywardError
from services.core.events import EventLog

if TYPE_CHECKING:
    from services.workflows.definition import Workflow

# So that a burst of other people's messages cannot bury the owner in cards.
MAX_AT_ONCE = 3
MAX_DETAIL_CHARACTERS = 500
KEPT_FOR = timedelta(days=365)
CAN_RETRY = ("failed", "expired")


class Workflows:
    """A run is queued, running or waiting, and ends as done, rejected, expired, failed or cancelled."""

    def __init__(self, settings: Settings, db: Database, clock: Clock, events: EventLog) -> None:
        self._settings, self._db, self._clock, self._events = settings, db, clock, events

    def emit(self, event_type: str, key: str, fields: Mapping[str, Any]) -> None:
        """Each workflow that matches will start once for this key. Joins the caller's transaction."""
        query = "INSERT OR IGNORE INTO workflow_events VALUES (?, ?, ?)"
        self._db.execute(query, event_type, key, json.dumps(dict(fields), default=str))

    @property
    def has_events(self) -> bool:
        return self._db.one("SELECT 1 FROM workflow_events LIMIT 1") is not None

    def start_matching(self, workflows: Mapping[str, "Workflow"]) -> None:
        with self._db.transaction():
            for event_type, key, stored in self._db.all(
                "SELECT type, key, fields FROM workflow_events ORDER BY rowid LIMIT 100"
            ):
                for name, workflow in workflows.items():
                    if workflow.starts_on(event_type, json.loads(stored)):
                        self._start(name, workflow, key, stored)
                self._db.execute("DELETE FROM workflow_events WHERE type = ? AND key = ?", event_type, key)

    def under_way(self, is_off: Callable[[str], bool]) -> list[sqlite3.Row]:
        """The live runs, after starting queued ones, oldest first, if there is room and they are on."""
        live = "SELECT * FROM workflow_runs WHERE status IN ('running', 'waiting')"
        for (name,) in self._db.all("SELECT DISTINCT workflow FROM workflow_runs WHERE status = 'queued'"):
            if (room := MAX_AT_ONCE - len(self._db.all(f"{live} AND workflow = ?", name))) > 0:
                off = is_off(name)
                query = """UPDATE workflow_runs SET status = ? WHERE id IN (SELECT id FROM workflow_runs
                           WHERE status = 'queued' AND workflow = ? ORDER BY id LIMIT ?)"""
                self._db.execute(query, "cancelled" if off else "running", name, -1 if off else room)
        return self._db.all(f"{live} ORDER BY id")

    def record(self, run: sqlite3.Row, outcome: str, detail: str = "", **columns: object) -> None:
        """One line of the audit trail, together with the change to the run that it describes."""
        with self._db.transaction():
            for name, value in columns.items():
                self._db.execute(f"UPDATE workflow_runs SET {name} = ? WHERE id = ?", value, run["id"])
            now, shown = self._clock.now().timestamp(), self._settings.redact(detail)[:MAX_DETAIL_CHARACTERS]
            query = "INSERT INTO workflow_audit VALUES (?, ?, ?, ?, ?)"
            self._db.execute(query, run["id"], now, run["state"], outcome, shown)
            self._events.record(
                "workflow", name=run["workflow"], run=run["id"], state=run["state"], outcome=outcome
            )

    def retry(self, run_id: int) -> None:
        """Take the step at which the run stopped once more, with a new card if it needs one."""
        run = self.get(run_id)
        if run["status"] not in CAN_RETRY:
            raise DaywardError(f"This run is {run['status']}, so there is nothing to try again.")
        self.record(run, "tried again", status="running", step=run["step"] + 1)

    def forget(self, keys: list[str]) -> list[int]:
        """End and empty the runs on events whose key or `parts` are among these. Returns their ids."""
        about = """(key IN (SELECT value FROM json_each(?1))
                   OR EXISTS (SELECT 1 FROM json_each({}, '$.parts') JOIN json_each(?1) USING (value)))"""
        emptied = f"""UPDATE workflow_runs SET variables = '{{}}',
                      status = iif(status IN ('done', 'rejected'), status, 'cancelled')
                      WHERE {about.format("variables")} RETURNING id"""
        self._db.execute(f"DELETE FROM workflow_events WHERE {about.format('fields')}", json.dumps(keys))
        run_ids = [run_id for (run_id,) in self._db.all(emptied, json.dumps(keys))]
        for run_id in run_ids:
            self._db.execute("UPDATE workflow_audit SET detail = '' WHERE run = ?", run_id)
        return run_ids

    def get(self, run_id: int) -> sqlite3.Row:
        if run := self._db.one("SELECT * FROM workflow_runs WHERE id = ?", run_id):
            return run
        raise DaywardError(f"There is no run {run_id}. /workflows lists the latest.")

    def latest(self, limit: int) -> list[sqlite3.Row]:
        return self._db.all("SELECT * FROM workflow_runs ORDER BY id DESC LIMIT ?", limit)

    def trail(self, run_id: int) -> list[sqlite3.Row]:
        return self._db.all("SELECT * FROM workflow_audit WHERE run = ? ORDER BY rowid", run_id)

    def _start(self, name: str, workflow: "Workflow", key: str, fields: str) -> None:
        # The run keeps its own copy of the definition, so that editing the file cannot derail it.
        query = """INSERT INTO workflow_runs (workflow, key, definition, variables, state, at)
                   SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE NOT EXISTS
                   (SELECT 1 FROM workflow_runs WHERE workflow = ?1 AND key = ?2) RETURNING *"""
        first, now = workflow.states[0].name, self._clock.now().timestamp()
        if run := self._db.one(query, name, key, workflow.model_dump_json(), fields, first, now):
            self.record(run, "started", f"{workflow.trigger.event} {key}")
            oldest = (self._clock.surely_past() - KEPT_FOR).timestamp()
            for (old,) in self._db.all("DELETE FROM workflow_runs WHERE at < ? RETURNING id", oldest):
                self._db.execute("DELETE FROM workflow_audit WHERE run = ?", old)
