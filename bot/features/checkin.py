"""Rating the day with one tap for each thing tracked."""

import asyncio
import json
from datetime import date
from itertools import batched

from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid, choose
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.checkin import evening_checkin_job, waiting_answers_job
from services.checkin.card import checkin_card, label, said
from services.checkin.evening import EveningCheckin
from services.checkin.questions import CheckinQuestion, Checkins
from services.core import DaywardError, Unavailable, literal
from services.core.days import Look, read_day
from services.core.factor_source import spoken, waking_day
from services.core.outbox import Button, Message
from services.core.wording import describe_list
from services.factors.diary import Diary
from services.factors.outcomes import Outcomes
from services.factors.roles import SEVERITY_SCALE, FactorRole

KINDS: dict[str, FactorRole] = {
    "A habit: yes or no": {"is_outcome": False, "scale": "yes_no"},
    "A symptom: yes or no": {"is_outcome": True, "scale": "yes_no", "higher_is_better": False},
    "None to severe": {"is_outcome": True, "scale": SEVERITY_SCALE, "higher_is_better": False},
    "0–10, 10 is worst": {"is_outcome": True, "scale": [0, 10], "higher_is_better": False},
    "1–5, 5 is best": {"is_outcome": True, "scale": [1, 5], "higher_is_better": True},
}
WHAT_TO_TRACK = (
    "**What would you like to track?**\nEach takes one tap in /checkin, and goes into that day's note."
)


class CheckinFeature(Feature):
    def __init__(self, core: Core, outcomes: Outcomes, diary: Diary) -> None:
        self.clock, self._at = core.clock, core.settings.checkin_time
        self.checkins = Checkins(outcomes, diary, core.notes, core.db, core.clock)
        self.evening_checkin = EveningCheckin(core.db)
        self._in_order = asyncio.Lock()
        commands: list[Command | Tap] = [
            Command(
                "checkin",
                "Rate your day, with a tap for each thing",
                self.check_in,
                takes_text=True,
                in_menu=True,
            ),
            Tap("checkin", self.check_in),
            Tap("checkin_show", self.show_day),
            Tap("checkin_answer", self.take_answer),
            Tap("choose_tracked", self.choose_tracked),
            Tap("track", self.switch_tracked),
            Tap("track_by_name", self.track_by_name, asks=True),
            Tap("evening_checkin", self.switch_evening),
        ]
        super().__init__(
            purpose=Purpose.LOGGING,
            welcome=[WelcomeStep("How you feel", self.welcome_line)],
            commands=commands,
            jobs=[
                evening_checkin_job(self.evening_checkin, self._open_card, self._at, core.outbox, core.clock),
                waiting_answers_job(self._write_waiting),
            ],
            factor_sources=[self.checkins.factor_source()],
        )

    def welcome_line(self) -> WelcomeLine:
        buttons = [Button("Choose what to track", "choose_tracked")]
        if names := self.checkins.names():
            listed = literal(describe_list(map(spoken, names)))
            return WelcomeLine(f"/checkin asks for {listed}.", is_done=True, buttons=buttons)
        return WelcomeLine("a mood or a symptom takes one tap a day, and no watch.", buttons=buttons)

    async def check_in(self, call: Invocation) -> Message:
        sent = self.clock.local(call.sent_at)
        day = read_day(call.text, sent.date(), Look.BACK) if call.text else waking_day(sent)
        if day > self.clock.today():
            raise DaywardError("That day has not come yet. Try /checkin, or /checkin yesterday.")
        if not await asyncio.to_thread(self.checkins.names):
            return await self.choose_tracked(call)
        return (await asyncio.to_thread(self._card, call.key, day))[0]

    async def show_day(self, call: Invocation) -> None:
        key, day, asked = json.loads(call.text)
        async with self._in_order:
            _revise(call, (await asyncio.to_thread(self._card, key, date.fromisoformat(day), asked))[0])

    async def take_answer(self, call: Invocation) -> str | None:
        key, text, asked, name, scale, value = json.loads(call.text)
        async with self._in_order:
            self.evening_checkin.answered()
            day = date.fromisoformat(text)
            try:
                await asyncio.to_thread(self.checkins.answer, day, name, scale, value)
            except Unavailable as error:
                answer = said(CheckinQuestion(name, scale, None, value), value)
                return f"{answer} is kept until the note can be written. {literal(str(error))}"
            _revise(call, (await asyncio.to_thread(self._card, key, day, asked))[0])
        return None

    async def choose_tracked(self, call: Invocation) -> Message:
        return await asyncio.to_thread(self._chooser, call.key)

    async def switch_tracked(self, call: Invocation) -> None:
        key, name, on = json.loads(call.text)
        async with self._in_order:
            await asyncio.to_thread(self.checkins.track if on else self.checkins.untrack, name)
            _revise(call, await asyncio.to_thread(self._chooser, key))

    async def switch_evening(self, call: Invocation) -> None:
        key, on = json.loads(call.text)
        async with self._in_order:
            self.evening_checkin.switch(on)
            _revise(call, await asyncio.to_thread(self._chooser, key))

    async def track_by_name(self, call: Invocation) -> Message:
        name = await ask_until_valid(
            call.ask, "What is it called? Such as knee pain, or coffee.", self.checkins.name_for
        )
        role = None
        if await asyncio.to_thread(self.checkins.is_new, name):
            role = KINDS[
                await choose(call.ask, f"How should I ask for **{literal(label(name))}**?", list(KINDS))
            ]
        async with self._in_order:
            await asyncio.to_thread(self.checkins.track, name, role)
            _revise(call, await asyncio.to_thread(self._chooser, call.text))
        return Message(
            f"**{literal(label(name))}** is part of your check-in.", ((Button("Check in now", "checkin"),),)
        )

    async def _write_waiting(self) -> None:
        async with self._in_order:
            await asyncio.to_thread(self.checkins.write_waiting)

    def _card(self, key: str, day: date, asked: list[str] | None = None) -> tuple[Message, list[str]]:
        questions = self.checkins.questions(
            day, list(dict.fromkeys([*self.checkins.names(), *(asked or ())]))
        )
        asked = [it.name for it in questions if it.answer is None] if asked is None else asked
        today = waking_day(self.clock.local())
        return checkin_card(key, day, today, questions, asked, self.checkins.is_private(day)), asked

    def _open_card(self, key: str, day: date) -> Message | None:
        card, asked = self._card(key, day)
        return card if asked else None

    def _chooser(self, key: str) -> Message:
        names, is_on = self.checkins.names(), self.evening_checkin.is_on
        switches = (
            Button(
                "✓ " * (name in names) + label(name),
                "track",
                json.dumps([key, name, name not in names]),
                steady=True,
            )
            for name in self.checkins.on_offer()
        )
        evening = f"{'✓ ' * is_on}Ask me each evening at {self._at:%H:%M}"
        rows = (
            *batched(switches, 3, strict=False),
            (Button(evening, "evening_checkin", json.dumps([key, not is_on]), steady=True),),
            (
                Button("Something else", "track_by_name", key, steady=True),
                Button("Check in now", "checkin", steady=True),
            ),
        )
        return Message(WHAT_TO_TRACK, rows, key=key)


def _revise(call: Invocation, message: Message) -> None:
    call.channel.outbox.revise(str(message.key), message.text, message.buttons)


setup = CheckinFeature
