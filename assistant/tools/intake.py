from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter, WithJsonSchema
from pydantic_core import to_jsonable_python

from assistant.cues import names_amount, names_time
from assistant.own_words import passages, words
from assistant.tool import MAX_CHOICES, Action, Effect, Outcome, Plan, Skill, Tool, TurnChannel
from assistant.tools.arguments import LocalTime
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust
from services.importing.numbers import meanings
from services.intake.corrections import AMOUNT, Correction, corrected, entries_meant
from services.intake.log import Amount, Intake, IntakeLog, Kind, tidy_name

MAX_DAYS_AGO = 365
# The description names the three amounts once, where the schema would list them for each macro.
Macro = Annotated[Amount, BeforeValidator(lambda said: str(said).title()), WithJsonSchema({"type": "string"})]


def _thawed(correction: list[Any]) -> Correction:
    return TypeAdapter(Correction).validate_python(correction)


def _amount_said(name: str, dose: float, turn: Turn, is_correction: bool) -> str | None:
    """The amount with a unit whose number the model gave as the dose, unless it is another drug's."""
    places = list(passages(name, turn.owner_messages, inflected=True))
    if any(names_amount(AMOUNT.sub("", it.before), AMOUNT.sub("", it.after), dose) for it in places):
        return None  # The number counts tablets, as in "2 aspirin and 2 mg melatonin".
    stands_apart = places and not any(names_amount(it.before, it.after, dose) for it in places)
    if dose == 1 and stands_apart and not is_correction:
        return None
    amounts = AMOUNT.finditer(" ".join(turn.owner_messages))
    return next((each[0] for each in amounts if dose in meanings(each[1]).values()), None)


def _fits_whole_words(entry: Intake, said: str) -> bool:
    """Stems alone would take vitamin D for vitamin C."""
    given, name = set(words(said)), set(words(entry.name))
    return name <= given or given <= name.union(words(entry.comment))


