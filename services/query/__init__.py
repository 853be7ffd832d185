"""Putting the tables to a model, and a result to the owner."""
