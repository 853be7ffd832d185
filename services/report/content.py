"""What a report holds, as plain data that is ready to print."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Sketch:
    """A small chart across the period. Both coordinates run from 0 to 1."""

    points: list[tuple[float, float]]
    bars: bool = False
    ends: tuple[str, str] = ("", "")
    """The labels of the bottom and the top."""
    band: tuple[float, float] | None = None


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: dict[str, float]
    """Each one's heading and relative width."""
    rows: list[list[str | Sketch]]
    """The most important first."""
    note: str = ""
    claim: float = 1
    """How many rows it keeps for each row of another table, when not all fit."""


@dataclass(frozen=True)
class ReportContent:
    subtitle: str
    ends: tuple[str, str]
    """The first and the last day, which head the charts."""
    tables: list[ReportTable]
    not_chosen: list[str]
    paper: str


class Printed(NamedTuple):
    pdf: bytes
    pages: int
    left_out: str
    unprintable: str
    """The characters that no font has."""