@dataclass
class IntakeTools:
    clock: Clock
    intake: IntakeLog

    async def plan_intake(
        self,
        kind: Literal["food", "medication"],
        name: str,
        dose: float | None = None,
        comment: str = "",
        day: date | None = None,
        at: LocalTime | None = None,
        protein: Macro | None = None,
        carbs: Macro | None = None,
        fats: Macro | None = None,
        replaces: str = "",
        *,
        turn: Turn,
    ) -> Plan:
        days_ago = (self.clock.local(turn.at).date() - day).days if day else 0
        if not 0 <= days_ago <= MAX_DAYS_AGO:
            raise DaywardError("Give a day of the past year, up to today.")
        if days_ago and at is None and not replaces:
            raise DaywardError("For an earlier day, give `at` too: the owner's time, or the likeliest one.")
        if kind == "medication" and (amount := _amount_said(name, dose or 1, turn, bool(replaces))):
            # "400 mg" is one dose, not 400. In "500 mg, not 1 g", a dose of 1 is only the usual one.
            if not AMOUNT.search(comment):
                dose, comment = None, f"{amount} {comment}".strip()
            elif dose != 1:
                dose = None
        if replaces:
            given = Intake("", "drug", turn.at, tidy_name(name), dose, comment=comment)
            if kind == "food":
                given = given._replace(kind="food", protein=protein, carbs=carbs, fats=fats)
            return self._plan_correction(replaces, given, day, at)
        meal = {"kind": "food", "protein": protein, "carbs": carbs, "fats": fats}
        entry = {"name": tidy_name(name), "comment": comment, "days_ago": days_ago, "at": at}
        entry |= meal if kind == "food" else {"kind": "drug", "dose": 1 if dose is None else dose}
        return Plan(
            {key: value for key, value in entry.items() if value not in (None, "")}, card_trust=Trust.OWNER
        )

    def _plan_correction(self, said: str, given: Intake, day: date | None, at: time | None) -> Plan:
        meant = entries_meant(self.intake, self.clock, said, given, day, at)[-MAX_CHOICES:]
        options = [corrected(wrong, given, self.clock, day, at) for wrong in meant]
        # A time that is still to come for today's entry may be right for yesterday's.
        options = [each for each in options if each.after.at <= self.clock.now()] or options
        is_sure = len(meant) == 1 and _fits_whole_words(meant[0], said)
        lines, choices = ["**Correcting the log**"], {}
        for place, (before, after) in enumerate(options, 1):
            self.intake.check(after)
            lines.append(f"{self.intake.line(before)}\n→ {self.intake.line(after)}")
            label = f"{place}. The one at {self.clock.local(before.at):%H:%M}"
            choices[label] = {"correction": (before, after)}
        return Plan(
            {"kind": given.kind, "name": given.name, "correction": options[-1]},
            Effect.CHANGE,
            "\n\n".join(lines),
            {} if is_sure else choices,
            "Which one do you mean?" if len(options) > 1 else "Do you mean this one?",
            card_trust=Trust.of(*(wrong.trust for wrong in meant)),
        )

    async def log_intake(
        self,
        kind: Kind,
        name: str,
        dose: float = 1,
        comment: str = "",
        days_ago: int = 0,
        at: LocalTime | None = None,
        protein: Amount | None = None,
        carbs: Amount | None = None,
        fats: Amount | None = None,
        correction: Correction | None = None,
        *,
        action: Action,
        channel: TurnChannel,
    ) -> Outcome:
        """dose: half a tablet is 0.5. day, at (HH:MM): unless now. Estimate clear macros: High, Medium
        or Small. replaces: name of the entry it corrects."""
        if correction:
            before, after = correction
            after = after._replace(trust=Trust.of(after.trust, action.trust))
            self._replace(before, after, channel)
            receipt = f"{self.intake.receipt(after, 'Corrected to')}\nIt was {self.intake.line(before)}"
            undo = to_jsonable_python((before, after))
            return Outcome("Corrected.", receipt=receipt, undo=undo, receipt_trust=before.trust)
        day = self.clock.local(action.at).date() - timedelta(days=days_ago)
        moment = action.at if at is None else self.clock.from_wall(datetime.combine(day, at))
        doses = dose if kind == "drug" else None
        entry = Intake(
            action.key, kind, moment, tidy_name(name), doses, protein, carbs, fats, comment, action.trust
        )
        return Outcome("Logged.", receipt=self.intake.add(entry), undo=entry.key)

    def _replace(self, before: Intake, after: Intake, channel: TurnChannel) -> None:
        self.intake.replace(before, after)
        channel.gate.actions.reword_receipt(after.key, self.intake.receipt(after), after.trust)

    def as_the_owner_said(self, call: dict[str, Any], *, turn: Turn) -> dict[str, Any] | None:
        """A request or a denial is no dose. An unusual amount or time has to stand in the message too."""
        if call.get("replaces"):
            return None
        dose, now = call.get("dose", 1) if call["kind"] == "medication" else 1, self.clock.local(turn.at)
        day = date.fromisoformat(call["day"]) if call.get("day") else now.date()
        at = time.fromisoformat(call["at"]) if call.get("at") else None
        messages = [message for message in turn.owner_messages if names_time(message, day, at, now)]
        for said in passages(call["name"], messages, inflected=True):
            has_amount = dose == 1 or names_amount(said.before, said.after, dose)
            if has_amount and not (said.is_request or said.is_denied):
                comment = next(passages(call.get("comment", ""), turn.owner_messages), None)
                return call | {
                    "name": said.spelling(call["name"]),
                    "comment": comment.text if comment else "",
                }
        return None

    async def claim_intake(self, done: str | list[Any]) -> None:
        """Takes an entry's key, or a correction."""
        self.intake.claim(done if isinstance(done, str) else self.intake.unchanged(_thawed(done).after).key)

    async def unlog(self, done: str | list[Any], *, channel: TurnChannel) -> str:
        if isinstance(done, str):
            return self.intake.remove(done)
        before, after = _thawed(done)
        self._replace(after, before, channel)
        return f"As it was: {self.intake.line(before.as_stub())}"

    def skill(self) -> Skill:
        tool = Tool(
            self.log_intake,
            Effect.ADD,
            "Logging the meal or dose",
            prepare=self.plan_intake,
            always_loaded=True,
            keywords="ate eat food breakfast lunch dinner snack took medicine drug pill supplement vitamin",
            undo=self.unlog,
            text_argument="name",
            own_words=self.as_the_owner_said,
            claim=self.claim_intake,
            card={
                "kind": "",
                "name": "> {}",
                "dose": "{} times the usual dose",
                "comment": "{}",
                "days_ago": "",
                "at": "At {}",
                "protein": "Protein: {}",
                "carbs": "Carbs: {}",
                "fats": "Fats: {}",
                "correction": "",
            },
            resumable=True,
        )
        return Skill("intake", [tool])
