"""The files of the commit that is checked out in each of CODE_REPOSITORIES, keyed `repository/path`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from config import Settings, listed
from services.core import DaywardError
from services.core.corpus import Document, LazyDocument
from services.core.credentials import is_secret_file, mask

if TYPE_CHECKING:
    from git import Repo

MAX_FILE_BYTES = 200_000
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|dist)/|(?:\.lock|-lock\.(?:json|yaml)|go\.sum|\.min\.\w+|\.map|\.svg)$"
)


def repositories(settings: Settings) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for entry in listed(settings.code_repositories):
        path = (settings.dayward_home / Path(entry).expanduser()).resolve()
        if found.setdefault(path.name, path) != path:
            raise DaywardError(f"Two of CODE_REPOSITORIES are named {path.name}. Rename one of the folders.")
    return found


def files(settings: Settings) -> Iterator[LazyDocument]:
    """Read each file before taking the next. Its stamp is git's hash of its content."""
    from git import GitError, Repo

    # A repository may hold the vault, whose notes are neither code nor for colleagues.
    personal = [f"{folder.resolve()}/" for folder in (settings.vault_path, settings.dayward_home)]
    for name, top in repositories(settings).items():
        try:
            with Repo(top, expand_vars=False) as repo:
                for path, blob in _committed(repo):
                    if not f"{top}/{path}".startswith(tuple(personal)):
                        yield LazyDocument(
                            f"{name}/{path}", blob, partial(_read, settings, repo, name, path, blob)
                        )
        except (GitError, OSError):
            yield LazyDocument(f"{name}/", "", partial(_unreadable, top))


def read_file(settings: Settings, key: str) -> Document | None:
    for file in files(settings):
        if file.key == key or (file.key.endswith("/") and key.startswith(file.key)):
            return file.read()
    return None


def check(settings: Settings) -> str:
    found = list(files(settings))
    for file in found:
        if file.key.endswith("/"):
            file.read()
    return f"Files in {', '.join(repositories(settings))}: {len(found):,}"


def _committed(repo: "Repo") -> Iterator[tuple[str, str]]:
    def entries(*arguments: str) -> list[str]:
        output: bytes = repo.git.execute(["git", *arguments, "-z"], stdout_as_string=False)
        return output.decode(errors="replace").split("\0")[:-1]

    if not repo.git.rev_parse("--quiet", "--revs-only", "HEAD"):
        return
    ignored = set() if repo.bare else set(entries("ls-files", "--cached", "--ignored", "--exclude-standard"))
    for entry in entries("ls-tree", "-r", "--long", "HEAD"):
        details, _, path = entry.partition("\t")
        mode, _, blob, size = details.split()
        is_small_file = mode.startswith("100") and 0 < int(size) <= MAX_FILE_BYTES
        if is_small_file and not (path in ignored or is_secret_file(path) or _GENERATED.search(path)):
            yield path, blob


def _read(settings: Settings, repo: "Repo", name: str, path: str, blob: str) -> Document | None:
    data = repo.git.get_object_data(blob)[3]
    if b"\0" in data:
        return None
    text = mask(settings.redact(data.decode("utf-8-sig", errors="replace")))
    return Document(f"{name}/{path}", text, names=(name, path), audience=f"code:{name}")


def _unreadable(top: Path) -> None:
    raise DaywardError(f"{top} is not the top of a git repository that I can read. Check CODE_REPOSITORIES.")
