import asyncio
import socket

import pytest

from services.core import Unavailable
from services.core.http import http_client, reaching


async def ask(address):
    async with http_client(0.1, trust_env=False) as client:
        with reaching("Jira", "Check JIRA_URL.", "Look first."):
            await client.get(address)


async def test_a_request_that_never_left_is_told_from_one_that_may_have_arrived():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/secret"
        with pytest.raises(Unavailable, match=r"^Jira did not answer \(ReadTimeout\)\. Look first\.$"):
            await ask(address)
        assert b"User-Agent: Dayward" in await asyncio.to_thread(silent.accept()[0].recv, 1000)
    for wrong in (address, "http://[secret", "http://127.0.0.1:99999", "secret"):
        with pytest.raises(Unavailable, match=r"^Jira cannot be reached\. Check JIRA_URL\.$"):
            await ask(wrong)
