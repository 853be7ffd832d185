"""Reminders: from the words for a time to the message that arrives at it."""
