"""What the owner does, day by day: seeing, merging and correcting factors."""

import asyncio
import json
import re
from datetime import timedelta
from itertools import batched

from assistant.tools.factors import FactorTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.factors import backfill_allowance, estimate_cost, habit_extraction_job
from services.core import DaywardError, Period, counted, short_hash
from services.core.day_words import Needs, find_pieces
from services.core.days import MAX_CHARACTERS, Look, day_phrase, read_day
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.factors import report
from services.factors.adapters import outcomes_briefing, outcomes_context
from services.factors.day import factors_day
from services.factors.diary import Diary
from services.factors.edits import Edits
from services.factors.habits import Habits
from services.factors.notes import notes_factors
from services.factors.outcomes import Outcomes, Tracked, scale_of
from services.factors.roles import SEVERITY_SCALE, FactorRole, RoleStore, Scale
from services.factors.service import MIN_DATE, Factor, Factors
from services.factors.tables import factor_table
from services.health.history import HealthHistory
from services.health.readings import BEDTIME
from services.importing.numbers import meanings

MAX_BUTTONS = 12
UNKNOWN, AS_RECORDED = "Unknown", "As recorded"
HINT = "`/factors wine` shows one factor, and `/factors yesterday` one day with the words behind it."
SCALES: tuple[Scale, ...] = ("yes_no", SEVERITY_SCALE, [1, 5], [1, 10], [0, 10], "figure")
DIRECTIONS = {"More is better": True, "Less is better": False, "Neither": None}
STOP = ((Button("Stop", "stop_backfill"),),)


def _handle(name: str) -> str:
    """A button has room for 64 bytes, which a name may exceed."""
    return short_hash(name, 12)


def _split_off_day(text: str) -> tuple[str, str]:
    """A factor may be called "sun" or "friday", so such a word alone is no day here."""
    for word in re.finditer(r"\S+", text[:MAX_CHARACTERS]):
        rest = text[word.start() :]
        is_sure = any(piece.needs is Needs.NOTHING for piece in find_pieces(rest))
        if (is_sure and day_phrase(rest)) or re.fullmatch(r"\d[\d./-]{5,}", rest):
            return text[: word.start()].strip(), rest
    return text, ""


def _role_buttons(tracked: Tracked, key: str) -> list[tuple[Button, ...]]:
    def button(label: str, part: FactorRole, is_chosen: bool = False) -> Button:
        return Button(
            "✓ " * is_chosen + label, "factor_role", json.dumps([key, _handle(tracked.factor.name), part])
        )

    if not tracked.is_outcome:
        return [(button("Make it an outcome", {"is_outcome": True}),)]
    metric = tracked.metric
    directions = (
        button(label, {"higher_is_better": way}, way is metric.higher_is_better)
        for label, way in DIRECTIONS.items()
    )
    scales = (
        button(report.describe_scale(scale).capitalize(), {"scale": scale}, scale == scale_of(metric))
        for scale in SCALES
        if tracked.factor.scale
    )
    return [
        (button("Make it a factor", {"is_outcome": False}),),
        tuple(directions),
        *batched(scales, 3, strict=False),
    ]


def _card(tracked: Tracked, key: str) -> Message:
    factor = tracked.factor
    labels = {"correct_factor": "Correct a day", "merge_factor": "Merge or rename"}
    labels |= {"unhide_factor": "Show again"} if factor.hidden else {"hide_factor": "Hide"}
    labels |= {"split_factor": "Undo merges"} if factor.merged else {}
    buttons = (Button(label, action, _handle(factor.name)) for action, label in labels.items())
    rows = (*batched(buttons, 2, strict=False), *_role_buttons(tracked, key))
    return Message(report.details(factor, report.role_of(tracked)), rows, key=key)


class FactorsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory) -> None:
        self.settings, self.scheduler, self.clock = core.settings, core.scheduler, core.clock
        roles = RoleStore(core.db)
        self.factors = Factors(
            core.each(lambda it: it.factor_sources), Edits(core.db), roles, core.db, core.clock
        )
        self.outcomes = Outcomes(self.factors, roles)
        self.diary = Diary(core.vault, core.notes, core.db, core.clock)
        self.habits = Habits(self.diary, core.db, core.clock)
        commands: list[Command | Tap] = [
            Tap("backfill", self.offer, when=lambda settings: settings.llm_model),
            Tap("start_backfill", self.start, once=True, when=lambda settings: settings.llm_model),
            Tap("stop_backfill", self.stop, once=True),
            Command("factors", "See and correct your habits and symptoms", self.show, takes_text=True),
            Tap("factor", self.show_one),
            Tap("factor_role", self.change_role),
            Tap("correct_factor", self.correct, asks=True),
            Tap("merge_factor", self.merge, asks=True),
            Tap("split_factor", self.split),
            Tap("hide_factor", self.hide),
            Tap("unhide_factor", self.unhide),
        ]
        super().__init__(
            purpose=Purpose.FINDINGS,
            welcome=[WelcomeStep("Older notes", self.welcome_line)],
            skills=[FactorTools(self.factors).skill()],
            commands=commands,
            jobs=[
                habit_extraction_job(self.habits, self.outcomes, core.channel.runner, core.usage, core.clock)
            ],
            tables=[factor_table(self.factors)],
            factor_sources=[notes_factors(self.diary, self.habits, roles, health, core.db)],
            context=[outcomes_context(self.outcomes)],
            day=[factors_day(self.outcomes)],
            briefing=[outcomes_briefing(self.outcomes, health, core.clock)],
        )

    def welcome_line(self) -> WelcomeLine | None:
        if not (pages := self.diary.pages(Period(MIN_DATE, self.clock.today()))):
            return None
        notes = counted(len(pages), "daily note", grouped=True)
        if self.habits.backfilling:
            return WelcomeLine(f"{notes}, which I am reading for habits and symptoms.", is_done=True)
        if self.settings.llm_model and self.habits.unread():
            text = f"{notes}. Tags and properties count already, and I can read the text too."
            return WelcomeLine(text, buttons=[Button("Read older notes", "backfill")])
        return WelcomeLine(f"{notes}, whose tags and properties count.", is_done=True)

    async def offer(self, _: Invocation) -> Message | str:
        if not (unread := await asyncio.to_thread(self.habits.unread)):
            return "Every daily note that a model may see has been read."
        notes = (
            f"Notes not read yet: {len({passage.written for passage in unread}):,},"
            f" back to {unread[-1].written}."
        )
        if self.habits.backfilling:
            return Message(f"I am reading them, newest first. {notes}", STOP)
        cost = f"Sending them to the model takes about {round(estimate_cost(unread), -2):,} tokens."
        if allowance := backfill_allowance(self.settings.daily_token_limit):
            cost += f" I pause whenever a day's use reaches {allowance:,}, which leaves the rest for chat."
        return Message(f"{notes} {cost} Private folders stay out.", ((Button("Start", "start_backfill"),),))

    def start(self, _: Invocation) -> Message:
        self.habits.set_backfilling(True)
        self.scheduler.request("habit_extraction")
        return Message("Reading your older notes, newest first. I will tell you when I am through.", STOP)

    def stop(self, _: Invocation) -> str:
        self.habits.set_backfilling(False)
        return "Stopped. What has been read is kept."

    async def show(self, call: Invocation) -> Message | str:
        name, when = _split_off_day(call.text)
        if when:
            day = read_day(when, self.clock.today(), Look.BACK)
            if name:
                return report.on_day(await asyncio.to_thread(self.factors.find, name), day)
            return report.recorded_on((await asyncio.to_thread(self.factors.all)).values(), day)
        if call.text:
            [factor] = await asyncio.to_thread(self.factors.find, call.text)
            return _card(await self._tracked(_handle(factor.name)), call.key)
        tracked = await asyncio.to_thread(self.outcomes.tracked)
        outcomes = {name for name, it in tracked.items() if it.is_outcome}
        ranked = report.by_use(it.factor for it in tracked.values())
        ranked.sort(key=lambda factor: factor.hidden or factor.name not in outcomes)
        buttons = (Button(spoken(each.name), "factor", _handle(each.name)) for each in ranked[:MAX_BUTTONS])
        rows = list(batched(buttons, 3, strict=False))
        rows += [(Button("Find habits in older notes", "backfill"),)] if self.settings.llm_model else []
        return Message(report.overview(ranked, outcomes) + f"\n\n{HINT}" * bool(ranked), tuple(rows))

    async def show_one(self, call: Invocation) -> Message:
        return _card(await self._tracked(call.text), call.key)

    async def change_role(self, call: Invocation) -> str | None:
        key, handle, part = json.loads(call.text)
        factor = await self._by_handle(handle)
        scale, values = part.get("scale"), factor.values.values()
        if isinstance(scale, list) and not all(scale[0] <= value <= scale[1] for value in values):
            return f"That scale does not fit: your values run from {min(values):g} to {max(values):g}."
        self.outcomes.roles.choose(factor.name, part)
        card = _card(await self._tracked(handle), key)
        call.channel.outbox.revise(key, card.text, card.buttons)
        return None

    async def correct(self, call: Invocation) -> str:
        factor = await self._by_handle(call.text)
        recent = [str(self.clock.today() - timedelta(days=back)) for back in range(3)]
        day = await ask_until_valid(
            call.ask,
            "Which day? Tap or type it.",
            lambda text: read_day(text, self.clock.today(), Look.BACK),
            recent,
        )

        def apply(answer: str) -> str:
            if answer.casefold() == AS_RECORDED.casefold():
                for name in (factor.name, *factor.merged):
                    self.factors.edits.uncorrect(name, day)
                return f"{report.title(factor.name)} on {day} follows your records again."
            values: set[float | None] = {*meanings(answer).values()}
            if answer.casefold() == UNKNOWN.casefold():
                values = {None}
            elif time := factor.name == BEDTIME and re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)", answer):
                values = {int(time[1]) + int(time[2]) / 60}
            if len(values) != 1:
                raise DaywardError("Tap an answer, or write a number such as 2 or 0.5.")
            self.factors.correct(factor, day, value := values.pop())
            return report.corrected(factor, day, value)

        question = f"{report.on_day([factor], day)}\n\nWhat is right? You can also type the value."
        return await ask_until_valid(
            call.ask, question, apply, [*["Yes", "No"] * (not factor.scale), UNKNOWN, AS_RECORDED]
        )

    async def merge(self, call: Invocation) -> str:
        factor = await self._by_handle(call.text)
        into = await call.ask(
            f"What should {report.title(factor.name)} count as? Type another factor, or a new name."
        )
        return report.merged(*await asyncio.to_thread(self.factors.merge, factor.name, into))

    async def split(self, call: Invocation) -> str:
        factor = await self._by_handle(call.text)
        for name in factor.merged:
            self.factors.edits.unmerge(name)
        return f"Nothing is merged into {report.title(factor.name)} any more."

    async def hide(self, call: Invocation) -> Message:
        self.factors.edits.set_hidden(name := (await self._by_handle(call.text)).name, True)
        return Message(report.hiding(name, True), ((Button("Show again", "unhide_factor", call.text),),))

    async def unhide(self, call: Invocation) -> str:
        self.factors.edits.set_hidden(name := (await self._by_handle(call.text)).name, False)
        return report.hiding(name, False)

    async def _by_handle(self, handle: str) -> Factor:
        return (await self._tracked(handle)).factor

    async def _tracked(self, handle: str) -> Tracked:
        for name, tracked in (await asyncio.to_thread(self.outcomes.tracked)).items():
            if _handle(name) == handle:
                return tracked
        raise DaywardError("That factor has been merged or is gone. /factors lists the present ones.")


setup = FactorsFeature
