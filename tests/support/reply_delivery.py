"""Delivers Markdown to the Telegram stand-in and judges what arrived, without using the renderer's parser."""

import json
import random
import re
from html.parser import HTMLParser
from urllib.parse import unquote

from telegram import Bot

from bot.telegram.splitting import render
from tests.support.fake_telegram import FakeTelegram

STEMS = ["sleep", "Żółć", "сон", "睡眠", "نوم", "नींद", "run_log_", "🏃", "👨‍👩‍👧", "🇵🇱", "𝒳"]
INLINES = [
    *["{}"] * 6,
    *["**{}**", "*{}*", "~~{}~~", "`{}`", "**{} `{}` *{}***", "List<{}>", "[[{}]]", "#{}", "{} < {} & {}"],
    *['[{}](https://example.org/a "{}")', "[{}](notes/{}.md)", "![{}](obsidian://{})", "C:\\{}\\.{}"],
]


async def deliver(sources):
    """For each source, the messages that Telegram accepted. A refusal raises."""
    delivered = []
    with FakeTelegram() as server:
        async with Bot(server.token, f"{server.url}/bot") as bot:
            for source in sources:
                already = len(server.sent)
                for part in render(source):
                    await bot.send_message(server.owner_id, part.text, entities=part.entities)
                delivered.append(server.sent[already:])
    return delivered


class ExpectedPage(HTMLParser):
    """What a browser would show of the specification's HTML, and what it keeps in attributes."""

    def __init__(self, html):
        super().__init__()
        self.text, self.details = "", []
        self.feed(html)
        self.close()

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attrs):
        for name, value in attrs:
            if value and name in ("href", "src", "alt", "title", "start", "class"):
                self.details.append(unquote(value).removeprefix("language-").removeprefix("mailto:"))


def _holds(found, wanted):
    """Whether every character but white space is there, in order."""
    remaining = iter(found)
    return all(character in remaining for character in wanted if not character.isspace())


def commonmark_examples(test_data):
    return json.loads((test_data / "commonmark" / "spec.json").read_text(encoding="utf-8"))


def lost_from_example(example, messages):
    text = "\n".join(message.text for message in messages)
    if text.split() == example["markdown"].split():  # raw HTML is shown as its source
        return []
    page = ExpectedPage(example["html"])
    carried = [e.get("url") or e.get("language", "") for message in messages for e in message.entities]
    everything = " ".join([text, unquote(text), *map(unquote, carried)])
    lost = [detail for detail in page.details if not _holds(everything, detail)]
    return lost if _holds(text, page.text) else [page.text, *lost]


def long_reply(seed, length=12_000):
    """A reply of mixed blocks and scripts, and its words in order. Each is numbered, so none repeats."""
    rng, words = random.Random(seed), []

    def word(_=None):
        words.append(f"{rng.choice(STEMS)}{len(words)}w")
        return words[-1]

    def phrase(most):
        return " ".join(re.sub("{}", word, rng.choice(INLINES)) for _ in range(rng.randint(1, most)))

    def lines(line, most):
        return "\n".join(line(n) for n in range(rng.randint(1, most)))

    def row(_):
        return "| " + " | ".join(phrase(1) for _ in range(rng.randint(1, 5))) + " |"

    blocks = [
        lambda: f"## {phrase(4)}",
        lambda: phrase(400),
        lambda: lines(lambda n: phrase(12), 8),
        lambda: lines(lambda n: f"{'  ' * (n % 3)}- {phrase(6)}", 40),
        lambda: lines(lambda n: f"{n + 3}. {phrase(6)}", 20),
        lambda: lines(lambda n: f"{'> ' * (1 + n % 3)}{phrase(5)}", 30),
        lambda: "```python\n" + lines(lambda n: f"    {word()} = 2 * {word()}", 250) + "\n```",
        lambda: f"| {word()} | {word()} | {word()} |\n|---|:-:|--:|\n" + lines(row, 30),
    ]
    source = ""
    while len(source) < length:
        source += rng.choice(blocks)() + "\n\n"
    return source, words


def lost_words(words, messages):
    text, position, lost = "\n".join(message.text for message in messages), 0, []
    for word in words:
        found = text.find(word, position)
        if found < 0:
            lost.append(word)
        position = max(position, found)
    return lost
