"""Charts for a phone. `kinds` says what to draw, `plots` draws it, and `drawing` does so in a child."""
