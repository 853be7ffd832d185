"""The data folder as one zip file, with the vault if Dayward made it.

A restore is unpacked and checked first, and put in place while no bot runs. Putting it in place can be
repeated, so the next start finishes one that a kill cut short.
"""

import json
import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from datetime import date, timedelta
from pathlib import Path

from config import Settings
from services.core import Database, DaywardError
from services.core.database import BACKUPS, DATABASE, fault_of
from services.core.errors import DamagedDatabase
from services.operations.salvage import carry_over, salvage
from services.vault.intents import doubt_waiting_entries

MARK = b"Dayward backup 1"
SETTINGS = ".env"
SETTINGS_ASIDE = ".env.restored"
VAULT, NOTES_ASIDE = "vault", "vault.restored"
STAGED, PLAN = "restoring", "plan.part"
HELD_UPDATES = "held-updates"
STILL_OPEN = f"{DATABASE}.part"
"""What the running bot could still read of a database that was deleted under it."""
LEFT_OUT = (BACKUPS, "index", "locks", "logs", f"{VAULT}/.git", NOTES_ASIDE, STAGED, HELD_UPDATES)
SCRATCH = (".lock", ".running", ".part", ".db-wal", ".db-shm", "__pycache__")


def folder_of_backups(settings: Settings) -> Path:
    return settings.dayward_home / BACKUPS


def back_up(settings: Settings, target: Path, without: Collection[str] = ()) -> int:
    """The number of files. It appears whole and sound or not at all, and only its owner may read it."""
    if target.is_dir() or (target.exists() and not _is_backup(target)):
        raise DaywardError(f"{target} exists and is not a backup. Name another file.")
    for path in {settings.dayward_home / DATABASE, *settings.dayward_home.glob("*.db")}:
        if path.name not in without and (fault := fault_of(path)):
            raise DamagedDatabase(path.name, f"{fault}, so no backup was made")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = {
        name: path for name, path in _state(settings) if path != target.resolve() and name not in without
    }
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
                    if _is_database(Path(name)):
                        # Syncing a file that is deleted at once would only hold up the inbox's own sync.
                        _copy_database(path, snapshot, durable=False)
                        archive.write(snapshot, name)
                        snapshot.unlink()
                    elif path.exists():
                        archive.write(path, name)
            file.flush()
            os.fsync(file)
        draft.replace(target)
    return len(files)


def try_backup(settings: Settings) -> str:
    """Make one, unpack it as a restore would, and delete both."""
    with tempfile.TemporaryDirectory(dir=settings.dayward_home, suffix=".part") as scratch:
        back_up(settings, trial := Path(scratch, "trial.zip"))
        _unpack(trial, Path(scratch, STAGED), None)
        return f"one of {trial.stat().st_size / 1e3:,.0f} kB was made, read back and deleted"


def nightly_backups(settings: Settings, today: date) -> list[Path]:
    """The newest first. One that a wrong clock dated in the future counts as old."""
    latest = f"nightly-{today + timedelta(days=1)}.zip"
    found = folder_of_backups(settings).glob("nightly-*.zip")
    return sorted(found, key=lambda path: (path.name <= latest, path.name), reverse=True)


def latest_sound(settings: Settings, database: str = DATABASE) -> Path | None:
    """Of the backups in the data folder, the newest whose copy of that database is sound."""
    nightly = nightly_backups(settings, date.today())  # noqa: DTZ011
    others = set(folder_of_backups(settings).glob("*.zip")) - set(nightly)
    for path in [*nightly, *sorted(others, key=os.path.getmtime, reverse=True)]:
        scratch = tempfile.TemporaryDirectory(dir=settings.dayward_home, suffix=".part")
        with scratch, suppress(DaywardError):
            _unpack(path, Path(scratch.name), only=database)
            return path
    return None


def stage(settings: Settings, source: Path | None, only: str | None = None) -> None:
    """Unpack and check a backup, or only one database of it, changing nothing else.

    Without a backup the database starts empty, and gets what can be read of the damaged one.
    """
    home = settings.dayward_home
    with tempfile.TemporaryDirectory(dir=home, suffix=".part") as scratch:
        unpacked = Path(scratch, STAGED)
        if source:
            _unpack(source, unpacked, only)
        if only in (None, DATABASE):
            with closing(Database(unpacked / DATABASE, called=str(source))) as db:
                # Whatever waited for a tap then may have been done since, and so may a waiting entry.
                db.execute("UPDATE actions SET state = 'expired' WHERE state IN ('waiting', 'counting')")
                doubt_waiting_entries(db)
        shutil.rmtree(home / STAGED, ignore_errors=True)
        unpacked.rename(home / STAGED)


def is_staged(settings: Settings) -> bool:
    return (settings.dayward_home / STAGED).exists()


