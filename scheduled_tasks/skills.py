import asyncio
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


def skill_jobs(
    own_skills: OwnSkills, gate: Gate, skills: Skills, runner: TurnRunner, db: Database
) -> list[Job | Daemon]:
    async def watch_folder() -> None:
        while True:
            await own_skills.refresh()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def dev_tick(occurrence: Occurrence) -> Done:
        if not skills.is_on("dev"):
            return Done("The persona has switched the dev skill off.")
        if is_waiting(gate):
            return Done("A draft is still waiting for your answer.")
        last_turn = db.value("SELECT max(turn) FROM inbox")
        if last_turn == db.get_state("dev tick") and not occurrence.by_hand:
            return Done("We have not talked since the last one.")
        turn = Turn(f"dev:{occurrence.at.timestamp()}", occurrence.at)
        overview = await gate.call(turn, "read_own_skills", "{}")
        tools = ", ".join(name for name, tool in gate.available().items() if not tool.declaration)
        await runner.ask(DEV, turn, f"Your tools: {tools}.\n\n{overview.text}")
        db.set_state("dev tick", last_turn)
        drafted = any(call.tool in DRAFTING for call in gate.past_calls(turn))
        return Done("I drafted a change for you to look at." if drafted else "I found nothing to change.")

    return [
        Daemon("own_skills", watch_folder),
        Job(
            "dev_tick",
            "Dev tick",
            "May draft a skill or a persona change, which takes effect only if you approve its diff.",
            cron="0 18 * * *",
            run=dev_tick,
            tell_after=timedelta(days=3),
            when=lambda settings: settings.dev_ticks and settings.llm_model,
        ),
    ]
