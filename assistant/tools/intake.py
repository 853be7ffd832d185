import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

from assistant.cues import names_amount, names_time
from assistant.own_words import passages
from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import LocalTime
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust
from services.intake.log import Amount, Intake, IntakeLog, Kind, tidy_name

MAX_DAYS_AGO = 365


@dataclass
class IntakeTools:
    clock: Clock
    intake: IntakeLog

    async def plan_intake(
        self,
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
    ) -> Plan:
        days_ago = (self.clock.local(turn.at).date() - day).days if day else 0
        if not 0 <= days_ago <= MAX_DAYS_AGO:
            raise DaywardError("Give a day of the past year, up to today.")
        if days_ago and at is None:
            raise DaywardError("For an earlier day, give `at` too: the owner's time, or the likeliest one.")
        amount = rf"(?<![\d.,]){re.escape(f'{dose:g}')} ?(?:mg|mcg|µg|g|ml|iu|ie|ui)\b"
        if kind == "medication" and (said := re.search(amount, " ".join(turn.owner_messages), re.IGNORECASE)):
            # "400 mg" is one dose, not 400.
            dose, comment = 1, comment if said[0] in comment else f"{said[0]} {comment}".strip()
        meal = {"kind": "food", "protein": protein, "carbs": carbs, "fats": fats}
        entry = {"name": tidy_name(name), "comment": comment, "days_ago": days_ago, "at": at}
        entry |= meal if kind == "food" else {"kind": "drug", "dose": dose}
        return Plan(
            {key: value for key, value in entry.items() if value not in (None, "")}, card_trust=Trust.OWNER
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
        *,
        action: Action,
    ) -> Outcome:
        """Log food or medication. dose: half a tablet is 0.5. day, at (HH:MM): unless just now. Estimate
        clear macros."""
        day = self.clock.local(action.at).date() - timedelta(days=days_ago)
        moment = action.at if at is None else self.clock.from_wall(datetime.combine(day, at))
        doses = dose if kind == "drug" else None
        entry = Intake(
            action.key, kind, moment, tidy_name(name), doses, protein, carbs, fats, comment, action.trust
        )
        return Outcome("Logged.", receipt=self.intake.add(entry), undo=entry.key)

    def as_the_owner_said(self, call: dict[str, Any], *, turn: Turn) -> dict[str, Any] | None:
        """A request or a denial is no dose. An unusual amount or time has to stand in the message too."""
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

    async def claim_intake(self, key: str) -> None:
        self.intake.claim(key)

    async def unlog(self, key: str) -> str:
        return self.intake.remove(key)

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
            },
            resumable=True,
        )
        return Skill("intake", [tool])
