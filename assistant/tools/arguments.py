"""Kinds of argument that several tools share. Their schemas are bare, as they stand in every prompt."""

from datetime import time
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from services.core import DaywardError

PLAIN_INTEGER = WithJsonSchema({"type": "integer"})

# JSON Schema's own "time" format demands an offset from UTC, which a model would make up.
LocalTime = Annotated[
    time,
    BeforeValidator(lambda said: said.zfill(5) if isinstance(said, str) else said),
    WithJsonSchema({"type": "string"}),
]


def given[T](value: T | None, name: str) -> T:
    """For an argument that only some of a tool's actions need, which its schema cannot demand."""
    if value is None:
        raise DaywardError(f"This action needs `{name}`.")
    return value
