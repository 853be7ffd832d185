from collections.abc import Callable
from dataclasses import dataclass

from config import Settings


@dataclass(frozen=True, kw_only=True)
class Declared:
    """Something that a feature adds, such as a tool, a command or a job."""

    when: Callable[[Settings], object] = lambda settings: True
    """What is not configured does not appear."""
