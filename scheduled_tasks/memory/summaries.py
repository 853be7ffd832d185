from collections import Counter
from contextlib import suppress
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from scheduled_tasks.memory.learning import Learner
from services.core import Clock, Trust, exact_date
from services.core.history import Exchange, History
from services.core.scheduler import Done, Job, Occurrence
from services.memory.findings import Change, describe_counts, passages
from services.memory.store import Withheld

SUMMARY = Profile("conversation_summary", background=True)
EXCHANGE_CHARACTERS = 6_000
SUMMARY_CHARACTERS = 1_200


def _materials(exchanges: list[Exchange], clock: Clock, *, worth_it: bool) -> dict[Trust, str]:
    """Turns that read foreign text get a summary of their own, so that they do not taint the rest."""
    parts: dict[Trust, list[str]] = {Trust.OWNER: [], Trust.FOREIGN: []}
    for exchange in exchanges:
        day, whole = f"[{exact_date(exchange.day(clock))}]", exchange.as_text()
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


def summaries_job(history: History, learner: Learner, runner: TurnRunner, clock: Clock) -> Job:
    async def summarise(occurrence: Occurrence) -> Done:
        counts: Counter[Change] = Counter()
        written = 0
        for conversation in history.awaiting_summary():
            exchanges = history.unsummarised(conversation)
            turn = Turn(f"summary:{exchanges[0].ref}", occurrence.at)
            said = [
                part
                for e in exchanges
                for part in passages(e.day(clock), f"chat {e.day(clock)}", e.owner_words)
            ]
            with suppress(Withheld):
                counts += await learner.learn(turn, said)
            summaries = {}
            for trust, material in _materials(exchanges, clock, worth_it=bool(said)).items():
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
