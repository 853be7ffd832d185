from assistant.gate import Gate
from services.core.scheduler import Done, Job, Occurrence


async def close_cards(occurrence: Occurrence, *, gate: Gate) -> Done:
    return Done(f"Cards closed: {gate.actions.expire()}.")


def has_expired(*, gate: Gate) -> bool:
    return bool(gate.actions.overdue())


EXPIRED_CARDS = Job(
    name="expired_cards",
    title="Expired cards",
    description="Takes the buttons off a card that you did not answer in time, and says so on it.",
    cron=lambda settings: "40 3 * * *",
    run=close_cards,
    has_work=has_expired,
)
