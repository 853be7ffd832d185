"""A stand-in `osascript`: a real executable that records its calls and gives scripted answers.

fake = FakeOsascript(tmp_path, monkeypatch)  # before the App is built, as it goes on PATH
fake.answer("EKEventStore", [{"title": "Yoga"}])  # for scripts that hold this text
fake.fail("Messages", -1743)
"""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

PROGRAM = """
import getopt, json, os, sys, time
folder = os.path.dirname(os.path.abspath(__file__))
options, arguments = getopt.getopt(sys.argv[1:], "l:e:")
script, language = dict(options)["-e"], dict(options).get("-l", "AppleScript")
with open(f"{folder}/calls", "a") as calls:
    calls.write(json.dumps([script, arguments, language, os.getpid(), os.getppid()]) + "\\n")
with open(f"{folder}/answers") as answers:
    fitting = [answer for answer in json.load(answers) if answer[0] in "\\n".join([script, *arguments])]
_, output, error, delay = fitting[-1] if fitting else ("", "", "", 0)
time.sleep(delay)
sys.stdout.buffer.write(f"{output}\\n".encode())
sys.exit(error or 0)
"""


class Call(NamedTuple):
    script: str
    arguments: list
    language: str
    pid: int
    parent_pid: int


class FakeOsascript:
    def __init__(self, folder, monkeypatch=None):
        self.folder = Path(folder) / "fake-mac"
        self.folder.mkdir()
        self.path = self.folder / "osascript"
        self.path.write_text(f"#!{sys.executable} -IS{PROGRAM}")
        self.path.chmod(0o755)
        (self.folder / "calls").touch()
        self._answers = []
        self.answer("", "")
        if monkeypatch:
            monkeypatch.setenv("PATH", f"{self.folder}{os.pathsep}{os.environ['PATH']}")

    def answer(self, marker, output, *, error="", delay=0):
        """For calls with the marker in their script or arguments. The latest fitting answer wins."""
        self._answers.append(
            [marker, output if isinstance(output, str) else json.dumps(output), error, delay]
        )
        (self.folder / "answers").write_text(json.dumps(self._answers))

    def fail(self, marker, number, text="An error occurred."):
        self.answer(marker, "", error=f"0:42: execution error: {text} ({number})")

    @property
    def calls(self):
        return [Call(*json.loads(line)) for line in (self.folder / "calls").read_text().splitlines()]

    def calls_with(self, marker):
        return [call for call in self.calls if marker in call.script]
