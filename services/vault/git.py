"""Commits the files that we wrote, and nothing else, if the vault is in a git repository."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from services.core import Database, DaywardError, Unavailable
from services.core.locks import file_lock
from services.vault.files import Vault
from services.vault.repository import MidOperation, Repository, open_repository


def remember_for_commit(db: Database, path: str) -> None:
    """Call after writing a file, in the transaction that records the write."""
    db.execute("INSERT OR REPLACE INTO vault_uncommitted (path) VALUES (?)", path)


class VaultGit:
    def __init__(self, vault: Vault, db: Database) -> None:
        self._vault = vault
        self._db = db

    def has_uncommitted(self) -> bool:
        return self._db.one("SELECT 1 FROM vault_uncommitted LIMIT 1") is not None

    def commit(self) -> int:
        """How many files were committed. After Unavailable, they are committed by a later call."""
        if not (rows := self._db.all("SELECT id, path FROM vault_uncommitted ORDER BY id")):
            return 0
        committed = 0
        if (top := self.top()) and (paths := self._real_paths([row["path"] for row in rows], top)):
            with self.open(top) as repository, self.changing(repository):
                committed = _commit(repository, paths)
        self._db.execute("DELETE FROM vault_uncommitted WHERE id <= ?", rows[-1]["id"])
        return committed

    def is_mid_operation(self) -> bool:
        """Whether a merge, a rebase or the like is under way."""
        try:
            if top := self.top():
                with self.open(top) as repository:
                    repository.branch()
        except Unavailable as error:
            return isinstance(error, MidOperation)
        return False

    def check(self) -> str:
        if not (top := self.top()):
            return "The vault is not in a git repository, so notes are not committed"
        with self.open(top) as repository, self.changing(repository):
            branch = repository.branch()
            repository.wait_for_locks()
            state = f"Commits go to {branch} in {top}"
            if not repository.ask("remote"):
                return f"{state}; it has no remote"
        with self.open(top) as repository:
            remote = repository.upstream()[0]
            repository.remote_heads(remote)
        return f"{state}; the remote {remote} answers"

    def top(self) -> Path | None:
        root = self._vault.reach()
        # A repository above the data folder, such as one of dotfiles, was never meant for a diary.
        folders = [root] if self._vault.is_default else [root, *root.parents]
        return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)

    def _real_paths(self, paths: list[str], top: Path) -> list[str]:
        real = []
        for path in paths:
            try:
                real.append(str(self._vault.resolve(path).relative_to(top)))
            except Unavailable:
                raise
            except DaywardError:  # It has since become a link out of the vault.
                continue
        return real

    def open(self, top: Path) -> AbstractContextManager[Repository]:
        return open_repository(top, self._vault.settings.base_home / "git.running")

    @contextmanager
    def changing(self, repository: Repository) -> Iterator[None]:
        """Held around whatever changes the index or the branch. Take it before the vault's lock."""
        with file_lock(self._vault.settings.base_home / "git.lock"):
            repository.clear_own_locks()
            yield


def _commit(repository: Repository, paths: list[str]) -> int:
    repository.branch()
    changes = _changes(repository, paths)
    if any("U" in state or state in ("AA", "DD") for state in changes.values()):
        raise Unavailable("Commits wait for a conflict in the vault. Resolve it.")
    if unstaged := [path for path, state in changes.items() if state[1] != " "]:
        # Forced, or git refuses a tracked file in an ignored folder. Ignored files are never in the list.
        repository.change("add", "--force", paths=unstaged)
        changes = _changes(repository, paths)
    if changes:
        subject = Path(next(iter(changes))).name if len(changes) == 1 else f"{len(changes)} notes"
        message = f"Dayward: update {subject}"
        options = ("--quiet", "--only", "--message", message)
        repository.change("commit", *options, paths=list(changes), environment=repository.identity())
    return len(changes)


def _changes(repository: Repository, paths: list[str]) -> dict[str, str]:
    """The two status letters of each path that differs from the last commit and is not ignored."""
    output = repository.ask(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths
    )
    return {line[3:]: line[:2] for line in output.split("\0") if line}
