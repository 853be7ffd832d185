import asyncio
import json
from collections.abc import Sequence
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from services.core import Clock, DaywardError, Unavailable
from services.core.outbox import Message, Urgency
from services.core.scheduler import Done, Job, Occurrence
from services.core.usage import Usage, estimate_tokens
from services.factors.habits import BATCH_CHARACTERS, RECENT, Habits, Mentions
from services.factors.outcome_words import AT_ALL
from services.factors.outcomes import Outcomes
from services.factors.page import DiaryPassage
from services.factors.report import by_use

HABITS = Profile("habits", background=True)
MAX_NAMES = 150
RUN_FOR = timedelta(minutes=30)
TOKENS_PER_CALL = 3_000
"""For the prompt, the known names and the answer."""


def backfill_allowance(daily_limit: int) -> int:
    """Older notes are read only while the day's tokens, chat's included, stay under this. 0: no limit."""
    return -(-daily_limit // 2)


def estimate_cost(passages: Sequence[DiaryPassage]) -> int:
    text = _material(passages, {})
    return estimate_tokens(text) + TOKENS_PER_CALL * (len(text) // BATCH_CHARACTERS + 1)


def _material(passages: Sequence[DiaryPassage], names: dict[str, list[str]]) -> str:
    numbered = [
        {"passage": number, "text": passage.text} | ({"under": passage.heading} if passage.heading else {})
        for number, passage in enumerate(passages, 1)
    ]
    return json.dumps(names | {"passages": numbered}, ensure_ascii=False)


def _known_names(outcomes: Outcomes) -> dict[str, list[str]]:
    tracked = outcomes.tracked()
    ranked = [tracked[factor.name] for factor in by_use(it.factor for it in tracked.values())]
    habits = [it.factor.name for it in ranked if not (it.is_outcome or it.factor.scale)]
    feelings = {
        it.factor.name.removesuffix(AT_ALL): None
        for it in ranked
        if it.is_outcome and it.metric.kind != "figure"
    }
    return {"known_habits": habits[:MAX_NAMES], "known_feelings": list(feelings)[:MAX_NAMES]}


def habit_extraction_job(
    habits: Habits, outcomes: Outcomes, runner: TurnRunner, usage: Usage, clock: Clock
) -> Job:
    async def extract(occurrence: Occurrence) -> Done:
        backfilling, started = habits.backfilling, clock.now()
        due, read, found = await asyncio.to_thread(habits.due), 0, 0
        allowance = backfill_allowance(usage.daily_limit)
        while due and habits.backfilling == backfilling and clock.now() - started < RUN_FOR:
            batch = habits.batch(due)
            if allowance and usage.tokens_today() + estimate_cost(batch) > allowance:
                batch = [passage for passage in batch if clock.today() - passage.written <= RECENT]
            if not batch:
                break
            usage.require_allowance()
            material = _material(batch, await asyncio.to_thread(_known_names, outcomes))
            try:
                answer = await runner.ask_for(
                    HABITS, Turn(f"habits:{batch[0].digest}", occurrence.at), material, Mentions
                )
            except Unavailable:
                raise
            except DaywardError:
                habits.failed(batch)
                raise
            found += habits.store(batch, answer)
            due, read = due[len(batch) :], read + len(batch)

        summary = f"Paragraphs read: {read}. Habits and symptoms found in them: {found}."
        if due:
            return Done(f"{summary} Left for later: {len(due)}.")
        if not (backfilling and habits.backfilling):
            return Done(summary)
        habits.set_backfilling(False)
        text = (
            "I have been through your older notes. /factors shows the habits and symptoms,"
            " and /insights what goes with them."
        )
        if left := len(await asyncio.to_thread(habits.unread)):
            text += f" Paragraphs that I could not get an answer for, whose days stay unknown: {left}."
        return Done(summary, Message(text, label="backfill", urgency=Urgency.NOTICE))

    return Job(
        "habit_extraction",
        "Habit extraction",
        "Finds habits and symptoms in new text in your daily notes. With nothing new, it calls no model.",
        cron="50 * * * *",
        run=extract,
        tell_after=timedelta(days=1),
        when=lambda settings: settings.llm_model,
    )
