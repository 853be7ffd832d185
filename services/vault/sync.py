"""Pulls and pushes the vault's branch.

A merge is made in git's object store. Then each file is replaced in one step, and the branch moves last.
After a kill, the files that were already replaced look like edits that agree with the next merge.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from services.core import Unavailable
from services.vault.conflicts import Conflicts
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.git import VaultGit
from services.vault.names import nfc
from services.vault.repository import Repository
from services.vault.trees import Blob, list_tree, merge_commits, read_blob

_TRIES = 3


@dataclass(frozen=True)
class _Upstream:
    remote: str
    ref: str
    tip: str
    """Empty while the remote has no commits."""


class VaultSync:
    def __init__(self, vault: Vault, git: VaultGit, notes: DailyNotes, conflicts: Conflicts) -> None:
        self._vault, self._git, self._notes, self._conflicts = vault, git, notes, conflicts

    def exchange(self) -> str:
        """What happened, for the job's summary. No lock is held while the network is waited for."""
        if not (top := self._git.top()):
            return ""
        with self._git.open(top) as repository:
            if not repository.ask("remote"):
                return ""
            if not (upstream := _upstream(repository)):
                return "This branch is not on the remote. To share it, run `git push -u` in the vault once."
            received = 0
            for tries_left in reversed(range(_TRIES)):
                received += self._pull(repository, top, upstream)
                self._conflicts.tell()
                try:
                    pushed = _push(repository, upstream)
                    break
                except Unavailable:
                    # Only another device's push in the meantime is worth another try.
                    earlier, upstream = upstream, _upstream(repository) or upstream
                    if upstream == earlier or not tries_left:
                        raise
            return f"Files received: {received}. {'Pushed' if pushed else 'Nothing to push'}."

    def _pull(self, repository: Repository, top: Path, upstream: _Upstream) -> int:
        if not (theirs := upstream.tip) or repository.common_ancestor(repository.head(), theirs) == theirs:
            return 0
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        repository.transfer("fetch", *options, "--", upstream.remote, upstream.ref)
        with self._git.changing(repository):
            branch, ours = repository.branch(), repository.head()
            repository.wait_for_locks()
            if (base := repository.common_ancestor(ours, theirs)) == theirs:
                return 0
            folder = Vault(self._vault.settings.model_copy(update={"vault_path": top}))
            merged = theirs
            if base != ours:
                merged = merge_commits(repository, base, ours, theirs, self._reconcile, self._conflicts.aside)
            old, new = list_tree(repository, ours), list_tree(repository, merged)
            # What was deleted goes first, as it may stand in the way of what is new.
            changed = sorted(
                (path for path in old | new if old.get(path) != new.get(path)), key=lambda path: path in new
            )
            for path in changed:
                self._update(repository, folder, merged, path, old.get(path), new.get(path))
            if changed:
                repository.change("reset", "--quiet", merged, paths=changed)
            repository.change("update-ref", "-m", "Dayward: pull", f"refs/heads/{branch}", merged, ours)
        with suppress(Unavailable):  # Only for the sake of the owner's `git status`.
            tracking = upstream.ref.replace("heads", f"remotes/{upstream.remote}", 1)
            repository.ask("update-ref", tracking, theirs)
        return len(changed)

    def _update(
        self,
        repository: Repository,
        folder: Vault,
        commit: str,
        path: str,
        old: Blob | None,
        new: Blob | None,
    ) -> None:
        """Bring the change into the file, on top of any uncommitted edit, which stays uncommitted."""
        place = folder.root / path
        if not all(blob.is_file for blob in (old, new) if blob) or Path(os.path.realpath(place)) != place:
            if not repository.ask("status", "--porcelain", "--ignored", "--untracked-files=all", "--", path):
                repository.change("restore", f"--source={commit}", paths=[path])
            return
        if not new and place.is_dir():
            return
        before, after = read_blob(repository, path, old), read_blob(repository, path, new)
        with folder.lock():
            present = folder.read(path)
            if present not in (before, None) and ".obsidian" in path.split("/"):
                return  # Each device rewrites Obsidian's workspace file all day. Git has the other version.
            for name, content in self._reconcile(path, before, present, after).items():
                if (found := present if name == path else folder.read(name)) != content:
                    folder.swap(name, found, content, ours=False)
            with suppress(OSError):
                if not new:
                    folder.remove_empty_folders(path)
                elif new.mode != (old.mode if old else "100644"):
                    mode = place.stat().st_mode
                    place.chmod(mode | (mode & 0o444) >> 2 if new.mode == "100755" else mode & ~0o111)

    def _reconcile(
        self, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
    ) -> dict[str, bytes | None]:
        if base is None and ours and theirs and ours != theirs and (top := self._git.top()):
            # Both sides began the day's note. What the template gave us is not a change of ours.
            base = self._notes.opening_of(nfc(os.path.relpath(top / path, self._vault.reach())))
        return self._conflicts.reconcile(path, base, ours, theirs)


def _upstream(repository: Repository) -> _Upstream | None:
    """A branch that the remote lacks is not published, unless the remote is empty."""
    remote, ref = repository.upstream()
    heads = repository.remote_heads(remote)
    return _Upstream(remote, ref, heads.get(ref, "")) if ref in heads or not heads else None


def _push(repository: Repository, upstream: _Upstream) -> bool:
    if (head := repository.head()) in ("", upstream.tip):
        return False
    repository.transfer(
        "push", "--quiet", "--no-follow-tags", "--", upstream.remote, f"{head}:{upstream.ref}"
    )
    return True
