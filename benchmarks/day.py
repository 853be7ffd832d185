"""The model calls and tokens of a day of 30 messages, jobs included."""

import asyncio
import tempfile
from pathlib import Path

from tests.support.fake_model import FakeModel
from tests.support.mixed_day import live_a_day

if __name__ == "__main__":
    for title, in_one_sitting in (("Over the day", False), ("In one sitting", True)):
        with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
            bill = asyncio.run(live_a_day(Path(folder), model, in_one_sitting))
        print(
            f"{title}: {bill.tokens:,} tokens, {bill.repeated:.0%} of them a repeated start;"
            f" {bill.calls} model calls, {bill.chat_calls} for chat; the first prompt {bill.first_prompt:,}"
        )
