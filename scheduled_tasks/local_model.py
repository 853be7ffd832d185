import asyncio
from dataclasses import dataclass
from datetime import timedelta

from services.core import Unavailable
from services.core.backoff import backoff
from services.core.outages import Outages
from services.core.scheduler import Daemon, Job
from services.local_model.server import LlamaServer

SECONDS_BETWEEN_LOOKS, MAX_WAIT_CHARACTERS = 5, 3600


@dataclass
class LocalModelJobs:
    llama_server: LlamaServer
    outages: Outages

    async def keep_loaded(self) -> None:
        failures = 0
        try:
            while True:
                try:
                    await self.llama_server.ready()
                except Unavailable as error:
                    self.outages.report("llama-server", str(error), tell_after=timedelta(minutes=10))
                    failures += 1
                else:
                    self.outages.clear("llama-server")
                    failures = 0
                await asyncio.sleep(backoff(failures, SECONDS_BETWEEN_LOOKS, MAX_WAIT_CHARACTERS))
        finally:
            self.llama_server.stop()

    def jobs(self) -> list[Job | Daemon]:
        return [Daemon("local_model", self.keep_loaded, when=lambda settings: settings.llm_gguf)]
