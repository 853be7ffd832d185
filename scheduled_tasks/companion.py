"""After a silence, the model chooses: nothing, a message, a journal entry or a follow-up. It has no tools."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from assistant.runner import TurnRunner
from assistant.tools.companion import Companion
from assistant.transcript import replay
from assistant.turn import KeyRefused, Profile, Turn
from scheduled_tasks.alerts import fresh_records, sent_today
from services.alerts.sending import Alerts
from services.companion.heartbeat import TOPIC, Heartbeat
from services.companion.journal import Kind
from services.core import Clock, Database, DaywardError, Period, Unavailable, is_blank, literal
from services.core.history import History
from services.core.life_context import LifeContextService
from services.core.outbox import Message, Outbox, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.core.usage import Usage
from services.core.wording import exact_date, month_name, weekday_name

THINKING = Profile("heartbeat", background=True)
WATCHED = ("health", "notes", "calendar")
CONTEXT_CHARACTERS, CHAT_CHARACTERS, JOURNAL_CHARACTERS = 5_000, 3_000, 2_000
LAST_EXCHANGES, LAST_ENTRIES = 6, 5
USEFUL_FOR = timedelta(hours=1)


class HeartbeatChoice(BaseModel):
    model_config = ConfigDict(defer_build=True)

    reason: str = ""
    action: Literal["silent", "message", "journal", "follow_up"]
    text: str = Field(default="", max_length=2_000)
    kind: Kind | None = None
    hours: float | None = None


@dataclass
class CompanionJobs:
    heartbeat: Heartbeat
    companion: Companion
    life_context: LifeContextService
    runner: TurnRunner
    usage: Usage
    db: Database
    clock: Clock
    outbox: Outbox
    history: History
    alerts: Alerts

    async def beat(self, occurrence: Occurrence) -> Done:
        if not occurrence.by_hand and not self.heartbeat.is_due():
            return Done("Not due.")
        self.heartbeat.restart_silence()
        heard, last_turn = self.heartbeat.last_heard(), self.heartbeat.last_turn()
        due = self.heartbeat.due_follow_ups()
        context = await self.life_context.fetch(Period.ending(self.clock.today(), 2))
        records = fresh_records(context, WATCHED) | ({f"turn {last_turn}"} if last_turn else set())
        has_cause = (
            occurrence.by_hand
            or self.companion.prompter.settings.heartbeat_free_thinking
            or records - self.heartbeat.seen()
        )
        if not has_cause and not due:
            return Done("Nothing has changed, so the model was not asked.")

        # A follow-up alone may not plan another, or the model could keep itself awake for good.
        possible = {
            "silent": True,
            "message": occurrence.by_hand or self.heartbeat.messages_left(),
            "journal": self.companion.prompter.skills.is_on("journal"),
            "follow_up": has_cause and self.heartbeat.has_room_for_follow_up(),
        }
        turn = Turn(self.heartbeat.key, self.clock.now(), trust=context.trust)
        material = [
            f"It is {exact_date(self.clock.local())}. Open to you:"
            f" {', '.join(filter(possible.get, possible))}.",
            context.as_markdown(CONTEXT_CHARACTERS),
            *await self._own_past(turn, list(due.values())),
        ]
        self.usage.require_allowance()
        try:
            profile = self.companion.prompter.add_persona(THINKING, await self.companion.pinned())
            choice = await self.runner.ask_for(profile, turn, "\n\n".join(material), HeartbeatChoice)
        except KeyRefused as refusal:
            self.heartbeat.stopped_at_turn = last_turn
            notice = f"⚠️ {literal(str(refusal))} The heartbeat rests until you write again."
            return Done(str(refusal), Message(notice, urgency=Urgency.NOTICE))
        except Unavailable:
            raise
        except DaywardError as error:
            choice = HeartbeatChoice(action="silent", reason=str(error))
        if self.heartbeat.last_heard() != heard and not occurrence.by_hand:
            return Done("You wrote meanwhile, so I let the thought go.")

        action = choice.action if possible[choice.action] and not is_blank(choice.text) else "silent"
        summary = "Stayed silent."
        if action == "journal":
            entry = (choice.kind or "reflection", choice.text, choice.reason[:1_000], turn.at, turn.trust)
            summary = f"Wrote {await asyncio.to_thread(self.companion.journal.write, turn.key, *entry)}."
        with self.db.transaction():
            self.heartbeat.settle(records, due)
            if action == "message":
                self.outbox.put(
                    Message(
                        self.companion.prompter.personas.current().with_actions_kept(choice.text),
                        (),
                        turn.trust,
                        "check-in",
                        occurrence.urgency,
                        turn.at + USEFUL_FOR,
                        TOPIC,
                    )
                )
                summary = "Wrote to you."
            elif action == "follow_up":
                at = turn.at + timedelta(hours=max(1, min(14 * 24, choice.hours or 24)))
                self.heartbeat.follow_up(choice.text, at, turn.trust)
                local = self.clock.local(at)
                day = f"{weekday_name(local, short=True)} {local:%d} {month_name(local, short=True)}"
                summary = f"Will follow something up on {day} at {local:%H:%M}."
        # The reason may echo foreign text, and a job's result carries no label. The event log has it.
        return Done(summary)

    async def _own_past(self, turn: Turn, due: list[str]) -> list[str]:
        window = self.history.window(self.history.current_conversation(), turn.key)
        items = replay(window[-LAST_EXCHANGES:], turn, self.clock)
        chat = "\n".join(f"{item['role']}: {item['content']}" for item in items if "role" in item)
        entries, coming = "", self.heartbeat.coming_follow_ups()
        if self.companion.prompter.skills.is_on("journal"):
            entries, trust = await asyncio.to_thread(self.companion.journal.latest, LAST_ENTRIES)
            turn.read(trust)
        if due or coming:
            turn.read(self.heartbeat.follow_ups_trust())
        parts = {
            "Your journal": entries[:JOURNAL_CHARACTERS],
            "The end of the conversation": chat[-CHAT_CHARACTERS:],
            "Already sent today": sent_today(self.alerts, turn, self.clock),
            "Your follow-ups for later": "\n".join(coming),
            "Your follow-ups that are due now": "\n".join(due),
        }
        return [*(f"# {title}\n{text}" for title, text in parts.items() if text), *self.companion.state()]

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                name="heartbeat",
                title="Heartbeat",
                description="After a silence, I may write to you, keep my journal or plan a follow-up.",
                # `has_work` starts it after a silence. The hourly run only retries after a failure.
                cron="0 * * * *",
                run=self.beat,
                has_work=self.heartbeat.is_due,
                tell_after=timedelta(days=1),
                when=lambda settings: settings.heartbeat_minutes and settings.llm_model,
            )
        ]
