"""Questions that join diary, health, workouts and calendar, put to `dayward chat` and judged by code.

python -m benchmarks.life_questions [QUESTIONS.yaml] [--count N] [--out FILE]

The answers are computed from the files of `python -m benchmarks.made_up_life FOLDER`. A question names its
dates, as that life is the year 2025. The reply must hold each part that is given:

- question: On which day of 2025 did I run furthest, how many km, and whom did I meet?
  numbers: [15.2]       # in the unit that the question asks for; whole numbers exactly, others within 1%
  dates: [2025-03-09]
  words: [Marta]
"""

import argparse
import re
import sys
from datetime import date
from pathlib import Path

from pydantic import BaseModel, RootModel, model_validator

from benchmarks.asking import dayward, put_questions
from benchmarks.made_up_life import write_life
from benchmarks.phia import MAX_NUMBERS, NUMBER, WORDS, prose, without_footers
from services.core.wording import month_name
from services.core.yaml_file import read_yaml


class Question(BaseModel, extra="forbid"):
    question: str
    numbers: list[int | float] = []
    dates: list[date] = []
    words: list[str] = []

    @model_validator(mode="after")
    def has_an_answer(self):
        if not (self.numbers or self.dates or self.words):
            raise ValueError("give numbers, dates or words")
        return self


def _has_number(expected, text):
    for number in NUMBER.finditer(text):
        value, rounding = float(number["digits"].replace(",", "")), 0.5 * 10 ** -len(number["decimals"] or "")
        readings = [value]
        if number["hours"]:  # "7h 30m", as hours or as minutes
            minutes = 60 * int(number["hours"]) + value
            readings, rounding = [minutes, minutes / 60], 0
        allowed = (
            0 if isinstance(expected, int) else max(0.01 * abs(expected), min(rounding, 0.05 * abs(expected)))
        )
        if any(abs(reading - abs(expected)) <= allowed for reading in readings):
            return True
    return False


def _has_date(day, text):
    number, month = rf"0?{day.day}(?:st|nd|rd|th)?", month_name(day, short=True).lower() + "[a-z]*"
    return bool(re.search(rf"{day}|\b{number} (?:of )?{month}|\b{month} {number}\b", text))


def judge(case, shown):
    """Numbers in a long table do not count, as the owner would have to search it."""
    parts = len(case["numbers"]) + len(case["dates"]) + len(case["words"])
    whole, text = without_footers(shown), prose(shown, max_rows=max(3, parts + 1))
    text = re.sub(rf"\b({'|'.join(WORDS)})\b", lambda word: str(WORDS[word[0]]), text)
    is_a_heap = len({number["digits"] for number in NUMBER.finditer(text)}) > MAX_NUMBERS + 2 * parts
    return (
        not is_a_heap
        and all(_has_number(number, text) for number in case["numbers"])
        and all(_has_date(day, whole) for day in case["dates"])
        and all(word.lower() in whole for word in case["words"])
    )


def set_up(_, home):
    write_life(life := home.parent / "life")
    settings = {"VAULT_PATH": str(life / "diary"), "CALENDARS": str(life / "calendar.ics")}
    for name in ("days.csv", "workouts.csv"):
        if (done := dayward(home, "import", life / name, **settings)).returncode:
            sys.exit(f"{name} was refused: {done.stderr}")
    return settings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", nargs="?", type=Path, default=Path(__file__).with_suffix(".yaml"))
    parser.add_argument("--count", type=int, help="how many questions to ask")
    parser.add_argument("--out", type=Path, help="a JSON line for each question; those in it are not asked")
    options = parser.parse_args()
    questions = read_yaml(options.questions, RootModel[list[Question]]).root[: options.count]
    cases = [{"user": "life", "row": row} | dict(each) for row, each in enumerate(questions, 1)]
    put_questions(cases, set_up, judge, options.out)


if __name__ == "__main__":
    main()
