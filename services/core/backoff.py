"""How long to wait before trying again."""

from datetime import timedelta


def backoff[Span: (float, timedelta)](failures: int, first: Span, maximum: Span) -> Span:
    """`first`, doubled for each of so many failures in a row, but at most `maximum`."""
    return min(first * (1 << min(failures, 20)), maximum)
