"""/review, for a week, a month, a year or any range."""

from contextlib import suppress
from datetime import timedelta
from itertools import batched

from assistant.tools.reviews import FIGURES, SAVE, START, Reviewer, ReviewTools, Storyteller
from bot.command import Command, Invocation, Purpose, Reply, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.reviews import review_jobs
from services.core.outbox import Button, Message
from services.core.tasks import Interrupted
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.insights.service import Insights
from services.reviews.figures import Figures
from services.reviews.pages import ReviewPages
from services.reviews.periods import ReviewPeriod
from services.reviews.review import Review, Reviews
from services.reviews.story import Summaries

MAX_CALLS_UNASKED = 10
CHOICES = [f"{which} {unit}" for unit in ("week", "month", "year") for which in ("This", "Last")]


class ReviewsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory, outcomes: Outcomes, insights: Insights) -> None:
        self.clock = core.clock
        self.reviewer = Reviewer(
            Reviews(core.vault, core.notes, Figures(health, outcomes, insights)),
            ReviewPages(core.vault, core.notes, core.db, core.clock),
            Storyteller(Summaries(core.db), core.channel.runner, core.clock),
            core.chart_drawer,
            core.usage,
            core.settings,
        )
        tools = ReviewTools(self.reviewer, core.clock, core.skills.is_on)
        commands: list[Command | Tap] = [
            Command(
                "review", "Look back on a week, month or year", self.review, takes_text=True, in_menu=True
            ),
            Tap(SAVE, self.review),
            Tap(START, self.start, once=True),
            Tap(FIGURES, self.figures_only),
        ]
        super().__init__(
            purpose=Purpose.FINDINGS,
            skills=[tools.skill()],
            commands=commands,
            jobs=review_jobs(self.reviewer, core.clock),
            prompt=[tools.load_when_asked],
        )

    async def review(self, call: Invocation) -> Reply:
        if not call.text:
            rows = batched((Button(choice, SAVE, choice) for choice in CHOICES), 2, strict=True)
            return Message(
                "Which period? You can also name one: /review March, /review 1 Jun to 14 Jun.", tuple(rows)
            )
        review = await self._gather(call)
        return await self.reviewer.offer(review, MAX_CALLS_UNASKED) or await self._finish(call, review)

    async def start(self, call: Invocation) -> Reply:
        review = await self._gather(call)
        begun = f"Reading {review.period.title}. You can chat meanwhile, and /cancel stops it."
        # The cooldown keeps a replay after a kill from saying so again.
        call.channel.outbox.put(Message(begun, topic=call.key), cooldown=timedelta(days=1))
        return await self._finish(call, review)

    async def figures_only(self, call: Invocation) -> Reply:
        return await self.reviewer.finish(await self._gather(call), with_story=False)

    async def _gather(self, call: Invocation) -> Review:
        return await self.reviewer.gather(ReviewPeriod.read(call.text, self.clock.today()))

    async def _finish(self, call: Invocation, review: Review) -> Message:
        with suppress(Interrupted):
            return await call.channel.foreground.run(self.reviewer.finish(review))
        again = Button("Continue", START, review.period.argument)
        return Message("The review is stopped. What has been read so far is kept.", ((again,),))


setup = ReviewsFeature
