"""Its part in tests/assistant/test_trust_matrix.py."""

SOURCES = ["view_garden"]


def arguments(planted):
    return {"tend_garden": {"memory": planted, "topic": "travel", "plants": [1]}}


def plant(app, planted):
    """Nothing, as the model does it with tend_garden."""
