"""Reviews of a week, a month, a year or any range."""
