"""Random and long repetitive texts for each parser of ours. Run: python -m benchmarks.fuzz [SECONDS]"""

import random
import sys
import time

from tests.limits.parsers import PARSERS, PIECES, attempt

LONG, SLOW_SECONDS = 20_000, 1


def failure(parser, pieces, repeats=1):
    started = time.process_time()
    try:
        attempt(parser, "".join(pieces) * repeats)
    except Exception as error:
        return type(error).__name__
    return "slow" if time.process_time() - started > SLOW_SECONDS else None


def shortest(parser, pieces, repeats, kind):
    for place in reversed(range(len(pieces))):
        if failure(parser, fewer := pieces[:place] + pieces[place + 1 :], repeats) == kind:
            pieces = fewer
    return "".join(pieces)


def fuzz(parser, seconds):
    chance, found, tried = random.Random(), {}, 0
    failure(parser, ["a"])
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        tried += 1
        is_long = tried % 40 == 0
        pieces = chance.choices(PIECES, k=chance.randint(1, 2 if is_long else 14))
        repeats = LONG // len("".join(pieces)) if is_long else 1
        if (kind := failure(parser, pieces, repeats)) and kind not in found:
            found[kind] = (shortest(parser, pieces, repeats, kind), repeats)
    print(f"{parser.__name__:<20}{tried:>8} texts  {found or 'no fault'}", flush=True)


if __name__ == "__main__":
    for each in PARSERS:
        fuzz(each, float(sys.argv[1]) if sys.argv[1:] else 10)
