"""What the model reads of a passage: its words, without markup.

In technical notes markup is a third of the tokens, each of which costs as much as a word and blurs the
meaning. Search by words still takes in all of the text.
"""

import re

_UNSEEN = re.compile(
    r"""(?<=\]) \([^()\s]*+ (?:\ "[^"\n]*+")? \)                   # where a link leads
    | (?<=\]:) \ (?:https?:|[./\#]) \S++$                          # the same, in a list of links
    | \[\[ [^\[\]|\n]++ \|                                         # the same, before an alias
    | </\w++> | <\w++\s++[\w-]++=[^<>]*+> | <br\ ?/?> | &\#?\w++;  # HTML
    | (?:```|~~~) \w*+\r?$                                         # a fence and its language
    | \bhttps?://(?:www\.)? | [?&]\w++=[^\s&)]*+                   # an address keeps its names
    """,
    re.VERBOSE | re.MULTILINE,
)
_SIGNS = re.compile(
    r"""(?! (?<=\d)[-.,:/]\d | (?<!\S)-\d | (?<=\w)'\w )  # not in a number or a contraction
    [!"\#&-*,-/:-@\[-`{-~\u2500-\u257f]++                 # ASCII's signs but for $ % +, and drawn boxes
    """,
    re.VERBOSE,
)


def prose(text: str) -> str:
    """A text of signs alone stays as it is."""
    seen = _UNSEEN.sub("|", text)

    def spacing(signs: re.Match[str]) -> str:
        start, end = signs.span()
        ends_word = seen[start - 1 : start].strip() and not seen[end : end + 1].strip()
        return signs[0][-1] if ends_word and signs[0][-1] in ".,:!?" else " "

    return " ".join(_SIGNS.sub(spacing, seen).split()) or text
