"""Public question sets, written out as vaults."""

import json
import random
import re
from collections import Counter
from datetime import date, datetime, timedelta


def write_notes(vault, notes):
    for path, text in notes.items():
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_text(text, encoding="utf-8")


def locomo(data):
    """For each conversation, its daily notes, and the questions of categories 1-4 with their evidence."""
    for sample in json.loads((data / "locomo" / "conversations.json").read_bytes()):
        talk, notes, turns = sample["conversation"], {}, {}
        for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
            day = datetime.strptime(f"{talk[f'{session}_date_time']} Z", "%I:%M %p on %d %B, %Y %z").date()
            for turn in talk[session]:
                turns[turn["dia_id"]] = " ".join(turn["text"].split())
                line = f"{turn['speaker']}: {turns[turn['dia_id']]}\n\n"
                notes[f"{day}.md"] = notes.get(f"{day}.md", "") + line
        questions = [
            (
                qa["question"],
                [turns[name] for name in re.findall(r"D\d+:\d+", str(qa["evidence"])) if name in turns],
            )
            for qa in sample["qa"]
            if qa["category"] <= 4
        ]
        yield notes, [(question, evidence) for question, evidence in questions if evidence]


def xquad(file):
    """A note for each paragraph, named by a number, and each question with its note."""
    paragraphs = [each for article in json.loads(file.read_bytes())["data"] for each in article["paragraphs"]]
    notes = {f"p{number}.md": each["context"] for number, each in enumerate(paragraphs)}
    return notes, [
        (qa["question"], path) for path, each in zip(notes, paragraphs, strict=True) for qa in each["qas"]
    ]


def unique_words(notes, count):
    """Words that only one note holds, each with that note."""
    held = [
        (word, path) for path, text in notes.items() for word in sorted(set(re.findall(r"\w+", text.lower())))
    ]
    holders = Counter(word for word, _ in held)
    unique = [(word, path) for word, path in held if holders[word] == 1]
    return random.Random(1).sample(unique, min(count, len(unique)))


def sentences(data):
    texts = [text for notes, _ in locomo(data) for text in notes.values()]
    texts += xquad(data / "xquad" / "xquad.en.json")[0].values()
    return [each for text in texts for each in re.split(r"(?<=[.!?])\s+", text) if len(each) > 30]


def mixed_vault(data, count):
    """Notes of two entries of a few sentences each, drawn from both sets. A third are daily notes."""
    texts, draw, notes = sentences(data), random.Random(2), {}
    for number in range(count):
        path = f"Notes/{number}.md" if number % 3 else f"{date(2026, 12, 31) - timedelta(number // 3)}.md"
        notes[path] = "".join(f"{hour}:00\n{' '.join(draw.sample(texts, 4))}\n\n" for hour in (10, 18))
    return notes
