"""Where a guided turn stands, as read from the prompt that the Runner has built."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from assistant.transcript import ERROR
from assistant.turn import Turn
from assistant.turn_model import ModelRequest
from services.core.history import Item

_STAMP = re.compile(r"^\[\w+ (\d{4}-\d\d-\d\d) \d\d:\d\d.*\]\n?", re.MULTILINE)
MEMORY = re.compile(r"\n?^\[(Known about the owner|Perhaps relevant[^:]*): (.*)\]$", re.MULTILINE)
FORWARD = re.compile(r'<foreign source="(?!quote|file )[^"]*">\n(.*?)\n</foreign>', re.DOTALL)


class CallWithResult(NamedTuple):
    name: str
    arguments: str
    result: str

    @property
    def failed(self) -> bool:
        return self.result.startswith(ERROR)


@dataclass(frozen=True)
class Situation:
    today: date
    earlier: list[Item]
    asked: Item
    message: str
    """Without the system's lines."""
    facts: list[str]
    calls: list[CallWithResult]
    """The calls made in this turn."""
    planned: list[tuple[str, str]] = field(default_factory=list)
    """The names and arguments of calls that are about to be made for this message."""

    @classmethod
    def of(cls, request: ModelRequest, turn: Turn) -> "Situation":
        last = max(position for position, item in enumerate(request.items) if item.get("role") == "user")
        text, later = text_of(request.items[last]), request.items[last + 1 :]
        results = {item["call_id"]: item["output"] for item in later if "output" in item}
        calls = [
            CallWithResult(i["name"], i["arguments"], results[i["call_id"]])
            for i in later
            if "arguments" in i
        ]
        known = MEMORY.findall(f"{request.instructions}\n{text}")
        stamp = _STAMP.search(text)
        return cls(
            date.fromisoformat(stamp[1]) if stamp else turn.at.date(),
            request.items[:last],
            request.items[last],
            without_system_lines(text),
            [
                fact
                for title, facts in known
                if "owner" in title or "facts" in title
                for fact in facts.split(" | ")
            ],
            calls,
        )

    def parts(self) -> list["Situation"]:
        """One for each of the owner's own messages. A forward stays with the message before it."""
        texts: list[str] = []
        for text in filter(None, map(without_system_lines, _STAMP.split(text_of(self.asked))[::2])):
            if texts and (FORWARD.fullmatch(text) or not FORWARD.sub("", texts[-1]).strip()):
                texts[-1] += f"\n{text}"
            else:
                texts.append(text)
        return [replace(self, message=text) for text in texts] or [self]

    def to_keep(self, owner_messages: tuple[str, ...]) -> list[str]:
        """The texts to save as notes. Beside a forward, a few words such as "save this" are not one."""
        forwards, rest = FORWARD.findall(self.message), FORWARD.sub("", self.message).strip()
        own = [text for text in owner_messages if text.strip() and rest.endswith(text.strip())]
        own = [max(own, key=len)] if own else list(owner_messages)
        return [text for text in own if not forwards or len(text.split()) > 3] + forwards


def text_of(item: Item) -> str:
    content = item.get("content", "")
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def without_system_lines(text: str) -> str:
    return MEMORY.sub("", _STAMP.sub("", text)).strip()
