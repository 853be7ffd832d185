"""Start-up, memory, prompt size and our own time per turn, on the real process with instant stand-ins."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import psutil
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support.bot_process import Installation
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram

STARTS, TURNS = 21, 150


def seconds_to_import(installation):
    """Timed to the end of the imports, without the interpreter's exit."""
    code = "import telegram.ext, agents, os; os._exit(0)"
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], env=installation.environment, check=True)
    return time.perf_counter() - started


def start_to_first_reply(folder):
    ours, baseline = [], []
    for run in range(STARTS + 1):
        with FakeTelegram() as telegram, FakeModel() as model:
            installation = Installation(folder / f"start{run}", telegram, model)
            baseline.append(seconds_to_import(installation))
            telegram.say("hi")
            started = time.perf_counter()
            with installation.start():
                ours.append(telegram.wait_for("Hello.").at - started)
    ours, baseline = median(ours[1:]), median(baseline[1:])
    print(f"Start to first reply: {ours:.2f} s; the imports alone: {baseline:.2f} s; {ours / baseline:.2f}x")


def start_of_commands(folder):
    installation = Installation(folder)
    subprocess.run(["git", "init", "-q", installation.vault], check=True)
    for arguments in (["--help"], ["note", "Tea."]):
        ratios = []
        for _ in range(STARTS):
            started = time.perf_counter()
            installation.run(*arguments)
            ratios.append((time.perf_counter() - started) / seconds_to_import(installation))
        print(f"dayward {arguments[0]}: {median(ratios):.2f} of the time of the imports")


def time_turns(name, telegram, say, last_reply):
    times = []
    for number in range(TURNS):
        telegram.wait_polling()
        time.sleep(0.03)
        after, started = len(telegram.sent), time.perf_counter()
        telegram.say(say.format(number))
        times.append(1000 * (telegram.wait_for(last_reply, after=after).at - started))
    late = median(times[-30:])
    print(f"{name}: median {median(times):.1f} ms, last 30 {late:.1f}, p95 {quantiles(times, n=20)[-1]:.1f}")


def saves_with_a_reply(request):
    words = request.last_user_text.splitlines()[1]
    return Reply(calls=[("log_daily_note", {"note_content": words, "tags": ["diary"], "reply": "Noted"})])


def turns(folder):
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        Installation(folder, telegram, model) as installation,
    ):
        installation.settings["DAILY_TOKEN_LIMIT"] = "100000000"
        subprocess.run(["git", "init", "-q", installation.vault], check=True)
        installation.start()
        telegram.say("hi")
        telegram.wait_for("Hello.")
        body = model.requests[0].body
        tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
        tokens = len(tokenizer.encode(json.dumps([body["messages"], body["tools"]], ensure_ascii=False)))
        print(f'Prompt for "hi": {tokens} tokens (GPT-2 tokenizer, on the JSON of messages and tools)')

        time_turns("/ping", telegram, "/ping", "Pong")
        model.respond = lambda request: Reply("Hello.")
        time_turns("Chat turn", telegram, "How is thing number {} going?", "Hello.")
        telegram.say("/new")
        model.respond, before = saves_with_a_reply, len(model.requests)
        time_turns("Note turn", telegram, "Today I did thing number {}.", "Noted")
        with_tools = sum(bool(request.tool_names) for request in model.requests[before:])
        print(f"Model calls from a note to its reply: {with_tools / TURNS:.1f}")

        process = psutil.Process(installation.process.pid)
        resident = sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
        print(f"Resident memory after these turns: {resident / 2**20:.0f} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_to_first_reply(Path(scratch))
        start_of_commands(Path(scratch, "commands"))
        turns(Path(scratch, "turns"))
