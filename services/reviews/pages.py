"""Saving a review in the vault."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from services.core import Clock, Database, DaywardError
from services.core.day_words import WEEKDAYS
from services.reviews.periods import ReviewPeriod
from services.reviews.review import STORY_TITLE, Review
from services.vault.daily_notes import DailyNotes
from services.vault.encoding import require_utf8
from services.vault.files import Vault
from services.vault.git import remember_for_commit
from services.vault.layout import DailyNoteLayout, periodic_layout, read_template
from services.vault.moment import format_moment
from services.vault.review_block import BEGIN, BLOCK, END
from services.vault.splice import as_bytes, as_text, lead_after, line_ending

_OUR_FORMATS = {"week": "GGGG-[W]WW", "month": "YYYY-MM", "year": "YYYY"}
_PLUGIN_FORMATS = _OUR_FORMATS | {"week": "gggg-[W]ww"}
_WEEKDAY = re.compile(rf"(?i){{{{\s*({'|'.join(WEEKDAYS)})\s*:(.*?)}}}}")


@dataclass(frozen=True)
class ReviewPages:
    vault: Vault
    notes: DailyNotes
    db: Database
    clock: Clock

    def save(self, review: Review, picture: bytes | None) -> str | None:
        """The note's path, or None if it holds a story which this review lacks. Blocking."""
        layout, first = self._layout(review.period), review.period.whole.first
        path = layout.path(first)
        picture_path = self._own_layout(review.period).path(first).removesuffix(".md") + ".png"
        embed = f"\n\n![[{picture_path}]]" if picture else ""
        with self.vault.lock():
            old = self.vault.read(path)
            content = self._blank_page(layout, review.period).encode() if old is None else old
            require_utf8(content, path)
            text, block = as_text(content), f"{BEGIN}\n\n{review.for_vault()}{embed}\n\n{END}"
            ending = line_ending(content)
            block = block.encode(errors="replace").decode().replace("\n", ending)
            if not (earlier := BLOCK.search(text)):
                text += lead_after(content) + block + ending
            elif STORY_TITLE in earlier[0] and not review.story:
                return None
            else:
                text = text[: earlier.start()] + block + text[earlier.end() :]
            if picture:
                self._write(picture_path, self.vault.read(picture_path), picture)
            self._write(path, old, as_bytes(text))
        return path

    def _write(self, path: str, old: bytes | None, new: bytes) -> None:
        if new != old:
            self.vault.swap(path, old, new)
        remember_for_commit(self.db, path)

    def _layout(self, period: ReviewPeriod) -> DailyNoteLayout:
        unit = period.unit
        if unit and (layout := periodic_layout(self.vault, unit, _PLUGIN_FORMATS[unit])):
            daily = self.notes.layout()
            layout = replace(layout, names=daily.names)
            if not daily.day_of(layout.path(period.whole.first)):
                return layout
        return self._own_layout(period)

    def _own_layout(self, period: ReviewPeriod) -> DailyNoteLayout:
        name = _OUR_FORMATS[period.unit] if period.unit else f"[{period.argument}]"
        return DailyNoteLayout(f"{self.vault.settings.memory_folder}/reviews", f"{name}[ review]")

    def _blank_page(self, layout: DailyNoteLayout, period: ReviewPeriod) -> str:
        template, problem = read_template(self.vault, layout, f"{period.unit}ly")
        if problem:
            raise DaywardError(problem)
        start = datetime.combine(period.whole.first, time.min, self.clock.zone())

        def weekday(variable: re.Match[str]) -> str:
            day = start + timedelta(WEEKDAYS.index(variable[1].lower()))
            return format_moment(day, variable[2].strip(), layout.names)

        return layout.fill(_WEEKDAY.sub(weekday, template) if period.unit == "week" else template, start)
