"""Finds the pieces of a time in a text, and reads words that are nothing but a time."""

import re
from dataclasses import replace

from services.core.day_words import Needs, Phrase, Piece, find_pieces, is_exact
from services.reminders.vocabulary import HOLIDAYS, ORDINALS, TIMES
from services.reminders.zones import is_zone

EXAMPLES = '"in 20 minutes", "Friday 14:30", "10 April 08:00" or "every weekday 08:00"'
MAX_PHRASE_CHARACTERS = 200
KINDS_OF_DAY = {"day", "weekday", "week", "span", "nth"}
_SHORT_PARTS = {"eve": "evening", "arvo": "afternoon", "pm": "afternoon", "nite": "night"}


def read_phrase(words: str) -> Phrase | None:
    """None unless all of the words are one time."""
    words = " ".join(words.split()).rstrip(".")
    if re.match(r"(?i)(?:RRULE:|DTSTART[:;]|(?:\w+=\S+;)*FREQ=)", words):
        return {"rule": {"text": words.upper()}}
    if len(words) > MAX_PHRASE_CHARACTERS:
        return None
    words = re.sub(r"(?<=\d)T(?=\d)", " ", words)
    words = re.sub(r"(?<=:\d\d)(?:Z|(?<=\d\d:\d\d:\d\d)([+-]\d\d):00|(\+\d\d):00)$", r" UTC\1\2", words)
    for attempt in (words, f"in {words}"):
        pieces = pieces_in(attempt)
        ends = [0, *(piece.end for piece in pieces)]
        gaps = zip(ends, [*(piece.start for piece in pieces), len(attempt)], strict=True)
        if pieces and all(is_gap(attempt[end:start]) for end, start in gaps) and fit_together(pieces):
            is_initials = len(pieces) == 1 and (pieces[0].kind == "zone" or "short" in pieces[0].values)
            return None if is_initials and not is_sure(pieces[0]) else phrase_of(pieces)
    return None


def pieces_in(text: str) -> list[Piece]:
    """ "Until" and "from" are joined with the day that follows, and count for nothing without one."""
    found = list(
        map(
            _plain,
            find_pieces(
                text, TIMES, r"(?<![^ ,(])\S|@", r"(?![\w'’%°€$£/+]|[-.,:]\d|[-.]\w|@[^\d ])", _is_real
            ),
        )
    )
    pieces: list[Piece] = []
    while found:
        piece = found.pop(0)
        if piece.kind in ("start", "end") and piece.values.keys() <= {"whole"}:
            day = _leading_day(text, piece.end, found)
            if day:
                words = text[day[0].start : day[-1].end].lower()
                pieces.append(replace(piece, end=day[-1].end, values=piece.values | {"words": words}))
                del found[: len(day)]
            elif (
                piece.kind == "start"
                and found
                and found[0].kind == "time"
                and found[0].start == piece.end + 1
            ):
                found[0] = replace(found[0], start=piece.start, values=found[0].values | {"from": "from"})
        elif "trailing" in piece.values:  # "Friday week"
            last = pieces[-1] if pieces and pieces[-1].end + 1 == piece.start else None
            if last and last.values.keys() in ({"days"}, {"near"}):
                pieces.append(piece)
        elif piece.kind == "shift" and not _leading_day(text, piece.end, found):
            continue
        else:
            pieces.append(piece)
    return pieces


def _is_real(piece: Piece) -> bool:
    """ "London time" is a zone, and "story time" is not."""
    return "city" not in piece.values or is_zone(piece.values["city"])


def _leading_day(text: str, end: int, following: list[Piece]) -> list[Piece]:
    day: list[Piece] = []
    for piece in following:
        if piece.kind not in KINDS_OF_DAY or text[end : piece.start] not in (" ", " of ", ", "):
            break
        if is_routine({piece.kind: piece.values}) or not fit_together([*day, piece]):
            break
        day.append(piece)
        end = piece.end
    return day


def _plain(piece: Piece) -> Piece:
    """With one spelling for what can be said in several ways."""
    said = dict(piece.values)
    if "day" in said:
        said["day"] = str(ordinal(said["day"]))
    if holiday := said.pop("holiday", None):
        said["month"], said["day"] = map(str, HOLIDAYS[re.sub("['’]", "", holiday)])
    if "short" in said:
        said["part"] = _SHORT_PARTS.get(said["short"], "morning")
    if re.search(
        r"\b(?:tonight|tonite|nightly|weeknight)",
        " ".join(said.get(name, "") for name in ("near", "adverb", "days")),
    ):
        said["part"] = "night"
    if count := said.get("working"):
        said["span"] = f"{count.replace('next', '1')} days"
    if period := said.pop("next", None) or said.get("trailing"):
        said["span"] = f"1 {period}"
    if minutes := said.pop("minutes", None):
        said["span"] += f" {minutes} min"
    if piece.kind == "weekday":
        said.setdefault(
            "days",
            "mon wed fri" if "w" in said.get("every", "") else "weekday" if said.get("every") else "friday",
        )
        said |= {"which": "next"} if said.get("which") == "nxt" else {}
    if re.search(r"days\b|ends\b|ings\b|nights\b|noons\b", f"{said.get('days')} {said.get('part')}"):
        said.setdefault("every", "every")
    return replace(piece, values=said)


def ordinal(word: str) -> int:
    return ORDINALS.get(word.replace("-", " ")) or int(re.sub(r"\D", "", word))


def is_gap(between: str) -> bool:
    """Whether two pieces with this between them belong together."""
    return between.strip(" ,()").lower() in ("", "of", "-", "–")


def is_exact_span(piece: Piece) -> bool:
    return piece.kind == "span" and is_exact(piece.values["span"])


def fit_together(pieces: list[Piece]) -> bool:
    """Whether they can be one time, in which nothing is said twice."""
    said = [piece.kind for piece in pieces]
    for piece in pieces:
        said += {"span": ["day", "nth", "week"], "nth": ["day", "weekday"], "window": ["time"]}.get(
            piece.kind, []
        )
        said += ["time", "weekday", "part"] * (is_exact_span(piece) or piece.kind == "rule")
        said += ["part"] * ("near" in piece.values and "part" in piece.values)
    return len(said) == len(set(said))


def is_routine(phrase: Phrase) -> bool:
    return any(kind in ("repeat", "interval", "rule") or "every" in said for kind, said in phrase.items())


def has_time_of_day(phrase: Phrase) -> bool:
    return not phrase.keys().isdisjoint({"time", "window", "interval", "rule"}) or is_exact(
        phrase.get("span", {}).get("span", "")
    )


def part_of_day(phrase: Phrase) -> str | None:
    return phrase.get("part", {}).get("part") or next(
        (said["part"] for said in phrase.values() if "part" in said), None
    )


def phrase_of(pieces: list[Piece]) -> Phrase:
    return {piece.kind: piece.values for piece in pieces}


def is_sure(piece: Piece) -> bool:
    return piece.needs is Needs.NOTHING
