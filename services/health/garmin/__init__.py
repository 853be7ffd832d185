"""Garmin's data, by any route: its APIs, garmin-grafana, or an export of either."""
