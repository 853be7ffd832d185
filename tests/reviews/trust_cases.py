"""Its part in tests/assistant/test_trust_matrix.py."""

SOURCES = []  # It leaves foreign entries out.


def arguments(planted):
    return {"review_period": {"period": "this month"}}


def plant(app, planted):
    """Nothing, as the daily note already holds a forward."""
