from datetime import date, datetime, timedelta
from typing import Literal

from assistant.tool import Action, Effect, Outcome, Plan, Tool
from assistant.tools.arguments import LocalTime
from assistant.turn import Turn
from services.clock import Clock
from services.errors import DaywardError
from services.intake import Amount, Intake, IntakeLog, Kind, tidy_name

MAX_DAYS_AGO = 365


async def plan_intake(
    kind: Literal["food", "medication"],
    name: str,
    dose: float = 1,
    comment: str = "",
    day: date | None = None,
    at: LocalTime | None = None,
    protein: Amount | None = None,
    carbs: Amount | None = None,
    fats: Amount | None = None,
    *,
    turn: Turn,
    clock: Clock,
) -> Plan:
    days_ago = (clock.local(turn.at).date() - day).days if day else 0
    if not 0 <= days_ago <= MAX_DAYS_AGO:
        raise DaywardError("Give a day of the past year, up to today.")
    if days_ago and at is None:
        raise DaywardError("For an earlier day, give `at` too: the owner's time, or the likeliest one.")
    meal = {"kind": "food", "protein": protein, "carbs": carbs, "fats": fats}
    entry = {"name": tidy_name(name), "comment": comment, "days_ago": days_ago, "at": at}
    entry |= meal if kind == "food" else {"kind": "drug", "dose": dose}
    return Plan({key: value for key, value in entry.items() if value not in (None, "")})


async def log_intake(
    kind: Kind,
    name: str,
    dose: float = 1,
    comment: str = "",
    days_ago: int = 0,
    at: LocalTime | None = None,
    protein: Amount | None = None,
    carbs: Amount | None = None,
    fats: Amount | None = None,
    *,
    intake: IntakeLog,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Log food or medication. dose: half a tablet is 0.5. day, at (HH:MM): unless just now. Estimate
    clear macros."""
    day = clock.local(action.at).date() - timedelta(days=days_ago)
    moment = action.at if at is None else clock.from_wall(datetime.combine(day, at))
    doses = dose if kind == "drug" else None
    entry = Intake(
        action.key, kind, moment, tidy_name(name), doses, protein, carbs, fats, comment, action.trust
    )
    return Outcome("Logged.", receipt=intake.add(entry), undo=entry.key)


async def unlog(key: str, *, intake: IntakeLog) -> str:
    return intake.remove(key)


LOG_INTAKE = Tool(
    run=log_intake,
    prepare=plan_intake,
    effect=Effect.ADD,
    activity="Logging the meal or dose",
    always_loaded=True,
    keywords="ate eat food breakfast lunch dinner snack took medicine drug pill supplement vitamin",
    undo=unlog,
    resumable=True,
)
