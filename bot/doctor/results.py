"""What the checks found, as it passes from the bot to `dayward doctor`."""

from typing import Literal

from pydantic import BaseModel

from bot.doctor.diagnosis import FailureKind


class CheckResult(BaseModel):
    name: str
    title: str
    mark: Literal["ok", "WARN", "FAIL"]
    finding: str
    """For the owner alone, like the title."""
    kind: FailureKind | None = None
    raised_at: str = ""
    http_status: int | None = None
    seconds: float = 0
    at: float = 0


class Examination(BaseModel):
    live: bool
    place: Literal["terminal", "bot", "bot under launchd"] | None = None
    """None until it is taken up."""
    changed: list[str] = []
    """The names of the settings that were changed after the bot started."""
    results: list[CheckResult] = []
    """In the order in which they came."""
    waiting: dict[str, str] = {}
    """By title, the names of the checks that have no result yet."""
    done: bool = False
    beats: int = 0
    """Counts up while the bot is alive."""
