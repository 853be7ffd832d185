"""The reviews of the week and of the month that have just ended."""

from dataclasses import replace
from datetime import timedelta

from assistant.tools.reviews import Reviewer
from services.core import Clock
from services.core.scheduler import Done, Job, Occurrence
from services.reviews.periods import ReviewPeriod, Unit

KEEPS = timedelta(days=6)


def review_jobs(reviewer: Reviewer, clock: Clock) -> list[Job]:
    def job(unit: Unit, cron: str) -> Job:
        async def review_last(occurrence: Occurrence) -> Done:
            review = await reviewer.gather(ReviewPeriod.read(f"last {unit}", clock.today()))
            if not (review.sections or review.diary.unreadable):
                return Done(f"Nothing is recorded for last {unit}.")
            message = await reviewer.finish(review)
            message = replace(message, urgency=occurrence.urgency, expires_at=clock.now() + KEEPS)
            return Done(f"Reviewed {review.period.title}.", message)

        return Job(
            f"{unit}ly_review",
            f"{unit.title()}ly review",
            f"Sends the review of last {unit}, and saves it in the vault.",
            cron=cron,
            run=review_last,
            when=lambda settings: settings.scheduled_reviews,
        )

    return [job("week", "0 9 * * 1"), job("month", "0 10 1 * *")]
