"""Alerts, triggers and self-experiments."""

from functools import cached_property

from bot.wiring.health import HealthWiring


class AlertsWiring(HealthWiring):
    pass
