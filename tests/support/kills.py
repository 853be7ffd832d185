"""Kills the real process with SIGKILL at random points of its work, and counts what was lost or doubled."""

import random
import subprocess
import time
from collections import Counter

from tests.support.bot_process import Installation
from tests.support.fake_model import FakeModel
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import saves_each_message


def survive_kills(folder, kills, seed):
    chance, texts = random.Random(seed), []

    def send():
        texts.append(f"Entry {len(texts):04}.")
        telegram.say(texts[-1])

    def answered():
        return {text for text in texts if any(text in message.text for message in telegram.sent)}

    with FakeTelegram() as telegram, FakeModel() as model, Installation(folder, telegram, model) as bot:
        bot.settings["DAILY_TOKEN_LIMIT"] = "0"
        subprocess.run(["git", "init", "-q", bot.vault], check=True)
        model.respond = saves_each_message
        for _ in range(kills):
            bot.start()
            if chance.random() < 0.2:
                # During start-up, which includes recovering from the last kill.
                send()
                time.sleep(chance.uniform(0, 1.5))
            else:
                send()
                telegram.wait_for(lambda message: "Noted" in message.text and texts[-1] in message.text, 120)
                for _ in range(chance.randint(1, 3)):
                    send()
                    time.sleep(chance.uniform(0, 0.01))
                # Mostly inside the turn; sometimes late enough to hit the git commit that follows it.
                time.sleep(chance.uniform(0, 0.04 if chance.random() < 0.8 else 1.1))
            bot.kill()
        bot.start()
        send()
        telegram.wait_for(lambda message: "Noted" in message.text and texts[-1] in message.text, 120)
        bot.run("jobs", "vault_sync")
        status = subprocess.run(
            ["git", "-C", bot.vault, "status", "--porcelain"], capture_output=True, text=True
        )
        notes = bot.notes()
        first_sends = Counter(message.text for message in telegram.sent if not message.text.startswith("↻"))
        return {
            "messages": len(texts),
            "lost": sum(text not in notes for text in texts),
            "doubled": sum(notes.count(text) > 1 for text in texts),
            "out of order": sum(map(int.__gt__, map(notes.find, texts), map(notes.find, texts[1:]))),
            "unanswered": len(texts) - len(answered()),
            "unmarked repeats": sum(count - 1 for text, count in first_sends.items() if "Entry" in text),
            "uncommitted notes": sum(
                line.endswith(".md") and "/" not in line for line in status.stdout.splitlines()
            ),
        }
