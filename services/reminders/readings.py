"""Separates the time from the text of a reminder, in each way that the words allow."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import combinations

from services.core import DaywardError
from services.core.day_words import Needs, Phrase, Piece, is_exact
from services.reminders import leftovers
from services.reminders.phrases import (
    EXAMPLES,
    KINDS_OF_DAY,
    fit_together,
    has_time_of_day,
    is_exact_span,
    is_gap,
    is_routine,
    is_sure,
    phrase_of,
    pieces_in,
    read_phrase,
)
from services.reminders.resolve import repeats
from services.reminders.zones import leading_place, possible_place

MAX_PIECES, MAX_DOUBTFUL_RUNS = 60, 4
NOT_SURE = (
    "I am not sure which time you mean. Put one time first, then a colon and the text. "
    f"I understand times such as {EXAMPLES}."
)

_PLEASE = r"(?:please|pls|plz)"
_REQUEST = (
    rf"(?:(?:hey|hi|ok|okay|oh|also)\b,? )?(?:(?:can|could|would|will) (?:you|u) )?(?:{_PLEASE},? )?"
    r"(?:(?:remind|ping|nudge) me\b|me\b(?! and| &| time)|(?:set|add|create) (?:me )?a reminder(?: for)?"
    r"|reminder(?: for|(?=:| to ))"
    rf"|(?:don['’]?t|do not) (?:let me )?forget(?= to )|remember(?= to ))[,:]?(?: {_PLEASE}\b,?)?"
)
_OPENING = re.compile(rf"(?i)(?:(?P<request>{_REQUEST})|{_PLEASE}\b,?)(?: |$)")
_CLOSING = re.compile(rf"(?i)(?:(?<!\bsay),? {_PLEASE}|[,.!?] (?:thanks|thank you|thx|ty)| thx)[.!? ]*$")
_LATE_REQUEST = re.compile(
    rf"(?i)(?<=\S)([,.;]?)(?: [-–—]| so)? (?:(?:can|could|would|will) (?:you|u) )?(?:{_PLEASE} )?"
    rf"remind me(?: (?:about|of) (?:it|this|that))?(?:,? {_PLEASE})?[.!?]*$"
)
_ASKS_ANOTHER = re.compile(
    r"(?i)(?:\b(?:to|should|must|can|could|will|would|ll|and|that|which|they|not)"
    r"|\b(?:have|make|let)(?: \w+){1,2})$"
)
_THANKS = re.compile(r"(?i)(?<=\w),? (?:many )?(?:thanks|thank you|cheers)[.!]*$")
_GIVES_THANKS = re.compile(
    r"(?i)\b(?:say|saying|tell|send|write|give|text|e?mail|message|reply|post|owe|watch|practi[cs]e)\b"
    r"|\b(?:an?|the|my|our|of|for|with|to|at|big|no) (?:thank|cheers)"
)
_VERBS = (
    "add apply ask back book bring buy call cancel change charge chase check clean close collect confirm"
    " cook defrost do drink"
    " drop eat email"
    " empty feed fetch file fill find finish fix follow get give go grab join leave let lock log look"
    " mail make meet"
    " message move mow order pack pay phone pick ping post practice practise prep prepare print put read"
    " refill remind"
    " renew reply return ring send set sign start stop submit switch take tell text tidy turn update"
    " visit wake wash"
    " watch water weigh wish write"
)
_LINKS = "to|about|and|for|with|that|i|we|re|before|after|if|so|at|in|on|from|please|pls|the|my|an?|it['’]?s?"
_CLAUSE_FOLLOWS = re.compile(
    rf"(?i)\s*(?:$|[,.!?:;)–—\n]|- )| (?:{_LINKS})\b(?!-)| (?:{_VERBS.replace(' ', '|')}) (?!with\b|at\b"
    r"|on\b|\d\S*$)"
)
_DESCRIBES = re.compile(
    r"(?i)(?:(?<!\S)(?:the|an?|my|y?our|his|their|some|last|look|black|cyber|good|easter|taco|pancake)"
    r"|(?<!\bit)(?<!let)['’]s) $"
)
_TOPIC = re.compile(
    r"(?i)(?<!\S)(?:for|about|of|since|re|is|are|was|expires|starts|ends|opens|closes|to|than) $"
)
_CLAUSE = re.compile(
    r"(?is)\W*\w.*\b(?:about|that|re|if|whether|because|is|are|starts|ends|opens|closes|leaves)\b"
)
_PARTICLE = re.compile(
    r"(?i)(?:\b(?:turn|switch|put|try|log|sign|pass)\b(?!.*\b(?:on|off|out|in|into|up|away|back|down|to"
    r"|for)\b.* on $)"
    r".* on|\b(?:stop|swing|drop|come|pop|pass) by) $"
)
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”')

type Run = list[Piece]


class Role(Enum):
    TIME = auto()
    EITHER = auto()
    TEXT = auto()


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
    typed = re.sub(r"[^\S\n]+", " ", typed.strip())
    opening = _OPENING.match(typed)
    asked, typed = (
        bool(opening and opening["request"]),
        _CLOSING.sub("", typed[opening.end() if opening else 0 :]),
    )
    before, after = at_colon(typed)
    if phrase := read_phrase(before):
        return with_time(after, phrase)
    sentence = _Sentence(typed, asked)
    return sentence.readings()


def with_time(text: str, phrase: Phrase) -> list[Reading]:
    """For a time that was given apart. If the text has the hour or the day that it lacks, that is"
    " offered too."""
    found = [Reading(text, leftovers.with_hint(phrase, text))]
    lacks = set() if has_time_of_day(phrase) else {"time", "zone"}
    if phrase.keys().isdisjoint(KINDS_OF_DAY) and not is_routine(phrase):
        lacks |= {"day", "weekday", "repeat"}
    sentence = _Sentence(text, asked=False)
    if not lacks or len(sentence.pieces) > MAX_PIECES:
        return found
    topics = sentence.topics()
    for run in sentence.runs([piece for piece in sentence.pieces if sentence.role(piece, []) is Role.TIME]):
        if run not in topics and phrase_of(run).keys() <= lacks:
            found.append(Reading(sentence.reading(run).text or text, phrase | phrase_of(run)))
    return found


