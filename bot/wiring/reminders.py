"""Reminders and tasks."""

from functools import cached_property

from bot.wiring.core import Core
from services.reminders.delivery import ReminderDelivery
from services.reminders.store import Reminders


class RemindersWiring(Core):
    @cached_property
    def reminders(self) -> Reminders:
        return Reminders(self.db, self.clock)

    @cached_property
    def reminder_delivery(self) -> ReminderDelivery:
        return ReminderDelivery(self.reminders, self.db, self.clock, self.outbox)
