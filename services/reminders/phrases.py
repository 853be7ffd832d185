"""Separates the words for the time from the text of the reminder."""

import re

from services.core import DaywardError
from services.core.day_words import NUMBER, WEEKDAY, Needs, Phrase, Piece, find_pieces, is_exact
from services.reminders.vocabulary import TIMES

EXAMPLES = '"in 20 minutes", "Friday 14:30", "10 April 08:00" or "every weekday 08:00"'
MAX_PHRASE_CHARACTERS = 200
_BELONGS_TO_TEXT = re.compile(r"(?<!\S)(?:for|about|of|the|an?|my|our|since|re) $", re.IGNORECASE)
# Words beside a time which show that only a part of it was understood.
_ALTERS_THE_TIME = re.compile(
    r"\b(?:before|after|until|till|except|not(?: on)?|last|between|or|(?:every|each)(?: \w+)?"
    rf"|{WEEKDAY} and|{NUMBER} (?:day|week|month)s?) $",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    rf",? ?(?:and|or|to|from|&|-|–) ?(?:at |on )?(?:\d|{WEEKDAY}\b)"
    r"|,? (?:except|until|till|but not|on week(?:day|end)s|at \d{3,4}|\d\d?h|thirty|fifteen|forty)\b"
    r"| (?:week|[0-5]\d)$",
    re.IGNORECASE,
)
_REPEATS_OTHERWISE = re.compile(r"^\s*every\b|\b(?:twice|times) (?:a day|a week|daily)\b", re.IGNORECASE)
_KINDS_OF_DAY = {"day", "weekday", "week", "repeat", "span"}


def read_phrase(words: str) -> Phrase | None:
    """None unless all of the words are one time."""
    words = " ".join(words.split()).rstrip(".")
    if len(words) > MAX_PHRASE_CHARACTERS:
        return None
    words = re.sub(r"(?<=\d)T(?=\d)", " ", words)
    words = re.sub(r"(?<=:\d\d)(?:Z|([+-]\d\d):00)$", r" UTC\1", words)
    # With no other text around, "5 minutes" and the 9 of "tomorrow 9" can mean only one thing.
    for attempt in (words, re.sub(r"\b(?<![:.])(\d\d?(?:\.\d\d)?)$", r"at \1", words), f"in {words}"):
        chains = _chains(attempt)
        whole = len(chains) == 1 and (chains[0][0].start, chains[0][-1].end) == (0, len(attempt))
        if whole and _without_repeats(chains[0]) == chains[0]:
            return _phrase(chains[0])
    return None


def at_colon(typed: str) -> tuple[str, str]:
    """What stands before and after the first colon that is not inside a time or an address."""
    parts = re.split(r"(?<!\d):(?!//)|:(?!\d|//)", typed, maxsplit=1)
    return (parts[0], parts[1].strip()) if len(parts) == 2 else ("", typed)


def split(typed: str) -> tuple[str, str]:
    """The words for the time, if any, and the rest. A time before a colon leaves all after it alone."""
    typed = re.sub(r"(?i)^(?:remind )?me\b,? ", "", re.sub(r"[^\S\n]+", " ", typed.strip()))
    before, after = at_colon(typed)
    if read_phrase(before):
        return before, after
    chosen = _choose(typed)
    for run in chosen:
        if _ALTERS_THE_TIME.search(typed[: run[0].start]) or _GOES_ON.match(typed, run[-1].end):
            raise _unsure()
    when, rest = " ".join(typed[run[0].start : run[-1].end] for run in chosen), typed
    for run in sorted(chosen, key=lambda run: -run[0].start):
        rest = f"{rest[: run[0].start].rstrip(' ,')} {rest[run[-1].end :].lstrip(' ,')}"
    if chosen and _REPEATS_OTHERWISE.search(rest):
        raise _unsure()
    return when, re.sub(r"(?i)^(?:[:–—]|-\s)?\s*(?:to )?|\s[-–—.]$", "", rest.strip()).strip()


def _unsure() -> DaywardError:
    return DaywardError(
        f"I am not sure which time you mean. Put one time first, then a colon and the text. "
        f"I understand times such as {EXAMPLES}."
    )


def _choose(typed: str) -> list[list[Piece]]:
    end = len(typed.rstrip(".! "))
    runs, chains = [], _chains(typed)
    for chain in chains:
        # In "say we meet at 15:00 tomorrow at 9", the pieces nearest to the edge are the time.
        run = _without_repeats(chain) if chain[0].start == 0 else _without_repeats(chain[::-1])[::-1]
        if not any(piece.kind == "repeat" for piece in run):
            run = [piece for piece in run if piece.kind != "end"]
        if run and _is_a_time(run, end) and not _BELONGS_TO_TEXT.search(typed[: run[0].start]):
            runs.append(run)
    runs.sort(key=lambda run: (run[0].start > 0, run[-1].end < end))
    timed = [run for run in runs if _has_time(run)]
    if len(timed) > 1 and timed[0][0].start > 0:
        raise _unsure()
    chosen = (timed or runs)[:1]
    if chosen and not any(piece.kind in _KINDS_OF_DAY for piece in chosen[0]):
        chosen += [run for run in runs if run not in chosen and not _has_time(run)][:1]
    elif chosen and "repeat" not in _phrase(chosen[0]):
        chosen += [run for run in runs if list(_phrase(run)) == ["repeat"]][:1]
    kinds = {piece.kind for run in chosen for piece in run}
    if "repeat" in kinds and "end" not in kinds and list(_phrase(chains[-1])) == ["end"]:
        chosen.append(chains[-1])
    return chosen


def _has_time(run: list[Piece]) -> bool:
    spans = (piece.values["span"] for piece in run if piece.kind == "span")
    return "time" in _phrase(run) or any(map(is_exact, spans))


def _is_a_time(run: list[Piece], end: int) -> bool:
    if all(piece.kind in ("zone", "end") for piece in run):
        return False
    needs = run[0].needs if len(run) == 1 else Needs.NOTHING
    return needs is Needs.NOTHING or run[-1].end >= end or (needs is Needs.AN_EDGE and run[0].start == 0)


def _chains(text: str) -> list[list[Piece]]:
    """The pieces, grouped where nothing but a comma stands between them."""
    chains: list[list[Piece]] = []
    for piece in find_pieces(text, TIMES, r"(?<![^ ,(])\S", r"(?![\w'’%°€$£/]|[-.,:]\d|-\w)"):
        if chains and not text[chains[-1][-1].end : piece.start].strip(", "):
            chains[-1].append(piece)
        else:
            chains.append([piece])
    return chains


def _without_repeats(chain: list[Piece]) -> list[Piece]:
    """Up to the first piece that says again what an earlier one has said."""
    said: set[str] = set()
    for count, piece in enumerate(chain):
        says = {"day" if piece.kind == "span" else piece.kind}
        if piece.kind == "span" and _has_time([piece]):
            says |= {"time", "weekday", "week", "part"}
        if says & said:
            return chain[:count]
        said |= says
    return chain


def _phrase(pieces: list[Piece]) -> Phrase:
    return {piece.kind: piece.values for piece in pieces}
