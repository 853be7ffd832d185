from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A child process needs no settings, and starts sooner without pydantic.
    from config import Settings


@dataclass(frozen=True, kw_only=True)
class Declared:
    """Something that a feature adds, such as a tool, a command or a job."""

    when: Callable[["Settings"], object] = lambda settings: True
    """What is not configured does not appear."""
