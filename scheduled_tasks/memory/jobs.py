"""Learning from the week's notes, and from conversations that have ended."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from assistant.actions import Actions, PastCall
from assistant.cues import is_plain_question
from assistant.runner import TurnRunner
from assistant.transcript import NOTE_TOOL
from assistant.turn import Profile, Turn
from scheduled_tasks.memory.learning import Learner
from services.core import Clock, Database, DaywardError, Period, Trust, exact_date, explain, literal
from services.core.history import Exchange, History
from services.core.outbox import Message, Urgency
from services.core.scheduler import Done, Job, Occurrence
from services.core.wording import first_bullets
from services.memory.findings import Change, OwnPassage, describe_counts, passages
from services.memory.store import Memory, Withheld
from services.vault.git import VaultGit

NEXT_WEEK = "memory_next_week"
MAX_WEEKS, MAX_LISTED = 4, 8
SUMMARY = Profile("conversation_summary", background=True)
EXCHANGE_CHARACTERS = 6_000
SUMMARY_CHARACTERS = 1_200


def _mondays(today: date, first_due: str | None, *, with_this_week: bool) -> list[date]:
    """The Mondays of any weeks missed through a failure or downtime, and then last week's."""
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in range(MAX_WEEKS, -1, -1)]
    *earlier, last, this = mondays
    missed = [monday for monday in earlier if first_due and str(monday) >= first_due]
    return [*missed, last, *[this] * with_this_week]


def consolidation_job(
    memory: Memory,
    read_week: Callable[[Period], list[OwnPassage]],
    learner: Learner,
    vault_git: VaultGit,
    clock: Clock,
    db: Database,
) -> Job:
    def current_statements() -> list[str]:
        return [fact.statement for fact in memory.facts(for_model=True) if fact.is_current]

    async def consolidate(occurrence: Occurrence) -> Done:
        if await asyncio.to_thread(memory.is_private):
            return Done("Skipped, as the memory folder is in PRIVATE_FOLDERS.")
        today = clock.today()
        counts: Counter[Change] = Counter()
        before = await asyncio.to_thread(current_statements)
        for monday in _mondays(today, db.get_state(NEXT_WEEK), with_this_week=occurrence.by_hand):
            db.set_state(NEXT_WEEK, str(monday))
            said = await asyncio.to_thread(read_week, Period(monday, min(monday + timedelta(days=6), today)))
            counts += await learner.learn(Turn(f"consolidation:{monday:%G-W%V}", occurrence.at), said)
        report = describe_counts(counts)
        try:
            await asyncio.to_thread(vault_git.commit)
        except DaywardError as error:
            raise DaywardError(f"{report} That is saved, but not committed yet. {explain(error)}") from None
        if not any(counts[change] for change in ("add", "update", "remove")):
            return Done(report)
        after = await asyncio.to_thread(current_statements)
        lines = [f"- New: {literal(it)}" for it in after if it not in before]
        lines += [f"- No longer: {literal(it)}" for it in before if it not in after]
        news = "\n".join(
            ["🧠 **From last week's notes**", *first_bullets(lines, MAX_LISTED), "/memory corrects them."]
        )
        return Done(report, Message(news, urgency=Urgency.NOTICE))

    return Job(
        "memory_consolidation",
        "Memory consolidation",
        "Draws facts from last week's notes.",
        cron="0 2 * * 1",
        run=consolidate,
        needs_true_date=True,
        when=lambda settings: settings.llm_model,
    )


def _materials(
    exchanges: list[tuple[Exchange, list[PastCall]]], clock: Clock, *, worth_it: bool
) -> dict[Trust, str]:
    """Turns that read foreign text get a summary of their own, so that they do not taint the rest."""
    parts: dict[Trust, list[str]] = {Trust.OWNER: [], Trust.FOREIGN: []}
    for exchange, calls in exchanges:
        day, whole = f"[{exact_date(exchange.day(clock))}]", exchange.as_text()
        if done := [call.tool for call in calls if call.done]:
            whole += f"\n[Carried out: {', '.join(done)}]"
        if exchange.trust is Trust.OWNER:
            parts[Trust.OWNER].append(f"{day}\n{whole}")
        elif exchange.owner_text:
            parts[Trust.FOREIGN].append(f"{day}\n{whole}")
            parts[Trust.OWNER] += [f"{day}\nOwner: {exchange.owner_words}"] * bool(exchange.owner_words)
    if not worth_it:
        del parts[Trust.OWNER]
    return {
        trust: "\n\n".join(text[:EXCHANGE_CHARACTERS] for text in texts)
        for trust, texts in parts.items()
        if texts
    }


def summaries_job(
    history: History, actions: Actions, learner: Learner, runner: TurnRunner, clock: Clock
) -> Job:
    async def summarise(occurrence: Occurrence) -> Done:
        counts: Counter[Change] = Counter()
        written = 0
        for conversation in history.awaiting_summary():
            exchanges = history.unsummarised(conversation)
            turn = Turn(f"summary:{exchanges[0].ref}", occurrence.at)
            with_calls = [(e, actions.of_turn(Turn(e.turn or "", e.at))) for e in exchanges]
            # Words that the owner took out of their diary must not come back as a fact.
            kept = [
                (e, calls)
                for e, calls in with_calls
                if not any((call.tool, call.state) == (NOTE_TOOL, "undone") for call in calls)
            ]
            said = [
                part
                for e, _ in kept
                for part in passages(e.day(clock), f"chat {e.day(clock)}", e.owner_words)
            ]
            with suppress(Withheld):
                counts += await learner.learn(turn, [it for it in said if not is_plain_question(it.text)])
            summaries = {}
            for trust, material in _materials(kept, clock, worth_it=bool(said)).items():
                summaries[trust] = (await runner.ask(SUMMARY, turn, material))[:SUMMARY_CHARACTERS]
            history.add_summaries(conversation, exchanges, summaries)
            written += len(summaries)
        return Done(f"Summaries written: {written}. {describe_counts(counts)}")

    def has_unsummarised() -> bool:
        return bool(history.awaiting_summary())

    return Job(
        "conversation_summaries",
        "Conversation summaries",
        "Saves the facts in a conversation that is long, ended or quiet, and then summarises it.",
        cron="7 * * * *",
        run=summarise,
        has_work=has_unsummarised,
        tell_after=timedelta(days=1),
        when=lambda settings: settings.llm_model,
    )
