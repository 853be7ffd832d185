"""Which lines a note held when an entry was written, since those cannot be that entry in other words.

Only checksums are kept, and for an append only those of the new lines. Callers hold the vault's lock.
"""

import json
from collections import Counter
from zlib import crc32

from services.core import Database
from services.vault.splice import digest


def checksum(line: str) -> int:
    return crc32(line.encode())


class NoteVersions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, path: str, content: bytes, appended: bytes = b"") -> str:
        """The content's digest. What the append makes of it is kept too, as the next entry will meet that."""
        version = digest(content)
        if not self._db.one("SELECT 1 FROM vault_versions WHERE path = ? AND digest = ?", path, version):
            self._insert(path, version, None, content)
        if appended:
            self._insert(path, digest(content + appended), version, appended)
        return version

    def lines(self, path: str, version: str | None) -> Counter[int]:
        """By checksum."""
        rows = self._db.all(
            """WITH RECURSIVE parts (base, lines) AS (
                   VALUES (?2, '[]') UNION ALL
                   SELECT it.base, it.lines
                   FROM parts JOIN vault_versions it ON path = ?1 AND digest = parts.base
               ) SELECT value FROM parts, json_each(lines)""",
            *(path, version),
        )
        # The upgrade from 0.1 had only the lines themselves to store.
        return Counter(checksum(line) if isinstance(line, str) else line for (line,) in rows)

    def drop_unwatched(self, journal: str) -> None:
        """Those of a vanished entry stay, as the owner may yet have it put back."""
        self._db.execute(
            """DELETE FROM vault_versions WHERE path NOT IN (
                   SELECT path FROM vault_entries WHERE journal = ?1 AND watched_until IS NOT NULL UNION
                   SELECT path FROM vault_entries WHERE journal = ?1
                   AND (waiting IS NOT NULL OR intent IS NOT NULL)
               ) AND NOT EXISTS (
                   SELECT 1 FROM vault_entries
                   WHERE journal = ?1 AND path = vault_versions.path AND vanished IS NOT NULL
               )""",
            journal,
        )

    def _insert(self, path: str, version: str, base: str | None, content: bytes) -> None:
        lines = [checksum(line) for line in content.decode("utf-8-sig", "replace").splitlines() if line]
        self._db.execute(
            "INSERT OR IGNORE INTO vault_versions VALUES (?, ?, ?, ?)", path, version, base, json.dumps(lines)
        )
