"""Puts questions to `dayward chat`, as an owner would. The LLM_* variables name the model."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

PASSED_ON = ("LLM_", "LLAMA_", "DAILY_TOKEN_LIMIT", "EMBEDDING_MODEL", "DAYWARD_CACHE", "PATH", "HOME")
DAYWARD = Path(sys.executable).with_name("dayward")


def environment(home, settings):
    passed = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    # Without the search model, an earlier answer is less likely to be recalled.
    defaults = {"EMBEDDING_MODEL": "off", "DAILY_TOKEN_LIMIT": "100000000", "APPLE_CALENDAR": "false"}
    return defaults | passed | {"DAYWARD_HOME": str(home), "TIMEZONE": "UTC"} | settings


def dayward(home, *arguments, **settings):
    env = environment(home, settings)
    return subprocess.run([DAYWARD, *arguments], env=env, capture_output=True, text=True, check=False)


def model_calls(home):
    """Without the summary that follows each /new."""
    with closing(sqlite3.connect(home / "dayward.db")) as db:
        return db.execute("SELECT coalesce(sum(calls), 0) FROM usage WHERE purpose = 'chat'").fetchone()[0]


@contextmanager
def chat(home, settings):
    """One process for many questions. Each has a conversation of its own."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([DAYWARD, "chat"], env=environment(home, settings), **pipes) as process:

        def lines_after(typed):
            print(typed, file=process.stdin, flush=True)
            return iter(process.stdout.readline, "")

        def ask(question):
            before, started, shown = model_calls(home), time.perf_counter(), ""
            for line in lines_after(f"{' '.join(question.split())}\n/new"):
                if line == started_anew:
                    break
                shown += line
            if not (calls := model_calls(home) - before):
                sys.exit(f"No model answered {question!r}:\n{shown}")
            return {
                "shown": shown.strip(),
                "calls": calls,
                "seconds": round(time.perf_counter() - started, 1),
            }

        started_anew = next(lines_after("/new"), None) or sys.exit("`dayward chat` did not start.")
        yield ask


def put_questions(cases, set_up, judge, out=None):
    """A case has a `user`, a `row` and a `question`. `set_up(user, home)` fills a data folder, and returns
    further settings. Answers that `out` holds are not asked for again, but meet today's judge."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as processes:
        out = out or Path(scratch, "answers.jsonl")
        out.touch()
        stored = map(json.loads, out.read_text(encoding="utf-8").splitlines())
        answers = {(answer["user"], answer["row"]): answer for answer in stored}
        chats, results = {}, []
        # User by user, so that a local model keeps the start of the prompt in its cache.
        for case in sorted(cases, key=lambda case: case["user"]):
            if not (answer := answers.get((user := case["user"], case["row"]))):
                if user not in chats:
                    (home := Path(scratch, user, "home")).mkdir(parents=True)
                    chats[user] = processes.enter_context(chat(home, set_up(user, home)))
                answer = case | chats[user](case["question"])
                with out.open("a", encoding="utf-8") as file:
                    print(
                        json.dumps(answer | {"right": judge(case, answer["shown"])}, default=str), file=file
                    )
            right = judge(case, answer["shown"])
            results.append((right, answer["calls"], answer["seconds"]))
            verdict = "right" if right else "WRONG"
            print(f"{len(results):3} {verdict} {answer['seconds']:5.0f} s  {case['question']}", flush=True)

    right, calls, seconds = zip(*results, strict=True)
    print(
        f"{sum(right)} of {len(right)} right ({sum(right) / len(right):.0%}); "
        f"median {median(calls):g} model calls and {median(seconds):.0f} s a question"
    )
