"""Whether replies reach Telegram whole, and what formatting them costs.

Run: DAYWARD_TEST_DATA=<folder> python -m benchmarks.formatting
"""

import asyncio
import os
import time
import timeit
from functools import partial
from pathlib import Path

from markdown_it import MarkdownIt

from bot.telegram.splitting import render
from tests.support import reply_delivery

LONG_REPLIES = 200


def count_commonmark():
    folder = os.environ.get("DAYWARD_TEST_DATA")
    if not folder:
        print("CommonMark examples: skipped, as DAYWARD_TEST_DATA is not set")
        return
    examples = reply_delivery.commonmark_examples(Path(folder))
    delivered = asyncio.run(reply_delivery.deliver(example["markdown"] for example in examples))
    whole = sum(not lost for lost in map(reply_delivery.lost_from_example, examples, delivered))
    print(f"CommonMark examples delivered with no text lost: {whole} of {len(examples)}")


def count_long_replies():
    sources, words = zip(*map(reply_delivery.long_reply, range(LONG_REPLIES)), strict=True)
    delivered = asyncio.run(reply_delivery.deliver(sources))
    whole = sum(not lost for lost in map(reply_delivery.lost_words, words, delivered))
    print(
        f"Generated long replies delivered with no word lost: {whole} of {LONG_REPLIES} "
        f"({sum(map(len, words)):,} words, {sum(map(len, delivered)):,} messages)"
    )


def milliseconds(function, source):
    number = max(1, 10_000 // len(source))
    runs = timeit.repeat(partial(function, source), timer=time.process_time, number=number, repeat=3)
    return 1000 * min(runs) / number


def compare_times():
    to_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    inputs = [
        ("plain reply", "Saved. Enjoy the run, and tell me how the knee feels."),
        ("formatted reply", "**Last night**\n\n- Sleep: 7h10\n- HRV: 52 ms (*usual 55*)\n- `RHR` 48"),
        *(("generated reply", reply_delivery.long_reply(0, size)[0]) for size in (10**4, 10**5, 10**6)),
    ]
    print(f"\n{'Input':<16}{'Characters':>12}{'CPU ms':>10}{'x markdown-it to HTML':>24}")
    for name, source in inputs:
        ours = milliseconds(render, source)
        print(f"{name:<16}{len(source):>12,}{ours:>10.2f}{ours / milliseconds(to_html, source):>24.2f}")


if __name__ == "__main__":
    count_commonmark()
    count_long_replies()
    compare_times()
