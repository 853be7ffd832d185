"""Whose words a text is. The channel decides, never a model."""

from enum import StrEnum

STUB = "(hidden: may be someone else's words)"
"""What a model reads in place of a foreign title, until it asks for that."""


class Trust(StrEnum):
    OWNER = "owner"
    FOREIGN = "foreign"

    @classmethod
    def of(cls, *labels: str) -> "Trust":
        """The label of a text made from texts with these labels."""
        return cls.FOREIGN if cls.FOREIGN in labels else cls.OWNER
