"""The food and medication logs."""

from dataclasses import dataclass
from itertools import groupby

from assistant.tools.intake import IntakeTools
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid, choose
from services.core import Clock, DaywardError, Trust, exact_date, literal
from services.core.outbox import Button, Message
from services.intake.context import intake_context
from services.intake.factors import intake_factors
from services.intake.log import Intake, IntakeLog, Kind, parse_dose, tidy_name

AMOUNTS, DOSES, NO_COMMENT = ("High", "Medium", "Small"), ("0.25", "0.5", "1", "1.5", "2", "3"), "No comment"
MAX_BUTTONS, USUALLY_LISTED, MAX_LISTED = 12, 10, 200


def _logged(entry: Intake, intake: IntakeLog) -> Message:
    return Message(intake.add(entry), ((Button("Undo", "unlog", entry.key),),), label="log entry")


def _listing(kind: Kind, count: str, intake: IntakeLog, clock: Clock) -> Message | str:
    if count and not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MAX_LISTED):
        raise DaywardError(
            f"Give the number of entries, from 1 to {MAX_LISTED}. /export_context has them all."
        )
    if not (entries := intake.latest(kind, int(count or USUALLY_LISTED))):
        return f"Nothing is logged yet. Use /log_{kind}, or just tell me."
    lines = []
    for day, of_day in groupby(entries, lambda entry: clock.local(entry.at).date()):
        lines.append(f"\n**{exact_date(day, short=True)}**")
        lines += [f"- {clock.local(entry.at):%H:%M} {literal(entry.describe())}" for entry in of_day]
    return Message("\n".join(lines).strip(), trust=Trust.of(*(entry.trust for entry in entries)))


@dataclass
class IntakeCommands:
    intake: IntakeLog
    clock: Clock

    async def log_food(self, call: Invocation) -> Message:
        name = (
            tidy_name(call.text)
            if call.text
            else await ask_until_valid(call.ask, "What did you eat?", tidy_name)
        )
        protein, carbs, fats = [
            await choose(call.ask, f"How much {macro}?", AMOUNTS)
            for macro in ("protein", "carbohydrate", "fat")
        ]
        comment = await call.ask("Any comment?", (NO_COMMENT,))
        comment = "" if comment == NO_COMMENT else comment
        return _logged(
            Intake(call.key, "food", self.clock.now(), name, None, protein, carbs, fats, comment), self.intake
        )

    async def log_drug(self, call: Invocation) -> Message:
        known = self.intake.known_drugs()[:MAX_BUTTONS]
        question = "Which medication?" + " Tap one, or type a new name." * bool(known)
        name = (
            tidy_name(call.text) if call.text else await ask_until_valid(call.ask, question, tidy_name, known)
        )
        dose = await ask_until_valid(
            call.ask, "How many of your usual doses? Tap or type it.", parse_dose, DOSES
        )
        return _logged(Intake(call.key, "drug", self.clock.now(), name, dose), self.intake)

    def unlog(self, call: Invocation) -> Message:
        return Message(f"↩️ {self.intake.remove(call.text)}", label="undo")

    def list_food(self, call: Invocation) -> Message | str:
        return _listing("food", call.text, self.intake, self.clock)

    def list_drugs(self, call: Invocation) -> Message | str:
        return _listing("drug", call.text, self.intake, self.clock)

    def commands(self) -> list[Command | Tap]:
        return [
            Command("log_food", "Log a meal", self.log_food, takes_text=True, asks=True),
            Command("list_food", "Your latest meals", self.list_food, takes_text=True),
            Command("log_drug", "Log a medication or supplement", self.log_drug, takes_text=True, asks=True),
            Command("list_drugs", "Your latest medication", self.list_drugs, takes_text=True),
            Tap("unlog", self.unlog, once=True),
        ]


@dataclass(frozen=True, kw_only=True)
class IntakeFeature(Feature):
    intake: IntakeLog


def setup(core: Core) -> IntakeFeature:
    intake = IntakeLog(core.db, core.clock)
    return IntakeFeature(
        intake=intake,
        skills=[IntakeTools(core.clock, intake).skill()],
        commands=IntakeCommands(intake, core.clock).commands(),
        context=[intake_context(intake, core.clock)],
        factor_sources=[intake_factors(intake, core.clock)],
    )
