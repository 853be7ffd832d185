"""A day's steps from several devices, each of which counted only while it was carried."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import batched

MAX_RECORD_SECONDS = 3 * 3600
"""A longer record is an app's total, which does not say when the steps were taken."""


def merged_steps(sources: Mapping[str, Sequence[float]]) -> int:
    """Each source has a start, an end and a count for each record, in a row.

    Every moment counts once: from a watch if one has it, else from the source with the most steps.
    """
    records = {name: set(batched(numbers, 3, strict=True)) for name, numbers in sources.items()}
    sums = {name: sum(count for *_, count in found) for name, found in records.items()}
    if len(sums) == 1:
        return round(sum(sums.values()))
    counted: list[tuple[float, ...]] = []
    totals: list[tuple[float, ...]] = []
    covered: list[tuple[float, float]] = []
    for name in sorted(sums, key=lambda name: ("watch" not in name.casefold(), -sums[name])):
        totals += [it for it in records[name] if it[1] - it[0] > MAX_RECORD_SECONDS]
        brief = [it for it in records[name] if it[1] - it[0] <= MAX_RECORD_SECONDS and it[2]]
        counted += [(start, end, count * _free_share(start, end, covered)) for start, end, count in brief]
        covered = _joined([*covered, *((start, end) for start, end, _ in brief)])
    for start, end, count in sorted(totals):
        known = sum(it[2] * max(min(end, it[1]) - max(start, it[0]), 0) / (it[1] - it[0]) for it in counted)
        counted.append((start, end, max(count - known, 0)))
    return round(sum(count for *_, count in counted))


def _free_share(start: float, end: float, covered: list[tuple[float, float]]) -> float:
    taken, place = 0.0, bisect(covered, start, key=lambda span: span[1])
    while place < len(covered) and covered[place][0] < end:
        taken += min(end, covered[place][1]) - max(start, covered[place][0])
        place += 1
    return 1 - taken / (end - start)


def _joined(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
