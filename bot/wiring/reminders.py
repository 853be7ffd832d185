"""Reminders and tasks."""

from bot.wiring.core import Core


class RemindersWiring(Core):
    pass
