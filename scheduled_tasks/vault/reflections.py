import asyncio
from dataclasses import dataclass
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from services.core import Clock
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.vault.ai_log import AiLog
from services.vault.daily_notes import DailyNotes

REFLECTION = Profile("reflection", background=True)
MAX_ENTRY_AGE = timedelta(days=2)
MAX_CHARACTERS = 12_000


@dataclass
class ReflectionJobs:
    notes: DailyNotes
    ai_log: AiLog
    runner: TurnRunner
    clock: Clock

    async def reflect(self, occurrence: Occurrence) -> Done:
        waiting = await asyncio.to_thread(self.notes.unreflected)
        # Setting up a model after months of plain notes should not spend the day's tokens on them all.
        entries = [entry for entry in waiting if self.clock.today() - entry.day <= MAX_ENTRY_AGE]
        if entries:
            share = MAX_CHARACTERS // len(entries)
            material = "\n\n".join(f"{entry.day} {entry.label}\n{entry.text[:share]}" for entry in entries)
            turn = Turn(f"reflection:{entries[0].key}", occurrence.at)
            reflection = await self.runner.ask(REFLECTION, turn, material)
            links = ", ".join(f"[[{entry.path.removesuffix('.md')}]] {entry.label}" for entry in entries)
            text = f"{reflection}\n\n{links}"
            await asyncio.to_thread(
                self.ai_log.append, turn.key, "Reflection", text, self.clock.now(), turn.trust
            )
        await asyncio.to_thread(self.notes.mark_reflected, [entry.key for entry in waiting])
        return Done(f"Entries reflected on: {len(entries)}.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "note_reflections",
                "Note reflections",
                "Adds a short reflection on your new entries to the AI log. Without any, it calls no model.",
                cron="*/2 * * * *",
                run=self.reflect,
                tell_after=timedelta(days=1),
                rest_after_failure=timedelta(hours=1),
                when=lambda settings: settings.llm_model,
            )
        ]
