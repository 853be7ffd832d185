"""Changes to a file and to its entry's row that happen together, once, wherever the process is killed.

The intent is stored first, then the file is changed, then the row. An intent that is still there
afterwards is settled by looking at the file. Callers hold the vault's lock.
"""

import json
from dataclasses import asdict, dataclass
from sqlite3 import Row
from typing import Any

from services.core import Database, disk
from services.vault.files import Vault
from services.vault.git import remember_for_commit
from services.vault.splice import copies, digest


@dataclass(frozen=True)
class _Intent:
    path: str
    columns: dict[str, Any]
    before: str
    after: str
    size: int
    appended: str
    # For a file that someone has edited since: how often the entry's old and new text stood in it.
    old_copies: int
    new_copies: int


class Intents:
    def __init__(self, vault: Vault, db: Database) -> None:
        self._vault = vault
        self._db = db

    def write(self, row: Row, path: str, old: bytes | None, new: bytes | None, **columns: Any) -> None:
        """Turn the file from `old` into `new`, and set these columns of the row."""
        appended = new[len(old) :] if row["waiting"] and old is not None and new else b""
        counts = _copies(row, columns, old)
        intent = _Intent(path, columns, digest(old), digest(new), len(old or b""), appended.decode(), *counts)
        with self._db.transaction(durable=True):
            self.update(row, intent=json.dumps(asdict(intent)))
        if appended:
            self._vault.append(path, appended)
        else:
            self._vault.swap(path, old, new)
        self._finish(row, intent)

    def settle(self, row: Row) -> None:
        """Finish the row's interrupted write if it reached the file, or else forget it."""
        intent = _Intent(**json.loads(row["intent"]))
        content = self._vault.read(intent.path)
        disk.discard_draft(self._vault.resolve(intent.path))
        if rest := _torn_off(intent, content or b""):
            self._vault.append(intent.path, rest)
        old_copies, new_copies = _copies(row, intent.columns, content)
        if (
            rest
            or digest(content) == intent.after
            or (old_copies < intent.old_copies or new_copies > intent.new_copies)
        ):
            self._finish(row, intent)
        else:
            self.update(row, intent=None)

    def update(self, row: Row, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._db.execute(f"UPDATE vault_entries SET {assignments} WHERE id = ?", *columns.values(), row["id"])

    def _finish(self, row: Row, intent: _Intent) -> None:
        with self._db.transaction():
            self.update(row, **intent.columns, path=intent.path, waiting=None, intent=None)
            remember_for_commit(self._db, intent.path)


def doubt_waiting_entries(db: Database) -> None:
    """In a backup: each may have been written since, which is settled by looking at its file."""
    for row in db.all("SELECT * FROM vault_entries WHERE waiting IS NOT NULL AND intent IS NULL"):
        twins = "SELECT count(*) FROM vault_entries WHERE path = ? AND body = ? AND id < ? AND NOT removed"
        earlier = db.value(twins, row["path"], row["body"], row["id"])
        intent = json.dumps(asdict(_Intent(row["path"], {}, "?", "?", 0, "", 0, earlier)))
        db.execute("UPDATE vault_entries SET intent = ? WHERE id = ?", intent, row["id"])


def _copies(row: Row, columns: dict[str, Any], content: bytes | None) -> tuple[int, int]:
    if row["waiting"]:
        return 0, copies(content, row["body"])
    return copies(content, row["body"]), copies(content, columns.get("body", ""))


def _torn_off(intent: _Intent, content: bytes) -> bytes:
    """The rest of an append that stopped half-way."""
    landed, whole = content[intent.size :], intent.appended.encode()
    if landed and whole.startswith(landed) and digest(content[: intent.size]) == intent.before:
        return whole[len(landed) :]
    return b""
