"""A Chat Completions server that hands each request over as a file, for a model that has no API here.

`python -m benchmarks.relay FOLDER COMMAND...` runs the command against it. Each request appears as
`FOLDER/N.request.json`. Its answer is `N.answer.json`: `{"text": "...", "calls": [["tool", {arguments}]]}`.
The file `done` marks the end.
"""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from tests.support.fake_model import FakeModel, Reply

TIMEOUT_SECONDS = 1800
SHOWN = ("tools", "messages", "response_format")


def relaying(folder):
    numbers = itertools.count(1)

    def respond(request):
        number, deadline = next(numbers), time.monotonic() + TIMEOUT_SECONDS
        shown = {name: request.body[name] for name in SHOWN if name in request.body}
        (folder / "next").write_text(json.dumps(shown, ensure_ascii=False))
        (folder / "next").rename(folder / f"{number}.request.json")
        while time.monotonic() < deadline:
            try:
                answer = json.loads((folder / f"{number}.answer.json").read_text())
            except (FileNotFoundError, ValueError):
                time.sleep(0.1)
            else:
                return Reply(answer.get("text", ""), answer.get("calls", []))
        return Reply("Nobody answered.", status=400)

    return respond


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with FakeModel() as model:
        model.respond = relaying(folder)
        settings = {"LLM_MODEL": "relay", "LLM_BASE_URL": model.url, "LLM_CONTEXT_TOKENS": "200000"}
        settings |= {"LLM_TIMEOUT_SECONDS": str(TIMEOUT_SECONDS), "LLM_TOOL_CALLS": "native"}
        subprocess.run(sys.argv[2:], env=os.environ | settings, check=False)
    (folder / "done").touch()
