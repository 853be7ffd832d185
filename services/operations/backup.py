"""All state outside the vault, as one zip file.

A restore is unpacked and checked first, and put in place while no bot runs. Putting it in place can be
repeated, so the next start finishes one that a kill cut short.
"""

import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from config import Settings
from services.database import DATABASE, Database
from services.errors import DaywardError

MARK = b"Dayward backup 1"
SETTINGS = ".env"
SETTINGS_ASIDE = ".env.restored"
STAGED = "restoring"
LEFT_OUT = ("backups", "index", "locks", "logs", "vault", STAGED)
SCRATCH = (".lock", ".running", ".part", ".db-wal", ".db-shm", "__pycache__")


def folder_of_backups(settings: Settings) -> Path:
    return settings.dayward_home / "backups"


def back_up(settings: Settings, target: Path) -> int:
    """The number of files. The backup appears whole or not at all, and only its owner may read it."""
    if target.is_dir() or (target.exists() and not _is_backup(target)):
        raise DaywardError(f"{target} exists and is not a backup. Name another file.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = {name: path for name, path in _state(settings) if path != target.resolve()}
    if settings.dayward_env_file.is_file():
        files[SETTINGS] = settings.dayward_env_file
    with tempfile.TemporaryDirectory(dir=target.parent, suffix=".part") as scratch:
        draft, snapshot = Path(scratch, "backup"), Path(scratch, "snapshot")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                archive.comment = MARK
                for name, path in files.items():
                    if path.suffix == ".db":
                        _copy_database(path, snapshot)
                        archive.write(snapshot, name)
                        snapshot.unlink()
                    elif path.exists():
                        archive.write(path, name)
            file.flush()
            os.fsync(file)
        draft.replace(target)
    return len(files)


def stage(settings: Settings, source: Path) -> None:
    """Unpack and check a backup, changing nothing else."""
    home = settings.dayward_home
    if not _is_backup(source):
        raise DaywardError(f"{source} is not a backup of this Dayward, or it is cut short.")
    with tempfile.TemporaryDirectory(dir=home, suffix=".part") as scratch, zipfile.ZipFile(source) as archive:
        if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(home).free / 2:
            raise DaywardError(f"There is not enough free space to unpack {source}.")
        unpacked = Path(scratch, STAGED)
        try:
            archive.extractall(unpacked)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise DaywardError(f"{source} is damaged, so nothing was restored.") from None
        if not (unpacked / DATABASE).is_file():
            raise DaywardError(f"{source} holds no database, so nothing was restored.")
        db = Database(unpacked / DATABASE, called=str(source))
        # Whatever waited for a tap then may have been done since.
        db.execute("UPDATE actions SET state = 'expired' WHERE state IN ('waiting', 'counting')")
        db.set_state("restart", None)
        db.close()
        shutil.rmtree(home / STAGED, ignore_errors=True)
        unpacked.rename(home / STAGED)


def is_staged(settings: Settings) -> bool:
    return (settings.dayward_home / STAGED).exists()


def put_in_place(settings: Settings) -> None:
    """For the holder of the bot's lock. Settings that are in use stay, and so do files made since."""
    home, staged = settings.dayward_home, settings.dayward_home / STAGED
    _keep_the_present(settings)
    shutil.rmtree(home / "index", ignore_errors=True)
    for path in sorted(staged.rglob("*")):
        target = home / path.relative_to(staged)
        if path.is_dir():
            target.mkdir(mode=0o700, exist_ok=True)
        elif path.suffix == ".db":
            _copy_database(path, target)
        elif path.exists() and not path.name.endswith(SCRATCH):
            if path == staged / SETTINGS:
                target = settings.dayward_env_file
                if target.exists() and target.read_bytes() != path.read_bytes():
                    target = home / SETTINGS_ASIDE
            path.chmod(0o600)
            shutil.move(path, target)
    # Renamed first, so that a half-deleted folder is never taken for a restore.
    with tempfile.TemporaryDirectory(dir=home, suffix=".part") as scratch:
        staged.rename(Path(scratch, STAGED))


def _keep_the_present(settings: Settings) -> None:
    database = settings.dayward_home / DATABASE
    # Named by when the restore was unpacked, so that a second try does not save over it.
    unpacked_at = time.localtime((settings.dayward_home / STAGED / DATABASE).stat().st_mtime)
    kept = folder_of_backups(settings) / time.strftime("before-restore-%Y-%m-%d-%H%M%S.zip", unpacked_at)
    if kept.exists() or not database.exists():
        return
    try:
        back_up(settings, kept)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        # A damaged database is the usual reason to restore, and can be neither copied nor written over.
        for path in database.parent.glob(f"{DATABASE}*"):
            path.rename(kept.with_name(f"{kept.stem}-damaged-{path.name}"))


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == MARK
    except zipfile.BadZipFile:
        return False


def _state(settings: Settings) -> Iterator[tuple[str, Path]]:
    home = settings.dayward_home.resolve()
    elsewhere = {
        settings.vault_path.resolve(),
        settings.dayward_cache.resolve(),
        *map(home.joinpath, LEFT_OUT),
    }
    for folder, folders, names in home.walk():
        # A folder with a database of its own is a persona's, which makes its own backups.
        folders[:] = [
            name
            for name in folders
            if folder / name not in elsewhere
            and not name.endswith(SCRATCH)
            and not (folder / name / DATABASE).exists()
        ]
        for path in (folder / name for name in names if not name.endswith(SCRATCH)):
            if path.is_file() and path != home / SETTINGS_ASIDE:
                yield path.relative_to(home).as_posix(), path


def _copy_database(source: Path, target: Path) -> None:
    """In one transaction on either side, so it is whole even while others write."""
    target.touch(mode=0o600)
    with (
        closing(sqlite3.connect(source, timeout=30)) as old,
        closing(sqlite3.connect(target, timeout=30)) as new,
    ):
        old.backup(new)
