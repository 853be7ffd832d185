"""Syncing the vault, reflecting on new entries, and checking the private folders."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from services.core import Clock, DaywardError, Unavailable
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.core.tasks import Wakeup
from services.vault.ai_log import AiLog
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.git import VaultGit
from services.vault.journal import JournalEntry
from services.vault.sync import VaultSync
from services.vault.text_search import TextSearch
from services.vault.vanished import VanishedEntries
from services.vault.view import VaultView

REFLECTION = Profile("reflection", background=True)
MAX_ENTRY_AGE = timedelta(days=2)
MAX_CHARACTERS = 12_000
SECONDS_BEFORE_COPYING, SECONDS_BETWEEN_COPIES = 30, 3600


def vault_sync_job(
    notes: DailyNotes,
    ai_log: AiLog,
    vault_git: VaultGit,
    vault_sync: VaultSync,
    vanished_entries: VanishedEntries,
) -> Job:
    async def sync_vault(occurrence: Occurrence) -> Done:
        waiting = await asyncio.to_thread(lambda: notes.flush() + ai_log.flush())
        await asyncio.to_thread(vanished_entries.look)
        committed = await asyncio.to_thread(vault_git.commit)
        exchanged = await asyncio.to_thread(vault_sync.exchange)
        if waiting:
            raise Unavailable(
                f"Entries kept until the vault can be written: {len(waiting)}. {waiting[0].waiting}"
            )
        return Done(f"Files committed: {committed}. {exchanged}".strip())

    def has_changes() -> bool:
        return notes.has_waiting() or ai_log.has_waiting() or vault_git.has_uncommitted()

    return Job(
        "vault_sync",
        "Vault sync",
        "Writes entries that wait, commits my files, pulls and pushes. Also runs after each note.",
        cron="*/5 * * * *",
        run=sync_vault,
        has_work=has_changes,
        tell_after=timedelta(minutes=30),
    )


def _link(entry: JournalEntry) -> str:
    return f"[[{entry.path.removesuffix('.md')}]] {entry.label}"


def reflections_job(notes: DailyNotes, ai_log: AiLog, runner: TurnRunner, clock: Clock) -> Job:
    def withdraw_reflections() -> None:
        """What the owner took out of their diary must not live on in the log."""
        for entry in notes.removed_after_reflection(clock.today() - MAX_ENTRY_AGE):
            for key in ai_log.keys_citing(_link(entry)):
                with suppress(DaywardError):  # One that they have edited is theirs.
                    ai_log.remove(key)
            notes.mark_reflected([entry.key], reflected=False)

    async def reflect(occurrence: Occurrence) -> Done:
        await asyncio.to_thread(withdraw_reflections)
        waiting = await asyncio.to_thread(notes.unreflected)
        # Setting up a model after months of plain notes should not spend the day's tokens on them all.
        entries = [entry for entry in waiting if clock.today() - entry.day <= MAX_ENTRY_AGE]
        if entries:
            share = MAX_CHARACTERS // len(entries)
            material = "\n\n".join(f"{entry.day} {entry.label}\n{entry.text[:share]}" for entry in entries)
            turn = Turn(f"reflection:{entries[0].key}", occurrence.at)
            reflection = await runner.ask(REFLECTION, turn, material)
            text = f"{reflection}\n\n{', '.join(map(_link, entries))}"
            await asyncio.to_thread(ai_log.append, turn.key, "Reflection", text, clock.now(), turn.trust)
        await asyncio.to_thread(notes.mark_reflected, [entry.key for entry in waiting])
        return Done(f"Entries reflected on: {len(entries)}.")

    return Job(
        "note_reflections",
        "Note reflections",
        "Adds a short reflection on your new entries to the AI log. Without any, it calls no model.",
        cron="*/2 * * * *",
        run=reflect,
        tell_after=timedelta(days=1),
        rest_after_failure=timedelta(hours=1),
        when=lambda settings: settings.llm_model,
    )


def text_search_daemon(text_search: TextSearch, new_view: Callable[[], VaultView], changed: Wakeup) -> Daemon:
    """Spares a search the reading of many changes, and takes deleted and private notes out of the copy."""

    async def catch_up() -> bool:
        await asyncio.sleep(SECONDS_BEFORE_COPYING)
        with suppress(DaywardError):  # A search names the cause.
            await asyncio.to_thread(lambda: text_search.catch_up(new_view()))
        return False

    return Daemon("copy_text", lambda: changed.serve(catch_up, SECONDS_BETWEEN_COPIES))


def private_folders_job(vault: Vault) -> Job:
    async def look(occurrence: Occurrence) -> Done:
        await asyncio.to_thread(vault.check_private_folders)
        return Done("They are all there.")

    return Job(
        "private_folders",
        "Private folders",
        "Tells you if a folder in PRIVATE_FOLDERS is mistyped or has been renamed.",
        cron="*/10 * * * *",
        run=look,
        when=lambda settings: settings.private_folders,
    )
