"""Memory and time of importing a large chat export. Run: python -m benchmarks.search_archive [MEGABYTES]

The export is made up, and is mostly text, which a real one is not.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import accumulate, count
from pathlib import Path
from string import ascii_lowercase

from benchmarks.search import at_most, query_time
from tests.support.bot_process import DAYWARD, Installation
from tests.support.chat_exports import chatgpt

draw = random.Random(1)
WORDS = ["".join(draw.choices(f"{ascii_lowercase}é", k=draw.randint(2, 10))) for _ in range(50_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(length):
    return " ".join(draw.choices(WORDS, cum_weights=ZIPF, k=length))


def write_export(path, megabytes):
    paragraphs = [words(70) for _ in range(5000)]
    with path.open("w") as file:
        for number in count():
            texts = ["\n\n".join(draw.sample(paragraphs, size)) for size in (1, 5) * 10]
            file.write(("," if number else "[") + json.dumps(chatgpt(str(number), words(4), *texts)))
            if file.tell() >= megabytes * 10**6:
                break
        file.write("]")


def cost(installation, path):
    """The import's greatest resident memory in MiB, and its CPU seconds."""
    process = subprocess.Popen(
        [DAYWARD, "import", path], env=installation.environment, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 500
    with tempfile.TemporaryDirectory() as scratch:
        installation, export = Installation(Path(scratch)), Path(scratch, "conversations.json")
        export.write_text(json.dumps([chatgpt("small", "Small", "Hello.", "Hello.")]))
        least, _ = cost(installation, export)
        write_export(export, megabytes)
        peak, seconds = cost(installation, export)
        print(f"{megabytes} MB in {seconds:.0f} s of CPU, {peak:.0f} MiB at most", flush=True)
        at_most("MiB more than for one conversation", peak - least, 200)
        print(f"A query: {query_time(installation, [words(4) for _ in range(80)]):.0f} ms")
