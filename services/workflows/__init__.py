"""Workflow files, and the record of their runs. scheduled_tasks/workflows/engine.py takes the steps."""
