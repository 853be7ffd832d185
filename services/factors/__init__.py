"""What the owner does, day by day, gathered from what they already write, say and wear."""
