"""Keeps llama-server running."""

from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.local_model import LocalModelJobs


def setup(core: Core) -> Feature:
    return Feature(jobs=LocalModelJobs(core.llama_server, core.outages).jobs())
