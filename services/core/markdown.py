"""Putting arbitrary text inside Markdown that our own code writes."""

import re
import unicodedata

_MARKUP = re.compile(
    r"""
    (?P<wikilink> \[\[ (?:[^\W_]|[ /.-])+ \]\] (?![(\[]) )
    | [\n*`|\[\]]
    | (?<![^\W_]) _ | _ (?![^\W_])      # but not within snake_case
    | \\ (?![^\W_])                     # but not within C:\Users
    | & (?= \#?\w* (?:;|\Z) )
    | < (?! [\d=.,]* [ ] )
    | ~ (?=~) | \A[>~] | [~!#]\Z
    | \A [-+=:#] (?![^\W_])             # but not in -5 or #tag
    | \A [0-9] (?= [0-9]* [.)] (?!\S) )
    | (?: \A | (?=.\Z) ) [^\S\x0b\x1c-\x1f\x85]  # edges get trimmed; these controls have no reference
    """,
    re.VERBOSE,
)


def literal(text: str) -> str:
    """Escape text so that it shows as written in a paragraph, heading, quote, list, cell or emphasis.

    Markdown has no escapes inside code spans and blocks. The result is a single line, so it cannot leave
    the construct it is put in. Character references, unlike backslashes, also work for white space.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _MARKUP.sub(lambda match: match["wikilink"] or f"&#{ord(match[0])};", text)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def is_blank(text: str) -> bool:
    """Whether it holds nothing but white space and invisible characters."""
    return all(unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp", "Zs") for character in text)
