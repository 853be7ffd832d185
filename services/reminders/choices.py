"""Each set of a sentence's pieces that can be its time."""

from itertools import combinations

from services.core import DaywardError
from services.core.day_words import Needs
from services.reminders.phrases import (
    EXAMPLES,
    KINDS_OF_DAY,
    fit_together,
    has_time_of_day,
    is_routine,
    is_sure,
    phrase_of,
)
from services.reminders.roles import Role, clash, narrows, role_of
from services.reminders.sentence import Run, Sentence

MAX_PIECES, MAX_DOUBTFUL_RUNS = 60, 4
NOT_SURE = (
    "I am not sure which time you mean. Put one time first, then a colon and the text. "
    f"I understand times such as {EXAMPLES}."
)


def choices(sentence: Sentence) -> list[Run]:
    """The pieces of each reading."""
    if len(sentence.pieces) > MAX_PIECES:
        raise DaywardError(NOT_SURE)
    topics = sentence.topics()
    pieces = [piece for piece in sentence.pieces if not any(piece in run for run in topics)]
    sure = [piece for piece in pieces if is_sure(piece)]
    sure += [
        piece
        for piece in pieces
        if piece.kind == "weekday" and not is_sure(piece) and piece is not sentence.run_of(piece)[-1]
    ]
    roles = [(piece, role_of(sentence, piece, sure)) for piece in pieces]
    certain = [piece for piece, role in roles if role is Role.TIME]
    doubtful = [[piece] for piece, role in roles if role is Role.EITHER]
    doubtful += [run for run in topics if _may_be_the_time(sentence, run, certain)]
    if len(doubtful) > MAX_DOUBTFUL_RUNS:
        raise DaywardError(NOT_SURE)
    found: list[Run] = []
    for count in range(len(doubtful) + 1):
        for added in combinations(doubtful, count):
            taken = sorted([*certain, *(p for run in added for p in run)], key=lambda piece: piece.start)
            found += [each for each in _joined(sentence, sentence.runs(taken)) if each not in found]
    return found


def _may_be_the_time(sentence: Sentence, topic: Run, certain: Run) -> bool:
    if clash(topic, certain) or all(piece.needs is Needs.A_NEIGHBOUR for piece in topic):
        return False
    is_purpose = sentence.typed[: topic[0].start].lower().endswith(" for ") and len(topic) == 1
    is_near = any(0 <= topic[0].start - piece.end <= len(" for ") for piece in certain)
    return not (certain and is_purpose and not is_near)


def _joined(sentence: Sentence, runs: list[Run]) -> list[Run]:
    """Each way to make one time of the runs. A whole time at the very start outranks later ones."""
    if all(piece.kind == "zone" for run in runs for piece in run):
        return [[]]
    found: list[Run] = []
    for main in runs:
        chosen = list(main)
        for run in runs:
            if run is not main and not clash(run, chosen) and fit_together(chosen + run):
                chosen += run
        chosen.sort(key=lambda piece: piece.start)
        found += [chosen] * (chosen not in found)
    lead, first = runs[0], phrase_of(runs[0])
    if lead[0].start or len(runs) == 1:
        return found
    left = [piece for run in runs for piece in run if piece not in found[0]]
    if left:
        adds = is_routine(phrase_of(left)) or has_time_of_day(phrase_of(left)) > has_time_of_day(
            phrase_of(found[0])
        )
        is_split = any(narrows(period, day) for period in left for day in lead)
        return found if adds or is_split or sentence.touch(lead[-1], runs[1][0]) else found[:1]
    # In "at 5pm confirm the visit on Friday", the day may be the visit's.
    later = phrase_of(found[0][len(lead) :])
    is_open = first.keys() <= {"time", "zone", "part"} and "time" in first and not is_routine(first | later)
    return [lead, *found] if is_open and later.keys() & KINDS_OF_DAY else found
