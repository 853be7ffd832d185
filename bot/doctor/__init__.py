"""Trying each configured part, for `dayward doctor` and the Connections page."""
