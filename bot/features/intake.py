"""The food and medication logs."""

from itertools import groupby

from assistant.tools.intake import IntakeTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid, choose
from services.core import DaywardError, Trust, literal, short_date
from services.core.outbox import Button, Message
from services.intake.adapters import intake_context, intake_factors
from services.intake.log import Intake, IntakeLog, Kind, parse_dose, tidy_name
from services.intake.tables import intake_table

AMOUNTS, DOSES, NO_COMMENT = ("High", "Medium", "Small"), ("0.25", "0.5", "1", "1.5", "2", "3"), "No comment"
MAX_BUTTONS, USUALLY_LISTED, MAX_LISTED = 12, 10, 200


class IntakeFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.clock = core.clock
        self.intake = IntakeLog(core.db, core.clock)
        commands: list[Command | Tap] = [
            Command("log_food", "Log a meal", self.log_food, takes_text=True, asks=True, in_menu=True),
            Command("list_food", "Your latest meals", self.list_food, takes_text=True),
            Command(
                "log_drug",
                "Log a medication or supplement",
                self.log_drug,
                takes_text=True,
                asks=True,
                in_menu=True,
            ),
            Command("list_drugs", "Your latest medication", self.list_drugs, takes_text=True),
            Tap("unlog", self.unlog, once=True),
        ]
        super().__init__(
            purpose=Purpose.LOGGING,
            skills=[IntakeTools(core.clock, self.intake).skill()],
            commands=commands,
            context=[source := intake_context(self.intake, core.clock)],
            day=[source],
            tables=[intake_table(self.intake, core.clock)],
            factor_sources=[intake_factors(self.intake, core.clock)],
        )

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
        return self._logged(
            Intake(call.key, "food", self.clock.now(), name, None, protein, carbs, fats, comment)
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
        return self._logged(Intake(call.key, "drug", self.clock.now(), name, dose))

    def unlog(self, call: Invocation) -> Message:
        return Message(f"↩️ {self.intake.remove(call.text)}", label="undo")

    def list_food(self, call: Invocation) -> Message | str:
        return self._listing("food", call.text)

    def list_drugs(self, call: Invocation) -> Message | str:
        return self._listing("drug", call.text)

    def _logged(self, entry: Intake) -> Message:
        return Message(self.intake.add(entry), ((Button("Undo", "unlog", entry.key),),), label="log entry")

    def _listing(self, kind: Kind, count: str) -> Message | str:
        if count and not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MAX_LISTED):
            raise DaywardError(
                f"Give the number of entries, from 1 to {MAX_LISTED}. /export_context has them all."
            )
        if not (entries := self.intake.latest(kind, int(count or USUALLY_LISTED))):
            return f"Nothing is logged yet. Use /log_{kind}, or just tell me."
        lines = []
        for day, of_day in groupby(entries, lambda entry: self.clock.local(entry.at).date()):
            lines.append(f"\n**{short_date(day, year=True)}**")
            lines += [f"- {self.clock.local(entry.at):%H:%M} {literal(entry.describe())}" for entry in of_day]
        return Message("\n".join(lines).strip(), trust=Trust.of(*(entry.trust for entry in entries)))


setup = IntakeFeature
