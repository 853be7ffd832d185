import asyncio
import sqlite3
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from config import Settings
from services.archive.search import KIND
from services.archive.store import MAX_SUMMARIES, Archive, speaker
from services.core import Trust
from services.core.scheduler import Done, Job, Occurrence
from services.search.index import Index

SUMMARY = Profile("archive_summary", background=True)
MAX_MESSAGES, MATERIAL_CHARACTERS, SUMMARY_CHARACTERS = 100, 12_000, 800


def _material(archive: Archive, conversation: sqlite3.Row) -> str:
    """Each message gets an equal share, so that the end of a long talk is read too."""
    messages = archive.messages(conversation["id"], 1, conversation["size"])
    messages = messages[:: 1 + len(messages) // MAX_MESSAGES]
    share = MATERIAL_CHARACTERS // len(messages)
    return "\n\n".join(
        [conversation["title"], *(f"{speaker(each)}: {each['text'][:share]}" for each in messages)]
    )


def archive_summaries_job(archive: Archive, runner: TurnRunner, index: Index, settings: Settings) -> Job:
    async def summarise_archive(occurrence: Occurrence) -> Done:
        newest = await asyncio.to_thread(archive.newest, None, MAX_SUMMARIES)
        waiting = [row for row in newest if row["summarised"] < row["size"]]
        tonight = waiting[: settings.archive_summaries]
        for row in tonight:
            turn = Turn(f"archive:{row['id']}:{row['size']}", occurrence.at, trust=Trust.FOREIGN)
            summary = await runner.ask(SUMMARY, turn, await asyncio.to_thread(_material, archive, row))
            await asyncio.to_thread(
                archive.keep_summary, row["id"], row["size"], summary[:SUMMARY_CHARACTERS]
            )
            index.changed(KIND)
        return Done(
            f"Summaries written: {len(tonight):,}. Still without one: {len(waiting) - len(tonight):,}."
        )

    return Job(
        "archive_summaries",
        "Archive summaries",
        "Summarises imported conversations, so that they are found by meaning too.",
        cron="20 2 * * *",
        run=summarise_archive,
        tell_after=timedelta(days=2),
        when=lambda settings: settings.llm_model and settings.archive_summaries,
    )
