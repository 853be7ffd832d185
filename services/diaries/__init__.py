"""The exports of mood trackers, habit trackers and diary apps."""
