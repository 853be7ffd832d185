import asyncio
from datetime import timedelta

from services.core import Unavailable
from services.core.backoff import backoff
from services.core.outages import Outages
from services.core.scheduler import Daemon
from services.local_model.server import LlamaServer

SECONDS_BETWEEN_LOOKS, MAX_WAIT_SECONDS = 5, 3600


def local_model_daemon(llama_server: LlamaServer, outages: Outages) -> Daemon:
    async def keep_loaded() -> None:
        failures = 0
        try:
            while True:
                try:
                    await llama_server.ready()
                except Unavailable as error:
                    outages.report("llama-server", str(error), tell_after=timedelta(minutes=10))
                    failures += 1
                else:
                    outages.clear("llama-server")
                    failures = 0
                await asyncio.sleep(backoff(failures, SECONDS_BETWEEN_LOOKS, MAX_WAIT_SECONDS))
        finally:
            llama_server.stop()

    return Daemon("local_model", keep_loaded, when=lambda settings: settings.llm_gguf)
