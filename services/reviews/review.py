"""Gathering a review, and wording it for chat and for the vault."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

from services.charts.kinds import Chart, Line, Plot, Trend
from services.charts.trends import BRIEFING_METRICS, MAX_PANELS, trend_of
from services.core import Unavailable, counted, literal, short_date
from services.factors.outcomes import Tracked
from services.reviews.diary import OwnNotes, read_diary
from services.reviews.figures import MIN_COMPARED_DAYS, Figures
from services.reviews.names import most_named
from services.reviews.periods import ReviewPeriod, describe_dates
from services.reviews.story import Told
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.markup import inert

STORY_TITLE = "The story, as a model tells it"
MAX_NAMES, MAX_BARS = 8, 31


@dataclass(frozen=True)
class Review:
    period: ReviewPeriod
    diary: OwnNotes
    sections: Mapping[str, list[str]]
    chart: Chart | None
    story: Told | None = None

    def for_chat(self) -> str:
        body = self._body("**{}**", literal, lambda day, label: label)
        return f"📖 **Review of {self.period.title}**\n\n{body}"

    def for_vault(self) -> str:
        paths = dict(reversed(self.diary.sources))

        def link(day: date, label: str) -> str:
            return f"[[{paths[day].removesuffix('.md')}|{label}]]"

        body = self._body("### {}", inert, link)
        return f"## Review of {self.period.title}\n\n{re.sub('(?<=%)%|(?<=<)%|(?<=&#60;)%', ' %', body)}"

    def _body(self, heading: str, escape: Callable[[str], str], link: Callable[[date, str], str]) -> str:
        period, diary, sections = self.period.so_far, self.diary, dict(self.sections)
        remarks = []
        if any("(before: " in line for lines in sections.values() for line in lines):
            remarks.append(f"Before: {describe_dates(self.period.before)}.")
        if self.story:
            is_week, many_years = len(period.days()) <= 7, period.first.year != period.last.year
            told = []
            for text, days in self.story.claims:
                links = (link(day, short_date(day, weekday=is_week, year=many_years)) for day in days)
                told.append(f"{escape(text)} ({', '.join(links)})")
            sections = {STORY_TITLE: told} | sections
            if dropped := self.story.dropped:
                remarks.append(f"Left out for citing no day of your notes: {counted(dropped, 'line')}.")
        if diary.private:
            remarks.append(f"Left out as private: {counted(diary.private, 'note')}.")
        if diary.unreadable:
            remarks.append(
                f"Left out: {counted(len(diary.unreadable), 'note')}. {literal(diary.unreadable[0])}"
            )
        blocks = [
            "\n".join([heading.format(title), *(f"- {line}" for line in lines)])
            for title, lines in sections.items()
        ]
        return "\n\n".join([*(blocks or ["Nothing is recorded for these days."]), " ".join(remarks)]).strip()


@dataclass(frozen=True)
class Reviews:
    vault: Vault
    notes: DailyNotes
    figures: Figures

    def gather(self, period: ReviewPeriod) -> Review:
        """All but the story. Blocking."""
        try:
            diary = read_diary(self.vault, self.notes, period.so_far)
            tracked = {
                name: it for name, it in self.figures.outcomes.tracked().items() if not it.factor.hidden
            }
        except Unavailable as error:
            diary, tracked = OwnNotes({}, [], 0, [str(error)]), {}
        sections = self.figures.sections(period, tracked)
        if diary.texts:
            words = counted(sum(diary.words().values()), "word", grouped=True)
            lines = [f"{words} on {len(diary.texts)} of {counted(len(period.so_far.days()), 'day')}"]
            if names := most_named(diary.texts, MAX_NAMES):
                listed = ", ".join(f"{literal(name)} ({days})" for name, days in names)
                lines.append(f"People and places, by days named: {listed}")
            sections["Diary"] = lines
        return Review(period, diary, sections, self._chart(period, diary, tracked))

    def _chart(self, period: ReviewPeriod, diary: OwnNotes, tracked: Mapping[str, Tracked]) -> Chart | None:
        days = period.so_far.days()
        own = [
            Line(it.metric, {day: it.values[day] for day in days if day in it.values}, None)
            for it in tracked.values()
            if it.is_outcome
        ]
        own.sort(key=lambda line: (line.metric.kind == "yes_no", -len(line.values)))
        watch = trend_of(self.figures.health, BRIEFING_METRICS, period.so_far).lines
        lines = [line for line in (*own[:1], *watch[:3], *own[1:]) if len(line.values) >= MIN_COMPARED_DAYS]
        if lines:
            return Trend(lines[:MAX_PANELS], min(min(line.values) for line in lines), days[-1], averages=True)
        if len(words := diary.words()) < MIN_COMPARED_DAYS:
            return None
        values = {"Words in your diary": list(map(float, words.values()))}
        labels = [short_date(day) for day in words]
        return Plot("calendar" if len(days) > MAX_BARS else "bars", values, list(words), labels, {}, "")
