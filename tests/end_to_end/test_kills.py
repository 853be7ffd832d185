from tests.support.kills import survive_kills


def test_kills_at_random_points_lose_no_message_and_double_no_note(tmp_path):
    counts = survive_kills(tmp_path, kills=10, seed=3)
    assert counts.pop("messages") > 10
    assert counts == dict.fromkeys(counts, 0)
