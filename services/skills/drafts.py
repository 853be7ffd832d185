"""Drafts of skills and of the persona, each on a branch of the `skills/` folder's own repository.

A draft is written into git's object store alone, so it is in no file that could be imported before the owner
has approved it. Every method blocks.
"""

import difflib
import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from services.core import DaywardError, Unavailable, disk
from services.core.locks import file_lock
from services.vault.repository import Repository, open_repository


@dataclass(frozen=True)
class SkillDraft:
    path: Path
    before: bytes | None
    after: bytes

    @property
    def hash(self) -> str:
        """Of the whole change: the file's name, and what it holds before and after."""
        versions = [None if content is None else content.hex() for content in (self.before, self.after)]
        return hashlib.sha256(json.dumps([self.path.name, *versions]).encode()).hexdigest()

    @property
    def diff(self) -> str:
        old, new = (_lines(content) for content in (self.before, self.after))
        return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])


def branch_of(digest: str) -> str:
    return f"draft/{digest[:12]}"


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _lines(content: bytes | None) -> list[str]:
    return content.decode("utf-8-sig", "replace").splitlines() if content else []


class SkillDrafts:
    def __init__(self, folder: Path, lock: Path) -> None:
        self._folder, self._lock = folder, lock

    def commit(self, draft: SkillDraft, reason: str) -> None:
        """The branch's last commit is the change, and the one before holds the file as it stands."""
        with self._open() as git:
            parent, name = git.head(), draft.path.name
            if draft.before is not None:
                parent = _commit(git, parent, name, draft.before, f"Record {name} as it stands")
            tip = _commit(git, parent, name, draft.after, f"Draft {name}\n\n{reason}")
            git.ask("update-ref", f"refs/heads/{branch_of(draft.hash)}", tip)

    def install(self, path: Path, digest: str) -> SkillDraft:
        """Put the draft in place, if the change still has the hash that was approved."""
        with self._open() as git:
            branch = branch_of(digest)
            if not git.ask("branch", "--list", branch):
                raise DaywardError(f"The branch {branch} is gone, so nothing was installed.")
            after = git.output("cat-file", "blob", f"refs/heads/{branch}:{path.name}")
            draft = SkillDraft(path, content_of(path), after)
            if draft.hash != digest:
                raise DaywardError(
                    f"{path.name} or its draft has changed since you were shown the diff, "
                    "so nothing was installed."
                )
            self._replace(git, path, draft.before, draft.after, f"Install {branch}")
            return draft

    def take_back(self, path: Path, before: bytes | None, after: bytes) -> None:
        with self._open() as git:
            if content_of(path) not in (before, after):
                raise DaywardError(f"{path.name} has been edited since, so I leave it as it is.")
            if content_of(path) == after:
                self._replace(git, path, after, before, f"Undo the change to {path.name}")

    def _replace(self, git: Repository, path: Path, old: bytes | None, new: bytes | None, why: str) -> None:
        disk.swap(path.resolve(), old, new)
        # The branch is the record that counts, so a repository that the owner is busy in is left alone.
        if path.parent == self._folder:
            with suppress(Unavailable):
                git.change("add", paths=[path.name])
                git.change("commit", "--only", "-m", why, paths=[path.name], environment=git.identity())

    @contextmanager
    def _open(self) -> Iterator[Repository]:
        if not shutil.which("git"):
            raise Unavailable("Drafts are kept in git, which is not installed. Install it.")
        with file_lock(self._lock):
            # Harmless to repeat, and it puts back the empty folders that a backup leaves out.
            subprocess.run(["git", "init", "--quiet", self._folder], capture_output=True, check=False)
            with open_repository(self._folder, self._lock.with_suffix(".running")) as git:
                git.clear_own_locks()
                yield git


def _commit(git: Repository, parent: str, name: str, content: bytes, message: str) -> str:
    blob = git.ask("hash-object", "-w", "--stdin", given=content)
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.ask("read-tree", parent or "--empty", environment=index)
        git.ask("update-index", "--add", "--cacheinfo", f"100644,{blob},{name}", environment=index)
        tree = git.ask("write-tree", environment=index)
    if parent and tree == git.ask("rev-parse", f"{parent}^{{tree}}"):
        return parent
    parents = ("-p", parent) if parent else ()
    return git.ask("commit-tree", *parents, tree, given=message, environment=git.identity())
