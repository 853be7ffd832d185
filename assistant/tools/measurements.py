from dataclasses import dataclass
from datetime import date

from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.turn import Turn
from services.core import Clock
from services.measurements.log import MeasurementLog, Resolved, listing


@dataclass
class MeasurementTools:
    log: MeasurementLog
    clock: Clock

    async def plan(self, measurements: list[str], day: date | None = None, *, turn: Turn) -> Plan:
        day = day or self.clock.local(turn.at).date()
        resolved = self.log.resolve(measurements, day)
        return Plan(
            {"measurements": resolved, "day": day},
            card=f"**Store these measurements?**\n{listing(day, resolved)}",
        )

    async def log_measurements(self, measurements: list[Resolved], day: date, *, action: Action) -> Outcome:
        """Store measurements that the owner says, or the results on their lab report. Each is a name, one
        number and its unit as written, such as "ferritin 45 ng/mL" or "blood pressure 120/80", with no
        reference range. Leave out results such as "<5". day: when it was measured or the sample taken."""
        return Outcome("Stored.", receipt=self.log.add(action.key, day, measurements), undo=action.key)

    async def remove(self, key: str) -> str:
        return self.log.remove(key)

    def skill(self) -> Skill:
        # A change and not an addition: these count as the owner's, so what was read elsewhere needs a tap.
        tool = Tool(
            self.log_measurements,
            Effect.CHANGE,
            "Storing the measurements",
            prepare=self.plan,
            keywords="measurement blood pressure weight weigh lab test result ferritin glucose cholesterol"
            " temperature pulse",
            undo=self.remove,
            resumable=True,
            prompt_line="For weight or lab values, find log_measurements.",
        )
        return Skill("measurements", [tool])
