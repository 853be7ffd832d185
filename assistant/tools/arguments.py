"""Kinds of argument that several tools share. Their schemas are bare, as they stand in every prompt."""

from datetime import time
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

PLAIN_INTEGER = WithJsonSchema({"type": "integer"})

# JSON Schema's own "time" format demands an offset from UTC, which a model would make up.
LocalTime = Annotated[
    time,
    BeforeValidator(lambda given: given.zfill(5) if isinstance(given, str) else given),
    WithJsonSchema({"type": "string"}),
]