def put_in_place(settings: Settings) -> str:
    """For the holder of the bot's lock. Returns what to tell the owner.

    Settings that are in use stay, and so do notes, and files made since.
    """
    home, staged = settings.dayward_home, settings.dayward_home / STAGED
    if not (plan := staged / PLAN).exists():
        _prepare(settings)
    stamp, report = json.loads(plan.read_text())
    for path in staged.glob("*.db"):
        if (not (old := home / path.name).exists() or fault_of(old)) and any(home.glob(f"{path.name}*")):
            aside = folder_of_backups(settings) / f"damaged-{stamp}"
            aside.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The log first: left behind, it would be taken for the new file's.
            for part in sorted(home.glob(f"{path.name}*"), reverse=True):
                part.rename(aside / part.name)
    shutil.rmtree(home / "index", ignore_errors=True)
    for path in sorted(staged.rglob("*")):
        name = path.relative_to(staged)
        target = home / name
        if path.is_dir():
            target.mkdir(mode=0o700, exist_ok=True)
        elif _is_database(name):
            _copy_database(path, target)
        elif path.exists() and not path.name.endswith(SCRATCH):
            if path == staged / SETTINGS:
                target = settings.dayward_env_file
                if target.exists() and target.read_bytes() != path.read_bytes():
                    target = home / SETTINGS_ASIDE
            elif name.parts[0] == VAULT and target.exists() and (note := target.read_bytes()):
                if note.startswith(path.read_bytes()):
                    continue
                target = home.joinpath(NOTES_ASIDE, *name.parts[1:])
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.chmod(0o600)
            shutil.move(path, target)
    # Renamed first, so that a half-deleted folder is never taken for a restore.
    with tempfile.TemporaryDirectory(dir=home, suffix=".part") as scratch:
        staged.rename(Path(scratch, STAGED))
    return str(report)


def _prepare(settings: Settings) -> None:
    """Save the present, and add to the staged database what it should keep of the present one."""
    home, staged = settings.dayward_home, settings.dayward_home / STAGED
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    present, fault = home / DATABASE, fault_of(home / DATABASE)
    readable = present if present.exists() else home / STILL_OPEN
    damaged = [path.name for path in home.glob("*.db") if fault_of(path)]
    kept = folder_of_backups(settings) / f"before-restore-{stamp}.zip"
    if present.exists() and any(path.name not in damaged for path in staged.iterdir()):
        back_up(settings, kept.with_stem(f"{kept.stem}-2") if kept.exists() else kept, without=damaged)
    report = "I am back, with the state of the backup that you restored."
    if (staged / DATABASE).exists():
        with closing(Database(staged / DATABASE)) as db:
            if fault or (readable != present and readable.exists()):
                report = "The database is repaired. " + (
                    "Every record could still be read, so nothing is lost."
                    if salvage(readable, db)
                    else "Some records could not be read, and only those in the backup are back. "
                    "Your notes are whole, but check /reminders."
                )
            elif present.exists():
                # If it is a newer Dayward's, the owner is going back to this one.
                with suppress(DaywardError):
                    Database(present).close()
                    carry_over(present, db)
            db.set_state("restart", None)
    (draft := staged / "plan-draft.part").write_text(json.dumps([stamp, report]))
    draft.rename(staged / PLAN)


def _unpack(source: Path, folder: Path, only: str | None) -> None:
    if not _is_backup(source):
        raise DaywardError(f"{source} is not a backup of this Dayward, or it is cut short.")
    with zipfile.ZipFile(source) as archive:
        members = [member for member in archive.infolist() if only in (None, member.filename)]
        if sum(member.file_size for member in members) > shutil.disk_usage(folder.parent).free / 2:
            raise DaywardError(f"There is not enough free space to unpack {source}.")
        try:
            archive.extractall(folder, members)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise DaywardError(f"{source} is damaged, so nothing was restored.") from None
    if not (folder / (only or DATABASE)).is_file():
        raise DaywardError(f"{source} holds no database, so nothing was restored.")
    if any(fault_of(path) for path in folder.glob("*.db")):
        raise DaywardError(f"{source} holds a damaged database, so nothing was restored. Try an older one.")


def _is_database(name: Path) -> bool:
    """One of ours, as opposed to a file of the owner's with that ending."""
    return name.suffix == ".db" and len(name.parts) == 1


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == MARK
    except zipfile.BadZipFile:
        return False


def _state(settings: Settings) -> Iterator[tuple[str, Path]]:
    home = settings.dayward_home.resolve()
    elsewhere = {settings.vault_path.resolve(), settings.dayward_cache.resolve()}
    elsewhere = (elsewhere | set(map(home.joinpath, LEFT_OUT))) - {home / VAULT}
    for folder, folders, names in home.walk():
        # A folder with a database of its own is a persona's, which makes its own backups.
        wanted = [name for name in folders if folder / name not in elsewhere and not name.endswith(SCRATCH)]
        folders[:] = [name for name in wanted if not (folder / name / DATABASE).exists()]
        for path in (folder / name for name in names if not name.endswith(SCRATCH)):
            if path.is_file() and path != home / SETTINGS_ASIDE:
                yield path.relative_to(home).as_posix(), path


def _copy_database(source: Path, target: Path, *, durable: bool = True) -> None:
    """In one transaction on either side, so it is whole even while others write."""
    draft = target if target.exists() else target.with_suffix(".part")
    draft.touch(mode=0o600)
    with (
        closing(sqlite3.connect(source, timeout=30)) as old,
        closing(sqlite3.connect(draft, timeout=30)) as new,
    ):
        if not durable:
            new.execute("PRAGMA synchronous = OFF")
        old.backup(new)
    draft.rename(target)
