"""Randomised self-experiments."""