def _without_request(text: str) -> str:
    """As at the end of "call mum, remind me", but not of "ask Bob to remind me"."""
    found = _LATE_REQUEST.search(text)
    return text[: found.start()] if found and not _ASKS_ANOTHER.search(text[: found.end(1)]) else text


def _is_clear_clock(piece: Piece) -> bool:
    return bool(re.search(r"\d ?[ap]m|\d in the", piece.values.get("clocks", "")))


def _slots(piece: Piece) -> set[str]:
    """What it settles. Pieces that stand apart make one time only if each settles something else."""
    if is_exact_span(piece) or piece.kind == "rule":
        return {"time", "part", "day", "repeat", "interval"}
    if piece.kind in ("span", "week") or "near" in piece.values:
        return {"day", "repeat"}
    slot = "day" if piece.kind in KINDS_OF_DAY else "time" if piece.kind == "window" else piece.kind
    return {slot, "repeat"} if "every" in piece.values and slot != "interval" else {slot}


def _clash(some: Run, others: Run) -> bool:
    pairs = (
        sorted((one, other), key=lambda piece: piece.start)
        for one in some
        for other in others
        if one is not other
    )
    return any(_slots(first) & _slots(second) and not _narrows(first, second) for first, second in pairs)


def _narrows(period: Piece, day: Piece) -> bool:
    """As in "next week call Ann on Tuesday"."""
    if period.kind != "week":
        return False
    return day.values.keys() == ({"days"} if period.values.get("period") == "week" else {"day"})


