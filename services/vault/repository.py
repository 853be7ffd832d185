"""Running git so that it never prompts, never hangs, and never stays locked because we were killed."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from services.errors import Unavailable

if TYPE_CHECKING:
    from git import Repo

TIME_LIMIT = 20.0
LOCK_WAIT = 5.0
_PAUSE = 0.1
_TRIES = 5
_OPTIONS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false")
_ENVIRONMENT = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@contextmanager
def open_repository(top: Path, marker: Path) -> Iterator["Repository"]:
    try:
        import git
    except ImportError:
        raise Unavailable("The vault is in a git repository, but git is not installed. Install it.") from None
    try:
        with git.Repo(top, expand_vars=False) as repo:
            yield Repository(repo, marker)
    except (git.GitError, OSError) as error:
        raise Unavailable(
            f"git cannot open {top} ({type(error).__name__}). Run `git status` there."
        ) from None


class Repository:
    """`marker` is a file that exists while a command of ours may hold git's locks."""

    def __init__(self, repo: "Repo", marker: Path) -> None:
        self._repo = repo
        self._marker = marker

    def ask(self, *arguments: str) -> str:
        status, output, errors = self._run(arguments)
        if status:
            raise _failure(arguments, status, errors)
        return output

    def setting(self, name: str) -> str:
        return self.ask("config", "--default=", "--get", name)

    def change(self, *arguments: str, **environment: str) -> None:
        """Run a command that takes git's locks, waiting a while if someone else has them."""
        for _ in range(_TRIES):
            self.wait_for_locks()
            with self._marker.open("wb") as marker:
                # Given as git's input, the lock on the marker lasts as long as git does, even if we die.
                fcntl.flock(marker, fcntl.LOCK_EX)
                status, _, errors = self._run(arguments, marker, **environment)
            if status < 0:
                self.clear_own_locks()
            self._marker.unlink(missing_ok=True)
            if ".lock': File exists" not in errors:
                break
        if status:
            raise _failure(arguments, status, errors)

    def branch(self) -> str:
        """The current branch, or Unavailable while a commit would disturb the owner or get lost."""
        for name, operation in _OPERATIONS.items():
            if Path(self._repo.git_dir, name).exists():
                raise Unavailable(f"Commits wait for the {operation} in the vault. Finish or abort it.")
        if not (branch := self.ask("branch", "--show-current")):
            raise Unavailable("Commits wait because the vault is on no git branch. Switch to one.")
        return branch

    def _locks(self) -> list[Path]:
        own, shared = Path(self._repo.git_dir), Path(self._repo.common_dir)
        head = os.fsdecode((own / "HEAD").read_bytes())
        found = [own / "index.lock", own / "HEAD.lock", shared / f"{head.removeprefix('ref: ').strip()}.lock"]
        return [lock for lock in found if lock.exists()]

    def wait_for_locks(self) -> None:
        for _ in _patience():
            if not (locks := self._locks()):
                return
        raise Unavailable(
            f"Another program has locked the repository. If no git is running, delete {locks[0]}."
        )

    def clear_own_locks(self) -> None:
        """Remove the locks that appeared while a command of ours ran that was never seen to end."""
        if not self._marker.exists():
            return
        with self._marker.open("rb") as marker:
            if not any(_is_free(marker) for _ in _patience()):
                raise Unavailable("An earlier git command is still running in the vault.")
        started = self._marker.stat().st_mtime
        try:
            self.wait_for_locks()  # Someone else's lock from the same moment is soon released.
        except Unavailable:
            for lock in [*self._locks(), *Path(self._repo.git_dir).glob("next-index-*.lock")]:
                with suppress(FileNotFoundError):
                    if 0 <= lock.stat().st_mtime - started <= TIME_LIMIT + 1:
                        lock.unlink()
        self._marker.unlink()

    def _run(
        self, arguments: tuple[str, ...], given: IO[bytes] | None = None, **environment: str
    ) -> tuple[int, str, str]:
        options = [word for option in _OPTIONS for word in ("-c", option)]
        execute: Any = self._repo.git.execute  # Its overloads leave out most of its parameters.
        status, output, errors = execute(
            [self._repo.git.GIT_PYTHON_GIT_EXECUTABLE, *options, *arguments],
            istream=given,
            env=_ENVIRONMENT | environment,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            kill_after_timeout=TIME_LIMIT,
            start_new_session=True,  # Without a terminal, ssh cannot ask for a passphrase.
        )
        return status, os.fsdecode(output), errors


def _patience() -> Iterator[None]:
    yield
    for _ in range(round(LOCK_WAIT / _PAUSE)):
        time.sleep(_PAUSE)
        yield


def _is_free(file: IO[bytes]) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _failure(arguments: tuple[str, ...], status: int, errors: str) -> Unavailable:
    if status < 0:
        return Unavailable(f"git {arguments[0]} did not finish within {TIME_LIMIT:g} seconds.")
    cause = next(
        (line for line in errors.splitlines() if line and not line.startswith("warning:")), "no cause"
    )
    # An address can carry a token in any of its parts.
    cause = re.sub(r"[^\s']*(?:://|@)[^\s']*", "…", cause.removeprefix("fatal: "))
    return Unavailable(f"git {arguments[0]} failed: {cause.rstrip('. ')}.")
