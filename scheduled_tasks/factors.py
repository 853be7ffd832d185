import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from services.core import Clock, DaywardError, Unavailable
from services.core.outbox import Message, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.core.usage import Usage, estimate_tokens
from services.factors.habits import BATCH_CHARACTERS, RECENT, Habits, Mentions
from services.factors.page import DiaryPassage
from services.factors.report import by_use
from services.factors.service import Factors

HABITS = Profile("habits", background=True)
MAX_NAMES = 150
RUN_FOR = timedelta(minutes=30)
TOKENS_PER_CALL = 2_500
"""For the prompt, the known names and the answer."""


def backfill_allowance(daily_limit: int) -> int:
    """Older notes are read only while the day's tokens, chat's included, stay under this. 0: no limit."""
    return -(-daily_limit // 2)


def estimate_cost(passages: Sequence[DiaryPassage]) -> int:
    text = _material(passages, ())
    return estimate_tokens(text) + TOKENS_PER_CALL * (len(text) // BATCH_CHARACTERS + 1)


def _material(passages: Sequence[DiaryPassage], names: Sequence[str]) -> str:
    numbered = [
        {"passage": number, "text": passage.text} | ({"under": passage.heading} if passage.heading else {})
        for number, passage in enumerate(passages, 1)
    ]
    return json.dumps({"known_habits": names, "passages": numbered}, ensure_ascii=False)


def _known_names(factors: Factors) -> list[str]:
    return [factor.name for factor in by_use(factors.all().values()) if not factor.scale][:MAX_NAMES]


@dataclass
class FactorJobs:
    habits: Habits
    factors: Factors
    runner: TurnRunner
    usage: Usage
    clock: Clock

    async def extract(self, occurrence: Occurrence) -> Done:
        backfilling, started = self.habits.backfilling, self.clock.now()
        due, read, found = await asyncio.to_thread(self.habits.due), 0, 0
        allowance = backfill_allowance(self.usage.daily_limit)
        while due and self.habits.backfilling == backfilling and self.clock.now() - started < RUN_FOR:
            batch = self.habits.batch(due)
            if allowance and self.usage.tokens_today() + estimate_cost(batch) > allowance:
                batch = [passage for passage in batch if self.clock.today() - passage.written <= RECENT]
            if not batch:
                break
            self.usage.require_allowance()
            material = _material(batch, await asyncio.to_thread(_known_names, self.factors))
            try:
                answer = await self.runner.ask_for(
                    HABITS, Turn(f"habits:{batch[0].digest}", occurrence.at), material, Mentions
                )
            except Unavailable:
                raise
            except DaywardError:
                self.habits.failed(batch)
                raise
            found += self.habits.store(batch, answer)
            due, read = due[len(batch) :], read + len(batch)

        summary = f"Paragraphs read: {read}. Habits found in them: {found}."
        if due:
            return Done(f"{summary} Left for later: {len(due)}.")
        if not (backfilling and self.habits.backfilling):
            return Done(summary)
        self.habits.set_backfilling(False)
        text = (
            "I have been through your older notes. /factors shows the habits,"
            " and /insights what goes with them."
        )
        if left := len(await asyncio.to_thread(self.habits.unread)):
            text += f" Paragraphs that I could not get an answer for, whose days stay unknown: {left}."
        return Done(summary, Message(text, label="backfill", urgency=Urgency.NOTICE))

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "habit_extraction",
                "Habit extraction",
                "Finds habits in new text in your daily notes. With nothing new, it calls no model.",
                cron="50 * * * *",
                run=self.extract,
                tell_after=timedelta(days=1),
                when=lambda settings: settings.llm_model,
            )
        ]
