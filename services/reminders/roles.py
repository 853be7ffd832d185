"""Whether a piece that may name a time does so, or belongs to the reminder's text."""

import re
from enum import Enum, auto

from services.core.day_words import Needs, Piece
from services.reminders import leftovers
from services.reminders.phrases import KINDS_OF_DAY, is_exact_span, is_sure
from services.reminders.sentence import CLAUSE_FOLLOWS, Run, Sentence


class Role(Enum):
    TIME = auto()
    EITHER = auto()
    TEXT = auto()


def role_of(sentence: Sentence, piece: Piece, sure: Run) -> Role:
    """For words that can also be a part of the text, such as "Friday", "weekly" or a number."""
    if is_sure(piece):
        return Role.EITHER if _is_a_duration(sentence, piece) else Role.TIME
    run = sentence.run_of(piece)
    earlier = run[run.index(piece) - 1] if piece is not run[0] else None
    is_followed = piece is not run[-1]
    is_free = is_followed or bool(CLAUSE_FOLLOWS.match(sentence.typed, piece.end))
    words, before = sentence.typed[piece.start : piece.end], sentence.typed[: piece.start]
    if piece.kind == "zone":
        is_therapy = re.match(
            r"(?i)[pc]t (?:scan|session|appointment|appt|exercises)", sentence.typed[piece.start :]
        )
        if earlier:
            return Role.EITHER if is_therapy else Role.TIME
        is_zone = "city" in piece.values or (is_free and re.search(r" time|/|^[A-Z]{3}|^ET$", words))
        return Role.EITHER if is_zone and piece.values else Role.TEXT
    if piece.kind == "part":
        return _role_of_part(sentence, piece, earlier, is_free)
    if clash([piece], sure) and (not is_free or piece.needs is Needs.A_NEIGHBOUR):
        return Role.EITHER if piece.kind == "weekday" and not before else Role.TEXT
    if piece.needs is Needs.A_NEIGHBOUR:
        return _role_of_number(sentence, piece, earlier, is_followed, is_free)
    if is_free:
        return Role.TIME
    if piece.kind in ("repeat", "interval"):
        if not before and any(each.kind in ("start", "end") for each in sentence.pieces):
            return Role.TIME
        has_day = any(each.kind in KINDS_OF_DAY for each in sentence.pieces)
        if piece.values.get("adverb") in ("daily", "everyday") and not has_day and (earlier or not before):
            return Role.TIME
        return Role.EITHER if earlier or not (before or has_day) else Role.TEXT
    is_plain = piece.kind == "time" or re.match(r"(?i)on |by |in |mon|tue|thu|fri|\w+days?$", words)
    if earlier or not before:
        return Role.TIME if is_plain else Role.EITHER
    return Role.TEXT if words.islower() and piece.needs is Needs.THE_END else Role.EITHER


def _is_a_duration(sentence: Sentence, piece: Piece) -> bool:
    """In "every Monday cook for 5 days", the days are too few to be the end."""
    if piece.kind != "end" or len(sentence.run_of(piece)) > 1:
        return False
    is_short = re.search(
        r"day|^(?:a|one|1) week|^week", piece.values.get("span") or piece.values.get("one", "")
    )
    said = " ".join(" ".join(each.values.values()) for each in sentence.pieces if each.kind != "end")
    return bool(is_short) and not re.search(r"\b(?:day|daily|weekday|morning|evening|night|h|min)", said)


def _role_of_part(sentence: Sentence, piece: Piece, earlier: Piece | None, is_free: bool) -> Role:
    if (
        earlier
        and earlier.kind in KINDS_OF_DAY
        and not is_exact_span(earlier)
        and "part" not in earlier.values
    ):
        return Role.TIME
    if earlier and " " in piece.values["part"]:
        return Role.TIME
    is_edge = earlier or piece.start == 0 or ("every" in piece.values and len(sentence.run_of(piece)) > 1)
    return Role.TIME if is_free and is_edge and not (earlier and is_exact_span(earlier)) else Role.TEXT


def _role_of_number(
    sentence: Sentence, piece: Piece, earlier: Piece | None, is_followed: bool, is_free: bool
) -> Role:
    before, words = sentence.typed[: piece.start], sentence.typed[piece.start : piece.end]
    if leftovers.LABELLED.search(before) and not earlier:
        return Role.TEXT
    is_year = re.fullmatch(r"20[2-5]\d", words)
    if earlier:
        is_clock = re.fullmatch(r"\d\d?\.\d[05]|[01]\d\d[05]|\d+[ah]", words) and earlier.kind in KINDS_OF_DAY
        return Role.TIME if (is_free or is_clock) and not is_year else Role.EITHER
    looks_like_a_time = piece.kind != "time" or not words.isdecimal()
    if not before and is_free and (is_followed or looks_like_a_time):
        return Role.TIME
    is_edge = not before or not sentence.typed[piece.end :].strip(".!?")
    return Role.EITHER if is_followed or (is_edge and looks_like_a_time) else Role.TEXT


def clash(some: Run, others: Run) -> bool:
    pairs = (
        sorted((one, other), key=lambda piece: piece.start)
        for one in some
        for other in others
        if one is not other
    )
    return any(_slots(first) & _slots(second) and not narrows(first, second) for first, second in pairs)


def _slots(piece: Piece) -> set[str]:
    """What it settles. Pieces that stand apart make one time only if each settles something else."""
    if is_exact_span(piece) or piece.kind == "rule":
        return {"time", "part", "day", "repeat", "interval"}
    if piece.kind in ("span", "week") or "near" in piece.values:
        return {"day", "repeat"}
    slot = "day" if piece.kind in KINDS_OF_DAY else "time" if piece.kind == "window" else piece.kind
    return {slot, "repeat"} if "every" in piece.values and slot != "interval" else {slot}


def narrows(period: Piece, day: Piece) -> bool:
    """As in "next week call Ann on Tuesday"."""
    if period.kind != "week":
        return False
    return day.values.keys() == ({"days"} if period.values.get("period") == "week" else {"day"})
