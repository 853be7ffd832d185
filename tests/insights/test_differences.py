from datetime import date, datetime, timedelta

import numpy as np
import pytest

from services.core import Period
from services.insights.differences import compare_periods, mean_response
from services.insights.intraday import responses
from services.insights.unusual import unusual_night
from tests.support.simulated_lives import FIRST_DAY, simulated_life


def period(first, days):
    return Period.ending(date.fromordinal(FIRST_DAY + first + days - 1), days)


def test_periods_that_differ_only_by_wandering_are_seldom_told_apart(chance):
    p = [
        comparison.difference.p
        for _ in range(60)
        for comparison in compare_periods(simulated_life(chance).metrics, period(20, 14), period(120, 14))
    ]
    assert 0.01 < np.mean(np.array(p) < 0.05) < 0.09


def test_a_weekend_is_not_told_from_weekdays_for_being_a_weekend(chance):
    metrics = simulated_life(chance, metric_count=1).metrics.fillna(55)
    metrics["hrv"] += 40 * np.isin(np.arange(180) % 7, (4, 5, 6))
    [comparison] = compare_periods(metrics, period(74, 3), period(77, 3))
    assert np.mean(comparison.values[0]) - np.mean(comparison.values[1]) > 25
    assert comparison.difference.low < 0 < comparison.difference.high


def test_short_periods_get_their_means_and_no_test(chance):
    metrics = simulated_life(chance, metric_count=1).metrics.fillna(55)
    [comparison] = compare_periods(metrics, period(5, 2), period(50, 9))
    assert comparison.difference is None and list(map(len, comparison.values)) == [2, 9]


class Stress:
    """Five-minute samples with a daily rhythm, and a level of its own each day."""

    def __init__(self, chance, clock, spans, effect):
        self.levels, self.clock, self.spans, self.effect = chance.normal(30, 8, 400), clock, spans, effect

    def __call__(self, start, end):
        moments = [start + timedelta(minutes=5 * step) for step in range((end - start).seconds // 300)]
        during = any(first <= start < last for first, last in self.spans)
        local = self.clock.local(start)
        return [
            (at, self.levels[local.toordinal() % 400] + 10 * local.hour + self.effect * during)
            for at in moments
        ]


def meetings(clock, days):
    starts = [
        clock.from_wall(datetime.fromisoformat("2026-03-02T10:00") + timedelta(days=day)) for day in days
    ]
    return [(start, start + timedelta(hours=1)) for start in starts]


def test_an_event_counts_once_an_occurrence_against_the_same_hours_across_a_clock_change(chance, clock):
    spans, covered = meetings(clock, range(0, 84, 7)), []
    for _ in range(100):
        found = responses(spans * 2, Stress(chance, clock, spans, 12), clock)
        assert len(found) == 12
        response = mean_response(found)
        covered.append(response.low < 12 < response.high)
    assert 0.9 <= np.mean(covered) < 1


def test_the_hours_after_an_event_are_measured_apart(chance, clock):
    spans = meetings(clock, range(0, 280, 7))
    after = mean_response(responses(spans, Stress(chance, clock, spans, 30), clock, after=True))
    assert after.effect == pytest.approx(0, abs=4)


def test_few_occurrences_give_no_verdict(chance, clock):
    spans = meetings(clock, [0, 7, 14])
    assert mean_response(responses(spans, Stress(chance, clock, spans, 30), clock)) is None


def test_ordinary_nights_are_seldom_called_unusual(chance):
    metrics = simulated_life(chance, 365, metric_count=7).metrics
    assert sum(bool(unusual_night(metrics, date.fromordinal(day))) for day in metrics.index[60::2]) <= 8


def test_a_night_far_out_is_unusual_once_there_is_a_history(chance):
    metrics = simulated_life(chance, 100, metric_count=1).metrics
    metrics.iloc[-1] = 12
    woke = date.fromordinal(metrics.index[-1])
    [night] = unusual_night(metrics, woke)
    assert night.value == 12 < night.low < night.expected < night.high
    assert not unusual_night(metrics[-20:], woke)
