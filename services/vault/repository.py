"""Running git so that it never prompts, never hangs, and never stays locked because we were killed."""

import fcntl
import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from services.core import Unavailable

if TYPE_CHECKING:
    from git import Repo

TIME_LIMIT = 20.0
TRANSFER_LIMIT = 300.0
LOCK_WAIT = 5.0
_PAUSE = 0.1
_TRIES = 5
_OPTIONS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false")
_IDENTITY = {"name": "Dayward", "email": "dayward@localhost"}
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


class MidOperation(Unavailable):
    """The owner has begun a merge, a rebase or the like."""


class Repository:
    """`marker` is a file that exists while a command of ours may hold git's locks."""

    def __init__(self, repo: "Repo", marker: Path) -> None:
        self._repo = repo
        self._marker = marker

    def ask(self, *arguments: str, given: bytes | str = b"", environment: Mapping[str, str] = {}) -> str:
        return os.fsdecode(self.output(*arguments, given=given, environment=environment)).removesuffix("\n")

    def output(self, *arguments: str, given: bytes | str = b"", environment: Mapping[str, str] = {}) -> bytes:
        with tempfile.TemporaryFile() as file:
            file.write(os.fsencode(given))
            file.seek(0)
            status, output, errors = self._run(arguments, file, environment)
        if status:
            raise _failure(arguments, status, errors)
        return output

    def transfer(self, *arguments: str) -> None:
        """Fetch or push, which may take long. Hooks run, since Git LFS uploads its files in one."""
        status, _, errors = self._run(arguments, settings=(), limit=TRANSFER_LIMIT)
        if status:
            raise _failure(arguments, status, errors)

    def head(self) -> str:
        """Empty before the first commit."""
        return self._run(("rev-parse", "--quiet", "--verify", "HEAD"))[1].decode().strip()

    def common_ancestor(self, first: str, second: str) -> str:
        """Empty if there is none, or if either commit is not here."""
        return self._run(("merge-base", first, second))[1].decode().strip()

    def identity(self) -> dict[str, str]:
        """The environment for a commit: our own name wherever the owner has set none."""
        return {
            f"GIT_{role}_{field.upper()}": value
            for field, value in _IDENTITY.items()
            if not self.setting(f"user.{field}")
            for role in ("AUTHOR", "COMMITTER")
        }

    def upstream(self) -> tuple[str, str]:
        """The remote and the ref that the branch follows; failing that, its namesake on `origin`."""
        branch, remotes = self.branch(), self.ask("remote").splitlines()
        if (remote := self.setting(f"branch.{branch}.remote")) in remotes:
            return remote, self.setting(f"branch.{branch}.merge") or f"refs/heads/{branch}"
        return "origin" if "origin" in remotes else remotes[0], f"refs/heads/{branch}"

    def remote_heads(self, remote: str) -> dict[str, str]:
        try:
            lines = self.ask("ls-remote", "--heads", "--", remote).splitlines()
        except Unavailable as error:
            raise Unavailable(
                f"The remote {remote} cannot be reached: {error} Check the network, and that "
                f"`git fetch {remote}` in the vault works without asking for a password."
            ) from None
        return {ref: commit for commit, ref in (line.split("\t") for line in lines)}

    def setting(self, name: str) -> str:
        return self.ask("config", "--default=", "--get", name)

    def change(self, *arguments: str, paths: Sequence[str] = (), environment: Mapping[str, str] = {}) -> None:
        """Run a command that takes git's locks, waiting a while if someone else has them."""
        if paths:
            arguments += ("--pathspec-from-file=-", "--pathspec-file-nul")
        for _ in range(_TRIES):
            self.wait_for_locks()
            with self._marker.open("w+b") as marker:
                marker.write(b"\0".join(map(os.fsencode, paths)))
                marker.seek(0)
                # Given as git's input, the lock on the marker lasts as long as git does, even if we die.
                fcntl.flock(marker, fcntl.LOCK_EX)
                status, _, errors = self._run(arguments, marker, environment)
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
                raise MidOperation(f"Commits wait for the {operation} in the vault. Finish or abort it.")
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
        self,
        arguments: tuple[str, ...],
        given: IO[bytes] | None = None,
        environment: Mapping[str, str] = {},
        settings: Sequence[str] = _OPTIONS,
        limit: float | None = None,
    ) -> tuple[int, bytes, str]:
        options = [word for option in settings for word in ("-c", option)]
        execute: Any = self._repo.git.execute  # Its overloads leave out most of its parameters.
        status, output, errors = execute(
            [self._repo.git.GIT_PYTHON_GIT_EXECUTABLE, *options, *arguments],
            istream=given,
            env={**_ENVIRONMENT, **environment},
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            kill_after_timeout=limit or TIME_LIMIT,
            start_new_session=True,  # Without a terminal, ssh cannot ask for a passphrase.
        )
        return status, output, errors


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
        return Unavailable(f"git {arguments[0]} did not finish in time.")
    cause = next(
        (line for line in errors.splitlines() if line and not line.startswith(("warning:", "To "))),
        "no cause",
    )
    # An address can carry a token in any of its parts.
    cause = re.sub(r"[^\s']*(?:://|@)[^\s']*", "…", cause.strip(" !").removeprefix("fatal: "))
    return Unavailable(f"git {arguments[0]} failed: {cause.rstrip('. ')}.")
