"""Separates the time from the text of a reminder, in each way that the words allow."""

import re
from dataclasses import dataclass, replace

from services.core.day_words import Phrase, Piece
from services.reminders import leftovers
from services.reminders.choices import MAX_PIECES, choices
from services.reminders.courtesy import bare_text, without_courtesy, without_request
from services.reminders.phrases import (
    KINDS_OF_DAY,
    has_time_of_day,
    is_routine,
    is_sure,
    phrase_of,
    read_phrase,
)
from services.reminders.roles import Role, role_of
from services.reminders.sentence import CLAUSE_FOLLOWS, QUOTED, Run, Sentence
from services.reminders.zones import leading_place, possible_place


@dataclass(frozen=True)
class Reading:
    text: str
    phrase: Phrase
    """Empty if no time was found."""
    doubt: str | None = None
    """Words of the text that may belong to the time."""


def at_colon(typed: str) -> tuple[str, str]:
    """What stands before and after the first colon that is not inside a time or an address."""
    parts = re.split(r"(?<!\d):(?!//)|:(?!\d|//)", typed, maxsplit=1)
    return (parts[0], parts[1].strip()) if len(parts) == 2 else ("", typed)


def readings(typed: str) -> list[Reading]:
    """Only a single reading without a doubt may be set unasked."""
    typed, asked = without_courtesy(re.sub(r"[^\S\n]+", " ", typed.strip()))
    before, after = at_colon(typed)
    if phrase := read_phrase(before):
        return with_time(after, phrase)
    return _readings_of(Sentence(typed, asked))


def with_time(text: str, phrase: Phrase) -> list[Reading]:
    """For a time that was given apart. An hour or day that it lacks, and the text has, is offered too."""
    found = [Reading(text, leftovers.with_hint(phrase, text))]
    lacks = set() if has_time_of_day(phrase) else {"time", "zone"}
    if phrase.keys().isdisjoint(KINDS_OF_DAY) and not is_routine(phrase):
        lacks |= {"day", "weekday", "repeat"}
    sentence = Sentence(text, asked=False)
    if not lacks or len(sentence.pieces) > MAX_PIECES:
        return found
    topics = sentence.topics()
    for run in sentence.runs(
        [piece for piece in sentence.pieces if role_of(sentence, piece, []) is Role.TIME]
    ):
        if run not in topics and phrase_of(run).keys() <= lacks:
            found.append(Reading(_reading(sentence, run).text or text, phrase | phrase_of(run)))
    return found


def _readings_of(sentence: Sentence) -> list[Reading]:
    """One that passes over a clear time of day for a doubtful one is not worth a button."""
    found = [(chosen, _here_or_there(sentence, chosen)) for chosen in choices(sentence)]
    clear = [piece for chosen, _ in found for piece in chosen if _is_clear_clock(piece)]
    kept, passed_over = list[Reading](), None
    for chosen, options in found:
        clock = next((piece for piece in chosen if piece.kind == "time"), None)
        is_weak = (
            not has_time_of_day(options[0].phrase)
            if clock is None
            else not is_sure(clock) and (options[0].doubt or role_of(sentence, clock, []) is not Role.TIME)
        )
        if clear and is_weak and not any(map(_is_clear_clock, chosen)):
            doubted = clock or clear[0]
            passed_over = sentence.typed[doubted.start : doubted.end]
        else:
            kept += options
    return [replace(each, doubt=each.doubt or passed_over) for each in kept]


def _is_clear_clock(piece: Piece) -> bool:
    return bool(re.search(r"\d ?[ap]m|\d in the", piece.values.get("clocks", "")))


def _here_or_there(sentence: Sentence, chosen: Run) -> list[Reading]:
    """In "5pm Berlin", the place may say whose five o'clock it is."""
    here = _reading(sentence, chosen)
    timed = [run for run in sentence.runs(chosen) if phrase_of(run).keys() & {"time", "window", "rule"}]
    if not timed or "zone" in here.phrase:
        return [here]
    after = sentence.typed[timed[0][-1].end :]
    if place := leading_place(after):
        return [here, Reading(here.text, here.phrase | {"zone": {"city": place}}, place)]
    return [replace(here, doubt=here.doubt or possible_place(after))]


def _reading(sentence: Sentence, chosen: Run) -> Reading:
    phrase, rest, doubts = phrase_of(chosen), sentence.typed, []
    for run in reversed(sentence.runs(chosen)):
        before, after = rest[: run[0].start], rest[run[-1].end :]
        read = rest[run[0].start : run[-1].end]
        doubts += [leftovers.beside(before, read, after, phrase), sentence.unread_beside(run)]
        if read.lower() == "daily" and not CLAUSE_FOLLOWS.match(after):
            continue  # "Daily standup" names the thing too.
        if (
            run[-1].kind == "part"
            and not is_sure(run[-1])
            and "time" in phrase.keys() - phrase_of(run).keys()
            and not CLAUSE_FOLLOWS.match(after)
        ):
            after = rest[run[-1].start :]  # So does "Saturday morning run at 7".
        if read.count("(") > read.count(")") or (before.endswith("(") and after.startswith(")")):
            before, after = before.removesuffix("("), after.removeprefix(")")
        after = re.sub(r"(?i)^ (?:thanks|thank you)[.!]*$", "", after.lstrip(","))
        rest = without_request(before.rstrip(" ,")) + (
            after if re.match(r"[.!?;:]( |$)", after) else f" {after.lstrip(' ')}"
        )
    text = bare_text(sentence, rest, chosen)
    doubts.append(leftovers.anywhere(QUOTED.sub("", text), phrase))
    doubt = next(filter(None, doubts), None) if chosen else None
    return Reading(text, phrase and leftovers.with_hint(phrase, text), doubt and doubt.strip(" ,"))
