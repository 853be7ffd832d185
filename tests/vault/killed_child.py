"""Runs one operation on a vault and sends itself SIGKILL at the given step of it."""

import os
import signal
import sys
from datetime import UTC, datetime
from pathlib import Path

from config import build_settings
from services.core import Clock, Database, Trust
from services.tasks.task_note import TaskNote
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault

AT = datetime(2027, 1, 15, 8, 30, tzinfo=UTC)
OPERATIONS = {
    "append": lambda notes: notes.append("k", "tea", AT),
    "remove": lambda notes: notes.remove("k"),
    "replace": lambda notes: notes.replace("k", "tea\nand cake", Trust.OWNER),
    "move": lambda tasks: tasks.catch_up(),
}
EFFECTS = {"execute", "__exit__", "open", "write", "flush", "fsync", "replace", "unlink", "mkdir"}


def open_notes(folder, kind=DailyNotes):
    settings = build_settings({"DAYWARD_HOME": str(folder), "TIMEZONE": "Europe/Warsaw"})
    db = Database(folder / "dayward.db")
    return kind(Vault(settings), db, Clock(db, settings.timezone))


def open_tasks(folder):
    return open_notes(folder, TaskNote)


def die_at(step):
    """A step is the return of any call that can change the database or a file."""

    def count(frame, event, function):
        nonlocal step
        if event == "c_return" and function.__name__ in EFFECTS and (step := step - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)


if __name__ == "__main__":
    # Forking for each line of input spares every kill the start of an interpreter.
    for line in sys.stdin:
        operation, step, folder = line.rstrip("\n").split(" ", 2)
        if (child := os.fork()) == 0:
            notes = (open_tasks if operation == "move" else open_notes)(Path(folder))
            die_at(int(step))
            OPERATIONS[operation](notes)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
