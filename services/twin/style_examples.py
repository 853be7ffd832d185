"""Messages that the owner once sent, from openkhang's style_examples.jsonl in the data folder."""

import re
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, ValidationError

from services.core import DaywardError
from services.core.credentials import mask
from services.core.yaml_file import read_text

FILE_NAME = "style_examples.jsonl"
MAX_BYTES = 20_000_000
# The file lists an edit as a second message, and an attachment by its name.
_NO_VOICE = re.compile(r"\* .*|https?://\S+|[^\n]+\.(?:png|jpe?g|gif|webp|mp4|mov|pdf|zip)|", re.I | re.S)


class StyleExample(BaseModel):
    body: str
    room_id: str


def read_style_examples(home: Path, rooms: Collection[str], limit: int) -> list[str]:
    """The first that were written in these rooms, as each room's newest come first. Blocking."""
    if not (path := home / FILE_NAME).exists():
        return []
    examples = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path, FILE_NAME, MAX_BYTES)), 1):
        try:
            examples += [StyleExample.model_validate_json(line)] if line.strip() else []
        except ValidationError:
            raise DaywardError(
                f"{FILE_NAME}, line {number}: a line holds one JSON object, with `body` and `room_id`."
            ) from None
    texts = dict.fromkeys(each.body.strip() for each in examples if each.room_id in rooms)
    return [mask(text) for text in [text for text in texts if not _NO_VOICE.fullmatch(text)][:limit]]
