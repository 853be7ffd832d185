"""A typed reminder, with the pieces of it that may name a time, and how they stand in it."""

import re
from dataclasses import replace

from services.core.day_words import Needs, Phrase, Piece, is_exact
from services.reminders import leftovers
from services.reminders.phrases import fit_together, is_gap, is_routine, is_sure, phrase_of, pieces_in
from services.reminders.resolve import repeats

_VERBS = (
    "add apply ask back book bring buy call cancel change charge chase check clean close collect confirm"
    " cook defrost do drink drop eat email empty feed fetch file fill find finish fix follow get give go"
    " grab join leave let lock log look mail make meet message move mow order pack pay phone pick ping"
    " post practice practise prep prepare print put read refill remind renew reply return ring send set"
    " sign start stop submit switch take tell text tidy turn update visit wake wash watch water weigh wish"
    " write"
)
_LINKS = "to|about|and|for|with|that|i|we|re|before|after|if|so|at|in|on|from|please|pls|the|my|an?|it['’]?s?"
CLAUSE_FOLLOWS = re.compile(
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
QUOTED = re.compile(r'"[^"]+"|“[^”]+”')


type Run = list[Piece]


class Sentence:
    def __init__(self, typed: str, asked: bool) -> None:
        self.typed, self.asked = typed, asked
        self._found = pieces_in(QUOTED.sub(lambda quote: "·" * len(quote[0]), typed))
        self.pieces = [self._without_particle(piece) for piece in self._found if not self._describes(piece)]
        phrase = phrase_of(self.pieces)
        self.pieces = [piece for piece in self.pieces if self._has_a_use(piece, phrase)]

    def runs(self, pieces: Run) -> list[Run]:
        """Grouped where they stand side by side and can be one time."""
        runs: list[Run] = []
        for piece in pieces:
            if runs and self.touch(runs[-1][-1], piece) and fit_together([*runs[-1], piece]):
                runs[-1].append(piece)
            else:
                runs.append([piece])
        return runs

    def touch(self, one: Piece, other: Piece) -> bool:
        return is_gap(self.typed[one.end : other.start])

    def run_of(self, piece: Piece) -> Run:
        """The pieces that stand side by side with it."""
        first = last = self.pieces.index(piece)
        while first and self.touch(*self.pieces[first - 1 : first + 1]):
            first -= 1
        while last + 1 < len(self.pieces) and self.touch(*self.pieces[last : last + 2]):
            last += 1
        return self.pieces[first : last + 1]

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

    def unread_beside(self, run: Run) -> str | None:
        """A piece that touches the run, and that no word of the text explains."""
        for piece in self._found:
            before = self.typed[: piece.start]
            if piece.end < run[0].start and self.touch(piece, run[0]):
                is_explained = (
                    _TOPIC.search(before) or leftovers.LABELLED.search(before) or self._describes(piece)
                )
                is_number = self.typed[piece.start : piece.end].isdecimal()
                if not is_explained and not is_number and piece.kind not in ("part", "zone", "end", "span"):
                    return self.typed[piece.start : piece.end]
            elif piece.start > run[-1].end and self.touch(run[-1], piece):
                is_free = is_sure(piece) or CLAUSE_FOLLOWS.match(self.typed, piece.end)
                if is_free and piece.kind != "end":
                    return self.typed[piece.start : piece.end]
        return None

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
