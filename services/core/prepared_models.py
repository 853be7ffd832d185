"""Local models: prepared once in the cache folder, by child processes that take their memory with them."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from services.core.child import Progress, ignore_progress, in_child, report
from services.core.errors import DaywardError, Unavailable
from services.core.fingerprint import short_hash
from services.core.locks import file_lock

_MODEL_SUFFIXES = (".json", ".bin", ".safetensors")

type Build = Callable[[str, Path, Path], None]


class LocalModel:
    """A folder in the cache that `build` fills once from `source`.

    `build(source, downloads, target)` runs in a child process. The folder is either absent or complete.
    """

    def __init__(self, cache: Path, source: str, build: Build) -> None:
        self._source, self._build = source, build
        # A model in a folder of the owner's is prepared again when its files change.
        files = sorted(filter(os.path.isfile, Path(source).glob("*"))) if Path(source).is_absolute() else []
        stamps = [(file.name, file.stat().st_mtime_ns) for file in files if file.suffix in _MODEL_SUFFIXES]
        recipe = f"{build.__module__}:{build.__name__}"
        digest = short_hash(repr((source, recipe, stamps)), 12)
        name = re.sub(r"\W+", "-", Path(source).name)[:60]
        self.folder = cache / "models" / f"{name}-{digest}"

    @property
    def prepared(self) -> bool:
        return self.folder.is_dir()

    async def prepare(self, progress: Progress = ignore_progress) -> None:
        if not self.prepared:
            await in_child(_build_once, self._build, self._source, self.folder, progress=progress)


# All that follows runs in the child.


def _build_once(build: Build, source: str, folder: Path) -> None:
    downloads, partial = folder.with_suffix(".download"), folder.with_suffix(".partial")
    try:
        with file_lock(folder.with_suffix(".lock")):
            if folder.is_dir():
                return
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(source, downloads, partial)
            for file in filter(Path.is_file, partial.rglob("*")):
                with file.open("rb") as written:
                    os.fsync(written)
            partial.rename(folder)
            shutil.rmtree(downloads, ignore_errors=True)
    except OSError as error:
        reason = error.strerror or error
        raise DaywardError(
            f"The model cannot be saved in {folder.parent} ({reason}): make room, or change DAYWARD_CACHE."
        ) from None


def download(repository: str, folder: Path, choose: Callable[[list[str]], Sequence[str]]) -> Path:
    """The folder that holds what `choose` picks from a hub repository, or the owner's own folder."""
    if Path(repository).is_absolute():
        return Path(repository)
    from huggingface_hub import errors, snapshot_download

    try:
        sizes = {file.filename: file.file_size or 0 for file in snapshot_download(repository, dry_run=True)}
        chosen = list(choose(list(sizes)))
        total = max(1, sum(sizes[name] for name in chosen))
        report(f"Downloading {repository} ({total / 1e6:.0f} MB). This happens only once.")
        for leftover in folder.rglob("*.incomplete"):
            leftover.unlink()
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(snapshot_download, repository, local_dir=folder, allow_patterns=chosen)
            shown = 0
            while not wait([job], timeout=1).done:
                if shown < (percent := 4 * _bytes_in(folder) // total * 25) < 100:
                    shown = percent
                    report(f"Downloading {repository}: {percent}%")
            job.result()
        return folder
    except DaywardError:
        raise
    except Exception as error:  # The hub's HTTP and storage clients share no base class.
        cause = error.__cause__ if isinstance(error, errors.DryRunError) and error.__cause__ else error
        if isinstance(cause, errors.RepositoryNotFoundError | errors.HFValidationError):
            raise DaywardError(f"The model hub has no public model {repository}: check the name.") from None
        raise Unavailable(
            f"{repository} could not be downloaded ({type(cause).__name__}): "
            "check the connection and the free disk space, then try again."
        ) from None


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.rglob("*"))
    except FileNotFoundError:  # A finished file was moved meanwhile.
        return 0
