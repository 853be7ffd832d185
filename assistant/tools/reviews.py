"""Having a model tell a period's story, and the tool that leads to a review."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from assistant.prompting import PromptLines
from assistant.runner import TurnRunner
from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.turn import Profile, Turn
from config import Settings
from services.charts.drawing import ChartDrawer
from services.core import Clock, DaywardError, Unavailable, counted, explain, literal
from services.core.day_words import MONTHS
from services.core.outbox import Button, Message
from services.core.tasks import spawn
from services.core.usage import Usage
from services.reviews.pages import ReviewPages
from services.reviews.periods import ReviewPeriod
from services.reviews.review import Review, Reviews
from services.reviews.story import (
    DayText,
    Retelling,
    Source,
    Summaries,
    Told,
    as_material,
    days_in,
    openings,
    plan_story,
    read_claims,
    with_gaps_filled,
    within,
)

SUMMARY, STORY = Profile("reviews_summary", background=True), Profile("reviews_story")
START, FIGURES, SAVE = "review_start", "review_figures", "review"
MAX_CALLS_IN_A_TURN, TOKENS_A_LINE = 4, 55
_ASKS_FOR_REVIEW = re.compile(
    r"(?i)\b(?:(?:summar|sum up|review|recap|look back).{0,40}|how (?:was|has|did) (?:my |the |this |last )*)"
    rf"\b(?:week|month|year|20\d\d|{'|'.join(MONTHS)})\b"
)


class Storyteller:
    """Each answer is stored as it arrives, so after a failure or a kill the work goes on from there."""

    def __init__(self, summaries: Summaries, runner: TurnRunner, clock: Clock) -> None:
        self.summaries, self._runner, self._clock = summaries, runner, clock
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def tell(self, story: Retelling) -> Told:
        return await self._written(story, STORY)

    async def _text(self, source: Source) -> str:
        if isinstance(source, DayText):
            return source.text
        return as_material((await self._written(source, SUMMARY)).claims)

    async def _written(self, summary: Retelling, profile: Profile) -> Told:
        if told := self.summaries.get(summary):
            return told
        texts = [await self._text(source) for source in summary.sources]
        async with self._writing.setdefault(summary.digest, asyncio.Lock()):
            if not (told := self.summaries.get(summary)):
                self.summaries.put(summary, told := await self._ask(summary, profile, "\n\n".join(texts)))
        return told

    async def _ask(self, summary: Retelling, profile: Profile, material: str) -> Told:
        shown = days_in(material)
        lines = min(summary.tokens // TOKENS_A_LINE, len(shown) + 2)
        turn = Turn(f"review:{summary.digest}", self._clock.now())
        answer = await self._runner.ask(profile, turn, f"{material}\n\n(Write at most {lines} lines.)")
        claims, dropped = read_claims(answer, shown)
        if profile is SUMMARY:
            return Told(within(claims or openings(material), summary.tokens))
        if not claims:
            raise DaywardError("The model tied none of its story to a day of your notes.")
        spare = await asyncio.to_thread(list, self.summaries.claims_behind(summary))
        return Told(with_gaps_filled(claims, spare, summary.period), dropped)


class Reviewer:
    """Makes a review's message, for the command, the jobs and the tool alike."""

    def __init__(
        self,
        reviews: Reviews,
        pages: ReviewPages,
        teller: Storyteller,
        drawer: ChartDrawer,
        usage: Usage,
        settings: Settings,
    ) -> None:
        self._reviews, self._pages, self._teller = reviews, pages, teller
        self._drawer, self._usage, self._settings = drawer, usage, settings

    async def gather(self, period: ReviewPeriod) -> Review:
        return await asyncio.to_thread(self._reviews.gather, period)

    async def offer(self, review: Review, max_calls: int) -> Message | None:
        """What the story will cost, if it takes more calls than that."""
        if not (story := await self._plan(review)):
            return None
        calls, tokens = await asyncio.to_thread(self._teller.summaries.cost, story)
        if calls <= max_calls:
            return None
        text = (
            f"📖 To tell the story of {review.period.title}, the model has to read your notes of"
            f" {counted(len(review.diary.texts), 'day')}: **{calls} calls and up to about"
            f" {round(tokens, -3):,} tokens**. Its summaries are kept, so later reviews cost little."
        )
        left = max(self._usage.daily_limit - self._usage.tokens_today(), 0)
        if self._usage.daily_limit and tokens > left:
            text += (
                f"\n\n⚠️ Only {left:,} tokens of today's limit are left. If they run out, I have no model"
                " for chat either until tomorrow, when you can continue the review."
            )
        argument = review.period.argument
        return Message(text, ((Button("Start", START, argument), Button("Figures only", FIGURES, argument)),))

    async def finish(self, review: Review, *, with_story: bool = True, save: bool = True) -> Message:
        """A story or a page that fails costs the owner none of the rest."""
        remarks, buttons, argument = [], [], review.period.argument
        drawing = spawn(self._drawer.try_to_draw(review.chart)) if review.chart else None
        try:
            if with_story and (story := await self._plan(review)):
                if review.diary.unreadable:
                    raise Unavailable("It would miss the notes that cannot be read.")
                review = replace(review, story=await self._teller.tell(story))
        except DaywardError as error:
            remarks.append(f"⚠️ No story yet. {literal(explain(error))}")
            buttons.append(Button("Continue", START, argument))
        picture = await drawing if drawing else None
        if review.sections and save:
            try:
                path = await asyncio.to_thread(self._pages.save, review, picture.data if picture else None)
                remarks.append(f"Saved in {literal(path)}" if path else "The vault keeps the earlier review.")
            except DaywardError as error:
                remarks.append(f"⚠️ Not saved. {literal(explain(error))}")
                save = False
        if review.sections and not save:
            buttons.append(Button("Save to the vault", SAVE, argument))
        return Message(
            "\n\n".join([review.for_chat(), *remarks]),
            (tuple(buttons),) if buttons else (),
            label="review",
            file=picture,
        )

    async def _plan(self, review: Review) -> Retelling | None:
        if not (self._settings.llm_model and review.diary.texts):
            return None
        context = self._settings.llm_context_tokens
        return await asyncio.to_thread(plan_story, review.diary.texts, review.period.whole, context)


