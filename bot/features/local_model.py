"""Keeps llama-server running."""

from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.local_model import local_model_daemon


def setup(core: Core) -> Feature:
    return Feature(jobs=[local_model_daemon(core.llama_server, core.outages)])
