import asyncio
from dataclasses import dataclass
from datetime import timedelta

from assistant.gate import Gate
from assistant.runner import TurnRunner
from assistant.skills import Skills
from assistant.tools.skills.dev import DRAFTING, is_waiting
from assistant.tools.skills.own import OwnSkills
from assistant.turn import Profile, Turn
from services.core import Database
from services.core.scheduler import Daemon, Done, Job, Occurrence

SECONDS_BETWEEN_LOOKS = 10
DEV = Profile("dev_tick", ("semantic_search", "read_own_skills", *DRAFTING, "note_lesson"), max_rounds=16)


@dataclass
class SkillJobs:
    own_skills: OwnSkills
    gate: Gate
    skills: Skills
    runner: TurnRunner
    db: Database

    async def watch_folder(self) -> None:
        while True:
            await self.own_skills.refresh()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def dev_tick(self, occurrence: Occurrence) -> Done:
        if not self.skills.is_on("dev"):
            return Done("The persona has switched the dev skill off.")
        if is_waiting(self.gate):
            return Done("A draft is still waiting for your answer.")
        last_turn = self.db.value("SELECT max(turn) FROM inbox")
        if last_turn == self.db.get_state("dev tick") and not occurrence.by_hand:
            return Done("We have not talked since the last one.")
        turn = Turn(f"dev:{occurrence.at.timestamp()}", occurrence.at)
        overview = await self.gate.call(turn, "read_own_skills", "{}")
        tools = ", ".join(name for name, tool in self.gate.available().items() if not tool.declaration)
        await self.runner.ask(DEV, turn, f"Your tools: {tools}.\n\n{overview.text}")
        self.db.set_state("dev tick", last_turn)
        drafted = any(call.tool in DRAFTING for call in self.gate.past_calls(turn))
        return Done("I drafted a change for you to look at." if drafted else "I found nothing to change.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Daemon("own_skills", self.watch_folder),
            Job(
                "dev_tick",
                "Dev tick",
                "May draft a skill or a persona change, which takes effect only if you approve its diff.",
                cron="0 18 * * *",
                run=self.dev_tick,
                tell_after=timedelta(days=3),
                when=lambda settings: settings.dev_ticks and settings.llm_model,
            ),
        ]
