from tests.reminders.year import simulate


async def test_in_a_year_with_journeys_and_downtime_none_is_missed_doubled_or_mistimed(tmp_path):
    counts = await simulate(tmp_path, seed=2027, singles=40)
    assert counts["occurrences"] > 1400 and counts["in_downtime"] > 30
    assert [counts[fault] for fault in ("missed", "doubled", "mistimed", "wrongly_marked")] == [0, 0, 0, 0]