class _Sentence:
    def __init__(self, typed: str, asked: bool) -> None:
        self.typed, self.asked = typed, asked
        self._found = pieces_in(_QUOTED.sub(lambda quote: "·" * len(quote[0]), typed))
        self.pieces = [self._without_particle(piece) for piece in self._found if not self._describes(piece)]
        phrase = phrase_of(self.pieces)
        self.pieces = [piece for piece in self.pieces if self._has_a_use(piece, phrase)]

    def readings(self) -> list[Reading]:
        """One that passes over a clear time of day for a doubtful one is not worth a button."""
        found = [(chosen, self._here_or_there(chosen)) for chosen in self.choices()]
        clear = [piece for chosen, _ in found for piece in chosen if _is_clear_clock(piece)]
        kept, passed_over = list[Reading](), None
        for chosen, options in found:
            clock = next((piece for piece in chosen if piece.kind == "time"), None)
            is_weak = (
                not has_time_of_day(options[0].phrase)
                if clock is None
                else not is_sure(clock) and (options[0].doubt or self.role(clock, []) is not Role.TIME)
            )
            if clear and is_weak and not any(map(_is_clear_clock, chosen)):
                doubted = clock or clear[0]
                passed_over = self.typed[doubted.start : doubted.end]
            else:
                kept += options
        return [replace(each, doubt=each.doubt or passed_over) for each in kept]

    def choices(self) -> list[Run]:
        """The pieces of each reading."""
        if len(self.pieces) > MAX_PIECES:
            raise DaywardError(NOT_SURE)
        topics = self.topics()
        pieces = [piece for piece in self.pieces if not any(piece in run for run in topics)]
        sure = [piece for piece in pieces if is_sure(piece)]
        sure += [
            piece
            for piece in pieces
            if piece.kind == "weekday" and not is_sure(piece) and piece is not self._run_of(piece)[-1]
        ]
        roles = [(piece, self.role(piece, sure)) for piece in pieces]
        certain = [piece for piece, role in roles if role is Role.TIME]
        doubtful = [[piece] for piece, role in roles if role is Role.EITHER]
        doubtful += [run for run in topics if self._may_be_the_time(run, certain)]
        if len(doubtful) > MAX_DOUBTFUL_RUNS:
            raise DaywardError(NOT_SURE)
        found: list[Run] = []
        for count in range(len(doubtful) + 1):
            for added in combinations(doubtful, count):
                taken = sorted([*certain, *(p for run in added for p in run)], key=lambda piece: piece.start)
                found += [each for each in self._joined(self.runs(taken)) if each not in found]
        return found

    def _here_or_there(self, chosen: Run) -> list[Reading]:
        """In "5pm Berlin", the place may say whose five o'clock it is."""
        here = self.reading(chosen)
        timed = [run for run in self.runs(chosen) if phrase_of(run).keys() & {"time", "window", "rule"}]
        if not timed or "zone" in here.phrase:
            return [here]
        after = self.typed[timed[0][-1].end :]
        if place := leading_place(after):
            return [here, Reading(here.text, here.phrase | {"zone": {"city": place}}, place)]
        return [replace(here, doubt=here.doubt or possible_place(after))]

    def reading(self, chosen: Run) -> Reading:
        phrase, rest, doubts = phrase_of(chosen), self.typed, []
        for run in reversed(self.runs(chosen)):
            before, after = rest[: run[0].start], rest[run[-1].end :]
            read = rest[run[0].start : run[-1].end]
            doubts += [leftovers.beside(before, read, after, phrase), self._unread_beside(run)]
            if read.lower() == "daily" and not _CLAUSE_FOLLOWS.match(after):
                continue  # "Daily standup" names the thing too.
            if (
                run[-1].kind == "part"
                and not is_sure(run[-1])
                and "time" in phrase.keys() - phrase_of(run).keys()
                and not _CLAUSE_FOLLOWS.match(after)
            ):
                after = rest[run[-1].start :]  # So does "Saturday morning run at 7".
            if read.count("(") > read.count(")") or (before.endswith("(") and after.startswith(")")):
                before, after = before.removesuffix("("), after.removeprefix(")")
            after = re.sub(r"(?i)^ (?:thanks|thank you)[.!]*$", "", after.lstrip(","))
            rest = _without_request(before.rstrip(" ,")) + (
                after if re.match(r"[.!?;:]( |$)", after) else f" {after.lstrip(' ')}"
            )
        text = self._tidied(rest, chosen)
        doubts.append(leftovers.anywhere(_QUOTED.sub("", text), phrase))
        doubt = next(filter(None, doubts), None) if chosen else None
        return Reading(text, phrase and leftovers.with_hint(phrase, text), doubt and doubt.strip(" ,"))

    def role(self, piece: Piece, sure: Run) -> Role:
        """For words that can also be a part of the text, such as "Friday", "weekly" or a number."""
        if is_sure(piece):
            return Role.EITHER if self._is_a_duration(piece) else Role.TIME
        run = self._run_of(piece)
        earlier = run[run.index(piece) - 1] if piece is not run[0] else None
        is_followed = piece is not run[-1]
        is_free = is_followed or bool(_CLAUSE_FOLLOWS.match(self.typed, piece.end))
        words, before = self.typed[piece.start : piece.end], self.typed[: piece.start]
        if piece.kind == "zone":
            is_therapy = re.match(
                r"(?i)[pc]t (?:scan|session|appointment|appt|exercises)", self.typed[piece.start :]
            )
            if earlier:
                return Role.EITHER if is_therapy else Role.TIME
            is_zone = "city" in piece.values or (is_free and re.search(r" time|/|^[A-Z]{3}|^ET$", words))
            return Role.EITHER if is_zone and piece.values else Role.TEXT
        if piece.kind == "part":
            return self._role_of_part(piece, earlier, is_free)
        if _clash([piece], sure) and (not is_free or piece.needs is Needs.A_NEIGHBOUR):
            return Role.EITHER if piece.kind == "weekday" and not before else Role.TEXT
        if piece.needs is Needs.A_NEIGHBOUR:
            return self._role_of_number(piece, earlier, is_followed, is_free)
        if is_free:
            return Role.TIME
        if piece.kind in ("repeat", "interval"):
            if not before and any(each.kind in ("start", "end") for each in self.pieces):
                return Role.TIME
            has_day = any(each.kind in KINDS_OF_DAY for each in self.pieces)
            if (
                piece.values.get("adverb") in ("daily", "everyday")
                and not has_day
                and (earlier or not before)
            ):
                return Role.TIME
            return Role.EITHER if earlier or not (before or has_day) else Role.TEXT
        is_plain = piece.kind == "time" or re.match(r"(?i)on |by |in |mon|tue|thu|fri|\w+days?$", words)
        if earlier or not before:
            return Role.TIME if is_plain else Role.EITHER
        return Role.TEXT if words.islower() and piece.needs is Needs.THE_END else Role.EITHER

    def _is_a_duration(self, piece: Piece) -> bool:
        """In "every Monday cook for 5 days", the days are too few to be the end."""
        if piece.kind != "end" or len(self._run_of(piece)) > 1:
            return False
        is_short = re.search(
            r"day|^(?:a|one|1) week|^week", piece.values.get("span") or piece.values.get("one", "")
        )
        said = " ".join(" ".join(each.values.values()) for each in self.pieces if each.kind != "end")
        return bool(is_short) and not re.search(r"\b(?:day|daily|weekday|morning|evening|night|h|min)", said)

    def _role_of_part(self, piece: Piece, earlier: Piece | None, is_free: bool) -> Role:
        if (
            earlier
            and earlier.kind in KINDS_OF_DAY
            and not is_exact_span(earlier)
            and "part" not in earlier.values
        ):
            return Role.TIME
        if earlier and " " in piece.values["part"]:
            return Role.TIME
        is_edge = earlier or piece.start == 0 or ("every" in piece.values and len(self._run_of(piece)) > 1)
        return Role.TIME if is_free and is_edge and not (earlier and is_exact_span(earlier)) else Role.TEXT

    def _role_of_number(self, piece: Piece, earlier: Piece | None, is_followed: bool, is_free: bool) -> Role:
        before, words = self.typed[: piece.start], self.typed[piece.start : piece.end]
        if leftovers.LABELLED.search(before) and not earlier:
            return Role.TEXT
        is_year = re.fullmatch(r"20[2-5]\d", words)
        if earlier:
            is_clock = (
                re.fullmatch(r"\d\d?\.\d[05]|[01]\d\d[05]|\d+[ah]", words) and earlier.kind in KINDS_OF_DAY
            )
            return Role.TIME if (is_free or is_clock) and not is_year else Role.EITHER
        looks_like_a_time = piece.kind != "time" or not words.isdecimal()
        if not before and is_free and (is_followed or looks_like_a_time):
            return Role.TIME
        is_edge = not before or not self.typed[piece.end :].strip(".!?")
        return Role.EITHER if is_followed or (is_edge and looks_like_a_time) else Role.TEXT

    def runs(self, pieces: Run) -> list[Run]:
        """Grouped where they stand side by side and can be one time."""
        runs: list[Run] = []
        for piece in pieces:
            if runs and self._touch(runs[-1][-1], piece) and fit_together([*runs[-1], piece]):
                runs[-1].append(piece)
            else:
                runs.append([piece])
        return runs

    def _unread_beside(self, run: Run) -> str | None:
        """A piece that touches the run, and that no word of the text explains."""
        for piece in self._found:
            before = self.typed[: piece.start]
            if piece.end < run[0].start and self._touch(piece, run[0]):
                is_explained = (
                    _TOPIC.search(before) or leftovers.LABELLED.search(before) or self._describes(piece)
                )
                is_number = self.typed[piece.start : piece.end].isdecimal()
                if not is_explained and not is_number and piece.kind not in ("part", "zone", "end", "span"):
                    return self.typed[piece.start : piece.end]
            elif piece.start > run[-1].end and self._touch(run[-1], piece):
                is_free = is_sure(piece) or _CLAUSE_FOLLOWS.match(self.typed, piece.end)
                if is_free and piece.kind != "end":
                    return self.typed[piece.start : piece.end]
        return None

    def _touch(self, one: Piece, other: Piece) -> bool:
        return is_gap(self.typed[one.end : other.start])

    def _run_of(self, piece: Piece) -> Run:
        """The pieces that stand side by side with it."""
        first = last = self.pieces.index(piece)
        while first and self._touch(*self.pieces[first - 1 : first + 1]):
            first -= 1
        while last + 1 < len(self.pieces) and self._touch(*self.pieces[last : last + 2]):
            last += 1
        return self.pieces[first : last + 1]

    def _describes(self, piece: Piece) -> bool:
        """As in "the Sunday paper" and "my 3pm meeting"."""
        words, before = self.typed[piece.start : piece.end], self.typed[: piece.start]
        if re.match(r"(?i)(?:at|on|in|by|every|each|from|until|for|to\w*|tm\w+|this|next|twice)\b|@", words):
            return before.lower().endswith("look ") and not is_sure(piece)
        found = _DESCRIBES.search(before)
        # "Call at Anna's Friday at 9" has a day, and "Anna's Friday class" has none.
        is_place = (
            found
            and found[0][0] in "'’"
            and piece.kind != "day"
            and re.match(r"(?i)$| at | \d|,", self.typed[piece.end :])
        )
        return bool(found) and not is_place

    def _without_particle(self, piece: Piece) -> Piece:
        """The "on" of "turn the heating on tomorrow" stays in the text."""
        word = self.typed[piece.start : piece.start + 3].lower()
        is_needless = word == "on " and piece.start and piece.values.keys() & {"near", "ahead", "which"}
        if word in ("on ", "by ") and (is_needless or _PARTICLE.search(self.typed[: piece.start + 3])):
            return replace(piece, start=piece.start + 3)
        return piece

    def _has_a_use(self, piece: Piece, phrase: Phrase) -> bool:
        """ "For 3 days" is an end only where something repeats, and "2-3" a window only for an interval."""
        said = piece.values
        if piece.kind == "window":
            return "interval" in phrase or bool(re.search("[:apn]", said["opens"] + said["closes"]))
        if piece.kind == "end" and (
            "clock" in said or is_exact(said.get("span", "")) or said.get("one") == "hour"
        ):
            return "interval" in phrase
        if piece.kind in ("start", "end", "except"):
            return any(repeats({each.kind: each.values, "end": {}}) for each in self.pieces)
        return True

    def topics(self) -> list[Run]:
        """Times that the text is about, as in "book a table for Friday at 19:00"."""
        topics: list[Run] = []
        last_end = None
        for run in self.runs(self.pieces):
            first, before = run[0], self.typed[: run[0].start]
            words = self.typed[first.start : first.end]
            is_own = re.match(r"(?i)(?:at|on|in|every|each)\b", words) and not re.search(
                r"(?i)\b(?:is|are|was) $", before
            )
            if _TOPIC.search(before) and not is_own:
                rest = phrase_of(run[1:])
                is_alone = (
                    first.needs is Needs.A_NEIGHBOUR
                    or is_routine(rest)
                    or (first.kind == "weekday" and "near" in rest.get("day", {}))
                )
                topics.append(run[:1] if is_alone else run)
            elif (
                last_end is not None
                and first.kind not in ("start", "end", "except")
                and _CLAUSE.match(before[last_end:])
            ):
                topics.append(run)
            elif first.kind == "week" and re.search(r"(?i)\b(?:plan|review|schedule) $", before):
                topics.append(run[:1])
            elif last_end is None and any(map(is_sure, run)):
                last_end = run[-1].end
        return topics

    def _may_be_the_time(self, topic: Run, certain: Run) -> bool:
        if _clash(topic, certain) or all(piece.needs is Needs.A_NEIGHBOUR for piece in topic):
            return False
        is_purpose = self.typed[: topic[0].start].lower().endswith(" for ") and len(topic) == 1
        is_near = any(0 <= topic[0].start - piece.end <= len(" for ") for piece in certain)
        return not (certain and is_purpose and not is_near)

    def _joined(self, runs: list[Run]) -> list[Run]:
        """Each way to make one time of the runs. A whole time at the very start outranks later ones."""
        if all(piece.kind == "zone" for run in runs for piece in run):
            return [[]]
        found: list[Run] = []
        for main in runs:
            chosen = list(main)
            for run in runs:
                if run is not main and not _clash(run, chosen) and fit_together(chosen + run):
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
            is_split = any(_narrows(period, day) for period in left for day in lead)
            return found if adds or is_split or self._touch(lead[-1], runs[1][0]) else found[:1]
        # In "at 5pm confirm the visit on Friday", the day may be the visit's.
        later = phrase_of(found[0][len(lead) :])
        is_open = (
            first.keys() <= {"time", "zone", "part"} and "time" in first and not is_routine(first | later)
        )
        return [lead, *found] if is_open and later.keys() & KINDS_OF_DAY else found

    def _tidied(self, rest: str, chosen: Run) -> str:
        """Without the words that only ask for a reminder or join its text to its time."""
        text, asked = re.sub(r"^(?:[\s,.:;–—]+(?!\w)|[\s,:;]+|-\s)+", "", rest), self.asked
        if opening := _OPENING.match(text):
            text, asked = text[opening.end() :], asked or bool(opening["request"])
        if asked or (chosen and chosen[0].start == 0) or text.startswith("to "):
            text = re.sub(rf"(?i)^(?:to(?! do list| dos?$){'|about|that|of' * asked}) ", "", text)
        text = _without_request(text if _GIVES_THANKS.search(text) else _THANKS.sub("", text))
        ends_with_time = chosen and not self.typed[chosen[-1].end :].strip(" .!?)")
        return (re.sub(r"(?:[\s,:;.!?]|\s[-–—])+$", "", text) if ends_with_time else text).strip()
