"""Merging two commits in git's object store, so that no merge is ever under way in the owner's folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from services.vault.repository import Repository


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Not a symbolic link or a submodule."""
        return self.mode.startswith("100")


Tree = dict[str, Blob]
Reconcile = Callable[[str, bytes | None, bytes | None, bytes | None], dict[str, bytes | None]]
"""From a path and its base, our and their content: the files that hold the outcome."""


def list_tree(repository: Repository, commit: str) -> Tree:
    lines = repository.ask("ls-tree", "-r", "-z", commit).split("\0")[:-1] if commit else []
    entries = (line.split("\t", 1) for line in lines)
    return {path: Blob(*details.split()[::2]) for details, path in entries}


def read_blob(repository: Repository, path: str, blob: Blob | None) -> bytes | None:
    """As it would stand in the folder, after filters such as git-crypt."""
    return repository.output("cat-file", "--filters", f"--path={path}", blob.id) if blob else None


def merge_commits(
    repository: Repository, base: str, ours: str, theirs: str, reconcile: Reconcile, aside: Callable[..., str]
) -> str:
    """A new commit with both as parents. `aside` names a second place for what cannot keep its path."""
    old, our, their = (list_tree(repository, commit) for commit in (base, ours, theirs))
    start = dict(their)
    for commit, other in ((ours, their), (theirs, our)):
        for source, target in _renames(repository, base, commit):
            if source in other and target not in other:  # An edit follows its file to the new name.
                old[target], other[target] = old.pop(source), other.pop(source)

    merged = dict(their)
    for path in old | our:
        versions = before, mine, yours = old.get(path), our.get(path), their.get(path)
        if mine in (before, yours):
            continue
        if yours == before and not mine:
            del merged[path]
        elif all(blob.is_file for blob in versions if blob) and yours != before:
            mode = next(blob.mode for blob in (yours, mine) if blob)
            for name, content in reconcile(path, *(read_blob(repository, path, v) for v in versions)).items():
                if content is not None:
                    stored = repository.ask("hash-object", "-w", "--stdin", f"--path={name}", given=content)
                    merged[name] = Blob(mode, stored)
        elif mine:
            merged[path if yours in (before, None) else aside(path, mine.id.encode())] = mine
    folders = {str(folder) for path in merged for folder in PurePosixPath(path).parents}
    for path in merged.keys() & folders:
        blob = merged.pop(path)  # One side has a file where the other has a folder.
        merged[aside(path, blob.id.encode())] = blob

    lines = [f"0 {blob.id}\t{path}\0" for path, blob in start.items() if path not in merged]
    lines += [f"{blob.mode} {blob.id}\t{path}\0" for path, blob in merged.items() if blob != start.get(path)]
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repository.ask("read-tree", theirs, environment=index)
        repository.ask("update-index", "-z", "--index-info", given="".join(lines), environment=index)
        tree = repository.ask("write-tree", environment=index)
    commit_tree = ("commit-tree", "-p", ours, "-p", theirs, "-m", "Dayward: merge", tree)
    return repository.ask(*commit_tree, environment=repository.identity())


def _renames(repository: Repository, base: str, commit: str) -> list[tuple[str, str]]:
    options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    fields = repository.ask("diff-tree", *options, base, commit).split("\0") if base else []
    return list(zip(fields[1::3], fields[2::3], strict=True))
