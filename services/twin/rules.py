"""The owner's rules for work chat, from twin.yaml in the data folder. Every default is the closed one."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
)

from config import listed
from services.core import DaywardError
from services.core.outages import Outages
from services.core.yaml_file import read_yaml

KNOWLEDGE = ("jira", "confluence", "gitlab", "code")


def _like(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text} should look like {example}")
        return text

    return AfterValidator(check)


# Names will not do, as other people can change them.
UserId = Annotated[str, _like(r"@[^\s,:]+:[^\s,]+", '"@name:example.org"')]
RoomId = Annotated[str, _like(r"![^\s,]+", '"!abc:example.org"; /work_rooms lists the ids')]
Audience = Annotated[
    str,
    _like(
        rf"(?i:{'|'.join(KNOWLEDGE)}):[^\s,*][^,*]*",
        '"jira:PROJECT", "confluence:SPACE", "gitlab:group/name" or "code:REPO"',
    ),
]
Threshold = Annotated[float, Field(ge=0, le=1)]
Shift = Annotated[float, Field(ge=-1, le=1)]
type OneOrMore[T] = Annotated[tuple[T, ...], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)]


def _also_named(name: str, in_openkhang: str, default: float) -> Any:
    return Field(default=default, validation_alias=AliasChoices(name, in_openkhang))


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Modifiers(_Section):
    much_evidence: Shift = _also_named("much_evidence", "many_memories", 0.1)
    social_dm: Shift = 0.25
    unknown_sender: Shift = -0.15
    deadline: Shift = _also_named("deadline", "deadline_risk", -0.2)
    cautious_sender: Shift = -0.3
    # No bonus by default, as anyone can write "urgent".
    high_priority: Shift = _also_named("high_priority", "high_priority_boost", 0)
    low_priority: Shift = _also_named("low_priority", "low_priority_penalty", -0.1)
    # openkhang's files have these two. They are not used, as hard rules skip such messages.
    no_history: Shift = 0
    group_social_skip: Shift = 0


class RoomRules(_Section):
    auto_send: bool = False
    threshold: Threshold | None = None
    share: OneOrMore[Audience] = ()
    lend_voice: bool = False
    ignore: bool = False


class Rules(_Section):
    persona: str = Field(default="", max_length=4000)
    also_me: OneOrMore[UserId] = ()
    bots: OneOrMore[UserId] = ()
    cautious_senders: OneOrMore[UserId] = ()
    deadline_words: OneOrMore[Annotated[str, Field(min_length=1)]] = ()
    threshold: Threshold = _also_named("threshold", "default_threshold", 0.75)
    modifiers: Modifiers = Modifiers()
    auto_per_minute: int = Field(default=5, ge=0)
    auto_per_hour: int = Field(default=20, ge=0)
    settle_seconds: float = Field(default=5, ge=0, le=300)
    rooms: dict[RoomId, RoomRules] = {}
    graduated_spaces: dict[RoomId, Threshold] = {}
    """openkhang's thresholds by room."""

    @field_validator("deadline_words", mode="before")
    @classmethod
    def _between_commas(cls, words: object) -> object:
        return listed(words) if isinstance(words, str) else words

    def room(self, room_id: str) -> RoomRules:
        return self.rooms.get(room_id) or RoomRules()

    def threshold_in(self, room_id: str) -> float:
        own = self.room(room_id).threshold
        return self.graduated_spaces.get(room_id, self.threshold) if own is None else own


class RulesFile:
    def __init__(self, home: Path, outages: Outages) -> None:
        self._path, self._outages = home / "twin.yaml", outages
        self._known: tuple[object, Rules] | None = None

    def read(self) -> Rules:
        """As the file stands now. A wrong one raises DaywardError: no earlier version stands in for it."""
        if not self._path.exists():
            if self._path.is_symlink() or self._path.with_suffix(".yml").exists():
                raise DaywardError(f"The rules for work chat must be in {self._path}, which does not exist.")
            return Rules()
        status = self._path.stat()
        stamp = (status.st_ctime_ns, status.st_size, status.st_ino)
        if not self._known or self._known[0] != stamp:
            self._known = stamp, read_yaml(self._path, Rules)
        return self._known[1]

    def usable(self) -> Rules | None:
        """For work that pauses while the file is wrong. The owner is told."""
        try:
            rules = self.read()
        except DaywardError as error:
            self._outages.report("twin.yaml", f"Work chat is paused. {error}", timedelta(0))
            return None
        self._outages.clear("twin.yaml")
        return rules
