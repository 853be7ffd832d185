"""Tokens counted by day and purpose, and the daily limit on them."""

import re
from dataclasses import astuple, dataclass
from datetime import date

from services.core.clock import Clock
from services.core.database import Database
from services.core.errors import DaywardError

ADD_UP = """ON CONFLICT DO UPDATE SET calls = calls + excluded.calls,
    input_tokens = input_tokens + excluded.input_tokens,
    cached_tokens = cached_tokens + excluded.cached_tokens,
    output_tokens = output_tokens + excluded.output_tokens"""

# Tokenizers spend a token on each digit and mark, and tables of figures are mostly those.
_COSTLY = re.compile(r"[\d!-/:-@\[-`{-~\n]")


def estimate_tokens(text: str) -> int:
    """Counting bytes keeps this fair for scripts that need more tokens per letter."""
    return len(text.encode(errors="replace")) // 4 + 1


def estimate_tokens_high(text: str) -> int:
    """For what has to fit: it errs on the high side."""
    plain, costly = _COSTLY.subn("", text)
    return costly + estimate_tokens(plain)


@dataclass(frozen=True)
class TokenUsage:
    purpose: str
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Usage:
    def __init__(self, db: Database, clock: Clock, daily_limit: int) -> None:
        self._db, self._clock, self.daily_limit = db, clock, daily_limit

    def record(self, model: str, spent: TokenUsage) -> None:
        query = """INSERT INTO usage (day, model, purpose, calls, input_tokens, cached_tokens, output_tokens)
                   VALUES (?, ?, ?, ?, ?, ?, ?)"""
        self._db.execute(f"{query} {ADD_UP}", self._clock.today().isoformat(), model, *astuple(spent))

    def since(self, first_day: date) -> list[TokenUsage]:
        rows = self._db.all(
            """SELECT purpose, sum(calls), sum(input_tokens), sum(cached_tokens), sum(output_tokens)
               FROM usage WHERE day >= ? GROUP BY purpose ORDER BY sum(input_tokens + output_tokens) DESC""",
            first_day.isoformat(),
        )
        return [TokenUsage(*row) for row in rows]

    def tokens_today(self) -> int:
        query = "SELECT total(input_tokens + output_tokens) FROM usage WHERE day = ?"
        return int(self._db.value(query, self._clock.today().isoformat()))

    def require_allowance(self) -> None:
        if self.daily_limit and self.tokens_today() >= self.daily_limit:
            raise DaywardError(
                f"Today's limit of {self.daily_limit:,} tokens is used up (DAILY_TOKEN_LIMIT)."
            )
