"""Workflow files, and the record of their runs. scheduled_tasks/workflows.py takes the steps."""
