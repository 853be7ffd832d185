"""A trained model on a real llama-server."""

import os
import shutil

import pytest

from tests.support.in_process import Owner

pytestmark = pytest.mark.skipif(
    not (os.environ.get("DAYWARD_TEST_GGUF") and shutil.which("llama-server")),
    reason="needs llama-server on PATH and a trained model's file in DAYWARD_TEST_GGUF",
)


async def test_it_saves_a_note_and_sets_a_reminder(tmp_path, driven_time):
    owner = Owner(tmp_path, driven_time, LLM_GGUF=os.environ["DAYWARD_TEST_GGUF"], LLM_TIMEOUT_SECONDS="400")
    try:
        receipt, *rest = await owner.say("Went skating with my niece, and my ankles are sore")
        await owner.say("Remind me in 45 minutes to hang up the washing")
    finally:
        owner.app.llama_server.stop()
    assert "Saved to" in receipt.text and not any(
        "⚠️" in message.text or "/retry" in message.text for message in rest
    )
    assert owner.note().startswith("09:30\nWent skating with my niece, and my ankles are sore")
    [reminder] = owner.app.reminders.timed()
    assert "washing" in reminder.text and f"{owner.app.clock.local(reminder.due):%H:%M}" == "10:15"
