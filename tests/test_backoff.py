from datetime import timedelta

from services.core.backoff import backoff


def test_the_pause_doubles_up_to_its_limit_and_never_overflows():
    assert [backoff(failures, 0.25, 30) for failures in (0, 1, 2, 7, 10**6)] == [0.25, 0.5, 1, 30, 30]
    assert backoff(10**6, timedelta(hours=3), timedelta(days=1)) == timedelta(days=1)