class ReviewTools:
    def __init__(self, reviewer: Reviewer, clock: Clock, is_on: Callable[[str], bool]) -> None:
        self._reviewer, self._clock, self._is_on = reviewer, clock, is_on

    async def review_period(self, period: str, *, turn: Turn) -> Outcome:
        """Summarise a whole week, month, year or range, with its figures and the story from all of its
        notes. `period` is such as "last week", "March", "this year", "2026" or "2026-03-01 to 2026-05-15"."""
        review = await self._reviewer.gather(ReviewPeriod.read(period, self._clock.today()))
        paths = tuple(path for _, path in review.diary.sources)
        if offer := await self._reviewer.offer(review, MAX_CALLS_IN_A_TURN):
            told = "(The owner has a Start button for the story. Say only that; do not tell it yourself.)"
            message = offer
        else:
            told = "(The owner has just been sent this review. Add one sentence at most.)"
            message = await self._reviewer.finish(review, save=False)
        text = f"{review.for_chat() if offer else message.text}\n\n{told * turn.by_owner}"
        return Outcome(text, receipt=message.text, file=message.file, buttons=message.buttons, paths=paths)

    async def load_when_asked(self, turn: Turn, said: str) -> PromptLines:
        """Otherwise a model makes do with `fetch_context`, which shows a sample of a long period."""
        if self._is_on("reviews") and _ASKS_FOR_REVIEW.search(said):
            turn.loaded_tools.add(self.review_period.__name__)
        return PromptLines()

    def skill(self) -> Skill:
        keywords = "summary summarize recap retrospective weekly monthly yearly look back highlights"
        return Skill("reviews", [Tool(self.review_period, Effect.READ, "Reviewing", keywords=keywords)])
