"""Whose words a text is. The channel decides, never a model."""

from enum import StrEnum


class Trust(StrEnum):
    OWNER = "owner"
    FOREIGN = "foreign"

    @classmethod
    def of(cls, *labels: str) -> "Trust":
        """The label of a text made from texts with these labels."""
        return cls.FOREIGN if cls.FOREIGN in labels else cls.OWNER
