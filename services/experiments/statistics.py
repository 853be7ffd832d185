"""The arithmetic of an experiment. Pure; it loads scipy, so the bot calls it in a child process.

The unit is a pair of neighbouring blocks, one with the change and one without, in an order set by a coin.
Weekdays, drift and autocorrelation then fall on either side by chance alone, so they widen the interval
but cannot bias the estimate.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

from services.experiments.design import MAX_DAYS, MIN_PAIRS, block_difference

POWER = 0.8


def size(history: Sequence[float | None], block_days: int, worth_finding: float) -> tuple[int, float] | None:
    """The pairs needed, and the difference that they would find four times in five.

    `history` has an entry a day. None if it holds too few pairs of blocks to tell how they differ.
    """
    from scipy.special import stdtrit

    starts = range(len(history) - 2 * block_days + 1)
    windows = [history[start : start + 2 * block_days] for start in starts]
    # The time before the first figure and after the last is no gap in wearing the watch.
    worn = [start for start in starts if windows[start][0] is not None]
    if not worn:
        return None
    differences = [block_difference(window) for window in windows[worn[0] : worn[-1] + 1]]
    known = [difference for difference in differences if difference is not None]
    if len(known) < 10 or not any(known):
        return None
    spread, usable = sqrt(fmean(difference**2 for difference in known)), len(known) / len(differences)
    for pairs in range(MIN_PAIRS, MAX_DAYS // (2 * block_days) + 1):
        counted = max(pairs * usable, 2)
        detectable = float(stdtrit(counted - 1, [0.975, POWER]).sum()) * spread / sqrt(counted)
        if detectable <= worth_finding:
            break
    return pairs, detectable


def estimate(differences: Sequence[float], least_step: float = 0) -> tuple[float, float, float]:
    """The effect and the ends of its 95% interval, from each pair's difference.

    Coarse answers may agree in every pair, which is no proof: one pair is taken to differ by `least_step`.
    """
    from scipy.special import stdtrit

    effect = fmean(differences)
    spread = max(stdev(differences), least_step / sqrt(len(differences)))
    reach = float(stdtrit(len(differences) - 1, 0.975)) * spread / sqrt(len(differences))
    return effect, effect - reach, effect + reach
