"""Workflow files, and the record of their runs. assistant/workflow_engine.py takes the steps."""
