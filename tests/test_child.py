import asyncio
import os
import signal
from datetime import date

import pytest

from services.core import Unavailable
from services.core.child import Worker, in_child


async def test_a_request_larger_than_the_pipe_leaves_the_loop_free():
    worker, days = Worker(), {date.fromordinal(700_000 + day): {"hrv": day} for day in range(20_000)}
    child = await worker.call(os.getpid)
    os.kill(child, signal.SIGSTOP)
    call = asyncio.create_task(worker.call(dict, days))
    await asyncio.sleep(0.05)
    os.kill(child, signal.SIGCONT)
    assert await call == days
    worker.stop()


async def test_a_child_that_dies_is_an_outage_and_one_that_fails_is_a_bug():
    with pytest.raises(Unavailable, match="stopped"):
        await in_child(os._exit, 1)
    with pytest.raises(RuntimeError, match="ValueError"):
        await in_child(int, "x")
