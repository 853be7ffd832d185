from zoneinfo import ZoneInfo

from assistant.tool import Effect, Outcome, Plan, Skill, Tool
from services.core import Clock, DaywardError, Trust
from services.reminders.zones import WHAT_MOVES, find_zone, move, time_in


def timezone_skill(clock: Clock) -> Skill:
    async def plan_move(zone: str) -> Plan:
        if (found := find_zone(zone)) == clock.zone():
            raise DaywardError(f"The owner's time zone is {found.key} already.")
        card = f"**Change your time zone** to {time_in(found, clock)}?\n{WHAT_MOVES}"
        return Plan({"zone": found.key}, card=card, card_trust=Trust.OWNER)

    async def suggest_timezone(zone: str) -> Outcome:
        """Offer to change the owner's time zone, such as to Asia/Tokyo. Only when they say that they
        themselves have arrived there, not for plans or for other people's travels."""
        receipt = move(ZoneInfo(zone), clock.now(), clock)
        return Outcome(f"The time zone is now {zone}.", receipt=receipt)

    # The strictest effect, since a wrong guess would shift every routine: even a clean turn needs the
    # tap.
    tool = Tool(
        suggest_timezone,
        Effect.OUTWARD,
        "Changing the time zone",
        prepare=plan_move,
        keywords="timezone travel trip landed flew abroad local clock",
        resumable=True,
    )
    return Skill("timezone", [tool])
