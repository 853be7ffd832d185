"""Messages that the owner once sent, from openkhang's style_examples.jsonl in the data folder."""

from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, ValidationError

from services.core import DaywardError
from services.core.credentials import mask
from services.core.yaml_file import read_text

FILE_NAME = "style_examples.jsonl"
MAX_BYTES = 20_000_000


class StyleExample(BaseModel):
    body: str
    room_id: str


def read_style_examples(home: Path, rooms: Collection[str], limit: int) -> list[str]:
    """The first that were written in these rooms, as each room's newest come first. Blocking."""
    if not (path := home / FILE_NAME).exists():
        return []
    examples = []
    for number, line in enumerate(read_text(path, FILE_NAME, MAX_BYTES).split("\n"), 1):
        try:
            examples += [StyleExample.model_validate_json(line)] if line.strip() else []
        except ValidationError:
            raise DaywardError(f"{FILE_NAME}, line {number}: write JSON with `body` and `room_id`.") from None
    return [mask(text) for text in [each.body for each in examples if each.room_id in rooms][:limit]]
