import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, Period, Trust, exact_date, explain, literal, long_date
from services.core.briefing import BriefingSection
from services.core.life_context import LifeContextService
from services.core.outbox import Message, Urgency
from services.core.scheduler import Daemon, Done, Job, NotYet, Occurrence
from services.vault.ai_log import AiLog

BRIEFING = Profile("briefing")
CONTEXT_DAYS = 7
CONTEXT_CHARACTERS = 8_000
USEFUL_FOR = timedelta(hours=14)


@dataclass
class BriefingJobs:
    sections: Callable[[], list[BriefingSection]]
    settings: Settings
    clock: Clock
    life_context: LifeContextService
    runner: TurnRunner
    ai_log: AiLog

    async def brief(self, occurrence: Occurrence) -> Done | NotYet:
        now, today = self.clock.now(), self.clock.today()
        if now - occurrence.at > USEFUL_FOR:
            return Done("Skipped, as that day was over before I was running again.")
        paragraphs = []
        for section in self.sections():
            if isinstance(paragraph := await section(occurrence), NotYet):
                return paragraph
            paragraphs.append(paragraph)
        turn = Turn(f"briefing:{occurrence.at.isoformat()}", occurrence.at)
        figures = "\n\n".join(each.for_model for each in paragraphs if each.for_model)
        remarks = [each.text for each in paragraphs if each.text]
        stubs = {each.text: each.stub for each in paragraphs if each.text and each.stub}
        drawing = next((each.picture for each in paragraphs if each.picture), None)
        summary = "Written with the figures alone."
        if self.runner.endpoints:
            context = await self.life_context.fetch(Period.ending(today, CONTEXT_DAYS))
            turn.read(context.trust)
            material = (
                f"Today is {exact_date(today)}.\n\n{figures}\n\n{context.as_markdown(CONTEXT_CHARACTERS)}"
            )
            try:
                remarks.append(await self.runner.ask(BRIEFING, turn, material))
                summary = "Written with the figures and a reading of them."
            except Exception as error:
                remarks.append(f"_No reading today. {literal(explain(error))}_")

        parts = [f"☀️ **Morning briefing, {long_date(today, year=False)}**", *remarks]
        text, trust = "\n\n".join(parts), Trust.FOREIGN if stubs else turn.trust
        with_stubs = "\n\n".join(stubs.get(part, part) for part in parts)
        await asyncio.to_thread(self.ai_log.append, turn.key, "Morning_Report", text, now, trust)
        message = Message(
            text,
            trust=trust,
            clean_text=with_stubs if stubs and turn.trust is Trust.OWNER else None,
            label="morning briefing",
            urgency=Urgency.ROUTINE,
            expires_at=occurrence.at + USEFUL_FOR,
            file=await drawing if drawing else None,
        )
        return Done(summary, message)

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "morning_briefing",
                "Morning briefing",
                "Last night and yesterday against your baselines, with a short reading of them.",
                cron=f"{self.settings.briefing_time.minute} {self.settings.briefing_time.hour} * * *",
                run=self.brief,
            )
        ]
