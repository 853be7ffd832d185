"""PHIA's numeric questions about a wearable, put to `dayward chat` and judged against the authors' answers.

Run: DAYWARD_TEST_DATA=<folder> python -m benchmarks.phia [--count N] [--out FILE]
The LLM_* variables name the model. Only the command line is used, so that any two versions can be compared.
"""

import argparse
import csv
import os
import random
import re
import sys
from datetime import UTC, date, datetime
from itertools import chain
from pathlib import Path

from benchmarks.asking import dayward, put_questions

MAX_ROWS, MAX_NUMBERS = 3, 8
"""With more than these, the owner is left to find the answer."""

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
DATE = (
    rf"\d{{4}}-\d\d-\d\d(?:[ t]\d\d:\d\d(?::\d\d)?)?|\b\d\d?(?:st|nd|rd|th)? {MONTH}(?:,? 20\d\d\b)?"
    rf"|\b{MONTH} \d\d?(?:st|nd|rd|th)?\b(?:,? 20\d\d\b)?"
)
TIED_TO_CALENDAR = re.compile(
    rf"{DATE}|\b{MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun|week)day|weekend|(?:this|last) (?:week|month)"
)
# Buttons, saved files, and what code says about a result.
FOOTER = re.compile(r"^(?:/\d+|saved:|rests on|showing the first|i read that as:) .*", re.MULTILINE)
# Dates, list numbering, the period, and how many days a figure rests on.
NOT_AN_ANSWER = re.compile(
    rf"{DATE}|^\s*\d+[.)] |(?:last|past|first) \w+ (?:days|runs|workouts)"
    r"|(?:based on|rests on|from|out of) \d+(?: of \d+)? (?:days?|nights?|rows?|workouts?)",
    re.MULTILINE,
)
HOURS, KILOMETRES = r"(?:hours?|hrs?|h)(?![a-z])", r"(?:km|kilomet\w+)"
NUMBER = re.compile(
    rf"(?<![\w.])(?:(?P<hours>\d+)(?: ?{HOURS},? ?(?:and )?|:)(?=\d))?"
    r"(?P<digits>\d+(?:,\d{3})*(?:\.(?P<decimals>\d+))?) ?(?P<unit>%|[a-z]*)"
)
WORDS = {"once": 1, "twice": 2} | {
    word: value
    for value, word in enumerate(("zero", "one", "two", "three", "four", "five", "six", "seven", "eight"))
}


def without_footers(shown):
    return FOOTER.sub("", shown.lower())


def prose(shown, max_rows=MAX_ROWS):
    """What was shown, without long tables and lists."""
    lines = NOT_AN_ANSWER.sub(" ", without_footers(shown)).splitlines()
    rows = [
        line
        for line in lines
        if re.search(r"\d", line) and (re.search(r"[|│]|^\s*[-•*] ", line) or len(line.split()) <= 6)
    ]
    return "\n".join(line for line in lines if len(rows) <= max_rows or line not in rows)


def is_right(question, expected, shown):
    """The authors give durations in minutes and distances in metres."""
    question, text = question.lower(), prose(shown)
    is_count = question.startswith("how many")
    if is_count:
        text = re.sub(rf"\b({'|'.join(WORDS)})\b", lambda word: str(WORDS[word[0]]), text)
    numbers = list(NUMBER.finditer(text))
    if len({number["digits"] for number in numbers}) > MAX_NUMBERS:
        return False
    large_unit, scale = (KILOMETRES, 1000) if re.search("distance|elevation", question) else (HOURS, 60)
    for number in numbers:
        value = float(number["digits"].replace(",", "")) + 60 * int(number["hours"] or 0)
        rounding = 0.5 * 10 ** -len(number["decimals"] or "")
        is_large = re.fullmatch(large_unit, number["unit"])
        if is_count:
            if value == expected and not is_large:
                return True
            continue
        if not is_large and abs(value - expected) <= max(rounding, 0.01 * expected):
            return True
        # A bare number may have its unit in a heading. "1 hour" is too coarse for 85 minutes.
        converts = is_large or (not number["unit"] and re.search(rf"(?<![a-z]){large_unit}", text))
        allowed = max(min(rounding * scale, 0.05 * expected), 0.01 * expected)
        if converts and abs(value * scale - expected) <= allowed:
            return True
    return False


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def sample(data, count):
    """The users take turns in one fixed order, so a smaller sample is the start of a larger one."""
    users = []
    for folder in sorted(path.parent for path in data.glob("*/questions.csv")):
        questions = [
            {"user": folder.name, "row": row, "question": line["question"], "expected": float(line["answer"])}
            for row, line in enumerate(read_table(folder / "questions.csv"), 1)
        ]
        random.Random(folder.name).shuffle(questions)
        users.append(questions)
    # Moving the dates would change the answer to a question that names a day.
    mixed = chain.from_iterable(zip(*users, strict=True))
    return [case for case in mixed if not TIED_TO_CALENDAR.search(case["question"].lower())][:count]


def import_user(source, home, today):
    """Returns what `dayward import` said."""
    shift = today - max(date.fromisoformat(row["date"]) for row in read_table(source / "days.csv"))
    said = []
    for name, column in (("days.csv", "date"), ("workouts.csv", "start")):
        rows = read_table(source / name)
        for row in rows:
            row[column] = f"{date.fromisoformat(row[column][:10]) + shift}{row[column][10:]}"
        with (home.parent / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        done = dayward(home, "import", home.parent / name)
        outcome = f"REFUSED: {done.stderr}" if done.returncode else done.stdout
        said.append(f"{source.name}/{name}: {outcome.strip()}")
    return "\n".join(said)


def judge(case, shown):
    return is_right(case["question"], case["expected"], shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="how many questions to ask")
    parser.add_argument("--out", type=Path, help="a JSON line for each question; those in it are not asked")
    options = parser.parse_args()
    if not (folder := os.environ.get("DAYWARD_TEST_DATA")):
        sys.exit("Set DAYWARD_TEST_DATA to the folder that holds phia/.")
    data = Path(folder, "phia")
    if options.count < 1 or not (cases := sample(data, options.count)):
        sys.exit(f"No questions were chosen from {data}.")

    def set_up(user, home):
        print(import_user(data / user, home, datetime.now(UTC).date()), flush=True)
        return {}

    put_questions(cases, set_up, judge, options.out)


if __name__ == "__main__":
    main()
