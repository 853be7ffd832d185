"""The food and medication logs."""

from itertools import groupby

from bot.command import Ask, Command, Tap
from bot.questions import ask_until_valid, choose
from services.core import Clock, DaywardError, Trust, literal
from services.core.outbox import Button, Message
from services.intake.log import Intake, IntakeLog, Kind, parse_dose, tidy_name

AMOUNTS, DOSES, NO_COMMENT = ("High", "Medium", "Small"), ("0.25", "0.5", "1", "1.5", "2", "3"), "No comment"
MOST_BUTTONS, USUALLY_LISTED, MOST_LISTED = 12, 10, 200


def _logged(entry: Intake, intake: IntakeLog) -> Message:
    return Message(intake.add(entry), ((Button("Undo", "unlog", entry.key),),), label="log entry")


async def log_food(text: str, *, ask: Ask, intake: IntakeLog, clock: Clock, update_key: str) -> Message:
    name = tidy_name(text) if text else await ask_until_valid(ask, "What did you eat?", tidy_name)
    protein, carbs, fats = [
        await choose(ask, f"How much {macro}?", AMOUNTS) for macro in ("protein", "carbohydrate", "fat")
    ]
    comment = await ask("Any comment?", (NO_COMMENT,))
    comment = "" if comment == NO_COMMENT else comment
    return _logged(Intake(update_key, "food", clock.now(), name, None, protein, carbs, fats, comment), intake)


async def log_drug(text: str, *, ask: Ask, intake: IntakeLog, clock: Clock, update_key: str) -> Message:
    known = intake.known_drugs()[:MOST_BUTTONS]
    question = "Which medication?" + " Tap one, or type a new name." * bool(known)
    name = tidy_name(text) if text else await ask_until_valid(ask, question, tidy_name, known)
    dose = await ask_until_valid(ask, "How many of your usual doses? Tap or type it.", parse_dose, DOSES)
    return _logged(Intake(update_key, "drug", clock.now(), name, dose), intake)


def unlog(key: str, *, intake: IntakeLog) -> Message:
    return Message(f"↩️ {intake.remove(key)}", label="undo")


def _listing(kind: Kind, count: str, intake: IntakeLog, clock: Clock) -> Message | str:
    if count and not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MOST_LISTED):
        raise DaywardError(
            f"Give the number of entries, from 1 to {MOST_LISTED}. /export_context has them all."
        )
    if not (entries := intake.latest(kind, int(count or USUALLY_LISTED))):
        return f"Nothing is logged yet. Use /log_{kind}, or just tell me."
    lines = []
    for day, of_day in groupby(entries, lambda entry: clock.local(entry.at).date()):
        lines.append(f"\n**{day:%a} {day}**")
        lines += [f"- {clock.local(entry.at):%H:%M} {literal(entry.describe())}" for entry in of_day]
    return Message("\n".join(lines).strip(), trust=Trust.of(*(entry.trust for entry in entries)))


def list_food(count: str, *, intake: IntakeLog, clock: Clock) -> Message | str:
    return _listing("food", count, intake, clock)


def list_drugs(count: str, *, intake: IntakeLog, clock: Clock) -> Message | str:
    return _listing("drug", count, intake, clock)


LOG_FOOD = Command(name="log_food", description="Log a meal", run=log_food)
LIST_FOOD = Command(name="list_food", description="Your latest meals", run=list_food)
LOG_DRUG = Command(name="log_drug", description="Log a medication or supplement", run=log_drug)
LIST_DRUGS = Command(name="list_drugs", description="Your latest medication", run=list_drugs)
UNLOG = Tap(action="unlog", run=unlog, once=True)
