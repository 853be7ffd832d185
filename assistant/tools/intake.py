from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import Field

from assistant.tool import Action, Effect, Outcome, Tool
from services.clock import Clock
from services.errors import DaywardError
from services.intake import Amount, Intake, IntakeLog, Kind, tidy_name
from services.life_context.section import Period
from services.life_context.service import LifeContextService
from services.trust import Trust

BUDGET_CHARACTERS = 8_000

DaysAgo = Annotated[int, Field(ge=0, le=365)]
LocalTime = Annotated[str, Field(pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")]


def _moment(days_ago: int, at: str | None, action: Action, clock: Clock) -> datetime:
    if not at:
        if days_ago:
            raise DaywardError("For an earlier day, give `at` too: the owner's time, or the likeliest one.")
        return action.at
    day = clock.local(action.at).date() - timedelta(days=days_ago)
    return clock.from_wall(datetime.combine(day, time.fromisoformat(at.zfill(5))))


async def log_food(
    name: str,
    protein: Amount | None = None,
    carbs: Amount | None = None,
    fats: Amount | None = None,
    comment: str = "",
    days_ago: DaysAgo = 0,
    at: LocalTime | None = None,
    *,
    intake: IntakeLog,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Add a meal to the owner's food log. Give protein, carbs and fats where the dish makes them clear.
    Unless it was just now, give `at` (local HH:MM) and `days_ago`."""
    moment = _moment(days_ago, at, action, clock)
    meal = Intake(
        action.key, "food", moment, tidy_name(name), None, protein, carbs, fats, comment, action.trust
    )
    return Outcome("Logged.", receipt=intake.add(meal), undo=meal.key)


async def log_drug(
    name: str,
    dose: float = 1,
    comment: str = "",
    days_ago: DaysAgo = 0,
    at: LocalTime | None = None,
    *,
    intake: IntakeLog,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Add a medication or supplement that the owner took to their log. `dose` counts usual doses, so
    half a tablet is 0.5; milligrams go into `comment`. Unless it was just now, give `at` (local HH:MM) and
    `days_ago`."""
    moment = _moment(days_ago, at, action, clock)
    taken = Intake(action.key, "drug", moment, tidy_name(name), dose, comment=comment, trust=action.trust)
    return Outcome("Logged.", receipt=intake.add(taken), undo=taken.key)


async def unlog(key: str, *, intake: IntakeLog) -> str:
    return intake.remove(key)


def _listing(kind: Kind, period: Period, intake: IntakeLog) -> Outcome:
    entries = intake.within(period, kind)
    text = f"{period.first} to {period.last}\n{intake.summary(entries, BUDGET_CHARACTERS)}"
    return Outcome(text, Trust.of(*(entry.trust for entry in entries)))


async def list_food(
    date_from: date | None = None,
    date_to: date | None = None,
    *,
    intake: IntakeLog,
    life_context: LifeContextService,
) -> Outcome:
    """Read the owner's food log for a range of days; by default the last 7."""
    return _listing("food", life_context.period(date_from, date_to), intake)


async def list_drugs(
    date_from: date | None = None,
    date_to: date | None = None,
    *,
    intake: IntakeLog,
    life_context: LifeContextService,
) -> Outcome:
    """Read the owner's medication log for a range of days; by default the last 7."""
    return _listing("drug", life_context.period(date_from, date_to), intake)


_FOOD = "ate eat eaten meal breakfast lunch dinner snack diet nutrition"
_DRUGS = "took take taken medicine medication pill tablet dose supplement vitamin"
LOG_FOOD = Tool(
    run=log_food, effect=Effect.ADD, activity="Logging the meal", keywords=_FOOD, undo=unlog, resumable=True
)
LOG_DRUG = Tool(
    run=log_drug, effect=Effect.ADD, activity="Logging the dose", keywords=_DRUGS, undo=unlog, resumable=True
)
LIST_FOOD = Tool(run=list_food, effect=Effect.READ, activity="Reading your food log", keywords=_FOOD)
LIST_DRUGS = Tool(run=list_drugs, effect=Effect.READ, activity="Reading your medication log", keywords=_DRUGS)
